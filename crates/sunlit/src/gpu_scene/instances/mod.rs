mod merging;
mod moving;

use std::collections::BTreeSet;

use bevy_ecs::entity::Entity;
use bevy_ecs::world::World;
use glam::{Affine3A, Vec3};
use sunlit_accel::{Accel, InstanceTable, MAX_INSTANCES, from_rows};
use sunlit_lighting::Emitter;
use sunlit_scene::Bounds;
use sunlit_shaders::layout::{
    self, INSTANCE_GENERATION, INSTANCE_MIRRORED, INSTANCE_OUTLINE, INSTANCE_SHOWN, INSTANCE_SPHERE, INSTANCE_STATIC,
    INSTANCE_TINTED,
};
use sunlit_vulkan_core::{Address, Buffer, GpuError, Recorder, Result, Table};

use super::batch::{Drawn, Moment};
use super::batches::{BatchId, Batches};
use super::billboards::Billboards;
use super::listed::Listed;
use super::moves::{Motion, Moves};
use super::outlines::{Outlines, Placed};
use super::slots::Slots;
use super::statics::Statics;
use super::{placement, tints};
use crate::changes::{Shape, Traits};

/// What an instance belongs to.
#[derive(Clone, Copy)]
struct Membership {
    batch: BatchId,
    /// What it goes on showing until that batch has been streamed in.
    stand_in: Option<BatchId>,
    /// Whether it has shown the same mesh at rest, and waits for its first pose.
    leaves_rest: bool,
    has_warned: bool,
}

impl Membership {
    fn batches(self) -> impl Iterator<Item = BatchId> + Clone {
        std::iter::once(self.batch).chain(self.stand_in)
    }

    /// What the instance shows now.
    fn drawn(self, batches: &Batches) -> Option<&Drawn> {
        batches.shown(self.stand_in.unwrap_or(self.batch))
    }
}

/// The entities that show a shape. Each keeps its slot for as long as it does.
pub(super) struct Instances {
    slots: Slots,
    table: Table<layout::Instance>,
    /// It reaches only as far as the last tinted slot.
    tints: Table<layout::Tint>,
    motions: Vec<Motion>,
    memberships: Vec<Option<Membership>>,
    /// The slots that need more than a new transform.
    stale: Vec<u32>,
    emissive: BTreeSet<u32>,
    posed: BTreeSet<u32>,
    billboards: Billboards,
    listed: Listed,
    shown: u32,
    statics: Statics,
    outlines: Outlines,
    generation: u32,
    moves: Moves,
}

/// What [`Instances::update`] did.
#[derive(Default)]
pub(super) struct Updated {
    pub has_changed: bool,
    pub has_changed_emitters: bool,
}

impl Default for Instances {
    fn default() -> Self {
        Self {
            slots: Slots::default(),
            table: Table::new("instances"),
            tints: Table::new("tints"),
            motions: Vec::new(),
            memberships: Vec::new(),
            stale: Vec::new(),
            emissive: BTreeSet::new(),
            posed: BTreeSet::new(),
            billboards: Billboards::default(),
            listed: Listed::default(),
            shown: 0,
            statics: Statics::default(),
            outlines: Outlines::default(),
            generation: 0,
            moves: Moves::default(),
        }
    }
}

impl Instances {
    pub fn replace(
        &mut self,
        entity: Entity,
        shape: Option<Shape>,
        traits: Traits,
        transform: &Affine3A,
        batches: &mut Batches,
    ) {
        let Some(shape) = shape else { return self.remove(entity, batches) };
        let slot = self.slots.of(entity).unwrap_or_else(|| self.add(entity));
        let (scale, is_posed, batch) = (shape.scale, shape.poser.is_some(), batches.find(shape));
        let old = self.memberships[slot as usize];
        if old.is_none_or(|old| old.batch != batch) {
            let had = old.into_iter().flat_map(Membership::batches);
            let stand_in = had.clone().find(|&had| batches.can_stand_in(had, batch));
            if stand_in.is_none() && is_posed && had.clone().any(|had| batches.shown(had).is_some()) {
                batches.hurry(batch);
            }
            let leaves_rest = old.is_some_and(|old| old.stand_in.is_none() && batches.leaves_rest(old.batch, batch));
            for batch in had.filter(|&had| Some(had) != stand_in) {
                batches.leave(batch, slot);
            }
            batches.join(batch, slot);
            self.memberships[slot as usize] = Some(Membership { batch, stand_in, leaves_rest, has_warned: false });
            self.motions[slot as usize] = Motion::default();
            if is_posed {
                self.posed.insert(slot);
            } else {
                self.posed.remove(&slot);
            }
            self.stale.push(slot);
            if !leaves_rest {
                self.renew(slot);
            }
        }
        let billboard = traits.billboard.filter(|_| !is_posed);
        let motion = &mut self.motions[slot as usize];
        motion.scale = scale;
        let is_derived = is_posed || billboard.is_some();
        if std::mem::replace(&mut motion.is_derived, is_derived) != is_derived {
            self.stale.push(slot);
        }
        self.billboards.set(slot, billboard);
        self.tint(entity, slot, &traits);
        self.move_to(entity, transform);
    }

