//! Leaves an empty pack where the manual's code includes one, so that it compiles. `cargo xtask check-outside` runs it.

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let folder = std::path::PathBuf::from(std::env::var_os("OUT_DIR").unwrap_or_default());
    std::fs::write(folder.join("sunlit-materials.pack"), [])
}
