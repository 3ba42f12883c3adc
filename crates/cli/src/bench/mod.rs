//! `sunlit bench`: warmed up, and reported as medians with their spread.

mod compare;
mod drawing;
mod forms;
mod frames;
mod hitches;
mod living;
mod loading;
mod rays;
mod realtime;
#[cfg(feature = "hot-reload")]
mod reload;
mod report;
mod streaming;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::ValueEnum;
use report::Row;
use sunlit::prelude::*;
use sunlit_assets::Viewpoint;

use crate::args::{BenchArguments, Benchmark, Options};
use crate::device::DeviceChoice;
use crate::outputs::{self, Outputs};
use crate::signals;
use crate::stage::Stage;

/// A GPU's clocks take a while to rise.
const WARM_UP: Duration = Duration::from_secs(1);

/// What every benchmark runs on.
pub struct Bench<'a> {
    gpu: &'a Gpu,
    arguments: &'a BenchArguments,
    tracers: Vec<Tracer>,
    rounds: u32,
    size: [u32; 2],
}

impl Bench<'_> {
    /// The scene that was asked for.
    fn stage(&self, change: impl FnOnce(&mut Options)) -> Result<Stage> {
        let mut options = Options { size: Some(self.size), ..self.arguments.options.clone() };
        change(&mut options);
        match &self.arguments.file {
            Some(path) => Stage::from_file(path, &options),
            None => Stage::from_demo(crate::demo::find(&self.arguments.demo)?, &options),
        }
    }

    /// A demo as it is, whatever was asked for.
    fn demo(&self, name: &str) -> Result<Stage> {
        self.workload(name, crate::demo::find(name)?.spawn)
    }

    /// A demo's settings, with another world.
    fn workload(
        &self,
        demo: &str,
        spawn: impl FnOnce(&mut World) -> Result<Viewpoint, sunlit::Error>,
    ) -> Result<Stage> {
        Stage::from_code(crate::demo::find(demo)?, spawn, &Options { size: Some(self.size), ..Options::default() })
    }

    fn renderer(&self, tracer: Tracer) -> Result<Renderer> {
        let mut renderer = Renderer::new(self.gpu)?;
        renderer.set_tracer(Some(tracer))?;
        Ok(renderer)
    }

    fn by_device<T>(&self, on_a_gpu: T, on_a_cpu: T) -> T {
        if self.gpu.info().is_cpu { on_a_cpu } else { on_a_gpu }
    }

    fn measure(&self, benchmark: Benchmark) -> Result<Vec<Row>> {
        match benchmark {
            Benchmark::Walk => drawing::ray_walk(self),
            Benchmark::Forms => drawing::forms(self),
            Benchmark::Modes => drawing::modes(self),
            Benchmark::Forest => drawing::forest(self),
            // This and `Reload` have temporary folders to remove.
            Benchmark::Start => signals::defer(|| loading::start(self)),
            Benchmark::Growth => loading::growth(self),
            Benchmark::Realtime => realtime::frame_time(self),
            #[cfg(feature = "flip")]
            Benchmark::Quality => realtime::quality(self),
            #[cfg(not(feature = "flip"))]
            Benchmark::Quality => {
                tracing::warn!("quality is not measured: this sunlit was built without the flip feature");
                Ok(Vec::new())
            }
            Benchmark::Lights => realtime::many_lights(self),
            Benchmark::Fog => realtime::effects::fog(self),
            Benchmark::Particles => realtime::effects::particles(self),
            Benchmark::Decals => realtime::effects::decals(self),
            Benchmark::Wind => realtime::effects::wind(self),
            Benchmark::Scenery => realtime::effects::scenery(self),
            Benchmark::Camera => realtime::effects::camera(self),
            Benchmark::Instances => living::instances(self),
            Benchmark::Characters => living::characters(self),
            Benchmark::Streaming => streaming::into_a_running_scene(self),
            Benchmark::Hitches => hitches::first_uses(self),
            Benchmark::Memory => hitches::memory(self),
            Benchmark::Rays => rays::closest_hits(self),
            #[cfg(feature = "hot-reload")]
            Benchmark::Reload => signals::defer(|| reload::save_to_picture(self)),
            #[cfg(not(feature = "hot-reload"))]
            Benchmark::Reload => {
                tracing::warn!("reload is not timed: this sunlit was built without the hot-reload feature");
                Ok(Vec::new())
            }
        }
    }
}

pub fn run(device: &DeviceChoice, arguments: &BenchArguments) -> Result<()> {
    check_report(arguments)?;
    let gpu = &device.open()?;
    let info = gpu.info();
    let bench = Bench {
        gpu,
        arguments,
        tracers: arguments.options.tracer.flatten().map_or(info.tracers.clone(), |tracer| vec![tracer]),
        rounds: arguments.rounds.unwrap_or(if info.is_cpu { 3 } else { 15 }),
        size: arguments.options.size.unwrap_or(if info.is_cpu { [320, 180] } else { [1920, 1080] }),
    };
    println!("{}, {}x{}, median of {} rounds", info.name, bench.size[0], bench.size[1], bench.rounds);
    Row::print_heading();
    let mut rows = Vec::new();
    let benchmarks = if arguments.only.is_empty() { Benchmark::value_variants() } else { &arguments.only };
    for &benchmark in benchmarks {
        for row in bench.measure(benchmark)? {
            row.print();
            rows.push(row);
        }
    }
    let Some(path) = &arguments.json else { return Ok(()) };
    let report = serde_json::json!({
        "device": info.name, "driver": info.driver, "size": bench.size, "rounds": bench.rounds, "rows": rows,
    });
    outputs::write_report(path, &report)
}

fn check_report(arguments: &BenchArguments) -> Result<()> {
    let outputs = Outputs { picture: None, report: arguments.json.as_deref() };
    outputs.check(arguments.file.as_deref().into_iter().chain(arguments.options.files()))?;
    if let Some(file) = &arguments.file
        && outputs.report.is_some()
    {
        let model = sunlit::load_gltf_with(file, &arguments.options.loading.gltf_options())?;
        outputs.check_against(model.files.iter().map(PathBuf::as_path))?;
    }
    Ok(())
}
