//! Replaces the device that Bevy has opened by one with the same features and Sunlit's as well.

mod features;

use bevy::asset::AssetPlugin;
use bevy::prelude::*;
use bevy::render::renderer::{RenderAdapter, RenderAdapterInfo, RenderDevice, RenderInstance, RenderQueue};
use bevy::render::settings::{RenderCreation, RenderResources};
use bevy::render::{RenderApp, RenderPlugin};
use sunlit::{DeviceNeeds, Gpu, GpuOptions, ash};
use wgpu::hal::api::Vulkan;

/// One Vulkan device, as each renderer sees it.
pub struct SharedDevice {
    pub sunlit: Gpu,
    pub wgpu: wgpu::Device,
}

/// After an error, which says why, Bevy still has its own device.
pub fn share(app: &mut App) -> Result<SharedDevice, String> {
    let no_renderer = || "Bevy's renderer is not running".to_owned();
    let plugin = *app.get_added_plugins::<RenderPlugin>().first().ok_or_else(no_renderer)?;
    let synchronous_pipeline_compilation = plugin.synchronous_pipeline_compilation;
    let memory_hints = match &plugin.render_creation {
        RenderCreation::Automatic(settings) => settings.memory_hints.clone(),
        RenderCreation::Manual(_) => return Err("the game makes Bevy's device itself".into()),
    };
    // This hands out the device now. Bevy's own call then finds nothing left to do.
    RenderPlugin { synchronous_pipeline_compilation, ..default() }.finish(app);
    let world = app.get_sub_app(RenderApp).ok_or_else(no_renderer)?.world();

    let (old, adapter) = (world.resource::<RenderDevice>(), world.resource::<RenderAdapter>().clone());
    let descriptor = wgpu::DeviceDescriptor {
        required_features: old.features(),
        required_limits: old.limits(),
        // SAFETY: Bevy has enabled the same ones.
        experimental_features: unsafe { wgpu::ExperimentalFeatures::enabled() },
        memory_hints,
        ..default()
    };
    let (shared, queue) = open(&adapter, &descriptor)?;
    let resources = RenderResources(
        shared.wgpu.clone().into(),
        RenderQueue::new(queue),
        world.resource::<RenderAdapterInfo>().clone(),
        adapter,
        world.resource::<RenderInstance>().clone(),
    );
    install(app, RenderPlugin { render_creation: resources.into(), synchronous_pipeline_compilation, ..default() });
    Ok(shared)
}

fn open(adapter: &wgpu::Adapter, wanted: &wgpu::DeviceDescriptor<'_>) -> Result<(SharedDevice, wgpu::Queue), String> {
    let info = adapter.get_info();
    let failed = |error: &dyn std::error::Error| format!("{}: {error}", info.name);
    // SAFETY: nothing of the adapter is destroyed.
    let Some(hal) = (unsafe { adapter.as_hal::<Vulkan>() }) else {
        return Err(format!("it needs Vulkan 1.3, and Bevy runs {} on {}", info.name, info.backend));
    };
    let instance = hal.shared_instance();
    if instance.instance_api_version() < ash::vk::API_VERSION_1_3 {
        return Err("it needs Vulkan 1.3, and the system's Vulkan loader is older".into());
    }
    // SAFETY: wgpu asks for Vulkan 1.3 where the loader has it, and its instance lists its adapter.
    let needs = unsafe { DeviceNeeds::of(instance.raw_instance(), hal.raw_physical_device()) };
    let needs = needs.map_err(|error| error.to_string())?;
    let (raw, extensions) =
        features::create_device(&hal, wanted.required_features, &needs).map_err(|error| failed(&error))?;

    let (features, family) = (wanted.required_features, needs.queue_family());
    // SAFETY: the device has these extensions and features, and one queue of this family. wgpu destroys it.
    let (device, queue) = unsafe {
        let opened = hal
            .device_from_raw(
                raw.clone(),
                None,
                &extensions,
                features,
                &wanted.required_limits,
                &wanted.memory_hints,
                family,
                0,
            )
            .map_err(|error| failed(&error))?;
        adapter.create_device_from_hal::<Vulkan>(opened, wanted).map_err(|error| failed(&error))?
    };
    // SAFETY: the device has all of `needs`. Sunlit submits only while Bevy extracts, when neither of its worlds runs.
    // It keeps the device alive.
    let gpu = unsafe {
        let queue = raw.get_device_queue(family, 0);
        Gpu::from_vulkan(&GpuOptions::default(), instance.entry(), instance.raw_instance(), &raw, queue, &needs)
    };
    let gpu = gpu.map_err(|error| failed(&error))?;
    gpu.keep_alive(device.clone());
    Ok((SharedDevice { sunlit: gpu, wgpu: device }, queue))
}

/// Only a `RenderPlugin` can give the render world a device with its error handling, and an app can have just one. So
/// this one is built in a scratch app, and finishes on the game's render world.
fn install(app: &mut App, plugin: RenderPlugin) {
    let mut scratch = App::new();
    scratch.add_plugins(AssetPlugin { watch_for_changes_override: Some(false), ..default() });
    plugin.build(&mut scratch);
    scratch.insert_sub_app(RenderApp, app.remove_sub_app(RenderApp).expect("it has a renderer"));
    plugin.finish(&mut scratch);
    app.insert_sub_app(RenderApp, scratch.remove_sub_app(RenderApp).expect("it was just inserted"));

    let world = scratch.world_mut();
    app.insert_resource(world.resource::<RenderDevice>().clone());
    app.insert_resource(world.resource::<RenderQueue>().clone());
}
