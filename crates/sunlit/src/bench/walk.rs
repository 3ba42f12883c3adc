use bevy_ecs::world::World;
use glam::{DVec4, Vec4};
use sunlit_pipelines::{Encoder, Film, Pacer, Program, SampleCost};
use sunlit_shaders::layout;
use sunlit_vulkan_core::{Buffer, Memory, Recorder};

use crate::gpu_scene::UpdateOptions;
use crate::renderer::SceneAccess;
use crate::{Error, Renderer, Settings, camera};

/// The ray walk: each pixel traces a diffuse path of closest-hit rays under a white sky.
#[derive(Default)]
pub struct RayWalk {
    film: Option<Film>,
    pacer: Pacer,
}

/// The means over all pixels and samples of a walk.
pub struct WalkMeans {
    /// The brightness.
    pub radiance: f64,
    /// The rays of one path.
    pub rays: f64,
}

impl RayWalk {
    /// Walks `samples` paths in each pixel, and returns the GPU's milliseconds. Use one renderer and size throughout.
    pub fn run(
        &mut self,
        renderer: &mut Renderer,
        world: &mut World,
        settings: &Settings,
        samples: u32,
    ) -> Result<f64, Error> {
        let tracer = renderer.tracer();
        renderer.with_scene(world, |SceneAccess { device, pipelines, scene, .. }, world| {
            let camera = camera::resolve(world, settings)?;
            let mut recorder = Recorder::new(device)?;
            scene.update(&mut recorder, pipelines, world, UpdateOptions { budget: None, viewer: None })?;
            let film = match &mut self.film {
                Some(film) => film,
                none => none.insert(Film::new(&mut recorder, settings.size)?),
            };
            let rejected = Buffer::new(device, "rejected samples", size_of::<u32>(), Memory::Gpu)?;
            let Settings { size, seed, bounces, .. } = *settings;
            let constants = layout::Frame {
                camera,
                size,
                seed,
                bounces,
                rejected_samples: rejected.address(),
                ..scene.constants()
            };

            let kernel = Program::kernel("bench/walk.rgen", tracer).with(scene.features());
            film.prepare(&mut recorder, kernel.features)?;
            self.pacer.restart(Some(SampleCost { kernel, bounces, is_path: true }));
            let mut encoder = Encoder::new(recorder, pipelines, &mut self.pacer, constants);
            for sample in 0..samples {
                encoder.trace("ray walk", kernel, film.launch(sample))?;
            }
            encoder.end_sampling();
            Ok(encoder.submit()?)
        })?;
        self.pacer.wait()?;
        Ok(self.pacer.accumulation_milliseconds)
    }

    /// Reads the last run back.
    pub fn means(&self) -> Result<WalkMeans, Error> {
        let film = self.film.as_ref().ok_or_else(|| Error::InvalidView("the ray walk has not run".into()))?;
        let mut recorder = Recorder::new(film.radiance.device())?;
        let texels = recorder.pass("read back").read_image(&film.radiance, 0)?;
        recorder.submit()?.wait()?;
        let texels: Vec<Vec4> = texels.read()?;
        let mean = texels.iter().map(|texel| texel.as_dvec4()).sum::<DVec4>() / texels.len() as f64;
        Ok(WalkMeans { radiance: mean.x, rays: mean.w })
    }
}
