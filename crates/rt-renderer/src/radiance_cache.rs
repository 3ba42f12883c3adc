//! A world-space cache of bounce light, in which the paths of `realtime` end. All the views of a scene share it.

use sunlit_pipelines::{Encoder, Program, Variant};
use sunlit_shaders::layout::{
    self, CACHE_SLOTS, CacheCell, CacheJob, CacheSample, CacheSums, Launch, MAX_TRAINING_PATHS, TRAINING_ROW,
    TRAINING_VERTICES,
};
use sunlit_shaders::{Features, Tracer};
use sunlit_vulkan_core::{Buffer, Device, Memory, Recorder, Result};

const WORKGROUP: [u32; 2] = [64, 1];
const GATHER: Program = Program::compute("radiance_cache/gather.comp", WORKGROUP);
const SUM: Program = Program::compute("radiance_cache/sum.comp", WORKGROUP);
const BLEND: Program = Program::compute("radiance_cache/blend.comp", WORKGROUP);

const PIXELS_PER_PATH: u32 = 32;
const MIN_TRAINING_PATHS: u32 = 4096;
/// A cell's width over its distance from the camera, with the most paths.
const MIN_CELL_ANGLE: f32 = 1.0 / 16.0;

/// How many frames a cell averages while the scene changes, and after a long rest.
const CHANGING_FRAMES: f32 = 3.0;
const RESTING_FRAMES: f32 = 32.0;
const GROWTH_PER_FRAME: f32 = 0.25;
/// Paths that end in the cache feed it its own light, so a change takes about this many frames to work through.
const SETTLING_FRAMES: u32 = 30;

/// The cells, and what fills them.
pub struct RadianceCache {
    checksums: Buffer,
    cells: Buffer,
    sums: Buffer,
    job: Buffer,
    samples: Option<Buffer>,
    traced_paths: u32,
    frames_at_rest: u32,
}

impl RadianceCache {
    /// An empty one.
    pub fn new(recorder: &mut Recorder) -> Result<Self> {
        let buffer = |name: &str, bytes: usize| Buffer::new(recorder.device(), name, bytes, Memory::Gpu);
        let mut cache = Self {
            checksums: buffer("radiance cache's keys", CACHE_SLOTS as usize * size_of::<u32>())?,
            cells: buffer("radiance cache", CACHE_SLOTS as usize * size_of::<CacheCell>())?,
            sums: buffer("radiance cache's sums", CACHE_SLOTS as usize * size_of::<CacheSums>())?,
            job: buffer("radiance cache's job", size_of::<CacheJob>())?,
            samples: None,
            traced_paths: 0,
            frames_at_rest: 0,
        };
        cache.clear(recorder);
        Ok(cache)
    }

    /// The pipelines that fill it for a kernel with these features.
    pub fn pipelines(tracer: Tracer, features: Features) -> [Variant; 4] {
        [training_kernel(tracer, features), GATHER.into(), SUM.into(), BLEND.into()]
    }

    /// Empties it, so that what follows does not depend on earlier frames.
    pub fn clear(&mut self, recorder: &mut Recorder) {
        recorder.barrier().clear(&self.checksums).clear(&self.cells).clear(&self.sums);
        self.traced_paths = 0;
        self.frames_at_rest = SETTLING_FRAMES;
    }

    /// Says that the light may differ from what the cells hold.
    pub fn note_change(&mut self) {
        self.frames_at_rest = 0;
    }

    /// Traces training paths from the frame's camera, and blends what they find into the cells.
    pub(crate) fn update(
        &mut self,
        encoder: &mut Encoder<'_>,
        tracer: Tracer,
        features: Features,
    ) -> Result<layout::RadianceCache> {
        let path_count = path_count(encoder.constants().size);
        let settled_frames = self.frames_at_rest.saturating_sub(SETTLING_FRAMES);
        let job = CacheJob {
            cache: layout::RadianceCache {
                checksums: self.checksums.address(),
                cells: self.cells.address(),
                // Fewer paths fill larger cells, each with somewhat fewer samples.
                cell_angle: MIN_CELL_ANGLE * (MAX_TRAINING_PATHS as f32 / path_count as f32).cbrt(),
                padding: 0,
            },
            sums: self.sums.address(),
            samples: self.room_for_samples(encoder.recorder.device(), path_count)?.address(),
            path_count,
            first_path: self.traced_paths,
            max_frames: RESTING_FRAMES.min(CHANGING_FRAMES + GROWTH_PER_FRAME * settled_frames as f32),
            padding: 0,
        };
        encoder.pass("radiance cache").recorder.write(&self.job, 0, &[job])?;
        let launch = Launch { job: self.job.address(), ..Launch::default() };
        let threads = [TRAINING_ROW, path_count / TRAINING_ROW];
        encoder.barrier().launch(training_kernel(tracer, features), &launch, threads)?;
        encoder.barrier().launch(GATHER, &job, [path_count, 1])?;
        encoder.barrier().launch(SUM, &job, [path_count * TRAINING_VERTICES, 1])?;
        encoder.barrier().launch(BLEND, &job, [CACHE_SLOTS, 1])?;
        self.traced_paths = self.traced_paths.wrapping_add(path_count);
        self.frames_at_rest = self.frames_at_rest.saturating_add(1);
        Ok(job.cache)
    }

    fn room_for_samples(&mut self, device: &Device, path_count: u32) -> Result<&Buffer> {
        let bytes = (path_count.next_power_of_two() * TRAINING_VERTICES) as usize * size_of::<CacheSample>();
        let samples = match self.samples.take().filter(|samples| samples.size() >= bytes) {
            Some(samples) => samples,
            None => Buffer::new(device, "training paths", bytes, Memory::Gpu)?,
        };
        Ok(self.samples.insert(samples))
    }
}

/// Fog lights nothing, so turning it on needs no other kernel.
fn training_kernel(tracer: Tracer, features: Features) -> Variant {
    Program::kernel("radiance_cache/train.rgen", tracer).with(features.without(Features::FOG))
}

fn path_count([width, height]: [u32; 2]) -> u32 {
    (width * height / PIXELS_PER_PATH).clamp(MIN_TRAINING_PATHS, MAX_TRAINING_PATHS).next_multiple_of(TRAINING_ROW)
}
