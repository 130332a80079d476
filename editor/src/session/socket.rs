//! The local socket of `--listen`.

use super::exchange::Shared;
use super::remote::Call;
use nestwire_graph::disk::folder_of;
use nestwire_nodes::protocol::read_line;
use std::fs::{self, Permissions};
use std::io::{self, BufReader, ErrorKind, Write};
use std::os::unix::fs::{FileTypeExt, PermissionsExt};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;
use std::sync::{Arc, mpsc};
use std::thread::spawn;
use tempfile::TempPath;

/// Serves the protocol at `path`, which is removed when the result is dropped.
pub fn listen(path: &Path, shared: Arc<Shared>, context: egui::Context) -> io::Result<TempPath> {
    if let Ok(existing) = fs::symlink_metadata(path) {
        let is_abandoned =
            || UnixStream::connect(path).is_err_and(|cause| cause.kind() == ErrorKind::ConnectionRefused);
        match existing.file_type().is_socket() {
            true if is_abandoned() => fs::remove_file(path)?,
            true => return Err(io::Error::other("another program listens there")),
            false => return Err(io::Error::other("something that is not a socket is there")),
        }
    }
    // Made in a private folder, so that there is no moment at which others could connect.
    let private =
        tempfile::Builder::new().prefix(".").permissions(Permissions::from_mode(0o700)).tempdir_in(folder_of(path));
    let private = private.map_err(|cause| io::Error::from(cause.kind()))?;
    let unpublished = private.path().join("s");
    let listener = UnixListener::bind(&unpublished)?;
    fs::set_permissions(&unpublished, Permissions::from_mode(0o600))?;
    fs::rename(&unpublished, path)?;

    spawn(move || {
        for (client, stream) in listener.incoming().flatten().enumerate() {
            let (shared, context) = (shared.clone(), context.clone());
            spawn(move || {
                serve(client, stream, |call| {
                    shared.tell(|exchange| exchange.calls.push(call));
                    context.request_repaint();
                })
            });
        }
    });
    TempPath::try_from_path(path)
}

fn serve(client: usize, mut stream: UnixStream, pass_on: impl Fn(Call)) -> io::Result<()> {
    let (mut input, (sender, replies)) = (BufReader::new(stream.try_clone()?), mpsc::channel::<String>());
    // A thread of its own, so that a client which does not read holds up nobody.
    spawn(move || replies.iter().try_for_each(|reply| stream.write_all(reply.as_bytes())));
    pass_on(Call::Connect(client, sender));
    std::iter::from_fn(|| read_line(&mut input).ok()?).for_each(|line| pass_on(Call::Line(client, line)));
    pass_on(Call::HangUp(client));
    Ok(())
}
