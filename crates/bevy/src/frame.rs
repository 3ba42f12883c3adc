//! Has Sunlit draw while Bevy extracts. Only then is the game's world at hand and the queue free.

use std::time::Instant;

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use bevy::render::MainWorld;
use bevy::render::renderer::RenderDevice;
use sunlit::{PixelFormat, Renderer, SharedPixels, View};
use wgpu::hal::api::Vulkan;

use crate::SunlitStatus;
use crate::camera::{Cameras, DrawnCamera};
use crate::device::SharedDevice;
use crate::rays::{self, Poll};
use crate::scene::meshes::ask_about_shadows;
use crate::warnings::Warnings;

/// Sunlit's side, in the render world.
#[derive(Resource)]
pub struct Bridge {
    renderer: Renderer,
    device: wgpu::Device,
    /// By the camera's entity in the main world, as are the pictures.
    views: EntityHashMap<View>,
    pub pictures: EntityHashMap<Picture>,
    ray_polls: Vec<Poll>,
}

/// A camera's frame, in buffers that both renderers know.
pub struct Picture {
    /// Colour, and then depth and motion as far as anything wants them.
    pub buffers: Vec<(SharedPixels, wgpu::Buffer)>,
    pub width: u32,
    /// Depth costs a ray a pixel, so it is traced only once something has needed it.
    pub needs_depth: bool,
}

impl Bridge {
    pub fn new(device: SharedDevice) -> Result<Self, String> {
        let mut renderer = Renderer::new(&device.sunlit).map_err(|error| error.to_string())?;
        renderer.set_propagates_transforms(false);
        Ok(Self { renderer, device: device.wgpu, views: default(), pictures: default(), ray_polls: Vec::new() })
    }

    fn draw(&mut self, world: &mut World, cameras: &[DrawnCamera]) -> Result<(), sunlit::Error> {
        let (mut old_views, mut old_pictures) = (std::mem::take(&mut self.views), std::mem::take(&mut self.pictures));
        if cameras.is_empty() {
            return Ok(());
        }
        // The frame in which Sunlit takes over waits for the whole world, so that nothing blinks.
        self.renderer.set_streams(!old_views.is_empty());
        let mut views: Vec<View> =
            cameras.iter().map(|camera| old_views.remove(&camera.entity).unwrap_or_default()).collect();
        for (view, camera) in views.iter_mut().zip(cameras) {
            view.settings = camera.settings;
            view.set_time(camera.time);
            view.settings.depth =
                camera.needs_motion || old_pictures.get(&camera.entity).is_none_or(|old| old.needs_depth);
        }
        self.renderer.draw_views(world, &mut views)?;

        for (mut view, camera) in views.into_iter().zip(cameras) {
            let formats = [PixelFormat::Radiance16, PixelFormat::Depth32, PixelFormat::Motion16];
            let formats = &formats[..1 + usize::from(view.settings.depth) + usize::from(camera.needs_motion)];
            let shared = self.renderer.share_pixels(&mut view, formats, camera.exposure)?;
            let needs_depth = old_pictures.get(&camera.entity).is_some_and(|old| old.needs_depth);
            let mut old = old_pictures.remove(&camera.entity).into_iter().flat_map(|picture| picture.buffers);
            let wrap = |pixels: SharedPixels| match old.next().filter(|(old, _)| old.raw() == pixels.raw()) {
                Some(wrapped) => wrapped,
                None => (pixels.clone(), wgpu_buffer(&self.device, pixels)),
            };
            let buffers = shared.into_iter().map(wrap).collect();
            self.pictures.insert(camera.entity, Picture { buffers, width: view.settings.size[0], needs_depth });
            self.views.insert(camera.entity, view);
        }
        Ok(())
    }
}

fn wgpu_buffer(device: &wgpu::Device, pixels: SharedPixels) -> wgpu::Buffer {
    let descriptor = wgpu::BufferDescriptor {
        label: Some("Sunlit's pixels"),
        size: pixels.size() as u64,
        usage: wgpu::BufferUsages::STORAGE,
        mapped_at_creation: false,
    };
    // SAFETY: the buffer is of this device, has this size and usage, and lives until wgpu calls back.
    unsafe {
        let buffer = wgpu::hal::vulkan::Buffer::from_raw_externally_owned(pixels.raw(), Box::new(move || drop(pixels)));
        device.create_buffer_from_hal::<Vulkan>(buffer, &descriptor)
    }
}

/// It is an exclusive system, so no other one uses the queue meanwhile.
pub fn draw(render_world: &mut World) {
    let Some(mut bridge) = render_world.remove_resource::<Bridge>() else { return };
    let has_device = *render_world.resource::<RenderDevice>().wgpu_device() == bridge.device;
    let goes_on = render_world.resource_scope(|render_world, mut world: Mut<'_, MainWorld>| {
        let outcome = match has_device {
            true => draw_frame(&mut bridge, &mut world),
            false => Err("Bevy has replaced its device".to_owned()),
        };
        ask_about_shadows(&mut world, render_world);
        outcome.map_err(|cause| world.resource_mut::<SunlitStatus>().fail(cause)).is_ok()
    });
    if goes_on {
        render_world.insert_resource(bridge);
    }
}

fn draw_frame(bridge: &mut Bridge, world: &mut World) -> Result<(), String> {
    let started = Instant::now();
    match world.resource_scope(|world, cameras: Mut<'_, Cameras>| bridge.draw(world, &cameras.drawn)) {
        Err(sunlit::Error::Gpu(error)) => return Err(error.to_string()),
        Err(error) => world.resource_mut::<Warnings>().give(format!("Sunlit cannot draw a frame: {error}")),
        Ok(()) => {}
    }
    rays::serve(&mut bridge.renderer, world, &mut bridge.ray_polls);

    let is_baking = world.resource::<crate::scene::environment::Sky>().is_baking();
    let mut status = world.resource_mut::<SunlitStatus>();
    status.draw_time = started.elapsed();
    status.is_streaming = is_baking || bridge.renderer.scene_stats().is_streaming;
    status.pass_times =
        bridge.views.values().flat_map(|view| view.pass_times().iter().chain(view.sharing_times())).copied().collect();
    Ok(())
}
