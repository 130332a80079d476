//! Shared copies as a PointInstancer.

use super::Writer;
use super::layer::Value;
use super::recording::Drawn;
use super::timeline::Timeline;
use glam::{DAffine3, Mat3, Quat, Vec3};
use nestwire_graph::geometry::{GeometryInternals, Placements};
use nestwire_graph::{Attribute, Domain, Limit, Result, within_limit};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::sync::Arc;

/// What is copied, under a matrix of its own.
type Prototype = (DAffine3, Drawn);

/// Copies of one prototype.
pub struct Batch {
    pub prototype: Prototype,
    pub placements: Arc<Placements>,
}

impl Batch {
    pub fn of_one(matrix: DAffine3, drawn: Drawn) -> Self {
        let placements = Placements::new(vec![matrix.translation.as_vec3()], vec![matrix.matrix3.as_mat3()]);
        Self { prototype: (DAffine3::IDENTITY, drawn), placements: Arc::new(placements) }
    }

    fn is_tinted(&self) -> bool {
        let colors = self.placements.attributes().get(Attribute::COLOR);
        colors.is_some_and(|own| own.numbers().iter().any(|channel| *channel != 1.0))
    }

    fn len(&self) -> usize {
        self.placements.positions().len()
    }
}

/// The rotation and the scale that come nearest to some axes, which may be mirrored or collapsed.
fn turn_and_scale(axes: &Mat3) -> (Quat, Vec3) {
    let given = [axes.x_axis, axes.y_axis, axes.z_axis];
    let mut longest_first = [0, 1, 2];
    longest_first.sort_by(|&a, &b| given[b].length_squared().total_cmp(&given[a].length_squared()));
    let [first, second, third] = longest_first;
    let mut unit = Vec3::AXES;
    unit[first] = given[first].normalize_or(unit[first]);
    unit[second] = given[second].reject_from_normalized(unit[first]).normalize_or(unit[first].any_orthonormal_vector());
    unit[third] = unit[(third + 1) % 3].cross(unit[(third + 2) % 3]);
    let turn = Quat::from_mat3(&Mat3::from_cols(unit[0], unit[1], unit[2])).normalize();
    (turn, Vec3::from([0, 1, 2].map(|axis| given[axis].dot(unit[axis]))))
}

/// A PointInstancer has a rotation and a scale for each copy, and no more.
pub fn is_sheared(batch: &Batch) -> bool {
    const ROUNDING: f32 = 1e-5;
    batch.placements.axes().iter().any(|axes| {
        let (turn, scale) = turn_and_scale(axes);
        !(Mat3::from_quat(turn) * Mat3::from_diagonal(scale)).abs_diff_eq(*axes, ROUNDING * scale.abs().max_element())
    })
}

/// The prototypes of one instancer over time.
#[derive(Default)]
struct Prototypes(Vec<Timeline<Prototype>>);

impl Prototypes {
    /// The index for each batch. One that is no longer needed takes on a new shape, as an animated module has.
    fn assign(&mut self, frame: i32, batches: &[Batch]) -> Vec<usize> {
        let mut by_serial = FxHashMap::<u64, Vec<usize>>::default();
        for (index, (_, drawn)) in self.0.iter().filter_map(Timeline::last).enumerate() {
            by_serial.entry(drawn.geometry.serial()).or_default().push(index);
        }
        let known = |all: &Self, by_serial: &FxHashMap<u64, Vec<usize>>, wanted: &Prototype| {
            by_serial
                .get(&wanted.1.geometry.serial())?
                .iter()
                .copied()
                .find(|&index| all.0[index].last() == Some(wanted))
        };
        let mut is_needed = vec![false; self.0.len()];
        for index in batches.iter().filter_map(|batch| known(self, &by_serial, &batch.prototype)) {
            is_needed[index] = true;
        }
        let mut spare = (0..is_needed.len()).filter(|&index| !is_needed[index]);
        let mut index_of = |prototype: &Prototype| {
            known(self, &by_serial, prototype).unwrap_or_else(|| {
                let index = spare.next().unwrap_or(self.0.len());
                self.0.resize_with(self.0.len().max(index + 1), Timeline::default);
                self.0[index].push(frame, prototype.clone());
                by_serial.entry(prototype.1.geometry.serial()).or_default().push(index);
                index
            })
        };
        batches.iter().map(|batch| index_of(&batch.prototype)).collect()
    }
}

