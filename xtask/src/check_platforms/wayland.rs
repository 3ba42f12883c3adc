//! Runs a game's window under Weston.

use std::process::Command;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::Platforms;
use super::server::Running;
use crate::cargo::succeed;

const WESTON: &str = "echo $$; exec /usr/bin/weston --backend=headless --renderer=pixman --no-config --idle-time=0 \
    --width=480 --height=270 --socket=display --log=weston.log";

pub fn window(platforms: &Platforms) -> Result<()> {
    let game = platforms.build()?.join("cycle-window");
    let folder = tempfile::tempdir()?;
    let in_folder = |program: &str| {
        let mut command = platforms.debian.command(program);
        command.current_dir(&folder).env("XDG_RUNTIME_DIR", folder.path()).env("GALLIVM_PERF", "nopt");
        command
    };
    let mut weston = Running::start(in_folder("/usr/bin/dash").args(["-c", WESTON]))?;
    let process = weston.line()?;
    let is_listening = (0..200).any(|_| {
        std::thread::sleep(Duration::from_millis(50));
        folder.path().join("display").exists()
    });
    ensure!(is_listening, "Weston has not started: {}", std::fs::read_to_string(folder.path().join("weston.log"))?);

    let mut game =
        Running::start(in_folder("/usr/bin/timeout").arg("120").arg(game).env("WAYLAND_DISPLAY", "display"))?;
    for step in ["opened", "resized", "fullscreen"] {
        ensure!(game.line()? == step, "the window has not been {step}");
    }
    // A compositor that is stopped asks for no frames, just as for a hidden window.
    succeed(Command::new("kill").args(["-STOP", &process]))?;
    let while_hidden = game.line();
    succeed(Command::new("kill").args(["-CONT", &process]))?;
    ensure!(while_hidden.is_ok_and(|line| line == "ticked"), "the game stops while it is hidden");
    ensure!(game.line()? == "shown again" && game.child.wait()?.success(), "the window has not closed");
    println!("A window opens, resizes, goes fullscreen, goes on while hidden, and closes.");
    Ok(())
}
