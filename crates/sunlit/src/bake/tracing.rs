//! The GPU's part of a bake.

use bevy_ecs::prelude::*;
use glam::{Vec2, Vec3};
use sunlit_pipelines::{Encoder, Pacer, Program};
use sunlit_shaders::Features;
use sunlit_shaders::layout::{self, BAKE_ROW, BakeJob, BakeMean, BakePoint, Launch};
use sunlit_vulkan_core::{Buffer, Memory, Recorder};

use super::BakeOptions;
use crate::gpu_scene::{ParticleView, UpdateOptions, Viewer};
use crate::renderer::SceneAccess;
use crate::{Error, Renderer, Settings};

/// Enough to fill a large GPU, in 44 MB.
const BATCH_POINTS: usize = 1 << 19;

/// Brings the whole world onto the GPU, and returns those of `entities` that show, each with its slot.
pub(super) fn shown_instances(
    renderer: &mut Renderer,
    world: &mut World,
    entities: &[Entity],
) -> Result<Vec<(Entity, u32)>, Error> {
    let (tracer, time) = (renderer.tracer(), renderer.last_time);
    renderer.has_streamed = false;
    renderer.with_scene(world, |SceneAccess { device, pipelines, scene, .. }, world| {
        let mut recorder = Recorder::new(device)?;
        let camera = layout::Camera {
            right: Vec3::X,
            up: Vec3::Y,
            forward: Vec3::NEG_Z,
            half_extent: Vec2::ONE,
            pixel_size: 1e-3,
            ..Default::default()
        };
        let viewer = Viewer {
            first: ParticleView { camera, size: [1, 1], time, is_paused: false },
            tracer,
            needs_exact_textures: true,
            pipelines: &|_| Vec::new(),
        };
        scene.update(&mut recorder, pipelines, world, UpdateOptions { budget: None, viewer: Some(viewer) })?;
        recorder.submit()?.wait()?;
        Ok(entities.iter().filter_map(|&entity| Some((entity, scene.slot_of(entity)?))).collect())
    })
}

pub(super) fn trace(
    renderer: &mut Renderer,
    world: &mut World,
    mut points: impl ExactSizeIterator<Item = BakePoint>,
    options: &BakeOptions<'_>,
    mut progress: impl FnMut(f32),
) -> Result<Vec<BakeMean>, Error> {
    let (tracer, time, total) = (renderer.tracer(), layout::Clock::at(renderer.last_time), points.len());
    renderer.with_scene(world, |SceneAccess { device, pipelines, scene, .. }, _| {
        // What drifts in the air does not belong in a lightmap.
        let kernel = Program::kernel("bake/texels.rgen", tracer).with(scene.features().without(Features::PARTICLES));
        let bounces = options.bounces.min(Settings::UNLIMITED_BOUNCES);
        let constants = layout::Frame { bounces, time, seed: options.seed, ..scene.constants() };
        let (mut all, mut pacer) = (Vec::with_capacity(total), Pacer::default());
        while all.len() < total {
            let batch: Vec<BakePoint> = points.by_ref().take(BATCH_POINTS).collect();
            let mut recorder = Recorder::new(device)?;
            let uploaded = recorder.upload("bake points", &batch)?;
            let means = Buffer::new(device, "bake means", batch.len() * size_of::<BakeMean>(), Memory::Gpu)?;
            let job = BakeJob {
                points: uploaded.address(),
                means: means.address(),
                count: batch.len() as u32,
                first: all.len() as u32,
            };
            let job_buffer = recorder.upload("bake job", &[job])?;
            let mut encoder = Encoder::new(
                recorder,
                pipelines,
                &mut pacer,
                layout::Frame { size: [BAKE_ROW, job.count.div_ceil(BAKE_ROW)], ..constants },
            );
            for sample_index in 0..options.samples {
                encoder.trace(
                    "bake",
                    kernel,
                    Launch { job: job_buffer.address(), sample_index, ..Launch::default() },
                )?;
                progress(
                    (all.len() as f32 + batch.len() as f32 * (sample_index + 1) as f32 / options.samples as f32)
                        / total as f32,
                );
            }
            encoder.end_sampling();
            let read = encoder.pass("read back").recorder.read(&means)?;
            encoder.submit()?;
            pacer.wait()?;
            all.extend(read.read::<BakeMean>()?);
        }
        Ok(all)
    })
}
