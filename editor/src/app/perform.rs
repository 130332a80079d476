//! What each action does.

use super::Editor;
use super::search::{Search, Sought};
use crate::Id;
use crate::action::{Action, FilePurpose};
use crate::dock::{Dock, Pane};
use crate::files::{CloseAction, RenderCamera};
use crate::graph::InsertionPoint;
use crate::menus::module_to_enter;
use crate::session::{Command, Request, apply, commands, key_commands, module_commands, previewable, rig_commands};
use egui::{Context, ViewportCommand};
use nestwire_graph::Node;
use nestwire_graph::placement::invert;
use nestwire_protocol::actions::key_moved;

const NO_CAMERA: &str = "The scene has no visible camera. Add one under Add > Stage.";

impl Editor {
    pub(super) fn perform(&mut self, context: &Context, action: Action) {
        if !action.is_offered(&self.session.panel_context()) {
            return;
        }
        let Self { session, files, panels, .. } = self;
        let scene = session.scene();
        let selection = &session.selection;
        let outermost = selection.outermost().clone();
        match action {
            Action::New => files.request_close(context, session, CloseAction::New),
            Action::OpenRecent(path) => files.request_close(context, session, CloseAction::Open(path)),
            Action::OpenExample(name, text) => files.request_close(context, session, CloseAction::Example(name, text)),
            Action::Quit => files.request_close(context, session, CloseAction::Quit),
            Action::Save => files.save(),
            Action::Pick(purpose) => self.pick_file(purpose),

            Action::Undo => session.request(Request::Undo),
            Action::Redo => session.request(Request::Redo),
            Action::Copy => self.copy(context, false),
            Action::Cut => self.copy(context, true),
            Action::Paste => context.send_viewport_cmd(ViewportCommand::RequestPaste),
            Action::Duplicate => session.issue(commands::duplicate(scene, outermost)),
            // Over the curves, Delete is for the chosen key and never for the node.
            Action::Delete if panels.hovered == Some(Pane::Curves) => {
                panels.curves.delete_chosen(&mut session.panel_context())
            }
            Action::Delete => session.issue(commands::delete(scene, selection.ids())),
            Action::Hide => session.issue(commands::toggle_visible(scene, selection.ids())),
            Action::Unnest(keep) => session.issue(commands::unnest(scene, &outermost, keep)),
            Action::Apply => session.issue(apply::command(scene, selection.appliable().clone())),
            Action::Group => session.issue(commands::add_around("Group", outermost)),
            Action::Rename => {
                panels.tree.rename(selection.ids().last().cloned());
                self.reveal(Pane::Tree);
            }
            Action::SelectAll => {
                let all = Vec::from_iter(session.module_path.top(scene).own_nodes().map(Node::shared_id));
                session.selection.set(all);
            }
            Action::Deselect => session.selection.set([]),
            Action::Search => self.open_search(context, Sought::Kind(self.panels.insertion_under_pointer(context))),
            Action::Find => self.open_search(context, Sought::Node),
            Action::ChooseFont(node, input) => self.open_search(context, Sought::font(node, input)),
            Action::Add(kind) => self.add(&kind, None),
            Action::AddBone => {
                if let Some(holder) = selection.active(scene) {
                    session.issue(rig_commands::add_bone(holder));
                }
            }

            Action::AddInstance(module) => {
                if let Some(module) = scene.by_id(&module) {
                    session.issue(module_commands::add_instance(module));
                }
            }
            Action::MakeModule => session.issue(module_commands::make_module(scene, outermost)),
            Action::MakeUnique => {
                let instances = self.selected_where(|node| node.module().is_some());
                self.session.issue(module_commands::make_unique(self.session.scene(), instances));
            }
            Action::Enter => {
                let module = module_to_enter(&session.panel_context());
                self.open_module(module);
            }
            Action::Leave => {
                let outer = session.module_path.trail().iter().nth_back(1).cloned();
                self.open_module(outer);
            }
            Action::Open(module) => self.open_module(module),

            Action::Play => session.play(outermost),
            Action::Animate => panels.timeline.playback.is_playing ^= true,
            Action::Jump(jump) => {
                let frame = panels.timeline.frame_after(jump, &session.panel_context());
                session.request(Request::Seek(frame));
            }
            Action::KeyPlacement => session.issue(key_commands::key_placements(scene, selection.ids()[..].into())),

            Action::Comment => session.issue(panels.graph.comment(selection)),
            Action::Arrange => session.issue(panels.graph.arrange(scene)),
            Action::Fold => panels.graph.fold(scene, selection.ids()),
            Action::FrameSelection => self.frame(outermost.is_empty()),
            Action::FrameAll => self.frame(true),

            Action::ShowHealth => *self.session.panel_context().shows_health() ^= true,
            Action::Paint => self.toggle_painting(),
            Action::Picking => panels.viewport.toggle_picking(),
            Action::Picked(operation) => match panels.viewport.picker.operate(operation) {
                Ok(command) => command.into_iter().for_each(|command| session.issue(command)),
                Err(error) => session.show_error(&error),
            },
            Action::Preview => self.toggle_preview(),
            Action::Toggle2d => panels.viewport.toggle_2d(),
            Action::Tool(tool) => panels.viewport.gizmo.tool = tool,
            Action::Grab(tool) => panels.viewport.start_grab(tool, !selection.ids().is_empty()),
            Action::Shade(shading) => panels.viewport.shading = shading,
            Action::LookFrom(side) => panels.viewport.look_from(side),
            Action::Orthographic => panels.viewport.toggle_orthographic(),
            Action::ThroughCamera => {
                if !panels.viewport.toggle_camera(&session.results.drawing, selection) {
                    session.inform(NO_CAMERA);
                }
            }
            Action::CameraToView => self.move_camera_to_view(),

            Action::ShowCurves => self.reveal(Pane::Curves),
            Action::ShowSpreadsheet => self.reveal(Pane::Spreadsheet),
            Action::ShowUvs => self.reveal(Pane::UVs),
            Action::Maximise if panels.maximised.is_some() => panels.maximised = None,
            Action::Maximise => panels.maximised = panels.hovered.or(Some(Pane::Graph)),
            Action::ResetPanels => {
                panels.maximised = None;
                self.dock = Dock::default();
            }
            Action::Help => self.shows_help ^= true,
        }
    }

