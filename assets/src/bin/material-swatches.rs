//! Renders the pictures of `docs/materials.md`.

use std::error::Error;
use std::num::NonZeroU32;
use std::path::Path;
use std::process::ExitCode;

use image::codecs::jpeg::JpegEncoder;
use image::{Rgb, RgbImage};
use sunlit::prelude::*;
use sunlit_assets::swatches::{Strip, strips};

const CELL: u32 = 160;
const DEFAULT_SAMPLES: u32 = 1024;
const MAX_BYTES: usize = 40_000;

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let Some((folder, samples)) = parse(&arguments) else {
        eprintln!("usage: material-swatches FOLDER [SAMPLES]\nSAMPLES is 1 or more, and {DEFAULT_SAMPLES} by default.");
        eprintln!("A picture that FOLDER already has is kept: delete it to have it drawn again.");
        return ExitCode::from(2);
    };
    match write_strips(folder, samples) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn parse(arguments: &[std::ffi::OsString]) -> Option<(&Path, u32)> {
    match arguments {
        [option, ..] if option.as_encoded_bytes().starts_with(b"-") => None,
        [folder] => Some((Path::new(folder), DEFAULT_SAMPLES)),
        [folder, samples] => Some((Path::new(folder), samples.to_str()?.parse::<NonZeroU32>().ok()?.get())),
        _ => None,
    }
}

fn write_strips(folder: &Path, samples: u32) -> Result<(), Box<dyn Error>> {
    std::fs::create_dir_all(folder).map_err(|error| format!("cannot make {}: {error}", folder.display()))?;
    let mut renderer = Renderer::new(&Gpu::new(&GpuOptions::default())?)?;
    for strip in strips()? {
        let path = folder.join(strip.name).with_extension("jpg");
        if path.exists() {
            println!("{} is kept", path.display());
            continue;
        }
        let jpeg = encode(&render(&mut renderer, &strip, samples)?)?;
        sunlit::files::write_atomically(&path, &jpeg)
            .map_err(|error| format!("cannot write {}: {error}", path.display()))?;
        println!("{}", path.display());
    }
    Ok(())
}

fn render(renderer: &mut Renderer, strip: &Strip, samples: u32) -> Result<RgbImage, sunlit::Error> {
    let material = Handle::new(Material::default());
    let mut world = strip.stage(&material)?;
    let mut view = View::new([CELL; 2]);
    strip.configure(&mut view.settings);
    let mut pictures = Vec::new();
    for cell in &strip.cells {
        material.set(cell.clone());
        pictures.push(renderer.render(&mut world, &mut view, samples)?);
    }
    Ok(RgbImage::from_fn(CELL * pictures.len() as u32, CELL, |x, y| {
        let [red, green, blue, _] = pictures[(x / CELL) as usize].srgb()[(y * CELL + x % CELL) as usize];
        Rgb([red, green, blue])
    }))
}

/// At the best quality that fits.
fn encode(strip: &RgbImage) -> Result<Vec<u8>, Box<dyn Error>> {
    for quality in (10..=90).rev().step_by(5) {
        let mut jpeg = Vec::new();
        JpegEncoder::new_with_quality(&mut jpeg, quality).encode_image(strip)?;
        if jpeg.len() < MAX_BYTES {
            return Ok(jpeg);
        }
    }
    Err(format!("a strip does not fit in {MAX_BYTES} bytes").into())
}
