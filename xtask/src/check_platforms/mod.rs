//! Checks what can be checked of other people's machines, on a Linux one with no GPU.

mod compilers;
mod cross;
mod debian;
mod server;
mod wayland;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use debian::Debian;

use crate::cargo::{self, succeed};
use crate::setup::Environment;

type Check = fn(&Platforms) -> Result<()>;

const CHECKS: [(&str, Check); 6] = [
    ("amd", compilers::steam_deck),
    ("intel", compilers::iris_xe),
    ("metal", compilers::metal),
    ("macos", cross::macos),
    ("windows", cross::windows),
    ("wayland", wayland::window),
];

struct Platforms {
    debian: Debian,
    checkout: PathBuf,
    /// Where builds, reports and pictures go.
    target: PathBuf,
}

pub fn run(names: &[OsString]) -> Result<ExitCode> {
    ensure!(cfg!(all(target_os = "linux", target_arch = "x86_64")), "check-platforms runs on Linux for x86-64");
    let known = CHECKS.map(|(name, _)| name);
    ensure!(names.iter().all(|name| known.iter().any(|known| name == known)), "the checks are {}", known.join(", "));
    let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).parent().context("xtask is in no workspace")?.to_owned();
    let platforms = Platforms { debian: Debian::provide()?, target: checkout.join("target/platforms"), checkout };
    std::fs::create_dir_all(&platforms.target)?;

    let mut failed = Vec::new();
    for (name, check) in
        CHECKS.into_iter().filter(|(name, _)| names.is_empty() || names.iter().any(|asked| asked == name))
    {
        println!("\n== {name}");
        if let Err(error) = check(&platforms) {
            eprintln!("error: {error:#}");
            failed.push(name);
        }
    }
    ensure!(failed.is_empty(), "these checks failed: {}", failed.join(", "));
    println!("\nEvery check has passed.");
    Ok(ExitCode::SUCCESS)
}

impl Platforms {
    /// Builds the command and `cycle-window` for this machine, and returns their folder.
    fn build(&self) -> Result<PathBuf> {
        let mut cargo = cargo::command(&Environment::default())?;
        cargo.current_dir(&self.checkout).args(["build", "--quiet", "--package=sunlit-cli", "--package=sunlit-tests"]);
        succeed(cargo.args(["--bin=sunlit", "--bin=cycle-window", "--no-default-features"]))?;
        Ok(std::env::current_exe()?.with_file_name(""))
    }
}
