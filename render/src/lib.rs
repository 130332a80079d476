//! A ray tracer on the CPU, and a painter for flat scenes.
//!
//! Each frame is first measured (`survey`), which frames it and tells whether it is flat. A flat one is painted
//! (`flat`). For any other, `view` makes the rays, `traced_scene` finds what they meet in a two-level BVH, `shading`
//! gives each its colour, and `film` turns those samples into pixels. Where light must bounce, `paths` takes the place
//! of `shading`.
//!
//! Guarantee: the same scene gives the same pixels on any number of threads.

mod bsdf;
mod develop;
mod distribution;
mod film;
mod flat;
mod lighting;
mod palette;
mod paths;
mod sequence;
mod shading;
mod shoot;
mod surface;
mod surroundings;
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
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RenderOptions {
    /// Width and height, in pixels.
    pub size: [u32; 2],
    /// The camera to look through. Without one it is the scene's first, or else a view of all that is drawn.
    pub camera: Option<String>,
    /// Whether the background is left clear but for the shadow on the floor.
    pub transparent: bool,
    /// The paths of light for each pixel. Without a count, light bounces only in a scene that needs it.
    pub samples: Option<u32>,
    /// In stops, each of which doubles the light.
    pub exposure: f64,
}

// Programs may rely on this. It holds for all options that are taken, since an exposure that is no number is refused.
impl Eq for RenderOptions {}

impl Default for RenderOptions {
    fn default() -> Self {
        Self { size: [1280, 720], camera: None, transparent: false, samples: None, exposure: 0.0 }
    }
}

/// Renders the current frame as a PNG file, or as an EXR if the name ends so.
pub fn render(scene: &mut Scene, path: impl AsRef<Path>, options: &RenderOptions) -> Result<()> {
    Shoot::new(scene, options.clone())?.stage_still(scene, path.as_ref())?.commit()
}
