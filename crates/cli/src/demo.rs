use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result};
use sunlit_assets::{DEMOS, Demo};

use crate::args::{FilmOptions, Options};
use crate::device::DeviceChoice;
use crate::stage::Stage;
use crate::{render, viewer};

pub fn find(name: &str) -> Result<&'static Demo> {
    DEMOS.iter().find(|demo| demo.name == name).context("there is no such demo")
}

pub fn run(
    device: &DeviceChoice,
    name: &str,
    output: Option<PathBuf>,
    stats: Option<PathBuf>,
    options: Options,
    film: FilmOptions,
) -> Result<()> {
    let started = Instant::now();
    let demo = find(name)?;
    let output = match output {
        Some(output) => output,
        None => match viewer::connect() {
            Ok(event_loop) => return viewer::run(event_loop, device, Stage::from_demo(demo, &options)?, options),
            Err(error) => {
                tracing::debug!("{error:#}");
                eprintln!("There is no display, so the demo is drawn into a file.");
                sunlit::files::unused_png_path(&format!("sunlit-{name}"))
            }
        },
    };
    let shown = std::path::absolute(&output)?;
    let mut job = render::Job::new(output, stats, &options, film, started)?;
    job.scales_to_device = true;
    let stage = Stage::from_demo(demo, &options)?;
    job.check_outputs(&stage, &options)?;
    render::run(&device.open()?, stage, &options, job)?;
    println!("{}", shown.display());
    Ok(())
}
