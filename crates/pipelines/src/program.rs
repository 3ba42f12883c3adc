use sunlit_shaders::{Features, Module, ShaderSet, Tracer};
use sunlit_vulkan_core::Format;

/// The shaders and the state of a pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Program {
    /// A compute shader, or a kernel on any tracer.
    Launched {
        /// The shader.
        module: Module,
        /// Threads across and down. A ray generation shader has no workgroup.
        workgroup: [u32; 2],
    },
    /// A vertex and a fragment shader.
    Graphics(Graphics),
}

/// A program that draws triangles into one colour image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Graphics {
    /// The vertex shader's path under `glsl/`.
    pub vertex: &'static str,
    /// The fragment shader's.
    pub fragment: &'static str,
    /// The colour image's format.
    pub color: Format,
    /// With a format, depth is tested and written.
    pub depth: Option<Format>,
    /// Whether back faces are dropped.
    pub cull_back: bool,
    /// Whether the output is blended as premultiplied alpha.
    pub blend: bool,
}

impl Program {
    /// The workgroup of a pass with a thread for each pixel.
    pub const PIXEL_WORKGROUP: [u32; 2] = [8, 8];

    /// The compute shader at this path under `glsl/`.
    pub const fn compute(path: &'static str, workgroup: [u32; 2]) -> Self {
        Self::Launched { module: Module::new(path), workgroup }
    }

    /// A compute shader with a thread for each pixel.
    pub const fn per_pixel(path: &'static str) -> Self {
        Self::compute(path, Self::PIXEL_WORKGROUP)
    }

    /// The kernel at this path under `glsl/`, on `tracer`.
    pub const fn kernel(path: &'static str, tracer: Tracer) -> Self {
        Self::Launched { module: Module::kernel(path, tracer), workgroup: Self::PIXEL_WORKGROUP }
    }

    /// Specialises it to a scene.
    pub const fn with(self, features: Features) -> Variant {
        Variant { program: self, features }
    }

    /// The tracer that it runs on, if it is a kernel.
    pub fn tracer(self) -> Option<Tracer> {
        match self {
            Self::Launched { module, .. } => module.tracer(),
            Self::Graphics(_) => None,
        }
    }
}

/// A program, specialised to the features of a scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variant {
    /// The shaders and the state.
    pub program: Program,
    /// Specialisation constant 0.
    pub features: Features,
}

impl From<Program> for Variant {
    fn from(program: Program) -> Self {
        program.with(Features::NONE)
    }
}

/// The stages that every ray tracing pipeline has after its ray generation shader.
const TRACING_STAGES: [&str; 4] = ["trace/miss.rmiss", "trace/hit.rchit", "trace/candidate.rahit", "trace/sphere.rint"];

impl Variant {
    /// The modules that go into it. For a ray tracing pipeline these are ray generation, miss, closest hit, any hit and
    /// intersection, and then the callables.
    pub fn modules(self, shaders: &ShaderSet) -> Vec<Module> {
        match self.program {
            Program::Launched { module, .. } if module.tracer() == Some(Tracer::Pipeline) => {
                let mut modules = vec![module];
                modules.extend(TRACING_STAGES.map(Module::new));
                if self.features.has(Features::CUSTOM_MATERIALS) {
                    modules.extend((0..shaders.materials.len()).map(Module::callable));
                }
                modules
            }
            Program::Launched { module, .. } => vec![module],
            Program::Graphics(graphics) => vec![Module::new(graphics.vertex), Module::new(graphics.fragment)],
        }
    }
}
