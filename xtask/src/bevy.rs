//! `sunlit-bevy` is a workspace of its own, so that no other command builds Bevy.

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, ExitCode};

use anyhow::Result;

use crate::setup::{self, Environment, Need};
use crate::{cargo, test};

/// Bevy asks for a newer Rust than it needs.
pub const ANY_RUST: &str = "--ignore-rust-version";

/// `cargo run` of the demo.
pub fn demo(needs: &[Need]) -> Result<Command> {
    let mut cargo = command(&setup::provide(&Environment::default(), needs)?, "run")?;
    cargo.arg("--example=courtyard");
    Ok(cargo)
}

pub fn test(arguments: &[OsString]) -> Result<ExitCode> {
    let needs: Vec<Need> = Need::for_tests()
        .into_iter()
        .filter(|need| !matches!(need, Need::Shaderc | Need::Denoiser | Need::Udev | Need::Ffmpeg))
        .collect();
    cargo::finish(command(&test::environment(&needs)?, "test")?.args(arguments))
}

fn command(environment: &Environment, verb: &str) -> Result<Command> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let mut cargo = cargo::command(environment)?;
    cargo.args([verb, ANY_RUST, "--manifest-path"]).arg(root.join("crates/bevy/Cargo.toml"));
    cargo.arg("--target-dir").arg(root.join("target/bevy"));
    Ok(cargo)
}
