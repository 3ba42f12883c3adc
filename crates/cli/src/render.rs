//! Draws a stage into a file.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::json;
use sunlit::prelude::*;

use crate::args::Options;
use crate::device::DeviceChoice;
use crate::outputs::{self, Outputs};
use crate::signals;
use crate::stage::Stage;

/// How often the progress bar should move.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(150);
const CPU_SIZE: [u32; 2] = [480, 270];
const CPU_TIME: Duration = Duration::from_secs(35);

/// Where a render goes.
pub struct Job {
    pub output: PathBuf,
    pub stats: Option<PathBuf>,
    /// Whether a CPU device gets a smaller picture and a time limit, where the options leave those open.
    pub scales_to_device: bool,
    /// When the process began.
    pub started: Instant,
}

/// The `render` command.
pub fn file(device: &DeviceChoice, path: &Path, options: &Options, job: &Job) -> Result<()> {
    let outputs = Outputs { picture: Some(&job.output), report: job.stats.as_deref() };
    outputs.check([path].into_iter().chain(options.files()))?;
    // A driver takes about as long to start as a scene does to load.
    let (stage, gpu) = std::thread::scope(|scope| {
        let opening = scope.spawn(|| device.open());
        let stage = Stage::from_file(path, options);
        (stage, opening.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    });
    let stage = stage?;
    outputs.check_against(stage.files().iter().map(PathBuf::as_path))?;
    run(&gpu?, stage, options, job)
}

pub fn run(gpu: &Gpu, mut stage: Stage, options: &Options, job: &Job) -> Result<()> {
    let mut renderer = Renderer::new(gpu)?;
    renderer.set_tracer(stage.tracer(gpu, options))?;
    let mut view = stage.view();
    let mode = stage.settings.mode;
    let is_limited = job.scales_to_device && gpu.info().is_cpu;
    if is_limited {
        view.settings.size = options.size.unwrap_or(CPU_SIZE);
    }
    let samples = options.spp.unwrap_or(match mode {
        Mode::Path => 256,
        Mode::Realtime => 32,
        _ => 16,
    });
    view.settings.most_samples = samples;
    let deadline = (is_limited && options.spp.is_none()).then(|| Instant::now() + CPU_TIME);

    let style = ProgressStyle::with_template("{bar:40} {pos}/{len} samples, {eta} left")?;
    let progress = ProgressBar::new(samples.into()).with_style(style);
    progress.tick();
    let mut first_frame = None;
    signals::catch();
    tracing::debug!("rendering; Ctrl-C saves the samples so far");
    while view.samples() < samples {
        let started = Instant::now();
        renderer.draw(&mut stage.world, &mut view)?;
        first_frame.get_or_insert(started.elapsed());
        // Frames in flight hide the cost of the first few, and a deadline needs short steps.
        if started.elapsed() < PROGRESS_INTERVAL && view.samples() > 4 && deadline.is_none() {
            view.settings.samples_per_frame = (2 * view.settings.samples_per_frame).min(64);
        }
        progress.set_position(view.samples().into());
        if signals::has_arrived() || deadline.is_some_and(|deadline| Instant::now() > deadline) {
            break;
        }
    }
    let picture = renderer.read(&mut view)?;
    let total = job.started.elapsed();
    progress.finish_and_clear();
    if picture.rejected_samples() > 0 {
        tracing::warn!("{} samples were not finite, and were counted as black", picture.rejected_samples());
    }
    signals::defer(|| picture.save(&job.output))?;

    let scene = renderer.scene_stats();
    let stats = json!({
        "device": gpu.info().name,
        "tracer": renderer.tracer(mode).to_string(),
        "mode": mode.to_string(),
        "size": picture.size(),
        "samples": view.samples(),
        "triangles": scene.triangles,
        "instances": scene.instances,
        "load_ms": stage.load_time.as_secs_f64() * 1e3,
        "first_frame_ms": first_frame.unwrap_or_default().as_secs_f64() * 1e3,
        "total_ms": total.as_secs_f64() * 1e3,
        "gpu_ms": view.sampling_milliseconds(),
        "gpu_bytes": gpu.allocated_bytes(),
        "rejected_samples": picture.rejected_samples(),
    });
    if let Some(path) = &job.stats {
        outputs::write_report(path, &stats)?;
    }
    let done = view.samples();
    ensure!(
        done == samples || !signals::has_arrived(),
        "interrupted: {} has {done} of {samples} samples",
        job.output.display()
    );
    Ok(())
}
