//! The native window.

use crate::graphics_fault::GraphicsFault;
use crate::{Editor, Options};
use eframe::egui_wgpu::WgpuSetup;
use nestwire_graph::{Error, ErrorKind, Result, Scene};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

/// Opens the editor on a scene, and returns when its window closes.
pub fn run(scene: Scene, options: Options) -> Result<()> {
    let context = egui::Context::default();
    let mut editor = Editor::new(&context, scene, options)?;
    let fault = editor.fault.clone();
    crate::fonts::add_fallbacks(&context);
    let window = egui::ViewportBuilder::default()
        .with_app_id("nestwire")
        .with_inner_size([1500.0, 940.0])
        .with_min_inner_size([640.0, 420.0]);
    let mut native = eframe::NativeOptions { viewport: window, ..Default::default() };
    if let WgpuSetup::CreateNew(setup) = &mut native.wgpu_options.wgpu_setup {
        // Large meshes need all that the adapter has.
        setup.device_descriptor =
            Arc::new(|adapter| wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() });
    }
    let create = Box::new(move |creation: &eframe::CreationContext| {
        #[cfg(target_os = "macos")]
        crate::mac_menu::remove_quit();
        if let Some(state) = &creation.wgpu_render_state {
            editor.fault.watch(&state.device, &creation.egui_ctx);
            editor.draw_with(state);
        }
        Ok(Box::new(editor) as Box<dyn eframe::App>)
    });
    hush_panics_after(fault.clone());
    let ran = catch_unwind(AssertUnwindSafe(|| eframe::run_native_ext("Nestwire", native, Some(context), create)));
    let fault = fault.get();
    match (ran, fault.farewell()) {
        (Ok(ended), _) if fault.lost.is_none() => ended.map_err(explain),
        (_, Some(farewell)) => Err(Error::new(ErrorKind::Io, farewell)),
        (Ok(_), None) => Ok(()),
        (Err(panic), None) => resume_unwind(panic),
    }
}

/// egui's own renderer panics on a device that is lost or full, before the window can be closed.
fn hush_panics_after(fault: GraphicsFault) {
    let usual = std::panic::take_hook();
    let window_thread = std::thread::current().id();
    std::panic::set_hook(Box::new(move |panic| {
        if std::thread::current().id() != window_thread || fault.get().farewell().is_none() {
            usual(panic);
        }
    }));
}

fn explain(cause: eframe::Error) -> Error {
    let lack = match &cause {
        eframe::Error::Wgpu(cause) => format!("found no graphics adapter that it can use ({cause})"),
        _ => "found no display to open its window on".into(),
    };
    let advice =
        "These commands need none: nestwire eval, tree, check, apply, export, render and serve. See `nestwire --help`.";
    Error::new(ErrorKind::Io, format_args!("the editor {lack}.\n{advice}"))
}

impl eframe::App for Editor {
    fn raw_input_hook(&mut self, context: &egui::Context, input: &mut egui::RawInput) {
        input.time = Some(self.pacing.pace(context, &mut input.events, input.time.unwrap_or_default()));
    }

    fn logic(&mut self, context: &egui::Context, _: &mut eframe::Frame) {
        self.keep_up(context);
    }

    fn ui(&mut self, ui: &mut egui::Ui, frame: &mut eframe::Frame) {
        self.show(ui);
        // A loss may be reported only to a poll, and must be known before egui paints. It comes by the callback.
        if let Some(state) = frame.wgpu_render_state() {
            state.device.poll(wgpu::PollType::Poll).ok();
        }
    }
}
