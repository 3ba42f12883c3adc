//! Runs Cargo against what set-up provided.

use std::process::{Command, ExitCode};

use anyhow::{Context, Result};

use crate::setup::{self, Environment, Need};

pub fn command(environment: &Environment) -> Result<Command> {
    environment.command(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()))
}

/// `cargo run` with these options, and with hot reload where shaderc is available. The caller adds the arguments.
pub fn run(options: &[&str], needs: &[Need]) -> Result<Command> {
    let mut environment = setup::provide(&Environment::default(), needs)?;
    let mut features = "";
    match setup::provide(&environment, &[Need::Shaderc]) {
        Ok(with_shaderc) => (environment, features) = (with_shaderc, "hot-reload"),
        Err(error) => eprintln!("Building without shader hot reload: {error:#}"),
    }
    let mut cargo = command(&environment)?;
    cargo.arg("run").args(options).args(["--features", features, "--"]);
    Ok(cargo)
}

/// Runs `cargo` to its end, and passes on its exit status.
pub fn finish(cargo: &mut Command) -> Result<ExitCode> {
    let status = cargo.status().context("cannot run cargo")?;
    Ok(status.code().and_then(|code| u8::try_from(code).ok()).map_or(ExitCode::FAILURE, ExitCode::from))
}
