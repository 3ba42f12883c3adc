//! Builds for macOS and Windows, and runs the latter under Wine.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::Platforms;
use super::server::Running;
use crate::cargo::{output, succeed};
use crate::setup::Prefix;

const MINGW: &str = "/usr/bin/x86_64-w64-mingw32";
const AWKWARD_FOLDER: &str = "Zoë's jeux vidéo";

/// `cargo VERB` for `target`, whose standard library it builds too.
fn cargo(platforms: &Platforms, verb: &str, target: &str) -> Result<Command> {
    let version = output(Command::new("rustc").arg("--version"))?;
    let source = Prefix::in_cache()?.rust_source(version.split(' ').nth(1).context("rustc gave no version")?)?;
    let mut cargo = platforms.debian.command(env!("CARGO"));
    cargo.current_dir(&platforms.checkout).args([verb, "--quiet", "-Zbuild-std", "--target", target, "--target-dir"]);
    cargo.arg(platforms.target.join("cross")).env("RUSTC_BOOTSTRAP", "1").env("__CARGO_TESTS_ONLY_SRC_ROOT", source);
    cargo.env("CARGO_INCREMENTAL", "0").env("CARGO_PROFILE_DEV_OPT_LEVEL", "0").env("CARGO_PROFILE_DEV_DEBUG", "false");
    Ok(cargo)
}

pub fn macos(platforms: &Platforms) -> Result<()> {
    let mut check = cargo(platforms, "check", "aarch64-apple-darwin")?;
    // A type check links nothing, and C++ for a Mac would need its SDK.
    for tool in ["CC", "CXX", "AR"] {
        check.env(format!("{tool}_aarch64_apple_darwin"), "true");
    }
    check.args(["--package=sunlit-cli", "--package=sunlit", "--package=xtask", "--no-default-features"]);
    succeed(check.arg("--features=sunlit/gamepad,sunlit/bevy").env("SDKROOT", "/"))?;
    println!("The library, the command and xtask pass `cargo check` for macOS.");
    Ok(())
}

pub fn windows(platforms: &Platforms) -> Result<()> {
    let mut build = cargo(platforms, "build", "x86_64-pc-windows-gnu")?;
    build.env("CC_x86_64_pc_windows_gnu", format!("{MINGW}-gcc-posix"));
    build.env("CXX_x86_64_pc_windows_gnu", format!("{MINGW}-g++-posix"));
    build.env("CARGO_TARGET_X86_64_PC_WINDOWS_GNU_LINKER", format!("{MINGW}-gcc-posix"));
    succeed(build.args(["--package=sunlit-cli", "--package=xtask", "--no-default-features"]))?;

    let temporary = tempfile::tempdir()?;
    let folder = temporary.path().join(AWKWARD_FOLDER);
    fs::create_dir(&folder)?;
    fs::copy(platforms.target.join("cross/x86_64-pc-windows-gnu/debug/sunlit.exe"), folder.join("sunlit.exe"))?;
    fs::copy(platforms.checkout.join("crates/sunlit/examples/robot.gltf"), folder.join("modèle 1.gltf"))?;
    // Wine finds Vulkan only through its X11 driver.
    let mut server =
        Running::start(platforms.debian.command("/usr/bin/Xvfb").args(["-displayfd", "1", "-nolisten", "tcp"]))?;
    let display = format!(":{}", server.line()?);
    let under_wine = || {
        let mut wine = platforms.debian.command("/usr/lib/wine/wine64");
        wine.arg(folder.join("sunlit.exe")).current_dir(temporary.path()).env("DISPLAY", &display);
        wine.env("WINEPREFIX", platforms.target.join("wine")).env("WINEDEBUG", "-all").env("LC_ALL", "C.UTF-8");
        wine.env("WINEDLLOVERRIDES", "mscoree,mshtml,winemenubuilder.exe=").env("GALLIVM_PERF", "nopt");
        wine.env("WINEPATH", r"Z:\usr\lib\gcc\x86_64-w64-mingw32\14-posix;Z:\usr\x86_64-w64-mingw32\lib");
        wine
    };
    succeed(under_wine().args(["self-test", "--tracer=compute"]))?;

    let options = ["--size=96x96", "--spp=8", "--tracer=compute"];
    let [scene, picture] = ["modèle 1.gltf", "été 1.png"].map(|name| format!(r"{AWKWARD_FOLDER}\{name}"));
    succeed(under_wine().args(["render", &scene, "-o", &picture]).args(options))?;
    let mut native = platforms.debian.command(platforms.build()?.join("sunlit"));
    native.current_dir(&folder).env("GALLIVM_PERF", "nopt");
    succeed(native.args(["render", "modèle 1.gltf", "-o", "linux.png"]).args(options))?;
    let kept = platforms.target.join("windows.png");
    fs::copy(folder.join("été 1.png"), &kept)?;
    ensure!(fs::read(&kept)? == fs::read(folder.join("linux.png"))?, "{} differs from Linux's picture", kept.display());
    println!("Under Wine, the command draws the same picture as on Linux, from and into {AWKWARD_FOLDER:?}.");
    Ok(())
}
