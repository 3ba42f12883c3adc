use bevy_ecs::world::World;
use sunlit_pipelines::Pipelines;
use sunlit_post::EffectChain;
use sunlit_shaders::layout;

use crate::{DebugLines, Error, Fade, Fog, Settings, Tracer, View, camera, changes};

/// The part of a view's frame that can be refused, worked out before anything is recorded.
#[derive(Clone, Copy)]
pub(crate) struct ViewSetup {
    pub settings: Settings,
    pub time: f64,
    pub tracer: Tracer,
    pub camera: layout::Camera,
    pub fog: layout::Fog,
    /// Whether its kernel can draw fog. It lags behind the settings while another kernel compiles.
    pub has_fog_kernel: bool,
    /// Whether anything reads its depth and motion.
    pub needs_depth: bool,
    /// Whether anything reads its normals, entities or outlines.
    pub needs_surfaces: bool,
    /// The width of the widest outline, or 0.
    pub outline_pixels: f32,
    pub has_texture: bool,
}

impl ViewSetup {
    pub fn new(
        world: &mut World,
        view: &View,
        tracer: Tracer,
        max_render_scale: f32,
        pipelines: &Pipelines,
    ) -> Result<Self, Error> {
        let settings = Settings { render_scale: view.settings.render_scale.min(max_render_scale), ..view.settings };
        let has_lines = world.get_resource::<DebugLines>().is_some_and(|lines| !lines.for_drawing().is_empty());
        let (reads_depth, reads_surfaces) = EffectChain::reads(&view.post_effects, pipelines);
        let outline_pixels = changes::outline_pixels(world);
        let needs_surfaces = reads_surfaces || outline_pixels > 0.0;
        Ok(Self {
            settings,
            time: view.time(),
            tracer,
            camera: camera::resolve(world, &settings)?,
            fog: layout::Fog {
                fade: settings.fade.map(Fade::encode).transpose()?.unwrap_or_default(),
                ..settings.fog.map(Fog::encode).transpose()?.unwrap_or_default()
            },
            has_fog_kernel: settings.fog.is_some() || settings.fade.is_some(),
            needs_depth: settings.depth || has_lines || reads_depth || needs_surfaces,
            needs_surfaces,
            outline_pixels,
            has_texture: view.texture.is_some(),
        })
    }
}
