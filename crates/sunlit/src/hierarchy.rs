//! Walks Bevy's hierarchy safely, even if the game has made a cycle in it.

use bevy_ecs::entity::{EntityHashMap, EntityHashSet};
use bevy_ecs::prelude::*;

pub(crate) fn with_descendants(world: &World, mut waiting: Vec<Entity>) -> EntityHashSet {
    let mut found = EntityHashSet::default();
    while let Some(entity) = waiting.pop() {
        if found.insert(entity) {
            waiting.extend(world.get::<Children>(entity).into_iter().flatten());
        }
    }
    found
}

/// Breaks each cycle above the `reparented` entities by unlinking one entity. Bevy's propagation would hang on it.
pub(crate) fn cut_loops(world: &mut World, reparented: &[Entity]) {
    let mut first_visits = EntityHashMap::default();
    for (walk, &start) in reparented.iter().enumerate() {
        let mut lineage = std::iter::successors(Some(start), |&child| world.get::<ChildOf>(child).map(ChildOf::parent));
        let seen_before = lineage.find(|&entity| first_visits.try_insert(entity, walk).is_err());
        if let Some(entity) = seen_before.filter(|entity| first_visits[entity] == walk) {
            tracing::warn!("entity {entity} was its own ancestor, and has been taken from its parent");
            world.entity_mut(entity).remove::<ChildOf>();
        }
    }
}
