//! No window: films a world with two cameras, and writes each frame once it has arrived, without waiting for it.

#[path = "shared/yard.rs"]
mod yard;

use std::collections::VecDeque;
use std::error::Error;

use sunlit::prelude::*;
use sunlit::{Pending, PixelFormat};

const SIZE: [u32; 2] = [160, 90];
const FRAMES: u32 = 8;

fn main() -> Result<(), Box<dyn Error>> {
    let mut renderer = Renderer::new(&Gpu::new(&GpuOptions::default())?)?;
    let mut world = World::new();
    let front = yard::spawn(&mut world)?;
    let side = world.spawn((Camera::default(), Transform::from_xyz(5.0, 3.0, 3.0).looking_at(Vec3::Y, Vec3::Y))).id();
    let mut views = [("front", front), ("side", side)].map(|(name, camera)| {
        let mut view = View::new(SIZE);
        view.settings.mode = Mode::Realtime;
        view.settings.bounces = 3;
        view.settings.camera = Some(camera);
        (name, view)
    });

    let mut in_flight: VecDeque<(String, Pending<Vec<u8>>)> = VecDeque::new();
    for frame in 0..FRAMES {
        sunlit::advance_animations(&mut world, 1.0 / 30.0);
        for (name, view) in &mut views {
            renderer.draw(&mut world, view)?;
            in_flight.push_back((format!("{name}-{frame}.png"), renderer.read_pixels(view, PixelFormat::Rgba8)?));
        }
        while let Some((file, pending)) = in_flight.front()
            && let Some(pixels) = pending.poll()?
        {
            save(file, &pixels)?;
            in_flight.pop_front();
        }
    }
    for (file, pending) in in_flight {
        save(&file, &pending.wait()?)?;
    }
    Ok(())
}

fn save(file: &str, pixels: &[u8]) -> Result<(), Box<dyn Error>> {
    image::save_buffer(file, pixels, SIZE[0], SIZE[1], image::ColorType::Rgba8)?;
    println!("{file}");
    Ok(())
}
