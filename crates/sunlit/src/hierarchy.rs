//! Walks Bevy's hierarchy safely, even if the game has made a cycle in it.

use bevy_ecs::entity::{EntityHashMap, EntityHashSet};
use bevy_ecs::prelude::*;

use crate::Visibility;

/// Ends the walk up a hierarchy that loops, where the game propagates transforms itself.
const MAX_ANCESTORS: usize = 4096;

/// The entity, and then its ancestors.
pub(crate) fn lineage(world: &World, entity: Entity) -> impl Iterator<Item = EntityRef<'_>> {
    let parent = |child: &EntityRef<'_>| world.get_entity(child.get::<ChildOf>()?.parent()).ok();
    std::iter::successors(world.get_entity(entity).ok(), parent).take(MAX_ANCESTORS)
}

pub(crate) fn is_hidden(world: &World, entity: Entity) -> bool {
    lineage(world, entity).any(|ancestor| ancestor.get() == Some(&Visibility::Hidden))
}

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
