//! Questions that a game asks of its world, answered on the GPU by the tracer that draws it.

mod queries;

use bevy_ecs::entity::Entity;
use bevy_ecs::world::World;
use glam::{Vec2, Vec3, Vec4};
pub use queries::{LightMeter, Ray, RayHit};
use sunlit_pipelines::Program;
use sunlit_shaders::layout::{self, Launch, NONE, QUERY_COLUMNS, RayQuery, RayQueryJob, RayResult};
use sunlit_shaders::{Features, Kernel};
use sunlit_vulkan_core::{Buffer, Memory, Recorder, Result as GpuResult};

use crate::frame::of_surfaces;
use crate::gpu_scene::SyncOptions;
use crate::{Error, Layers, Mode, Pending, Renderer, View, camera};

/// Keeps one submission far below the time after which a system resets its GPU.
const MAX_RAYS: usize = 1 << 22;
const MAX_METERS: usize = 1 << 12;
const METER_SAMPLES: u32 = 256;
/// The meter's own counts as the first.
const METER_BOUNCES: u32 = 3;

/// One launch, with a thread for each sample of each ray query.
struct QueryBatch<'a> {
    kernel: Kernel,
    kind: u32,
    queries: &'a [RayQuery],
    samples: u32,
    result_bytes: usize,
    /// The view that a pick looks through.
    view: Option<&'a View>,
}

impl<'a> QueryBatch<'a> {
    fn rays(kind: u32, queries: &'a [RayQuery]) -> Self {
        let result_bytes = if kind == layout::QUERY_LINE_OF_SIGHT { size_of::<u32>() } else { size_of::<RayResult>() };
        Self { kernel: Kernel::Rays, kind, queries, samples: 1, result_bytes, view: None }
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
        let queries = encode(rays, "ray", MAX_RAYS, Ray::encode)?;
        self.ask(world, QueryBatch::rays(layout::QUERY_CLOSEST_HIT, &queries), read_hits)
    }

    /// Whether the end of each ray can be seen from its start. Glass and blended surfaces hide it only if together they
    /// stop nine tenths of the light.
    pub fn lines_of_sight(&mut self, world: &mut World, rays: &[Ray]) -> Result<Pending<Vec<bool>>, Error> {
        let queries = encode(rays, "ray", MAX_RAYS, Ray::encode)?;
        let read = |results: &Buffer| Ok(results.read::<u32>()?.into_iter().map(|is_clear| is_clear != 0).collect());
        self.ask(world, QueryBatch::rays(layout::QUERY_LINE_OF_SIGHT, &queries), read)
    }

    /// What `view` shows on these `layers` at `place`, in pixels from its top left corner.
    pub fn pick(
        &mut self,
        world: &mut World,
        view: &View,
        place: Vec2,
        layers: Layers,
    ) -> Result<Pending<Option<RayHit>>, Error> {
        let query = RayQuery { origin: place.extend(0.0), layers: layers.0, ..RayQuery::default() };
        let queries = encode(&[query], "pick", 1, |query| Some(*query).filter(|_| place.is_finite()))?;
        let batch = QueryBatch { view: Some(view), ..QueryBatch::rays(layout::QUERY_PICK, &queries) };
        self.ask(world, batch, |results| Ok(read_hits(results)?.pop().flatten()))
    }

    /// How much light reaches each meter, as red, green and blue lux: straight from every kind of light, and over up to
    /// two bounces. A reading is the mean of 256 paths, and stays the same while the world does.
    pub fn measure_light(&mut self, world: &mut World, meters: &[LightMeter]) -> Result<Pending<Vec<Vec3>>, Error> {
        let queries = &encode(meters, "light meter", MAX_METERS, LightMeter::encode)?;
        let (kernel, samples, result_bytes) = (Kernel::LightMeter, METER_SAMPLES, size_of::<Vec4>());
        self.ask(world, QueryBatch { kernel, kind: 0, queries, samples, result_bytes, view: None }, |results| {
            let mean = |samples: &[Vec4]| samples.iter().sum::<Vec4>().truncate() / METER_SAMPLES as f32;
            Ok(results.read()?.chunks(METER_SAMPLES as usize).map(mean).collect())
        })
    }

