//! All that a menu or a key can do: its name, its shortcut, and when it is on offer.

use crate::Id;
use crate::files::Purpose;
use crate::session::{Desk, commands};
use crate::timeline::Jump;
use crate::viewport::{Shading, Side, Tool};
use egui::{Button, Event, Key, KeyboardShortcut, Modifiers, Ui};
use nestwire_graph::{Keep, Node};
use std::path::PathBuf;

#[derive(Clone, PartialEq)]
pub enum Action {
    New,
    /// Ask for a file.
    Pick(Purpose),
    OpenRecent(PathBuf),
    OpenExample(&'static str, &'static str),
    Save,
    Quit,
    Undo,
    Redo,
    Cut,
    Copy,
    Paste,
    Duplicate,
    Delete,
    Rename,
    Hide,
    Group,
    Unnest(Keep),
    SelectAll,
    Deselect,
    Search,
    /// A node of that kind.
    Add(String),
    /// An instance of that module.
    AddInstance(Id),
    MakeModule,
    MakeUnique,
    /// The selected module, or that of the selected instance.
    Enter,
    Leave,
    /// That module, or the scene itself.
    Open(Option<Id>),
    Animate,
    Jump(Jump),
    KeyPlacement,
    ShowCurves,
    ShowSpreadsheet,
    /// Shows the active node's result alone, or the scene again.
    Preview,
    /// To the active bone or skin.
    AddBone,
    Paint,
    Sheet,
    Play,
    Apply,
    Comment,
    Fold,
    Arrange,
    FrameSelection,
    FrameAll,
    Tool(Tool),
    Shade(Shading),
    LookFrom(Side),
    Orthographic,
    ThroughCamera,
    CameraToView,
    ResetPanels,
    Help,
}

const PLAIN: Modifiers = Modifiers::NONE;
const SHIFT: Modifiers = Modifiers::SHIFT;
const ALT: Modifiers = Modifiers::ALT;
const COMMAND: Modifiers = Modifiers::COMMAND;
const COMMAND_SHIFT: Modifiers = COMMAND.plus(SHIFT);

/// Menus show the first key of an action.
const KEYS: &[(Action, Modifiers, Key)] = &[
    (Action::New, COMMAND, Key::N),
    (Action::Pick(Purpose::Open), COMMAND, Key::O),
    (Action::Save, COMMAND, Key::S),
    (Action::Pick(Purpose::SaveAs), COMMAND_SHIFT, Key::S),
    (Action::Pick(Purpose::Import), COMMAND, Key::I),
    (Action::Pick(Purpose::Export), COMMAND, Key::E),
    (Action::Pick(Purpose::Render), PLAIN, Key::F12),
    (Action::Quit, COMMAND, Key::Q),
    (Action::Undo, COMMAND, Key::Z),
    (Action::Redo, COMMAND_SHIFT, Key::Z),
    (Action::Redo, COMMAND, Key::Y),
    (Action::Cut, COMMAND, Key::X),
    (Action::Copy, COMMAND, Key::C),
    (Action::Paste, COMMAND, Key::V),
    (Action::Duplicate, COMMAND, Key::D),
    (Action::Duplicate, SHIFT, Key::D),
    (Action::Delete, PLAIN, Key::Delete),
    (Action::Delete, PLAIN, Key::X),
    (Action::Rename, PLAIN, Key::F2),
    (Action::Hide, PLAIN, Key::H),
    (Action::Group, COMMAND, Key::G),
    (Action::Unnest(Keep::Placement), ALT, Key::P),
    (Action::Unnest(Keep::World), ALT.plus(SHIFT), Key::P),
    (Action::SelectAll, COMMAND, Key::A),
    (Action::Deselect, ALT, Key::A),
    (Action::Search, SHIFT, Key::A),
    (Action::Search, PLAIN, Key::Tab),
    (Action::MakeModule, COMMAND, Key::M),
    (Action::Enter, PLAIN, Key::I),
    (Action::Leave, PLAIN, Key::U),
    (Action::Animate, PLAIN, Key::Space),
    (Action::Jump(Jump::First), SHIFT, Key::ArrowLeft),
    (Action::Jump(Jump::Last), SHIFT, Key::ArrowRight),
    (Action::Jump(Jump::Back), PLAIN, Key::Comma),
    (Action::Jump(Jump::Forward), PLAIN, Key::Period),
    (Action::Jump(Jump::PreviousKey), COMMAND, Key::ArrowLeft),
    (Action::Jump(Jump::NextKey), COMMAND, Key::ArrowRight),
    (Action::KeyPlacement, PLAIN, Key::K),
    (Action::Sheet, PLAIN, Key::Num2),
    (Action::Preview, PLAIN, Key::V),
    (Action::AddBone, PLAIN, Key::E),
    (Action::Paint, PLAIN, Key::W),
    (Action::Play, PLAIN, Key::F5),
    (Action::Apply, COMMAND_SHIFT, Key::A),
    (Action::Comment, PLAIN, Key::C),
    (Action::Fold, COMMAND, Key::H),
    (Action::Arrange, PLAIN, Key::L),
    (Action::FrameSelection, PLAIN, Key::F),
    (Action::FrameAll, PLAIN, Key::Home),
    (Action::Tool(Tool::Move), PLAIN, Key::G),
    (Action::Tool(Tool::Turn), PLAIN, Key::R),
    (Action::Tool(Tool::Scale), PLAIN, Key::S),
    (Action::LookFrom(Side::Front), PLAIN, Key::Num1),
    (Action::LookFrom(Side::Back), COMMAND, Key::Num1),
    (Action::LookFrom(Side::Right), PLAIN, Key::Num3),
    (Action::LookFrom(Side::Left), COMMAND, Key::Num3),
    (Action::LookFrom(Side::Top), PLAIN, Key::Num7),
    (Action::LookFrom(Side::Bottom), COMMAND, Key::Num7),
    (Action::Orthographic, PLAIN, Key::Num5),
    (Action::ThroughCamera, PLAIN, Key::Num0),
    (Action::CameraToView, COMMAND.plus(ALT), Key::Num0),
    (Action::Help, PLAIN, Key::F1),
];

