use bevy_ecs::world::World;
use sunlit_shaders::layout;

use crate::{Error, Fog, Settings, Tracer, camera};

/// The part of a view's frame that can be refused, worked out before anything is recorded.
#[derive(Clone, Copy)]
pub(crate) struct ViewSetup {
    pub settings: Settings,
    pub tracer: Tracer,
    pub camera: layout::Camera,
    pub fog: layout::Fog,
    /// Whether its kernel can draw fog. It lags behind the settings while another kernel compiles.
    pub has_fog_kernel: bool,
    /// Whether anything reads its depth and motion.
    pub needs_depth: bool,
}

impl ViewSetup {
    pub fn new(world: &mut World, settings: &Settings, tracer: Tracer, needs_depth: bool) -> Result<Self, Error> {
        let camera = camera::resolve(world, settings)?;
        let fog = settings.fog.map(Fog::encode).transpose()?.unwrap_or_default();
        Ok(Self { settings: *settings, tracer, camera, fog, has_fog_kernel: settings.fog.is_some(), needs_depth })
    }
}
