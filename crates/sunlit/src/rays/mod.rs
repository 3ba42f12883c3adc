//! Questions that a game asks of its world, answered on the GPU by the tracer that draws it.

mod questions;

use bevy_ecs::entity::Entity;
use bevy_ecs::world::World;
use glam::{Vec2, Vec3, Vec4};
pub use questions::{LightMeter, Ray, RayHit};
use sunlit_pipelines::Program;
use sunlit_shaders::layout::{self, Launch, NONE, QUESTION_COLUMNS, Question, QuestionJob, RayAnswer};
use sunlit_shaders::{Features, Kernel};
use sunlit_vulkan_core::{Buffer, Memory, Recorder, Result as GpuResult};

use crate::frame::of_surfaces;
use crate::mirror::SyncOptions;
use crate::{Error, Layers, Mode, Pending, Renderer, View, camera};

/// Keeps one submission far below the time after which a system resets its GPU.
const MOST_RAYS: usize = 1 << 22;
const MOST_METERS: usize = 1 << 12;
const METER_SAMPLES: u32 = 256;
/// The meter's own counts as the first.
const METER_BOUNCES: u32 = 3;

/// One launch, with a thread for each sample of each question.
struct Inquiry<'a> {
    kernel: Kernel,
    kind: u32,
    questions: &'a [Question],
    samples: u32,
    answer_bytes: usize,
    /// The view that a pick looks through.
    view: Option<&'a View>,
}

impl<'a> Inquiry<'a> {
    fn rays(kind: u32, questions: &'a [Question]) -> Self {
        let answer_bytes = if kind == layout::ASKS_FOR_SIGHT { size_of::<u32>() } else { size_of::<RayAnswer>() };
        Self { kernel: Kernel::Rays, kind, questions, samples: 1, answer_bytes, view: None }
    }
}

/// Each call first catches up with `world`, so it sees what a frame drawn now would show. It returns before the GPU has
/// answered: [`poll`](Pending::poll) the result on a later frame, or [`wait`](Pending::wait) for it.
impl Renderer {
    /// The nearest surface along each ray. Rays hit both sides, pass through cut-outs, and stop at glass.
    ///
    /// ```
    /// # use sunlit::prelude::*;
    /// # let (mut world, mut renderer) = (World::new(), Renderer::new(&Gpu::new(&GpuOptions::default())?)?);
    /// let ball = world.spawn((Sphere::new(1.0), Transform::from_xyz(0.0, 0.0, -5.0))).id();
    /// let hits = renderer.cast_rays(&mut world, &[Ray::new(Vec3::ZERO, Vec3::NEG_Z)])?.wait()?;
    /// assert_eq!(hits[0].map(|hit| (hit.entity, hit.distance.round())), Some((ball, 4.0)));
    /// # Ok::<(), sunlit::Error>(())
    /// ```
    pub fn cast_rays(&mut self, world: &mut World, rays: &[Ray]) -> Result<Pending<Vec<Option<RayHit>>>, Error> {
        let questions = encode(rays, "ray", MOST_RAYS, Ray::encode)?;
        self.ask(world, Inquiry::rays(layout::ASKS_FOR_HIT, &questions), read_hits)
    }

    /// Whether the end of each ray can be seen from its start. Glass and blended surfaces hide it only if together they
    /// stop nine tenths of the light.
    pub fn lines_of_sight(&mut self, world: &mut World, rays: &[Ray]) -> Result<Pending<Vec<bool>>, Error> {
        let questions = encode(rays, "ray", MOST_RAYS, Ray::encode)?;
        let read = |answers: &Buffer| Ok(answers.read::<u32>()?.into_iter().map(|is_clear| is_clear != 0).collect());
        self.ask(world, Inquiry::rays(layout::ASKS_FOR_SIGHT, &questions), read)
    }

    /// What `view` shows on these `layers` at `place`, in pixels from its top left corner.
    pub fn pick(
        &mut self,
        world: &mut World,
        view: &View,
        place: Vec2,
        layers: Layers,
    ) -> Result<Pending<Option<RayHit>>, Error> {
        let question = Question { origin: place.extend(0.0), layers: layers.0, ..Question::default() };
        let questions = encode(&[question], "pick", 1, |question| Some(*question).filter(|_| place.is_finite()))?;
        let inquiry = Inquiry { view: Some(view), ..Inquiry::rays(layout::ASKS_FOR_PICK, &questions) };
        self.ask(world, inquiry, |answers| Ok(read_hits(answers)?.pop().flatten()))
    }

