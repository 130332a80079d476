//! The keys that differ on a Mac.

use super::user::*;
use egui::os::OperatingSystem;

/// As a Mac sends it. Its Control key is `Modifiers::CTRL` alone.
const CMD: Modifiers = Modifiers::MAC_CMD.plus(COMMAND);

#[test]
fn backspace_deletes_on_a_mac_alone_and_not_while_typing() {
    let mut user = User::with("Box crate");
    user.harness.ctx.set_os(OperatingSystem::Windows);
    user.select(&["crate"]);
    user.press(Key::Backspace);
    assert_eq!(user.tree(), "crate");
    user.harness.ctx.set_os(OperatingSystem::Mac);
    user.click("size x");
    user.press(Key::Backspace);
    user.enter("2");
    assert_eq!(user.tree(), "crate");
    user.press(Key::Backspace);
    assert_eq!(user.tree(), "");
}

#[test]
fn on_a_mac_control_h_folds_and_cmd_q_asks() {
    let mut user = User::with("Group shelf { Box crate }");
    user.harness.ctx.set_os(OperatingSystem::Mac);
    user.select(&["shelf"]);
    user.press_with(CMD, Key::H);
    assert!(user.sees("Node crate"));
    user.press_with(Modifiers::CTRL, Key::H);
    assert!(!user.sees("Node crate"));
    user.press(Key::H);
    user.press_with(CMD, Key::Q);
    assert!(user.sees("Save your changes?"));
}
