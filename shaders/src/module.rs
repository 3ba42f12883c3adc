use std::fmt;

use crate::{SOURCES, Tracer};

/// The entry point that calls a game's post effect. It is compiled once for each effect.
const EFFECT_TEMPLATE: &str = "post/effect.comp";
/// The callable shader of a custom material. It is compiled once for each material.
const CALLABLE_TEMPLATE: &str = "material/custom.rcall";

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

impl ShaderStage {
    /// By the file's extension. `None` for an include.
    fn of(path: &str) -> Option<Self> {
        Some(match path.rsplit_once('.')?.1 {
            "comp" => Self::Compute,
            "vert" => Self::Vertex,
            "frag" => Self::Fragment,
            "rgen" => Self::RayGeneration,
            "rmiss" => Self::Miss,
            "rchit" => Self::ClosestHit,
            "rahit" => Self::AnyHit,
            "rint" => Self::Intersection,
            "rcall" => Self::Callable,
            _ => return None,
        })
    }
}

/// One SPIR-V module. Every file under `glsl/` that has a stage's extension is compiled, so no list names them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Module {
    /// Its file under `glsl/`.
    pub path: &'static str,
    /// Only for a kernel, which is an `.rgen` file. It is compiled once for each tracer.
    tracer: Option<Tracer>,
    /// Only for a template: the custom material or the post effect that it calls.
    index: Option<usize>,
}

impl Module {
    /// A shader that is compiled once.
    pub const fn new(path: &'static str) -> Self {
        Self { path, tracer: None, index: None }
    }

    /// A kernel: a ray generation shader on `pipeline`, and a compute shader on the other tracers.
    pub const fn kernel(path: &'static str, tracer: Tracer) -> Self {
        Self { tracer: Some(tracer), ..Self::new(path) }
    }

    /// The callable shader of the custom material with this index.
    pub const fn callable(index: usize) -> Self {
        Self { index: Some(index), ..Self::new(CALLABLE_TEMPLATE) }
    }

    /// The post effect with this index.
    pub const fn effect(index: usize) -> Self {
        Self { index: Some(index), ..Self::new(EFFECT_TEMPLATE) }
    }

    /// Every module of a set with this many custom materials and post effects.
    pub fn all(materials: usize, effects: usize) -> Vec<Self> {
        let mut all = Vec::new();
        for &(path, _) in SOURCES {
            match (path, ShaderStage::of(path)) {
                (_, None) => {}
                (CALLABLE_TEMPLATE, _) => all.extend((0..materials).map(Self::callable)),
                (EFFECT_TEMPLATE, _) => all.extend((0..effects).map(Self::effect)),
                (_, Some(ShaderStage::RayGeneration)) => {
                    all.extend([Tracer::Pipeline, Tracer::Query, Tracer::Compute].map(|on| Self::kernel(path, on)));
                }
                (_, Some(_)) => all.push(Self::new(path)),
            }
        }
        all
    }

    /// The stage that it is compiled for.
    pub fn stage(self) -> ShaderStage {
        match self.tracer {
            Some(Tracer::Query | Tracer::Compute) => ShaderStage::Compute,
            _ => ShaderStage::of(self.path).expect("a module's file has a stage's extension"),
        }
    }

    /// The tracer that it is part of, if any.
    pub fn tracer(self) -> Option<Tracer> {
        match self.stage() {
            ShaderStage::Compute | ShaderStage::Vertex | ShaderStage::Fragment => self.tracer,
            _ => Some(Tracer::Pipeline),
        }
    }

    /// The custom material that it calls, if it is a callable shader.
    pub fn material_index(self) -> Option<usize> {
        self.index.filter(|_| self.path == CALLABLE_TEMPLATE)
    }

    /// The post effect that it calls, if any.
    pub fn effect_index(self) -> Option<usize> {
        self.index.filter(|_| self.path == EFFECT_TEMPLATE)
    }
}

/// Its key in a shader set, and its name in messages.
impl fmt::Display for Module {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.tracer, self.index) {
            (Some(tracer), _) => write!(formatter, "{} on {tracer}", self.path),
            (None, Some(index)) => write!(formatter, "{} #{index}", self.path),
            (None, None) => formatter.write_str(self.path),
        }
    }
}
