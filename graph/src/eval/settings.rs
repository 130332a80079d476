//! What evaluation depends on besides the document.

use crate::eval::engine::Monitor;
use crate::{Host, Limit, Registry};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

#[derive(Clone)]
pub struct Settings {
    pub registry: Registry,
    pub frame: f64,
    pub host: Host,
    pub monitor: Monitor,
    /// While this is off, whatever would run a body is refused as cancelled.
    pub runs_bodies: bool,
    pub keeps_times: bool,
    /// For a linked module: the frame rate of the scene that links it, and the links that lead to it.
    pub fps: Option<f64>,
    pub linked_through: Vec<(PathBuf, Arc<str>)>,
}

impl Settings {
    pub fn new(registry: Registry, host: Host) -> Self {
        // Kept results depend on these two, so a later change of the process's limits must not reach them.
        let elements = host.limits().get(Limit::Elements);
        let cache_bytes = host.limits().get(Limit::CacheBytes);
        Self {
            registry,
            frame: 0.0,
            host: host.with_limit(Limit::Elements, elements).with_limit(Limit::CacheBytes, cache_bytes),
            monitor: Monitor::default(),
            runs_bodies: true,
            keeps_times: false,
            fps: None,
            linked_through: Vec::new(),
        }
    }

    pub fn element_limit(&self) -> u64 {
        self.host.limits().get(Limit::Elements)
    }

    pub fn cache_bytes(&self) -> u64 {
        self.host.limits().get(Limit::CacheBytes)
    }

    /// The time now, if bodies are timed.
    pub fn start_timing(&self) -> Option<Instant> {
        if self.keeps_times { Some(Instant::now()) } else { None }
    }

    /// The most distinct pairs of parameters and remaining depth beneath one instance. Each is a few kilobytes.
    pub fn most_variants(&self) -> u64 {
        (self.element_limit() / 1000).max(1000)
    }

    /// The most elements that one evaluation makes for those. They are all in memory at once.
    pub fn most_variant_elements(&self) -> u64 {
        self.element_limit() / 4
    }

    /// The most items that wires bring to one input.
    pub fn longest_list(&self) -> u64 {
        (self.element_limit() / 100).max(1000)
    }
}
