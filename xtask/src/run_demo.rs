use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::Result;

use crate::cargo;
use crate::setup::Need;

pub fn run(arguments: &[OsString]) -> Result<ExitCode> {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    let mut needs = vec![Need::Loader, Need::Driver];
    if cfg!(target_os = "linux") && is_set("DISPLAY") && !is_set("WAYLAND_DISPLAY") {
        needs.push(Need::X11Libraries);
    }
    if arguments.iter().any(|argument| argument == "--validate") {
        needs.push(Need::Validation);
    }
    if arguments.iter().any(|argument| argument == "--denoise") {
        needs.push(Need::Denoiser);
    }
    if arguments == ["game"] {
        return cargo::finish(&mut cargo::run(&["--package=sunlit-game"], &needs)?);
    }
    if arguments == ["bevy"] {
        return cargo::finish(&mut crate::bevy::demo(&needs)?);
    }
    // The default feature serves only a benchmark.
    let mut sunlit = cargo::run(&["--package=sunlit-cli", "--no-default-features"], &needs)?;
    cargo::finish(sunlit.arg("demo").args(arguments))
}
