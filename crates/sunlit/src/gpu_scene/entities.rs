use bevy_ecs::entity::Entity;
use glam::Affine3A;

use super::batches::Batches;
use super::effects::Effects;
use super::instances::Instances;
use super::lamps::Lamps;
use crate::changes::{Follower, Presence};

/// What the entities add to the scene.
#[derive(Default)]
pub(super) struct Entities {
    pub batches: Batches,
    pub instances: Instances,
    pub lamps: Lamps,
    pub effects: Effects,
}

impl Follower for Entities {
    fn replace(&mut self, entity: Entity, presence: Presence) {
        self.instances.replace(entity, presence.shape, presence.traits, &presence.transform, &mut self.batches);
        self.lamps.replace(entity, presence.light, presence.projected, presence.transform);
        self.effects.replace(entity, presence.effects, presence.transform);
    }

    #[inline]
    fn move_shape(&mut self, entity: Entity, transform: &Affine3A) {
        self.instances.move_to(entity, transform);
    }

    fn move_shapes(&mut self, moved: impl Fn(Entity) -> Option<Affine3A> + Sync) {
        self.instances.move_many(moved);
    }

    fn move_light_or_effect(&mut self, entity: Entity, transform: &Affine3A) {
        self.lamps.move_to(entity, *transform);
        self.effects.move_to(entity, *transform);
    }
}
