//! Keeping the values of a field as an attribute.

use crate::fields::FIELD_TYPES;
use nestwire_graph::field::{CopyElements, Elements, FieldInput};
use nestwire_graph::geometry::{AttributeType, Meaning};
use nestwire_graph::{
    Attribute, Chosen, Domain, Error, Geometry, Limit, Mesh, Modify, Result, Run, TypeName, choice, kind,
};

choice! {
    pub enum StoredOn { Points, Corners, Faces, Edges, Copies }
}

kind! {
    /// Keeps the values of a field on the mesh. A Color named `color` paints it.
    pub struct StoreAttribute {
        /// What the Attribute node reads it by.
        name: String = "value".into(),
        /// An Int or a Bool stays exact, and is never blended.
        #[port(offering(FIELD_TYPES))]
        value_type as "type": TypeName = TypeName::Float,
        /// What to keep.
        value: FieldInput<Chosen> = FieldInput::all(Chosen::default()),
        /// What it is read and kept on. Copies stay shared, and a field sees each at its origin. A `color` or a `uv` on
        /// edges goes to their points.
        elements: StoredOn = StoredOn::Points,
        /// The elements on which this is a half or more.
        mask: FieldInput<f64> = FieldInput::all(1.0),
    }
}

impl Modify for StoreAttribute {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let name = checked_name(&self.name)?;
        let domain = match self.elements {
            StoredOn::Points => Domain::Point,
            StoredOn::Corners => Domain::Corner,
            StoredOn::Faces => Domain::Face,
            StoredOn::Edges => Domain::Edge,
            StoredOn::Copies => return self.on_copies(name, geometry, run),
        };
        let mesh = run.realize(geometry)?;
        let new = self.value.to_attribute(&run.elements(&mesh, domain), self.value_type.into())?;
        store(mesh, name, new, &self.mask, run)
    }
}

impl StoreAttribute {
    fn on_copies(&self, name: &str, geometry: &Geometry, run: &Run) -> Result<Geometry> {
        let limit = run.host().limits().get(Limit::Elements);
        let all = CopyElements::of(geometry, limit)?;
        let copies = all.elements(run);
        let new = self.value.to_attribute(&copies, self.value_type.into())?;
        // A copy's colour tints it, so one that is left out is white.
        let blank = if name == Attribute::COLOR && new.width() == 4 { 1.0 } else { 0.0 };
        let merged = merge(new, name, &self.mask, &copies, blank);
        geometry.with_copy_attribute(name, &merged.with_domain(Domain::Copy), limit)
    }
}

kind! {
    /// Keeps a weight from 0 to 1 on each point.
    pub struct VertexGroup {
        /// Of the group.
        name: String = "group".into(),
        /// It is brought within that range.
        weight: FieldInput<f64> = FieldInput::all(1.0),
        /// The points on which this is a half or more.
        mask: FieldInput<f64> = FieldInput::all(1.0),
    }
}

impl Modify for VertexGroup {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let name = checked_name(&self.name)?;
        let mesh = run.realize(geometry)?;
        let mut weights = self.weight.on(&run.elements(&mesh, Domain::Point));
        for weight in &mut weights {
            *weight = weight.clamp(0.0, 1.0);
        }
        store(mesh, name, Attribute::new(Domain::Point, 1, weights).with_meaning(Meaning::Weight), &self.mask, run)
    }
}

pub fn checked_name(name: &str) -> Result<&str> {
    let name = name.trim();
    if name.is_empty() || name.contains(char::is_control) {
        return Err(Error::refused("`name` must be text on one line"));
    }
    Ok(name)
}

/// Where the mask is below a half, the attribute stays as it was, or is zero.
pub fn store(mut mesh: Mesh, name: &str, new: Attribute, mask: &FieldInput<f64>, run: &Run) -> Result<Geometry> {
    let old = mesh.attribute(name, new.width());
    let meaning = inherited_meaning(&new, old);
    let elements = run.elements(&mesh, new.domain());
    let mut stored = merge(new, name, mask, &elements, 0.0).with_meaning(meaning);
    if meaning.moves_points() {
        stored = mesh.evened(&stored);
    }
    if meaning == Meaning::Weight {
        stored = sparse_if_smaller(stored);
    }
    // Lines and loose points have no corners, and keep what they had.
    if stored.domain() == Domain::Corner
        && let Some(strokes) = old.and_then(Attribute::on_strokes).filter(|old| old.exact_type() == stored.exact_type())
        && mesh.has_strokes()
    {
        let on_points = mesh.converted(&stored.clone().with_strokes(strokes.clone()), Domain::Point);
        stored = stored.with_strokes(on_points);
    }
    mesh.set_attribute(name, stored)?;
    Ok(mesh.into())
}

/// New floats on the points of a bone's weights, or of a morph target's offsets, are still those.
fn inherited_meaning(new: &Attribute, old: Option<&Attribute>) -> Meaning {
    let can_move_points = new.domain() == Domain::Point && new.exact_type().is_none();
    match old.map(Attribute::meaning) {
        Some(old) if old.moves_points() && can_move_points => old,
        _ => new.meaning(),
    }
}

fn sparse_if_smaller(weights: Attribute) -> Attribute {
    let count = weights.numbers().len();
    if 2 * weights.numbers().iter().filter(|&&weight| weight != 0.0).count() >= count {
        return weights;
    }
    Attribute::weights(count, weights.nonzero().collect())
}

/// The new values where the mask selects. Elsewhere it has the old ones of that name, or `blank` if there are none.
fn merge(new: Attribute, name: &str, mask: &FieldInput<f64>, elements: &Elements, blank: f32) -> Attribute {
    if mask.single().is_some_and(|share| share >= 0.5) {
        return new;
    }
    let width = new.width();
    let old = elements.attribute(name).filter(|old| old.width() == width);
    let is_chosen = mask.selected(elements);
    let source = |element: usize| if is_chosen[element] { Some(&new) } else { old.as_ref() };
    let all = 0..is_chosen.len();
    match new.value_type() {
        AttributeType::Int => {
            let int = |element| source(element).map_or(0, |own| own.int(element));
            Attribute::ints(new.domain(), all.map(int).collect())
        }
        AttributeType::Bool => {
            let flag = |element| source(element).is_some_and(|own| own.get(element)[0] >= 0.5);
            Attribute::bools(new.domain(), all.map(flag).collect())
        }
        _ => {
            let blank = &[blank; 4][..width];
            let value = |element| source(element).map_or(blank, |own| own.get(element));
            Attribute::new(new.domain(), width, all.flat_map(value).copied().collect())
        }
    }
}
