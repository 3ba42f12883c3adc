//! `sunlit bench`: warmed up, interleaved, and reported as medians with their spread.

mod drawing;
#[cfg(feature = "hot-reload")]
mod reload;

use anyhow::{Context, Result};
use serde::Serialize;
use sunlit::prelude::*;
use sunlit_assets::DEMOS;

use crate::args::{BenchArguments, Benchmark, Options};
use crate::stage::Stage;

/// What every benchmark runs on.
pub struct Bench<'a> {
    gpu: &'a Gpu,
    arguments: &'a BenchArguments,
    tracers: Vec<Tracer>,
    rounds: u32,
    size: [u32; 2],
}

/// One workload on one tracer.
#[derive(Serialize)]
pub struct Row {
    workload: String,
    tracer: String,
    median_ms: f64,
    least_ms: f64,
    most_ms: f64,
    /// Further figures, each with its name.
    figures: std::collections::BTreeMap<&'static str, f64>,
}

impl Row {
    fn new(workload: &str, tracer: Tracer, mut milliseconds: Vec<f64>) -> Self {
        milliseconds.sort_by(f64::total_cmp);
        let [least_ms, median_ms, most_ms] =
            [0, milliseconds.len() / 2, milliseconds.len() - 1].map(|index| milliseconds[index]);
        Self {
            workload: workload.into(),
            tracer: tracer.to_string(),
            median_ms,
            least_ms,
            most_ms,
            figures: Default::default(),
        }
    }
}

impl Bench<'_> {
    fn stage(&self, change: impl FnOnce(&mut Options)) -> Result<Stage> {
        let mut options = Options { size: Some(self.size), ..self.arguments.options.clone() };
        change(&mut options);
        match &self.arguments.scene {
            Some(path) => Stage::from_file(path, &options),
            None => Stage::from_demo(&DEMOS[0], &options),
        }
    }

    fn renderer(&self, tracer: Tracer) -> Result<Renderer> {
        let mut renderer = Renderer::new(self.gpu)?;
        renderer.set_tracer(Some(tracer))?;
        Ok(renderer)
    }
}

pub fn run(gpu: &Gpu, arguments: &BenchArguments) -> Result<()> {
    let info = gpu.info();
    let bench = Bench {
        gpu,
        arguments,
        tracers: arguments.options.tracer.flatten().map_or(info.tracers.clone(), |tracer| vec![tracer]),
        rounds: arguments.rounds.unwrap_or(if info.is_cpu { 3 } else { 15 }),
        size: arguments.options.size.unwrap_or(if info.is_cpu { [320, 180] } else { [1920, 1080] }),
    };
    println!("{}, {}x{}, median of {} rounds", info.name, bench.size[0], bench.size[1], bench.rounds);
    println!("{:<24}{:<10}{:>10}  {:<22}", "workload", "tracer", "ms", "least to most");
    let all = [Benchmark::Walk, Benchmark::Modes, Benchmark::Reload];
    let mut rows = Vec::new();
    for benchmark in all.into_iter().filter(|benchmark| arguments.only.is_empty() || arguments.only.contains(benchmark))
    {
        let measured = match benchmark {
            Benchmark::Walk => drawing::ray_walk(&bench)?,
            Benchmark::Modes => drawing::modes(&bench)?,
            #[cfg(feature = "hot-reload")]
            Benchmark::Reload => reload::save_to_picture(&bench)?,
            #[cfg(not(feature = "hot-reload"))]
            Benchmark::Reload => {
                tracing::warn!("reload is not timed: this sunlit was built without the hot-reload feature");
                Vec::new()
            }
        };
        for row in &measured {
            let figures: Vec<String> = row.figures.iter().map(|(name, value)| format!("{name} {value:.4}")).collect();
            let spread = format!("{:.2} to {:.2}", row.least_ms, row.most_ms);
            println!(
                "{:<24}{:<10}{:>10.2}  {spread:<22}{}",
                row.workload,
                row.tracer,
                row.median_ms,
                figures.join(", ")
            );
        }
        rows.extend(measured);
    }
    let Some(path) = &arguments.json else { return Ok(()) };
    let report = serde_json::json!({ "device": info.name, "driver": info.driver, "size": bench.size, "rounds": bench.rounds, "rows": rows });
    std::fs::write(path, format!("{report:#}\n")).with_context(|| format!("cannot write {}", path.display()))
}
