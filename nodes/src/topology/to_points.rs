//! A loose point for each element.

use crate::fields::AnyElements;
use crate::fields::groups::chosen;
use nestwire_graph::field::{CopyElements, Elements, FieldInput};
use nestwire_graph::geometry::Stencils;
use nestwire_graph::parallel::filled;
use nestwire_graph::{Attribute, Domain, Geometry, IndexLists, Limit, Mesh, Modify, Result, Run, kind};

kind! {
    /// Leaves a loose point at each element, with its attributes, its normal and its place on its curve.
    pub struct ToPoints {
        /// What gets a point. Linked points get one together.
        elements: AnyElements = AnyElements::Points,
        /// The elements on which this is a half or more.
        mask: FieldInput<f64> = FieldInput::all(1.0),
    }
}

impl Modify for ToPoints {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        if self.elements == AnyElements::Copies {
            let copies = CopyElements::of(geometry, run.host().limits().get(Limit::Elements))?;
            return self.points_at(&copies.elements(run));
        }
        self.points_at(&run.elements(&run.realize(geometry)?, self.elements.domain()))
    }
}

impl ToPoints {
    fn points_at(&self, elements: &Elements) -> Result<Geometry> {
        let kept = chosen(&self.mask, elements);
        let source = elements.mesh();
        let positions = elements.positions();
        let mut points = Mesh::new(filled(kept.len(), |own| positions[kept[own] as usize]), IndexLists::default())?;
        let picks = Stencils::from_fn(kept.len(), |own| [(kept[own], 1.0)]);
        let mut keep =
            |name: &str, all: &Attribute| points.set_attribute(name, picks.carry(all).with_domain(Domain::Point));
        for (name, attribute) in source.attributes() {
            keep(name, &source.converted(attribute, elements.domain()))?;
        }
        if !source.faces().is_empty() {
            keep(
                Attribute::NORMAL,
                &Attribute::new(Domain::Point, 3, bytemuck::cast_slice(elements.normals()).to_vec()),
            )?;
        }
        if !source.lines().is_empty() {
            let along = elements.along().iter();
            keep(Attribute::CURVE_TANGENT, &Attribute::floats(Domain::Point, along.clone().map(|own| own.tangent)))?;
            keep(Attribute::CURVE_PLACE, &Attribute::floats(Domain::Point, along.map(|own| [own.length, own.share])))?;
        }
        points.set_materials(source.materials().to_vec());
        Ok(points.into())
    }
}
