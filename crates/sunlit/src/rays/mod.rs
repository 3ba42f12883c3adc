//! Gameplay ray queries, traced on the GPU against the scene that is drawn.

mod queries;

use bevy_ecs::entity::Entity;
use bevy_ecs::world::World;
use glam::{Vec2, Vec3, Vec4};
pub use queries::{LightMeter, Ray, RayHit};
use sunlit_pipelines::Program;
use sunlit_shaders::Features;
use sunlit_shaders::layout::{self, Launch, NONE, QUERY_COLUMNS, RayQuery, RayQueryJob, RayResult};
use sunlit_vulkan_core::{Buffer, Memory, Recorder, Result as GpuResult};

use crate::gpu_scene::UpdateOptions;
use crate::renderer::SceneAccess;
use crate::{Error, Layers, Pending, Renderer, View, camera};

/// Keeps one submission far below the time after which a system resets its GPU.
const MAX_RAYS: usize = 1 << 22;
const MAX_METERS: usize = 1 << 12;
const METER_SAMPLES: u32 = 256;
/// The meter itself counts as the first bounce.
const METER_BOUNCES: u32 = 3;

const RAYS_KERNEL: &str = "gameplay/rays.rgen";
const METER_KERNEL: &str = "gameplay/light_meter.rgen";

/// One launch, with a thread for each sample of each ray query.
struct QueryBatch<'a> {
    kernel: &'static str,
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
        Self { kernel: RAYS_KERNEL, kind, queries, samples: 1, result_bytes, view: None }
    }
}

/// Each call first syncs with `world`, so it sees what a frame drawn now would show. It returns before the GPU has
/// finished: [`poll`](Pending::poll) the result on a later frame, or [`wait`](Pending::wait) for it.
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
        self.trace_queries(world, QueryBatch::rays(layout::QUERY_CLOSEST_HIT, &queries), read_hits)
    }

    /// Whether the end of each ray can be seen from its start. Glass and blended surfaces hide it only if together they
    /// stop nine tenths of the light. A surface on which an end lies does not count.
    pub fn lines_of_sight(&mut self, world: &mut World, rays: &[Ray]) -> Result<Pending<Vec<bool>>, Error> {
        let queries = encode(rays, "ray", MAX_RAYS, Ray::encode)?;
        let read = |results: &Buffer| Ok(results.read::<u32>()?.into_iter().map(|is_clear| is_clear != 0).collect());
        self.trace_queries(world, QueryBatch::rays(layout::QUERY_LINE_OF_SIGHT, &queries), read)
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
        self.trace_queries(world, batch, |results| Ok(read_hits(results)?.pop().flatten()))
    }

    /// How much light reaches each meter, as red, green and blue lux: straight from every kind of light, and over up to
    /// two bounces. A reading is the mean of 256 paths, and stays the same while the world does.
    pub fn measure_light(&mut self, world: &mut World, meters: &[LightMeter]) -> Result<Pending<Vec<Vec3>>, Error> {
        let queries = &encode(meters, "light meter", MAX_METERS, LightMeter::encode)?;
        let batch = QueryBatch {
            kernel: METER_KERNEL,
            kind: 0,
            queries,
            samples: METER_SAMPLES,
            result_bytes: size_of::<Vec4>(),
            view: None,
        };
        self.trace_queries(world, batch, |results| {
            let mean = |samples: &[Vec4]| samples.iter().sum::<Vec4>().truncate() / METER_SAMPLES as f32;
            Ok(results.read()?.chunks(METER_SAMPLES as usize).map(mean).collect())
        })
    }

    fn trace_queries<T>(
        &mut self,
        world: &mut World,
        batch: QueryBatch<'_>,
        read: fn(&Buffer) -> GpuResult<T>,
    ) -> Result<Pending<T>, Error> {
        let tracer = self.tracer();
        let time = layout::Clock::at(self.last_time);
        let QueryBatch { kernel, kind, queries, samples, .. } = batch;
        self.with_scene(world, |SceneAccess { device, pipelines, scene, budget }, world| {
            let camera = batch.view.map(|view| camera::resolve(world, &view.settings)).transpose()?.unwrap_or_default();
            let size = batch.view.map(|view| view.settings.size).unwrap_or_default();
            let mut recorder = Recorder::new(device)?;
            scene.update(&mut recorder, pipelines, world, UpdateOptions { budget, viewer: None })?;
            let constants = layout::Frame { bounces: METER_BOUNCES, time, camera, size, ..scene.constants() };

            let threads = queries.len() as u32 * samples;
            let results = Buffer::new(device, "ray results", threads as usize * batch.result_bytes, Memory::Readback)?;
            let queries = Buffer::mapped(device, "ray queries", queries, Memory::Shared)?;
            let entities = scene.entity_table(recorder.pass("queries"))?;
            let job = RayQueryJob {
                queries: queries.address(),
                results: results.address(),
                entities,
                threads,
                samples,
                kind,
                padding: 0,
            };
            let job = recorder.set_frame_constants(&constants).upload("ray query job", &[job])?;

            let kernel = Program::kernel(kernel, tracer)
                .with(features(kernel, scene.features()) | Features::FOREGROUND.when(camera.foreground != 0));
            let launch = Launch { job: job.address(), ..Launch::default() };
            let rows = threads.div_ceil(QUERY_COLUMNS).max(1);
            pipelines.launch(recorder.pass("rays"), kernel, &launch, [QUERY_COLUMNS, rows])?;
            Ok(Pending::new(recorder.submit()?, results, read))
        })
    }
}

/// Gameplay rays need the BSDF only to see through glass, so most scenes can share one pipeline.
fn features(kernel: &str, scene: Features) -> Features {
    let needs_lobes = kernel == METER_KERNEL || scene.has(Features::GLASS);
    // Fog and smoke dim a meter's light, but block no line of sight.
    let air = (Features::FOG_VOLUMES | Features::PARTICLES).when(kernel != METER_KERNEL);
    Features::RAY_QUERIES | if needs_lobes { scene.without(air) | Features::LAMPS } else { scene.of_surfaces() }
}

fn encode<T>(
    queries: &[T],
    name: &str,
    max: usize,
    encode: impl Fn(&T) -> Option<RayQuery>,
) -> Result<Vec<RayQuery>, Error> {
    if queries.len() > max {
        return Err(Error::InvalidQuery(format!("one call takes at most {max} {name}s, and got {}", queries.len())));
    }
    let invalid =
        |index: usize| Error::InvalidQuery(format!("{name} {index} has a value that is not finite, or no direction"));
    queries.iter().enumerate().map(|(index, query)| encode(query).ok_or_else(|| invalid(index))).collect()
}

fn read_hits(results: &Buffer) -> GpuResult<Vec<Option<RayHit>>> {
    let decode = |RayResult { entity, geometry, triangle, position, distance, normal, is_front, uv, barycentrics }| {
        let entity = Entity::try_from_bits(entity).filter(|_| geometry != NONE)?;
        let barycentrics = Vec3::new(1.0 - barycentrics.element_sum(), barycentrics.x, barycentrics.y);
        Some(RayHit {
            entity,
            distance,
            position,
            normal,
            is_front: is_front != 0,
            geometry,
            triangle,
            barycentrics,
            uv,
        })
    };
    Ok(results.read()?.into_iter().map(decode).collect())
}
