//! The light in fog and smoke, for the modes other than `path`. `air/froxels.glsl` describes the grids.

mod froxels;

pub use froxels::FogExtent;
use froxels::Froxels;
use sunlit_pipelines::{Encoder, Program, Variant};
use sunlit_shaders::layout::{self, AirJob, FroxelGrid, LIGHT_OF_PARTICLES, Launch, PAGE_PARTICLES};
use sunlit_shaders::{Features, Tracer};
use sunlit_vulkan_core::Result;

const RESOLVE: Program = Program::per_pixel("air/resolve.comp");
const INTEGRATE: Program = Program::per_pixel("air/integrate.comp");
/// The extra rounds before a first frame.
const WARM_UP_ROUNDS: u32 = 7;
/// A frame of many samples has at most this many rounds.
const MAX_FRAME_ROUNDS: u32 = 64;
/// The light rests once nothing has changed for this many.
const MAX_STILL_ROUNDS: u32 = 1024;
/// The samples that a particle keeps while things change.
const MOVING_PARTICLE_SAMPLES: f32 = 16.0;
/// About this many particles get a sample in each round.
const LIT_PARTICLES_A_ROUND: u32 = 8192;

/// What a frame asks of [`AirLight`].
#[derive(Clone, Copy)]
pub struct AirFrame<'a> {
    /// What traces it.
    pub tracer: Tracer,
    /// Those of the view's kernel.
    pub features: Features,
    /// The view's width and height.
    pub size: [u32; 2],
    /// Where the scene has fog.
    pub fog: &'a [FogExtent],
    /// About how many of its particles are lit.
    pub lit_particles: u32,
    /// The samples that the frame adds to each pixel.
    pub samples: u32,
    /// Whether anything differs from the last frame.
    pub has_changed: bool,
}

/// One view's froxels, and the passes that light them and the scene's smoke.
#[derive(Default)]
pub struct AirLight {
    froxels: Option<Froxels>,
    /// Since it was cleared.
    round: u32,
    /// The round in which something last changed.
    changed_at: Option<u32>,
}

impl AirLight {
    fn light_kernel(tracer: Tracer, features: Features) -> Variant {
        let unused = Features::RADIANCE_CACHE | Features::FOG | Features::FOREGROUND | Features::SHADER_ANISOTROPY;
        Program::kernel("air/light.rgen", tracer).with(features.without(unused))
    }

    fn column_kernel(tracer: Tracer, features: Features) -> Variant {
        Program::kernel("air/columns.rgen", tracer).with(features.of_surfaces().without(Features::FOREGROUND))
    }

    /// What it needs beside a kernel with these features.
    pub fn pipelines(tracer: Tracer, features: Features) -> Vec<Variant> {
        let mut all = Vec::new();
        if features.has(Features::FOG_VOLUMES | Features::PARTICLES) {
            all.push(Self::light_kernel(tracer, features));
        }
        if features.has(Features::FOG_VOLUMES) {
            all.extend([Self::column_kernel(tracer, features), RESOLVE.into(), INTEGRATE.into()]);
        }
        all
    }

    /// Forgets all light.
    pub fn clear(&mut self) {
        (self.round, self.changed_at) = (0, None);
    }

    /// Adds samples, and puts the grids into the encoder's constants.
    pub fn update(&mut self, encoder: &mut Encoder<'_>, frame: AirFrame<'_>) -> Result<()> {
        let has_fog = frame.features.has(Features::FOG_VOLUMES) && !frame.fog.is_empty();
        let has_smoke = frame.features.has(Features::PARTICLES) && frame.lit_particles > 0;
        self.froxels = match self.froxels.take() {
            None if has_fog => {
                self.clear();
                Some(Froxels::new(encoder.recorder.device(), frame.size)?)
            }
            froxels => froxels.filter(|_| has_fog),
        };
        if !has_fog && !has_smoke {
            return Ok(());
        }
        if frame.has_changed && self.round > 0 {
            self.changed_at = Some(self.round);
        }
        let still_rounds = self.round.wrapping_sub(self.changed_at.unwrap_or(0));
        let warm_up = if self.round == 0 { WARM_UP_ROUNDS } else { 0 };
        let rounds = if still_rounds < MAX_STILL_ROUNDS { frame.samples.min(MAX_FRAME_ROUNDS) + warm_up } else { 0 };
        for _ in 0..rounds {
            self.sample(encoder, frame, has_smoke)?;
        }

        let Some(froxels) = &self.froxels else { return Ok(()) };
        let (fog_sums, fog_surround) = froxels.read_grids();
        encoder.set_constants(layout::Frame { fog_sums, fog_surround, ..*encoder.constants() });
        if rounds > 0 {
            let ([columns, rows, slices], job) = (fog_sums.size, froxels.sums_job());
            encoder.pass("fog sums").launch(RESOLVE, &job, [columns, rows * slices])?;
            encoder.barrier().launch(INTEGRATE, &job, [columns, rows])?;
        }
        Ok(())
    }

    /// One round.
    fn sample(&mut self, encoder: &mut Encoder<'_>, frame: AirFrame<'_>, has_smoke: bool) -> Result<()> {
        let constants = *encoder.constants();
        let mut jobs = Vec::new();
        if let Some(froxels) = &mut self.froxels {
            // Only a mirror or glass sends a line of sight out of the view.
            let has_mirrors = frame.features.has(Features::SPECULAR);
            jobs.extend(froxels.next_round(constants.camera, frame.fog, has_mirrors));
        }
        if has_smoke {
            let size = [PAGE_PARTICLES, constants.effects.particles.sprite_count / PAGE_PARTICLES, 1];
            let grid = FroxelGrid { size, kind: LIGHT_OF_PARTICLES, ..Default::default() };
            let stride = frame.lit_particles.div_ceil(LIT_PARTICLES_A_ROUND);
            jobs.push(AirJob {
                grid,
                previous: grid,
                max_count: MOVING_PARTICLE_SAMPLES,
                stride,
                ..Default::default()
            });
        }
        for job in &mut jobs {
            // Growing at half the pace of the samples lets old light fade with their square.
            let grown = self.changed_at.map_or(f32::MAX, |round| 0.5 * self.round.wrapping_sub(round) as f32);
            job.max_count = (job.max_count + grown / job.stride as f32).min(MAX_STILL_ROUNDS as f32);
            job.round = self.round;
            if self.round == 0 {
                job.previous.size = [0; 3];
            }
        }
        self.round = self.round.wrapping_add(1).max(1);

        let uploaded = encoder.recorder.upload("air jobs", &jobs)?;
        let launch = |index: usize| Launch {
            job: uploaded.address() + (index * size_of::<AirJob>()) as u64,
            ..Launch::default()
        };
        encoder.pass("air light");
        if self.froxels.is_some() {
            let columns = Self::column_kernel(frame.tracer, frame.features);
            encoder.trace_alongside("air light", columns, launch(0), jobs[0].column_count)?;
            encoder.barrier();
        }
        // The grids with long paths go first, and the rest fills the GPU while those finish.
        let kernel = Self::light_kernel(frame.tracer, frame.features);
        for (index, AirJob { grid: FroxelGrid { size: [columns, rows, slices], .. }, .. }) in
            jobs.iter().enumerate().rev()
        {
            encoder.trace_alongside("air light", kernel, launch(index), [*columns, rows * slices])?;
        }
        Ok(())
    }
}
