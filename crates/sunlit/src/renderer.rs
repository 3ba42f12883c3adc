use std::sync::Arc;

use bevy_ecs::resource::Resource;
use bevy_ecs::world::World;
use sunlit_materials::TextureLoad;
use sunlit_pipelines::{Built, Pipelines, Variant};
use sunlit_shaders::{Features, ShaderSet};
use sunlit_vulkan_core::{Device, Recorder};

use crate::frame::Frame;
use crate::gpu_scene::{GpuScene, ParticleView, UpdateOptions, Viewer};
use crate::memory_pressure::{Demand, MemoryPressure};
use crate::view_setup::ViewSetup;
use crate::{
    DebugLines, Error, FrameBudget, Gpu, GpuError, Mode, Picture, SceneStats, Tracer, View, technique, view_textures,
};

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
    pressure: MemoryPressure,
    /// That of the last scene that a failure took with it.
    lost_textures: TextureLoad,
    /// Gameplay rays see the world as the last frame did: as far as it has streamed in, and at its time.
    pub(crate) has_streamed: bool,
    pub(crate) last_time: f64,
    #[cfg(feature = "hot-reload")]
    reloader: Option<crate::reload::Reloader>,
}

/// What [`Renderer::with_scene`] lends.
pub(crate) struct SceneAccess<'a> {
    pub device: &'a Device,
    pub pipelines: &'a mut Pipelines,
    pub scene: &'a mut GpuScene,
    /// That of the last frame, if it streamed.
    pub budget: Option<FrameBudget>,
}

