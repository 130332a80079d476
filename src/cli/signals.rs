//! Ctrl+C, and the other signals that ask a program to stop.

use nestwire::Result;
use signal_hook::consts::{SIGINT, SIGTERM};
use std::ffi::c_int;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

/// Windows has no way to wait for a signal, so a thread looks this often.
const PAUSE: Duration = Duration::from_millis(20);

/// Calls `handle` with the first such signal. It runs on a thread of its own, so no slow node can hold it up.
pub fn on_stop(handle: impl FnOnce(c_int) + Send + 'static) -> Result<()> {
    let received = Arc::new(AtomicUsize::new(0));
    for signal in [SIGINT, SIGTERM].into_iter().chain(hangup()) {
        signal_hook::flag::register_usize(signal, received.clone(), signal as usize)?;
    }
    std::thread::Builder::new().spawn(move || {
        while received.load(SeqCst) == 0 {
            std::thread::sleep(PAUSE);
        }
        handle(received.load(SeqCst) as c_int);
    })?;
    Ok(())
}

/// Ends the program as the signal would have, which is what makes a shell stop its loop too.
pub fn die_of(signal: c_int) {
    signal_hook::low_level::emulate_default_handler(signal).ok();
    std::process::exit(1);
}

/// SIGHUP, unless it is to be ignored, as under `nohup`. Catching it would undo that.
#[cfg(target_os = "linux")]
fn hangup() -> Option<c_int> {
    use signal_hook::consts::SIGHUP;
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let ignored = status.lines().find_map(|line| line.strip_prefix("SigIgn:"))?;
    let ignored = u128::from_str_radix(ignored.trim(), 16).ok()?;
    (ignored >> (SIGHUP - 1) & 1 == 0).then_some(SIGHUP)
}

/// Safe code cannot ask here what is ignored, but `nohup` leaves neither output on a terminal.
#[cfg(all(unix, not(target_os = "linux")))]
fn hangup() -> Option<c_int> {
    use std::io::IsTerminal;
    (std::io::stdout().is_terminal() || std::io::stderr().is_terminal()).then_some(signal_hook::consts::SIGHUP)
}

#[cfg(not(unix))]
fn hangup() -> Option<c_int> {
    None
}
