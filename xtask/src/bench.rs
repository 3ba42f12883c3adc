use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::Result;

use crate::cargo;
use crate::setup::Need;

pub fn run(arguments: &[OsString]) -> Result<ExitCode> {
    cargo::finish(cargo::run("sunlit-cli", "release", &[Need::Loader, Need::Driver])?.arg("bench").args(arguments))
}
