//! Nestwire as a C library. The doc comments here become those of `include/nestwire.h`.
//!
//! Guarantee: no panic leaves it, and a null pointer or text that is no UTF-8 is an error.
//!
//! SAFETY of each `no_mangle`: all names begin with `nestwire_`, which no other library's do.

mod batches;
mod files;
mod session;
mod status;
#[cfg(test)]
mod tests;
mod threads;

use batches::Batch;
use nestwire_graph::{Error, Result};
use serde_json::json;
use session::Session;
use status::Status;
use std::ffi::{CStr, c_char};

/// # Safety
/// `text` is null, or ends in a zero and lasts for `'a`.
unsafe fn text_at<'a>(text: *const c_char, name: &str) -> Result<&'a str> {
    if text.is_null() {
        return Err(Error::refused(format_args!("`{name}` is null")));
    }
    // SAFETY: it is not null, and the caller vouches for the rest.
    unsafe { CStr::from_ptr(text) }.to_str().map_err(|_| Error::format(format_args!("`{name}` is not UTF-8")))
}

/// The version of the library, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn nestwire_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// An empty scene. It is null only if Nestwire has a fault.
#[unsafe(no_mangle)]
pub extern "C" fn nestwire_new() -> Option<Box<Session>> {
    std::panic::catch_unwind(|| Session::new(nestwire_formats::kinds())).ok().map(Box::new)
}

/// Frees a scene, and all that has been borrowed from it. With the last scene, the library's threads end.
#[unsafe(no_mangle)]
pub extern "C" fn nestwire_free(scene: Option<Box<Session>>) {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| drop(scene))).ok();
}

/// Gives the scene a copy of a file, which it finds in place of any on the disk at that path.
///
/// # Safety
/// `path` ends in a zero, and `bytes` has that length.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nestwire_add_file(
    scene: Option<&Session>,
    path: *const c_char,
    bytes: *const u8,
    length: usize,
) -> Status {
    // SAFETY: the caller vouches for it.
    let path = unsafe { text_at(path, "path") };
    let bytes = match (bytes.is_null(), length) {
        (true, 0) => Ok(&[][..]),
        (true, _) => Err(Error::refused("`bytes` is null")),
        // SAFETY: it is not null, and the caller vouches for its length.
        (false, _) => Ok(unsafe { std::slice::from_raw_parts(bytes, length) }),
    };
    Session::run(scene, |state| state.add_file(path?, bytes?))
}

/// Opens a scene file or a model, in place of what the scene has. The result is `{"warnings": [...]}`.
///
/// # Safety
/// `path` ends in a zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nestwire_open(scene: Option<&Session>, path: *const c_char) -> Status {
    // SAFETY: the caller vouches for it.
    let path = unsafe { text_at(path, "path") };
    Session::run(scene, |state| state.call("open", &json!({ "path": path? }).to_string()))
}

/// Calls a method of the protocol. `params` is a JSON object, or null for none.
///
/// # Safety
/// Both texts end in a zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nestwire_call(
    scene: Option<&Session>,
    method: *const c_char,
    params: *const c_char,
) -> Status {
    // SAFETY: the caller vouches for it.
    let method = unsafe { text_at(method, "method") };
    // SAFETY: likewise.
    let params = if params.is_null() { Ok("{}") } else { unsafe { text_at(params, "params") } };
    Session::run(scene, |state| state.call(method?, params?))
}

/// Sets the parameter of that label to a number, or a switch to 0 or 1. Unlike `printf`, it does not depend on the locale.
///
/// # Safety
/// `label` ends in a zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nestwire_set_number(scene: Option<&Session>, label: *const c_char, value: f64) -> Status {
    // SAFETY: the caller vouches for it.
    let label = unsafe { text_at(label, "label") };
    Session::run(scene, |state| state.set_number(label?, finite(value)?))
}

/// Changes the current frame.
#[unsafe(no_mangle)]
pub extern "C" fn nestwire_seek(scene: Option<&Session>, frame: f64) -> Status {
    Session::run(scene, |state| state.call("seek", &json!({ "frame": finite(frame)? }).to_string()))
}

/// JSON would turn any other into null.
fn finite(number: f64) -> Result<f64> {
    if number.is_finite() { Ok(number) } else { Err(Error::refused("numbers must be finite")) }
}

/// The JSON result of the last function that gave a status, or the message of its error. It lasts until the next.
#[unsafe(no_mangle)]
pub extern "C" fn nestwire_result(scene: Option<&Session>) -> *const c_char {
    scene.map_or(c"`scene` is null".as_ptr(), |scene| scene.lock().result.as_ptr())
}

/// Evaluates the current frame, and brings the batches up to date. The result is that of the method `evaluate`.
///
/// After any status but OK and INCOMPLETE, the batches are as they were.
#[unsafe(no_mangle)]
pub extern "C" fn nestwire_draw(scene: Option<&Session>) -> Status {
    Session::run(scene, session::State::draw)
}

/// A batch of the last draw, in drawing order, or null past the last. It and all it points to last until the next draw.
#[unsafe(no_mangle)]
pub extern "C" fn nestwire_batch(scene: Option<&Session>, index: usize) -> *const Batch {
    scene.map_or(std::ptr::null(), |scene| scene.lock().drawing.batch(index))
}

/// The id of a batch that the last draw has taken away, or 0 past the last.
#[unsafe(no_mangle)]
pub extern "C" fn nestwire_removed(scene: Option<&Session>, index: usize) -> u64 {
    scene.and_then(|scene| scene.lock().drawing.removed(index)).unwrap_or(0)
}

/// Stops the call that another thread is in. That gives CANCELLED, and keeps the results that it had finished.
#[unsafe(no_mangle)]
pub extern "C" fn nestwire_cancel(scene: Option<&Session>) {
    if let Some(scene) = scene {
        scene.cancel();
    }
}
