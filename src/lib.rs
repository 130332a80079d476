//! Nestwire is a dataflow node-graph runtime for 3D scenes. The node graph and the containment tree are two views of
//! one structure: wiring a spare port nests, and clearing a port unnests.
//!
//! [`Scene`] is the place to start, and [`Edit`] has the commands. To add a kind of node, declare it with [`kind!`],
//! implement one of [`Compute`], [`Source`], [`Modify`] and [`Combine`], and add its [`Kind`] to [`kinds`].

// The programs in the README and the manual are tests.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

#[cfg(all(doctest, feature = "editor"))]
#[doc = include_str!("../docs/rust.md")]
struct Manual;

#[cfg(feature = "editor")]
mod editor;

#[cfg(feature = "editor")]
pub use editor::{EditorOptions, open_editor};

pub use glam;

// Scenes.
pub use nestwire_graph::{
    Counts, Diagnostic, Edit, Error, ErrorKind, Evaluation, Event, InputPort, Keep, Limit, Monitor, Node, OutputPort,
    ROOT, Result, Scene, Stats, WireEnd,
};
// Values.
pub use nestwire_graph::{
    AlphaMode, Attribute, Color, Domain, Filter, Geometry, Image, IndexLists, Material, Mesh, Object, Texture, Type,
    Value, Wrap,
};
// Kinds of node.
pub use nestwire_graph::{
    Combine, Compute, Declared, Input, Kind, Lazy, Modify, Moment, Output, PortType, Record, Registry, Run, Source,
    choice, kind, record,
};
// The library, and files.
pub use nestwire_nodes::{
    Exported, ImportOptions, Imported, Opened, RenderOptions, export, import, kinds, open, render, skinned_point,
};

/// Serves the protocol on a scene: one JSON-RPC message a line, until `input` ends.
pub fn serve(scene: &mut Scene, input: impl std::io::Read, output: impl std::io::Write) -> Result<()> {
    use nestwire_nodes::protocol::{Connection, read_line};
    use std::io::{BufReader, BufWriter, Write};

    let (mut input, mut output) = (BufReader::with_capacity(1 << 16, input), BufWriter::with_capacity(1 << 16, output));
    let mut connection = Connection::default();
    while let Some(line) = read_line(&mut input)? {
        output.write_all(connection.answer(scene, &line).as_bytes())?;
        // Requests that came together are answered together.
        if !input.buffer().contains(&b'\n') {
            output.flush()?;
        }
    }
    Ok(output.flush()?)
}
