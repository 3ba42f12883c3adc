use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::thread::JoinHandle;

use bytemuck::Pod;
use sunlit_shaders::ShaderSet;
use sunlit_vulkan_core::{Pipeline, Recorder, Result};

use crate::{Built, SharedPipelines, Variant};

/// The pipelines of one renderer. Each is kept until its shaders change.
pub struct Pipelines {
    shared: SharedPipelines,
    shaders: Arc<ShaderSet>,
    built: HashMap<Variant, Built>,
    used: HashSet<Variant>,
    compiling: Option<BackgroundCompile>,
}

struct BackgroundCompile {
    variants: HashSet<Variant>,
    thread: JoinHandle<Result<Vec<(Variant, Built)>>>,
}

impl Pipelines {
    /// Builds nothing yet.
    pub fn new(shared: SharedPipelines, shaders: Arc<ShaderSet>) -> Self {
        Self { shared, shaders, built: HashMap::new(), used: HashSet::new(), compiling: None }
    }

    /// The shaders in force.
    pub fn shaders(&self) -> &Arc<ShaderSet> {
        &self.shaders
    }

    /// The pipeline for `variant`. The device's first call for each waits for the driver's compiler.
    pub fn get(&mut self, variant: impl Into<Variant>) -> Result<Arc<Pipeline>> {
        let variant: Variant = variant.into();
        self.mark_used(variant);
        if let Some(built) = self.built.get(&variant) {
            return Ok(built.pipeline.clone());
        }
        self.build(&[variant])?;
        Ok(self.built[&variant].pipeline.clone())
    }

    /// Runs `variant` over at least `threads`, with `job` as its push constants.
    pub fn launch(
        &mut self,
        recorder: &mut Recorder,
        variant: impl Into<Variant>,
        job: &impl Pod,
        threads: [u32; 2],
    ) -> Result<()> {
        let pipeline = self.get(variant)?;
        recorder.launch(&pipeline, job, threads);
        Ok(())
    }

    /// Whether [`get`](Self::get) would return at once for all of `variants`. If not, another thread compiles them.
    pub fn prepare(&mut self, variants: &[Variant]) -> Result<bool> {
        if self.compiling.as_ref().is_some_and(|compile| compile.thread.is_finished()) {
            self.finish_compiling()?;
        }
        let missing = self.missing(variants);
        let is_ready = missing.is_empty();
        if !is_ready && self.compiling.is_none() {
            let (shared, shaders, wanted) = (self.shared.clone(), self.shaders.clone(), missing.clone());
            let compile = move || shared.build_all(&shaders, wanted);
            self.compiling = Some(BackgroundCompile { variants: missing, thread: std::thread::spawn(compile) });
        }
        Ok(is_ready)
    }

    /// Waits for all of `variants`, which is quicker than to [`get`](Self::get) them in turn.
    pub fn build(&mut self, variants: &[Variant]) -> Result<()> {
        let missing = self.missing(variants);
        if self.compiling.as_ref().is_some_and(|compile| !compile.variants.is_disjoint(&missing)) {
            self.finish_compiling()?;
        }
        if !missing.is_empty() {
            self.built.extend(self.shared.build_all(&self.shaders, missing)?);
        }
        Ok(())
    }

    /// Those that no renderer of the device has built.
    fn missing(&mut self, variants: &[Variant]) -> HashSet<Variant> {
        for &variant in variants {
            if !self.built.contains_key(&variant) {
                self.built.extend(self.shared.find(&self.shaders, variant).map(|built| (variant, built)));
            }
        }
        variants.iter().copied().filter(|variant| !self.built.contains_key(variant)).collect()
    }

    /// Whether another thread is compiling.
    pub fn is_compiling(&self) -> bool {
        self.compiling.as_ref().is_some_and(|compile| !compile.thread.is_finished())
    }

    fn finish_compiling(&mut self) -> Result<()> {
        let Some(BackgroundCompile { thread, .. }) = self.compiling.take() else { return Ok(()) };
        let pipelines = thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        for (variant, built) in pipelines {
            if built.is_current(&self.shaders, variant) {
                self.built.insert(variant, built);
            }
        }
        Ok(())
    }

    /// Counts `variant` as in use without launching it, as for a view that has converged.
    pub fn mark_used(&mut self, variant: Variant) {
        self.used.insert(variant);
    }

    /// The variants that were used since the last call.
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
        if let Some(compile) = self.compiling.take() {
            let _ = compile.thread.join();
        }
    }
}
