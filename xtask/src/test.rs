use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::Result;

use crate::cargo;
use crate::setup::{self, Environment, Need};

pub fn run(arguments: &[OsString]) -> Result<ExitCode> {
    let environment = setup::provide(&Environment::default(), &Need::for_tests())?;
    cargo::finish(cargo::command(&environment)?.args(["test", "--workspace", "--all-features"]).args(arguments))
}
