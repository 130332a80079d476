//! Colouring a mesh by a field: the attribute `color`, which multiplies the colour of the material.

use crate::fields::mapping::{Gradient, Stop};
use glam::{DVec4, Vec4};
use nestwire_graph::field::{Elements, FieldInput};
use nestwire_graph::parallel::in_batches;
use nestwire_graph::{Attribute, Color, Domain, Geometry, Limit, Mesh, Modify, Result, Run, choice, kind};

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
                let origins = geometry.copy_origins(limit)?;
                let colors = self.coat(&run.elements(&origins, Domain::Point)).over(&origins, Domain::Point);
                return geometry.with_copy_attribute(Attribute::COLOR, &colors.with_domain(Domain::Copy), limit);
            }
        };
        let mut mesh = run.realize(geometry)?;
        let coat = self.coat(&run.elements(&mesh, domain));
        let shows_through = coat.covers.as_ref().is_some_and(|all| all.numbers().iter().any(|&cover| cover < 1.0));
        let is_on_others = mesh.find_attribute(Attribute::COLOR).is_some_and(|old| old.domain() != domain);
        // Only corners can hold both the colours of points and those of faces.
        let domain = if shows_through && is_on_others && !mesh.has_strokes() { Domain::Corner } else { domain };
        mesh.set_attribute(Attribute::COLOR, coat.over(&mesh, domain))?;
        Ok(mesh.into())
    }
}

/// The new paint, and how much it covers.
struct Coat {
    colors: Attribute,
    /// Unless it covers all.
    covers: Option<Attribute>,
}

impl Paint {
    fn coat(self, elements: &Elements) -> Coat {
        let gradient = Gradient::new(self.stops);
        let tints = self.color.reader(elements);
        let factors = self.by.reader(elements);
        // A gradient has a colour even for what is no number, and the mesh is to refuse that.
        let shade = |factor: f32| {
            if factor.is_nan() { Vec4::NAN } else { DVec4::from(gradient.color_at(factor.into()).0).as_vec4() }
        };
        let mut colors = vec![0.0; 4 * elements.count()];
        in_batches(colors.as_chunks_mut().0, |batch, colors| {
            for ((color, tint), factor) in colors.iter_mut().zip(tints.read(batch.clone())).zip(factors.read(batch)) {
                *color = (tint * shade(factor)).to_array();
            }
        });
        let covers_all = self.mask.single().is_some_and(|cover| cover >= 1.0);
        Coat {
            colors: Attribute::new(elements.domain(), 4, colors),
            covers: (!covers_all).then(|| Attribute::new(elements.domain(), 1, self.mask.on(elements))),
        }
    }
}

impl Coat {
    /// The colours that a mesh has with it, on the elements of a domain.
    fn over(&self, mesh: &Mesh, domain: Domain) -> Attribute {
        let colors = mesh.converted(&self.colors, domain);
        let Some(covers) = self.covers.as_ref().map(|covers| mesh.converted(covers, domain)) else { return colors };
        let beneath = mesh.find_attribute(Attribute::COLOR).map(|old| mesh.converted(old, domain));
        let blended = |element: usize| {
            let old = match beneath.as_ref().map(|old| old.get(element)) {
                Some(&[red, green, blue]) => Vec4::new(red, green, blue, 1.0),
                Some(&[red, green, blue, alpha]) => Vec4::new(red, green, blue, alpha),
                _ => Vec4::ONE,
            };
            let new = Vec4::from_slice(colors.get(element));
            match covers.get(element)[0] {
                ..=0.0 => old,
                1.0.. => new,
                cover => old.lerp(new, cover),
            }
        };
        Attribute::from_fn(domain, mesh.count(domain), blended)
    }
}
