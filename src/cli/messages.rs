//! Standard error and standard output, either of which its reader may have closed.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

static WARNINGS: AtomicUsize = AtomicUsize::new(0);

/// A line on standard error. The work goes on if nobody reads it, where `eprintln!` would panic.
pub fn say(line: impl Display) {
    io::stderr().write_all(format!("{line}\n").as_bytes()).ok();
}

pub fn warn(warning: impl Display) {
    WARNINGS.fetch_add(1, Relaxed);
    say(format_args!("warning: {warning}"));
}

/// How many have been printed.
pub fn warnings() -> usize {
    WARNINGS.load(Relaxed)
}

/// `1 frame`, `2 frames`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Drops what is written once its reader has had enough, as `head` does, so that the command keeps its effect and status.
pub struct QuietPipe<W> {
    pub out: W,
    /// Whether the program ends then instead, since all that is left to do is to print.
    pub ends_program: bool,
}

impl<W> QuietPipe<W> {
    fn forgive<T>(&self, result: io::Result<T>, instead: T) -> io::Result<T> {
        match result {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error),
            Err(_) if self.ends_program => std::process::exit(0),
            result => Ok(result.unwrap_or(instead)),
        }
    }
}

impl<W: Write> Write for QuietPipe<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let result = self.out.write(bytes);
        self.forgive(result, bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        let result = self.out.flush();
        self.forgive(result, ())
    }
}
