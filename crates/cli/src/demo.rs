use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result};
use sunlit_assets::{DEMOS, Demo};

use crate::args::Options;
use crate::device::DeviceChoice;
use crate::stage::Stage;
use crate::{outputs, render, viewer};

pub fn find(name: &str) -> Result<&'static Demo> {
    DEMOS.iter().find(|demo| demo.name == name).context("there is no such demo")
}

pub fn run(
    device: &DeviceChoice,
    name: &str,
    output: Option<PathBuf>,
    stats: Option<PathBuf>,
    options: Options,
) -> Result<()> {
    let (started, stage) = (Instant::now(), Stage::from_demo(find(name)?, &options)?);
    let output = match output {
        Some(output) => output,
        None => match viewer::connect() {
            Ok(display) => return viewer::run(display, device, stage, options),
            Err(error) => {
                tracing::debug!("{error:#}");
                eprintln!("There is no display, so the demo is drawn into a file.");
                viewer::unused_path(&format!("sunlit-{name}"))
            }
        },
    };
    outputs::check_picture(&output)?;
    outputs::check_report(stats.as_deref())?;
    let job = render::Job { output, stats, fits_the_device: true, started };
    render::run(&device.open()?, stage, &options, &job)?;
    println!("{}", std::path::absolute(&job.output)?.display());
    Ok(())
}
