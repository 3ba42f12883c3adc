use std::sync::Arc;
use std::time::Instant;

use ash::vk;
use sunlit_shaders::{Features, Kernel, Module, ShaderSet, Tracer};
use sunlit_vulkan_core::{Device, GraphicsDesc, HitGroup, Pipeline, RayPipelineDesc, Result};

use crate::Variant;

/// The instance, geometry and triangle at each pixel, and whether there is one.
pub const VISIBILITY_FORMAT: vk::Format = vk::Format::R32G32B32A32_UINT;
/// The rasterizer's reversed depth.
pub const DEPTH_FORMAT: vk::Format = vk::Format::D32_SFLOAT;
/// The finished picture. It holds encoded sRGB, but is not an sRGB format, since kernels cannot write those.
pub const DISPLAY_FORMAT: vk::Format = vk::Format::R8G8B8A8_UNORM;

const TILE: [u32; 2] = [8, 8];
/// A workgroup this large makes NVIDIA's compiler spend fewer registers on a thread, which pays in the longest kernel.
const LARGE_TILE: [u32; 2] = [32, 16];
const NVIDIA: u32 = 0x10de;

/// Something that can be made into a pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Program {
    /// A kernel on a tracer.
    Trace(Kernel, Tracer),
    /// A compute shader, with the size of its workgroup.
    Compute(Module, [u32; 2]),
    /// The rasterizer's pass.
    Visibility {
        /// Whether back faces are drawn.
        double_sided: bool,
    },
    /// Debug lines.
    Lines,
    /// The user interface.
    Overlay,
}

impl Program {
    /// Whether using it suggests that `other` is used no more. The kernels of the modes replace each other.
    pub fn takes_the_place_of(self, other: Self) -> bool {
        let job =
            |kernel: Kernel| matches!(kernel, Kernel::Rays | Kernel::LightMeter | Kernel::Depth).then_some(kernel);
        match (self, other) {
            (Self::Trace(kernel, _), Self::Trace(other, _)) => job(kernel) == job(other),
            _ => self == other,
        }
    }

    /// The modules that go into it.
    pub fn modules(self, shaders: &ShaderSet, features: Features) -> Vec<Module> {
        match self {
            Self::Trace(kernel, Tracer::Pipeline) => {
                let generation = Module::Kernel(kernel, Tracer::Pipeline);
                let stages = [generation, Module::Miss, Module::ClosestHit, Module::AnyHit, Module::SphereIntersection];
                let callables = if features.has(Features::CUSTOM_MATERIALS) { shaders.materials.len() } else { 0 };
                stages.into_iter().chain((0..callables).map(Module::Callable)).collect()
            }
            Self::Trace(kernel, tracer) => vec![Module::Kernel(kernel, tracer)],
            Self::Compute(module, _) => vec![module],
            Self::Visibility { .. } => vec![Module::VisibilityVertex, Module::VisibilityFragment],
            Self::Lines => vec![Module::LineVertex, Module::LineFragment],
            Self::Overlay => vec![Module::OverlayVertex, Module::OverlayFragment],
        }
    }
}

/// A pipeline that remembers what it was made from.
pub struct Built {
    pub(crate) pipeline: Arc<Pipeline>,
    source_hashes: Option<Vec<u64>>,
}

impl Built {
    /// Runs the driver's compiler, on any thread.
    pub fn new(device: &Device, shaders: &ShaderSet, variant: Variant) -> Result<Self> {
        let started = Instant::now();
        let pipeline = Arc::new(create(device, shaders, variant)?);
        tracing::debug!("built {variant:x?} in {:.0?}", started.elapsed());
        Ok(Self { pipeline, source_hashes: Self::source_hashes(shaders, variant) })
    }

    /// Changes whenever the variant's pipeline would. `None` for an effect that is gone.
    pub fn source_hashes(shaders: &ShaderSet, (program, features): Variant) -> Option<Vec<u64>> {
        program.modules(shaders, features).iter().map(|module| Some(shaders.modules.get(module)?.source_hash)).collect()
    }

    pub(crate) fn is_current(&self, shaders: &ShaderSet, variant: Variant) -> bool {
        self.source_hashes == Self::source_hashes(shaders, variant)
    }
}

fn create(device: &Device, shaders: &ShaderSet, (program, features): Variant) -> Result<Pipeline> {
    let modules = program.modules(shaders, features);
    let code: Vec<&[u32]> = modules.iter().map(|module| shaders.modules[module].spirv.as_slice()).collect();
    let (name, variant) = (&format!("{program:?}"), features.bits());
    let graphics = |color: vk::Format, depth: Option<vk::Format>, cull_back: bool| {
        let desc = GraphicsDesc {
            name,
            vertex: code[0],
            fragment: code[1],
            variant,
            color,
            depth,
            cull_back,
            blend: depth.is_none(),
        };
        Pipeline::graphics(device, &desc)
    };
    match program {
        Program::Trace(_, Tracer::Pipeline) => {
            let triangles = HitGroup { closest_hit: code[2], any_hit: code[3], intersection: None };
            // An instance's table offset picks its group: 0 for triangles, 1 for a sphere.
            let groups = [triangles, HitGroup { intersection: Some(code[4]), ..triangles }];
            let hit_groups = &groups[..if features.has(Features::SPHERES) { 2 } else { 1 }];
            let desc = RayPipelineDesc {
                name,
                generation: code[0],
                misses: &code[1..2],
                hit_groups,
                callables: &code[5..],
                variant,
            };
            Pipeline::ray_tracing(device, &desc)
        }
        Program::Trace(Kernel::Realtime, Tracer::Compute) if prefers_large_tiles(device) => {
            Pipeline::compute(device, name, code[0], variant, LARGE_TILE)
        }
        Program::Trace(..) => Pipeline::compute(device, name, code[0], variant, TILE),
        Program::Compute(_, workgroup) => Pipeline::compute(device, name, code[0], variant, workgroup),
        Program::Visibility { double_sided } => graphics(VISIBILITY_FORMAT, Some(DEPTH_FORMAT), !double_sided),
        Program::Lines | Program::Overlay => graphics(DISPLAY_FORMAT, None, false),
    }
}

fn prefers_large_tiles(device: &Device) -> bool {
    device.vendor() == NVIDIA && device.limits().max_compute_work_group_invocations >= LARGE_TILE[0] * LARGE_TILE[1]
}
