//! Compiles pipelines and submits nothing, so it works on a driver that only pretends to have a GPU.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use sunlit_pipelines::{Built, Program, Variant};
use sunlit_shaders::{Features, Module, ShaderSet, ShaderStage};
use sunlit_vulkan_core::{Device, DeviceOptions, StageStatistics};

use crate::view_setup::ViewSetup;
use crate::{Error, Gpu, GpuOptions, Mode, Settings, Tracer, technique};

/// A device with no pipeline cache.
pub struct Compiler {
    /// The device.
    pub gpu: Gpu,
    shaders: ShaderSet,
}

/// What it took to compile one pipeline.
pub struct CompileReport {
    /// Its first shader.
    pub name: String,
    /// The time on one thread.
    pub time: Duration,
    /// What the driver says of each stage.
    pub stages: Vec<StageStatistics>,
}

impl Compiler {
    /// Opens the device.
    pub fn new(options: &GpuOptions) -> Result<Self, Error> {
        let device = Device::new(&DeviceOptions { statistics: true, cache_folder: None, ..options.for_device() })?;
        Ok(Self { gpu: Gpu::adopt(device), shaders: ShaderSet::builtin()? })
    }

    /// What a first frame needs, for a plain scene of textured, glossy surfaces or for one with every feature.
    pub fn of_mode(&self, mode: Mode, tracer: Tracer, is_plain: bool) -> Vec<Variant> {
        let setup = ViewSetup {
            time: 0.0,
            settings: Settings { mode, ..Settings::default() },
            tracer,
            camera: Default::default(),
            fog: Default::default(),
            has_fog_kernel: !is_plain,
            needs_depth: true,
            needs_surfaces: false,
            outline_pixels: 0.0,
            has_texture: false,
        };
        let features = if is_plain { Features::TEXTURES | Features::SPECULAR } else { Features::of_any_scene() };
        technique::pipelines(&self.gpu.device, &setup, features)
    }

    /// A pipeline for each built-in shader that none of `done` has.
    pub fn others(&self, tracer: Tracer, done: &HashSet<Variant>) -> Vec<Variant> {
        let covered: HashSet<Module> = done.iter().flat_map(|variant| variant.modules(&self.shaders)).collect();
        let is_left = |module: &Module| {
            matches!(module.stage(), ShaderStage::Compute | ShaderStage::RayGeneration)
                && module.tracer().is_none_or(|own| own == tracer)
        };
        let modules = Module::all(self.shaders.materials.len(), self.shaders.effects.len()).into_iter().filter(is_left);
        let launched = modules.map(|module| Program::Launched { module, workgroup: Program::PIXEL_WORKGROUP });
        let all = launched.chain(sunlit_post::GRAPHICS_PROGRAMS.iter().copied()).map(Variant::from);
        all.filter(|variant| !covered.contains(&variant.modules(&self.shaders)[0])).collect()
    }

    /// Runs the driver's compiler.
    pub fn compile(&self, variant: Variant) -> Result<CompileReport, Error> {
        let started = Instant::now();
        let built = Built::new(&self.gpu.device, &self.shaders, variant)?;
        let time = started.elapsed();
        let name = variant.modules(&self.shaders)[0].path.to_owned();
        Ok(CompileReport { name, time, stages: built.pipeline.statistics()? })
    }
}

/// The name and the code of every built-in shader that a device without ray tracing runs.
pub fn compute_spirv() -> Result<Vec<(String, Vec<u32>)>, Error> {
    let shaders = ShaderSet::builtin()?;
    let modules = Module::all(shaders.materials.len(), shaders.effects.len()).into_iter();
    let portable = modules.filter(|module| module.tracer().is_none_or(|tracer| tracer == Tracer::Compute));
    Ok(portable.filter_map(|module| Some((module.to_string(), shaders.get(module)?.spirv()))).collect())
}
