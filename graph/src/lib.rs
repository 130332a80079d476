//! The runtime of Nestwire: the document, its commands and history, evaluation, values and the scene file.
//!
//! It knows no concrete kind of node, no model format and no window. Programs depend on the `nestwire` crate, which
//! re-exports the part of this one that stays stable. The rest is public only for Nestwire's other crates.

mod command;
mod compare;
mod document;
mod eval;
pub mod field;
mod file;
mod kind;
mod scene;
mod value;

pub use nestwire_geometry as geometry;
pub use nestwire_geometry::{disk, memory, parallel, placement, trig};
use nestwire_geometry::{error, limit};

pub use command::{Applied, Edit, Keep};
pub use compare::{Aspect, Comparison, Conflict, Difference, Merged, Preference, Side};
pub use disk::{Files, Host, Staged, Stamp};
pub use document::ROOT;
pub use error::{Error, ErrorKind, Result, not_found, some_names};
pub use eval::Monitor;
pub use geometry::{
    AlphaMode, Attribute, Color, Counts, Domain, Filter, Geometry, Image, IndexLists, Material, MaterialList, Mesh,
    MinFilter, Texture, Wrap,
};
pub use kind::{
    Arguments, Binding, Combine, Compute, Declaration, Declared, Element, Input, Kind, KindBuilder, MakeCameraOrLight,
    Modify, Moment, Names, OrderedElement, Output, Posing, RecordField, Registry, Run, Source, argument, builtin, pack,
    simulation,
};
pub use limit::{Limit, Limits, within_limit};
pub use scene::{
    Changes, Diagnostic, EvaluatedNode, EvaluatedScene, Evaluation, Event, InputPort, InputState, Journal, Node,
    NodeKey, OutputPort, Scene, Skinning, Stats, Times, Version, WireEnd, grouping, saving,
};
pub use value::{
    Camera, CameraOrLight, Chosen, Environment, Lazy, Light, LightShape, Object, PortType, Projection, Record, Type,
    TypeName, Value, plain,
};