impl Renderer {
    /// A renderer on `gpu`, with the built-in shaders.
    pub fn new(gpu: &Gpu) -> Result<Self, Error> {
        Ok(Self {
            gpu: gpu.clone(),
            pipelines: Pipelines::new(gpu.pipelines.clone(), Arc::new(ShaderSet::builtin()?)),
            gpu_scene: None,
            tracer: None,
            propagates_transforms: true,
            budget: FrameBudget::default(),
            streams: false,
            pressure: MemoryPressure::default(),
            lost_textures: TextureLoad::default(),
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

    /// The tracer that it runs on.
    pub fn tracer(&self) -> Tracer {
        self.tracer.unwrap_or_else(|| self.gpu.info().default_tracer())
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
    ///
    /// Shaders are trusted code: one can read or write any of the GPU's memory that this process has, or hang the GPU.
    /// Never load a pack from someone you would not take a program from.
    pub fn load_materials(&mut self, pack: &[u8]) -> Result<(), Error> {
        self.replace_shaders(Arc::new(ShaderSet::from_pack(pack)?), Vec::new(), true);
        Ok(())
    }

    /// Draws a frame of the whole world into `view`. It returns before the GPU has finished.
    pub fn draw(&mut self, world: &mut World, view: &mut View) -> Result<(), Error> {
        self.draw_views(world, [view])
    }

    /// The same for several views. The scene is updated once for all of them, within one [`FrameBudget`].
    pub fn draw_views<'a>(
        &mut self,
        world: &mut World,
        views: impl IntoIterator<Item = &'a mut View>,
    ) -> Result<(), Error> {
        self.frame(world, &mut views.into_iter().collect::<Vec<_>>(), self.streams)
    }

    /// Waits for the view's frames, and reads it back.
    pub fn read(&self, view: &mut View) -> Result<Picture, Error> {
        view.wait()?;
        Ok(Picture::read(view.targets_on(&self.gpu)?)?)
    }

    /// Draws `view` afresh with exactly this many samples, and reads it back.
    pub fn render(&mut self, world: &mut World, view: &mut View, samples: u32) -> Result<Picture, Error> {
        let settings = view.settings;
        view.settings.samples_per_frame = samples;
        view.settings.most_samples = samples;
        view.reset();
        let drawn = self.frame(world, &mut [&mut *view], false);
        view.settings = settings;
        drawn?;
        // On an integrated GPU, the copy that is read back takes from the same budget.
        self.read(view).or_else(|error| {
            self.make_room(error, &mut [&mut *view])?;
            self.render(world, view, samples)
        })
    }

    /// The scene that was last drawn.
    pub fn scene_stats(&self) -> SceneStats {
        let stats = self.gpu_scene.as_ref().map(GpuScene::stats).unwrap_or_default();
        SceneStats { is_streaming: stats.is_streaming || self.pipelines.is_compiling(), ..stats }
    }

    pub(crate) fn scene_features(&self) -> Features {
        self.gpu_scene.as_ref().map(GpuScene::features).unwrap_or_default()
    }

    /// Updates the scene once, and then draws each view. With no view, the world is still followed.
    pub(crate) fn frame(&mut self, world: &mut World, views: &mut [&mut View], streams: bool) -> Result<(), Error> {
        let mut of_world = views.first().map(|first| view_textures::take(world, first)).unwrap_or_default();
        let all = views.iter_mut().map(|view| &mut **view).chain(of_world.iter_mut().map(|(_, view, _)| view));
        let drawn = self.draw_within_budget(world, &mut all.collect::<Vec<_>>(), streams);
        view_textures::put_back(world, of_world);
        drawn
    }

    fn draw_within_budget(&mut self, world: &mut World, views: &mut [&mut View], streams: bool) -> Result<(), Error> {
        while let Err(error) = self.draw_all(world, views.iter_mut().map(|view| &mut **view).collect(), streams) {
            self.make_room(error, views)?;
        }
        if self.pressure.is_due() {
            let memory = self.gpu.device.memory_use();
            if memory.used > memory.budget || self.pressure.is_tight() {
                self.pressure.check(memory, self.demand(views));
            }
        }
        Ok(())
    }

    /// Frees everything for another try within tighter limits, or else returns the `error`.
    fn make_room(&mut self, error: Error, views: &mut [&mut View]) -> Result<(), Error> {
        let device = &self.gpu.device;
        let is_over_budget = matches!(error, Error::Gpu(GpuError::OutOfMemory(_))) && device.take_overrun();
        if !is_over_budget || !self.pressure.tighten(device.memory_use().budget, self.demand(views)) {
            return Err(error);
        }
        self.gpu_scene = None;
        for view in views {
            view.targets = None;
        }
        Ok(device.finish()?)
    }

    fn demand(&self, views: &[&mut View]) -> Demand {
        let realtime = views.iter().filter(|view| view.settings.drawn_mode() == Mode::Realtime);
        Demand {
            textures: self.gpu_scene.as_ref().map_or(self.lost_textures, GpuScene::texture_load),
            render_scale: realtime.map(|view| view.settings.render_scale.min(1.0)).fold(0.0, f32::max),
            is_streaming: self.gpu_scene.as_ref().is_some_and(|scene| scene.stats().is_streaming),
        }
    }

    fn draw_all(&mut self, world: &mut World, mut views: Vec<&mut View>, streams: bool) -> Result<(), Error> {
        for view in &views {
            self.check_size(view)?;
            view_textures::fit_texture(view)?;
        }
        #[cfg(feature = "egui")]
        let canvases: Vec<&mut View> = views.extract_if(.., |view| view.canvas.is_some()).collect();
        #[cfg(feature = "hot-reload")]
        self.apply_reloads();
        self.has_streamed = streams;
        if let Some(view) = views.last() {
            self.last_time = view.time();
        }
        let is_paused = views.first_mut().is_some_and(|view| {
            let time = view.time();
            std::mem::replace(&mut view.last_time, time) == time
        });
        let tracer = self.tracer();
        let max_scale = self.pressure.limits().render_scale;
        self.with_scene(world, |SceneAccess { device, pipelines, scene, budget }, world| {
            let set_up = |view: &&mut View| ViewSetup::new(world, view, tracer, max_scale, pipelines);
            let setups: Result<Vec<ViewSetup>, Error> = views.iter().map(set_up).collect();
            let shown: &[ViewSetup] = setups.as_deref().unwrap_or_default();

            let needs = |features: Features| {
                shown.iter().flat_map(|view| technique::pipelines(device, view, features)).collect()
            };
            let needs_exact_textures = shown.iter().any(|view| view.settings.mode == Mode::Path);
            let viewer = shown.first().map(|view| Viewer {
                first: ParticleView { camera: view.camera, size: view.settings.size, time: view.time, is_paused },
                tracer: view.tracer,
                needs_exact_textures,
                pipelines: &needs,
            });
            let mut recorder = Recorder::new(device)?;
            scene.update(&mut recorder, pipelines, world, UpdateOptions { budget, viewer })?;
            #[cfg(feature = "egui")]
            for view in canvases {
                crate::canvas::draw(&mut recorder, pipelines, scene, view)?;
            }
            if shown.is_empty() {
                // No view paces this submission.
                recorder.submit()?.wait()?;
                return setups.map(drop);
            }

            let lines = world.get_resource::<DebugLines>().map_or(&[][..], DebugLines::for_drawing);
            let mut frame = Frame { pipelines, scene, lines, is_live: streams };
            // The first view continues the scene's recording, so its pass times include the update.
            let mut first = Some(recorder);
            let mut in_order: Vec<(&mut &mut View, &ViewSetup)> = views.iter_mut().zip(shown).collect();
            in_order.sort_by_key(|(_, setup)| !setup.has_texture);
            for (view, setup) in in_order {
                let setup = frame.without_waiting(device, view, *setup)?;
                frame.draw(first.take().map_or_else(|| Recorder::new(device), Ok)?, view, &setup)?;
            }
            Ok(())
        })
    }

    fn check_size(&self, view: &View) -> Result<(), Error> {
        let [width, height] = view.settings.size;
        let limit = self.gpu.device.limits().max_image_dimension2_d;
        if width.min(height) == 0 || width.max(height) > limit {
            return Err(Error::InvalidView(format!(
                "the view is {width}x{height}, but its sides must be from 1 to {limit}"
            )));
        }
        Ok(())
    }

    /// Propagates transforms, and lends `work` the GPU scene of `world`, which is made if need be.
    ///
    /// Once `work` has updated the scene, it must submit that recording unless the GPU fails.
    pub(crate) fn with_scene<T>(
        &mut self,
        world: &mut World,
        work: impl FnOnce(SceneAccess<'_>, &mut World) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let (device, tracer) = (&self.gpu.device, self.tracer());
        let mut scene = match self.gpu_scene.take().filter(|scene| scene.serves(world, tracer)) {
            Some(scene) => scene,
            None => GpuScene::new(device, world, tracer)?,
        };
        scene.propagate_transforms(world, self.propagates_transforms);
        scene.set_max_texture_side(self.pressure.limits().texture_side);
        let budget = self.has_streamed.then_some(self.budget);
        let result = work(SceneAccess { device, pipelines: &mut self.pipelines, scene: &mut scene, budget }, world);
        // After a failure on the GPU, nobody knows which uploads happened. The next frame copies the world again.
        if matches!(result, Err(Error::Gpu(_))) {
            self.lost_textures = scene.texture_load();
        } else {
            scene.start_uploads(device);
            self.gpu_scene = Some(scene);
        }
        result
    }

    /// Goes on on another device, with the same shaders and settings.
    #[cfg(feature = "window")]
    pub(crate) fn move_to(&mut self, gpu: &Gpu) -> Result<(), Error> {
        self.gpu_scene = None;
        self.pipelines = Pipelines::new(gpu.pipelines.clone(), self.pipelines.shaders().clone());
        self.gpu = gpu.clone();
        #[cfg(feature = "hot-reload")]
        if let Some(options) = self.reloader.take().map(|reloader| reloader.options.clone()) {
            self.watch_shaders(&options)?;
        }
        self.set_tracer(self.tracer)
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
    ///
    /// Shaders are trusted code, as for [`load_materials`](Self::load_materials): watch only folders that you control.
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
