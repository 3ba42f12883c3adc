//! Behind `cargo xtask shaders`: compiles Sunlit's own GLSL into the file that it is given.

use std::path::PathBuf;
use std::process::ExitCode;

use sunlit_shader_compiler::{Sources, write_pack};

fn main() -> ExitCode {
    let Some(file) = std::env::args_os().nth(1).map(PathBuf::from) else {
        eprintln!("usage: write-builtin-pack FILE");
        return ExitCode::from(2);
    };
    match write_pack(&Sources::new(None, None), &file) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}
