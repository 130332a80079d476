//! Elements that were picked by hand, as a mask.
//!
//! They are kept by number, so they hold only for the topology that they were picked on. That is kept too, as a hash.
//! Guarantee: on any other topology nothing is picked, and the modifier that reads the mask says so.

use nestwire_graph::field::{Elements, Kernel, MakeField};
use nestwire_graph::{Attribute, Domain, Kind, Mesh, Moment, Result, choice, kind};
use xxhash_rust::xxh3::Xxh3Default;

pub fn kinds() -> Vec<Kind> {
    vec![Kind::field::<Pick>()]
}

choice! {
    enum Picked { Points, Edges, Faces }
}

kind! {
    /// A mask of points, edges or faces that were picked in the viewport.
    struct Pick {
        /// What was picked. A face brings its edges and points, and they bring the faces that they surround.
        #[port(unwirable())]
        elements: Picked = Picked::Faces,
        /// Their numbers, as in the spreadsheet.
        #[port(at_least(0))]
        indices: Vec<i64> = Vec::new(),
        /// What they were picked on. On a mesh that is joined otherwise, nothing is picked and the modifier warns.
        /// If this is empty, any mesh will do.
        #[port(unwirable())]
        topology: String = String::new(),
    } -> {
        /// Whether an element is picked.
        mask: bool,
    }
}

/// Its counts, and a hash of which points its faces and lines join. Where the points lie plays no part.
pub fn topology_of(mesh: &Mesh) -> String {
    let mut hash = Xxh3Default::new();
    let mut bytes = Vec::new();
    for points in mesh.faces().iter().chain([&[][..]]).chain(mesh.lines().iter()) {
        bytes.clear();
        bytes.extend((points.len() as u32).to_le_bytes());
        bytes.extend(points.iter().flat_map(|&point| mesh.leader(point).to_le_bytes()));
        hash.update(&bytes);
    }
    format!("{} #{:016x}", counts_of(mesh), hash.digest())
}

fn counts_of(mesh: &Mesh) -> String {
    format!("{} points and {} faces", mesh.count(Domain::Point), mesh.count(Domain::Face))
}

impl MakeField for Pick {
    fn kernel(self, _: &mut Moment) -> Result<Kernel<Self>> {
        Ok(Kernel::prepared(
            move |elements| self.mask_on(elements),
            |mask, chunk, outputs| {
                let mask = &mask[chunk.range()];
                outputs.fill(|at| mask[at]);
            },
        ))
    }
}

impl Pick {
    fn mask_on(&self, elements: &Elements) -> Vec<bool> {
        let mesh = elements.surface().map_or(elements.mesh(), |(surface, _)| surface);
        if !self.topology.is_empty() && self.topology != topology_of(mesh) {
            let then = self.topology.split(" #").next().unwrap_or_default();
            let now = counts_of(mesh);
            let change =
                if now == then { "they are joined otherwise now".into() } else { format!("there are {now} now") };
            elements.warn(format!("its Pick was made on {then}, and {change}, so nothing is picked; pick again"));
            return vec![false; elements.count()];
        }
        let domain = match self.elements {
            Picked::Points => Domain::Point,
            Picked::Edges => Domain::Edge,
            Picked::Faces => Domain::Face,
        };
        let mut mask = vec![false; mesh.count(domain)];
        for &index in &self.indices {
            match mask.get_mut(index as usize) {
                Some(is_picked) => *is_picked = true,
                None => elements.warn(format!(
                    "its Pick has {:?} beyond the last, which is {}",
                    self.elements,
                    mask.len() as i64 - 1
                )),
            }
        }
        let Some((_, origins)) = elements.surface() else { return converted(mesh, &mask, domain, elements.domain()) };
        let on_faces = Attribute::bools(Domain::Face, converted(mesh, &mask, domain, Domain::Face));
        origins.read(mesh, &on_faces).numbers().iter().map(|&share| share >= 0.5).collect()
    }
}

/// A mask on other elements. Downward an element brings all its parts, and upward it takes all of them to bring it.
pub fn converted(mesh: &Mesh, mask: &[bool], from: Domain, to: Domain) -> Vec<bool> {
    let corners = 0..mesh.count(Domain::Corner);
    let leader = |point: u32| mesh.leader(point) as usize;
    match (from, to) {
        (Domain::Edge, Domain::Edge) | (Domain::Face, Domain::Face) => mask.to_vec(),
        (Domain::Face | Domain::Edge, Domain::Corner) => {
            let adjacency = mesh.adjacency();
            let owner =
                |corner| if from == Domain::Face { adjacency.face_of(corner) } else { adjacency.edge_of(corner) };
            corners.map(|corner| mask.get(owner(corner)) == Some(&true)).collect()
        }
        (Domain::Face, Domain::Edge) => {
            let adjacency = mesh.adjacency();
            let has_picked_face =
                |edge| adjacency.corners_along(edge).iter().any(|&corner| mask[adjacency.face_of(corner as usize)]);
            (0..adjacency.edges().len()).map(has_picked_face).collect()
        }
        (Domain::Edge, Domain::Face) => {
            let adjacency = mesh.adjacency();
            let mut faces = vec![true; mesh.count(Domain::Face)];
            for corner in corners.filter(|&corner| mask.get(adjacency.edge_of(corner)) == Some(&false)) {
                faces[adjacency.face_of(corner)] = false;
            }
            faces
        }
        _ => {
            let leaders = picked_leaders(mesh, mask, from);
            let has_all = |points: &[u32]| points.iter().all(|&point| leaders[leader(point)]);
            match to {
                Domain::Edge => mesh.adjacency().edges().iter().map(|ends| has_all(ends)).collect(),
                Domain::Face => mesh.faces().iter().map(has_all).collect(),
                Domain::Corner => mesh.faces().corners().iter().map(|&point| has_all(&[point])).collect(),
                _ => (0..leaders.len() as u32).map(|point| has_all(&[point])).collect(),
            }
        }
    }
}

/// For each point, whether it leads a point of a picked element.
fn picked_leaders(mesh: &Mesh, mask: &[bool], domain: Domain) -> Vec<bool> {
    let mut leaders = vec![false; mesh.count(Domain::Point)];
    for element in (0..mask.len()).filter(|&element| mask[element]) {
        let alone = [element as u32];
        let points = match domain {
            Domain::Face => mesh.faces().get(element),
            Domain::Edge => &mesh.adjacency().edges()[element],
            _ => &alone[..],
        };
        for &point in points {
            leaders[mesh.leader(point) as usize] = true;
        }
    }
    leaders
}
