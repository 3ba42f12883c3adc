use std::sync::Arc;

use bevy_ecs::world::World;
use sunlit_pipelines::{Built, Pipelines, Variant};
use sunlit_shaders::ShaderSet;
use sunlit_vulkan_core::Swapchain;

use crate::frame::Frame;
use crate::mirror::{Mirror, SyncPolicy};
use crate::{Error, Gpu, Mode, Picture, Surface, Tracer, View};

/// Keeps a copy of a world on the GPU, and draws views of it.
///
/// Each frame costs what changed since the last. Handing it another world makes it start afresh.
pub struct Renderer {
    gpu: Gpu,
    pipelines: Pipelines,
    mirror: Option<Mirror>,
    tracer: Option<Tracer>,
    propagates_transforms: bool,
    #[cfg(feature = "hot-reload")]
    reloader: Option<crate::reload::Reloader>,
}

/// The size of the scene that was last drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SceneStats {
    /// Visible meshes and spheres.
    pub instances: u64,
    /// The triangles of every instance.
    pub triangles: u64,
}

impl Renderer {
    /// A renderer on `gpu`, with the built-in shaders.
    pub fn new(gpu: &Gpu) -> Result<Self, Error> {
        Ok(Self {
            gpu: gpu.clone(),
            pipelines: Pipelines::new(&gpu.device, Arc::new(ShaderSet::builtin()?)),
            mirror: None,
            tracer: None,
            propagates_transforms: true,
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

    /// Takes the custom materials that `sunlit_shader_compiler::build_materials` compiled ahead of time.
    pub fn load_materials(&mut self, pack: &[u8]) -> Result<(), Error> {
        self.replace_shaders(Arc::new(ShaderSet::from_pack(pack)?), Vec::new(), true);
        Ok(())
    }

    /// Draws a frame and shows it. Returns false, and draws nothing, while the view or the window has no area.
    ///
    /// It does not wait for `compute` to build a new mesh's tree: the mesh appears when that is done.
    pub fn present(&mut self, world: &mut World, view: &mut View, surface: &mut Surface) -> Result<bool, Error> {
        if view.settings.size.contains(&0) {
            return Ok(false);
        }
        self.frame(world, view, Some(&mut surface.0))
    }

    /// Draws a frame of the whole world into `view`. It returns before the GPU has finished.
    pub fn draw(&mut self, world: &mut World, view: &mut View) -> Result<(), Error> {
        self.frame(world, view, None).map(drop)
    }

    /// Waits for the view's frames, and reads it back.
    pub fn read(&self, view: &mut View) -> Result<Picture, Error> {
        view.wait()?;
        let targets = view.targets.as_ref().filter(|targets| targets.device == self.gpu.device.raw().handle());
        let targets = targets.ok_or_else(|| Error::InvalidView("the view has not been drawn on this device".into()))?;
        Ok(Picture::read(&self.gpu.device, targets)?)
    }

    /// Draws `view` afresh with exactly this many samples, and reads it back.
    pub fn render(&mut self, world: &mut World, view: &mut View, samples: u32) -> Result<Picture, Error> {
        let settings = view.settings;
        (view.settings.samples_per_frame, view.settings.most_samples) = (samples, samples);
        view.reset();
        let drawn = self.draw(world, view);
        view.settings = settings;
        drawn.and_then(|()| self.read(view))
    }

    /// The size of the scene that was last drawn.
    pub fn scene_stats(&self) -> SceneStats {
        self.mirror.as_ref().map(Mirror::stats).unwrap_or_default()
    }

    fn frame(&mut self, world: &mut World, view: &mut View, window: Option<&mut Swapchain>) -> Result<bool, Error> {
        let ([width, height], limit) = (view.settings.size, self.gpu.device.limits().max_image_dimension2_d);
        if width.min(height) == 0 || width.max(height) > limit {
            return Err(Error::InvalidView(format!(
                "the view is {width}x{height}, but its sides must be from 1 to {limit}"
            )));
        }
        #[cfg(feature = "hot-reload")]
        self.apply_reloads();

        let (device, tracer) = (&self.gpu.device, self.tracer(view.settings.mode));
        let mut mirror = match self.mirror.take().filter(|mirror| mirror.serves(world, tracer)) {
            Some(mirror) => mirror,
            None => Mirror::new(device, world, tracer)?,
        };
        let pipelines = &mut self.pipelines;
        let policy =
            SyncPolicy { propagates_transforms: self.propagates_transforms, waits_for_builds: window.is_none() };
        let result = Frame { device, pipelines, mirror: &mut mirror, tracer, policy, window }.draw(world, view);
        // After a failure on the GPU, nobody knows which uploads happened. The next frame copies the world again.
        if !matches!(result, Err(Error::Gpu(_))) {
            self.mirror = Some(mirror);
        }
        result
    }

    fn replace_shaders(&mut self, shaders: Arc<ShaderSet>, prepared: Vec<(Variant, Built)>, restarts: bool) {
        self.pipelines.replace(shaders, prepared);
        if let Some(mirror) = self.mirror.as_mut().filter(|_| restarts) {
            mirror.forget_shader_results();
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
