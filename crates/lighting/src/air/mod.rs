//! The light in fog and smoke, for the modes other than `path`. `air/froxels.glsl` describes the grids.

mod froxels;
mod reach;

use froxels::Froxels;
pub use reach::FogExtent;
use sunlit_pipelines::{Dispatch, Encoder, Program, Variant};
use sunlit_shaders::layout::{
    self, AirJob, FROXELS_DIRECT, FroxelGrid, LIGHT_OF_PARTICLES, Launch, PAGE_PARTICLES, SMOKE_BVH,
};
use sunlit_shaders::{Features, Tracer};
use sunlit_vulkan_core::{Buffer, Result};

const RESOLVE: Program = Program::per_pixel("air/resolve.comp");
const INTEGRATE: Program = Program::per_pixel("air/integrate.comp");
/// The extra rounds before a first frame.
const WARM_UP_ROUNDS: u32 = 7;
/// A frame of many samples has at most this many rounds.
const MAX_FRAME_ROUNDS: u32 = 64;
/// The light rests once nothing has changed for this many.
const MAX_STILL_ROUNDS: u32 = 1024;
/// After a change, histories stay short for this many times their length, so that a lamp which went out is forgotten.
const FORGETTING_SPANS: f32 = 5.0;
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
    /// Whether the caller would run some of the work alongside its own kernel.
    pub may_defer: bool,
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
    /// Those of the last round.
    jobs: Option<Buffer>,
}

impl AirLight {
    fn light_kernel(tracer: Tracer, features: Features) -> Variant {
        let unused = Features::FOG | Features::FOREGROUND | Features::SHADER_ANISOTROPY;
        Program::kernel("air/light.rgen", tracer).with(features.without(unused | Features::TRANSPARENT))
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
    ///
    /// Returns the work that it has deferred. Those are few and long paths, which would leave most of a GPU idle on
    /// their own. The fog shows their light a frame later.
    pub fn update(&mut self, encoder: &mut Encoder<'_>, frame: AirFrame<'_>) -> Result<Vec<Dispatch>> {
        let has_fog = frame.features.has(Features::FOG_VOLUMES) && !frame.fog.is_empty();
        let has_smoke = frame.features.has(Features::PARTICLES) && smoke_count(encoder.constants()) > 0;
        self.froxels = match self.froxels.take() {
            None if has_fog => {
                self.clear();
                Some(Froxels::new(encoder.recorder.device(), frame.size)?)
            }
            froxels => froxels.filter(|_| has_fog),
        };
        if !has_fog && !has_smoke {
            return Ok(Vec::new());
        }
        if frame.has_changed && self.round > 0 {
            self.changed_at = Some(self.round);
        }
        let still_rounds = self.round.wrapping_sub(self.changed_at.unwrap_or(0));
        let warm_up = if self.round == 0 { WARM_UP_ROUNDS } else { 0 };
        let rounds = if still_rounds < MAX_STILL_ROUNDS { frame.samples.min(MAX_FRAME_ROUNDS) + warm_up } else { 0 };
        let (mut deferred, mut shown) = (Vec::new(), self.shown());
        for round in 1..=rounds {
            let defers = frame.may_defer && frame.samples == 1 && round == rounds;
            deferred = self.sample(encoder, frame, has_smoke, defers)?;
            shown = if defers { shown } else { self.shown() };
        }

        let (fog_sums, job) = self.froxels.as_ref().map_or_else(Default::default, |froxels| froxels.sums(shown.bounce));
        encoder.set_constants(layout::Frame {
            fog_sums,
            fog_surround: shown.surround,
            settled_particle_light: shown.particle_light,
            newest_particle_light: self.shown().particle_light,
            ..*encoder.constants()
        });
        if has_fog && rounds > 0 {
            let [columns, rows, slices] = fog_sums.size;
            encoder.pass("fog sums").launch(RESOLVE, &job, [columns, rows * slices])?;
            encoder.barrier().launch(INTEGRATE, &job, [columns, rows])?;
        }
        Ok(deferred)
    }

    fn shown(&self) -> PathLight {
        let (bounce, surround) = self.froxels.as_ref().map_or_else(Default::default, Froxels::path_grids);
        PathLight { bounce, surround, particle_light: self.round % 2 }
    }

    /// One round. Returns what it `defers`.
    fn sample(
        &mut self,
        encoder: &mut Encoder<'_>,
        frame: AirFrame<'_>,
        has_smoke: bool,
        defers: bool,
    ) -> Result<Vec<Dispatch>> {
        let constants = *encoder.constants();
        let mut jobs = Vec::new();
        if let Some(froxels) = &mut self.froxels {
            // Only a mirror or glass sends a line of sight out of the view.
            let has_mirrors = frame.features.has(Features::SPECULAR);
            jobs.extend(froxels.next_round(constants.camera, frame.fog, has_mirrors));
        }
        if has_smoke {
            let size = [PAGE_PARTICLES, smoke_count(&constants) / PAGE_PARTICLES, 1];
            let grid = FroxelGrid { size, kind: LIGHT_OF_PARTICLES, ..Default::default() };
            let stride = smoke_count(&constants).div_ceil(LIT_PARTICLES_A_ROUND);
            jobs.push(AirJob {
                grid,
                previous: grid,
                max_count: MOVING_PARTICLE_SAMPLES,
                stride,
                particle_light: 1 - self.round % 2,
                ..Default::default()
            });
        }
        for job in &mut jobs {
            // Growing at half the pace of the samples lets what is left of the old light fade with their square.
            let samples =
                self.changed_at.map_or(f32::MAX, |round| (self.round.wrapping_sub(round) / job.stride) as f32);
            let grown = 0.5 * (samples - FORGETTING_SPANS * job.max_count).max(0.0);
            job.max_count = (job.max_count + grown).min(MAX_STILL_ROUNDS as f32);
            job.round = self.round;
            if self.round == 0 {
                job.previous.size = [0; 3];
            }
        }
        self.round = self.round.checked_add(1).unwrap_or(2);

        let address = self.jobs.insert(encoder.recorder.upload("air jobs", &jobs)?).address();
        let launch = |index: usize| Launch { job: address + (index * size_of::<AirJob>()) as u64, ..Launch::default() };
        encoder.pass("air light");
        if self.froxels.is_some() {
            let columns = Self::column_kernel(frame.tracer, frame.features);
            encoder.trace_alongside("air light", columns, launch(0), jobs[0].column_count)?;
            encoder.barrier();
        }
        // The grids with long paths go first, and the rest fills the GPU while those finish.
        let (kernel, mut deferred) = (Self::light_kernel(frame.tracer, frame.features), Vec::new());
        for (index, AirJob { grid, .. }) in jobs.iter().enumerate().rev() {
            let threads = [grid.size[0], grid.size[1] * grid.size[2]];
            if defers && grid.kind != FROXELS_DIRECT {
                deferred.push(Dispatch { kernel, launch: launch(index), threads });
            } else {
                encoder.trace_alongside("air light", kernel, launch(index), threads)?;
            }
        }
        Ok(deferred)
    }
}

/// Where a round has left the light that takes whole paths.
#[derive(Clone, Copy)]
struct PathLight {
    bounce: FroxelGrid,
    surround: FroxelGrid,
    particle_light: u32,
}

/// At most this many particles are lit.
fn smoke_count(constants: &layout::Frame) -> u32 {
    constants.effects.particles.bvhs[SMOKE_BVH as usize].sprite_count
}
