//! A ray tracer on the CPU, and a painter for flat scenes.
//!
//! Each frame is first measured (`survey`), which frames it and tells whether it is flat. A flat one is painted
//! (`flat`). For any other, `view` makes the rays, `traced_scene` finds what they meet in a two-level BVH, `shading`
//! gives each its colour, and `film` turns those samples into pixels.
//!
//! Guarantee: the same scene gives the same pixels on any number of threads.

mod film;
mod flat;
mod lighting;
mod palette;
mod sequence;
mod shading;
mod shoot;
mod surface;
mod survey;
mod traced_mesh;
mod traced_scene;
mod view;

pub use flat::INK;
pub use shoot::Shoot;
pub use survey::widest_stroke;

use nestwire_graph::{Result, Scene};
use std::path::Path;

/// What to render.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RenderOptions {
    /// Width and height, in pixels.
    pub size: [u32; 2],
    /// The camera to look through. Without one it is the scene's first, or else a view of all that is drawn.
    pub camera: Option<String>,
}

impl Default for RenderOptions {
    fn default() -> Self {
        Self { size: [1280, 720], camera: None }
    }
}

/// Renders the current frame as a PNG file.
pub fn render(scene: &mut Scene, path: impl AsRef<Path>, options: &RenderOptions) -> Result<()> {
    Shoot::new(scene, options.clone())?.stage_png(scene, path.as_ref())?.commit()
}
