//! The ambient light of `reflect` and `raster`, which probes gather from the world. `ambient/grid.glsl` has the grid.

use glam::Vec3;
use sunlit_pipelines::{Encoder, Program, Variant};
use sunlit_shaders::layout::{
    self, AMBIENT_FACES, AMBIENT_LOOKOUTS, AMBIENT_SUMS, AMBIENT_TALLY_SUMS, AmbientFace, AmbientJob, AmbientProbe,
    AmbientSides, Launch, TRAINING_ROW,
};
use sunlit_shaders::{Features, Tracer};
use sunlit_vulkan_core::{Buffer, Device, Memory, Result};

const RESOLVE: Program = Program::compute("ambient/resolve.comp", [64, 1]);

const PIXELS_PER_PROBE: u32 = 64;
/// In a round.
const MIN_PROBES: u32 = 1024;
const MAX_PROBES: u32 = 1 << 15;
/// An empty grid gets a round that finds out how noisy its probes are, with this many times the probes. None has more.
const TRIAL_ROUND: u32 = 2;
/// These then fill it. In each, a corner can gain one lookout.
const FILLING_ROUNDS: [u32; 7] = [1, 1, 1, 1, 2, 2, 2];
/// The corners that a probe adds to.
const CORNERS: u32 = 8;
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
    sides: Buffer,
    sums: Buffer,
    overlooks: Buffer,
    tallies: Buffer,
    view_tally: Buffer,
    round: Buffer,
    vantages: Buffer,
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
        let (tally_bytes, max_probes) =
            (AMBIENT_TALLY_SUMS as usize * size_of::<u64>(), (TRIAL_ROUND * probes) as usize);
        let buffer = |name: &str, bytes: usize| Buffer::new(device, name, bytes, Memory::Gpu);
        Ok(Self {
            keys: buffer("ambient grid's keys", slots as usize * size_of::<u32>())?,
            faces: buffer("ambient grid", faces * size_of::<AmbientFace>())?,
            sums: buffer("ambient grid's sums", faces * AMBIENT_SUMS as usize * size_of::<u64>())?,
            sides: buffer("ambient grid's sides", slots as usize * size_of::<AmbientSides>())?,
            overlooks: buffer("ambient grid's overlooks", slots as usize * size_of::<u64>())?,
            tallies: buffer("ambient grid's tallies", (slots * (AMBIENT_LOOKOUTS + 1)) as usize * tally_bytes)?,
            view_tally: buffer("ambient light's noise", tally_bytes)?,
            round: buffer("ambient probes", max_probes * size_of::<AmbientProbe>())?,
            vantages: buffer("ambient probes' vantages", max_probes * size_of::<Vec3>())?,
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
    pub fn pipelines(tracer: Tracer, features: Features) -> [Variant; 3] {
        let [probe, splat] = kernels(tracer, features);
        [probe, splat, RESOLVE.into()]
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
            sides: self.sides.address(),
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
        let kernels = kernels(tracer, features);
        encoder.pass("ambient");
        if self.traced_probes > 0 {
            return self.trace_round(encoder, kernels, self.probes, COARSENING_STEP);
        }
        self.empty(encoder);
        encoder.recorder.clear(&self.view_tally).clear(&self.coarsening).clear(&self.max_bounce);
        self.rounds_at_rest = u32::MAX;
        self.trace_round(encoder, kernels, TRIAL_ROUND * self.probes, f32::MAX)?;
        // That round had no limit on its fireflies.
        self.empty(encoder.barrier());
        FILLING_ROUNDS
            .iter()
            .try_for_each(|size| self.trace_round(encoder, kernels, size * self.probes, COARSENING_STEP))
    }

    fn empty(&self, encoder: &mut Encoder<'_>) {
        encoder
            .recorder
            .clear(&self.keys)
            .clear(&self.sides)
            .clear(&self.sums)
            .clear(&self.overlooks)
            .clear(&self.tallies);
    }

    fn trace_round(
        &mut self,
        encoder: &mut Encoder<'_>,
        [probe, splat]: [Variant; 2],
        probes: u32,
        max_coarsening_step: f32,
    ) -> Result<()> {
        let rounds = RESTING_ROUNDS.min(CHANGING_ROUNDS + 0.25 * self.rounds_at_rest as f32);
        let job = AmbientJob {
            probes: self.round.address(),
            vantages: self.vantages.address(),
            sums: self.sums.address(),
            overlooks: self.overlooks.address(),
            tallies: self.tallies.address(),
            view_tally: self.view_tally.address(),
            max_bounce: self.max_bounce.address(),
            first_probe: self.traced_probes,
            kept: 1.0 - 1.0 / rounds,
            max_coarsening_step,
            padding: 0,
        };
        encoder.barrier().recorder.write(&self.job, 0, &[job])?;
        let launch = Launch { job: self.job.address(), ..Launch::default() };
        encoder.barrier().trace_alongside("ambient", probe, launch, [TRAINING_ROW, probes / TRAINING_ROW])?;
        encoder.barrier().trace_alongside("ambient", splat, launch, [TRAINING_ROW, CORNERS * probes / TRAINING_ROW])?;
        encoder.barrier().launch(RESOLVE, &job, [self.slots, 1])?;
        self.traced_probes = self.traced_probes.wrapping_add(probes).max(1);
        self.rounds_at_rest = self.rounds_at_rest.saturating_add(1);
        Ok(())
    }
}

/// Probes take opaque surfaces as matte, which makes their kernel small, and the same for most scenes.
fn kernels(tracer: Tracer, features: Features) -> [Variant; 2] {
    let finishes = Features::CLEARCOAT | Features::SHEEN | Features::ANISOTROPY | Features::IRIDESCENCE;
    let unused = finishes | Features::SPECULAR.when(!features.has(Features::GLASS)) | Features::DISPERSION;
    let features = features.without(unused | Features::FOG | Features::SHADER_ANISOTROPY);
    ["ambient/probe.rgen", "ambient/splat.rgen"].map(|file| Program::kernel(file, tracer).with(features))
}
