//! Numbers and names from geometry.

use glam::{DMat3, DVec2, DVec3};
use nestwire_graph::geometry::{Copies, MeshCopy, Triangulator};
use nestwire_graph::parallel::map_batches;
use nestwire_graph::{Compute, Geometry, Kind, Limit, Material, Moment, Result, kind};
use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

pub fn kinds() -> Vec<Kind> {
    vec![
        Kind::value::<Bounds>(),
        Kind::value::<Measure>(),
        Kind::value::<Count>(),
        Kind::value::<Contents>().shadowable_since(4),
    ]
}

fn copies<'a>(geometry: &'a Geometry, moment: &Moment) -> Result<Copies<'a>> {
    moment.host().limits().check(Limit::Elements, geometry.counts().elements())?;
    Ok(geometry.copies())
}

kind! {
    /// The box around some geometry. All is zero if there is none.
    struct Bounds {
        /// What to measure, where it stands. Hidden objects count.
        of: Geometry = Geometry::default(),
    } -> {
        /// The least corner.
        min: DVec3,
        /// The greatest corner.
        max: DVec3,
        /// From the one to the other.
        size: DVec3,
        /// Between them.
        center: DVec3,
    }
}

impl Compute for Bounds {
    fn compute(self, moment: &mut Moment) -> Result<(DVec3, DVec3, DVec3, DVec3)> {
        let boxes = copies(&self.of, moment)?.map(|copy| bounds_of(&copy));
        let [low, high] = boxes.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).unwrap_or_default();
        Ok((low, high, high - low, low.midpoint(high)))
    }
}

fn bounds_of(copy: &MeshCopy) -> [DVec3; 2] {
    if copy.matrix.matrix3 == DMat3::IDENTITY {
        return copy.mesh.bounds().map(|corner| corner.as_dvec3() + copy.matrix.translation);
    }
    copy.positions().map(|point| [point; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).unwrap_or_default()
}

kind! {
    /// The size of some geometry.
    struct Measure {
        /// What to measure, where it stands. Hidden objects count.
        of: Geometry = Geometry::default(),
    } -> {
        /// Of its faces.
        area: f64,
        /// Within them, if they are closed. Overlaps count twice.
        volume: f64,
        /// Of its curves.
        length: f64,
    }
}

impl Compute for Measure {
    fn compute(self, moment: &mut Moment) -> Result<(f64, f64, f64)> {
        let mut area = 0.0;
        let mut volume = 0.0;
        let mut length = 0.0;
        for copy in copies(&self.of, moment)? {
            let mesh = copy.mesh;
            let sense = if copy.is_mirrored() { -1.0 } else { 1.0 };
            // Measured from its own origin, a far copy loses no digits.
            let is_turned = copy.matrix.matrix3 != DMat3::IDENTITY;
            let at = |point: u32| {
                let own = mesh.positions()[point as usize].as_dvec3();
                if is_turned { copy.matrix.transform_vector3(own) } else { own }
            };
            let of_batch = |faces: Range<usize>| {
                let mut sums = DVec2::ZERO;
                Triangulator::default().visit(mesh, faces, |_, triangles| {
                    for corners in triangles {
                        let corner = |own: usize| at(mesh.faces().corners()[corners[own] as usize]);
                        let first = corner(0);
                        let twice_area = (corner(1) - first).cross(corner(2) - first);
                        sums += DVec2::new(twice_area.length(), first.dot(twice_area));
                    }
                });
                sums
            };
            for sums in map_batches(mesh.faces().len(), of_batch) {
                area += sums.x / 2.0;
                volume += sense * sums.y / 6.0;
            }
            length += mesh
                .lines()
                .iter()
                .flat_map(|line| line.array_windows())
                .map(|&[a, b]| at(a).distance(at(b)))
                .sum::<f64>();
        }
        Ok((area, volume, length))
    }
}

kind! {
    /// How much there is of some geometry, without spelling it out.
    struct Count {
        /// What to count.
        #[port(unplaced())]
        of: Geometry = Geometry::default(),
    } -> {
        /// Its points.
        points: i64,
        /// Its faces.
        faces: i64,
        /// Its copies of meshes.
        copies: i64,
    }
}

impl Compute for Count {
    fn compute(self, _: &mut Moment) -> Result<(i64, i64, i64)> {
        let counts = self.of.counts();
        Ok([counts.vertices, counts.faces, counts.objects].map(|count| count.try_into().unwrap_or(i64::MAX)).into())
    }
}

kind! {
    /// What some geometry carries, as lists.
    struct Contents {
        /// What to look through.
        #[port(unplaced())]
        of: Geometry = Geometry::default(),
    } -> {
        /// The names of its attributes, in the order of the alphabet.
        attributes: Vec<String>,
        /// Its materials, each once.
        materials: Vec<Option<Arc<Material>>>,
    }
}

impl Compute for Contents {
    fn compute(self, moment: &mut Moment) -> Result<(Vec<String>, Vec<Option<Arc<Material>>>)> {
        let mut names = BTreeSet::new();
        let mut materials = Vec::new();
        let mut seen = rustc_hash::FxHashSet::default();
        for copy in copies(&self.of, moment)? {
            names.extend(copy.attributes().map(|(name, ..)| name));
            names.extend(copy.mesh.attributes().map(|(name, _)| name));
            let own = (0..copy.mesh.materials().len().max(1)).filter_map(|slot| copy.material(slot));
            materials.extend(own.filter(|own| seen.insert(Arc::as_ptr(own))).map(|own| Some(own.clone())));
        }
        Ok((names.into_iter().map(String::from).collect(), materials))
    }
}
