//! From primvars to attributes.

use super::Reader;
use super::inherited::Inherited;
use super::numbers::Numbers;
use super::prim::Prim;
use crate::model::polygons::Kept;
use crate::vertices::on_points_if_alike;
use nestwire_graph::geometry::Stencils;
use nestwire_graph::{Attribute, Domain, Mesh, Result};
use std::collections::BTreeMap;
use std::rc::Rc;

const PREFIX: &str = "primvars:";
pub const DISPLAY_COLOR: &str = "primvars:displayColor";
pub const DISPLAY_OPACITY: &str = "primvars:displayOpacity";

/// What the values of one interpolation are for.
pub struct Spread {
    pub domain: Domain,
    /// As the file has them.
    pub count: usize,
    /// From those to the mesh's elements, if they are others.
    pub stencils: Option<Stencils>,
}

impl Spread {
    pub fn over(domain: Domain, count: usize) -> Self {
        Self { domain, count, stencils: None }
    }
}

/// How a prim's values lie on its mesh.
pub struct Layout {
    pub uniform: Spread,
    pub vertex: Spread,
    /// Each is as the one before if it is `None`.
    pub varying: Option<Spread>,
    pub face_varying: Option<Spread>,
    pub kept: Option<Kept>,
}

impl Layout {
    pub fn of_points(count: usize) -> Self {
        let each = || Spread::over(Domain::Point, count);
        Self { uniform: each(), vertex: each(), varying: None, face_varying: None, kept: None }
    }

    /// `None` if there are not as many values as the interpolation needs.
    fn place(&self, Primvar { interpolation, values, count }: Primvar) -> Option<Attribute> {
        let varying = self.varying.as_ref().unwrap_or(&self.vertex);
        let spread = match &*interpolation {
            "constant" | "uniform" => &self.uniform,
            "vertex" => &self.vertex,
            "varying" => varying,
            _ => self.face_varying.as_ref().unwrap_or(varying),
        };
        let values = match count {
            1.. if interpolation == "constant" => {
                Stencils::picking(std::iter::repeat_n(0, spread.count)).carry(&values)
            }
            _ if count == spread.count => values,
            _ => return None,
        };
        let values = spread.stencils.as_ref().map(|stencils| stencils.carry(&values)).unwrap_or(values);
        let values = values.with_domain(spread.domain);
        Some(if let Some(kept) = &self.kept { kept.attribute(values) } else { values })
    }
}

/// What a prim's materials read of it.
pub struct Look {
    /// The primvar that gives its colour.
    pub color: Option<String>,
    /// The primvars that become `uv`, `uv1` and so on.
    pub uv_names: Vec<String>,
}

/// With its indices spelled out.
struct Primvar {
    interpolation: String,
    values: Attribute,
    count: usize,
}

/// The primvars that hold at a prim, each with the prim that has it. Those of UsdSkel are not among them.
fn primvars_of(prim: &Rc<Prim>, inherited: Option<&Inherited>) -> Result<BTreeMap<String, Rc<Prim>>> {
    let mut all = inherited.map(|inherited| inherited.primvars.clone()).unwrap_or_default();
    let own = prim.primvars(|name| all.contains_key(name))?;
    all.extend(own.into_iter().map(|name| (name.into(), prim.clone())));
    all.retain(|name, _| !name.starts_with("primvars:skel:"));
    Ok(all)
}

/// Those that textures read come first.
pub fn uv_names(prim: &Rc<Prim>, mapped: &[&str]) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for property in prim.names_within(PREFIX) {
        let name = &property[PREFIX.len()..];
        let type_name = prim.metadata_word(property, "typeName")?.unwrap_or_default();
        let is_usual = ["st", "uv"].contains(&name.trim_end_matches(|letter: char| letter.is_ascii_digit()));
        if type_name.starts_with("texCoord2") || type_name.contains('2') && (is_usual || mapped.contains(&name)) {
            names.push(name.to_owned());
        }
    }
    let is_numbered = |name: &str| name.trim_end_matches(|letter: char| letter.is_ascii_digit()) == "st";
    names.sort_by_key(|name| (!is_numbered(name), !mapped.contains(&&**name)));
    Ok(names)
}

/// On the finer of their two domains.
fn with_opacities(mesh: &Mesh, colors: &Attribute, opacities: &Attribute) -> Attribute {
    let is_constant = |own: &Attribute| own.numbers().chunks(own.width()).all(|value| value == own.get(0));
    let domain = match [colors.domain(), opacities.domain()] {
        [own, other] if own == other || is_constant(opacities) => own,
        [_, other] if is_constant(colors) => other,
        _ => Domain::Corner,
    };
    let [colors, opacities] = [colors, opacities].map(|own| mesh.converted(own, domain));
    let pairs = colors.numbers().as_chunks::<4>().0.iter().zip(opacities.numbers());
    Attribute::floats(domain, pairs.map(|(&[r, g, b, _], &alpha)| [r, g, b, alpha]))
}

