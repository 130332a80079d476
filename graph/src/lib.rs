//! The runtime of Nestwire: the document, its commands and history, evaluation, values and the scene file.
//!
//! It knows no concrete kind of node, no model format and no window. Programs depend on the `nestwire` crate, which
//! re-exports the part of this one that stays stable. The rest is public only for Nestwire's other crates.

mod command;
pub mod disk;
mod document;
mod error;
mod eval;
pub mod field;
mod file;
pub mod geometry;
mod kind;
mod limit;
pub mod placement;
mod scene;
mod value;

pub use command::{Edit, Keep};
pub use document::ROOT;
pub use error::{Error, ErrorKind, Result, not_found, some_names};
pub use eval::Monitor;
pub use geometry::{Attribute, Counts, Domain, Geometry, IndexLists, Mesh};
pub use kind::{
    Binding, Combine, Compute, Declaration, Declared, Element, Fix, Input, Kind, Modify, Moment, Order, Output, Posing,
    RecordField, Registry, Run, Source, argument, builtin, pack, simulation,
};
pub use limit::{Limit, within_limit};
pub use scene::{
    Diagnostic, Evaluation, Event, Field, InputPort, Item, Journal, Node, NodeKey, OutputPort, Picture, Scene,
    Skinning, Stats, Times, Version, WireEnd,
};
pub use value::{
    AlphaMode, Camera, Chosen, Color, Filter, Fixture, Image, Lazy, Light, LightShape, Material, MaterialList, Object,
    PortType, Projection, Record, Texture, Type, TypeName, Value, Wrap, plain,
};
