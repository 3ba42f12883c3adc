//! Finds a shaderc that links. Without one, `shaderc-sys` would build it from source, which takes long.

use std::env::consts::{ARCH, DLL_PREFIX, DLL_SUFFIX, EXE_EXTENSION};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::Environment;

/// Where `shaderc-sys` looks first.
pub const FOLDER_VARIABLE: &str = "SHADERC_LIB_DIR";

const PROGRAM: &str = r#"
    unsafe extern "C" { fn shaderc_compiler_initialize() -> *mut u8; }
    fn main() { assert!(!unsafe { shaderc_compiler_initialize() }.is_null()); }
"#;

/// Points `environment` at the first shaderc that works, and says whether there is one.
pub fn find(environment: &mut Environment) -> Result<bool> {
    let chosen = environment.get(FOLDER_VARIABLE)?.map(PathBuf::from);
    for folder in chosen.into_iter().chain(system_folders()) {
        let Some(library) = library_in(&folder) else { continue };
        let mut plain = environment.clone();
        plain.set(FOLDER_VARIABLE, folder.clone());
        // A system folder must stay off the library path, where it would hide what set-up installed.
        let mut on_path = plain.clone();
        on_path.load_libraries_from(folder.clone());
        for candidate in [plain, on_path] {
            if links_and_runs(&candidate, &folder, library)? {
                *environment = candidate;
                return Ok(true);
            }
        }
    }
    Ok(false)
}

fn system_folders() -> impl Iterator<Item = PathBuf> {
    let sdk = std::env::var_os("VULKAN_SDK").map(|sdk| Path::new(&sdk).join("lib"));
    let listed = Command::new("pkg-config").args(["--variable=libdir", "shaderc"]).output().ok();
    let listed = listed.and_then(|output| String::from_utf8(output.stdout).ok()).map(|folder| folder.trim().into());
    let multiarch = format!("/usr/lib/{ARCH}-linux-gnu");
    let usual = [&multiarch, "/usr/lib64", "/usr/lib", "/usr/local/lib", "/opt/homebrew/lib"].map(PathBuf::from);
    sdk.into_iter().chain(listed).chain(usual).filter(|folder| folder.is_absolute())
}

/// The library that `shaderc-sys` would take from `folder`, as rustc's `-l` names it.
fn library_in(folder: &Path) -> Option<&'static str> {
    let archive = if cfg!(target_env = "msvc") { "shaderc_combined.lib" } else { "libshaderc_combined.a" };
    let libraries = [
        (format!("{DLL_PREFIX}shaderc{DLL_SUFFIX}"), "dylib=shaderc"),
        (format!("{DLL_PREFIX}shaderc_shared{DLL_SUFFIX}"), "dylib=shaderc_shared"),
        (archive.into(), "static=shaderc_combined"),
    ];
    libraries.into_iter().find(|(file, _)| folder.join(file).exists()).map(|(_, library)| library)
}

/// A library can be there and still not link, as Debian 12's does not.
fn links_and_runs(environment: &Environment, folder: &Path, library: &str) -> Result<bool> {
    // The system's temporary folder may forbid running programs.
    let scratch = tempfile::tempdir_in(std::env::current_exe()?.with_file_name(""))?;
    let source = scratch.path().join("link.rs");
    let program = source.with_extension(EXE_EXTENSION);
    std::fs::write(&source, PROGRAM)?;
    let mut rustc = environment.command(std::env::var_os("RUSTC").unwrap_or_else(|| "rustc".into()))?;
    rustc.arg(&source).arg("-o").arg(&program).arg("-L").arg(folder).args(["-l", library]);
    Ok(rustc.output().context("cannot run rustc")?.status.success()
        && environment.command(&program)?.output().is_ok_and(|run| run.status.success()))
}
