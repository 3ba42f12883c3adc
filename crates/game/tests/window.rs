//! The game in a real window.
#![cfg(target_os = "linux")]

use sunlit_tests::desktop::Desktop;

#[test]
fn a_click_grabs_the_cursor_and_escape_frees_it_and_then_quits() {
    const ESCAPE: u32 = 0xff1b;
    let mut desktop = Desktop::open(std::process::Command::new(env!("CARGO_BIN_EXE_lamps-out")));
    desktop.resize([240, 160]);
    desktop.wait_for_new_frames();
    let can_leave = |desktop: &Desktop| {
        desktop.move_pointer([900, 700]);
        desktop.pointer() == [900, 700]
    };
    assert!(can_leave(&desktop));
    // Without vsync, which also replaces the swapchain.
    desktop.type_letter('v');
    desktop.move_pointer([200, 100]);
    desktop.hold_left_button();
    desktop.wait_for_new_frames();
    assert!(!can_leave(&desktop));

    let escape = |desktop: &Desktop| [true, false].map(|is_down| desktop.set_key(ESCAPE, is_down));
    escape(&desktop);
    desktop.wait_for("a free cursor", |desktop| can_leave(desktop).then_some(()));
    escape(&desktop);
    assert_eq!(desktop.wait_for_exit(), Some(0));
}
