use std::sync::Arc;
use std::time::Duration;

use bevy_ecs::resource::Resource;
use bevy_ecs::world::World;
use sunlit_pipelines::{Built, Pipelines, Variant};
use sunlit_shaders::{Kernel, ShaderSet};
use sunlit_vulkan_core::{Device, Recorder};

use crate::frame::Frame;
use crate::gpu_scene::{GpuScene, SyncOptions, SyncPolicy};
use crate::{Error, Gpu, Mode, Picture, Tracer, View};

/// Keeps a copy of a world on the GPU, and draws views of it.
///
/// Each frame costs what changed since the last. Handing it another world makes it start afresh.
///
/// ```no_run
/// # use sunlit::{prelude::*, *};
/// # let mut world = World::new();
/// let (mut renderer, mut view) = (Renderer::new(&Gpu::new(&GpuOptions::default())?)?, View::new([640, 360]));
/// world.spawn(Camera::default());
/// renderer.draw(&mut world, &mut view)?;
/// let picture = renderer.read(&mut view)?;
/// # Ok::<(), sunlit::Error>(())
/// ```
#[derive(Resource)]
pub struct Renderer {
    gpu: Gpu,
    pub(crate) pipelines: Pipelines,
    gpu_scene: Option<GpuScene>,
    tracer: Option<Tracer>,
    propagates_transforms: bool,
    budget: FrameBudget,
    streams: bool,
    /// Gameplay rays see the world as the last frame did: as far as it has streamed in, and at its time.
    pub(crate) has_streamed: bool,
    pub(crate) last_time: f32,
    #[cfg(feature = "hot-reload")]
    reloader: Option<crate::reload::Reloader>,
}

/// How much a frame that streams spends on new assets. It always takes at least one of each kind.
///
/// ```no_run
/// # use sunlit::{prelude::*, *};
/// # let mut renderer = Renderer::new(&Gpu::new(&GpuOptions::default())?)?;
/// let mut budget = FrameBudget::default();
/// budget.uploaded_bytes = 4 << 20;
/// renderer.set_frame_budget(budget);
/// # Ok::<(), sunlit::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FrameBudget {
    /// Bytes of meshes, textures and BVHs that are uploaded, and of structures that are compacted. 16 MiB by default.
    pub uploaded_bytes: usize,
    /// Triangles that the driver builds structures over. 500,000 by default.
    pub built_triangles: usize,
}

impl Default for FrameBudget {
    fn default() -> Self {
        Self { uploaded_bytes: 16 << 20, built_triangles: 500_000 }
    }
}

/// The scene that was last drawn.
///
/// ```no_run
/// # use sunlit::{prelude::*, *};
/// # let mut renderer = Renderer::new(&Gpu::new(&GpuOptions::default())?)?;
/// let shows_loading_screen = renderer.scene_stats().is_streaming;
/// # Ok::<(), sunlit::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SceneStats {
    /// Visible meshes and spheres.
    pub instances: u64,
    /// The triangles of every instance.
    pub triangles: u64,
    /// The memory of the acceleration structures of rigid meshes, with their copies of the triangles.
    pub tree_bytes: u64,
    /// Whether some of the world is still on its way to the GPU.
    pub is_streaming: bool,
    /// The CPU time of Bevy's transform propagation.
    pub propagation_time: Duration,
    /// The CPU time of the rest of catching up with the world.
    pub sync_time: Duration,
}

impl Renderer {
    /// A renderer on `gpu`, with the built-in shaders.
    pub fn new(gpu: &Gpu) -> Result<Self, Error> {
        Ok(Self {
            gpu: gpu.clone(),
            pipelines: Pipelines::new(&gpu.device, Arc::new(ShaderSet::builtin()?)),
            gpu_scene: None,
            tracer: None,
            propagates_transforms: true,
            budget: FrameBudget::default(),
            streams: false,
            has_streamed: false,
            last_time: 0.0,
            #[cfg(feature = "hot-reload")]
            reloader: None,
        })
    }

    /// The device that it draws on.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Forces a tracer, or with `None` lets the device decide. Changing to or from `compute` uploads the world again.
    pub fn set_tracer(&mut self, tracer: Option<Tracer>) -> Result<(), Error> {
        let info = self.gpu.info();
        if let Some(wanted) = tracer.filter(|wanted| !info.tracers.contains(wanted)) {
            return Err(Error::NoSuchTracer { device: info.name.clone(), wanted, offered: info.tracers.clone() });
        }
        self.tracer = tracer;
        Ok(())
    }

    /// The tracer that `mode` runs on.
    pub fn tracer(&self, mode: Mode) -> Tracer {
        self.tracer.unwrap_or_else(|| self.gpu.info().default_tracer(mode))
    }

    /// Sunlit derives `GlobalTransform` from `Transform` before each frame. Turn that off if the game does it.
    pub fn set_propagates_transforms(&mut self, propagates: bool) {
        self.propagates_transforms = propagates;
    }

    /// Makes [`draw`](Self::draw) stream new assets in, as [`present`](Self::present) always does, instead of waiting
    /// until it has the whole world. Automatic exposure then adapts by the clock.
    pub fn set_streams(&mut self, streams: bool) {
        self.streams = streams;
    }

    /// How fast assets stream in.
    pub fn set_frame_budget(&mut self, budget: FrameBudget) {
        self.budget = budget;
    }

    /// Takes the custom materials and post effects that `sunlit_shader_compiler::build_materials` compiled ahead of time.
    pub fn load_materials(&mut self, pack: &[u8]) -> Result<(), Error> {
        self.replace_shaders(Arc::new(ShaderSet::from_pack(pack)?), Vec::new(), true);
        Ok(())
    }

