//! Cameras and lights. USD gives a light's luminance in nits, and a Light takes candela or lux.

use super::Reader;
use super::prim::Prim;
use crate::model::ModelNode;
use crate::usd::{LENS_UNIT, PANORAMA_TURN};
use glam::{DMat3, DVec3};
use nestwire_graph::{Color, Error, Image, Result};
use nestwire_nodes::images::Panorama;
use std::f64::consts::PI;

impl Reader {
    /// Returns whether the prim is one.
    pub fn add_camera_or_light(&mut self, prim: &Prim, group: usize, axes: DMat3) -> Result<bool> {
        let read = |reader: &mut Self, time| match &*prim.type_name {
            "Camera" => camera(prim, time, reader.unit).map(Some),
            _ => Lamp { prim, time, unit: reader.unit, axes }.node(reader.is_z_up),
        };
        let Some(node) = self.add_sampled(group, read)? else { return Ok(false) };
        if ["RectLight", "DiskLight", "CylinderLight"].contains(&&*prim.type_name) {
            self.model.warn_of("a Light has no area, so {} shines from its centre", prim.name());
        }
        if prim.type_name.starts_with("DomeLight")
            && let Some(file) = prim.value(&input(prim, "texture:file"), self.start)?
            && let Some((_, image)) = self.image(&file, |bytes, _| panorama(bytes))
        {
            self.model.node(node).set("image", Some(image));
        }
        Ok(true)
    }
}

fn panorama(bytes: Vec<u8>) -> Result<Image> {
    let image = Image::stored(bytes);
    Panorama::check(&image)?;
    Ok(image)
}

fn camera(prim: &Prim, time: f64, unit: f64) -> Result<ModelNode> {
    let on_lens = |name, default| Ok::<_, Error>(prim.number(name, time, default)?.abs() * LENS_UNIT * unit);
    let focal_length = on_lens("focalLength", 50.0)?;
    let width = on_lens("horizontalAperture", 20.955)?;
    let height = on_lens("verticalAperture", 15.2908)?.max(1e-9);
    let range = prim.doubles("clippingRange", time)?;
    let [near, far] = range.try_into().unwrap_or([1.0, 1e6]).map(|distance: f64| distance.max(0.0) * unit);
    let f_stop = prim.number("fStop", time, 0.0)?;
    let node = ModelNode::new("Camera", prim.name())
        .with("aspect", width / height)
        .with("near", near)
        .with("far", if far > near { far } else { 0.0 })
        .with("aperture", if f_stop > 0.0 { focal_length / f_stop } else { 0.0 })
        .with("focus", prim.number("focusDistance", time, 0.0)?.max(0.0) * unit);
    Ok(match prim.word("projection")?.as_deref() {
        Some("orthographic") => node.with("projection", "Orthographic").with("height", height),
        _ => node.with("fov", (2.0 * (height / 2.0).atan2(focal_length).to_degrees()).clamp(0.01, 179.0)),
    })
}

/// Older files name a light's inputs without the prefix.
fn input(prim: &Prim, name: &str) -> String {
    let prefixed = format!("inputs:{name}");
    if prim.has(&prefixed) {
        prim.mark(name);
        return prefixed;
    }
    name.into()
}

struct Lamp<'a> {
    prim: &'a Prim,
    time: f64,
    unit: f64,
    /// Their scale makes it larger, and so brighter.
    axes: DMat3,
}

