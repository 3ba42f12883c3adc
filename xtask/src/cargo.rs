//! Runs Cargo and other programs against what set-up provided.

use std::process::{Command, ExitCode, Stdio};

use anyhow::{Context, Result, ensure};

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

pub fn succeed(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| format!("cannot run {:?}", command.get_program()))?;
    ensure!(status.success(), "{:?} {:?} has failed", command.get_program(), Vec::from_iter(command.get_args()));
    Ok(())
}

/// What `command` prints, if it succeeds.
pub fn output(command: &mut Command) -> Result<String> {
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.with_context(|| format!("cannot run {:?}", command.get_program()))?;
    let printed = String::from_utf8_lossy(&output.stdout).into_owned();
    ensure!(output.status.success(), "{printed}{:?} has failed", Vec::from_iter(command.get_args()));
    Ok(printed)
}
