//! Renaming attributes, and taking them away.

use super::store::checked_name;
use nestwire_graph::geometry::Meaning;
use nestwire_graph::{Geometry, Modify, Result, Run, kind};

kind! {
    /// Gives an attribute of the mesh another name. One that had that name goes.
    pub struct RenameAttribute {
        /// What it is called.
        name: String = "value".into(),
        /// What it is to be called. A name such as `uv` or `color` brings its meaning.
        to: String = "value".into(),
    }
}

impl Modify for RenameAttribute {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let name = self.name.trim();
        let new_name = checked_name(&self.to)?;
        let mut mesh = run.realize(geometry)?;
        let Some(mut attribute) = mesh.find_attribute(name).cloned() else {
            if !geometry.is_empty() {
                run.warn(format!("there is no attribute `{name}`"));
            }
            return Ok(geometry.clone());
        };
        if attribute.meaning().has_seams() {
            attribute = attribute.with_meaning(Meaning::Plain);
        }
        mesh.remove_attribute(name);
        mesh.set_attribute(new_name, attribute)?;
        Ok(mesh.into())
    }
}

kind! {
    /// Takes attributes off the mesh, as before an export.
    pub struct RemoveAttributes {
        /// Their names. One `*` in a name stands for any letters.
        names: Vec<String> = Vec::new(),
    }
}

impl Modify for RemoveAttributes {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let source = run.realize(geometry)?;
        let is_named = |name: &&str| self.names.iter().any(|own| matches(own.trim(), name));
        let names = Vec::from_iter(source.attributes().map(|(name, _)| name).filter(is_named));
        if names.is_empty() {
            return Ok(geometry.clone());
        }
        let mut mesh = source.clone();
        names.into_iter().for_each(|name| mesh.remove_attribute(name));
        Ok(mesh.into())
    }
}

fn matches(pattern: &str, name: &str) -> bool {
    match pattern.split_once('*') {
        Some((start, end)) => name.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
        None => pattern == name,
    }
}
