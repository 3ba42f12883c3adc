//! The GPU's copy of a world. It holds nothing that the world does not, so it can be dropped and made again.

mod batch;
mod batches;
mod billboards;
mod entities;
mod instances;
mod lamps;
mod meshes;
mod moves;
mod placement;
mod shown;
mod slots;
mod tints;

use std::sync::Arc;
use std::time::{Duration, Instant};

use bevy_ecs::world::World;
use sunlit_accel::{Accel, BuildLimits};
use sunlit_lighting::{GpuEnvironment, GpuLights};
use sunlit_materials::AlbedoTables;
use sunlit_pipelines::{Pipelines, Program};
use sunlit_rasterizer::DrawList;
use sunlit_scene::Bounds;
use sunlit_shaders::{Features, Kernel, layout};
use sunlit_vulkan_core::{Address, Buffer, Device, Recorder, Result, Uploads};

use crate::changes::{self, Tracker};
use crate::{FrameBudget, SceneStats, Settings, Tracer, camera};
use entities::Entities;

/// Stands for one state of one mirror. A view that was drawn at another starts over.
#[derive(Clone, Default)]
pub(crate) struct Revision(Arc<()>);

impl PartialEq for Revision {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

/// What the game has chosen for following its world.
#[derive(Clone, Copy)]
pub(crate) struct SyncPolicy {
    pub propagates_transforms: bool,
    /// With one, new assets show on later frames. Without, the GPU scene waits until it has the whole world.
    pub budget: Option<FrameBudget>,
}

/// What one [`GpuScene::sync`] is for.
#[derive(Clone, Copy)]
pub(crate) struct SyncOptions<'a> {
    pub policy: SyncPolicy,
    /// The kernel that will run on a scene with these features.
    pub program: &'a dyn Fn(Features) -> (Kernel, Tracer, Features),
    /// The view that shows the result, if one does. Later motion is then measured from it.
    pub view: Option<&'a Settings>,
}

pub(crate) struct GpuScene {
    tracker: Tracker,
    tracer: Tracer,
    uploads: Uploads,
    accel: Accel,
    entities: Entities,
    environment: Option<GpuEnvironment>,
    lights: Option<GpuLights>,
    albedo_tables: AlbedoTables,
    revision: Revision,
    /// Whether a view has shown this revision, which the next change then makes the previous one.
    is_drawn: bool,
    previous_instances: Option<Buffer>,
    previous_count: u32,
    propagation_time: Duration,
    sync_time: Duration,
}

impl GpuScene {
    pub fn new(device: &Device, world: &mut World, tracer: Tracer) -> Result<Self> {
        Ok(Self {
            tracker: Tracker::new(world),
            tracer,
            uploads: Uploads::default(),
            accel: Accel::new(device, tracer),
            entities: Entities::default(),
            environment: None,
            lights: None,
            albedo_tables: AlbedoTables::new(device)?,
            revision: Revision::default(),
            is_drawn: false,
            previous_instances: None,
            previous_count: 0,
            propagation_time: Duration::ZERO,
            sync_time: Duration::ZERO,
        })
    }

    pub fn serves(&self, world: &World, tracer: Tracer) -> bool {
        self.tracker.follows(world) && Accel::is_shared(self.tracer, tracer)
    }