    /// How much light reaches each meter, as red, green and blue lux: straight from every kind of light, and over up to
    /// two bounces. A reading is the mean of 256 paths, and stays the same while the world does.
    pub fn measure_light(&mut self, world: &mut World, meters: &[LightMeter]) -> Result<Pending<Vec<Vec3>>, Error> {
        let questions = &encode(meters, "light meter", MOST_METERS, LightMeter::encode)?;
        let (kernel, samples, answer_bytes) = (Kernel::LightMeter, METER_SAMPLES, size_of::<Vec4>());
        self.ask(world, Inquiry { kernel, kind: 0, questions, samples, answer_bytes, view: None }, |answers| {
            let mean = |samples: &[Vec4]| samples.iter().sum::<Vec4>().truncate() / METER_SAMPLES as f32;
            Ok(answers.read()?.chunks(METER_SAMPLES as usize).map(mean).collect())
        })
    }

    fn ask<T>(
        &mut self,
        world: &mut World,
        inquiry: Inquiry<'_>,
        read: fn(&Buffer) -> GpuResult<T>,
    ) -> Result<Pending<T>, Error> {
        let (tracer, policy, time) = (self.tracer(Mode::Path), self.policy(self.has_streamed), self.last_time);
        let Inquiry { kernel, kind, questions, samples, .. } = inquiry;
        let program = |scene: Features| (kernel, tracer, features(kernel, scene));
        self.with_mirror(world, tracer, |device, pipelines, mirror, world| {
            let mut recorder = Recorder::new(device)?;
            let options = SyncOptions { policy, program: &program, view: None };
            let mut constants = layout::Frame {
                bounces: METER_BOUNCES,
                time,
                ..mirror.sync(&mut recorder, pipelines, world, options)?
            };
            if let Some(view) = inquiry.view {
                match camera::resolve(world, &view.settings) {
                    Ok(camera) => (constants.camera, constants.size) = (camera, view.settings.size),
                    // The uploads must still happen, since the mirror counts them as done.
                    Err(error) => return recorder.submit().map_err(Error::from).and(Err(error)),
                }
            }
            let pipeline = pipelines.get(Program::Trace(kernel, tracer), features(kernel, mirror.features()))?;

            let threads = questions.len() as u32 * samples;
            let answers = Buffer::new(device, "answers", threads as usize * inquiry.answer_bytes, Memory::Readback)?;
            let asked = Buffer::mapped(device, "questions", questions, Memory::Shared)?;
            let (questions, entities) = (asked.address(), mirror.entity_table(recorder.pass("questions"))?);
            let job =
                QuestionJob { questions, answers: answers.address(), entities, threads, samples, kind, padding: 0 };
            let job = recorder.set_frame_constants(&constants).upload("question job", &[job])?;
            let (launch, rows) =
                (Launch { job: job.address(), ..Launch::default() }, threads.div_ceil(QUESTION_COLUMNS));
            recorder.pass("rays").launch(&pipeline, &launch, [QUESTION_COLUMNS, rows.max(1)]);
            Ok(Pending::new(recorder.submit()?, answers, read))
        })
    }
}

/// Rays need lobes only to see through glass, so most scenes share their pipeline.
fn features(kernel: Kernel, scene: Features) -> Features {
    let needs_lobes = kernel == Kernel::LightMeter || scene.has(Features::GLASS);
    Features::QUESTIONS | if needs_lobes { scene } else { of_surfaces(scene) }
}

fn encode<T>(
    asked: &[T],
    name: &str,
    most: usize,
    encode: impl Fn(&T) -> Option<Question>,
) -> Result<Vec<Question>, Error> {
    if asked.len() > most {
        return Err(Error::InvalidQuery(format!("one call takes at most {most} {name}s, and got {}", asked.len())));
    }
    let invalid =
        |index: usize| Error::InvalidQuery(format!("{name} {index} has a value that is not finite, or no direction"));
    asked.iter().enumerate().map(|(index, asked)| encode(asked).ok_or_else(|| invalid(index))).collect()
}

fn read_hits(answers: &Buffer) -> GpuResult<Vec<Option<RayHit>>> {
    let decode = |RayAnswer { entity, geometry, triangle, position, distance, normal, is_front }| {
        let entity = Entity::try_from_bits(entity).filter(|_| geometry != NONE)?;
        Some(RayHit { entity, distance, position, normal, is_front: is_front != 0, geometry, triangle })
    };
    Ok(answers.read()?.into_iter().map(decode).collect())
}
