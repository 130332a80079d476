//! Where an instancer's `displayColor` shows. In USD it is a primvar that prototypes may inherit, and here the `color` of
//! a copy multiplies whatever that has.

use super::gprims::GPRIMS;
use super::inherited::Inherited;
use super::mesh::has_faces_beside;
use super::prim::Prim;
use super::primvars::DISPLAY_COLOR;
use super::shapes::POINT_BASED;
use super::walk::{is_auxiliary, is_group};
use super::{DEEPEST, Reader, too_deep};
use crate::model::ELEMENTS_IN_A_NODE;
use nestwire_graph::{Attribute, Mesh, Result};
use openusd::sdf::Path;
use std::rc::Rc;

/// What was found among the shapes of a prototype.
#[derive(Default)]
struct Shapes {
    take_the_color: bool,
    have_their_own: bool,
}

impl Reader {
    /// For each prototype, whether its copies show their colours.
    pub fn tinted_prototypes(&mut self, instancer: &Prim, prototypes: &[Path]) -> Result<Vec<bool>> {
        if !instancer.has(DISPLAY_COLOR) {
            return Ok(vec![false; prototypes.len()]);
        }
        let mut are_tinted = Vec::new();
        for prototype in prototypes {
            let mut shapes = Shapes::default();
            let above = Inherited::above(prototype, instancer)?;
            self.look_for_colors(instancer.other(prototype)?, &above, 0, &mut shapes)?;
            if shapes.take_the_color && shapes.have_their_own {
                self.model
                    .warn_of("a copy's colour acts on all its parts, and in USD on some of {}", prototype.as_str());
            }
            are_tinted.push(shapes.take_the_color);
        }
        Ok(are_tinted)
    }

    fn look_for_colors(&mut self, prim: Prim, above: &Inherited, depth: usize, shapes: &mut Shapes) -> Result<()> {
        if depth > DEEPEST {
            return Err(too_deep());
        }
        self.spend(ELEMENTS_IN_A_NODE)?;
        let prim = Rc::new(prim);
        let here = above.at(&prim)?;
        let is_colored = here.primvars.contains_key(DISPLAY_COLOR) || prim.has_value(DISPLAY_COLOR)?;
        if is_auxiliary(&prim)? == Some(true) {
            return Ok(());
        }
        if is_group(&prim) {
            let mut children = prim.children()?.into_iter();
            return children.try_for_each(|child| self.look_for_colors(child, &here, depth + 1, shapes));
        }
        if prim.type_name == "PointInstancer" {
            if is_colored {
                shapes.have_their_own = true;
                return Ok(());
            }
            for path in prim.targets("prototypes")? {
                self.look_for_colors(prim.other(&path)?, &Inherited::above(&path, &prim)?, depth + 1, shapes)?;
            }
        }
        if !GPRIMS.iter().chain(&POINT_BASED).any(|own| *own == prim.type_name) {
            return Ok(());
        }
        let subsets = self.subsets(&prim, &here)?;
        let mut materials = Vec::from_iter(subsets.iter().map(|subset| Some(&subset.material)));
        if has_faces_beside(&prim, &subsets, self.start)? {
            materials.push(here.bindings.material(prim.path()));
        }
        for material in materials {
            let shading = if let Some(path) = material { self.shading(&prim, path)? } else { None };
            let is_read = shading.is_none_or(|own| own.color_primvar.as_deref() == Some("displayColor"));
            if is_read && !is_colored {
                shapes.take_the_color = true;
            } else {
                shapes.have_their_own = true;
            }
        }
        Ok(())
    }
}

/// Makes white the copies of the prototypes that show no colour. `choices` has the prototype of each.
pub fn spare_untinted(points: &mut Mesh, choices: &[i64], are_tinted: &[bool]) -> Result<()> {
    let Some(colors) = points.attribute(Attribute::COLOR, 4) else { return Ok(()) };
    let pairs = colors.numbers().as_chunks::<4>().0.iter().zip(choices);
    let spared = pairs.map(|(color, choice)| if are_tinted[*choice as usize] { *color } else { [1.0; 4] });
    points.set_attribute(Attribute::COLOR, Attribute::floats(colors.domain(), spared))
}
