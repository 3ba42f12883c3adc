//! The error of `realtime`, beside that of `path` at a few samples. Both are measured against converged `path`.

use anyhow::{Context, Result};
use indicatif::ProgressBar;
use nv_flip::{FlipImageRgb8, FlipPool};
use sunlit::prelude::*;
use sunlit::{Exposure, Picture};

use super::walk::Walk;
use crate::bench::compare::{mean, mean_of};
use crate::bench::{Bench, Row};
use crate::stage::Stage;

const STILL_FRAMES: u32 = 32;
const STILL_BASELINE_SAMPLES: u32 = 64;
const WALK_FRAMES: u32 = 20;
const WALK_BASELINE_SAMPLES: u32 = 16;
/// A walk is measured after this many frames, and so is a light that was switched off.
const SETTLING_FRAMES: u32 = 8;
/// For each unit of the picture's mean radiance.
const LAMP_CANDELA: f32 = 40.0;

/// On one tracer, since all draw the same picture, and at a third of the width, since references are slow.
pub fn quality(bench: &Bench<'_>) -> Result<Vec<Row>> {
    let size = bench.arguments.options.size.unwrap_or(bench.size.map(|side| side / 3));
    let stage = bench.stage(|options| options.size = Some(size))?;
    let tracer = bench.arguments.options.tracer.flatten().unwrap_or(bench.gpu.info().default_tracer());
    let reference_samples = bench.arguments.options.spp.unwrap_or(bench.by_device(1024, 128));
    let mut trial = Trial::new(stage, bench.renderer(tracer)?, reference_samples)?;
    Ok(vec![trial.still()?, trial.light_off()?, trial.walking()?])
}

struct Trial {
    stage: Stage,
    renderer: Renderer,
    realtime: View,
    path: View,
    reference_samples: u32,
}

impl Trial {
    fn new(mut stage: Stage, mut renderer: Renderer, reference_samples: u32) -> Result<Self> {
        stage.settings.mode = Mode::Path;
        stage.settings.samples_per_frame = 1;
        stage.settings.bloom = 0.0;
        let mut view = stage.view();
        stage.settings.exposure = fixed_exposure(&renderer.render(&mut stage.world, &mut view, 64)?);
        let path = stage.view();
        let mut realtime = stage.view();
        realtime.settings.mode = Mode::Realtime;
        realtime.settings.target_frame_time = None;
        Ok(Self { stage, renderer, realtime, path, reference_samples })
    }

    fn still(&mut self) -> Result<Row> {
        let (picture, times) = self.frames(STILL_FRAMES)?;
        let (reference, baseline) = self.path_pictures(STILL_BASELINE_SAMPLES)?;
        Ok(self
            .row("still, frame 32", times)
            .with("flip", flip(&picture, &reference))
            .with("flip_of_path_64", flip(&baseline, &reference))
            .with("mean_against_path", mean(&picture) / mean(&reference)))
    }

    /// A lamp in front of the camera is switched on and then off. The same frames without it, which have the same
    /// noise, are subtracted.
    fn light_off(&mut self) -> Result<Row> {
        self.realtime.reset();
        let unlit = [mean(&self.frames(STILL_FRAMES)?.0), mean(&self.frames(SETTLING_FRAMES)?.0)];
        let camera = *self.stage.world.get::<Transform>(self.stage.camera).context("the camera has no transform")?;
        let lamp = (Light::point(LAMP_CANDELA * unlit[0] as f32), camera * Transform::from_xyz(0.0, 0.3, -1.5));
        let lamp = self.stage.world.spawn(lamp).id();
        self.realtime.reset();
        let added = mean(&self.frames(STILL_FRAMES)?.0) - unlit[0];
        self.stage.world.despawn(lamp);
        let (after, times) = self.frames(SETTLING_FRAMES)?;
        let row = self.row("light off, frame 8", times).with("share_left", (mean(&after) - unlit[1]) / added);
        Ok(row.with("lamp_against_rest", added / unlit[0]))
    }

    /// Reports the frame that does worst beside `path`.
    fn walking(&mut self) -> Result<Row> {
        let walk = Walk::spawn(&mut self.stage)?;
        let mut times = Vec::new();
        let mut worst = (0.0, 1.0);
        self.realtime.reset();
        for frame in ProgressBar::new(WALK_FRAMES.into()).wrap_iter(0..WALK_FRAMES) {
            walk.pose(&mut self.stage, frame);
            let (picture, time) = self.frames(1)?;
            times.extend(time);
            if frame >= SETTLING_FRAMES {
                let (reference, baseline) = self.path_pictures(WALK_BASELINE_SAMPLES)?;
                let errors = (flip(&picture, &reference), flip(&baseline, &reference));
                worst = if errors.0 / errors.1 > worst.0 / worst.1 { errors } else { worst };
            }
        }
        Ok(self.row("walking, worst frame", times).with("flip", worst.0).with("flip_of_path_16", worst.1))
    }

    /// Draws further frames, and returns the last with the GPU time of each.
    fn frames(&mut self, count: u32) -> Result<(Picture, Vec<f64>)> {
        let frame = |_| -> Result<f64> {
            self.renderer.draw(&mut self.stage.world, &mut self.realtime)?;
            self.realtime.wait()?;
            Ok(self.realtime.pass_times().iter().map(|pass| pass.milliseconds).sum())
        };
        let times = (0..count).map(frame).collect::<Result<_>>()?;
        Ok((self.renderer.read(&mut self.realtime)?, times))
    }

    /// The reference, and a picture of few samples that shares none with it.
    fn path_pictures(&mut self, few: u32) -> Result<(Picture, Picture)> {
        let mut render = |samples: u32| {
            self.path.settings.seed = self.path.settings.seed.wrapping_add(1);
            self.renderer.render(&mut self.stage.world, &mut self.path, samples)
        };
        Ok((render(self.reference_samples)?, render(few)?))
    }

    fn row(&self, name: &str, times: Vec<f64>) -> Row {
        Row::new(name, self.renderer.tracer(), times)
    }
}

/// The mean of FLIP (Andersson et al. 2020) between two tone-mapped pictures.
fn flip(picture: &Picture, reference: &Picture) -> f64 {
    let image = |picture: &Picture| {
        let bytes: Vec<u8> = picture.srgb().iter().flat_map(|&[red, green, blue, _]| [red, green, blue]).collect();
        FlipImageRgb8::with_data(picture.size()[0], picture.size()[1], &bytes)
    };
    let errors = nv_flip::flip(image(reference), image(picture), nv_flip::DEFAULT_PIXELS_PER_DEGREE);
    FlipPool::from_image(&errors).mean().into()
}

/// About what automatic exposure would pick, but fixed, so that every picture of a comparison gets the same.
fn fixed_exposure(picture: &Picture) -> Exposure {
    Exposure::Manual((0.22 / mean_of(picture, |radiance| radiance.powf(0.25)).powi(4)).log2() as f32)
}
