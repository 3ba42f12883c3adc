use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{GeometryShader, PostShader};

/// How a ray is answered. Every mode gives the same picture on each.
///
/// ```no_run
/// # use sunlit::{prelude::*, *};
/// # let mut renderer = Renderer::new(&Gpu::new(&GpuOptions::default())?)?;
/// renderer.set_tracer(Some(Tracer::Compute))?;
/// # Ok::<(), sunlit::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Tracer {
    /// `VK_KHR_ray_tracing_pipeline`.
    Pipeline,
    /// `VK_KHR_ray_query`.
    Query,
    /// Sunlit's own BVHs, walked in a compute shader. Every device has it.
    Compute,
}

impl fmt::Display for Tracer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Pipeline => "pipeline",
            Self::Query => "query",
            Self::Compute => "compute",
        })
    }
}

/// A shader that traces rays and knows no tracer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Kernel {
    /// The `path` mode.
    Path,
    /// The noisy input of the `realtime` mode.
    Realtime,
    /// The `reflect` mode.
    Reflect,
    /// The shading of the `raster` mode.
    Raster,
    /// The ray walk benchmark.
    Walk,
    /// Gameplay rays.
    Rays,
    /// The light at points.
    LightMeter,
    /// The depth and the motion of each pixel.
    Depth,
}

/// A Vulkan shader stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum ShaderStage {
    Compute,
    Vertex,
    Fragment,
    RayGeneration,
    Miss,
    ClosestHit,
    AnyHit,
    Intersection,
    Callable,
}

/// One SPIR-V module. [`Module::source`] says which file each comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Module {
    Kernel(Kernel, Tracer),
    /// The callable shader of the custom material with this index.
    Callable(usize),
    /// The game's post effect with this index.
    Effect(usize),
    Miss,
    ClosestHit,
    AnyHit,
    SphereIntersection,
    AlbedoTables,
    Prefilter,
    Cull,
    VisibilityVertex,
    VisibilityFragment,
    Geometry(GeometryShader),
    Post(PostShader),
    LineVertex,
    LineFragment,
    OverlayVertex,
    OverlayFragment,
}

impl Module {
    /// Every module of a set with this many custom materials and post effects.
    pub fn all(materials: usize, effects: usize) -> Vec<Self> {
        let tracers = [Tracer::Pipeline, Tracer::Query, Tracer::Compute];
        let kernels = [
            Kernel::Path,
            Kernel::Realtime,
            Kernel::Reflect,
            Kernel::Raster,
            Kernel::Walk,
            Kernel::Rays,
            Kernel::LightMeter,
            Kernel::Depth,
        ];
        let mut all: Vec<Self> = (0..materials).map(Self::Callable).chain((0..effects).map(Self::Effect)).collect();
        all.extend(kernels.into_iter().flat_map(|kernel| tracers.map(|tracer| Self::Kernel(kernel, tracer))));
        all.extend([Self::Miss, Self::ClosestHit, Self::AnyHit, Self::SphereIntersection]);
        all.extend([Self::AlbedoTables, Self::Prefilter, Self::Cull, Self::VisibilityVertex, Self::VisibilityFragment]);
        all.extend(GeometryShader::ALL.map(Self::Geometry));
        all.extend(PostShader::ALL.map(Self::Post));
        all.extend([Self::LineVertex, Self::LineFragment, Self::OverlayVertex, Self::OverlayFragment]);
        all
    }

    /// Its file under `glsl/`, and the stage that it is compiled for.
    pub fn source(self) -> (&'static str, ShaderStage) {
        use ShaderStage as Stage;
        match self {
            Self::Kernel(kernel, tracer) => {
                let file = match kernel {
                    Kernel::Path => "path/path.glsl",
                    Kernel::Realtime => "realtime/trace.glsl",
                    Kernel::Reflect => "reflect/reflect.glsl",
                    Kernel::Raster => "raster/shade.glsl",
                    Kernel::Walk => "bench/walk.glsl",
                    Kernel::Rays => "gameplay/rays.glsl",
                    Kernel::LightMeter => "gameplay/light_meter.glsl",
                    Kernel::Depth => "post/depth.glsl",
                };
                (file, if tracer == Tracer::Pipeline { Stage::RayGeneration } else { Stage::Compute })
            }
            Self::Callable(_) => ("material/custom.rcall", Stage::Callable),
            Self::Effect(_) => ("post/effect.comp", Stage::Compute),
            Self::Miss => ("trace/miss.rmiss", Stage::Miss),
            Self::ClosestHit => ("trace/hit.rchit", Stage::ClosestHit),
            Self::AnyHit => ("trace/candidate.rahit", Stage::AnyHit),
            Self::SphereIntersection => ("trace/sphere.rint", Stage::Intersection),
            Self::AlbedoTables => ("bsdf/tables.comp", Stage::Compute),
            Self::Prefilter => ("light/prefilter.comp", Stage::Compute),
            Self::Cull => ("raster/cull.comp", Stage::Compute),
            Self::VisibilityVertex => ("raster/visibility.vert", Stage::Vertex),
            Self::VisibilityFragment => ("raster/visibility.frag", Stage::Fragment),
            Self::Geometry(shader) => (shader.file(), Stage::Compute),
            Self::Post(shader) => (shader.file(), Stage::Compute),
            Self::LineVertex => ("post/lines.vert", Stage::Vertex),
            Self::LineFragment => ("post/lines.frag", Stage::Fragment),
            Self::OverlayVertex => ("post/overlay.vert", Stage::Vertex),
            Self::OverlayFragment => ("post/overlay.frag", Stage::Fragment),
        }
    }

    /// The tracer that it is part of, if any.
    pub fn tracer(self) -> Option<Tracer> {
        match self {
            Self::Kernel(_, tracer) => Some(tracer),
            Self::Callable(_) | Self::Miss | Self::ClosestHit | Self::AnyHit | Self::SphereIntersection => {
                Some(Tracer::Pipeline)
            }
            _ => None,
        }
    }
}
