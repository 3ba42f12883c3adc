//! Runs the shader compilers of GPUs that are not here.

use std::ffi::OsStr;
use std::fs;
use std::process::Stdio;

use anyhow::{Context, Result, ensure};

use super::Platforms;
use crate::cargo::{output, succeed};

/// A row that `sunlit compile` prints.
struct Row<'a> {
    tracer: &'a str,
    scene: &'a str,
    mode: &'a str,
    shader: &'a str,
    spills: u64,
    seconds: f32,
}

pub fn steam_deck(platforms: &Platforms) -> Result<()> {
    let gpu = [("LD_PRELOAD", "libamdgpu_noop_drm_shim.so".as_ref()), ("AMDGPU_GPU_ID", "vangogh".as_ref())];
    compile(platforms, "radeon", gpu)
}

pub fn iris_xe(platforms: &Platforms) -> Result<()> {
    let shim = platforms.debian.intel_shim();
    compile(platforms, "intel", [("LD_PRELOAD", shim.as_os_str()), ("INTEL_STUB_GPU_PLATFORM", "tgl".as_ref())])
}

/// It fails only if a pipeline does not compile. The figures are measurements.
fn compile(platforms: &Platforms, driver: &str, gpu: [(&str, &OsStr); 2]) -> Result<()> {
    let mut sunlit = platforms.debian.on_driver(driver, &gpu, platforms.build()?.join("sunlit"));
    let report = output(sunlit.arg("compile").env("MESA_SHADER_CACHE_DISABLE", "true"))?;
    let file = platforms.target.join(format!("{driver}.txt"));
    fs::write(&file, &report)?;
    // The other pipelines are small.
    for line in report.lines().filter(|line| row(line).is_none_or(|row| row.spills > 0 || row.seconds >= 0.5)) {
        println!("{line}");
    }

    let auto = report.lines().find_map(|line| line.strip_prefix("auto: ")).context("the report is cut short")?;
    let rows: Vec<Row<'_>> = report.lines().filter_map(row).collect();
    let plain = || rows.iter().filter(|row| row.tracer == auto && row.scene == "plain");
    let first_frame = plain().filter(|row| row.mode == "realtime");
    let slowest =
        first_frame.max_by(|a, b| a.seconds.total_cmp(&b.seconds)).context("the driver gave no statistics")?;
    println!("{} pipelines compile. All are in {}", rows.len(), file.display());
    println!("In a plain scene on `{auto}`, {} of them spill.", plain().filter(|row| row.spills > 0).count());
    println!("The longest for a first `realtime` frame is {}, at {} s.", slowest.shader, slowest.seconds);
    Ok(())
}

fn row(line: &str) -> Option<Row<'_>> {
    let [tracer, scene, mode, shader, _, spills, seconds] = line.split_whitespace().collect::<Vec<_>>()[..] else {
        return None;
    };
    Some(Row { tracer, scene, mode, shader, spills: spills.parse().ok()?, seconds: seconds.parse().ok()? })
}

/// Translates as MoltenVK does. Nothing here can compile the result.
pub fn metal(platforms: &Platforms) -> Result<()> {
    let folder = tempfile::tempdir()?;
    succeed(
        platforms.debian.command(platforms.build()?.join("sunlit")).args(["compile", "--spirv"]).arg(folder.path()),
    )?;
    let options =
        "--msl --msl-version 30000 --msl-argument-buffers --msl-argument-buffer-tier 1 --msl-device-argument-buffer 0";
    let mut count = 0;
    for file in fs::read_dir(folder.path())? {
        let mut spirv_cross = platforms.debian.command("/usr/bin/spirv-cross");
        succeed(spirv_cross.args(options.split(' ')).arg(file?.path()).stdout(Stdio::null()))?;
        count += 1;
    }
    ensure!(count > 0, "there are no shaders");
    println!("{count} shaders translate to Metal.");
    Ok(())
}
