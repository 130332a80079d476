//! Clients of the protocol, as the worker serves them.

use nestwire_graph::{Scene, Version};
use nestwire_protocol::Connection;
use rustc_hash::FxHashMap;
use std::path::PathBuf;
use std::sync::mpsc::Sender;

/// What a client has done. Each has a number.
#[cfg_attr(not(unix), expect(dead_code, reason = "clients come by a Unix socket"))]
pub enum Call {
    Connect(usize, Sender<String>),
    Line(usize, Vec<u8>),
    HangUp(usize),
}

#[derive(Default)]
pub struct Clients(FxHashMap<usize, (Connection, Sender<String>)>);

impl Clients {
    pub fn any(&self) -> bool {
        !self.0.is_empty()
    }

    /// Returns the last file that a client opened or saved.
    pub fn answer(&mut self, scene: &mut Scene, calls: Vec<Call>) -> Option<(PathBuf, Version)> {
        let mut file = None;
        for call in calls {
            match call {
                Call::Connect(client, replies) => {
                    self.0.insert(client, (Connection::default(), replies));
                }
                Call::HangUp(client) => {
                    self.0.remove(&client);
                }
                Call::Line(client, line) => {
                    if let Some((connection, replies)) = self.0.get_mut(&client) {
                        replies.send(connection.answer(scene, &line)).ok();
                        file = connection.file.take().or(file);
                    }
                }
            }
        }
        file
    }

    /// Sends the notifications that the user or another client has caused.
    pub fn notify(&mut self, scene: &mut Scene) {
        for (connection, replies) in self.0.values_mut() {
            let lines = connection.answer(scene, &[]);
            if !lines.is_empty() {
                replies.send(lines).ok();
            }
        }
    }
}
