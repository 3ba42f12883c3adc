//! The technique behind each mode, and the pipelines that it needs.

use sunlit_lighting::{AirLight, AmbientGrid};
use sunlit_materials::CameraMedia;
use sunlit_pipelines::{Film, Variant};
use sunlit_post::DepthBuffer;
use sunlit_rasterizer::Rasterizer;
use sunlit_rt_renderer::{PathTracer, Realtime, WhittedTracer};
use sunlit_shaders::Features;
use sunlit_vulkan_core::{Device, Recorder, Result};

use crate::gpu_scene::particle_pipelines;
use crate::view_setup::ViewSetup;
use crate::{Aov, Mode, Settings};

/// A mode's images and history.
pub(crate) enum Technique {
    Path(PathTracer),
    Realtime(Box<Realtime>),
    Reflect(WhittedTracer),
    Raster(Box<Rasterizer>),
}

impl Technique {
    pub fn new(recorder: &mut Recorder, mode: Mode, size: [u32; 2]) -> Result<Self> {
        Ok(match mode {
            Mode::Path => Self::Path(PathTracer::new(recorder, size)?),
            Mode::Realtime => Self::Realtime(Box::new(Realtime::new(recorder, size)?)),
            Mode::Reflect => Self::Reflect(WhittedTracer::new(recorder, size)?),
            Mode::Raster => Self::Raster(Box::new(Rasterizer::new(recorder, size)?)),
        })
    }

    pub fn mode(&self) -> Mode {
        match self {
            Self::Path(_) => Mode::Path,
            Self::Realtime(_) => Mode::Realtime,
            Self::Reflect(_) => Mode::Reflect,
            Self::Raster(_) => Mode::Raster,
        }
    }

    pub fn film(&self) -> &Film {
        match self {
            Self::Path(path) => &path.film,
            Self::Realtime(realtime) => realtime.film(),
            Self::Reflect(reflect) => &reflect.film,
            Self::Raster(rasterizer) => &rasterizer.film,
        }
    }
}

/// The kernel that draws a view, specialised to the features of the `scene`.
pub(crate) fn kernel(device: &Device, view: &ViewSetup, scene: Features) -> Variant {
    let ViewSetup { settings, tracer, .. } = *view;
    // In the modes that a game ships, its first muzzle flash must not need a new kernel.
    let lamps = Features::LAMPS.when(settings.drawn_mode() != Mode::Path);
    let scene = scene | Features::FOREGROUND.when(view.camera.foreground != 0);
    if settings.aov.is_exact() {
        return DepthBuffer::kernel(tracer, scene);
    }
    let features = match settings.aov {
        Aov::Color => {
            scene | lamps | Features::FOG.when(view.has_fog_kernel) | Features::TRANSPARENT.when(settings.transparent)
        }
        _ => scene.of_surfaces() | scene.only(Features::DECALS) | Features::AOV,
    };
    // The samples of `path` filter textures themselves.
    let needs_anisotropy = features.has(Features::TEXTURES) && settings.drawn_mode() != Mode::Path;
    let features = features | Features::SHADER_ANISOTROPY.when(needs_anisotropy && !device.has_anisotropy());
    match settings.drawn_mode() {
        Mode::Path => PathTracer::kernel(device, tracer, features),
        Mode::Realtime => {
            let cache = Features::RADIANCE_CACHE.when(settings.bounces >= Settings::UNLIMITED_BOUNCES);
            Realtime::kernel(device, tracer, features | cache)
        }
        Mode::Reflect => WhittedTracer::kernel(tracer, features),
        Mode::Raster => Rasterizer::kernel(tracer, features),
    }
}

/// The kernel, and every other pipeline that the view needs with it.
pub(crate) fn pipelines(device: &Device, view: &ViewSetup, scene: Features) -> Vec<Variant> {
    let ViewSetup { settings, tracer, .. } = *view;
    let kernel = kernel(device, view, scene);
    let mut all = vec![kernel];
    all.extend(CameraMedia::kernel(tracer, kernel.features));
    all.extend(view.needs_depth.then(|| DepthBuffer::kernel(tracer, kernel.features)));
    all.extend(particle_pipelines(tracer, scene));
    if settings.drawn_mode() != Mode::Path {
        all.extend(AirLight::pipelines(tracer, kernel.features));
    }
    if settings.needs_ambient_light() {
        all.extend(AmbientGrid::pipelines(tracer, kernel.features));
    }
    match settings.drawn_mode() {
        Mode::Realtime => all.extend(Realtime::pipelines(device, tracer, kernel.features)),
        Mode::Raster => all.extend(Rasterizer::pipelines(kernel.features)),
        Mode::Path | Mode::Reflect => {}
    }
    all
}