    fn tint(&mut self, entity: Entity, slot: u32, traits: &Traits) {
        let (row, encoded) = (self.table.rows()[slot as usize], tints::encode(traits));
        let tint = encoded.map(|(tint, _)| tint);
        if encoded.is_some_and(|(_, is_in_range)| !is_in_range)
            && let Some(membership) = &mut self.memberships[slot as usize]
            && !std::mem::replace(&mut membership.has_warned, true)
        {
            tracing::warn!("the tint, emission or outline of entity {entity} is out of range, and was clamped");
        }
        if tint != self.tint_of(slot) {
            if let Some(tint) = tint {
                self.tints.set(slot, tint);
            }
            let flags = row.flags & !INSTANCE_TINTED | if tint.is_some() { INSTANCE_TINTED } else { 0 };
            self.table.set(slot, layout::Instance { flags, ..row });
            self.stale.push(slot);
        }
    }

    fn tint_of(&self, slot: u32) -> Option<layout::Tint> {
        (self.table.rows()[slot as usize].flags & INSTANCE_TINTED != 0).then(|| self.tints.rows()[slot as usize])
    }

    fn add(&mut self, entity: Entity) -> u32 {
        let slot = self.slots.take(entity);
        if slot as usize == self.motions.len() {
            self.motions.push(Motion::default());
            self.memberships.push(None);
            self.table.set(slot, layout::Instance::default());
        }
        slot
    }

    /// Gives the slot a new generation, so that no motion is measured from another shape's vertices.
    fn renew(&mut self, slot: u32) {
        self.generation = self.generation.wrapping_add(1 << INSTANCE_GENERATION.trailing_zeros());
        let row = self.table.rows()[slot as usize];
        self.table.set(
            slot,
            layout::Instance { flags: row.flags & !(INSTANCE_GENERATION | INSTANCE_OUTLINE) | self.generation, ..row },
        );
    }

    fn remove(&mut self, entity: Entity, batches: &mut Batches) {
        let Some(slot) = self.slots.of(entity) else { return };
        for batch in self.memberships[slot as usize].take().into_iter().flat_map(Membership::batches) {
            batches.leave(batch, slot);
        }
        self.slots.release(entity, slot);
        self.posed.remove(&slot);
        self.statics.forget(slot);
        self.billboards.set(slot, None);
        self.stale.push(slot);
    }

    /// Poses what deforms, and settles the instances that changed and those in `redrawn`.
    pub fn update(
        &mut self,
        world: &World,
        redrawn: Vec<u32>,
        moment: Moment,
        batches: &mut Batches,
        accel: &mut Accel,
    ) -> Result<Updated> {
        if self.slots.count() > MAX_INSTANCES {
            return Err(GpuError::Limit(format!("a world may show at most {MAX_INSTANCES} meshes and spheres")));
        }
        let Moves { drift, unsettled } = std::mem::take(&mut self.moves);
        self.stale.extend(unsettled.into_iter().chain(redrawn));
        for slot in self.posed.clone() {
            self.pose(slot, world, moment, batches, accel);
        }
        if let Some(drift) = drift {
            accel.policy.note_move(drift);
        }
        let has_displaced = batches.displace_shared(moment, accel);
        let mut updated = Updated { has_changed: drift.is_some() || has_displaced, ..Updated::default() };
        for slot in std::mem::take(&mut self.stale) {
            let is_emissive = self.settle(slot, batches, accel);
            let was_emissive = if is_emissive { !self.emissive.insert(slot) } else { self.emissive.remove(&slot) };
            updated.has_changed = true;
            updated.has_changed_emitters |= is_emissive || was_emissive;
        }
        self.trim(accel);
        updated.has_changed |= self.find_outlines(batches, accel);
        Ok(updated)
    }

