//! Nestwire from outside: through its Rust API, its protocol and its command line. One binary keeps builds quick.
#![allow(clippy::unwrap_used, reason = "a failed unwrap is a failed test")]

mod animation;
mod apply;
mod command_line;
mod consistency;
mod contracts;
mod drawing;
mod evaluation;
mod examples;
mod fields;
mod fuzz;
mod gltf;
mod hard_cases;
mod libraries;
mod limits;
mod manual;
mod models;
mod modules;
mod nodes;
mod other_tools;
mod protocol;
mod recursion;
mod render;
mod rigged_models;
mod scale;
mod scene_file;
mod shaping;
mod skinning;
mod soft_bodies;
mod soft_collisions;
mod structure;
mod support;
mod toys;
mod transform;
