//! Nestwire from outside: through its Rust API, its protocol and its command line. One binary keeps builds quick.
#![allow(clippy::unwrap_used, reason = "a failed unwrap is a failed test")]

mod apply;
mod command_line;
mod consistency;
mod contracts;
mod evaluation;
mod examples;
mod gltf;
mod hard_cases;
mod models;
mod nodes;
mod protocol;
mod render;
mod scale;
mod scene_file;
mod structure;
mod support;
mod toys;
mod transform;