    /// Returns whether there are new ones.
    fn find_outlines(&mut self, batches: &mut Batches, accel: &mut Accel) -> bool {
        let placed = |slot: u32| {
            let row = self.table.rows().get(slot as usize).filter(|row| row.flags & INSTANCE_SHOWN != 0)?;
            let drawn = self.memberships[slot as usize]?.drawn(batches)?;
            let transform = from_rows(row.world_from_object);
            Some(Placed {
                shape: drawn.shape,
                mesh: drawn.mesh.as_deref(),
                rest_bounds: drawn.rest_bounds,
                transform,
                is_see_through: drawn.is_see_through,
            })
        };
        let found = self.outlines.find(self.slots.count(), placed);
        for &slot in &found {
            let row = self.table.rows()[slot as usize];
            self.table.set(slot, layout::Instance { flags: row.flags | INSTANCE_OUTLINE, ..row });
            self.settle(slot, batches, accel);
            accel.policy.demand_rebuild();
        }
        !found.is_empty()
    }

    /// Shows or hides the instance, as its batch and its transform allow. Returns whether it emits light.
    fn settle(&mut self, slot: u32, batches: &mut Batches, accel: &mut Accel) -> bool {
        if let Some(membership) = &mut self.memberships[slot as usize]
            && !batches.is_coming(membership.batch)
            && let Some(stand_in) = membership.stand_in.take()
        {
            batches.leave(stand_in, slot);
        }
        let old = self.table.rows()[slot as usize];
        let mut row = layout::Instance { flags: old.flags & (INSTANCE_GENERATION | INSTANCE_TINTED), ..old };
        let (membership, motion) = (&mut self.memberships[slot as usize], &mut self.motions[slot as usize]);
        let (mut is_emissive, mut may_be_outline) = (false, false);
        if let Some(membership) = membership
            && let Some(drawn) = membership.drawn(batches)
        {
            let bounds = accel.shape_bounds(drawn.shape);
            motion.reach = bounds.min.abs().max(bounds.max.abs()).length();
            motion.diameter = (2.0 * bounds.radius()).max(f32::MIN_POSITIVE);
            match placement::check(&from_rows(row.world_from_object), motion.reach) {
                Ok(placed) => {
                    row.first_part = drawn.parts.start;
                    row.shape = drawn.shape;
                    is_emissive = !drawn.emitters.is_empty();
                    may_be_outline = drawn.shadow_rules.may_be_outline;
                    row.flags |= INSTANCE_SHOWN
                        | if may_be_outline { old.flags & INSTANCE_OUTLINE } else { 0 }
                        | if drawn.mesh.is_none() { INSTANCE_SPHERE } else { 0 }
                        | if self.billboards.placed.contains_key(&slot) { layout::INSTANCE_BILLBOARD } else { 0 }
                        | if placed.is_mirrored { INSTANCE_MIRRORED } else { 0 };
                }
                Err(fault) if !std::mem::replace(&mut membership.has_warned, true) => {
                    if let Some(entity) = self.slots.owner(slot) {
                        tracing::warn!("entity {entity} is not drawn while {fault}");
                    }
                }
                Err(_) => {}
            }
        }
        let [was_shown, is_shown] = [old, row].map(|row| row.flags & INSTANCE_SHOWN != 0);
        if self.statics.watches(slot) && self.statics.keep_if_unchanged(slot, self.as_static(slot, row, batches), accel)
        {
            row.flags |= INSTANCE_STATIC;
        }
        self.motions[slot as usize].is_plain = is_shown && !is_emissive && !self.statics.watches(slot);
        self.shown = self.shown + u32::from(is_shown) - u32::from(was_shown);
        let [was_listed, is_listed] =
            [old, row].map(|row| row.flags & (INSTANCE_SHOWN | INSTANCE_STATIC) == INSTANCE_SHOWN);
        if was_listed != is_listed {
            if is_listed { self.listed.insert(slot) } else { self.listed.remove(slot) }
        }
        match (was_listed, is_listed) {
            (false, false) => {}
            // How far these few have moved is not measured, so only the limit on refits covers them.
            (true, true) if row.shape == old.shape => accel.policy.note_move(0.0),
            _ => accel.policy.demand_rebuild(),
        }
        let is_undecided = may_be_outline && row.flags & INSTANCE_OUTLINE == 0;
        if !is_shown {
            self.outlines.note_hidden(slot);
        } else if !was_shown || row.shape != old.shape || is_undecided != self.outlines.is_undecided(slot) {
            self.outlines.note_shown(slot, is_undecided);
        }
        self.table.set(slot, row);
        is_emissive
    }

