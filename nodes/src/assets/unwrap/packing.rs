//! Handing a mesh to the uvunwrap crate, and taking its atlas back as UVs on corners.

use crate::health::resolution;
use glam::{UVec3, Vec2, Vec3};
use nestwire_graph::geometry::Triangle;
use nestwire_graph::{Domain, Error, Mesh, Result, Run};
use uvunwrap::{Atlas, Density, MeshInput, Options};

/// The side of the grid that charts are packed on, unless the margin calls for a finer one.
const PAGE: f64 = 1024.0;
const LARGEST_PAGE: f64 = 4096.0;
/// The degrees by which a face may turn away from its chart.
const CHART_ANGLE: f32 = 50.0;
/// The crate's solver takes time in more than the size of a chart, so a dense mesh gets smaller ones.
const TRIANGLES_IN_A_CHART: f32 = 6000.0;

#[derive(Default)]
pub struct Layout {
    /// A flag for each edge.
    pub seams: Vec<bool>,
    /// For each corner of the charted triangles.
    pub uvs: Vec<Vec2>,
    /// Those that lie flat already, and are only packed.
    pub charted: Vec<Triangle>,
    /// For each face of those, the number of its island.
    pub islands: Vec<u32>,
    pub uncharted: Vec<Triangle>,
}

/// Some triangles, as the crate takes them.
#[derive(Default)]
struct Part {
    indices: Vec<u32>,
    seams: Vec<[bool; 3]>,
    faces: Vec<u32>,
}

impl Part {
    fn new(mesh: &Mesh, triangles: &[Triangle], seams: &[bool], vertex_of: impl Fn(u32) -> u32) -> Self {
        let adjacency = mesh.adjacency();
        let mut part = Self::default();
        for &Triangle { corners, face, .. } in triangles {
            part.indices.extend(corners.map(&vertex_of));
            // Also set on a diagonal that starts at a seam, where the crate ignores it.
            part.seams.push(corners.map(|corner| seams[adjacency.edge_of(corner as usize)]));
            part.faces.push(face);
        }
        part
    }

    fn input<'a>(&'a self, positions: &'a [Vec3]) -> MeshInput<'a> {
        let plain = MeshInput::new(bytemuck::cast_slice(positions), &self.indices);
        MeshInput { seams: Some(&self.seams), polygons: Some(&self.faces), ..plain }
    }
}

/// A UV for each corner.
pub fn pack(mesh: &Mesh, layout: &Layout, margin: f64, run: &mut Run) -> Result<Vec<Vec2>> {
    let adjacency = mesh.adjacency();
    let corner_positions = set_apart(mesh, layout);
    let charted = Part::new(mesh, &layout.charted, &layout.seams, |corner| corner);
    let uncharted = Part::new(mesh, &layout.uncharted, &layout.seams, |corner| adjacency.point(corner as usize));
    let inputs = [
        MeshInput { existing_uvs: Some(bytemuck::cast_slice(&layout.uvs)), ..charted.input(&corner_positions) },
        uncharted.input(mesh.positions()),
    ];
    let options = Options {
        max_chart_angle: CHART_ANGLE,
        max_area_distortion: 1.5,
        max_chart_area: largest_chart(mesh, &layout.uncharted),
        ..Options::default()
    };
    let atlas = on_one_page(&inputs, options, margin, run)?;

    // The page is cropped to the rows in use, and its V runs the other way round a face than ours.
    let used = atlas.height as f32 / atlas.width as f32;
    let mut uvs = vec![None; mesh.count(Domain::Corner)];
    let mut is_torn = false;
    for (triangles, packed) in [&layout.charted, &layout.uncharted].into_iter().zip(&atlas.meshes) {
        for (&corner, &index) in triangles.iter().flat_map(|triangle| &triangle.corners).zip(&packed.indices) {
            let vertex = packed.vertices[index as usize];
            let uv = Vec2::new(vertex.uv[0], (1.0 - vertex.uv[1]) * used).clamp(Vec2::ZERO, Vec2::ONE);
            match &mut uvs[corner as usize] {
                Some((_, Some(chart))) => is_torn |= vertex.chart.is_some_and(|own| own != *chart),
                unset => *unset = Some((uv, vertex.chart)),
            }
        }
    }
    if is_torn {
        run.warn("a face is too bent to lie flat, so its UVs overlap others; Triangulate it first");
    }
    Ok(uvs.into_iter().map(|uv| uv.map_or(Vec2::ZERO, |(uv, _)| uv)).collect())
}

/// The crate joins whatever is in one place, such as both sides of a card. So each island is moved by a hair of its own.
fn set_apart(mesh: &Mesh, layout: &Layout) -> Vec<Vec3> {
    let adjacency = mesh.adjacency();
    let hair = 2.0 * resolution(mesh.bounds());
    let position = |corner: usize| {
        let island = layout.islands[adjacency.face_of(corner)];
        let steps = UVec3::new(island, island / 8, island / 64) % 8;
        mesh.positions()[adjacency.point(corner) as usize] + steps.as_vec3() * hair
    };
    (0..layout.uvs.len()).map(position).collect()
}

/// In area, or zero for no limit.
fn largest_chart(mesh: &Mesh, triangles: &[Triangle]) -> f32 {
    const CHARTS_ANYWAY: f32 = 8.0;
    let charts = triangles.len() as f32 / TRIANGLES_IN_A_CHART;
    let area = |triangle: &Triangle| {
        let points = triangle.corners.map(|corner| mesh.faces().corners()[corner as usize]);
        nestwire_graph::geometry::area_vector(mesh.positions(), &points).length() / 2.0
    };
    if charts > CHARTS_ANYWAY { triangles.iter().map(area).sum::<f64>() as f32 / charts } else { 0.0 }
}

/// With a narrower margin, if that of so many charts would fill the square by itself.
fn on_one_page(inputs: &[MeshInput], options: Options, margin: f64, run: &mut Run) -> Result<Atlas> {
    let mut narrowed = margin;
    loop {
        let padding = (narrowed * PAGE / 2.0).round().max(1.0);
        let page = if margin > 0.0 { (2.0 * padding / narrowed).min(LARGEST_PAGE) } else { LARGEST_PAGE / 2.0 };
        let options = Options { padding: padding as u32, density: Density::Auto { page_size: page as u32 }, ..options };
        let atlas = uvunwrap::generate_with_progress(inputs, &options, |_| run.proceed().is_ok());
        run.proceed()?;
        let atlas = atlas.map_err(Error::refused)?;
        let charts = atlas.chart_count;
        if atlas.page_count <= 1 {
            if narrowed < margin {
                run.warn(format!("{charts} charts do not fit with that `margin`, so it is {narrowed:.5}"));
            }
            return Ok(atlas);
        }
        if page >= LARGEST_PAGE || margin == 0.0 {
            return Err(Error::refused(format_args!("{charts} charts do not fit into one square; Decimate it first")));
        }
        // Margins then take about a fifth of the square.
        narrowed = (narrowed / 2.0).min(0.2 / f64::from(charts).sqrt());
    }
}
