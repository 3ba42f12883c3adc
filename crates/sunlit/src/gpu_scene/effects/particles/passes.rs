//! Moves the particles on the GPU, and builds the two BVHs of their sprites: of those that glow, and of smoke.

use sunlit_pipelines::{Pipelines, Program, Variant};
use sunlit_shaders::layout::{
    self, Launch, PAGE_PARTICLES, PARTICLE_LAMP_THREADS, Particle, ParticleJob, ParticleLamp, ParticlePage,
    ParticleScene, Puff, Sprite, SpriteBvh, SpriteNode,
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
    /// How many of them glow. Their sprites come first.
    pub glowing_pages: u32,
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
    puffs: Option<Buffer>,
    pub constants: ParticleScene,
}

/// The levels of a tree, or the passes of a sort, for this many sprites.
fn levels_for(count: u32) -> u32 {
    count.saturating_sub(1).max(1).ilog(BRANCHING) + 1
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
            self.constants.bvhs.iter_mut().for_each(|bvh| bvh.sprite_count = 0);
            return Ok(());
        }
        let glowing = step.glowing_pages * PAGE_PARTICLES;
        let mut bvhs = [(0, glowing), (glowing, count - glowing)].map(|(first_sprite, sprite_count)| {
            let capacity = BRANCHING.pow(levels_for(sprite_count));
            SpriteBvh { first_sprite, sprite_count, capacity, ..Default::default() }
        });
        let [glow_nodes, smoke_nodes] = bvhs.map(|bvh| (bvh.capacity - 1) / (BRANCHING - 1));
        recorder.pass("particles");
        let nodes = grow::<SpriteNode>(recorder, &mut self.nodes, "sprite BVHs", glow_nodes + smoke_nodes)?;
        bvhs[0].nodes = nodes;
        bvhs[1].nodes = nodes + Address::from(glow_nodes) * size_of::<SpriteNode>() as Address;
        self.constants = ParticleScene {
            particles: grow::<Particle>(recorder, &mut self.particles, "particles", step.page_count * PAGE_PARTICLES)?,
            emitters: self.emitters.insert(recorder.upload("particle emitters", &step.emitters)?).address(),
            sprites: grow::<Sprite>(recorder, &mut self.sprites, "sprites", count)?,
            puffs: grow::<Puff>(recorder, &mut self.puffs, "puffs", smoke_nodes)?,
            bvhs,
        };
        let pages = recorder.upload("particle pages", &step.pages)?;
        let sort_passes = levels_for(count);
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
        let larger = glowing.max(count - glowing);
        for level in 0..levels_for(larger) {
            let threads = [larger.div_ceil(BRANCHING.pow(level + 1)), 2];
            pipelines.launch(recorder.barrier(), FIT, &ParticleJob { step: level, ..job }, threads)?;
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
