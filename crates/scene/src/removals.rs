//! Removed components, reported by hooks so that none is missed however many frames go undrawn.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use bevy_ecs::entity::{Entity, EntityHashMap};
use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::resource::Resource;
use bevy_ecs::world::DeferredWorld;

/// The first and the latest generation that was reported for one entity index.
///
/// The listener cannot have seen those in between, and they are gone. So a listener that never reads holds no more
/// than one entry for each index of the world.
struct Generations {
    first: Entity,
    latest: Entity,
}

/// Its keys are entities without their generation.
type Backlog = Mutex<EntityHashMap<Generations>>;

/// The entities that one renderer has to look at again.
pub struct Removals(Arc<Backlog>);

impl Removals {
    /// Returns the entities reported since the last call, in no particular order.
    pub fn take(&self) -> Vec<Entity> {
        let backlog = std::mem::take(&mut *self.0.lock().unwrap_or_else(PoisonError::into_inner));
        let mut entities = Vec::with_capacity(backlog.len());
        for generations in backlog.values() {
            entities.push(generations.first);
            if generations.latest != generations.first {
                entities.push(generations.latest);
            }
        }
        entities
    }
}

/// The renderers that follow a world.
#[derive(Resource, Default)]
pub struct RemovalListeners(Vec<Weak<Backlog>>);

impl RemovalListeners {
    /// Starts to collect every entity that loses a component which affects the picture.
    pub fn listen(&mut self) -> Removals {
        let backlog = Arc::default();
        self.0.push(Arc::downgrade(&backlog));
        Removals(backlog)
    }

    /// Tells every listener to look at `entity` again.
    pub fn report(&mut self, entity: Entity) {
        self.0.retain(|listener| listener.strong_count() > 0);
        for listener in self.0.iter().filter_map(Weak::upgrade) {
            let mut backlog = listener.lock().unwrap_or_else(PoisonError::into_inner);
            backlog
                .entry(Entity::from_index(entity.index()))
                .and_modify(|generations| generations.latest = entity)
                .or_insert(Generations { first: entity, latest: entity });
        }
    }
}

pub(crate) fn report_removal(mut world: DeferredWorld<'_>, context: HookContext) {
    if let Some(mut listeners) = world.get_resource_mut::<RemovalListeners>() {
        listeners.report(context.entity);
    }
}

#[cfg(test)]
mod tests {
    use bevy_ecs::world::World;

    use super::*;
    use crate::Sphere;

    #[test]
    fn a_listener_that_does_not_read_keeps_a_bounded_backlog_and_misses_nothing_that_it_has_seen() {
        let mut world = World::new();
        let removals = world.get_resource_or_init::<RemovalListeners>().listen();
        let seen = world.spawn(Sphere::new(1.0)).id();
        world.despawn(seen);
        for _ in 0..20_000 {
            let spark = world.spawn(Sphere::new(1.0)).id();
            world.despawn(spark);
        }
        let stripped = world.spawn(Sphere::new(1.0)).remove::<Sphere>().id();

        let reported = removals.take();
        assert!(reported.len() < 2_000, "{} entries", reported.len());
        assert!(reported.contains(&seen) && reported.contains(&stripped));
        assert_eq!(removals.take(), []);
    }
}
