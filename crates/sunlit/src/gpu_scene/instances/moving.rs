//! How instances follow their transforms, the camera and their poses.

use bevy_ecs::entity::Entity;
use bevy_ecs::world::World;
use glam::{Affine3A, Mat3A};
use rayon::prelude::*;
use sunlit_accel::{Accel, rows};
use sunlit_shaders::layout;

use super::Instances;
use crate::changes;
use crate::gpu_scene::batch::Moment;
use crate::gpu_scene::batches::Batches;
use crate::gpu_scene::moves::{Motion, Moves};
use crate::gpu_scene::{billboards, placement};

const SLOTS_PER_THREAD: usize = 4096;

impl Instances {
    #[inline]
    pub fn move_to(&mut self, entity: Entity, transform: &Affine3A) {
        let Some(slot) = self.slots.of_living(entity) else { return };
        let mut row = self.table.rows()[slot as usize];
        if self.moves.note(slot, self.motions[slot as usize], &mut row, transform) {
            self.table.set(slot, row);
        }
    }

    /// Calls `moved` for every instance, on several threads.
    pub fn move_many(&mut self, moved: impl Fn(Entity) -> Option<Affine3A> + Sync) {
        let (slots, motions) = (&self.slots, &self.motions);
        let follow = |(run, rows): (usize, &mut [layout::Instance])| {
            let mut moves = Moves::default();
            for (slot, row) in ((run * SLOTS_PER_THREAD) as u32..).zip(rows) {
                if let Some(transform) = slots.owner(slot).and_then(&moved) {
                    moves.note(slot, motions[slot as usize], row, &transform);
                }
            }
            moves
        };
        let runs: Vec<Moves> = self.table.rows_mut().par_chunks_mut(SLOTS_PER_THREAD).enumerate().map(follow).collect();
        runs.into_iter().for_each(|moves| self.moves.append(moves));
    }

    /// Follows the billboards' entities, and turns them to a camera with these axes, or else to the last one.
    /// Returns the axes of the last one.
    pub fn follow_billboards(&mut self, world: &World, camera: Option<Mat3A>, accel: &mut Accel) -> Mat3A {
        let last = self.billboards.camera;
        self.billboards.camera = camera.unwrap_or(last);
        self.place_billboards(|entity, _| changes::placement(world, entity), accel);
        last
    }

    /// Turns the billboards to another camera. Returns whether any has to.
    pub fn turn_billboards(&mut self, camera: Mat3A, accel: &mut Accel) -> bool {
        let must_turn = self.billboards.camera != camera && !self.billboards.placed.is_empty();
        self.billboards.camera = camera;
        if must_turn {
            self.place_billboards(|_, last| Some(last).filter(Affine3A::is_finite), accel);
        }
        must_turn
    }

    /// `placement` gives an entity's transform, and is told the last one.
    fn place_billboards(&mut self, placement: impl Fn(Entity, Affine3A) -> Option<Affine3A>, accel: &mut Accel) {
        // A view knows when its own camera has turned, so that does not count as a change of the scene.
        let mut turns = Moves::default();
        for (&slot, (billboard, last)) in &mut self.billboards.placed {
            let Some(own) = self.slots.owner(slot).and_then(|entity| placement(entity, *last)) else { continue };
            let moves = if own == *last { &mut turns } else { &mut self.moves };
            *last = own;
            let mut row = self.table.rows()[slot as usize];
            let motion = Motion { is_derived: false, ..self.motions[slot as usize] };
            if moves.note(slot, motion, &mut row, &billboards::face(*billboard, own, self.billboards.camera)) {
                self.table.set(slot, row);
                accel.policy.note_move(0.0);
            }
        }
    }

    pub(super) fn pose(&mut self, slot: u32, world: &World, moment: Moment, batches: &Batches, accel: &mut Accel) {
        let drawn = self.memberships[slot as usize].and_then(|membership| batches.shown(membership.batch));
        let Some((drawn, entity)) = drawn.zip(self.slots.owner(slot)) else { return };
        let world_pose = changes::pose(world, entity);
        let displacement = drawn.displacement(moment, world_pose.transform);
        let (transform, mut pose) = placement::split(world_pose);
        pose.displacement = displacement;
        if self.memberships[slot as usize].as_mut().is_some_and(|own| std::mem::take(&mut own.leaves_rest)) {
            // A skin has another object space than the mesh at rest.
            if pose.joints.is_empty() { accel.start_from_rest(drawn.shape) } else { self.renew(slot) }
        }
        let (is_reposed, old) = (accel.pose(drawn.shape, pose), self.table.rows()[slot as usize]);
        let world_from_object = rows(if is_reposed.is_some() { transform } else { Affine3A::NAN });
        if is_reposed == Some(true)
            || bytemuck::bytes_of(&world_from_object) != bytemuck::bytes_of(&old.world_from_object)
        {
            self.table.set(slot, layout::Instance { world_from_object, ..old });
            self.stale.push(slot);
        }
    }
}
