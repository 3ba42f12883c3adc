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
    let (mut renderer, mut world) = (Renderer::new(&Gpu::new(&GpuOptions::default())?)?, World::new());
    let front = yard::spawn(&mut world)?;
    let side = world.spawn((Camera::default(), Transform::from_xyz(5.0, 3.0, 3.0).looking_at(Vec3::Y, Vec3::Y))).id();
    let mut views = [("front", front), ("side", side)].map(|(name, camera)| {
        let mut view = View::new(SIZE);
        (view.settings.mode, view.settings.bounces, view.settings.camera) = (Mode::Realtime, 3, Some(camera));
        (name, view)
    });

    let mut on_their_way: VecDeque<(String, Pending<Vec<u8>>)> = VecDeque::new();
    for frame in 0..FRAMES {
        sunlit::advance_animations(&mut world, 1.0 / 30.0);
        for (name, view) in &mut views {
            renderer.draw(&mut world, view)?;
            on_their_way.push_back((format!("{name}-{frame}.png"), renderer.read_pixels(view, PixelFormat::Rgba8)?));
        }
        while let Some((file, pending)) = on_their_way.front()
            && let Some(pixels) = pending.poll()?
        {
            save(file, &pixels)?;
            on_their_way.pop_front();
        }
    }
    on_their_way.into_iter().try_for_each(|(file, pending)| save(&file, &pending.wait()?))
}

fn save(file: &str, pixels: &[u8]) -> Result<(), Box<dyn Error>> {
    image::save_buffer(file, pixels, SIZE[0], SIZE[1], image::ColorType::Rgba8)?;
    println!("{file}");
    Ok(())
}
