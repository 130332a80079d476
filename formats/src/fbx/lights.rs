//! Cameras and lights.

use super::{Reader, vector};
use crate::model::ModelNode;
use glam::DVec3;
use nestwire_graph::Color;
use std::f64::consts::PI;
use ufbx::{Camera, Light, LightType, Node, ProjectionMode, SpaceConversion};

/// Within that range, and its lower end for what is no number.
fn within(number: f64, low: f64, high: f64) -> f64 {
    number.max(low).min(high)
}

impl Reader<'_> {
    pub fn camera_or_light(&mut self, node: &Node) -> Option<ModelNode> {
        let name = &*node.element.name;
        let camera = node.camera.as_ref().map(|camera| self.camera(name, camera));
        camera.or_else(|| node.light.as_ref().map(|light| self.light(name, light)))
    }

    pub fn is_from_blender(&self) -> bool {
        self.scene.metadata.space_conversion == SpaceConversion::AdjustTransforms
    }

    fn camera(&self, name: &str, camera: &Camera) -> ModelNode {
        let unit = if self.is_from_blender() { self.scene.metadata.root_scale } else { 1.0 };
        let [near, far] = [camera.near_plane, camera.far_plane].map(|distance| within(distance * unit, 0.0, f64::MAX));
        let node = ModelNode::new("Camera", name)
            .with("aspect", within(camera.aspect_ratio, 0.0, 1e3))
            .with("near", near)
            .with("far", if far > near { far } else { 0.0 });
        match camera.projection_mode {
            ProjectionMode::Perspective => node.with("fov", within(camera.field_of_view_deg.y, 0.01, 179.0)),
            ProjectionMode::Orthographic => node
                .with("projection", "Orthographic")
                .with("height", within(camera.orthographic_size.y, 1e-9, f64::MAX)),
        }
    }

    fn light(&mut self, name: &str, light: &Light) -> ModelNode {
        // FBX has no unit of light. Blender writes watts, and at 1 the others light a white surface fully.
        let (lux, candela) = if self.is_from_blender() { (1.0, 0.25 / PI) } else { (PI, PI) };
        let color = vector(light.color).max(DVec3::ZERO).min(DVec3::ONE);
        let node = |shape, intensity: f64| {
            let intensity = within(light.intensity * intensity, 0.0, f64::MAX);
            ModelNode::new("Light", name)
                .with("shape", shape)
                .with("intensity", intensity)
                .with("color", Color::rgb(color.x, color.y, color.z))
        };
        let spot = |inner: f64, outer: f64| {
            node("Spot", candela)
                .with("inner_angle", within(inner / 2.0, 0.0, 90.0))
                .with("outer_angle", within(outer / 2.0, 0.01, 90.0))
        };
        if matches!(light.type_, LightType::Area | LightType::Volume) {
            self.model.warn_of("a Light has no area, so {} shines from its centre", name);
        }
        match light.type_ {
            LightType::Directional => node("Sun", lux),
            LightType::Point | LightType::Volume => node("Point", candela),
            LightType::Spot => spot(light.inner_angle, light.outer_angle),
            LightType::Area => spot(0.0, 180.0),
        }
    }
}
