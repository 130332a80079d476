//! JSON-RPC 2.0 over a scene, whatever carries the lines. `docs/protocol.md` lists the methods.

mod actions;
mod commands;
mod queries;

pub use commands::set;
pub use queries::{describe_kind, diagnostics, stats};

use crate::{ImportOptions, extension, open, stage_export};
use nestwire_graph::{Error, ErrorKind, Event, Limit, Scene, Version};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value as Json, json};
use std::borrow::Cow;
use std::io::{BufRead, Read};
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;
const METHOD_NOT_FOUND: i32 = -32601;
const INVALID_PARAMS: i32 = -32602;
const REFUSED: i32 = -32000;

/// What one client has asked to hear of.
#[derive(Default)]
pub struct Connection {
    watched: std::collections::HashSet<String>,
    notifications: Arc<Mutex<Vec<Json>>>,
    /// The file that the scene was last opened from or saved to, and the state that this file has.
    pub file: Option<(PathBuf, Version)>,
}

struct Failure(i32, Error);

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self(REFUSED, error)
    }
}

type Answer<T = Json> = Result<T, Failure>;

#[derive(Deserialize)]
struct Request<'a> {
    #[serde(borrow, default, deserialize_with = "present")]
    id: Option<&'a RawValue>,
    #[serde(borrow)]
    method: Cow<'a, str>,
    #[serde(borrow)]
    params: Option<&'a RawValue>,
}

/// Keeps an id of `null`, which is answered, apart from no id at all, which is not.
fn present<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<&'de RawValue>, D::Error> {
    Deserialize::deserialize(deserializer).map(Some)
}

impl<'a> Request<'a> {
    fn params<T: Deserialize<'a>>(&self) -> Answer<T> {
        let text = self.params.map(RawValue::get).filter(|text| *text != "[]").unwrap_or("{}");
        if !text.starts_with('{') {
            return Err(Failure(
                INVALID_PARAMS,
                Error::format("`params` is an object, with parameters by name").at(&self.method),
            ));
        }
        serde_json::from_str(text).map_err(|cause| {
            let is_too_large = cause.to_string().starts_with("number out of range");
            Failure(
                INVALID_PARAMS,
                if is_too_large { Error::refused("numbers must be finite") } else { Error::format(cause) }
                    .at(&self.method),
            )
        })
    }
}

/// Binds a request's parameters to variables of the same names. Any other name is refused.
macro_rules! params {
    ($request:expr => $($name:ident: $type:ty),*) => {
        #[derive(serde::Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Params {
            $($name: $type),*
        }
        let Params { $($name),* } = $request.params()?;
    };
}
use params;

/// The next line, unless the input has ended. Of one that is too long, only enough is kept to refuse it.
pub fn read_line(input: &mut impl BufRead) -> std::io::Result<Option<Vec<u8>>> {
    let (mut line, most) = (Vec::new(), Limit::MessageBytes.get().saturating_add(1));
    if input.take(most).read_until(b'\n', &mut line)? as u64 == most && !line.ends_with(b"\n") {
        input.skip_until(b'\n')?;
    }
    Ok((!line.is_empty()).then_some(line))
}

impl Connection {
    /// Answers one line with any number of lines: the notifications that it causes, and then its reply.
    pub fn answer(&mut self, scene: &mut Scene, line: &[u8]) -> String {
        let is_short = Limit::MessageBytes.check(line.len() as u64);
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii();
        let reply = match line.first() {
            _ if let Err(error) = is_short => Some(framed("null", Err(error.at("the start of a message").into()))),
            None => None,
            Some(b'[') => self.reply_to_several(scene, line),
            Some(_) => self.reply(scene, line),
        };
        let notifications = std::mem::take(&mut *self.notifications.lock().unwrap_or_else(PoisonError::into_inner));
        notifications.iter().map(Json::to_string).chain(reply).map(|line| line + "\n").collect()
    }

