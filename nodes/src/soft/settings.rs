//! The entries of a soft body, and what they blend to on one point.

use nestwire_graph::{Mesh, RecordField, choice, record};

choice! {
    pub enum Aero { Simple, Lift }
}

trait Number: Copy {
    fn number(self) -> f64;
}

impl Number for f64 {
    fn number(self) -> f64 {
        self
    }
}

impl Number for bool {
    fn number(self) -> f64 {
        self.into()
    }
}

impl Number for Aero {
    fn number(self) -> f64 {
        (self == Self::Lift).into()
    }
}

const ANY: f64 = f64::INFINITY;

macro_rules! settings {
    ($($part:literal {
        $(#[doc = $about:literal] $name:ident: $type:ty = $default:expr $(=> $number:literal)?, $least:expr, $most:expr;)+
    })+) => {
        record! {
            /// The settings for one vertex group, or for all points.
            pub struct Entry {
                /// If empty, all points with the weight 1.
                group: String = String::new(),
                /// Whether a point counts with 1 minus its weight.
                invert: bool = false,
                $($(#[doc = $about] $name: $type = $default,)+)+
            }
        }

        pub const FIELDS: &[RecordField] = &[$($(RecordField {
            part: $part,
            name: stringify!($name),
            description: $about.trim_ascii(),
            range: ($least, $most),
            default: settings!(@number $default $(=> $number)?),
        },)+)+];

        /// Each field as a number, with switches and choices as shares.
        #[derive(Clone, Copy, Default)]
        pub struct Blend {
            $($(pub $name: f64,)+)+
        }

        impl Blend {
            fn of(entry: &Entry) -> Self {
                Self { $($($name: entry.$name.number(),)+)+ }
            }

            /// That share of the way to the other.
            pub fn toward(&self, other: &Self, share: f64) -> Self {
                Self { $($($name: self.$name + (other.$name - self.$name) * share,)+)+ }
            }

            /// In the order of `FIELDS`.
            pub fn numbers(&self) -> [f64; FIELDS.len()] {
                [$($(self.$name,)+)+]
            }
        }
    };
    (@number $default:expr) => { $default };
    (@number $default:expr => $number:literal) => { $number };
}

settings! {
    "Body" {
        /// Of each point, in kg.
        mass: f64 = 0.01, 1e-12, ANY;
        /// The rate at which velocity decays, for each second.
        friction: f64 = 0.5, 0.0, ANY;
        /// The rate of its own time.
        speed: f64 = 1.0, 0.0, 100.0;
    }
    "Goal" {
        /// From `goal_min` to `goal_max`: how strongly the input mesh pulls. A strength of 1 pins.
        goal: f64 = 0.0, 0.0, 1.0;
        /// The strength where `goal` is 0.
        goal_min: f64 = 0.0, 0.0, 1.0;
        /// The strength where `goal` is 1.
        goal_max: f64 = 1.0, 0.0, 1.0;
        /// From slack toward rigid. With this and the strength at a half, a point swings at 20 rad/s.
        goal_stiffness: f64 = 0.5, 0.0, 1.0;
        /// Of that swing, as a share of critical damping.
        goal_damping: f64 = 0.2, 0.0, ANY;
    }
    "Edges" {
        /// Against stretching: p gives 100 p / (1 - p) N/m.
        pull: f64 = 0.9, 0.0, 1.0;
        /// The same, against compression.
        push: f64 = 0.5, 0.0, 1.0;
        /// Of each spring, as a share of its critical damping.
        damp: f64 = 0.1, 0.0, ANY;
        /// The rate at which a spring's length at rest creeps to its present one, for each second.
        plastic: f64 = 0.0, 0.0, ANY;
        /// As `pull`, on the offset of a point from between two opposite neighbours.
        bending: f64 = 0.0, 0.0, 1.0;
        /// Multiplies the lengths at rest.
        length: f64 = 1.0, 0.0, 100.0;
    }
    "Quads" {
        /// Whether faces of four or more corners have springs across them.
        stiff_quads: bool = false => 0.0, 0.0, 1.0;
        /// As `pull`, for those springs.
        shear: f64 = 0.5, 0.0, 1.0;
    }
    "Air" {
        /// Simple drags along the flow. Lift presses on the face, and so also pushes across the flow.
        aero: Aero = Aero::Simple => 0.0, 0.0, 1.0;
        /// The drag coefficient. At 0 the wind does nothing.
        aero_factor: f64 = 0.0, 0.0, ANY;
    }
    "Collision" {
        /// Whether its edges also meet the edges of colliders.
        collide_edges: bool = false => 0.0, 0.0, 1.0;
        /// Whether its faces also meet the points of colliders.
        collide_faces: bool = false => 0.0, 0.0, 1.0;
    }
}

/// For each point, the weighted mean of the entries that apply to it, if any does.
pub fn blend(mesh: &Mesh, entries: &[Entry]) -> Vec<Option<Blend>> {
    let entries = Vec::from_iter(entries.iter().map(|entry| (entry, Blend::of(entry), mesh.group(entry.group.trim()))));
    let of_point = |point: usize| {
        let mut mean = None::<Blend>;
        let mut sum = 0.0;
        for (entry, own, group) in &entries {
            let weight = group.map_or(f64::from(entry.group.trim().is_empty()), |group| group.get(point)[0].into());
            let weight = if entry.invert { 1.0 - weight } else { weight };
            if weight > 0.0 {
                sum += weight;
                mean = Some(mean.map_or(*own, |mean| mean.toward(own, weight / sum)));
            }
        }
        mean
    };
    (0..mesh.positions().len()).map(of_point).collect()
}
