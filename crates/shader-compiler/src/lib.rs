//! Compiles Sunlit's shaders together with a game's custom materials. It is the only crate that links shaderc.
//!
//! A game calls [`build_materials`] from its `build.rs`. Everything else here is internal to Sunlit.

mod compiler;
mod effects;
mod error;
mod materials;
mod namespace;
mod sources;

use std::path::{Path, PathBuf};

#[doc(hidden)]
pub use compiler::Compiler;
pub use error::CompileError;
#[doc(hidden)]
pub use sources::Sources;

/// Compiles the materials and post effects in `folder` into `$OUT_DIR/sunlit-materials.pack`, for `Renderer::load_materials`.
///
/// Call it from `build.rs`. It tells Cargo to run the script again when a material or one of its includes changes.
///
/// ```no_run
/// sunlit_shader_compiler::build_materials("materials")?;
/// # Ok::<(), sunlit_shader_compiler::CompileError>(())
/// ```
pub fn build_materials(folder: impl AsRef<Path>) -> Result<(), CompileError> {
    let output =
        std::env::var_os("OUT_DIR").ok_or_else(|| CompileError::new("OUT_DIR is not set: call this from build.rs"))?;
    let sources = Sources::new(None, Some(folder.as_ref().to_owned()));
    let result = write_pack(&sources, &PathBuf::from(output).join("sunlit-materials.pack"));
    for path in sources.files_read().iter().map(PathBuf::as_path).chain([folder.as_ref()]) {
        // A line break in a name would start another instruction to Cargo.
        println!("cargo::rerun-if-changed={}", path.display().to_string().replace(['\n', '\r'], " "));
    }
    result
}

/// Compiles every module, and writes the pack.
#[doc(hidden)]
pub fn write_pack(sources: &Sources, file: &Path) -> Result<(), CompileError> {
    let compiler = Compiler::new(sources)?;
    // Whatever the materials leave alone is already compiled in the built-in pack.
    let mut set = sunlit_shaders::ShaderSet::builtin().unwrap_or_default();
    compiler.update(&mut set, &compiler.modules())?;
    std::fs::write(file, set.to_pack()).map_err(|error| CompileError::about(file, error))
}
