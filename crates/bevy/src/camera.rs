//! Which cameras Sunlit draws, and how they see.

use std::time::Duration;

use bevy::camera::Exposure;
use bevy::camera::visibility::RenderLayers;
use bevy::core_pipeline::prepass::MotionVectorPrepass;
use bevy::prelude::*;
use sunlit::{Fade, Falloff, Mode, Quality, Settings, ToneMap};

use crate::scene::layers_of;
use crate::units::{linear, per_nit};
use crate::warnings::Warnings;

/// Has Sunlit draw what this 3D camera sees. Without it, the camera is Bevy's again.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[require(Camera3d)]
pub struct SunlitCamera {
    /// How light is traced. `Realtime` by default.
    pub mode: Mode,
    /// How many rays `Realtime` spends at most.
    pub quality: Quality,
    /// The largest fraction of the viewport's width and height that `Realtime` traces.
    pub render_scale: f32,
    /// `Realtime` lowers its scale and quality to stay within this. A sixtieth of a second by default.
    pub target_frame_time: Option<Duration>,
    /// The most bounces of a path. Unlimited by default, and 1 is direct light only.
    pub bounces: u32,
}

impl Default for SunlitCamera {
    fn default() -> Self {
        let Settings { mode, quality, render_scale, target_frame_time, bounces, .. } =
            sunlit::View::realtime().settings;
        Self { mode, quality, render_scale, target_frame_time, bounces }
    }
}

/// A camera that Sunlit draws in this frame.
pub struct DrawnCamera {
    pub entity: Entity,
    pub settings: Settings,
    pub time: f64,
    /// What Sunlit's radiance is multiplied by.
    pub exposure: f32,
    pub needs_motion: bool,
    order: isize,
}

#[derive(Resource)]
pub struct Cameras {
    /// In Bevy's order. All share the first one's environment, levels of detail and exposure of emissive materials.
    pub drawn: Vec<DrawnCamera>,
    /// All that any of them sees. This and `exposure` keep their values while there are none.
    pub layers: RenderLayers,
    pub exposure: f32,
    /// The entities that stand for them in Sunlit, whose rays may have to start somewhere else.
    eyes: Vec<Entity>,
}

impl Default for Cameras {
    fn default() -> Self {
        Self { drawn: Vec::new(), layers: RenderLayers::default(), exposure: 1.0, eyes: Vec::new() }
    }
}

pub fn collect(
    mut commands: Commands,
    mut cameras: ResMut<Cameras>,
    mut warnings: ResMut<Warnings>,
    query: Query<(
        NameOrEntity,
        &SunlitCamera,
        &Camera,
        &GlobalTransform,
        (Option<&Exposure>, Option<&RenderLayers>, Option<&DistanceFog>, Has<MotionVectorPrepass>),
    )>,
    time: Res<Time>,
) {
    let cameras = &mut *cameras;
    cameras.drawn.clear();
    let mut all_layers = RenderLayers::none();
    for (name, sunlit, camera, transform, (exposure, layers, fog, needs_motion)) in &query {
        let Some(size) = camera.physical_viewport_size().filter(|size| camera.is_active && size.min_element() > 0)
        else {
            continue;
        };
        let (lens, place) = match lens_of(camera.clip_from_view(), size.as_vec2(), transform) {
            Ok(lens) => lens,
            Err(cause) => {
                warnings.give(format!("Bevy draws the camera {name} itself, because {cause}"));
                continue;
            }
        };
        all_layers = all_layers.union(layers.unwrap_or_default());

        let index = cameras.drawn.len();
        if cameras.eyes.get(index).is_none_or(|&eye| commands.get_spawned_entity(eye).is_err()) {
            cameras.eyes.truncate(index);
            cameras.eyes.push(commands.spawn(lens).remove::<Transform>().id());
        }
        commands.entity(cameras.eyes[index]).insert((lens.with_layers(layers_of(layers)), place)).remove::<Transform>();

        let mut settings = Settings::default();
        (settings.size, settings.camera) = (size.into(), Some(cameras.eyes[index]));
        (settings.mode, settings.quality, settings.bounces) = (sunlit.mode, sunlit.quality, sunlit.bounces);
        (settings.render_scale, settings.target_frame_time) = (sunlit.render_scale, sunlit.target_frame_time);
        // Bevy supplies the background, and does the post-processing.
        settings.transparent = true;
        (settings.exposure, settings.tone_map) = (sunlit::Exposure::Manual(0.0), ToneMap::None);
        let exposure = exposure.map_or(1.0, |exposure| exposure.exposure() / per_nit());
        settings.fade = fog.map(|fog| fade_of(fog, exposure));
        let (time, order) = (time.elapsed_secs_f64(), camera.order);
        cameras.drawn.push(DrawnCamera { entity: name.entity, settings, time, exposure, needs_motion, order });
    }

    cameras.drawn.sort_by_key(|camera| camera.order);
    if let Some(first) = cameras.drawn.first() {
        (cameras.layers, cameras.exposure) = (all_layers, first.exposure);
    }
}