    /// Of the outermost selected nodes.
    fn selected_where(&self, is_wanted: impl Fn(Node) -> bool) -> Vec<Id> {
        let selected = self.session.selection.outermost().iter();
        selected.filter(|id| self.session.scene().by_id(id).is_some_and(&is_wanted)).cloned().collect()
    }

    fn pick_file(&mut self, purpose: FilePurpose) {
        if matches!(purpose, FilePurpose::Export | FilePurpose::Render) && self.files.writing.is_some() {
            return self.session.inform("One export or image is made at a time. Wait for this one, or cancel it.");
        }
        self.files.render_camera = Some(match self.panels.viewport.through() {
            Some(id) => RenderCamera::Node(id.to_string()),
            None => RenderCamera::Free(self.panels.viewport.camera_inputs()),
        });
        self.files.pick(purpose);
    }

    fn copy(&mut self, context: &Context, cuts: bool) {
        let scene = self.session.scene();
        let outermost = self.session.selection.outermost();
        match scene.copy(outermost) {
            Ok(text) => context.copy_text(text),
            Err(error) => return self.session.show_error(&error),
        }
        let tops = outermost.iter().filter_map(|id| scene.by_id(id));
        let copied = Vec::from_iter(tops.flat_map(|top| top.walk(|_| true)).map(Node::shared_id));
        if cuts {
            self.session.issue(commands::delete(scene, &copied));
        } else {
            self.session.inform(commands::step_name("Copied", scene, &copied));
        }
    }

    fn open_module(&mut self, module: Option<Id>) {
        self.session.module_path.open(module);
        self.session.selection.set([]);
    }

    fn open_search(&mut self, context: &Context, sought: Sought) {
        let at = match context.pointer_latest_pos() {
            Some(pointer) if self.panels.hovered.is_some() => pointer,
            _ => context.content_rect().center() - egui::vec2(150.0, 250.0),
        };
        // Tab would otherwise also move the focus.
        context.memory_mut(|memory| memory.move_focus(egui::FocusDirection::None));
        self.search = Some(Search::new(at, sought));
    }