    /// JSON-RPC's own batch: separate requests that share a line.
    fn reply_to_several(&mut self, scene: &mut Scene, line: &[u8]) -> Option<String> {
        match serde_json::from_slice::<Vec<&RawValue>>(line) {
            Ok(requests) if !requests.is_empty() => {
                let replies: Vec<_> =
                    requests.iter().filter_map(|request| self.reply(scene, request.get().as_bytes())).collect();
                (!replies.is_empty()).then(|| format!("[{}]", replies.join(",")))
            }
            _ => self.reply(scene, line),
        }
    }

    fn reply(&mut self, scene: &mut Scene, line: &[u8]) -> Option<String> {
        let (id, answer) = match serde_json::from_slice::<Request>(line) {
            Ok(request) => {
                let answer = match &*request.method {
                    "objects" => queries::objects(scene, &request),
                    _ => self.call(scene, &request).map(|result| result.to_string()),
                };
                (Cow::Borrowed(request.id?.get()), answer)
            }
            Err(_) => match serde_json::from_slice::<Json>(line) {
                Ok(json) => (
                    json["id"].to_string().into(),
                    Err(Failure(INVALID_REQUEST, Error::format("a request is an object with a `method`"))),
                ),
                Err(cause) => ("null".into(), Err(Failure(PARSE_ERROR, Error::format(cause).at("not JSON")))),
            },
        };
        Some(framed(&id, answer))
    }

    fn call(&mut self, scene: &mut Scene, request: &Request) -> Answer {
        match &*request.method {
            method if commands::METHODS.contains(&method) => return commands::run(scene, request),
            method @ ("undo" | "redo") => {
                params!(request =>);
                if !(if method == "undo" { scene.undo() } else { scene.redo() }) {
                    return Err(Error::refused(format_args!("there is nothing to {method}")).into());
                }
            }
            "open" => {
                params!(request => path: PathBuf);
                let opened = open(&path, scene.kinds().clone(), ImportOptions::default())?;
                scene.replace(opened.scene);
                self.file = Some((path, scene.version()));
                return Ok(json!({ "warnings": opened.warnings }));
            }
            "save" => {
                params!(request => path: PathBuf);
                if extension(&path) != "ron" {
                    return Err(Error::format("a scene is saved as .ron; `export` writes the other formats")
                        .at(path.display())
                        .into());
                }
                scene.save(&path)?;
                self.file = Some((path, scene.version()));
            }
            "export" => {
                params!(request => path: PathBuf, still: Option<bool>);
                let (is_drawn, frames) =
                    (extension(&path) != "ron", (still != Some(true)).then(|| scene.frame_range()));
                let warnings = stage_export(scene, &path, frames)?.commit()?;
                let left_out = if is_drawn { scene.evaluate()?.errors } else { Vec::new() };
                return Ok(json!({ "errors": diagnostics(&left_out), "warnings": warnings }));
            }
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

    fn watch(&mut self, scene: &mut Scene, node: &str) -> nestwire_graph::Result<()> {
        let (id, notifications) = (scene.node(node)?.id().to_owned(), Arc::downgrade(&self.notifications));
        if !self.watched.insert(id.clone()) {
            return Ok(());
        }
        scene.watch(node, move |event| {
            let Some(notifications) = notifications.upgrade() else { return ControlFlow::Break(()) };
            let method = if event == Event::Removed { "removed" } else { "transformed" };
            notifications
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .push(json!({ "jsonrpc": "2.0", "method": method, "params": { "node": id } }));
            ControlFlow::Continue(())
        })
    }
}

fn framed(id: &str, answer: Answer<String>) -> String {
    let (field, content) = match answer {
        Ok(result) => ("result", result),
        Err(Failure(code, error)) => (
            "error",
            json!({ "code": code, "message": error.to_string(), "data": { "kind": kind_name(&error) } }).to_string(),
        ),
    };
    format!(r#"{{"jsonrpc":"2.0","id":{id},"{field}":{content}}}"#)
}

fn kind_name(error: &Error) -> &'static str {
    match error.kind() {
        ErrorKind::Cycle => "cycle",
        ErrorKind::Type => "type",
        ErrorKind::NotFound => "not_found",
        ErrorKind::Limit => "limit",
        ErrorKind::Format => "format",
        ErrorKind::Io => "io",
        _ => "refused",
    }
}
