//! The scene on the GPU, updated once a frame. It holds nothing that the world does not, so it can be dropped and made again.

mod batch;
mod batches;
mod billboards;
mod effects;
mod emitters;
mod entities;
mod instances;
mod lamps;
mod listed;
mod material_rows;
mod meshes;
mod moves;
mod opacity_maps;
mod outlines;
mod placement;
mod revisions;
mod shadow_rules;
mod slots;
mod static_choice;
mod statics;
mod stats;
mod tints;

use std::time::{Duration, Instant};

use batch::Moment;
use bevy_ecs::world::World;
pub(crate) use effects::{ParticleView, particle_pipelines};
use entities::Entities;
use glam::Mat3A;
pub(crate) use revisions::Revisions;
pub use stats::{FrameBudget, SceneStats};
use sunlit_accel::{Accel, BuildLimits};
use sunlit_lighting::{FogExtent, GpuEnvironment, GpuLights, LightChanges};
use sunlit_materials::{AlbedoTables, Fidelity, TextureLoad};
use sunlit_pipelines::{Pipelines, Variant};
use sunlit_rasterizer::DrawList;
use sunlit_rt_renderer::LightCache;
use sunlit_scene::Bounds;
use sunlit_shaders::{Features, Tracer, layout};
use sunlit_vulkan_core::{Address, Buffer, Device, Image, Memory, Recorder, Result, Uploads};

use crate::changes::{self, Tracker};
use crate::{Environment, Handle, Texture, camera};