    /// Catches up with the world, and returns the scene's part of the frame's constants.
    pub fn sync(
        &mut self,
        recorder: &mut Recorder,
        pipelines: &mut Pipelines,
        world: &mut World,
        options: SyncOptions<'_>,
    ) -> Result<layout::Frame> {
        let started = Instant::now();
        if options.policy.propagates_transforms {
            self.tracker.propagate(world);
        }
        self.propagation_time = started.elapsed();
        self.tracker.report(world, &mut self.entities);

        let assets = self.update_assets(recorder.pass("upload"), pipelines, options)?;
        let Entities { batches, instances, lamps } = &mut self.entities;
        let camera = options.view.and_then(|view| camera::resolve(world, view).ok());
        instances.face(world, camera.as_ref().map(camera::axes), &mut self.accel);
        let moves = instances.update(world, assets.slots, batches, &mut self.accel)?;
        let (environment, has_new_environment) = match &mut self.environment {
            Some(environment) => {
                let has_changed = environment.update(recorder, &changes::environment(world))?;
                (environment, has_changed)
            }
            none => (none.insert(GpuEnvironment::new(recorder, &changes::environment(world))?), true),
        };
        let has_new_lights = lamps.take_changed() || moves.has_changed_emitters || has_new_environment;
        let lights = match self.lights.take().filter(|_| !has_new_lights) {
            Some(lights) => lights,
            None => GpuLights::new(recorder, lamps.valid(), &instances.list_emitters(batches), environment)?,
        };

        let has_changed = has_new_lights || moves.has_changed || assets.has_changed_materials;
        let starts_motion = has_changed && self.is_drawn;
        if has_changed {
            self.revision = Revision::default();
            recorder.pass("instances");
        }
        if starts_motion {
            self.previous_count = instances.snapshot(recorder, &mut self.previous_instances)?;
        }
        self.is_drawn = options.view.is_some() || (self.is_drawn && !has_changed);
        let (table, tints) = (instances.flush(recorder)?, instances.flush_tints(recorder)?);
        self.accel.deform(recorder, pipelines, starts_motion)?;
        let top = self.accel.build_tlas(recorder, pipelines, table)?;
        if options.view.is_some_and(Settings::needs_ambient_light) {
            environment.prefilter(recorder, pipelines)?;
        }
        let constants = layout::Frame {
            instances: table.address,
            previous_instances: self.previous_instances.as_ref().map_or(0, Buffer::address),
            previous_count: self.previous_count,
            tints,
            shapes: top.shapes,
            parts: assets.parts,
            materials: assets.tables.materials,
            slots: assets.tables.slots,
            tlas: top.structure,
            albedo_tables: self.albedo_tables.prepare(recorder, pipelines, batches.features())?,
            lights: self.lights.insert(lights).constants(),
            environment: environment.constants(),
            ..Default::default()
        };
        self.sync_time = started.elapsed() - self.propagation_time;
        Ok(constants)
    }

    /// Uploads and builds what the budget allows, and lets in the batches whose kernel has been compiled.
    fn update_assets(
        &mut self,
        recorder: &mut Recorder,
        pipelines: &mut Pipelines,
        options: SyncOptions<'_>,
    ) -> Result<batches::Updated> {
        let (budget, batches) = (options.policy.budget, &mut self.entities.batches);
        let limits =
            budget.map(|budget| BuildLimits { triangles: budget.built_triangles, bytes: budget.uploaded_bytes });
        self.uploads.begin_frame(recorder, budget.map(|budget| budget.uploaded_bytes))?;
        let shaders = &pipelines.shaders().materials;
        let mut updated = batches.update(recorder, &mut self.uploads, &mut self.accel, shaders, limits)?;

        // The first frame has to wait for some kernel, so it may as well be the right one.
        let must_wait = budget.is_none() || self.lights.is_none();
        updated.slots.extend(batches.admit(|features| {
            let (kernel, tracer, variant) = (options.program)(features);
            Ok(must_wait
                || (options.view.is_some()
                    && AlbedoTables::is_compiled(pipelines)?
                    && pipelines.prepare(Program::Trace(kernel, tracer), variant)?))
        })?);
        Ok(updated)
    }

    /// Call it once all that [`sync`](Self::sync) recorded has been submitted, since a build may read what that uploads.
    pub fn stream_on(&mut self, device: &Device) {
        self.uploads.end_frame(device);
    }

    /// Drops what shaders had worked out, after they have changed.
    pub fn forget_shader_results(&mut self) {
        self.albedo_tables.forget();
        self.environment.iter_mut().for_each(GpuEnvironment::forget_ambient);
        self.revision = Revision::default();
    }

    pub fn revision(&self) -> Revision {
        self.revision.clone()
    }

    pub fn features(&self) -> Features {
        self.entities.batches.features()
    }

    /// The box around every instance. It visits them all.
    pub fn bounds(&self) -> Bounds {
        self.entities.instances.bounds(&self.accel)
    }

    /// Uploads which entity has each slot, and returns where that is.
    pub fn entity_table(&mut self, recorder: &mut Recorder) -> Result<Address> {
        self.entities.instances.flush_owners(recorder)
    }

    /// Finds what the frame's camera can see, for the rasterizer.
    pub fn cull(&mut self, recorder: &mut Recorder, pipelines: &mut Pipelines) -> Result<&DrawList> {
        let draws = self.entities.batches.draw_list(recorder)?;
        draws.cull(recorder, pipelines, self.entities.instances.slot_count())?;
        Ok(draws)
    }

    pub fn stats(&self) -> SceneStats {
        let (batches, propagation_time, sync_time) = (&self.entities.batches, self.propagation_time, self.sync_time);
        SceneStats {
            instances: self.entities.instances.shown().into(),
            triangles: batches.drawn().map(|(instances, drawn)| u64::from(instances) * drawn.triangles as u64).sum(),
            tree_bytes: self.accel.rigid_bytes() as u64,
            is_streaming: batches.is_streaming(),
            propagation_time,
            sync_time,
        }
    }
}