    fn ask<T>(
        &mut self,
        world: &mut World,
        batch: QueryBatch<'_>,
        read: fn(&Buffer) -> GpuResult<T>,
    ) -> Result<Pending<T>, Error> {
        let (tracer, policy, time) = (self.tracer(Mode::Path), self.policy(self.has_streamed), self.last_time);
        let QueryBatch { kernel, kind, queries, samples, .. } = batch;
        let program = |scene: Features| (kernel, tracer, features(kernel, scene));
        self.with_scene(world, tracer, |device, pipelines, gpu_scene, world| {
            let mut recorder = Recorder::new(device)?;
            let options = SyncOptions { policy, program: &program, view: None };
            let mut constants = layout::Frame {
                bounces: METER_BOUNCES,
                time,
                ..gpu_scene.sync(&mut recorder, pipelines, world, options)?
            };
            if let Some(view) = batch.view {
                match camera::resolve(world, &view.settings) {
                    Ok(camera) => (constants.camera, constants.size) = (camera, view.settings.size),
                    // The uploads must still happen, since the GPU scene counts them as done.
                    Err(error) => return recorder.submit().map_err(Error::from).and(Err(error)),
                }
            }
            let pipeline = pipelines.get(Program::Trace(kernel, tracer), features(kernel, gpu_scene.features()))?;

            let threads = queries.len() as u32 * samples;
            let results = Buffer::new(device, "answers", threads as usize * batch.result_bytes, Memory::Readback)?;
            let asked = Buffer::mapped(device, "questions", queries, Memory::Shared)?;
            let (queries, entities) = (asked.address(), gpu_scene.entity_table(recorder.pass("questions"))?);
            let job = RayQueryJob { queries, results: results.address(), entities, threads, samples, kind, padding: 0 };
            let job = recorder.set_frame_constants(&constants).upload("question job", &[job])?;
            let (launch, rows) = (Launch { job: job.address(), ..Launch::default() }, threads.div_ceil(QUERY_COLUMNS));
            recorder.pass("rays").launch(&pipeline, &launch, [QUERY_COLUMNS, rows.max(1)]);
            Ok(Pending::new(recorder.submit()?, results, read))
        })
    }
}

/// Rays need lobes only to see through glass, so most scenes share their pipeline.
fn features(kernel: Kernel, scene: Features) -> Features {
    let needs_lobes = kernel == Kernel::LightMeter || scene.has(Features::GLASS);
    Features::RAY_QUERIES | if needs_lobes { scene } else { of_surfaces(scene) }
}

fn encode<T>(
    asked: &[T],
    name: &str,
    max: usize,
    encode: impl Fn(&T) -> Option<RayQuery>,
) -> Result<Vec<RayQuery>, Error> {
    if asked.len() > max {
        return Err(Error::InvalidQuery(format!("one call takes at most {max} {name}s, and got {}", asked.len())));
    }
    let invalid =
        |index: usize| Error::InvalidQuery(format!("{name} {index} has a value that is not finite, or no direction"));
    asked.iter().enumerate().map(|(index, asked)| encode(asked).ok_or_else(|| invalid(index))).collect()
}

fn read_hits(results: &Buffer) -> GpuResult<Vec<Option<RayHit>>> {
    let decode = |RayResult { entity, geometry, triangle, position, distance, normal, is_front }| {
        let entity = Entity::try_from_bits(entity).filter(|_| geometry != NONE)?;
        Some(RayHit { entity, distance, position, normal, is_front: is_front != 0, geometry, triangle })
    };
    Ok(results.read()?.into_iter().map(decode).collect())
}
