//! `sunlit compile`, which `cargo xtask check-platforms` runs on drivers that have no GPU.

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;
use sunlit::bench::{CompileReport, Compiler, compute_spirv};

use crate::args::{CompileArguments, MODES};
use crate::device::DeviceChoice;

/// The names that RADV and ANV give each column.
const REGISTERS: [&str; 2] = ["VGPRs", "Max live registers"];
const SPILLS: [&str; 2] = ["Spilled VGPRs", "Spills"];

pub fn run(device: &DeviceChoice, arguments: &CompileArguments) -> Result<()> {
    if let Some(folder) = &arguments.spirv {
        return write_spirv(folder);
    }
    let compiler = Compiler::new(&device.options)?;
    let info = compiler.gpu.info();
    println!("{} ({})", info.name, info.driver);
    println!(
        "{:<10}{:<8}{:<10}{:<36}{:>10}{:>8}{:>9}",
        "tracer", "scene", "mode", "shader", "registers", "spills", "seconds"
    );
    let mut done = HashSet::new();
    for &tracer in info.tracers.iter().filter(|&&tracer| arguments.tracer.flatten().is_none_or(|only| only == tracer)) {
        let print = |scene: &str, mode: &str, report: CompileReport| {
            tracing::debug!("{:?}", report.stages);
            let [registers, spills] = [REGISTERS, SPILLS].map(|names| highest(&report, names));
            let (tracer, name, seconds) = (tracer.to_string(), report.name, report.time.as_secs_f32());
            println!("{tracer:<10}{scene:<8}{mode:<10}{name:<36}{registers:>10}{spills:>8}{seconds:>9.2}");
        };
        let scenes = [("plain", true), ("every", false)];
        for (scene, is_plain) in scenes.into_iter().filter(|&(_, is_plain)| is_plain || !arguments.plain) {
            // `realtime` comes first, so that all that its first frame needs is listed under it.
            let mut modes = MODES;
            modes.sort_by_key(|&(_, mode)| mode != sunlit::Mode::Realtime);
            for (name, mode) in modes {
                for variant in compiler.of_mode(mode, tracer, is_plain).into_iter().filter(|&new| done.insert(new)) {
                    print(scene, name, compiler.compile(variant)?);
                }
            }
        }
        for variant in compiler.others(tracer, &done) {
            done.insert(variant);
            print("plain", "other", compiler.compile(variant)?);
        }
    }
    println!("auto: {}", info.default_tracer());
    Ok(())
}

/// Over all stages. A dash where the driver does not say.
fn highest(report: &CompileReport, names: [&str; 2]) -> String {
    let counts = report.stages.iter().flat_map(|stage| names.iter().filter_map(|&name| stage.get(name)));
    counts.max().map_or_else(|| "-".into(), u64::to_string)
}

fn write_spirv(folder: &Path) -> Result<()> {
    for (name, words) in compute_spirv()? {
        let bytes: Vec<u8> = words.into_iter().flat_map(u32::to_le_bytes).collect();
        std::fs::write(folder.join(name.replace(['/', ' ', '#'], "-") + ".spv"), bytes)?;
    }
    Ok(())
}
