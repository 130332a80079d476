//! What each action does.

use super::action::module_to_enter;
use super::dock::Pane;
use super::search::Search;
use super::{Action, Dock, Editor};
use crate::files::{Departure, Purpose};
use crate::graph::Spot;
use crate::session::{Command, Order, commands, key_commands, module_commands, previewable, rig_commands};
use egui::{Context, ViewportCommand};
use nestwire_graph::placement::invert;
use nestwire_nodes::actions::key_moved;

const NO_CAMERA: &str = "The scene has no visible camera. Add one under Add > Stage.";

impl Editor {
    pub(super) fn perform(&mut self, context: &Context, action: Action) {
        if !action.is_offered(&self.session.desk()) {
            return;
        }
        let Self { session, files, panels, .. } = self;
        // Over the curves, Delete is for the chosen key and never for the node.
        if action == Action::Delete && panels.hovered == Some(Pane::Curves) {
            return panels.curves.delete_chosen(&mut session.desk());
        }
        let (scene, selection) = (session.scene(), &session.selection);
        let outermost = selection.outermost().clone();
        match action {
            Action::New => files.leave_for(context, session, Departure::New),
            Action::OpenRecent(path) => files.leave_for(context, session, Departure::Open(path)),
            Action::OpenExample(name, text) => files.leave_for(context, session, Departure::Example(name, text)),
            Action::Quit => files.leave_for(context, session, Departure::Quit),
            Action::Save => files.save(),
            Action::Pick(Purpose::Export | Purpose::Render) if files.writing.is_some() => {
                session.say("One export or image is made at a time. Wait for this one, or cancel it.")
            }
            Action::Pick(purpose) => {
                files.standpoint = Some(panels.viewport.standpoint());
                files.pick(purpose);
            }
            Action::Undo => session.order(Order::Undo),
            Action::Redo => session.order(Order::Redo),
            Action::Copy | Action::Cut => match scene.copy(&outermost) {
                Err(error) => session.complain(&error),
                Ok(text) => {
                    context.copy_text(text);
                    let all = outermost.iter().filter_map(|id| scene.by_id(id)).flat_map(|top| top.walk(|_| true));
                    let all = Vec::from_iter(all.map(|node| node.shared_id()));
                    if action == Action::Cut {
                        session.issue(commands::delete(scene, &all))
                    } else {
                        session.say(commands::step_name("Copied", scene, &all))
                    }
                }
            },
            Action::Paste => context.send_viewport_cmd(ViewportCommand::RequestPaste),
            Action::Duplicate => session.issue(commands::duplicate(scene, outermost)),
            Action::Delete => session.issue(commands::delete(scene, selection.ids())),
            Action::Hide => session.issue(commands::toggle_visible(scene, selection.ids())),
            Action::Unnest(keep) => session.issue(commands::unnest(scene, &outermost, keep)),
            Action::Apply => session.issue(commands::apply(scene, selection.appliable().clone())),
            Action::Group => session.issue(commands::add_around("Group", outermost)),
            Action::Add(kind) => self.add(&kind, None),
            Action::AddInstance(module) => {
                if let Some(command) = scene.by_id(&module).map(module_commands::add_instance) {
                    session.issue(command);
                }
            }
            Action::MakeModule => session.issue(module_commands::make_module(scene, outermost)),
            Action::MakeUnique => {
                let is_instance = |id: &&crate::Id| scene.by_id(id).is_some_and(|node| node.module().is_some());
                session.issue(module_commands::make_unique(
                    scene,
                    outermost.iter().filter(is_instance).cloned().collect(),
                ));
            }
            Action::Enter => {
                let module = module_to_enter(&session.desk());
                self.perform(context, Action::Open(module));
            }
            Action::Leave => {
                let outer = session.space.trail().iter().nth_back(1).cloned();
                self.perform(context, Action::Open(outer));
            }
            Action::Open(module) => {
                session.space.open(module);
                session.selection.set([]);
            }
            Action::Animate => panels.timeline.playback.is_playing ^= true,
            Action::Jump(jump) => {
                let frame = panels.timeline.frame_after(jump, &session.desk());
                session.order(Order::Seek(frame));
            }
            Action::KeyPlacement => {
                session.issue(key_commands::key_placements(scene, selection.ids().iter().cloned().collect()))
            }
            Action::ShowCurves => self.dock.reveal(Pane::Curves),
            Action::AddBone => selection
                .active(scene)
                .map(rig_commands::add_bone)
                .into_iter()
                .for_each(|command| session.issue(command)),
            Action::Paint => {
                panels.viewport.brush.is_on ^= true;
                if !panels.viewport.brush.is_on {
                    *session.desk().heat() = None;
                } else if !selection.active(scene).is_some_and(|node| node.draws()) {
                    session.say("Select an object to paint.");
                }
            }
            Action::ShowSpreadsheet => self.dock.reveal(Pane::Spreadsheet),
            Action::Preview => {
                let output = selection
                    .active(scene)
                    .and_then(|node| Some((node.shared_id(), (*previewable(scene, node).first()?).to_owned())));
                let shown = session.desk().preview().take();
                if output.is_none() && shown.is_none() {
                    session.say("Select a node that gives geometry or a field.");
                }
                *session.desk().preview() = output.filter(|(node, _)| shown.is_none_or(|(shown, _)| shown != *node));
            }
            Action::Sheet => panels.viewport.toggle_sheet(),
            Action::Comment => session.issue(panels.graph.comment(selection)),
            Action::Arrange => session.issue(panels.graph.arrange()),
            Action::Fold => panels.graph.fold(scene, selection.ids()),
            Action::Rename => {
                panels.tree.rename(selection.ids().last().cloned());
                self.dock.reveal(Pane::Tree);
            }
            Action::SelectAll => {
                let all = Vec::from_iter(session.space.top(scene).own_nodes().map(|node| node.shared_id()));
                session.selection.set(all);
            }
            Action::Deselect => session.selection.set([]),
            Action::Search => {
                let pointer = context.pointer_latest_pos().filter(|_| panels.hovered.is_some());
                let spot = pointer.filter(|_| panels.hovered == Some(Pane::Graph)).map(|at| panels.graph.spot(at));
                // Tab would otherwise also move the focus.
                context.memory_mut(|memory| memory.move_focus(egui::FocusDirection::None));
                self.search = Some(Search::new(
                    pointer.unwrap_or(context.content_rect().center() - egui::vec2(150.0, 250.0)),
                    spot,
                ));
            }
            Action::Play => session.play(outermost),
            Action::FrameSelection | Action::FrameAll if panels.hovered == Some(Pane::Curves) => {
                panels.curves.frame_all()
            }
            Action::FrameSelection | Action::FrameAll => {
                let all = action == Action::FrameAll || outermost.is_empty();
                if panels.hovered != Some(Pane::Viewport) {
                    panels.graph.frame(scene, if all { &[] } else { selection.ids() });
                }
                if panels.hovered != Some(Pane::Graph) {
                    panels.viewport.frame(all);
                }
            }
            Action::Tool(tool) => panels.viewport.gizmo.tool = tool,
            Action::Shade(shading) => panels.viewport.shading = shading,
            Action::LookFrom(side) => panels.viewport.look_from(side),
            Action::Orthographic => panels.viewport.toggle_orthographic(),
            Action::ThroughCamera => {
                if !panels.viewport.toggle_camera(&session.results.drawing, selection) {
                    session.say(NO_CAMERA);
                }
            }
            Action::CameraToView => {
                if let Some((id, world)) = panels.viewport.camera(&session.results.drawing, selection) {
                    let motion = panels.viewport.pose() * invert(&world).unwrap_or_default();
                    session.issue(Command::new(
                        commands::step_name("Place", scene, std::slice::from_ref(&id)),
                        move |edit| key_moved(edit, &id, |edit| edit.move_by(&id, motion)),
                    ));
                } else {
                    session.say(NO_CAMERA);
                }
            }
            Action::ResetPanels => self.dock = Dock::default(),
            Action::Help => self.shows_help ^= true,
        }
    }

