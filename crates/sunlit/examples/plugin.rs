//! Sunlit as a plugin of a `bevy_app`, which the game's window loop updates.

#[path = "shared/windowing.rs"]
mod windowing;
#[path = "shared/yard.rs"]
mod yard;

use std::sync::Arc;

use sunlit::bevy_app::{App, Update};
use sunlit::prelude::*;
use sunlit::{SunlitPlugin, Surface};

fn main() -> windowing::Outcome {
    windowing::run(|window| {
        let (gpu, mut surface) = Gpu::with_window(&GpuOptions::default(), window.clone(), window.inner_size().into())?;
        surface.set_pre_present(|window| window.pre_present_notify());
        let mut app = App::new();
        app.add_plugins(SunlitPlugin::with_surface(Renderer::new(&gpu)?, surface)).add_systems(Update, outline);
        yard::spawn(app.world_mut())?;

        Ok(move |size: [u32; 2]| {
            app.world_mut().resource_mut::<Surface<Arc<winit::window::Window>>>().resize(size);
            app.update();
            if app.should_exit().is_some() {
                return Err("a frame has failed".into());
            }
            Ok(())
        })
    })
}

fn outline(mut lines: ResMut<DebugLines>, balls: Query<(&Sphere, &Transform)>) {
    for (ball, transform) in &balls {
        lines.cuboid(transform.with_scale(Vec3::splat(2.0 * ball.radius)), [0.0, 1.0, 0.0]);
    }
}
