//! Nestwire is a dataflow node-graph runtime for 3D scenes. The node graph and the containment tree are two views of
//! one structure: wiring a spare port nests, and clearing a port unnests.
//!
//! [`Scene`] is the place to start, and [`Edit`] has the commands. To add a kind of node, declare it with [`kind!`],
//! implement one of [`Compute`], [`Source`], [`Modify`] and [`Combine`], and add its [`Kind`] to [`kinds`].
//! [`Kind::builder`] makes one at run time, [`EvaluatedScene`] has what is drawn, and a [`Host`] has the files.
//! The built-in modifiers and fields are written with [`field`], [`geometry`] and [`placement`], as yours can be.

// The programs in the README and the manual are tests.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../docs/rust.md")]
struct Manual;

#[cfg(feature = "editor")]
mod editor;

#[cfg(feature = "editor")]
pub use editor::{EditorOptions, open_editor};

pub use glam;

// Scenes.
pub use nestwire_graph::{
    Applied, Counts, Diagnostic, Edit, Error, ErrorKind, Evaluation, Event, InputPort, Keep, Limit, Monitor, Node,
    OutputPort, ROOT, Result, Scene, Stats, WireEnd,
};
// What is drawn.
pub use nestwire_graph::{Changes, EvaluatedNode, EvaluatedScene};
// Kinds that are made at run time.
pub use nestwire_graph::{Arguments, KindBuilder};
// Files and limits.
pub use nestwire_graph::{Files, Host, Limits, Staged, Stamp};
// Diff and merge.
pub use nestwire_graph::{Aspect, Comparison, Conflict, Difference, Merged, Preference, Side};
// Values.
pub use nestwire_graph::{
    AlphaMode, Attribute, Color, Domain, Filter, Geometry, Image, IndexLists, Material, Mesh, MinFilter, Object,
    Texture, Type, Value, Wrap,
};
// Kinds of node.
pub use nestwire_graph::{
    Chosen, Combine, Compute, Declared, Input, Kind, Lazy, Modify, Moment, Names, Output, PortType, Record, Registry,
    Run, Source, TypeName, choice, kind, record,
};
// The library, and files.
pub use nestwire_formats::{
    ExportOptions, FORMATS, Format, ImportOptions, Imported, Opened, import, kinds, open, open_with_host,
};
pub use nestwire_nodes::skinned_point;
pub use nestwire_protocol::{Exported, export, export_with};
pub use nestwire_render::{RenderOptions, render};

/// Fields: values that differ from element to element.
///
/// A modifier takes one as a [`FieldInput`](field::FieldInput), and evaluates it on the [`Elements`](field::Elements)
/// that [`Run::elements`] gives. A node makes one by implementing [`MakeField`](field::MakeField).
pub mod field {
    // Taking a field.
    pub use nestwire_graph::field::{
        Along, CopyElements, Elements, FaceSpot, Field, FieldInput, FieldReader, FieldType, Origins, Sample, Weights,
    };
    // Making one.
    pub use nestwire_graph::field::{Chunk, Column, Fills, Implicit, Kernel, LANE, Lane, MakeField, Outputs, Whole};
}

/// What the algorithms on a [`Mesh`] and a [`Geometry`] are made of.
///
/// [`Rebuild`](geometry::Rebuild) makes a mesh out of another with its attributes, [`Mesh::adjacency`] tells what lies
/// next to what, [`Geometry::copies`] walks the copies, and [`Geometry::repeated`] makes some.
pub mod geometry {
    // Attributes, and carrying them to new elements.
    pub use nestwire_graph::geometry::{AttributeType, Attributes, Meaning, Rebuild, Stencils, positions_to_fill};
    // Edges, normals and triangles.
    pub use nestwire_graph::geometry::{
        Adjacency, OwnPoints, Triangle, area_vector, corner_normals, face_normals, normals_by_angle, triangulate,
    };
    // Copies.
    pub use nestwire_graph::geometry::{Copies, MeshCopy, MeshIdentity, Placements, SingleCopies, SingleCopy, join};
}

/// Errors and warnings that are worded as the built-in kinds word theirs.
pub mod message {
    pub use nestwire_graph::{not_found, some_names};
}

/// Loops over many elements, across threads. A result does not depend on how many of those there are.
pub mod parallel {
    pub use nestwire_graph::parallel::{filled, for_each, in_batches, map_batches, numbers_where};
}

/// The arithmetic of placements: from position, rotation and scale to a matrix, and back.
pub mod placement {
    pub use nestwire_graph::placement::{
        Pose, ROUNDING, about, angles, invert, largest_stretch, normal_matrix, sin_cos,
    };
}

/// Serves the protocol on a scene: one JSON-RPC message a line, until `input` ends.
pub fn serve(scene: &mut Scene, input: impl std::io::Read, output: impl std::io::Write) -> Result<()> {
    use nestwire_protocol::{Connection, read_line};
    use std::io::{BufReader, BufWriter, Write};

    let mut input = BufReader::with_capacity(1 << 16, input);
    let mut output = BufWriter::with_capacity(1 << 16, output);
    let mut connection = Connection::default();
    while let Some(line) = read_line(&mut input, scene.host().limits())? {
        output.write_all(connection.answer(scene, &line).as_bytes())?;
        // Requests that came together are answered together.
        if !input.buffer().contains(&b'\n') {
            output.flush()?;
        }
    }
    Ok(output.flush()?)
}
