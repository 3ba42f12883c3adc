//! The game's own window, loop and `World`, with a minimap over the main view.

#[path = "shared/windowing.rs"]
mod windowing;
#[path = "shared/yard.rs"]
mod yard;

use std::time::{Duration, Instant};

use sunlit::prelude::*;

fn main() -> windowing::Outcome {
    windowing::run(|window| {
        let (gpu, mut surface) = Gpu::with_window(&GpuOptions::default(), window.clone(), window.inner_size().into())?;
        surface.set_pre_present(|window| window.pre_present_notify());
        let mut renderer = Renderer::new(&gpu)?;
        let mut world = World::new();

        let mut view = View::realtime();
        let mut minimap = View::default();
        view.settings.camera = Some(yard::spawn(&mut world)?);
        let above = Transform::from_xyz(0.0, 10.0, 0.0).looking_at(Vec3::ZERO, Vec3::NEG_Z);
        minimap.settings.camera = Some(world.spawn((Camera::orthographic(5.0), above)).id());
        minimap.settings.mode = Mode::Raster;
        minimap.settings.area = [0.75, 0.0, 0.25, 0.3];

        let mut last_frame = Instant::now();
        Ok(move |size: [u32; 2]| {
            let seconds = std::mem::replace(&mut last_frame, Instant::now()).elapsed().as_secs_f32();
            sunlit::advance_animations(&mut world, seconds);
            view.set_time(view.time() + f64::from(seconds));
            surface.resize(size);
            if !renderer.present(&mut world, [&mut view, &mut minimap], &mut surface)? {
                std::thread::sleep(Duration::from_millis(30));
            }
            world.clear_trackers();
            Ok(())
        })
    })
}
