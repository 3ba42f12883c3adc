//! The ambient light of `reflect` and `raster`, which probes gather from the world. `ambient/grid.glsl` has the grid.

use sunlit_pipelines::{Encoder, Program, Variant};
use sunlit_shaders::layout::{
    self, AMBIENT_FACES, AMBIENT_SUMS, AMBIENT_VIEW_SUMS, AmbientFace, AmbientJob, Launch, TRAINING_ROW,
};
use sunlit_shaders::{Features, Tracer};
use sunlit_vulkan_core::{Buffer, Device, Memory, Result};

const RESOLVE: Program = Program::compute("ambient/resolve.comp", [64, 1]);

const PIXELS_PER_PROBE: u32 = 64;
/// In a round.
const MIN_PROBES: u32 = 1024;
const MAX_PROBES: u32 = 1 << 15;
/// An empty grid gets a round that finds out how noisy its probes are, and then one that fills it. They have this
/// many times the probes.
const FIRST_ROUNDS: [u32; 2] = [2, 8];
/// How far the size of the cells may change in a later round, in levels.
const COARSENING_STEP: f32 = 0.02;
/// A cell's width over its distance from the camera, with the most probes.
const MIN_CELL_ANGLE: f32 = 1.0 / 8.0;
const SLOTS_PER_BUCKET: u32 = 8;
const MIN_SLOTS: u32 = 1 << 13;

/// How many rounds the grid averages while the light changes, and at most.
const CHANGING_ROUNDS: f32 = 10.0;
const RESTING_ROUNDS: f32 = 48.0;

/// The ambient light around one view.
pub struct AmbientGrid {
    keys: Buffer,
    faces: Buffer,
    sums: Buffer,
    view_sums: Buffer,
    coarsening: Buffer,
    max_bounce: Buffer,
    job: Buffer,
    probes: u32,
    slots: u32,
    /// 0 while it is to be emptied.
    traced_probes: u32,
    rounds_at_rest: u32,
}

impl AmbientGrid {
    /// Each of the first samples of a picture comes after a round of probes. The later ones need no more.
    pub const REFINED_SAMPLES: u32 = 48;

    /// For a view of this size.
    pub fn new(device: &Device, [width, height]: [u32; 2]) -> Result<Self> {
        let probes = (width * height / PIXELS_PER_PROBE).clamp(MIN_PROBES, MAX_PROBES).next_multiple_of(TRAINING_ROW);
        let slots = probes.next_power_of_two().max(MIN_SLOTS);
        let faces = (slots * AMBIENT_FACES) as usize;
        let buffer = |name: &str, bytes: usize| Buffer::new(device, name, bytes, Memory::Gpu);
        Ok(Self {
            keys: buffer("ambient grid's keys", slots as usize * size_of::<u32>())?,
            faces: buffer("ambient grid", faces * size_of::<AmbientFace>())?,
            sums: buffer("ambient grid's sums", faces * AMBIENT_SUMS as usize * size_of::<u64>())?,
            view_sums: buffer("ambient light's noise", AMBIENT_VIEW_SUMS as usize * size_of::<u64>())?,
            coarsening: buffer("ambient grid's coarsening", size_of::<f32>())?,
            max_bounce: buffer("ambient probes' limit", size_of::<f32>())?,
            job: buffer("ambient grid's job", size_of::<AmbientJob>())?,
            probes,
            slots,
            traced_probes: 0,
            rounds_at_rest: 0,
        })
    }

    /// The pipelines that fill it for a kernel with these features.
    pub fn pipelines(tracer: Tracer, features: Features) -> [Variant; 2] {
        [probe_kernel(tracer, features), RESOLVE.into()]
    }

    /// Has the next round start from nothing, so that it does not depend on earlier frames.
    pub fn clear(&mut self) {
        self.traced_probes = 0;
    }

    /// Says that the light may differ from what it holds.
    pub fn note_change(&mut self) {
        self.rounds_at_rest = 0;
    }

    /// Adds it to the constants of a frame.
    pub fn join(&self, constants: layout::Frame) -> layout::Frame {
        let ambient = layout::AmbientGrid {
            keys: self.keys.address(),
            faces: self.faces.address(),
            coarsening: self.coarsening.address(),
            bucket_mask: self.slots / SLOTS_PER_BUCKET - 1,
            padding: 0,
        };
        // Fewer probes fill larger cells, each with somewhat fewer of them.
        let cell_angle = MIN_CELL_ANGLE * (MAX_PROBES as f32 / self.probes as f32).sqrt().sqrt();
        // A long lens gets as many cells across its picture as a normal one.
        let zoom =
            if constants.camera.is_orthographic != 0 { 1.0 } else { (2.0 * constants.camera.half_extent.y).min(1.0) };
        layout::Frame { ambient, cell_angle: zoom * cell_angle, ..constants }
    }

    /// Traces a round of probes from the frame's camera, for a kernel with these features.
    pub fn refine(&mut self, encoder: &mut Encoder<'_>, tracer: Tracer, features: Features) -> Result<()> {
        let kernel = probe_kernel(tracer, features);
        encoder.pass("ambient");
        if self.traced_probes > 0 {
            return self.trace_round(encoder, kernel, self.probes, COARSENING_STEP);
        }
        encoder
            .recorder
            .clear(&self.keys)
            .clear(&self.sums)
            .clear(&self.view_sums)
            .clear(&self.coarsening)
            .clear(&self.max_bounce);
        self.rounds_at_rest = u32::MAX;
        self.trace_round(encoder, kernel, FIRST_ROUNDS[0] * self.probes, f32::MAX)?;
        // That round had no limit on its fireflies.
        encoder.barrier().recorder.clear(&self.keys).clear(&self.sums);
        self.trace_round(encoder, kernel, FIRST_ROUNDS[1] * self.probes, COARSENING_STEP)
    }

    fn trace_round(
        &mut self,
        encoder: &mut Encoder<'_>,
        kernel: Variant,
        probes: u32,
        max_coarsening_step: f32,
    ) -> Result<()> {
        let rounds = RESTING_ROUNDS.min(CHANGING_ROUNDS + 0.25 * self.rounds_at_rest as f32);
        let job = AmbientJob {
            sums: self.sums.address(),
            view_sums: self.view_sums.address(),
            max_bounce: self.max_bounce.address(),
            first_probe: self.traced_probes,
            kept: 1.0 - 1.0 / rounds,
            max_coarsening_step,
            padding: 0,
        };
        encoder.barrier().recorder.write(&self.job, 0, &[job])?;
        let launch = Launch { job: self.job.address(), ..Launch::default() };
        encoder.barrier().trace_alongside("ambient", kernel, launch, [TRAINING_ROW, probes / TRAINING_ROW])?;
        encoder.barrier().launch(RESOLVE, &job, [self.slots, 1])?;
        self.traced_probes = self.traced_probes.wrapping_add(probes).max(1);
        self.rounds_at_rest = self.rounds_at_rest.saturating_add(1);
        Ok(())
    }
}

/// Probes take opaque surfaces as matte, which makes their kernel small, and the same for most scenes.
fn probe_kernel(tracer: Tracer, features: Features) -> Variant {
    let finishes = Features::CLEARCOAT | Features::SHEEN | Features::ANISOTROPY | Features::IRIDESCENCE;
    let unused = finishes | Features::SPECULAR.when(!features.has(Features::GLASS)) | Features::DISPERSION;
    Program::kernel("ambient/probe.rgen", tracer)
        .with(features.without(unused | Features::FOG | Features::SHADER_ANISOTROPY))
}
