//! The `sunlit` command. It exits with 0 when done, 1 after a failure, and 2 on wrong usage.

mod args;
mod bake;
mod bench;
mod clay;
mod compile;
mod demo;
mod device;
mod info;
mod outputs;
mod render;
mod self_test;
mod signals;
mod stage;
mod values;
mod viewer;

use std::io::Write;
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
        .log_internal_errors(false)
        .init();
    let device = DeviceChoice::new(&arguments);
    // The device is gone by the time it is checked, so leaks count too.
    match run(arguments.command, &device).and_then(|()| device.check_validation()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            // After SIGHUP the terminal is gone, and `eprintln!` would panic.
            let _ = writeln!(std::io::stderr(), "error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(command: Command, device: &DeviceChoice) -> Result<()> {
    let started = Instant::now();
    signals::install()?;
    match command {
        Command::Render { file, output, options, film, stats } => {
            render::file(device, &file, &options, render::Job::new(output, stats, &options, film, started)?)
        }
        Command::View { file, options } => {
            viewer::run(viewer::connect()?, device, Stage::from_file(&file, &options)?, options)
        }
        Command::Demo { name, output, options, film, stats } => demo::run(device, &name, output, stats, options, film),
        Command::Bake(arguments) => bake::run(device, arguments),
        Command::Bench(arguments) => bench::run(device, &arguments),
        Command::SelfTest { mode, tracer } => self_test::run(device, mode, tracer.flatten()),
        Command::Compile(arguments) => compile::run(device, &arguments),
        Command::Info { file: Some(file), loading } => info::describe_scene(&file, &loading),
        Command::Info { file: None, .. } => info::describe_devices(device),
    }
}
