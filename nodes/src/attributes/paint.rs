//! Colouring a mesh by a field: the attribute `color`, which multiplies the colour of the material.

use crate::fields::mapping::{Gradient, Stop};
use glam::{DVec4, Vec4};
use nestwire_graph::field::{Elements, FieldInput};
use nestwire_graph::{Attribute, Color, Domain, Geometry, Limit, Modify, Result, Run, choice, kind};
use rayon::prelude::*;

choice! {
    pub enum PaintedOn { Points, Corners, Faces, Copies }
}

kind! {
    /// Colours a mesh by a field, through a gradient. The paint multiplies the colour of the material.
    pub struct Paint {
        /// The number that chooses from the gradient, such as a height or a Noise.
        by: FieldInput<f64> = FieldInput::all(1.0),
        /// The gradient. Each stop has a place, `at`, and a `color`.
        stops: Vec<Stop> = Gradient::black_to_white(),
        /// Multiplies the gradient, which is white while `by` is 1.
        color: FieldInput<Color> = FieldInput::all(Color::WHITE),
        /// How much it covers the paint beneath, from 0 to 1. Where there is none, that is white.
        mask: FieldInput<f64> = FieldInput::all(1.0),
        /// What takes the colour. Faces have crisp borders, and copies stay shared.
        elements: PaintedOn = PaintedOn::Points,
    }
}

impl Modify for Paint {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let domain = match self.elements {
            PaintedOn::Points => Domain::Point,
            PaintedOn::Corners => Domain::Corner,
            PaintedOn::Faces => Domain::Face,
            PaintedOn::Copies => {
                let limit = run.host().limits().get(Limit::Elements);
                let colors = self.colors(&run.elements(&geometry.copy_origins(limit)?, Domain::Point));
                return geometry.with_copy_attribute(Attribute::COLOR, &colors.with_domain(Domain::Copy), limit);
            }
        };
        let mut mesh = run.realize(geometry)?;
        let colors = self.colors(&run.elements(&mesh, domain));
        mesh.set_attribute(Attribute::COLOR, colors)?;
        Ok(mesh.into())
    }
}

impl Paint {
    fn colors(self, elements: &Elements) -> Attribute {
        let gradient = Gradient::new(self.stops);
        let factors = self.by.on(elements);
        let covers = self.mask.on(elements);
        let beneath = elements.attribute(Attribute::COLOR);
        let mut colors = self.color.on(elements);
        colors.par_iter_mut().with_min_len(4096).enumerate().for_each(|(element, color)| {
            let old = match beneath.as_ref().map(|old| old.get(element)) {
                Some(&[red, green, blue]) => Vec4::new(red, green, blue, 1.0),
                Some(&[red, green, blue, alpha]) => Vec4::new(red, green, blue, alpha),
                _ => Vec4::ONE,
            };
            let factor = factors[element];
            // A gradient has a colour even for what is no number, and the mesh is to refuse that.
            let chosen =
                if factor.is_nan() { Vec4::NAN } else { DVec4::from(gradient.color_at(factor.into()).0).as_vec4() };
            *color = match covers[element] {
                ..=0.0 => old,
                1.0.. => *color * chosen,
                cover => old.lerp(*color * chosen, cover),
            };
        });
        Attribute::new(elements.domain(), 4, colors.iter().flat_map(Vec4::to_array).collect())
    }
}