/// What the copies carry, batch after batch. Those that lack an attribute have zero, or white.
fn carried(batches: &[Batch]) -> BTreeMap<String, Attribute> {
    let all = batches.iter().flat_map(|batch| batch.placements.attributes().iter());
    let joined = |(name, first): (&str, &Attribute)| {
        let own = |batch: &'_ Batch| {
            batch.placements.attributes().get(name).filter(|own| own.width() == first.width()).cloned()
        };
        let attribute = if batches.len() == 1 {
            first.clone()
        } else if first.exact_type().is_some() {
            let of_batch = |batch: &Batch| {
                let own = own(batch);
                Vec::from_iter((0..batch.len()).map(|copy| own.as_ref().map_or(0, |own| own.int(copy))))
            };
            Attribute::ints(Domain::Point, batches.iter().flat_map(of_batch).collect())
        } else {
            let filler = if name == Attribute::COLOR { 1.0 } else { 0.0 };
            let of_batch = |batch: &Batch| {
                own(batch).map_or_else(|| vec![filler; batch.len() * first.width()], |own| own.numbers().into())
            };
            Attribute::new(Domain::Point, first.width(), batches.iter().flat_map(of_batch).collect())
                .with_meaning(first.meaning())
        };
        (name.to_owned(), attribute.with_domain(Domain::Point))
    };
    BTreeMap::from_iter(all).into_iter().map(joined).collect()
}

impl Writer {
    /// `runs` has the copies from each frame on.
    pub fn add_instancer(&mut self, holder: usize, name: &str, runs: &[(i32, Vec<Batch>)], depth: usize) -> Result<()> {
        let copies = runs.iter().flat_map(|(_, batches)| batches).map(|batch| batch.len() as u64).sum();
        within_limit(copies, self.limits.get(Limit::Elements))?;
        nestwire_graph::memory::check_room(copies, crate::export::BYTES_TO_WRITE)?;
        let mut prototypes = Prototypes::default();
        let mut columns = <[Timeline<Value>; 5]>::default();
        let mut tinted = FxHashSet::default();
        for (frame, batches) in runs {
            let indices = prototypes.assign(*frame, batches);
            tinted.extend(batches.iter().zip(&indices).filter(|(batch, _)| batch.is_tinted()).map(|(_, index)| *index));
            let choices =
                batches.iter().zip(indices).flat_map(|(batch, index)| std::iter::repeat_n(index as u32, batch.len()));
            let positions = Vec::from_iter(batches.iter().flat_map(|batch| batch.placements.positions()).copied());
            let of_batch = |batch: &'_ Batch| {
                let axes = batch.placements.axes();
                Vec::from_iter(
                    (0..batch.len()).map(|copy| axes.get(copy).map_or((Quat::IDENTITY, Vec3::ONE), turn_and_scale)),
                )
            };
            let (turns, scales): (Vec<_>, Vec<_>) = batches.iter().flat_map(of_batch).unzip();
            let turns = Arc::<[f32]>::from(bytemuck::cast_slice(&turns));
            let values = [
                Value::indices(choices),
                Value::vectors("point3f[]", &positions),
                // Programs from before 2024 know the first alone.
                Value::floats("quath[]", turns.clone()),
                Value::floats("quatf[]", turns),
                Value::vectors("float3[]", &scales),
            ];
            for (column, value) in columns.iter_mut().zip(values) {
                column.push(*frame, value);
            }
        }
        let instancer = self.layer.add(holder, "PointInstancer", &format!("{name}_copies"));
        for (name, column) in
            ["protoIndices", "positions", "orientations", "orientationsf", "scales"].into_iter().zip(&columns)
        {
            self.layer.prims[instancer].animate(name, column);
        }
        let attributes = Vec::from_iter(runs.iter().map(|(frame, batches)| (*frame, carried(batches))));
        self.add_primvars(instancer, &attributes);

        let was_tinted = self.materials.is_tinted;
        let mut prims = Vec::new();
        for (index, prototype) in prototypes.0.iter().enumerate() {
            self.materials.is_tinted = was_tinted || tinted.contains(&index);
            let drawn = prototype.map(|(_, drawn)| drawn.clone());
            let first_part = drawn.last().and_then(|own| own.geometry.children().first()?.node.clone());
            let name = first_part.as_deref().unwrap_or(name);
            let prim = self.layer.add(instancer, "Xform", name);
            self.layer.prims[prim].place(&prototype.map(|(matrix, _)| *matrix));
            self.add_geometry(prim, name, &drawn, depth)?;
            prims.push(prim);
        }
        self.materials.is_tinted = was_tinted;
        self.layer.prims[instancer].relate("prototypes", prims);
        Ok(())
    }
}
