use std::time::{Duration, Instant};

use bevy::ecs::schedule::SingleThreadedExecutor;
use bevy::prelude::*;
use bevy::render::{RenderApp, RenderPlugin};

use crate::camera::{self, Cameras};
use crate::frame::{self, Bridge};
use crate::warnings::Warnings;
use crate::{SunlitRays, assets, composite, device, handover, scene};

/// Lets cameras with a [`SunlitCamera`](crate::SunlitCamera) be drawn by Sunlit. It may come before or after
/// `DefaultPlugins`.
///
/// It gives Bevy a Vulkan device that has Sunlit's features too. Where it cannot, it says why, and changes nothing.
#[derive(Default)]
pub struct SunlitPlugin;

/// Whether Sunlit can draw, and what it costs.
#[derive(Resource, Debug, Default)]
pub struct SunlitStatus {
    pub(crate) failure: Option<String>,
    pub(crate) is_streaming: bool,
    pub(crate) pass_times: Vec<sunlit::PassTime>,
    follow_time: Duration,
    pub(crate) draw_time: Duration,
}

impl SunlitStatus {
    /// Why Bevy draws every camera itself, if it does.
    pub fn failure(&self) -> Option<&str> {
        self.failure.as_deref()
    }

    /// Whether meshes, textures or pipelines are still on their way to the GPU.
    pub fn is_streaming(&self) -> bool {
        self.is_streaming
    }

    /// The GPU time of Sunlit's passes in a recent frame.
    pub fn pass_times(&self) -> &[sunlit::PassTime] {
        &self.pass_times
    }

    /// How long the plugin took on the CPU to follow the world's changes, in the last frame.
    pub fn follow_time(&self) -> Duration {
        self.follow_time
    }

    /// How long Sunlit took on the CPU to record that frame, with any wait for the GPU.
    pub fn draw_time(&self) -> Duration {
        self.draw_time
    }

    pub(crate) fn fail(&mut self, cause: String) {
        warn!("Sunlit is off, and Bevy draws the picture: {cause}");
        self.failure = Some(cause);
    }
}

impl Plugin for SunlitPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<SunlitRays>();
        if app.is_plugin_added::<RenderPlugin>() {
            attach(app);
        }
    }

    fn finish(&self, app: &mut App) {
        if !app.world().contains_resource::<SunlitStatus>() {
            attach(app);
        }
    }
}

/// Runs before any other plugin has seen Bevy's device.
fn attach(app: &mut App) {
    let mut status = SunlitStatus::default();
    match device::share(app).and_then(Bridge::new) {
        Ok(bridge) => add_systems(app, bridge),
        Err(cause) => status.fail(cause),
    }
    app.insert_resource(status).add_systems(Last, crate::rays::refuse_if_off);
}

fn add_systems(app: &mut App, bridge: Bridge) {
    assets::install(app);
    scene::install(app);
    app.init_resource::<Warnings>().init_resource::<Cameras>();
    // By now Bevy has worked out transforms and visibility, and it has not yet taken any asset's data.
    let follow = (scene::systems(), handover::hide_meshes, handover::skip_shadow_maps).chain_ignore_deferred();
    let is_followed = |stale: Res<scene::Stale>| stale.is_followed;
    let mut schedule = Schedule::default();
    schedule.add_systems(
        (camera::collect, note_use, assets::follow_events, follow.run_if(is_followed)).chain_ignore_deferred(),
    );
    // Most of these systems have nothing to do, and would spend longer waking threads.
    schedule.set_executor(SingleThreadedExecutor::new());
    app.add_systems(Last, move |world: &mut World| {
        let started = Instant::now();
        if world.resource::<SunlitStatus>().failure.is_none() {
            schedule.run(world);
        }
        world.resource_mut::<SunlitStatus>().follow_time = started.elapsed();
    });

    composite::install(app);
    app.sub_app_mut(RenderApp).insert_resource(bridge).add_systems(ExtractSchedule, frame::draw);
}

/// The world is followed from the first time that anything needs Sunlit.
fn note_use(cameras: Res<Cameras>, rays: Res<SunlitRays>, mut stale: ResMut<scene::Stale>) {
    stale.is_followed |= !cameras.drawn.is_empty() || rays.has_requests();
}
