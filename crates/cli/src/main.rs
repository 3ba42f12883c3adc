//! The `sunlit` command. It exits with 0 when done, 1 after a failure, and 2 on wrong usage.

mod args;
mod bench;
mod clay;
mod demo;
mod device;
mod info;
mod outputs;
mod render;
mod stage;
mod values;
mod viewer;

use std::process::ExitCode;
use std::time::Instant;

use anyhow::Result;
use args::{Arguments, Command};
use clap::Parser;
use device::DeviceChoice;
use stage::Stage;
use tracing::Level;

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let level = if arguments.verbose { Level::DEBUG } else { Level::WARN };
    tracing_subscriber::fmt()
        .with_writer(std::io::stderr)
        .with_max_level(level)
        .without_time()
        .with_target(false)
        .init();
    let device = DeviceChoice::new(&arguments);
    // The device is gone by the time it is checked, so leaks count too.
    match run(arguments.command, &device).and_then(|()| device.check_validation()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(command: Command, device: &DeviceChoice) -> Result<()> {
    let started = Instant::now();
    match command {
        Command::Render { scene, output, options, stats } => {
            outputs::check_picture(&output)?;
            outputs::check_report(stats.as_deref())?;
            // A driver takes about as long to start as a scene does to load.
            let (stage, gpu) = std::thread::scope(|scope| {
                let opening = scope.spawn(|| device.open());
                (
                    Stage::from_file(&scene, &options),
                    opening.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
                )
            });
            let stage = stage?;
            render::run(&gpu?, stage, &options, &render::Job { output, stats, fits_the_device: false, started })
        }
        Command::View { scene, options } => {
            viewer::run(viewer::connect()?, device, Stage::from_file(&scene, &options)?, options)
        }
        Command::Demo { name, output, options, stats } => demo::run(device, &name, output, stats, options),
        Command::Bench(arguments) => {
            outputs::check_report(arguments.json.as_deref())?;
            bench::run(&device.open()?, &arguments)
        }
        Command::Info { scene: Some(scene) } => info::describe_scene(&scene),
        Command::Info { scene: None } => info::describe_devices(device),
    }
}
