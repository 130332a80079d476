//! JSON-RPC 2.0 over a scene, whatever carries the lines. `docs/protocol.md` lists the methods.
//!
//! A `connection` takes each line apart by the rules in `message`, and hands it to the `commands`, which change the
//! document, or to the `queries`, which only read.

mod action_methods;
pub mod actions;
mod commands;
mod connection;
mod export;
mod guard;
mod mesh;
mod message;
mod pools;
mod queries;

pub use commands::set;
pub use connection::Connection;
pub use export::{Exported, export, export_with, metres_in, stage_export};
pub use guard::guarded;
pub use mesh::{Space, joined_mesh};
pub use message::{kind_name, read_line};
pub use pools::Pools;
pub use queries::{describe_input, diagnostics, stats};
