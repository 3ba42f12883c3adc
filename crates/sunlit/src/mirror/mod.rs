//! The GPU's copy of a world. It holds nothing that the world does not, so it can be dropped and made again.

mod batch;
mod batches;
mod instances;
mod lamps;
mod meshes;

use std::sync::Arc;

use bevy_ecs::world::World;
use sunlit_accel::Accel;
use sunlit_lighting::{GpuEnvironment, GpuLights};
use sunlit_materials::AlbedoTables;
use sunlit_pipelines::Pipelines;
use sunlit_rasterizer::DrawList;
use sunlit_scene::Bounds;
use sunlit_shaders::{Features, Kernel, layout};
use sunlit_vulkan_core::{Device, Recorder, Result};

use crate::changes::Tracker;
use crate::{SceneStats, Tracer};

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
    /// Whether to wait for trees that are being built, instead of showing their meshes on a later frame.
    pub waits_for_builds: bool,
}

/// What one [`Mirror::sync`] is for.
#[derive(Clone, Copy)]
pub(crate) struct SyncOptions<'a> {
    pub policy: SyncPolicy,
    /// The kernel that will run on a scene with these features.
    pub program: &'a dyn Fn(Features) -> (Kernel, Tracer, Features),
    /// Whether a view shows the result, so that later motion is measured from it.
    pub is_drawn: bool,
    pub needs_ambient_light: bool,
}

pub(crate) struct Mirror {
    tracker: Tracker,
    tracer: Tracer,
    accel: Accel,
    batches: batches::Batches,
    instances: instances::Instances,
    lamps: lamps::Lamps,
    environment: Option<GpuEnvironment>,
    lights: Option<GpuLights>,
    albedo_tables: AlbedoTables,
    revision: Revision,
}

impl Mirror {
    pub fn new(device: &Device, world: &mut World, tracer: Tracer) -> Result<Self> {
        Ok(Self {
            tracker: Tracker::new(world),
            tracer,
            accel: Accel::new(device, tracer),
            batches: batches::Batches::new(),
            instances: instances::Instances::new(),
            lamps: lamps::Lamps::default(),
            environment: None,
            lights: None,
            albedo_tables: AlbedoTables::new(device)?,
            revision: Revision::default(),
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
        let changes = self.tracker.changes(world, options.policy.propagates_transforms);
        for (entity, presence) in changes.replaced {
            self.instances.replace(entity, presence.shape, presence.transform, &mut self.batches)?;
            self.lamps.replace(entity, presence.light, presence.transform);
        }
        for (entity, transform) in changes.moved {
            self.instances.move_to(entity, transform);
            self.lamps.move_to(entity, transform);
        }

        recorder.pass("upload");
        let batches = self.batches.update(
            recorder,
            &mut self.accel,
            &pipelines.shaders().materials,
            options.policy.waits_for_builds,
        )?;
        let instances = self.instances.update(batches.slots, &self.batches, &mut self.accel);
        let (environment, has_new_environment) = match &mut self.environment {
            Some(environment) => {
                let has_changed = environment.update(recorder, &changes.environment)?;
                (environment, has_changed)
            }
            none => (none.insert(GpuEnvironment::new(recorder, &changes.environment)?), true),
        };
        let has_new_lights = self.lamps.take_changed() || instances.has_changed_emitters || has_new_environment;
        let lights = match self.lights.take().filter(|_| !has_new_lights) {
            Some(lights) => lights,
            None => {
                GpuLights::new(recorder, self.lamps.valid(), &self.instances.list_emitters(&self.batches), environment)?
            }
        };
        if has_new_lights || instances.has_changed || batches.has_changed_materials {
            self.revision = Revision::default();
        }

        let instances = self.instances.table.flush(recorder)?;
        let tlas = self.accel.build_top(recorder)?;
        if options.needs_ambient_light {
            environment.prefilter(recorder, pipelines)?;
        }
        Ok(layout::Frame {
            instances,
            parts: batches.parts,
            materials: batches.tables.materials,
            slots: batches.tables.slots,
            tlas,
            albedo_tables: self.albedo_tables.prepare(recorder, pipelines, self.batches.features())?,
            lights: self.lights.insert(lights).constants(),
            environment: environment.constants(),
            ..Default::default()
        })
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
        self.batches.features()
    }

    pub fn bounds(&self) -> Bounds {
        self.accel.bounds()
    }

    /// Finds what the frame's camera can see, for the rasterizer.
    pub fn cull(&mut self, recorder: &mut Recorder, pipelines: &mut Pipelines) -> Result<&DrawList> {
        let draws = self.batches.draw_list(recorder)?;
        draws.cull(recorder, pipelines, self.instances.table.rows().len() as u32)?;
        Ok(draws)
    }

    pub fn stats(&self) -> SceneStats {
        self.batches.drawn().fold(SceneStats::default(), |sum, (instances, drawn)| SceneStats {
            instances: sum.instances + u64::from(instances),
            triangles: sum.triangles + u64::from(instances) * drawn.triangles as u64,
        })
    }
}
