//! The WebAssembly module of the npm package. `js/runtime.ts` is its other half.
//!
//! Each instance has one scene, so a panic spoils no other, and the garbage collector frees it all. The host writes a
//! request where [`request`] says, and reads the reply, which is JSON, from where [`call`] or [`draw`] says.
#![cfg(target_arch = "wasm32")]

mod batches;
mod host;

use nestwire_formats::draw::DrawList;
use nestwire_graph::{Error, Host, Result, Scene};
use nestwire_protocol::{Connection, kind_name};
use serde_json::json;
use std::cell::RefCell;
use std::sync::Arc;

struct State {
    scene: Scene,
    connection: Connection,
    draw_list: DrawList,
    request: Vec<u8>,
    reply: String,
}

thread_local! {
    static STATE: RefCell<State> = RefCell::new(State::new());
}

impl State {
    fn new() -> Self {
        std::panic::set_hook(Box::new(|panic| host::report_panic(&panic.to_string())));
        Self {
            scene: Scene::with_host(nestwire_formats::kinds(), Host::default().with_files(Arc::new(host::HostFiles))),
            connection: Connection::default(),
            draw_list: DrawList::default(),
            request: Vec::new(),
            reply: String::new(),
        }
    }

    fn reply_with(&mut self, answer: Result<String>) -> *const u8 {
        self.reply = match answer {
            Ok(result) => format!(r#"{{"result":{result}}}"#),
            Err(error) => json!({ "error": { "kind": kind_name(&error), "message": error.to_string() } }).to_string(),
        };
        self.reply.as_ptr()
    }
}

/// Room for a request of that many bytes: the name of a method, and then its parameters.
// SAFETY: these four are the module's only exports, so no other symbol has one of their names.
#[unsafe(export_name = "nestwire_request")]
pub extern "C" fn request(length: usize) -> *mut u8 {
    STATE.with_borrow_mut(|state| {
        state.request = vec![0; length];
        state.request.as_mut_ptr()
    })
}

/// Runs the request, whose first `method_length` bytes name the method.
// SAFETY: as for `request`.
#[unsafe(export_name = "nestwire_call")]
pub extern "C" fn call(method_length: usize) -> *const u8 {
    STATE.with_borrow_mut(|state| {
        let answer = String::from_utf8(std::mem::take(&mut state.request)).map_err(Error::format).and_then(|request| {
            let (method, params) = request.split_at(method_length);
            state.connection.call(&mut state.scene, method, params)
        });
        state.reply_with(answer)
    })
}

/// Brings the batches up to date, and describes them. Their arrays stay where they are until the next `draw`.
// SAFETY: as for `request`.
#[unsafe(export_name = "nestwire_draw")]
pub extern "C" fn draw() -> *const u8 {
    STATE.with_borrow_mut(|state| {
        let answer = state.draw_list.update(&mut state.scene).map(|()| batches::describe(&state.draw_list));
        state.reply_with(answer)
    })
}

/// The bytes of the latest reply.
// SAFETY: as for `request`.
#[unsafe(export_name = "nestwire_reply_length")]
pub extern "C" fn reply_length() -> usize {
    STATE.with_borrow(|state| state.reply.len())
}
