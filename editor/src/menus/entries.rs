//! An action as an entry of a menu: its label, and when it is on offer.

use crate::Id;
use crate::action::{Action, FilePurpose, Jump};
use crate::session::{PanelContext, commands};
use crate::widgets::Labelled;
use egui::{Button, Ui};
use nestwire_graph::{Keep, Node};

pub fn module_to_enter(context: &PanelContext) -> Option<Id> {
    let node = context.active_node()?;
    let module = if node.is_module() { node } else { node.module()? };
    Some(module.shared_id())
}

impl Action {
    pub fn is_offered(&self, context: &PanelContext) -> bool {
        let selected = context.selection.outermost();
        let nodes = || selected.iter().filter_map(|id| context.scene.by_id(id));
        match self {
            Self::Undo => context.scene.undo_name().is_some(),
            Self::Redo => context.scene.redo_name().is_some(),
            Self::Apply => !context.selection.appliable().is_empty(),
            Self::Enter => module_to_enter(context).is_some(),
            Self::AddBone => context.active_node().is_some_and(|node| node.is_bone() || node.is_skin()),
            Self::Leave => context.module_path.module().is_some(),
            Self::MakeUnique => nodes().any(|node| node.module().is_some_and(|module| !module.is_library())),
            Self::KeyPlacement => nodes().any(|node| node.input_state("rotation").is_some()),
            Self::Unnest(_) => selected.iter().any(|id| commands::is_nested(context.scene, id)),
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

    pub fn label(&self, context: &PanelContext) -> String {
        let fixed = match self {
            Self::Undo => return format!("Undo {}", context.scene.undo_name().unwrap_or_default()).trim_end().into(),
            Self::Redo => return format!("Redo {}", context.scene.redo_name().unwrap_or_default()).trim_end().into(),
            Self::OpenRecent(path) => return path.display().to_string(),
            Self::Picked(operation) => return format!("{operation:?}"),
            Self::Tool(tool) | Self::Grab(tool) => return format!("{tool:?}"),
            Self::Shade(shading) => return format!("{shading:?}"),
            Self::LookFrom(side) => return format!("{side:?}"),
            Self::OpenExample(name, _) => *name,
            Self::Add(kind) => kind,
            Self::AddInstance(id) | Self::Open(Some(id)) => context.scene.by_id(id).map_or("", Node::label),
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
            Self::ShowUvs => "UVs",
            Self::Preview => "Preview Alone",
            Self::AddBone => "Add Child Bone",
            Self::ShowHealth => "Health",
            Self::Paint => "Paint Weights",
            Self::Toggle2d => "2D View",
            Self::New => "New",
            Self::Pick(FilePurpose::Open) => "Open…",
            Self::Pick(FilePurpose::SaveAs) => "Save As…",
            Self::Pick(FilePurpose::Import) => "Import…",
            Self::Pick(FilePurpose::Export) => "Export…",
            Self::Pick(FilePurpose::Render) => "Render Image…",
            Self::Pick(_) | Self::ChooseFont(..) => "Choose…",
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
            Self::Find => "Find a Node…",
            Self::Maximise => "Maximise Panel",
            Self::Picking => "Pick Elements",
            Self::Play => "Evaluate",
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
    pub fn entry(self, ui: &mut Ui, context: &mut PanelContext) -> egui::Response {
        let label = self.label(context);
        let shortcut = self.shortcut(ui.ctx());
        let mut button = Button::new(&label).wrap_mode(egui::TextWrapMode::Extend);
        if !shortcut.is_empty() {
            button = button.shortcut_text(shortcut);
        }
        let response = ui.add_enabled(self.is_offered(context), button);
        if response.clicked() {
            context.act(self);
        }
        response.labelled(|| label)
    }
}
