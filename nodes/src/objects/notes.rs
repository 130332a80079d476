//! Nodes for the people who read a graph, and for the programs that read its exports.

use glam::DVec2;
use nestwire_graph::{Color, Compute, Error, Kind, Moment, Result, choice, kind};

pub fn kinds() -> Vec<Kind> {
    vec![Kind::value::<Comment>(), Kind::value::<Reroute>().shadowable_since(4)]
}

pub fn for_other_programs() -> Vec<Kind> {
    vec![Kind::value::<Extras>()]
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

kind! {
    /// A dot on the canvas that wires pass through. It changes no result, and removing it leaves the wires.
    struct Reroute {
        /// The output that they leave, as `node.port`.
        #[port(unwirable(), naming_nodes())]
        from: String = String::new(),
        /// The inputs that they enter, each as `node.port`. For a nesting wire, the holder alone.
        #[port(unwirable(), naming_nodes())]
        to: Vec<String> = Vec::new(),
    }
}

impl Compute for Reroute {
    fn compute(self, _: &mut Moment) -> Result<()> {
        Ok(())
    }
}

choice! {
    pub enum Owner { Node, Mesh, Scene, Asset, File, Copyright }
}

kind! {
    /// Data for other programs, which a glTF export has as `extras`. It changes no result.
    struct Extras {
        /// As JSON.
        #[port(unwirable())]
        json: String = "{}".into(),
        /// A Node or a Mesh is the one that holds this. Copyright is the asset's line of text, in double quotes.
        #[port(unwirable())]
        of: Owner = Owner::Node,
    }
}

impl Compute for Extras {
    fn compute(self, _: &mut Moment) -> Result<()> {
        serde_json::from_str::<serde::de::IgnoredAny>(&self.json)
            .map(drop)
            .map_err(|cause| Error::refused(cause).at("`json`"))
    }
}
