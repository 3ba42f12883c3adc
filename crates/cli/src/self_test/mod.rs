//! `sunlit self-test`: draws known radiance in each mode on each tracer, and prints a report in Markdown.

mod scene;

use std::time::Instant;

use anyhow::{Result, ensure};
use scene::{Check, IN_ROOM, Scene, TILES};
use sunlit::Picture;
use sunlit::prelude::*;

use crate::args::MODES;
use crate::device::DeviceChoice;

/// A channel may be off by this fraction of the check's brightest, or of 0.5 where that is more.
const TOLERANCE: f32 = 0.08;
const SAMPLES: u32 = 16;

struct Outcome {
    faults: Vec<String>,
    first_seconds: f32,
    sample_milliseconds: f64,
}

pub fn run(device: &DeviceChoice, only_mode: Option<Mode>, only_tracer: Option<Tracer>) -> Result<()> {
    let gpu = device.open()?;
    let info = gpu.info();
    let tile_pixels: u32 = if info.is_cpu { 24 } else { 128 };
    let size = [TILES.len() as u32 * tile_pixels, tile_pixels];
    println!("Sunlit {} on {} {}\n", env!("CARGO_PKG_VERSION"), std::env::consts::OS, std::env::consts::ARCH);
    println!("- Device: {}\n- Driver: {}", info.name, info.driver);
    println!("- Memory budget: {} MB", gpu.memory_budget() >> 20);
    println!("- `auto` picks: {}\n", info.default_tracer());
    println!(
        "| tracer | mode | first frame, s | a sample at {}x{}, ms | picture |\n|---|---|---|---|---|",
        size[0], size[1]
    );

    let mut failures = 0;
    for tracer in only_tracer.map_or_else(|| info.tracers.clone(), |tracer| vec![tracer]) {
        for (name, mode) in MODES.into_iter().filter(|&(_, mode)| only_mode.is_none_or(|only| only == mode)) {
            // One failure, even a lost device, must not cut the report short.
            let (times, faults) = match draw(&gpu, tracer, mode, size) {
                Ok(outcome) => {
                    (format!("{:.1} | {:.2}", outcome.first_seconds, outcome.sample_milliseconds), outcome.faults)
                }
                Err(error) => ("|".into(), vec![format!("{error:#}")]),
            };
            failures += usize::from(!faults.is_empty());
            let verdict = if faults.is_empty() { "right".into() } else { format!("**WRONG**: {}", faults.join("; ")) };
            println!("| {tracer} | {name} | {times} | {verdict} |");
        }
    }
    ensure!(failures == 0, "{failures} of these went wrong. Please report that, with the text above");
    Ok(())
}

fn draw(gpu: &Gpu, tracer: Tracer, mode: Mode, size: [u32; 2]) -> Result<Outcome> {
    let mut scene = Scene::new()?;
    let mut renderer = Renderer::new(gpu)?;
    renderer.set_tracer(Some(tracer))?;
    let mut view = View::new(size);
    view.settings.mode = mode;
    view.settings.camera = Some(scene.above_tiles);

    let started = Instant::now();
    renderer.render(&mut scene.world, &mut view, 1)?;
    let first_seconds = started.elapsed().as_secs_f32();
    scene.change();
    let tiles = renderer.render(&mut scene.world, &mut view, SAMPLES)?;
    let sample_milliseconds = view.sampling_milliseconds() / f64::from(SAMPLES);
    let mut seen: Vec<(&Check, Vec3)> =
        (0..).zip(&TILES).map(|(index, check)| (check, middle(&tiles, index))).collect();
    let mut rejected = tiles.rejected_samples();
    if IN_ROOM.modes.contains(&mode) {
        view.settings.camera = Some(scene.in_room);
        let room = renderer.render(&mut scene.world, &mut view, 2 * SAMPLES)?;
        seen.push((&IN_ROOM, room.radiance().iter().sum::<Vec3>() / room.radiance().len() as f32));
        rejected += room.rejected_samples();
    }

    seen.retain(|(check, _)| check.modes.contains(&mode));
    let mut faults: Vec<String> = seen.into_iter().filter_map(|(check, radiance)| fault(check, radiance)).collect();
    faults.extend((rejected > 0).then(|| format!("{rejected} samples were not finite")));
    Ok(Outcome { faults, first_seconds, sample_milliseconds })
}

/// The mean over the middle third of a tile.
fn middle(picture: &Picture, tile: usize) -> Vec3 {
    let [width, side] = picture.size().map(|side| side as usize);
    let inner = side / 3..side - side / 3;
    let rows = inner.clone().map(|y| &picture.radiance()[y * width + tile * side..][inner.clone()]);
    rows.flatten().sum::<Vec3>() / inner.len().pow(2) as f32
}

fn fault(check: &Check, radiance: Vec3) -> Option<String> {
    let wanted = Vec3::from(check.radiance);
    let is_right = radiance.abs_diff_eq(wanted, TOLERANCE * wanted.max_element().max(0.5));
    (!is_right).then(|| format!("{} is {radiance:.3}, not {wanted:.3}", check.name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tile_that_is_too_dark_or_not_a_number_is_a_fault() {
        let judge = |grey| fault(&TILES[0], Vec3::splat(grey));
        assert_eq!(judge(0.51), None);
        assert!(judge(0.44).unwrap().starts_with("sunlight is [0.440") && judge(f32::NAN).is_some());
    }
}
