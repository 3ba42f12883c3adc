//! Lists the GLSL files, so that the crate embeds every one of them.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=glsl");
    let mut names = Vec::new();
    for folder in fs::read_dir("glsl")?.filter_map(Result::ok).filter(|entry| entry.path().is_dir()) {
        for file in fs::read_dir(folder.path())? {
            names.push(format!("{}/{}", folder.file_name().display(), file?.file_name().display()));
        }
    }
    // Editors leave other files here.
    let extensions = ["glsl", "comp", "vert", "frag", "rahit", "rcall", "rchit", "rgen", "rint", "rmiss"];
    names.retain(|name| {
        !name.contains("/.") && Path::new(name).extension().is_some_and(|found| extensions.iter().any(|e| found == *e))
    });
    names.sort();
    let entry = |name: &String| {
        format!("({name:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/glsl/\", {name:?}))),\n")
    };
    let output = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR")).join("sources.rs");
    fs::write(output, format!("&[{}]", names.iter().map(entry).collect::<String>()))
}
