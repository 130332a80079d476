//! Which copies can be drawn together.

use nestwire_graph::geometry::{MeshCopy, MeshIdentity};
use nestwire_graph::{Material, Mesh};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// Sorts copies into those of one mesh in the same materials, in order of first use.
///
/// Each group is its first copy, and what `add` has gathered of all its copies.
pub fn group_alike<'a, T: Default>(
    copies: impl Iterator<Item = MeshCopy<'a>>,
    mut add: impl FnMut(&mut T, &MeshCopy<'a>),
) -> Vec<(MeshCopy<'a>, T)> {
    let mut groups = Vec::<(MeshCopy, T)>::new();
    let mut by_key = FxHashMap::default();
    // Like copies mostly come in a row, and need one look-up.
    let mut last: Option<(&Mesh, usize)> = None;
    for copy in copies {
        let group = match last {
            Some((mesh, group))
                if std::ptr::eq(mesh, copy.mesh) && materials(&groups[group].0).eq(materials(&copy)) =>
            {
                group
            }
            _ => {
                let key = (MeshIdentity::of(copy.mesh), Vec::from_iter(materials(&copy)));
                *by_key.entry(key).or_insert(groups.len())
            }
        };
        if group == groups.len() {
            groups.push((copy.clone(), T::default()));
        }
        add(&mut groups[group].1, &copy);
        last = Some((copy.mesh, group));
    }
    groups
}

fn materials(copy: &MeshCopy) -> impl Iterator<Item = Option<*const Material>> {
    copy.materials().map(|material| material.map(Arc::as_ptr))
}
