//! One client's side of a scene, and the methods that act on the scene as a whole.

use crate::message::{Answer, Request, params, refusal_of, reply};
use crate::{commands, diagnostics, queries, stage_export};
use nestwire_formats::{ExportOptions, ImportOptions, extension, open_with_host};
use nestwire_graph::{Error, Event, Limit, Result, Scene, Version, grouping};
use serde_json::value::RawValue;
use serde_json::{Value as Json, json};
use std::collections::HashSet;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

pub const METHODS: [&str; 9] = ["undo", "redo", "clear_history", "open", "save", "export", "reload", "seek", "watch"];

/// What one client has asked to hear of.
#[derive(Default)]
pub struct Connection {
    watched: HashSet<String>,
    notifications: Arc<Mutex<Vec<Json>>>,
    /// The file that the scene was last opened from or saved to, and the state that this file has.
    pub file: Option<(PathBuf, Version)>,
}

impl Connection {
    /// Answers one line with any number of lines: the notifications that it causes, and then its reply.
    pub fn answer(&mut self, scene: &mut Scene, line: &[u8]) -> String {
        let reply = self.reply_to_line(scene, line);
        self.take_notifications().iter().map(Json::to_string).chain(reply).map(|line| line + "\n").collect()
    }

    /// One method without the envelope, as the bindings call it. Its parameters and its result are JSON.
    ///
    /// Notifications wait until the method `notifications` asks for them.
    pub fn call(&mut self, scene: &mut Scene, method: &str, params: &str) -> Result<String> {
        if method == "notifications" {
            let bare = |own: &Json| json!({ "method": own["method"], "params": own["params"] });
            return Ok(self.take_notifications().iter().map(bare).collect::<Json>().to_string());
        }
        self.result_of(scene, &Request::new(method, params)?).map_err(|failure| failure.1)
    }

    fn take_notifications(&self) -> Vec<Json> {
        std::mem::take(&mut *self.notifications.lock().unwrap_or_else(PoisonError::into_inner))
    }

    fn reply_to_line(&mut self, scene: &mut Scene, line: &[u8]) -> Option<String> {
        if let Err(error) = scene.host().limits().check(Limit::MessageBytes, line.len() as u64) {
            return Some(reply("null", Err(error.at("the start of a message").into())));
        }
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii();
        if *line.first()? == b'[' { self.reply_to_several(scene, line) } else { self.reply_to_one(scene, line) }
    }

    /// JSON-RPC's own batch: separate requests that share a line.
    fn reply_to_several(&mut self, scene: &mut Scene, line: &[u8]) -> Option<String> {
        let requests = serde_json::from_slice::<Vec<&RawValue>>(line).unwrap_or_default();
        if requests.is_empty() {
            return self.reply_to_one(scene, line);
        }
        let replies = Vec::from_iter(requests.iter().filter_map(|own| self.reply_to_one(scene, own.get().as_bytes())));
        if replies.is_empty() { None } else { Some(format!("[{}]", replies.join(","))) }
    }

    /// `None` for a request without an id.
    fn reply_to_one(&mut self, scene: &mut Scene, line: &[u8]) -> Option<String> {
        let Some(request) = Request::parse(line) else { return Some(refusal_of(line)) };
        let answer = self.result_of(scene, &request);
        Some(reply(request.id?.get(), answer))
    }

    fn result_of(&mut self, scene: &mut Scene, request: &Request) -> Answer<String> {
        if request.method == "objects" {
            return queries::objects(scene, request);
        }
        self.run(scene, request).map(|result| result.to_string())
    }

