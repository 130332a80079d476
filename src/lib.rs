//! Nestwire is a dataflow node-graph runtime for 3D scenes. The node graph and the containment tree are two views of
//! one structure: wiring a spare port nests, and clearing a port unnests.
//!
//! [`Scene`] is the place to start, and [`Edit`] has the commands. To add a kind of node, declare it with [`kind!`],
//! implement one of [`Compute`], [`Source`], [`Modify`] and [`Combine`], and add its [`Kind`] to [`kinds`].

// Runs the README's program as a test.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

pub use glam;

// Scenes.
pub use nestwire_graph::{
    Counts, Diagnostic, Edit, Error, ErrorKind, Evaluation, Event, InputPort, Keep, Monitor, Node, OutputPort, ROOT,
    Result, Scene, Stats, WireEnd,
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
    ImportOptions, Imported, Opened, RenderOptions, export, import, kinds, open, render, skinned_point,
};

/// Serves the protocol on a scene: one JSON-RPC message a line, until `input` ends.
pub fn serve(scene: &mut Scene, input: impl std::io::Read, output: impl std::io::Write) -> Result<()> {
    use std::io::{BufRead, BufReader, BufWriter, Write};

    let (mut input, mut output) = (BufReader::with_capacity(1 << 16, input), BufWriter::with_capacity(1 << 16, output));
    let (mut connection, mut line) = (nestwire_nodes::protocol::Connection::default(), Vec::new());
    while input.read_until(b'\n', &mut line)? > 0 {
        output.write_all(connection.answer(scene, &std::mem::take(&mut line)).as_bytes())?;
        // Requests that came together are answered together.
        if !input.buffer().contains(&b'\n') {
            output.flush()?;
        }
    }
    Ok(output.flush()?)
}