    /// A modifier nests the selected objects, unless it is put on a wire. A camera stands where the viewport's does,
    /// and an instance is of the selected module.
    pub(super) fn add(&mut self, kind: &str, spot: Option<Spot>) {
        let Self { session, panels, .. } = self;
        let scene = session.scene();
        let wraps = scene.kinds().get(kind).is_ok_and(|kind| kind.is_modifier());
        let is_object = |id: &&crate::Id| wraps && scene.by_id(id).is_some_and(|node| node.kind().holds());
        let objects = session.selection.outermost().iter().filter(is_object).cloned().collect();
        let command = match spot {
            Some(spot) => panels.graph.add(kind, spot, objects),
            None => commands::add_around(kind, objects),
        };
        let (pose, lens) = (panels.viewport.pose(), panels.viewport.sheet_lens());
        let module = session.selection.active(scene).filter(|node| node.is_module()).map(|node| node.shared_id());
        session.issue(match (kind, module) {
            ("Camera", _) => command.then(move |edit, new| {
                lens.iter().try_for_each(|(input, value)| edit.set(new, input, value.clone()))?;
                edit.move_by(new, pose)
            }),
            ("Instance", Some(module)) => command.then(move |edit, new| match edit.scene().node(new)?.module() {
                None => edit.connect(&module, "object", new, "module"),
                Some(_) => Ok(()),
            }),
            _ => command,
        });
    }
}
