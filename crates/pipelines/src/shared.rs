use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use sunlit_shaders::ShaderSet;
use sunlit_vulkan_core::{Device, Result};

use crate::{Built, Variant};

/// The last pipeline of each variant that any renderer of a device has built, so that the next one need not compile it.
#[derive(Clone)]
pub struct SharedPipelines {
    device: Device,
    built: Arc<Mutex<HashMap<Variant, Built>>>,
}

impl SharedPipelines {
    /// Empty. Clones share it.
    pub fn new(device: &Device) -> Self {
        Self { device: device.clone(), built: Arc::default() }
    }

    pub(crate) fn find(&self, shaders: &ShaderSet, variant: Variant) -> Option<Built> {
        self.lock().get(&variant).filter(|built| built.is_current(shaders, variant)).cloned()
    }

    /// Runs the driver's compiler if it has to, and holds no lock meanwhile.
    pub(crate) fn find_or_build(&self, shaders: &ShaderSet, variant: Variant) -> Result<Built> {
        if let Some(built) = self.find(shaders, variant) {
            return Ok(built);
        }
        let built = Built::new(&self.device, shaders, variant)?;
        self.lock().insert(variant, built.clone());
        Ok(built)
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<Variant, Built>> {
        self.built.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
