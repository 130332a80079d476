//! The local socket of `--listen`.

use super::exchange::Shared;
use super::remote::Call;
use nestwire_graph::Limits;
use nestwire_graph::disk::folder_of;
use nestwire_protocol::read_line;
use std::fs::{self, Permissions};
use std::io::{self, BufReader, ErrorKind, Write};
use std::os::unix::fs::{FileTypeExt, PermissionsExt};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;
use std::sync::{Arc, mpsc};
use std::thread::spawn;
use tempfile::TempPath;

/// Serves the protocol at `path`, which is removed when the result is dropped.
pub fn listen(path: &Path, limits: Limits, shared: Arc<Shared>, context: egui::Context) -> io::Result<TempPath> {
    remove_abandoned_socket(path)?;
    let listener = bind_for_owner(path)?;
    spawn(move || {
        for (client, stream) in listener.incoming().flatten().enumerate() {
            let shared = shared.clone();
            let context = context.clone();
            let pass_on = move |call| {
                shared.change(|exchange| exchange.calls.push(call));
                context.request_repaint();
            };
            spawn(move || serve(client, stream, limits, pass_on));
        }
    });
    TempPath::try_from_path(path)
}

/// Fails if anything else is at that path.
fn remove_abandoned_socket(path: &Path) -> io::Result<()> {
    let Ok(existing) = fs::symlink_metadata(path) else { return Ok(()) };
    if !existing.file_type().is_socket() {
        return Err(io::Error::other("something that is not a socket is there"));
    }
    let is_abandoned = UnixStream::connect(path).is_err_and(|cause| cause.kind() == ErrorKind::ConnectionRefused);
    if !is_abandoned {
        return Err(io::Error::other("another program listens there"));
    }
    fs::remove_file(path)
}

/// Binds in a private folder first, so that there is no moment at which others could connect.
fn bind_for_owner(path: &Path) -> io::Result<UnixListener> {
    let private =
        tempfile::Builder::new().prefix(".").permissions(Permissions::from_mode(0o700)).tempdir_in(folder_of(path));
    let private = private.map_err(|cause| io::Error::from(cause.kind()))?;
    let unpublished = private.path().join("s");
    let listener = UnixListener::bind(&unpublished)?;
    fs::set_permissions(&unpublished, Permissions::from_mode(0o600))?;
    fs::rename(&unpublished, path)?;
    Ok(listener)
}

fn serve(client: usize, mut stream: UnixStream, limits: Limits, pass_on: impl Fn(Call)) -> io::Result<()> {
    let mut input = BufReader::new(stream.try_clone()?);
    let (sender, replies) = mpsc::channel::<String>();
    // A thread of its own, so that a client which does not read holds up nobody.
    spawn(move || {
        for reply in replies {
            if stream.write_all(reply.as_bytes()).is_err() {
                break;
            }
        }
    });
    pass_on(Call::Connect(client, sender));
    while let Ok(Some(line)) = read_line(&mut input, &limits) {
        pass_on(Call::Line(client, line));
    }
    pass_on(Call::HangUp(client));
    Ok(())
}
