//! All that a menu or a key can ask for, and its shortcut. `app` carries it out.

use crate::Id;
use egui::os::OperatingSystem;
use egui::{Event, Key, KeyboardShortcut, Modifiers};
use nestwire_graph::Keep;
use std::path::PathBuf;

#[derive(Clone, PartialEq)]
pub enum Action {
    New,
    /// Ask for a file.
    Pick(FilePurpose),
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
    Find,
    /// For that input of that node.
    ChooseFont(Id, String),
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
    ShowUvs,
    /// Shows the active node's result alone, or the scene again.
    Preview,
    /// To the active bone or skin.
    AddBone,
    Paint,
    /// Of points, edges and faces, on or off.
    Picking,
    Picked(Operation),
    ShowHealth,
    Toggle2d,
    Play,
    Apply,
    Comment,
    Fold,
    Arrange,
    FrameSelection,
    FrameAll,
    /// Chooses the gizmo.
    Tool(Tool),
    /// Makes the selection follow the pointer, or a typed value.
    Grab(Tool),
    Shade(Shading),
    LookFrom(Side),
    Orthographic,
    ThroughCamera,
    CameraToView,
    /// The panel under the pointer, or all again.
    Maximise,
    ResetPanels,
    Help,
}

#[derive(Clone, PartialEq)]
pub enum FilePurpose {
    Open,
    SaveAs,
    Import,
    Export,
    Render,
    /// For that input of that node.
    Image(Id, String),
    /// A scene to link to that input of that node.
    LinkScene(Id, String),
    /// A model to link to that input of that node.
    LinkModel(Id, String),
    /// A CSV file to link to that input of that node.
    LinkTable(Id, String),
    /// A font to link to that input of that node.
    Font(Id, String),
}

/// What can be done with picked points, edges or faces.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operation {
    All,
    None,
    Linked,
    Bevel,
    Extrude,
    Inset,
    Delete,
    /// Only makes the Pick node.
    Mask,
}

/// A way to another frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Jump {
    First,
    PreviousKey,
    Back,
    Forward,
    NextKey,
    Last,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Tool {
    #[default]
    Move,
    Turn,
    Scale,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Shading {
    #[default]
    Lit,
    Edges,
    Wireframe,
    Checker,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Side {
    Front,
    Back,
    Right,
    Left,
    Top,
    Bottom,
}

impl Side {
    pub const ALL: [Self; 6] = [Self::Front, Self::Back, Self::Right, Self::Left, Self::Top, Self::Bottom];
}

const PLAIN: Modifiers = Modifiers::NONE;
const SHIFT: Modifiers = Modifiers::SHIFT;
const ALT: Modifiers = Modifiers::ALT;
const COMMAND: Modifiers = Modifiers::COMMAND;
const COMMAND_SHIFT: Modifiers = COMMAND.plus(SHIFT);

type Binding = (Action, Modifiers, Key);

/// The key that a Mac labels "delete" arrives as Backspace.
const MAC_KEYS: &[Binding] = &[(Action::Delete, PLAIN, Key::Backspace)];

const KEYS: &[Binding] = &[
    (Action::New, COMMAND, Key::N),
    (Action::Pick(FilePurpose::Open), COMMAND, Key::O),
    (Action::Save, COMMAND, Key::S),
    (Action::Pick(FilePurpose::SaveAs), COMMAND_SHIFT, Key::S),
    (Action::Pick(FilePurpose::Import), COMMAND, Key::I),
    (Action::Pick(FilePurpose::Export), COMMAND, Key::E),
    (Action::Pick(FilePurpose::Render), PLAIN, Key::F12),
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
    (Action::Find, COMMAND, Key::F),
    (Action::Maximise, Modifiers::CTRL, Key::Space),
    (Action::Picking, PLAIN, Key::P),
    (Action::Picked(Operation::Bevel), COMMAND, Key::B),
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
    (Action::Toggle2d, PLAIN, Key::Num2),
    (Action::Preview, PLAIN, Key::V),
    (Action::AddBone, PLAIN, Key::E),
    (Action::Paint, PLAIN, Key::W),
    (Action::Play, PLAIN, Key::F5),
    (Action::Apply, COMMAND_SHIFT, Key::A),
    (Action::Comment, PLAIN, Key::C),
    // On macOS, Cmd+H hides the application.
    (Action::Fold, Modifiers::CTRL, Key::H),
    (Action::Arrange, PLAIN, Key::L),
    (Action::FrameSelection, PLAIN, Key::F),
    (Action::FrameAll, PLAIN, Key::Home),
    (Action::Grab(Tool::Move), PLAIN, Key::G),
    (Action::Grab(Tool::Turn), PLAIN, Key::R),
    (Action::Grab(Tool::Scale), PLAIN, Key::S),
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

/// Menus show the first key of an action.
fn bindings(system: OperatingSystem) -> impl Iterator<Item = &'static Binding> {
    let own = if system == OperatingSystem::Mac { MAC_KEYS } else { &[] };
    own.iter().chain(KEYS)
}

impl Action {
    /// Takes the shortcuts out of the input. While text is typed, only those that write files or quit count.
    pub fn take_pressed(context: &egui::Context, is_typing: bool) -> Vec<Self> {
        let mut actions = Vec::new();
        let has_focus = context.memory(|memory| memory.focused().is_some());
        let system = context.os();
        context.input_mut(|input| {
            input.events.retain(|event| {
                // The letter of a shortcut must not land in a text field that the shortcut opens.
                if matches!(event, Event::Text(_)) {
                    return is_typing || actions.is_empty();
                }
                match Self::of_event(event, has_focus, system) {
                    Some(action) if !is_typing || action.works_while_typing() => {
                        actions.push(action);
                        false
                    }
                    _ => true,
                }
            });
        });
        actions
    }

    fn of_event(event: &Event, has_focus: bool, system: OperatingSystem) -> Option<Self> {
        match event {
            Event::Copy => Some(Self::Copy),
            Event::Cut => Some(Self::Cut),
            Event::Key { key: Key::Tab, .. } if has_focus => None,
            Event::Key { key: pressed, pressed: true, modifiers: held, .. } => {
                let (action, ..) =
                    bindings(system).find(|(_, modifiers, key)| key == pressed && held.matches_exact(*modifiers))?;
                Some(action.clone())
            }
            _ => None,
        }
    }

    /// What its key means over a viewport that picks elements.
    pub fn while_picking(self) -> Self {
        Self::Picked(match self {
            Self::SelectAll => Operation::All,
            Self::Deselect => Operation::None,
            Self::Arrange => Operation::Linked,
            Self::AddBone => Operation::Extrude,
            Self::Enter => Operation::Inset,
            Self::Delete => Operation::Delete,
            other => return other,
        })
    }

    fn works_while_typing(&self) -> bool {
        matches!(self, Self::Save | Self::Pick(_) | Self::Quit)
    }

    pub fn shortcut(&self, context: &egui::Context) -> String {
        match bindings(context.os()).find(|(action, ..)| action == self || action.clone().while_picking() == *self) {
            Some(&(_, modifiers, key)) => context.format_shortcut(&KeyboardShortcut::new(modifiers, key)),
            None => String::new(),
        }
    }
}
