//! Draws a stage into a file, or into a sequence of them.

mod job;
mod numbering;
mod report;
mod shooting;

use std::path::Path;

use anyhow::{Result, anyhow, ensure};
pub use job::Job;
use shooting::Shooting;
use sunlit::prelude::*;
use sunlit::{Aov, Picture, Video};

use crate::args::Options;
use crate::device::DeviceChoice;
use crate::stage::Stage;
use crate::{outputs, signals};

/// The `render` command.
pub fn file(device: &DeviceChoice, path: &Path, options: &Options, job: Job) -> Result<()> {
    job.check_frames(1, &[path].into_iter().chain(options.files()).collect::<Vec<_>>())?;
    // A driver takes about as long to start as a scene does to load.
    let (stage, gpu) = std::thread::scope(|scope| {
        let opening = scope.spawn(|| device.open());
        let stage = Stage::for_filming(path, options, job.filming());
        (stage, opening.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    });
    let stage = stage?;
    job.check_outputs(&stage, options)?;
    run(&gpu?, stage, options, job)
}

pub fn run(gpu: &Gpu, stage: Stage, options: &Options, mut job: Job) -> Result<()> {
    let frames = job.frame_count(&stage);
    let mut video = job.video.take();
    let mut shooting = Shooting::new(gpu, stage, options, &job, frames)?;
    signals::catch();
    tracing::debug!("rendering; Ctrl-C saves the samples so far");
    if job.aovs.contains(&Aov::Entity) {
        outputs::write_report(&job.entities_path(), &report::entities(&mut shooting.stage.world))?;
    }

    let mut cameras = Vec::new();
    let mut shoot_all = || -> Result<()> {
        for frame in 0..frames {
            ensure!(frame == 0 || !signals::has_arrived(), "interrupted after {frame} of {frames} frames");
            let path = job.path_of(frame);
            let is_kept = job.film.resume && path.is_file();
            // The first frame sets the exposure of all.
            if is_kept && !shooting.needs_metering() {
                shooting.skip(frame)?;
            } else {
                let layers = shooting.shoot(frame)?;
                let is_whole = shooting.samples == shooting.wanted_samples || !signals::has_arrived();
                ensure!(is_whole || !job.is_sequence, "interrupted after {frame} of {frames} frames");
                match &mut video {
                    Some(video) => video.add(&layers[0])?,
                    None if is_kept => {}
                    None => signals::defer(|| save(&layers, &path))?,
                }
            }
            cameras.push(report::camera(&shooting));
        }
        Ok(())
    };
    let outcome = shoot_all();
    shooting.progress.finish_and_clear();
    let outcome = match video {
        Some(video) => signals::defer(|| end_video(video, outcome)),
        None => outcome,
    };
    outcome.map_err(|error| job.with_advice(error, cameras.len()))?;

    if let Some(path) = &job.stats {
        outputs::write_report(path, &report::stats(&shooting, &job, cameras))?;
    }
    let (done, wanted) = (shooting.samples, shooting.wanted_samples);
    ensure!(
        job.is_sequence || done == wanted || !signals::has_arrived(),
        "interrupted: {} has {done} of {wanted} samples",
        job.path_of(0).display()
    );
    Ok(())
}

/// Whatever went wrong, the frames before it are kept, and so is an earlier video.
fn end_video(video: Video, outcome: Result<()>) -> Result<()> {
    let Err(error) = outcome else { return Ok(video.finish()?) };
    let is_named = matches!(error.downcast_ref(), Some(sunlit::Error::Save { .. }));
    Err(match video.abandon().filter(|_| !is_named) {
        Some(unfinished) => anyhow!("{error:#}. What was encoded is in {}", unfinished.display()),
        None => error,
    })
}

fn save(layers: &[Picture], path: &Path) -> Result<(), sunlit::Error> {
    match layers {
        [only] => only.save(path),
        _ => Picture::save_layers(layers, path),
    }
}