    /// Draws a frame of the whole world into `view`. It returns before the GPU has finished.
    pub fn draw(&mut self, world: &mut World, view: &mut View) -> Result<(), Error> {
        self.frame(world, view, self.streams)
    }

    /// Waits for the view's frames, and reads it back.
    pub fn read(&self, view: &mut View) -> Result<Picture, Error> {
        view.wait()?;
        let targets = view.targets_on(&self.gpu)?;
        Ok(Picture::read(&targets.radiance, &targets.display.image, &targets.rejected_samples)?)
    }

    /// Draws `view` afresh with exactly this many samples, and reads it back.
    pub fn render(&mut self, world: &mut World, view: &mut View, samples: u32) -> Result<Picture, Error> {
        let settings = view.settings;
        (view.settings.samples_per_frame, view.settings.most_samples) = (samples, samples);
        view.reset();
        let drawn = self.frame(world, view, false);
        view.settings = settings;
        drawn.and_then(|()| self.read(view))
    }

    /// The scene that was last drawn.
    pub fn scene_stats(&self) -> SceneStats {
        self.gpu_scene.as_ref().map(GpuScene::stats).unwrap_or_default()
    }

    pub(crate) fn frame(&mut self, world: &mut World, view: &mut View, streams: bool) -> Result<(), Error> {
        let ([width, height], limit) = (view.settings.size, self.gpu.device.limits().max_image_dimension2_d);
        if width.min(height) == 0 || width.max(height) > limit {
            return Err(Error::InvalidView(format!(
                "the view is {width}x{height}, but its sides must be from 1 to {limit}"
            )));
        }
        #[cfg(feature = "hot-reload")]
        self.apply_reloads();

        let (tracer, policy) = (self.tracer(view.settings.mode), self.policy(streams));
        (self.has_streamed, self.last_time) = (streams, view.settings.finite_time());
        self.with_scene(world, tracer, |device, pipelines, gpu_scene, world| {
            Frame { device, pipelines, gpu_scene, tracer, policy }.draw(world, view)
        })
    }

    /// Stands in for a frame that nothing shows. Transforms still propagate, and what was dropped is freed.
    pub(crate) fn follow(&mut self, world: &mut World, streams: bool) -> Result<(), Error> {
        let (tracer, policy) = (self.tracer(Mode::Path), self.policy(streams));
        self.has_streamed = streams;
        self.with_scene(world, tracer, |device, pipelines, gpu_scene, world| {
            let mut recorder = Recorder::new(device)?;
            let options = SyncOptions { policy, program: &|scene| (Kernel::Path, tracer, scene), view: None };
            gpu_scene.sync(&mut recorder, pipelines, world, options)?;
            // No view paces these submissions.
            Ok(recorder.submit()?.wait().map(drop)?)
        })
    }

    pub(crate) fn policy(&self, streams: bool) -> SyncPolicy {
        SyncPolicy { propagates_transforms: self.propagates_transforms, budget: streams.then_some(self.budget) }
    }

    /// Lends `work` the mirror of `world`, which is made if need be.
    pub(crate) fn with_scene<T>(
        &mut self,
        world: &mut World,
        tracer: Tracer,
        work: impl FnOnce(&Device, &mut Pipelines, &mut GpuScene, &mut World) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let mut gpu_scene = match self.gpu_scene.take().filter(|gpu_scene| gpu_scene.serves(world, tracer)) {
            Some(gpu_scene) => gpu_scene,
            None => GpuScene::new(&self.gpu.device, world, tracer)?,
        };
        let result = work(&self.gpu.device, &mut self.pipelines, &mut gpu_scene, world);
        // After a failure on the GPU, nobody knows which uploads happened. The next frame copies the world again.
        if !matches!(result, Err(Error::Gpu(_))) {
            self.gpu_scene.insert(gpu_scene).stream_on(&self.gpu.device);
        }
        result
    }

    fn replace_shaders(&mut self, shaders: Arc<ShaderSet>, prepared: Vec<(Variant, Built)>, is_new_edit: bool) {
        // The rest of an edit matters too if the game has changed its mode or tracer while that was compiling.
        let restarts = self.pipelines.replace(shaders, prepared) || is_new_edit;
        if let Some(gpu_scene) = self.gpu_scene.as_mut().filter(|_| restarts) {
            gpu_scene.forget_shader_results();
        }
    }
}

#[cfg(feature = "hot-reload")]
impl Renderer {
    /// Compiles the shaders that `options` names, and from then on recompiles them in the background when saved.
    ///
    /// It fails only if a folder cannot be watched. A shader that does not compile shows in
    /// [`shader_error`](Self::shader_error), now or later, while the last good shaders go on drawing.
    pub fn watch_shaders(&mut self, options: &crate::HotReload) -> Result<(), Error> {
        self.reloader =
            Some(crate::reload::Reloader::start(&self.gpu.device, self.pipelines.shaders().clone(), options)?);
        self.apply_reloads();
        Ok(())
    }

    /// Why the shaders as last saved do not compile, with file and line. It is up to date as of the last frame.
    pub fn shader_error(&self) -> Option<&str> {
        self.reloader.as_ref()?.error.as_deref()
    }

    /// How many edits have been taken up.
    pub fn shader_reloads(&self) -> u64 {
        self.reloader.as_ref().map_or(0, |reloader| reloader.reloads)
    }

    fn apply_reloads(&mut self) {
        let Some(reloader) = &mut self.reloader else { return };
        for update in reloader.poll(self.pipelines.take_used()) {
            self.replace_shaders(update.shaders, update.prepared, update.is_new_edit);
        }
    }
}