    fn trim(&mut self, accel: &mut Accel) {
        self.slots.trim();
        let count = self.slots.count() as usize;
        if count < self.motions.len() {
            self.table.truncate(count);
            self.tints.truncate(count);
            self.motions.truncate(count);
            self.motions.shrink_to(2 * count);
            self.memberships.truncate(count);
            self.memberships.shrink_to(2 * count);
            accel.policy.demand_rebuild();
        }
    }

    /// Lists every emitter, and tells each instance where its own start.
    pub fn list_emitters(&mut self, batches: &Batches, accel: &Accel) -> Vec<Emitter> {
        let mut emitters = Vec::new();
        for &slot in &self.emissive {
            let row = layout::Instance { first_emitter: emitters.len() as u32, ..self.table.rows()[slot as usize] };
            self.table.set(slot, row);
            let Some(drawn) = self.memberships[slot as usize].and_then(|own| own.drawn(batches)) else { continue };
            let loose_bounds = if self.billboards.placed.contains_key(&slot) {
                let reach = Vec3::splat(self.motions[slot as usize].reach);
                Some(Bounds { min: -reach, max: reach })
            } else {
                drawn.posed.is_some().then(|| accel.shape_bounds(drawn.shape))
            };
            let added_radiance = self.tint_of(slot).map_or(0.0, |tint| tint.emission.element_sum() / 3.0);
            let transform = from_rows(row.world_from_object);
            emitters.extend(drawn.emitters.iter().map(|own| own.placed(slot, transform, added_radiance, loose_bounds)));
        }
        emitters
    }

    pub fn bounds(&self, accel: &Accel) -> Bounds {
        (0..self.slots.count()).filter_map(|slot| self.bounds_of(slot, accel)).fold(Bounds::EMPTY, Bounds::union)
    }

    /// In world space, if it is shown.
    pub fn bounds_of(&self, slot: u32, accel: &Accel) -> Option<Bounds> {
        let row = self.table.rows().get(slot as usize).filter(|row| row.flags & INSTANCE_SHOWN != 0)?;
        Some(accel.shape_bounds(row.shape).transformed(from_rows(row.world_from_object)))
    }

    pub fn shown(&self) -> u32 {
        self.shown
    }

    pub fn merged(&self) -> u32 {
        self.shown - self.listed.count()
    }

    pub fn is_merging(&self) -> bool {
        self.statics.is_building()
    }

    pub fn static_geometries(&self) -> Address {
        self.statics.shown().map_or(0, |blas| blas.geometries())
    }

    /// That of an entity that shows a shape.
    #[cfg(feature = "bake")]
    pub fn shown_slot(&self, entity: Entity, batches: &Batches) -> Option<u32> {
        let slot = self.slots.of(entity)?;
        self.memberships[slot as usize]?.drawn(batches).map(|_| slot)
    }

    pub fn slot_count(&self) -> u32 {
        self.slots.count()
    }

    /// Copies the rows as the GPU has them now, and returns their number.
    pub fn snapshot(&self, recorder: &mut Recorder, copy: &mut Option<Buffer>) -> Result<u32> {
        self.table.snapshot(recorder, copy)
    }

    pub fn flush(&mut self, recorder: &mut Recorder) -> Result<InstanceTable> {
        let (address, listed_slots) = (self.table.flush(recorder)?, self.listed.flush(recorder)?);
        let static_entry = self.statics.shown().and_then(|blas| blas.entry());
        Ok(InstanceTable {
            address,
            count: self.slots.count(),
            listed_slots,
            listed: self.listed.count(),
            static_entry,
        })
    }

    pub fn flush_tints(&mut self, recorder: &mut Recorder) -> Result<Address> {
        self.tints.flush(recorder)
    }

    pub fn flush_owners(&mut self, recorder: &mut Recorder) -> Result<Address> {
        self.slots.flush(recorder)
    }
}
