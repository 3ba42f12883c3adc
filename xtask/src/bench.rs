use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::Result;

use crate::cargo;
use crate::setup::Need;

pub fn run(arguments: &[OsString]) -> Result<ExitCode> {
    let mut sunlit = cargo::run(&["--package=sunlit-cli", "--release"], &[Need::Loader, Need::Driver])?;
    cargo::finish(sunlit.arg("bench").args(arguments))
}
