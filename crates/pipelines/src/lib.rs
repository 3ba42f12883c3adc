//! Makes pipelines from a set of shaders when they are first needed, and keeps them until the shaders change.
//!
//! Internal to Sunlit.

mod program;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::thread::JoinHandle;

pub use program::{Built, DEPTH_FORMAT, DISPLAY_FORMAT, Program, VISIBILITY_FORMAT};
use sunlit_shaders::{Features, ShaderSet};
use sunlit_vulkan_core::{Device, Pipeline, Result};

/// A program, specialised to the features of a scene.
pub type Variant = (Program, Features);

/// The pipelines of one renderer.
pub struct Pipelines {
    device: Device,
    shaders: Arc<ShaderSet>,
    built: HashMap<Variant, Built>,
    used: HashSet<Variant>,
    preparing: Option<(Variant, JoinHandle<Result<Built>>)>,
}

impl Pipelines {
    /// Builds nothing yet.
    pub fn new(device: &Device, shaders: Arc<ShaderSet>) -> Self {
        Self { device: device.clone(), shaders, built: HashMap::new(), used: HashSet::new(), preparing: None }
    }

    /// The shaders in force.
    pub fn shaders(&self) -> &Arc<ShaderSet> {
        &self.shaders
    }

    /// The pipeline for `program`. The first call for a variant waits for the driver's compiler.
    pub fn get(&mut self, program: Program, features: Features) -> Result<Arc<Pipeline>> {
        let variant = (program, features);
        self.used.insert(variant);
        if self.preparing.as_ref().is_some_and(|(preparing, _)| *preparing == variant) {
            self.finish_preparing()?;
        }
        if let Some(built) = self.built.get(&variant) {
            return Ok(built.pipeline.clone());
        }
        let built = Built::new(&self.device, &self.shaders, variant)?;
        Ok(self.built.entry(variant).or_insert(built).pipeline.clone())
    }

    /// Whether [`get`](Self::get) would return at once. If not, another thread works on it, one variant at a time.
    pub fn prepare(&mut self, program: Program, features: Features) -> Result<bool> {
        if self.preparing.as_ref().is_some_and(|(_, thread)| thread.is_finished()) {
            self.finish_preparing()?;
        }
        let variant = (program, features);
        let is_built = self.built.contains_key(&variant);
        if !is_built && self.preparing.is_none() {
            let (device, shaders) = (self.device.clone(), self.shaders.clone());
            self.preparing = Some((variant, std::thread::spawn(move || Built::new(&device, &shaders, variant))));
        }
        Ok(is_built)
    }

    fn finish_preparing(&mut self) -> Result<()> {
        if let Some((variant, thread)) = self.preparing.take() {
            let built = thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
            if built.is_current(&self.shaders, variant) {
                self.built.insert(variant, built);
            }
        }
        Ok(())
    }

    /// The variants that were asked for since the last call.
    pub fn take_used(&mut self) -> HashSet<Variant> {
        std::mem::take(&mut self.used)
    }

    /// Switches to `shaders`, with any pipelines that were `prepared` from them. Those they leave alone are kept.
    ///
    /// Returns whether a pipeline that may have drawn is now out of date.
    pub fn replace(&mut self, shaders: Arc<ShaderSet>, prepared: Vec<(Variant, Built)>) -> bool {
        let outdates = self.built.iter().any(|(&variant, built)| !built.is_current(&shaders, variant));
        self.built.extend(prepared);
        self.built.retain(|&variant, built| built.is_current(&shaders, variant));
        self.shaders = shaders;
        outdates
    }
}

impl Drop for Pipelines {
    fn drop(&mut self) {
        // The thread holds the device, which must not be in use while the process exits.
        if let Some((_, thread)) = self.preparing.take() {
            let _ = thread.join();
        }
    }
}