/// Textures stay exact for this many frames after a `path` view's last, in case it takes turns with other views.
const EXACT_TEXTURE_FRAMES: u32 = 120;
/// The previous instances are kept for this many frames after a change, for the same reason.
const PREVIOUS_INSTANCE_FRAMES: u32 = 120;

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
    /// The first of them. Billboards turn to its camera, and what moves by itself follows its time.
    pub first: ParticleView,
    pub tracer: Tracer,
    /// Whether any of them is in `path` mode.
    pub needs_exact_textures: bool,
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
    /// They stay set, so that each dawn and dusk does not switch kernels.
    sky_features: Features,
    has_warned_of_sky: bool,
    lights: GpuLights,
    pub light_cache: LightCache,
    albedo_tables: AlbedoTables,
    /// As large as any row of an effect.
    empty_list: Buffer,
    revisions: Revisions,
    moment: Moment,
    /// Whether a view has shown this geometry. The next change then makes it the previous one, for motion vectors.
    is_drawn: bool,
    previous_instances: Option<Buffer>,
    /// Those of the camera that its billboards face.
    pub previous_billboard_axes: Mat3A,
    previous_frames_left: u32,
    exact_frames_left: u32,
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
            sky_features: Features::NONE,
            has_warned_of_sky: false,
            lights: GpuLights::default(),
            light_cache: LightCache::default(),
            albedo_tables: AlbedoTables::new(device)?,
            empty_list: Buffer::mapped(
                device,
                "empty list",
                &[0u8; size_of::<layout::ParticleEmitter>()],
                Memory::Shared,
            )?,
            revisions: Revisions::default(),
            moment: Moment::default(),
            is_drawn: false,
            previous_instances: None,
            previous_billboard_axes: Mat3A::IDENTITY,
            previous_frames_left: 0,
            exact_frames_left: 0,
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
        world: &mut World,
        options: UpdateOptions<'_>,
    ) -> Result<()> {
        let started = Instant::now();
        self.tracker.report(world, &mut self.entities);
        let environment = changes::environment(world);
        self.sky_features |= GpuEnvironment::features(&environment);
        let redrawn = self.update_assets(recorder.pass("upload"), pipelines, options)?;
        let has_moved_particles = self.update_effects(recorder, options.viewer)?;

        let Entities { batches, instances, .. } = &mut self.entities;
        let billboard_axes = instances.follow_billboards(
            world,
            options.viewer.map(|viewer| camera::axes(&viewer.first.camera)),
            &mut self.accel,
        );
        let has_new_shapes = !redrawn.is_empty();
        let moves = instances.update(world, redrawn, self.moment, batches, &mut self.accel)?;
        let occasion = statics::Occasion {
            has_changed: moves.has_changed,
            has_new_shapes,
            waits: options.budget.is_none(),
            builds_on_cpu: self.tracer == Tracer::Compute,
        };
        instances.update_statics(recorder, &mut self.uploads, batches, &mut self.accel, occasion)?;
        self.revisions.geometry.bump_if(moves.has_changed);
        let changed = [moves.has_changed_emitters, has_moved_particles];
        let has_new_lamps = self.update_lights(recorder, &environment, changed, occasion.waits)?;

        let starts_motion = moves.has_changed && self.is_drawn;
        self.is_drawn = options.viewer.is_some() || (self.is_drawn && !moves.has_changed);
        if moves.has_changed {
            recorder.pass("instances");
        }
        if starts_motion {
            self.constants.previous_count = self.entities.instances.snapshot(recorder, &mut self.previous_instances)?;
            self.constants.previous_instances = self.previous_instances.as_ref().map_or(0, Buffer::address);
            self.previous_frames_left = PREVIOUS_INSTANCE_FRAMES;
            self.previous_billboard_axes = billboard_axes;
        } else if options.viewer.is_some() {
            self.previous_frames_left = self.previous_frames_left.saturating_sub(1);
            if self.previous_frames_left == 0 {
                (self.previous_instances, self.constants.previous_count) = (None, 0);
            }
        }
        self.update_geometry(recorder, pipelines, starts_motion)?;
        let kernels = (options.viewer.map_or(self.tracer, |viewer| viewer.tracer), self.features());
        self.constants.effects = self.entities.effects.constants(self.empty_list.address());
        self.entities.effects.particles.advance(recorder, pipelines, kernels, self.constants, has_new_lamps)?;
        self.constants.effects = self.entities.effects.constants(self.empty_list.address());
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
        let Entities { batches, lamps, effects, .. } = &mut self.entities;
        let limits =
            budget.map(|budget| BuildLimits { triangles: budget.built_triangles, bytes: budget.uploaded_bytes });
        self.uploads.begin_frame(recorder, budget.map(|budget| budget.uploaded_bytes))?;
        if let Some(Viewer { needs_exact_textures, .. }) = viewer {
            let left = if budget.is_some() { self.exact_frames_left.saturating_sub(1) } else { 0 };
            self.exact_frames_left = if needs_exact_textures { EXACT_TEXTURE_FRAMES } else { left };
            batches.set_fidelity(match budget {
                _ if self.exact_frames_left > 0 => Fidelity::Exact,
                None => Fidelity::AsStored,
                Some(_) => Fidelity::Compressed,
            });
        }
        let mut rows = batches.material_rows(recorder, &mut self.uploads);
        lamps.request_textures(&mut rows)?;
        effects.request_materials(&mut rows)?;
        let shaders = &pipelines.shaders().materials;
        let mut updated = batches.update(recorder, &mut self.uploads, &mut self.accel, shaders, limits)?;
        self.revisions.materials.bump_if(updated.has_changed_materials);
        self.moment.revision += u64::from(updated.has_changed_materials);
        self.moment.time = viewer.map_or(self.moment.time, |viewer| layout::Clock::at(viewer.first.time));
        self.constants.parts = updated.parts;
        self.constants.materials = updated.tables.materials;
        self.constants.slots = updated.tables.slots;

        // A new batch that needs new features is held back until their pipelines have been compiled, and one that is on
        // screen does without them. The first frame has to wait for some kernel, so it may as well be the right one.
        let must_wait = budget.is_none() || self.environment.is_none();
        let of_effects = effects.features(&mut batches.material_rows(recorder, &mut self.uploads))?;
        updated.slots.extend(batches.admit(
            lamps.features() | of_effects | self.sky_features,
            |features| match viewer {
                _ if must_wait => Ok(true),
                Some(viewer) => {
                    pipelines.prepare(&[(viewer.pipelines)(features), vec![AlbedoTables::PROGRAM.into()]].concat())
                }
                None => Ok(false),
            },
        )?);
        Ok(updated.slots)
    }

    /// Returns whether the particles will have changed. They wait for a view, and for the kernels that draw them.
    fn update_effects(&mut self, recorder: &mut Recorder, viewer: Option<Viewer<'_>>) -> Result<bool> {
        let features = self.features();
        let effects = &mut self.entities.effects;
        let viewer = viewer.filter(|_| features.has(Features::PARTICLES));
        let has_moved_particles = viewer.is_some_and(|viewer| effects.particles.plan(viewer.first));
        let has_changed = effects.fog.update(recorder)? | effects.decals.update(recorder, features)?;
        self.revisions.effects.bump_if(has_changed || has_moved_particles);
        Ok(has_moved_particles)
    }

    /// Returns whether the list of lamps has been uploaded again.
    fn update_lights(
        &mut self,
        recorder: &mut Recorder,
        source: &Environment,
        [has_changed_emitters, has_moved_particles]: [bool; 2],
        waits: bool,
    ) -> Result<bool> {
        if GpuEnvironment::is_clamped(source) && !std::mem::replace(&mut self.has_warned_of_sky, true) {
            tracing::warn!("a value of the sky's moon, stars or clouds is out of range, and was clamped");
        }
        let (has_new_environment, environment) = match &mut self.environment {
            Some(environment) => (environment.update(recorder, &mut self.uploads, source)?, environment),
            none => (true, none.insert(GpuEnvironment::new(recorder, source)?)),
        };
        self.constants.environment = environment.constants();
        if has_new_environment {
            self.constants.sky = environment.sky_detail();
        }

        let Entities { batches, instances, lamps, effects } = &mut self.entities;
        let mut changed = lamps.take_changes();
        changed.local |= has_moved_particles;
        let distant = changed.suns || has_new_environment;
        self.revisions.distant_lights.bump_if(distant);
        self.revisions.local_lights.bump_if(changed.local || has_changed_emitters);
        let emitters = has_changed_emitters.then(|| instances.list_emitters(batches, &self.accel));
        let changes = LightChanges { distant, lamps: changed.local, emitters: emitters.as_deref() };
        self.lights.update(recorder, lamps.valid().chain(effects.particles.lamps()), environment, changes, waits)?;
        self.constants.lights = self.lights.constants();
        Ok(distant || changed.local || has_changed_emitters)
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
        self.constants.instance_count = self.slot_count();
        self.constants.static_geometries = self.entities.instances.static_geometries();
        self.constants.tints = self.entities.instances.flush_tints(recorder)?;
        if self.accel.has_posed() {
            // Vertex functions read their materials.
            recorder.barrier().set_frame_constants(&self.constants);
        }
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

    pub fn set_max_texture_side(&mut self, max_side: Option<u32>) {
        self.entities.batches.set_max_texture_side(max_side);
    }

    pub fn texture_load(&self) -> TextureLoad {
        self.entities.batches.texture_load()
    }

    /// Drops what shaders had worked out, after they have changed.
    pub fn forget_shader_results(&mut self) {
        self.albedo_tables.forget();
        self.moment.revision += 1;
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
        self.entities.batches.features()
    }

    /// Whether a view's picture depends on its time, other than through what the scene has moved by it.
    pub fn reads_time(&self) -> bool {
        self.features().has(Features::CUSTOM_MATERIALS)
            || self.entities.effects.fog.is_animated
            || self.environment.as_ref().is_some_and(GpuEnvironment::is_animated)
    }

    /// Copies a view's `picture` into `texture`. With `is_new`, it shows something else than before.
    pub fn draw_into(&mut self, recorder: &mut Recorder, texture: &Handle<Texture>, picture: &Image, is_new: bool) {
        self.entities.batches.draw_into(recorder.pass("view texture"), texture, picture);
        self.revisions.pictures.bump_if(is_new);
    }

    /// Has the views that draw into textures follow a canvas too.
    #[cfg(feature = "egui")]
    pub fn note_canvas(&mut self, is_new: bool) {
        self.revisions.canvases.bump_if(is_new);
    }

    /// Whether something with `texture` is in the `camera`'s field of view. It visits every batch.
    pub fn has_in_view(&self, texture: &Handle<Texture>, camera: &layout::Camera) -> bool {
        let slots = self.entities.batches.slots_showing(texture, !camera.hidden_layers);
        slots
            .filter_map(|slot| self.entities.instances.bounds_of(slot, &self.accel))
            .any(|bounds| camera::sees(camera, bounds.center()))
    }

    pub fn fog_extents(&self) -> &[FogExtent] {
        &self.entities.effects.fog.extents
    }

    /// The box around every instance. It visits them all.
    pub fn bounds(&self) -> Bounds {
        self.entities.instances.bounds(&self.accel)
    }

    /// Uploads which entity has each slot, and returns where that is.
    pub fn entity_table(&mut self, recorder: &mut Recorder) -> Result<Address> {
        self.entities.instances.flush_owners(recorder)
    }

    #[cfg(feature = "bake")]
    pub fn slot_of(&self, entity: bevy_ecs::entity::Entity) -> Option<u32> {
        self.entities.instances.shown_slot(entity, &self.entities.batches)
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
            triangles: batches.drawn().map(|(slots, drawn)| slots.len() as u64 * drawn.triangles as u64).sum(),
            tree_bytes: self.accel.rigid_bytes() as u64,
            is_streaming: batches.is_streaming() || self.environment.as_ref().is_some_and(GpuEnvironment::is_streaming),
            is_optimizing: batches.is_optimizing() || self.entities.instances.is_merging(),
            merged_instances: self.entities.instances.merged().into(),
            propagation_time: self.propagation_time,
            sync_time: self.sync_time,
        }
    }
}
