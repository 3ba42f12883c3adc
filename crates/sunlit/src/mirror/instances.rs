use std::collections::BTreeSet;

use bevy_ecs::entity::{Entity, EntityHashMap};
use glam::{Affine3A, Vec3};
use sunlit_accel::{Accel, MOST_INSTANCES, Placement, rows};
use sunlit_lighting::Emitter;
use sunlit_scene::Bounds;
use sunlit_shaders::layout::{self, INSTANCE_MIRRORED, INSTANCE_SPHERE};
use sunlit_vulkan_core::{GpuError, Result, Table};

use super::batches::{BatchId, Batches};
use crate::Geometry;
use crate::changes::Shape;

struct Instance {
    entity: Entity,
    batch: BatchId,
    transform: Affine3A,
    scale: f32,
    has_warned: bool,
}

impl Instance {
    fn world_from_object(&self) -> Affine3A {
        Affine3A { matrix3: self.transform.matrix3 * self.scale, ..self.transform }
    }
}

/// The entities that show a shape. Each keeps its slot for as long as it does.
pub(super) struct Instances {
    slots: EntityHashMap<u32>,
    instances: Vec<Option<Instance>>,
    free: Vec<u32>,
    stale: Vec<u32>,
    emissive: BTreeSet<u32>,
    pub table: Table<layout::Instance>,
}

/// What [`Instances::update`] did.
#[derive(Default)]
pub(super) struct Updated {
    pub has_changed: bool,
    pub has_changed_emitters: bool,
}

impl Instances {
    pub fn new() -> Self {
        let (slots, instances, free, stale, emissive) = Default::default();
        Self { slots, instances, free, stale, emissive, table: Table::new("instances") }
    }

    pub fn replace(
        &mut self,
        entity: Entity,
        shape: Option<Shape>,
        transform: Affine3A,
        batches: &mut Batches,
    ) -> Result<()> {
        let wanted = shape.map(|shape| (shape.scale, batches.find(shape)));
        let current = self.slots.get(&entity).and_then(|&slot| Some((slot, self.instances[slot as usize].as_ref()?)));
        if let Some((slot, instance)) = current {
            if wanted == Some((instance.scale, instance.batch)) {
                self.move_to(entity, transform);
                return Ok(());
            }
            batches.leave(instance.batch, slot);
            self.slots.remove(&entity);
            self.instances[slot as usize] = None;
            self.free.push(slot);
            self.stale.push(slot);
        }
        let Some((scale, batch)) = wanted else { return Ok(()) };
        let slot = self.free.pop().unwrap_or(self.instances.len() as u32);
        if slot >= MOST_INSTANCES {
            return Err(GpuError::Limit(format!("a world may show at most {MOST_INSTANCES} meshes and spheres")));
        }
        self.instances.resize_with(self.instances.len().max(slot as usize + 1), || None);
        self.instances[slot as usize] = Some(Instance { entity, batch, transform, scale, has_warned: false });
        self.slots.insert(entity, slot);
        batches.join(batch, slot);
        self.stale.push(slot);
        Ok(())
    }

    pub fn move_to(&mut self, entity: Entity, transform: Affine3A) {
        if let Some(&slot) = self.slots.get(&entity)
            && let Some(instance) =
                self.instances[slot as usize].as_mut().filter(|instance| instance.transform != transform)
        {
            instance.transform = transform;
            self.stale.push(slot);
        }
    }

    /// Rewrites the instances that changed, and those in `redrawn`, for shaders and for the top level.
    pub fn update(&mut self, redrawn: Vec<u32>, batches: &Batches, accel: &mut Accel) -> Updated {
        let mut updated = Updated::default();
        for slot in self.stale.drain(..).chain(redrawn) {
            let shown = self.instances[slot as usize].as_mut().and_then(|instance| show(instance, batches));
            let is_emissive = shown.as_ref().is_some_and(|shown| shown.is_emissive);
            let was_emissive = if is_emissive { !self.emissive.insert(slot) } else { self.emissive.remove(&slot) };
            self.table.set(slot, shown.as_ref().map(|shown| shown.row).unwrap_or_default());
            accel.place(slot, shown.map(|shown| shown.placement));
            updated.has_changed = true;
            updated.has_changed_emitters |= is_emissive || was_emissive;
        }
        updated
    }

    /// Lists every emitter, and tells each instance where its own start.
    pub fn list_emitters(&mut self, batches: &Batches) -> Vec<Emitter> {
        let mut emitters = Vec::new();
        for &slot in &self.emissive {
            let Some(instance) = &self.instances[slot as usize] else { continue };
            let row = layout::Instance { first_emitter: emitters.len() as u32, ..self.table.rows()[slot as usize] };
            self.table.set(slot, row);
            let local = batches.get(instance.batch).drawn.iter().flat_map(|drawn| &drawn.emitters);
            emitters.extend(local.map(|emitter| emitter.placed(slot, instance.world_from_object())));
        }
        emitters
    }
}

struct Shown {
    row: layout::Instance,
    placement: Placement,
    is_emissive: bool,
}

fn show(instance: &mut Instance, batches: &Batches) -> Option<Shown> {
    let (batch, world_from_object) = (batches.get(instance.batch), instance.world_from_object());
    let drawn = batch.drawn.as_ref()?;
    let bounds = drawn.bounds.transformed(world_from_object);
    let is_mirrored = check_transform(world_from_object, bounds)
        .inspect_err(|fault| {
            if !std::mem::replace(&mut instance.has_warned, true) {
                tracing::warn!("entity {} is not drawn while {fault}", instance.entity);
            }
        })
        .ok()?;
    let is_sphere = batch.mesh.is_none();
    let row = layout::Instance {
        world_from_object: rows(world_from_object),
        first_part: drawn.parts.start,
        part_count: drawn.parts.len() as u32,
        first_emitter: 0,
        flags: if is_sphere { INSTANCE_SPHERE } else { 0 } | if is_mirrored { INSTANCE_MIRRORED } else { 0 },
    };
    let (blas, opacity, escapes_raster) = (drawn.blas, drawn.opacity, drawn.escapes_raster);
    let placement = Placement { blas, world_from_object, bounds, opacity, is_sphere, escapes_raster };
    Some(Shown { row, placement, is_emissive: !drawn.emitters.is_empty() })
}

/// Whether the transform mirrors, or why no tracer can take it.
fn check_transform(transform: Affine3A, bounds: Bounds) -> std::result::Result<bool, &'static str> {
    if !transform.is_finite() {
        return Err("its transform is not finite");
    }
    if !bounds.min.abs().max(bounds.max.abs()).cmple(Vec3::splat(Geometry::MAX_COORDINATE)).all() {
        return Err("it reaches further than 1e12 from the origin");
    }
    let axes = [transform.matrix3.x_axis, transform.matrix3.y_axis, transform.matrix3.z_axis];
    let (volume, lengths) = (transform.matrix3.determinant(), Vec3::from(axes.map(|axis| axis.length())));
    // Under a flattened parent, rounding leaves a little volume.
    if lengths.min_element() < 1e-12 || volume.abs() <= 2e-7 * lengths.element_product() {
        return Err("its scale is 0 along an axis");
    }
    Ok(volume < 0.0)
}