    fn run(&mut self, scene: &mut Scene, request: &Request) -> Answer {
        match &*request.method {
            method @ ("undo" | "redo" | "clear_history" | "open") if grouping::is_open(scene) => {
                return Err(Error::refused(format_args!("`{method}` cannot be part of an edit")).into());
            }
            method if commands::METHODS.contains(&method) => return commands::run(scene, request),
            method @ ("undo" | "redo") => {
                params!(request =>);
                let has_moved = if method == "undo" { scene.undo() } else { scene.redo() };
                if !has_moved {
                    let is_cut_short = method == "undo" && scene.has_forgotten_steps();
                    let cause = if is_cut_short { ": older steps were forgotten for `undo_bytes`" } else { "" };
                    return Err(Error::refused(format_args!("there is nothing to {method}{cause}")).into());
                }
            }
            "clear_history" => {
                params!(request =>);
                scene.clear_history();
            }
            "open" => {
                params!(request => path: PathBuf, variants: Option<Vec<String>>);
                return Ok(self.open(scene, path, &variants.unwrap_or_default())?);
            }
            "save" => {
                params!(request => path: PathBuf);
                return Ok(self.save(scene, path)?);
            }
            "export" => return export(scene, request),
            "reload" => {
                params!(request =>);
                return Ok(json!({ "reloaded": scene.reload()? }));
            }
            "seek" => {
                params!(request => frame: f64);
                scene.seek(frame)?;
            }
            "watch" => {
                params!(request => node: String);
                self.watch(scene, &node)?;
            }
            _ => return queries::run(scene, request),
        }
        Ok(Json::Null)
    }

    fn open(&mut self, scene: &mut Scene, path: PathBuf, variants: &[String]) -> Result<Json> {
        let mut options = ImportOptions::default();
        options.choose_variants(variants);
        let opened = open_with_host(&path, scene.kinds().clone(), options, scene.host().clone())?;
        scene.replace(opened.scene);
        self.file = Some((path, scene.version()));
        Ok(json!({ "warnings": opened.warnings }))
    }

    fn save(&mut self, scene: &mut Scene, path: PathBuf) -> Result<Json> {
        if extension(&path) != "ron" {
            let cause = "a scene is saved as .ron; `export` writes the other formats";
            return Err(Error::format(cause).at(path.display()));
        }
        let warnings = stage_export(scene, &path, None, &ExportOptions::default())?.commit()?;
        self.file = Some((path, scene.version()));
        // Released clients may expect null of a save that went well.
        Ok(if warnings.is_empty() { Json::Null } else { json!({ "warnings": warnings }) })
    }

    fn watch(&mut self, scene: &mut Scene, node: &str) -> Result<()> {
        let id = scene.node(node)?.id().to_owned();
        if !self.watched.insert(id.clone()) {
            return Ok(());
        }
        let notifications = Arc::downgrade(&self.notifications);
        scene.watch(node, move |event| {
            let Some(notifications) = notifications.upgrade() else { return ControlFlow::Break(()) };
            let method = if event == Event::Removed { "removed" } else { "transformed" };
            let notification = json!({ "jsonrpc": "2.0", "method": method, "params": { "node": id } });
            notifications.lock().unwrap_or_else(PoisonError::into_inner).push(notification);
            ControlFlow::Continue(())
        })
    }
}

fn export(scene: &mut Scene, request: &Request) -> Answer<Json> {
    params!(request => path: PathBuf, still: Option<bool>, only: Option<String>, instancing: Option<bool>,
        quantize: Option<bool>, compress: Option<bool>, maps: Option<bool>, up: Option<String>, unit: Option<Json>);
    let mut options = ExportOptions::default();
    options.only = only;
    options.instancing = instancing.unwrap_or(false);
    options.quantize = quantize.unwrap_or(false);
    options.compress = compress.unwrap_or(false);
    options.maps = maps.unwrap_or(false);
    options.z_up = match up.as_deref() {
        None | Some("y" | "Y") => false,
        Some("z" | "Z") => true,
        Some(_) => return Err(Error::refused("`up` is y or z").into()),
    };
    if let Some(unit) = unit {
        let text = unit.as_str().map_or_else(|| unit.to_string(), String::from);
        options.unit = crate::metres_in(&text).map_err(|error| error.at("`unit`"))?;
    }
    let frames = if still == Some(true) { None } else { Some(scene.frame_range()) };
    let warnings = stage_export(scene, &path, frames, &options)?.commit()?;
    // A scene file keeps the nodes that fail.
    let left_out = if extension(&path) == "ron" { Vec::new() } else { scene.evaluate()?.errors };
    Ok(json!({ "errors": diagnostics(&left_out), "warnings": warnings }))
}
