//! Nestwire from outside: through its Rust API, its protocol and its command line. One binary keeps builds quick.
#![allow(clippy::unwrap_used, reason = "a failed unwrap is a failed test")]

mod animation;
mod apply;
mod apply_frames;
mod attributes;
mod bake;
mod bevel;
mod bindings;
mod booleans;
mod command_line;
mod consistency;
mod contracts;
mod copies;
mod copy_exports;
mod curve_tools;
mod decimate;
mod draw_list;
mod drawing;
mod embedding;
mod engine_exports;
mod evaluation;
mod examples;
#[cfg(feature = "fbx")]
mod fbx;
mod fields;
mod finishing;
mod formulas;
mod fuzz;
mod gif_delays;
#[cfg(unix)]
mod git;
mod gltf;
mod gltf_dialects;
mod hard_cases;
mod health;
mod host;
mod host_formats;
mod hulls;
mod joining;
mod libraries;
mod light;
mod limits;
mod links;
mod loops;
mod manual;
mod memory;
mod merge;
mod merge_random;
mod mesh_fields;
mod mesh_tools;
mod models;
mod modules;
mod mtl;
mod nodes;
mod other_tools;
mod outlines;
mod painting;
mod parameters;
mod protocol;
mod random_commands;
mod recursion;
mod render;
mod requests;
mod rigged_models;
mod sampling;
mod saving;
mod scale;
mod scene_file;
mod seams;
mod shaping;
mod side_files;
mod skinning;
mod soft_bodies;
mod soft_collisions;
mod soft_materials;
mod soft_random;
mod soft_solids;
mod solids;
mod sound_solids;
mod staleness;
#[cfg(unix)]
mod stopping;
mod stored_geometry;
mod structure;
mod support;
#[cfg(feature = "svg")]
mod svg_import;
mod tables;
mod text;
mod text_models;
#[cfg(feature = "3mf")]
mod threemf;
mod toys;
mod transform;
mod unwrap;
#[cfg(feature = "usd")]
mod usd_export;
#[cfg(feature = "usd")]
mod usd_faults;
#[cfg(feature = "usd")]
mod usd_import;
#[cfg(feature = "usd")]
mod usd_looks;
mod value_kinds;
mod volumes;
mod whole_imports;
