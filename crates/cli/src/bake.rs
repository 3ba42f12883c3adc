//! The `bake` command.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use sunlit::{BakeOptions, BakedScene, Denoiser, Renderer};

use crate::args::{BakeArguments, Options};
use crate::device::DeviceChoice;
use crate::outputs::Outputs;
use crate::stage::Stage;
use crate::{signals, values};

const PROGRESS_STEPS: u64 = 1000;

pub fn run(device: &DeviceChoice, arguments: BakeArguments) -> Result<()> {
    let BakeArguments { file, output, loading, env, sun, variant, tracer, .. } = arguments;
    ensure!(values::has_extension(&output, &["glb"]), "cannot write {}: the name must end in .glb", output.display());
    let denoiser = arguments.denoise.then(Denoiser::load).transpose()?;
    let options = Options { loading, env, sun, variant, tracer, ..Options::default() };
    let mut stage = Stage::from_file(&file, &options)?;
    // The copy keeps the file's own cameras only.
    stage.world.despawn(stage.camera);
    let inputs = stage.files();
    for path in [&output, &BakedScene::lightmap_path(&output)] {
        Outputs { picture: Some(path), report: None }
            .check(inputs.iter().map(PathBuf::as_path).chain(options.files()))?;
    }

    let gpu = device.open()?;
    let mut renderer = Renderer::new(&gpu)?;
    renderer.set_tracer(stage.tracer(&gpu, &options))?;
    let mut settings = BakeOptions::default();
    (settings.size, settings.samples, settings.seed) = (arguments.size, arguments.spp, arguments.seed);
    settings.bounces = arguments.bounces.unwrap_or(settings.bounces);
    (settings.exposure, settings.denoiser) = (arguments.exposure, denoiser.as_ref());
    let style = ProgressStyle::with_template("{bar:40} {percent}%, {eta} left")?;
    let progress = ProgressBar::new(PROGRESS_STEPS).with_style(style);
    progress.tick();
    let baked = renderer
        .bake(&mut stage.world, &settings, |done| progress.set_position((done * PROGRESS_STEPS as f32) as u64))?;
    progress.finish_and_clear();
    signals::defer(|| baked.save(&output))?;
    if arguments.exposure.is_none() && baked.exposure() != 0.0 {
        eprintln!("The light was scaled by {:+} stops to fit the texture. --exposure sets that.", baked.exposure());
    }
    Ok(())
}
