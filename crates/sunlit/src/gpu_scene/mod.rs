//! The scene on the GPU, updated once a frame. It holds nothing that the world does not, so it can be dropped and made again.

mod batch;
mod batches;
mod billboards;
mod emitters;
mod entities;
mod instances;
mod lamps;
mod meshes;
mod moves;
mod outlines;
mod placement;
mod revisions;
mod shadow_rules;
mod shown;
mod slots;
mod stats;
mod tints;

use std::time::{Duration, Instant};

use bevy_ecs::world::World;
use entities::Entities;
use glam::Mat3A;
pub(crate) use revisions::Revisions;
pub use stats::{FrameBudget, SceneStats};
use sunlit_accel::{Accel, BuildLimits};
use sunlit_lighting::{GpuEnvironment, GpuLights};
use sunlit_materials::AlbedoTables;
use sunlit_pipelines::{Pipelines, Variant};
use sunlit_rasterizer::DrawList;
use sunlit_scene::Bounds;
use sunlit_shaders::{Features, Tracer, layout};
use sunlit_vulkan_core::{Address, Buffer, Device, Recorder, Result, Uploads};

use crate::changes::{self, Tracker};

/// How one [`GpuScene::update`] runs.
#[derive(Clone, Copy)]
pub(crate) struct UpdateOptions<'a> {
    /// With a budget, new assets show on later frames. Without, the update waits until it has the whole world.
    pub budget: Option<FrameBudget>,
    /// Present if views show the result. Later motion is then measured from it.
    pub viewer: Option<Viewer<'a>>,
}

