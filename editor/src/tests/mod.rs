//! The editor as a user meets it: through pointer and keys, and by the labels of its widgets. No graphics card is used.
#![allow(clippy::unwrap_used, reason = "a failed unwrap is a failed test")]

mod animation;
mod assets;
mod attributes;
mod evaluation;
mod files;
mod geometry;
mod graph;
mod keys;
mod layers;
mod modelling;
mod modules;
mod navigation;
mod properties;
#[cfg(unix)]
mod remote;
mod rigging;
mod tree;
mod user;
mod viewport;
mod widgets;
