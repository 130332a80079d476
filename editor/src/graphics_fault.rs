//! What has gone wrong with the graphics adapter. Left alone, wgpu would panic.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

#[derive(Clone, Default)]
pub struct GraphicsFault(Arc<Mutex<Faults>>);

#[derive(Default)]
pub struct Faults {
    /// Why the viewport has stopped drawing. The rest of the window goes on.
    pub failed: Option<String>,
    /// Why nothing can be drawn any more.
    pub lost: Option<String>,
    /// Where unsaved work was put when the window closed for that, or why it could not be.
    pub rescued: Option<nestwire_graph::Result<PathBuf>>,
}

impl GraphicsFault {
    pub fn get(&self) -> MutexGuard<'_, Faults> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn watch(&self, device: &wgpu::Device, context: &egui::Context) {
        let fault = self.clone();
        let window = context.clone();
        device.on_uncaptured_error(Arc::new(move |error| {
            // What follows the first error only says that its buffer or texture is invalid.
            fault.get().failed.get_or_insert(match error {
                wgpu::Error::OutOfMemory { .. } => "The graphics adapter's memory is full".into(),
                other => {
                    let cause = Vec::from_iter(other.to_string().split_whitespace()).join(" ");
                    format!("The graphics adapter refused to draw ({cause})")
                }
            });
            window.request_repaint();
        }));
        let fault = self.clone();
        let window = context.clone();
        device.set_device_lost_callback(move |reason, message| {
            fault.get().lost = Some(if message.is_empty() { format!("{reason:?}").to_lowercase() } else { message });
            window.request_repaint();
        });
    }
}

impl Faults {
    /// What to tell the user once the window is gone, if that is the adapter's fault.
    pub fn farewell(&self) -> Option<String> {
        let cause = match (&self.lost, &self.failed) {
            (Some(cause), _) => format!("the graphics adapter was lost ({cause})"),
            (None, failed) => failed.as_ref()?.replacen("The", "the", 1),
        };
        let work = match &self.rescued {
            Some(Ok(path)) => {
                format!("Your unsaved work is in {}, and the next editor to start offers it.", path.display())
            }
            Some(Err(error)) => format!("Your unsaved work could not be kept: {error}"),
            None => "No work was unsaved.".into(),
        };
        Some(format!("the editor has closed, since {cause}.\n{work}"))
    }
}