pub fn module_to_enter(desk: &Desk) -> Option<Id> {
    let node = desk.selection.active(desk.scene)?;
    node.module().or(node.is_module().then_some(node)).map(Node::shared_id)
}

impl Action {
    /// Takes the shortcuts out of the input. While text is typed, only those that write files or quit count.
    pub fn take_pressed(context: &egui::Context, is_typing: bool) -> Vec<Self> {
        let (mut actions, has_focus) = (Vec::new(), context.memory(|memory| memory.focused().is_some()));
        context.input_mut(|input| {
            input.events.retain(|event| {
                let action = match event {
                    Event::Copy => Some(Self::Copy),
                    Event::Cut => Some(Self::Cut),
                    Event::Key { key: Key::Tab, .. } if has_focus => None,
                    Event::Key { key, pressed: true, modifiers, .. } => {
                        KEYS.iter().find(|own| own.2 == *key && modifiers.matches_exact(own.1)).map(|own| own.0.clone())
                    }
                    // The letter of a shortcut must not land in a field that the shortcut opens.
                    Event::Text(_) => return is_typing || actions.is_empty(),
                    _ => None,
                };
                let action =
                    action.filter(|action| !is_typing || matches!(action, Self::Save | Self::Pick(_) | Self::Quit));
                action.map(|action| actions.push(action)).is_none()
            });
        });
        actions
    }

    pub fn shortcut(&self, context: &egui::Context) -> String {
        let key = KEYS.iter().find(|(action, ..)| action == self);
        key.map(|&(_, modifiers, key)| context.format_shortcut(&KeyboardShortcut::new(modifiers, key)))
            .unwrap_or_default()
    }

    pub fn is_offered(&self, desk: &Desk) -> bool {
        let selected = desk.selection.outermost();
        let nodes = || selected.iter().filter_map(|id| desk.scene.by_id(id));
        match self {
            Self::Undo => desk.scene.undo_name().is_some(),
            Self::Redo => desk.scene.redo_name().is_some(),
            Self::Apply => !desk.selection.appliable().is_empty(),
            Self::Enter => module_to_enter(desk).is_some(),
            Self::AddBone => desk.selection.active(desk.scene).is_some_and(|node| node.is_bone() || node.is_skin()),
            Self::Leave => desk.space.module().is_some(),
            Self::MakeUnique => nodes().any(|node| node.module().is_some_and(|module| !module.is_library())),
            Self::KeyPlacement => nodes().any(|node| node.field("rotation").is_some()),
            Self::Unnest(_) => selected.iter().any(|id| commands::is_nested(desk.scene, id)),
            Self::Cut
            | Self::Copy
            | Self::Duplicate
            | Self::Delete
            | Self::Rename
            | Self::Hide
            | Self::Group
            | Self::MakeModule
            | Self::Fold => !selected.is_empty(),
            _ => true,
        }
    }

