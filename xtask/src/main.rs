//! `cargo xtask`: each command sets up what it needs, and then runs Cargo.

mod bench;
mod bevy;
mod cargo;
mod check_outside;
mod check_platforms;
mod env;
mod run_demo;
mod setup;
mod shaders;
mod test;

use std::ffi::OsString;
use std::process::ExitCode;

const USAGE: &str = "\
Usage: cargo xtask COMMAND

  run-demo [NAME] [OPTIONS]  Build and show a demo. The options are those of `sunlit demo`
  run-demo game              Build and start the example game
  run-demo bevy              Build Bevy, and start a Bevy game that has the plugin
  test [ARGUMENTS]           Run the tests. The arguments go to `cargo test`
  test --weaken=WORDS [...]  The same, on a device with no-pipelines, no-queries, least-limits or moltenvk
  test-bevy [ARGUMENTS]      Build Bevy, and run the tests of the plugin
  shaders                    Compile the shaders into shaders/builtin.pack
  bench [ARGUMENTS]          Make a release build, and run `sunlit bench`
  check-outside [bevy]       Install the last commit and depend on it from new projects, as a user would
  check-platforms [NAME...]  Check amd, intel, metal, macos, windows and wayland, with none of them at hand
  env                        Print the shell exports that build and run against what set-up installed";

fn main() -> ExitCode {
    // Arguments are passed on untouched, `--` and `--help` included.
    let mut arguments = std::env::args_os().skip(1);
    let (command, rest): (_, Vec<OsString>) = (arguments.next().unwrap_or_default(), arguments.collect());
    let outcome = match (command.to_str(), rest.as_slice()) {
        (Some("run-demo"), rest) => run_demo::run(rest),
        (Some("test"), rest) => test::run(rest),
        (Some("test-bevy"), rest) => bevy::test(rest),
        (Some("shaders"), []) => shaders::run(),
        (Some("bench"), rest) => bench::run(rest),
        (Some("check-outside"), []) => check_outside::run(false),
        (Some("check-outside"), [only]) if only == "bevy" => check_outside::run(true),
        (Some("check-platforms"), rest) => check_platforms::run(rest),
        (Some("env"), []) => env::run(),
        (Some(setup::probe::COMMAND), []) => Ok(setup::probe::report()),
        (Some("help" | "--help" | "-h"), _) => {
            println!("{USAGE}");
            Ok(ExitCode::SUCCESS)
        }
        _ => {
            eprintln!("{USAGE}");
            Ok(ExitCode::from(2))
        }
    };
    outcome.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}
