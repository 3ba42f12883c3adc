//! Moves the particles on the GPU, and builds the BVH of their sprites.

use sunlit_pipelines::{Pipelines, Program, Variant};
use sunlit_shaders::layout::{
    self, Launch, PAGE_PARTICLES, PARTICLE_LAMP_THREADS, Particle, ParticleJob, ParticleLamp, ParticlePage,
    ParticleScene, Sprite, SpriteNode,
};
use sunlit_shaders::{Features, Tracer};
use sunlit_vulkan_core::{Address, Buffer, Memory, Recorder, Result};

const WORKGROUP: [u32; 2] = [64, 1];
const SORT: Program = Program::compute("particles/sort.comp", WORKGROUP);
const SPRITES: Program = Program::compute("particles/sprites.comp", WORKGROUP);
const FIT: Program = Program::compute("particles/fit.comp", WORKGROUP);
const LAMPS: Program = Program::compute("particles/lamps.comp", [PARTICLE_LAMP_THREADS, 1]);
/// The sprites of a leaf, the children of a node, and the runs that a pass of the sort merges.
const BRANCHING: u32 = 4;

fn simulation(tracer: Tracer, scene: Features) -> Variant {
    Program::kernel("particles/simulate.rgen", tracer).with(scene.of_surfaces().without(Features::FOREGROUND))
}

/// What moves the particles of a scene with these features, if it has any.
pub(crate) fn pipelines(tracer: Tracer, scene: Features) -> impl Iterator<Item = Variant> {
    let all = [simulation(tracer, scene), SORT.into(), SPRITES.into(), FIT.into(), LAMPS.into()];
    all.into_iter().filter(move |_| scene.has(Features::PARTICLES))
}

/// What the CPU has worked out for one step.
#[derive(Default)]
pub(super) struct Step {
    pub seconds: f32,
    pub emitters: Vec<layout::ParticleEmitter>,
    /// Those of an emitter lie side by side.
    pub pages: Vec<ParticlePage>,
    /// Of the whole pool.
    pub page_count: u32,
}

#[derive(Default)]
pub(super) struct ParticleBuffers {
    particles: Option<Buffer>,
    emitters: Option<Buffer>,
    keys: Option<Buffer>,
    sprites: Option<Buffer>,
    nodes: Option<Buffer>,
    pub constants: ParticleScene,
}

/// Makes room for `count` values. A new buffer gets the old one's content.
fn grow<T>(recorder: &mut Recorder, buffer: &mut Option<Buffer>, name: &str, count: u32) -> Result<Address> {
    if let Some(buffer) = buffer.as_ref().filter(|buffer| buffer.size() >= count as usize * size_of::<T>()) {
        return Ok(buffer.address());
    }
    let larger =
        Buffer::new(recorder.device(), name, count.next_power_of_two() as usize * size_of::<T>(), Memory::Gpu)?;
    if let Some(old) = buffer {
        recorder.copy(old, &larger);
    }
    Ok(buffer.insert(larger).address())
}

impl ParticleBuffers {
    /// `frame` has the scene, and the view that sprites are sized for.
    pub fn advance(
        &mut self,
        recorder: &mut Recorder,
        pipelines: &mut Pipelines,
        (tracer, features): (Tracer, Features),
        mut frame: layout::Frame,
        step: &Step,
    ) -> Result<()> {
        let count = step.pages.len() as u32 * PAGE_PARTICLES;
        if count == 0 {
            // The address stays valid, since a compiler may read it ahead of its branch.
            self.constants.sprite_count = 0;
            return Ok(());
        }
        let levels = (count - 1).ilog(BRANCHING);
        let level_start = |level: u32| (BRANCHING.pow(level) - 1) / (BRANCHING - 1);
        recorder.pass("particles");
        self.constants = ParticleScene {
            particles: grow::<Particle>(recorder, &mut self.particles, "particles", step.page_count * PAGE_PARTICLES)?,
            emitters: self.emitters.insert(recorder.upload("particle emitters", &step.emitters)?).address(),
            sprites: grow::<Sprite>(recorder, &mut self.sprites, "sprites", count)?,
            nodes: grow::<SpriteNode>(recorder, &mut self.nodes, "sprite BVH", level_start(levels + 1))?,
            sprite_count: count,
            first_leaf: level_start(levels),
        };
        let pages = recorder.upload("particle pages", &step.pages)?;
        let sort_passes = levels + 1;
        let job = ParticleJob {
            pages: pages.address(),
            keys: grow::<[u32; 4]>(recorder, &mut self.keys, "particle keys", 2 * count)?,
            seconds: step.seconds,
            count,
            sorted_start: sort_passes % 2 * count,
            ..Default::default()
        };
        frame.effects.particles = self.constants;
        let uploaded_job = recorder.set_frame_constants(&frame).upload("particle job", &[job])?;

        let rows = step.pages.len() as u32;
        let launch = Launch { job: uploaded_job.address(), end_row: rows, ..Launch::default() };
        pipelines.launch(recorder.barrier(), simulation(tracer, features), &launch, [PAGE_PARTICLES, rows])?;
        recorder.pass("particle BVH");
        for step in 0..sort_passes {
            pipelines.launch(recorder, SORT, &ParticleJob { step, ..job }, [count, 1])?;
            recorder.barrier();
        }
        pipelines.launch(recorder, SPRITES, &job, [count, 1])?;
        for level in (0..=levels).rev() {
            let job = ParticleJob { step: level_start(level), count: BRANCHING.pow(level), ..job };
            pipelines.launch(recorder.barrier(), FIT, &job, [job.count, 1])?;
        }
        Ok(())
    }
}

/// Writes the places and intensities of these `lamps` into the list that `frame` has.
pub(super) fn place_lamps(
    recorder: &mut Recorder,
    pipelines: &mut Pipelines,
    frame: &layout::Frame,
    lamps: &[ParticleLamp],
) -> Result<()> {
    let uploaded = recorder.pass("particle lamps").set_frame_constants(frame).upload("particle lamps", lamps)?;
    let job = ParticleJob { lamps: uploaded.address(), ..Default::default() };
    pipelines.launch(recorder.barrier(), LAMPS, &job, [PARTICLE_LAMP_THREADS, lamps.len() as u32])
}