/// What the scene needs to know of a frame's views.
#[derive(Clone, Copy)]
pub(crate) struct Viewer<'a> {
    /// The axes of the first camera, which billboards turn to.
    pub axes: Mat3A,
    /// The pipelines that the views need for a scene with these features.
    pub pipelines: &'a dyn Fn(Features) -> Vec<Variant>,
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
    revisions: Revisions,
    /// Whether a view has shown this geometry. The next change then makes it the previous one, for motion vectors.
    is_drawn: bool,
    previous_instances: Option<Buffer>,
    constants: layout::Frame,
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
            revisions: Revisions::default(),
            is_drawn: false,
            previous_instances: None,
            constants: layout::Frame::default(),
            propagation_time: Duration::ZERO,
            sync_time: Duration::ZERO,
        })
    }

    pub fn serves(&self, world: &World, tracer: Tracer) -> bool {
        self.tracker.follows(world) && Accel::is_shared(self.tracer, tracer)
    }

    /// Derives `GlobalTransform`, unless the game does that itself.
    pub fn propagate_transforms(&mut self, world: &mut World, is_enabled: bool) {
        let started = Instant::now();
        if is_enabled {
            self.tracker.propagate(world);
        }
        self.propagation_time = started.elapsed();
    }

    /// Catches up with the world.
    pub fn update(
        &mut self,
        recorder: &mut Recorder,
        pipelines: &mut Pipelines,
        world: &World,
        options: UpdateOptions<'_>,
    ) -> Result<()> {
        let started = Instant::now();
        self.tracker.report(world, &mut self.entities);
        let redrawn = self.update_assets(recorder.pass("upload"), pipelines, options)?;

        let Entities { batches, instances, .. } = &mut self.entities;
        instances.follow_billboards(world, options.viewer.map(|viewer| viewer.axes), &mut self.accel);
        let moves = instances.update(world, redrawn, batches, &mut self.accel)?;
        self.revisions.geometry.bump_if(moves.has_changed);
        self.update_lights(recorder, world, moves.has_changed_emitters)?;

        let starts_motion = moves.has_changed && self.is_drawn;
        self.is_drawn = options.viewer.is_some() || (self.is_drawn && !moves.has_changed);
        if moves.has_changed {
            recorder.pass("instances");
        }
        if starts_motion {
            self.constants.previous_count = self.entities.instances.snapshot(recorder, &mut self.previous_instances)?;
            self.constants.previous_instances = self.previous_instances.as_ref().map_or(0, Buffer::address);
        }
        self.update_geometry(recorder, pipelines, starts_motion)?;
        self.constants.albedo_tables = self.albedo_tables.prepare(recorder, pipelines, self.features())?;
        self.sync_time = started.elapsed();
        Ok(())
    }

    /// Uploads and builds what the budget allows. Returns the instances that have something new to show.
    fn update_assets(
        &mut self,
        recorder: &mut Recorder,
        pipelines: &mut Pipelines,
        UpdateOptions { budget, viewer }: UpdateOptions<'_>,
    ) -> Result<Vec<u32>> {
        let Entities { batches, lamps, .. } = &mut self.entities;
        let limits =
            budget.map(|budget| BuildLimits { triangles: budget.built_triangles, bytes: budget.uploaded_bytes });
        self.uploads.begin_frame(recorder, budget.map(|budget| budget.uploaded_bytes))?;
        let shaders = &pipelines.shaders().materials;
        let mut updated = batches.update(recorder, &mut self.uploads, &mut self.accel, shaders, limits)?;
        self.revisions.materials.bump_if(updated.has_changed_materials);
        self.constants.parts = updated.parts;
        self.constants.materials = updated.tables.materials;
        self.constants.slots = updated.tables.slots;

        // A batch that needs new features is held back until their pipelines have been compiled. The first frame has to
        // wait for some kernel, so it may as well be the right one.
        let must_wait = budget.is_none() || self.lights.is_none();
        updated.slots.extend(batches.admit(|features| match viewer {
            _ if must_wait => Ok(true),
            Some(viewer) => {
                let of_views = (viewer.pipelines)(features | lamps.features());
                pipelines.prepare(&[of_views, vec![AlbedoTables::PROGRAM.into()]].concat())
            }
            None => Ok(false),
        })?);
        Ok(updated.slots)
    }

    fn update_lights(&mut self, recorder: &mut Recorder, world: &World, has_changed_emitters: bool) -> Result<()> {
        let source = changes::environment(world);
        let (has_new_environment, environment) = match &mut self.environment {
            Some(environment) => (environment.update(recorder, &source)?, environment),
            none => (true, none.insert(GpuEnvironment::new(recorder, &source)?)),
        };
        self.constants.environment = environment.constants();

        let Entities { batches, instances, lamps } = &mut self.entities;
        let changed = lamps.take_changes();
        let has_changed_distant = changed.suns || has_new_environment;
        let has_changed_local = changed.local || has_changed_emitters;
        self.revisions.distant_lights.bump_if(has_changed_distant);
        self.revisions.local_lights.bump_if(has_changed_local);
        if has_changed_distant || has_changed_local {
            let lights =
                GpuLights::new(recorder, lamps.valid(), &instances.list_emitters(batches, &self.accel), environment)?;
            self.constants.lights = self.lights.insert(lights).constants();
        }
        Ok(())
    }

    /// Uploads the instances, poses meshes and updates the TLAS.
    fn update_geometry(
        &mut self,
        recorder: &mut Recorder,
        pipelines: &mut Pipelines,
        starts_motion: bool,
    ) -> Result<()> {
        let table = self.entities.instances.flush(recorder)?;
        self.constants.instances = table.address;
        self.constants.tints = self.entities.instances.flush_tints(recorder)?;
        self.accel.deform(recorder, pipelines, starts_motion)?;
        let tlas = self.accel.build_tlas(recorder, pipelines, table)?;
        self.constants.shapes = tlas.shapes;
        self.constants.tlas = tlas.structure;
        Ok(())
    }

    /// Does the little that depends on a view. It records nothing unless billboards must turn, or ambient light is new.
    pub fn prepare_view(
        &mut self,
        recorder: &mut Recorder,
        pipelines: &mut Pipelines,
        camera_axes: Mat3A,
        needs_ambient_light: bool,
    ) -> Result<()> {
        if self.entities.instances.turn_billboards(camera_axes, &mut self.accel) {
            self.update_geometry(recorder.pass("instances"), pipelines, false)?;
        }
        if needs_ambient_light && let Some(environment) = &mut self.environment {
            environment.prefilter(recorder, pipelines)?;
            self.constants.environment = environment.constants();
        }
        Ok(())
    }

    /// Call it once all that [`update`](Self::update) recorded has been submitted, since a build may read what that uploads.
    pub fn start_uploads(&mut self, device: &Device) {
        self.uploads.end_frame(device);
    }

    /// Drops what shaders had worked out, after they have changed.
    pub fn forget_shader_results(&mut self) {
        self.albedo_tables.forget();
        if let Some(environment) = &mut self.environment {
            environment.forget_ambient();
        }
        // New shaders may light everything differently, but move nothing.
        self.revisions = Revisions { geometry: self.revisions.geometry.clone(), ..Revisions::default() };
    }

    /// The scene's part of the frame constants.
    pub fn constants(&self) -> layout::Frame {
        self.constants
    }

    /// `None` before the first update.
    pub fn environment(&self) -> Option<&GpuEnvironment> {
        self.environment.as_ref()
    }

    pub fn revisions(&self) -> &Revisions {
        &self.revisions
    }

    pub fn features(&self) -> Features {
        self.entities.batches.features() | self.entities.lamps.features()
    }

    /// The box around every instance. It visits them all.
    pub fn bounds(&self) -> Bounds {
        self.entities.instances.bounds(&self.accel)
    }

    /// Uploads which entity has each slot, and returns where that is.
    pub fn entity_table(&mut self, recorder: &mut Recorder) -> Result<Address> {
        self.entities.instances.flush_owners(recorder)
    }

    /// The instance slots, free ones included.
    pub fn slot_count(&self) -> u32 {
        self.entities.instances.slot_count()
    }

    /// The rasterizer's draws.
    pub fn draw_list(&mut self, recorder: &mut Recorder) -> Result<&DrawList> {
        self.entities.batches.draw_list(recorder)
    }

    pub fn stats(&self) -> SceneStats {
        let batches = &self.entities.batches;
        SceneStats {
            instances: self.entities.instances.shown().into(),
            triangles: batches.drawn().map(|(instances, drawn)| u64::from(instances) * drawn.triangles as u64).sum(),
            tree_bytes: self.accel.rigid_bytes() as u64,
            is_streaming: batches.is_streaming(),
            propagation_time: self.propagation_time,
            sync_time: self.sync_time,
        }
    }
}
