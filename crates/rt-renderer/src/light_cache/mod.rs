//! What `realtime` learns of a scene's light from a few training paths on each frame. All the views of a scene share it.

mod radiance;
mod view;
mod visibility;

use radiance::RadianceCache;
use sunlit_pipelines::{Encoder, Variant};
use sunlit_shaders::layout::{self, CacheJob, Launch, MAX_TRAINING_PATHS, RealtimeJob, TRAINING_ROW};
use sunlit_shaders::{Features, Tracer};
use sunlit_vulkan_core::{Buffer, Device, Memory, Recorder, Result};
pub(crate) use view::CacheView;
use visibility::LightVisibility;

use crate::workgroup::long_kernel;

const WORKGROUP: [u32; 2] = [64, 1];

const MIN_TRAINING_PATHS: u32 = 4096;
/// A cell's width over its distance from the camera, with the most paths.
const MIN_CELL_ANGLE: f32 = 1.0 / 16.0;

/// How many frames a cell averages while the scene changes, and after a long rest.
const CHANGING_FRAMES: f32 = 3.0;
const RESTING_FRAMES: f32 = 32.0;
const GROWTH_PER_FRAME: f32 = 0.25;
/// Paths that end in the cache feed it its own light, so a change takes about this many frames to work through.
const SETTLING_FRAMES: u32 = 30;

/// The bounce light on surfaces, and which lights they see. Each part is made when it is first needed.
#[derive(Default)]
pub struct LightCache {
    radiance: Option<RadianceCache>,
    visibility: Option<LightVisibility>,
    job: Option<Buffer>,
    traced_paths: u32,
    frames_at_rest: u32,
}

/// One round of training paths.
pub(crate) struct Training {
    job: CacheJob,
    kernel: Variant,
    launch: Launch,
}

impl LightCache {
    /// The pipelines that fill it for a kernel with these features.
    pub(crate) fn pipelines(device: &Device, tracer: Tracer, features: Features) -> impl Iterator<Item = Variant> {
        let of_radiance = features.has(Features::RADIANCE_CACHE).then_some(RadianceCache::PROGRAMS);
        let passes = of_radiance.into_iter().flatten().map(Variant::from);
        passes.chain(LightVisibility::PROGRAMS.map(Variant::from)).chain([training_kernel(device, tracer, features)])
    }

    /// Empties it, so that what follows does not depend on earlier frames.
    pub fn clear(&mut self, recorder: &mut Recorder) {
        recorder.barrier();
        if let Some(radiance) = &self.radiance {
            radiance.clear(recorder);
        }
        if let Some(visibility) = &self.visibility {
            visibility.clear(recorder);
        }
        self.traced_paths = 0;
        self.frames_at_rest = SETTLING_FRAMES;
    }

    /// Says that the light may differ from what it holds.
    pub fn note_change(&mut self) {
        self.frames_at_rest = 0;
    }

    /// Prepares a round of about `paths` from the frame's camera, and adds the cache to the frame's constants.
    pub(crate) fn begin_round(
        &mut self,
        encoder: &mut Encoder<'_>,
        tracer: Tracer,
        features: Features,
        paths: u32,
        view: &CacheView,
    ) -> Result<Training> {
        let path_count = paths.clamp(MIN_TRAINING_PATHS, MAX_TRAINING_PATHS).next_multiple_of(TRAINING_ROW);
        let settled_frames = self.frames_at_rest.saturating_sub(SETTLING_FRAMES);
        let mut job = CacheJob {
            level: view.level.address(),
            restarts: view.restarts.address(),
            has_changed: (self.frames_at_rest == 0).into(),
            path_count,
            first_path: self.traced_paths,
            max_frames: RESTING_FRAMES.min(CHANGING_FRAMES + GROWTH_PER_FRAME * settled_frames as f32),
            ..CacheJob::default()
        };
        self.traced_paths = self.traced_paths.wrapping_add(path_count);
        self.frames_at_rest = self.frames_at_rest.saturating_add(1);

        let constants = *encoder.constants();
        let recorder = &mut encoder.recorder;
        if features.has(Features::RADIANCE_CACHE) {
            get_or_make(&mut self.radiance, || RadianceCache::new(recorder))?.join(recorder.device(), &mut job)?;
        }
        if constants.lights.node_count > 1 {
            get_or_make(&mut self.visibility, || LightVisibility::new(recorder))?.join(recorder.device(), &mut job)?;
        }
        let buffer = get_or_make(&mut self.job, || {
            Buffer::new(recorder.device(), "training", size_of::<CacheJob>(), Memory::Gpu)
        })?;
        recorder.barrier().write(buffer, 0, &[job])?;

        // Fewer paths fill larger cells, each with somewhat fewer samples.
        let cell_angle = MIN_CELL_ANGLE * (MAX_TRAINING_PATHS as f32 / path_count as f32).cbrt();
        encoder.set_constants(layout::Frame {
            cell_angle,
            light_visibility: job.visibility,
            cache_checksums: job.cache.checksums,
            cache_cells: job.cache.cells,
            ..constants
        });
        let launch = Launch { job: buffer.address(), ..Launch::default() };
        Ok(Training { job, kernel: training_kernel(encoder.recorder.device(), tracer, features), launch })
    }
}

impl Training {
    /// Adds to a frame's job where it offers its rays for the next round.
    pub fn join(&self, job: RealtimeJob) -> RealtimeJob {
        RealtimeJob { restarts: self.job.restarts, restart_count: self.job.path_count / 2, ..job }
    }

    /// Traces the paths. They only read the cache, so other kernels can run alongside.
    pub fn trace(&self, encoder: &mut Encoder<'_>) -> Result<()> {
        if self.job.samples == 0 && self.job.trials == 0 {
            return Ok(());
        }
        encoder.launch(self.kernel, &self.launch, [TRAINING_ROW, self.job.path_count / TRAINING_ROW])
    }

    /// Blends what they have found into the cache.
    pub fn learn(&self, encoder: &mut Encoder<'_>) -> Result<()> {
        encoder.pass("light cache");
        if self.job.samples != 0 {
            RadianceCache::learn(encoder, &self.job)?;
        }
        if self.job.trials != 0 {
            LightVisibility::learn(encoder, &self.job)?;
        }
        Ok(())
    }
}

/// Fog lights nothing, so turning it on needs no other kernel.
fn training_kernel(device: &Device, tracer: Tracer, features: Features) -> Variant {
    long_kernel(device, "light_cache/train.rgen", tracer, [32, 16]).with(features.without(Features::FOG))
}

fn get_or_make<T>(slot: &mut Option<T>, make: impl FnOnce() -> Result<T>) -> Result<&mut T> {
    let value = slot.take().map_or_else(make, Ok)?;
    Ok(slot.insert(value))
}