/// Bevy shows the fog's colour as it is, whatever the exposure.
fn fade_of(fog: &DistanceFog, exposure: f32) -> Fade {
    let falloff = match fog.falloff {
        FogFalloff::Linear { start, end } => Falloff::Linear { start, end },
        FogFalloff::Exponential { density } => {
            Falloff::Exponential { extinction: Vec3::splat(density), inscattering: Vec3::splat(density) }
        }
        FogFalloff::Atmospheric { extinction, inscattering } => Falloff::Exponential { extinction, inscattering },
        FogFalloff::ExponentialSquared { density } => Falloff::ExponentialSquared { density },
    };
    let mut fade = Fade::new(linear(fog.color) / exposure, falloff);
    fade.strength = fog.color.alpha();
    fade
}

/// The camera whose rays and depth agree with this projection, for a viewport of this `size`.
fn lens_of(
    clip_from_view: Mat4,
    size: Vec2,
    transform: &GlobalTransform,
) -> Result<(sunlit::Camera, GlobalTransform), &'static str> {
    let (scales, rotation, translation) = transform.to_scale_rotation_translation();
    if !(transform.affine().is_finite() && scales.x > 0.0 && scales.abs_diff_eq(Vec3::splat(scales.x), 1e-3 * scales.x))
    {
        return Err("its transform mirrors, is scaled unevenly, or is not finite");
    }
    let Mat4 { x_axis: x, y_axis: y, z_axis: z, w_axis: w } = clip_from_view;
    let is_square = x.x > 0.0 && y.y > 0.0 && (x.x * size.x / (y.y * size.y) - 1.0).abs() < 0.01;
    let is_upright = Vec4::new(x.z, y.z, z.x, z.y).abs().max_element() < 1e-5;
    if !(clip_from_view.is_finite() && is_square && is_upright) {
        return Err("its projection is stretched, off centre or oblique");
    }

    let (lens, start) = if w.w == 0.0 && z.z == 0.0 && w.z > 0.0 {
        let lens = sunlit::Camera::perspective(2.0 * y.y.recip().atan());
        (lens.with_clipping(scales.x * w.z, f32::INFINITY), Vec3::ZERO)
    } else if w.w == 1.0 && z.z > 0.0 {
        // Rays start at the centre of the near plane, which may lie behind the camera.
        let lens = sunlit::Camera::orthographic(2.0 * scales.x / y.y).with_clipping(0.0, scales.x / z.z);
        (lens, Vec3::new(-w.x / x.x, -w.y / y.y, (1.0 - w.z) / z.z))
    } else {
        return Err("its projection has another kind of depth than Bevy's own");
    };
    let translation = translation + rotation * (scales.x * start);
    Ok((lens, Transform { translation, rotation, scale: Vec3::ONE }.into()))
}