impl Reader {
    /// Puts the primvars of a prim on its mesh, with its normals and its widths.
    pub fn add_primvars(
        &mut self,
        mesh: &mut Mesh,
        prim: &Rc<Prim>,
        inherited: Option<&Inherited>,
        layout: &Layout,
        look: &Look,
        time: f64,
    ) -> Result<()> {
        let mut sources = primvars_of(prim, inherited)?;
        for name in ["normals", "widths"] {
            if prim.mark(name) && !sources.contains_key(&format!("{PREFIX}{name}")) {
                sources.insert(name.into(), prim.clone());
            }
        }
        let is_colored = look.color.as_deref() == Some("displayColor");
        let mut attributes = BTreeMap::new();
        for (property, owner) in &sources {
            let name = property.strip_prefix(PREFIX).unwrap_or(property);
            // One colour for all of an object has become a Material, or is for viewports that show none.
            let is_constant = inherited.is_some_and(|own| own.primvars.contains_key(property));
            if [DISPLAY_COLOR, DISPLAY_OPACITY].contains(&&**property) && !is_colored && is_constant {
                continue;
            }
            let Some(primvar) = self.primvar(owner, property, time)? else { continue };
            let Some(values) = self.placed(layout, primvar, name) else { continue };
            let shown_name = owner.metadata_word(property, "displayName")?;
            let (name, values) = self.named(mesh, look, name, shown_name, values);
            attributes.insert(name, values);
        }
        if is_colored
            && let Some((colors, opacities)) = attributes.get(Attribute::COLOR).zip(attributes.get("displayOpacity"))
            && (colors.width(), opacities.width()) == (4, 1)
        {
            attributes.insert(Attribute::COLOR.into(), with_opacities(mesh, colors, opacities));
            attributes.remove("displayOpacity");
        }
        attributes.into_iter().try_for_each(|(name, attribute)| mesh.set_attribute(&name, attribute))
    }

    fn placed(&mut self, layout: &Layout, primvar: Primvar, name: &str) -> Option<Attribute> {
        let placed = layout.place(primvar);
        if placed.is_none() {
            self.model.warn_of("the primvar {} has too few or too many values, and was left out", name);
        }
        placed
    }

    /// The attribute that a primvar becomes, by what it is for.
    fn named(
        &self,
        mesh: &Mesh,
        look: &Look,
        name: &str,
        shown_name: Option<String>,
        values: Attribute,
    ) -> (String, Attribute) {
        let domain = values.domain();
        let uv_set = look.uv_names.iter().position(|own| own == name);
        let is_color = look.color.as_deref() == Some(name);
        match (name, values.width(), uv_set) {
            (_, 2, Some(set)) => {
                let flipped = values.numbers().as_chunks().0.iter().map(|&[u, v]| [u, 1.0 - v]);
                (Attribute::uv_name(set as u32), Attribute::floats(domain, flipped))
            }
            (_, 3, _) if is_color => {
                let opaque = values.numbers().as_chunks().0.iter().map(|&[r, g, b]| [r, g, b, 1.0]);
                (Attribute::COLOR.into(), Attribute::floats(domain, opaque))
            }
            (_, 4, _) if is_color => (Attribute::COLOR.into(), values),
            ("normals", 3, _) => (Attribute::NORMAL.into(), on_points_if_alike(mesh, values)),
            ("widths", 1, _) => {
                let widths = values.numbers().iter().map(|width| [width * self.unit as f32]);
                (Attribute::STROKE_WIDTH.into(), Attribute::floats(domain, widths))
            }
            // Under these names it would be drawn.
            ("color" | "normal" | "uv" | "uv1", ..) => (format!("{name}_primvar"), values),
            _ => (shown_name.filter(|name| !name.trim().is_empty()).unwrap_or_else(|| name.into()), values),
        }
    }

    fn primvar(&mut self, prim: &Prim, property: &str, time: f64) -> Result<Option<Primvar>> {
        const UNREADABLE: &str = "only primvars of one to four numbers become attributes, so {} was left out";
        let name = property.strip_prefix(PREFIX).unwrap_or(property);
        let of_indices = format!("{property}:indices");
        prim.mark(property);
        prim.mark(&of_indices);
        let type_name = prim.metadata_word(property, "typeName")?.unwrap_or_default();
        let element_size = prim.metadata(property, "elementSize")?.as_ref().map(super::numbers::doubles);
        if ["string", "token", "asset", "matrix"].iter().any(|start| type_name.starts_with(start))
            || element_size.is_some_and(|size| size != [1.0])
        {
            self.model.warn_of(UNREADABLE, name);
            return Ok(None);
        }
        let value = prim.value(property, time)?;
        let Some((numbers, width)) = value.as_ref().and_then(Numbers::of).filter(|(_, width)| *width <= 4) else {
            return Ok(None);
        };
        let (mut count, mut values) = match numbers {
            Numbers::Bools(flags) => (flags.len(), Attribute::bools(Domain::Point, flags.into())),
            _ if numbers.are_whole() && width == 1 => {
                let ints = numbers.ints();
                (ints.len(), Attribute::ints(Domain::Point, ints))
            }
            _ => {
                let floats = numbers.floats();
                let name = if name == "normals" { Attribute::NORMAL } else { name };
                (floats.len() / width, self.model.finite_attribute(name, Domain::Point, width, floats))
            }
        };
        if count == 0 {
            return Ok(None);
        }
        let indices = prim.indices(&of_indices, time)?;
        if !indices.is_empty() {
            if indices.iter().any(|&index| index as usize >= count) {
                self.model.warn_of("the primvar {} has indices that name no value, and those became zero", name);
            }
            values = Stencils::picking(indices.iter().map(|&index| ((index as usize) < count).then_some(index)))
                .carry(&values);
            count = indices.len();
        }
        let usual = if property.starts_with(PREFIX) { "constant" } else { "vertex" };
        let interpolation = match prim.metadata_word(property, "interpolation")? {
            Some(given) => given,
            None => (if count == 1 { "constant" } else { usual }).into(),
        };
        Ok(Some(Primvar { interpolation, values, count }))
    }
}