    pub fn label(&self, desk: &Desk) -> String {
        let fixed = match self {
            Self::Undo => return format!("Undo {}", desk.scene.undo_name().unwrap_or_default()).trim_end().into(),
            Self::Redo => return format!("Redo {}", desk.scene.redo_name().unwrap_or_default()).trim_end().into(),
            Self::OpenRecent(path) => return path.display().to_string(),
            Self::Tool(tool) => return format!("{tool:?}"),
            Self::Shade(shading) => return format!("{shading:?}"),
            Self::LookFrom(side) => return format!("{side:?}"),
            Self::OpenExample(name, _) => *name,
            Self::Add(kind) => kind,
            Self::AddInstance(id) | Self::Open(Some(id)) => desk.scene.by_id(id).map_or("", Node::label),
            Self::Open(None) => "Scene",
            Self::MakeModule => "Make Module",
            Self::MakeUnique => "Make Instance Unique",
            Self::Enter => "Enter Module",
            Self::Leave => "Leave Module",
            Self::Animate => "Play or Pause",
            Self::Jump(Jump::First) => "First Frame",
            Self::Jump(Jump::PreviousKey) => "Previous Key",
            Self::Jump(Jump::Back) => "Previous Frame",
            Self::Jump(Jump::Forward) => "Next Frame",
            Self::Jump(Jump::NextKey) => "Next Key",
            Self::Jump(Jump::Last) => "Last Frame",
            Self::KeyPlacement => "Key Placement",
            Self::ShowCurves => "Show Curves",
            Self::ShowSpreadsheet => "Spreadsheet",
            Self::Preview => "Preview Alone",
            Self::AddBone => "Add Child Bone",
            Self::Paint => "Paint Weights",
            Self::Sheet => "2D View",
            Self::New => "New",
            Self::Pick(Purpose::Open) => "Open…",
            Self::Pick(Purpose::SaveAs) => "Save As…",
            Self::Pick(Purpose::Import) => "Import…",
            Self::Pick(Purpose::Export) => "Export…",
            Self::Pick(Purpose::Render) => "Render Image…",
            Self::Pick(Purpose::Image(..) | Purpose::Link(..)) => "Choose…",
            Self::Save => "Save",
            Self::Quit => "Quit",
            Self::Cut => "Cut",
            Self::Copy => "Copy",
            Self::Paste => "Paste",
            Self::Duplicate => "Duplicate",
            Self::Delete => "Delete",
            Self::Rename => "Rename",
            Self::Hide => "Hide or Show",
            Self::Group => "Group",
            Self::Unnest(Keep::World) => "Unnest, Keeping World Pose",
            Self::Unnest(_) => "Unnest",
            Self::SelectAll => "Select All",
            Self::Deselect => "Select None",
            Self::Search => "Search…",
            Self::Play => "Play",
            Self::Apply => "Apply Modifier",
            Self::Comment => "Comment Frame",
            Self::Fold => "Fold or Unfold",
            Self::Arrange => "Arrange Graph",
            Self::FrameSelection => "Frame Selection",
            Self::FrameAll => "Frame All",
            Self::Orthographic => "Orthographic",
            Self::ThroughCamera => "Look Through Camera",
            Self::CameraToView => "Move Camera to View",
            Self::ResetPanels => "Reset Panels",
            Self::Help => "Mouse Controls",
        };
        fixed.into()
    }

    /// Shows it as an entry of a menu.
    pub fn entry(self, ui: &mut Ui, desk: &mut Desk) -> egui::Response {
        let (label, shortcut) = (self.label(desk), self.shortcut(ui.ctx()));
        let button = Button::new(&label).wrap_mode(egui::TextWrapMode::Extend);
        let response = ui.add_enabled(
            self.is_offered(desk),
            if shortcut.is_empty() { button } else { button.shortcut_text(shortcut) },
        );
        if response.clicked() {
            desk.act(self);
        }
        crate::widgets::labelled(response, || label)
    }
}