    /// In the panel under the pointer, or else in both the graph and the viewport.
    fn frame(&mut self, all: bool) {
        let Self { session, panels, .. } = self;
        if panels.hovered == Some(Pane::Curves) {
            return panels.curves.frame_all();
        }
        if panels.hovered != Some(Pane::Viewport) {
            panels.graph.frame(session.scene(), if all { &[] } else { session.selection.ids() });
        }
        if panels.hovered != Some(Pane::Graph) {
            panels.viewport.frame(all);
        }
    }

    fn toggle_painting(&mut self) {
        self.panels.viewport.picker.is_on = false;
        let brush = &mut self.panels.viewport.brush;
        brush.is_on = !brush.is_on;
        let mut context = self.session.panel_context();
        if !brush.is_on {
            *context.heat() = None;
        } else if !context.active_node().is_some_and(|node| node.draws()) {
            self.session.inform("Select an object to paint.");
        }
    }

    /// Previews the active node, or shows the scene again if that node is previewed already.
    fn toggle_preview(&mut self) {
        let mut context = self.session.panel_context();
        let shown = context.preview().take().map(|(node, _)| node);
        if let Some(node) = context.active_node()
            && let Some(&output) = previewable(context.scene, node).first()
        {
            if shown.as_deref() != Some(node.id()) {
                *context.preview() = Some((node.shared_id(), output.into()));
            }
        } else if shown.is_none() {
            self.session.inform("Select a node that gives geometry or a field.");
        }
    }

    fn move_camera_to_view(&mut self) {
        let Self { session, panels, .. } = self;
        let Some((id, world)) = panels.viewport.camera_node(&session.results.drawing, &session.selection) else {
            return session.inform(NO_CAMERA);
        };
        let motion = panels.viewport.pose() * invert(&world).unwrap_or_default();
        let name = commands::step_name("Place", session.scene(), std::slice::from_ref(&id));
        session.issue(Command::new(name, move |edit| key_moved(edit, &id, |edit| edit.move_by(&id, motion))));
    }

    /// A modifier nests the selected objects, unless it is put on a wire.
    pub(super) fn add(&mut self, kind: &str, insertion: Option<InsertionPoint>) {
        if self.session.scene().kinds().get(kind).is_ok_and(|kind| kind.is("Reroute")) {
            return match insertion.and_then(|insertion| self.panels.graph.reroute_at(insertion.position)) {
                Some(command) => self.session.issue(command),
                None => self.session.inform("A Reroute goes on a wire: double-click one."),
            };
        }
        let is_modifier = self.session.scene().kinds().get(kind).is_ok_and(|kind| kind.is_modifier());
        let objects = if is_modifier { self.selected_where(|node| node.kind().holds()) } else { Vec::new() };
        let command = match insertion {
            Some(insertion) => self.panels.graph.add(kind, insertion, objects.into()),
            None => commands::add_around(kind, objects.into()),
        };
        let command = match kind {
            "Camera" => self.placed_at_view(command),
            "Instance" => self.wired_to_selected_module(command),
            _ => command,
        };
        self.session.issue(command);
    }

    fn placed_at_view(&self, add_camera: Command) -> Command {
        let pose = self.panels.viewport.pose();
        let inputs = self.panels.viewport.camera_inputs_in_2d();
        add_camera.then_on_selected(move |edit, camera| {
            for (input, value) in &inputs {
                edit.set(camera, input, value.clone())?;
            }
            edit.move_by(camera, pose)
        })
    }

    fn wired_to_selected_module(&self, add_instance: Command) -> Command {
        let module = match self.session.selection.active(self.session.scene()) {
            Some(node) if node.is_module() => node.shared_id(),
            _ => return add_instance,
        };
        add_instance.then_on_selected(move |edit, instance| match edit.scene().node(instance)?.module() {
            None => edit.connect(&module, "object", instance, "module"),
            Some(_) => Ok(()),
        })
    }
}
