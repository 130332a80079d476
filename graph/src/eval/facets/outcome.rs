//! What a memo holds, and when two of those count as the same.

use crate::document::Slot;
use crate::eval::facets::{Call, ElementState, ObjectResult, Recording, Rig, SampledFeed, Scope};
use crate::geometry::{Compared, GeometryInternals};
use crate::placement::same_matrix;
use crate::{CameraOrLight, Geometry, Value};
use glam::{DAffine3, DMat3, DVec3};
use rustc_hash::FxHashMap;
use std::sync::{Arc, Mutex};

#[derive(Clone, Default)]
pub enum Outcome {
    /// Differs from everything, itself included.
    #[default]
    Unset,
    /// The node failed, or has no such result.
    Nothing,
    Value(Value),
    CameraOrLight(Box<CameraOrLight>),
    Matrix(Box<DAffine3>),
    /// A matrix that only moves. Most are such, and this needs no allocation.
    Shift(DVec3),
    Origins(DVec3, f64),
    Node(Slot),
    Scope(Scope),
    Object(ObjectResult),
    Call(Call),
    ElementStates(Arc<FxHashMap<Slot, ElementState>>),
    Recursions(Arc<FxHashMap<Slot, Slot>>),
    Rig(Arc<Rig>),
    Feed(Arc<SampledFeed>),
    Recording(Arc<Mutex<Recording>>),
    Objects(Arc<FxHashMap<Slot, Geometry>>),
}

impl Outcome {
    /// Whether readers of the one can keep their results with the other.
    pub fn same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Value(a), Self::Value(b)) => a.same(b),
            (Self::Object(a), Self::Object(b)) => {
                a.geometry.same(&b.geometry)
                    && a.history() == b.history()
                    && a.instance_requests.is_none()
                    && b.instance_requests.is_none()
            }
            (Self::Call(a), Self::Call(b)) => a == b,
            (Self::Unset | Self::Feed(_) | Self::Recording(_) | Self::Objects(_), _) => false,
            _ => self.equals(other, &mut Compared::default()),
        }
    }

    /// Whether both have the same contents.
    pub fn equals(&self, other: &Self, compared: &mut Compared) -> bool {
        match (self, other) {
            (Self::Unset, Self::Unset) | (Self::Nothing, Self::Nothing) => true,
            (Self::Value(a), Self::Value(b)) => a == b,
            (Self::CameraOrLight(a), Self::CameraOrLight(b)) => a == b,
            (Self::Matrix(_), Self::Matrix(_)) | (Self::Shift(_), Self::Shift(_)) => {
                same_matrix(&self.matrix(), &other.matrix())
            }
            (Self::Origins(a, a_count), Self::Origins(b, b_count)) => (a, a_count) == (b, b_count),
            (Self::Node(a), Self::Node(b)) => a == b,
            (Self::Scope(a), Self::Scope(b)) => a == b,
            (Self::Call(a), Self::Call(b)) => a.equals(b),
            (Self::ElementStates(a), Self::ElementStates(b)) => a == b,
            (Self::Recursions(a), Self::Recursions(b)) => a == b,
            (Self::Rig(a), Self::Rig(b)) => a == b,
            (Self::Feed(a), Self::Feed(b)) => a == b,
            (Self::Recording(_), Self::Recording(_)) => true,
            (Self::Objects(a), Self::Objects(b)) => a == b,
            (Self::Object(a), Self::Object(b)) => {
                a.geometry.equals(&b.geometry, compared)
                    && (a.history(), &a.instance_requests) == (b.history(), &b.instance_requests)
            }
            _ => false,
        }
    }

    pub fn matrix(&self) -> DAffine3 {
        self.any_matrix().unwrap_or_default()
    }

    pub fn any_matrix(&self) -> Option<DAffine3> {
        match self {
            Self::Matrix(matrix) => Some(**matrix),
            Self::Shift(way) => Some(DAffine3::from_translation(*way)),
            _ => None,
        }
    }

    pub fn value(&self) -> Option<&Value> {
        if let Self::Value(value) = self { Some(value) } else { None }
    }

    pub fn camera_or_light(&self) -> Option<CameraOrLight> {
        if let Self::CameraOrLight(camera_or_light) = self { Some((**camera_or_light).clone()) } else { None }
    }

    pub fn node(&self) -> Option<Slot> {
        if let Self::Node(slot) = self { Some(*slot) } else { None }
    }

    pub fn scope(&self) -> Scope {
        if let Self::Scope(scope) = self { scope.clone() } else { Scope::default() }
    }

    pub fn object(&self) -> Option<&ObjectResult> {
        if let Self::Object(result) = self { Some(result) } else { None }
    }

    /// What its own arrays take, whether or not it shares those.
    pub fn own_bytes(&self) -> u64 {
        self.object().map_or(0, |result| result.geometry.own_bytes())
    }

    pub fn is_consumed(&self) -> bool {
        self.object().is_some_and(|result| result.consumed)
    }

    pub fn geometry(&self) -> Geometry {
        self.object().map(|result| result.geometry.clone()).unwrap_or_default()
    }
}

impl From<DAffine3> for Outcome {
    fn from(matrix: DAffine3) -> Self {
        if matrix.matrix3 == DMat3::IDENTITY { Self::Shift(matrix.translation) } else { Self::Matrix(Box::new(matrix)) }
    }
}
