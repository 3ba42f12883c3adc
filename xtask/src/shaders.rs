use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;

use crate::cargo;
use crate::setup::{self, Environment, Need};

pub fn run() -> Result<ExitCode> {
    let environment = setup::provide(&Environment::default(), &[Need::Shaderc])?;
    cargo::finish(
        cargo::command(&environment)?
            .current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(".."))
            .args(["run", "--package", "sunlit-shader-compiler", "--bin", "write-builtin-pack"])
            .args(["--", "shaders/builtin.pack"]),
    )
}
