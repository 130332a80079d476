//! The application's menu on macOS, which winit makes.

use objc2::MainThreadMarker;
use objc2_app_kit::NSApplication;

/// Its Quit takes Cmd+Q and ends the process, which winit gives no way to refuse. Without it the key reaches the
/// window, whose own Quit asks about unsaved work. Hide and the rest stay.
pub fn remove_quit() {
    let Some(main_thread) = MainThreadMarker::new() else { return };
    let Some(bar) = NSApplication::sharedApplication(main_thread).mainMenu() else { return };
    for menu in bar.itemArray().to_vec().iter().filter_map(|title| title.submenu()) {
        for item in menu.itemArray().to_vec() {
            if item.keyEquivalent().to_string() == "q" {
                menu.removeItem(&item);
            }
        }
    }
}
