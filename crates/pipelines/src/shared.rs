use std::collections::HashSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use sunlit_shaders::ShaderSet;
use sunlit_vulkan_core::{Device, Result};

use crate::{Built, Variant};

/// Kernels have endless variants, and on lavapipe each holds up to some hundred megabytes.
const MAX_KERNELS: usize = 24;

/// The pipelines that the renderers of a device have asked for lately, so that the next one need not compile them.
#[derive(Clone)]
pub struct SharedPipelines {
    device: Device,
    /// The least recently wanted comes first.
    built: Arc<Mutex<Vec<(Variant, Built)>>>,
}

impl SharedPipelines {
    /// Empty. Clones share it.
    pub fn new(device: &Device) -> Self {
        Self { device: device.clone(), built: Arc::default() }
    }

    pub(crate) fn find(&self, shaders: &ShaderSet, variant: Variant) -> Option<Built> {
        let mut all = self.lock();
        let index = all.iter().position(|(held, built)| *held == variant && built.is_current(shaders, variant))?;
        all[index..].rotate_left(1);
        all.last().map(|(_, built)| built.clone())
    }

    /// Runs the driver's compiler where it has to, and holds no lock meanwhile.
    pub(crate) fn build_all(&self, shaders: &ShaderSet, variants: HashSet<Variant>) -> Result<Vec<(Variant, Built)>> {
        let built = Built::side_by_side(variants, |variant| self.find_or_build(shaders, variant))?;
        self.device.save_pipeline_cache();
        Ok(built)
    }

    fn find_or_build(&self, shaders: &ShaderSet, variant: Variant) -> Result<Built> {
        if let Some(built) = self.find(shaders, variant) {
            return Ok(built);
        }
        let built = Built::new(&self.device, shaders, variant)?;
        let mut all = self.lock();
        all.retain(|(held, _)| *held != variant);
        all.push((variant, built.clone()));
        let mut kernels = (0..all.len()).rev().filter(|&index| all[index].0.program.tracer().is_some());
        if let Some(oldest) = kernels.nth(MAX_KERNELS) {
            all.remove(oldest);
        }
        Ok(built)
    }

    fn lock(&self) -> MutexGuard<'_, Vec<(Variant, Built)>> {
        self.built.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
