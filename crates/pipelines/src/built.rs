use std::panic::resume_unwind;
use std::sync::Arc;
use std::time::Instant;

use sunlit_shaders::{Features, Module, ShaderSet, Tracer};
use sunlit_vulkan_core::{Device, GraphicsDesc, HitGroup, Pipeline, RayPipelineDesc, Result, Stage};

use crate::{Graphics, Program, Variant};

/// A pipeline that remembers what it was made from.
#[derive(Clone)]
pub struct Built {
    /// The pipeline.
    pub pipeline: Arc<Pipeline>,
    source_hashes: Option<Vec<u64>>,
}

impl Built {
    /// Runs the driver's compiler, on any thread.
    pub fn new(device: &Device, shaders: &ShaderSet, variant: Variant) -> Result<Self> {
        let started = Instant::now();
        let modules = variant.modules(shaders);
        let name = modules[0].to_string();
        let spirv = |module: &Module| match shaders.get(*module) {
            Some(compiled) => compiled.spirv(),
            None => panic!("there is no shader {module}"),
        };
        let code: Vec<Vec<u32>> = modules.iter().map(spirv).collect();
        let stages: Vec<Stage<'_>> = code.iter().map(Vec::as_slice).collect();
        let pipeline = create(device, &name, &stages, variant)?;
        tracing::debug!("built {name} with {:x?} in {:.0?}", variant.features, started.elapsed());
        Ok(Self { pipeline: Arc::new(pipeline), source_hashes: Self::source_hashes(shaders, variant) })
    }

    /// Has `build` make each of `variants` on a thread of its own, since a driver compiles a kernel on one core.
    pub fn side_by_side(
        variants: impl IntoIterator<Item = Variant>,
        build: impl Fn(Variant) -> Result<Self> + Sync,
    ) -> Result<Vec<(Variant, Self)>> {
        let build = &build;
        std::thread::scope(|scope| {
            let start = |variant: Variant| scope.spawn(move || Ok((variant, build(variant)?)));
            let threads: Vec<_> = variants.into_iter().map(start).collect();
            threads.into_iter().map(|thread| thread.join().unwrap_or_else(|panic| resume_unwind(panic))).collect()
        })
    }

    /// Changes whenever the variant's pipeline would. `None` for an effect that is gone.
    pub fn source_hashes(shaders: &ShaderSet, variant: Variant) -> Option<Vec<u64>> {
        variant.modules(shaders).into_iter().map(|module| Some(shaders.get(module)?.source_hash)).collect()
    }

    pub(crate) fn is_current(&self, shaders: &ShaderSet, variant: Variant) -> bool {
        self.source_hashes == Self::source_hashes(shaders, variant)
    }
}

fn create(
    device: &Device,
    name: &str,
    stages: &[Stage<'_>],
    Variant { program, features }: Variant,
) -> Result<Pipeline> {
    let variant = features.bits();
    match program {
        Program::Launched { .. } if program.tracer() == Some(Tracer::Pipeline) => {
            let [generation, miss, closest_hit, any_hit, intersection, callables @ ..] = stages else {
                unreachable!("`Variant::modules` lists these stages");
            };
            // An instance's table offset picks its hit group: 0 for triangles, 1 for a sphere.
            let triangles = HitGroup { closest_hit, any_hit, intersection: None };
            let mut hit_groups = vec![triangles];
            if features.has(Features::SPHERES) {
                hit_groups.push(HitGroup { intersection: Some(intersection), ..triangles });
            }
            let desc =
                RayPipelineDesc { name, generation, misses: &[miss], hit_groups: &hit_groups, callables, variant };
            Pipeline::ray_tracing(device, &desc)
        }
        Program::Launched { workgroup, .. } => Pipeline::compute(device, name, stages[0], variant, workgroup),
        Program::Graphics(Graphics { color, depth, cull_back, blend, .. }) => {
            let desc =
                GraphicsDesc { name, vertex: stages[0], fragment: stages[1], variant, color, depth, cull_back, blend };
            Pipeline::graphics(device, &desc)
        }
    }
}
