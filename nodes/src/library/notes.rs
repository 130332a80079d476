//! Nodes for the people who read a graph.

use glam::DVec2;
use nestwire_graph::{Color, Compute, Kind, Moment, Result, kind};

pub fn kinds() -> Vec<Kind> {
    vec![Kind::value::<Comment>()]
}

kind! {
    /// A titled frame behind other nodes on the canvas. It changes no result.
    struct Comment {
        /// What it says.
        #[port(unwirable())]
        text: String = "Comment".into(),
        /// Its width and height on the canvas.
        #[port(within(40, 1e6), unwirable())]
        extent: DVec2 = DVec2::new(360.0, 240.0),
        /// Its tint.
        #[port(within(0, 1), unwirable())]
        color: Color = Color::rgb(0.1, 0.2, 0.3),
    }
}

impl Compute for Comment {
    fn compute(self, _: &mut Moment) -> Result<()> {
        Ok(())
    }
}