impl Lamp<'_> {
    fn number(&self, name: &str, default: f64) -> Result<f64> {
        self.prim.number(&input(self.prim, name), self.time, default)
    }

    fn length(&self, name: &str, default: f64) -> Result<f64> {
        Ok(self.number(name, default)?.abs() * self.unit)
    }

    /// What its scale multiplies its area by. For a sphere and a cylinder that are squashed, that is a mean.
    fn area_scale(&self) -> f64 {
        let DMat3 { x_axis, y_axis, z_axis } = self.axes;
        match &*self.prim.type_name {
            "DiskLight" | "RectLight" => x_axis.cross(y_axis).length(),
            "CylinderLight" => x_axis.length() * y_axis.cross(z_axis).length().sqrt(),
            _ => self.axes.determinant().abs().powf(2.0 / 3.0),
        }
    }

    fn node(&self, is_z_up: bool) -> Result<Option<ModelNode>> {
        let kind = &*self.prim.type_name;
        let scale = self.area_scale();
        // What its luminance is multiplied by, without and with `normalize`: the area that faces a point far away.
        let (by_size, normalized) = match kind {
            "DomeLight" | "DomeLight_1" => (1.0, 1.0),
            "DistantLight" => match self.number("angle", 0.53)?.clamp(0.0, 180.0) {
                0.0 => (1.0, 1.0),
                angle => (PI * (angle / 2.0).to_radians().sin().powi(2), 1.0),
            },
            "SphereLight" => match self.length("radius", 0.5)? {
                0.0 => (self.unit.powi(2) / 4.0, self.unit.powi(2) / 4.0),
                radius => (PI * radius.powi(2) * scale, self.unit.powi(2) / 4.0),
            },
            "DiskLight" => (PI * self.length("radius", 0.5)?.powi(2) * scale, self.unit.powi(2)),
            "RectLight" => (self.length("width", 1.0)? * self.length("height", 1.0)? * scale, self.unit.powi(2)),
            "CylinderLight" => {
                (2.0 * self.length("radius", 0.5)? * self.length("length", 1.0)? * scale, self.unit.powi(2) / PI)
            }
            _ => return Ok(None),
        };
        let color =
            self.prim.vectors(&input(self.prim, "color"), self.time)?.pop().unwrap_or(DVec3::ONE).max(DVec3::ZERO);
        let excess = color.max_element().max(1.0);
        let [red, green, blue] = (color / excess).to_array();
        let luminance = self.number("intensity", if kind == "DistantLight" { 50_000.0 } else { 1.0 })?.max(0.0)
            * self.number("exposure", 0.0)?.exp2()
            * excess;
        let intensity = luminance * if self.number("normalize", 0.0)? == 0.0 { by_size } else { normalized };
        self.pass_over_defaults()?;

        let light = |shape| ModelNode::new("Light", self.prim.name()).with("shape", shape).with("intensity", intensity);
        let cone =
            self.number("shaping:cone:angle", if matches!(kind, "DiskLight" | "RectLight") { 90.0 } else { 180.0 })?;
        let node = match kind {
            "DomeLight" | "DomeLight_1" => self.environment(is_z_up)?.with("strength", intensity),
            "DistantLight" => light("Sun").with("softness", self.number("angle", 0.53)?.clamp(0.0, 90.0)),
            _ if cone > 90.0 => light("Point"),
            _ => {
                let softness = self.number("shaping:cone:softness", if cone == 90.0 { 1.0 } else { 0.0 })?;
                let outer = cone.max(0.01);
                light("Spot").with("outer_angle", outer).with("inner_angle", outer * (1.0 - softness.clamp(0.0, 1.0)))
            }
        };
        Ok(Some(node.with("color", Color::rgb(red, green, blue))))
    }

    fn environment(&self, is_z_up: bool) -> Result<ModelNode> {
        let node = ModelNode::new("Environment", self.prim.name()).with("turn", PANORAMA_TURN);
        let has_pole_on_z = match self.prim.word("poleAxis")?.as_deref() {
            Some("Z") => true,
            Some("Y") => false,
            _ => is_z_up && self.prim.type_name == "DomeLight_1",
        };
        Ok(if has_pole_on_z { node.with("rotation", DVec3::X * 90.0) } else { node })
    }

    /// Programs write these whether or not they are used. A warning is to name those alone that are.
    fn pass_over_defaults(&self) -> Result<()> {
        for (name, default) in
            [("diffuse", 1.0), ("specular", 1.0), ("enableColorTemperature", 0.0), ("shaping:focus", 0.0)]
        {
            let name = input(self.prim, name);
            if self.prim.peek_number(&name)?.is_none_or(|own| own == default) {
                self.prim.mark(&name);
            }
        }
        for name in [
            "colorTemperature",
            "treatAsPoint",
            "treatAsLine",
            "texture:format",
            "shaping:cone:softness",
            "shaping:focusTint",
        ] {
            self.prim.mark(&input(self.prim, name));
        }
        Ok(())
    }
}
