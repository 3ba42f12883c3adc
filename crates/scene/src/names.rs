use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;

/// The entity nearest to `root`, among it and its descendants, whose `Name` is `name`. A glTF node's is its own.
///
/// ```
/// # use sunlit::prelude::*;
/// # let mut world = World::new();
/// # let knight = world.spawn(Transform::IDENTITY).with_child((Name::new("Hand"), Transform::IDENTITY)).id();
/// let hand = sunlit::find_named(&world, knight, "Hand").expect("the knight has a hand");
/// world.spawn((MeshInstance::new(Geometry::cuboid([0.05, 1.0, 0.01])?), ChildOf(hand)));
/// # Ok::<(), sunlit::Error>(())
/// ```
pub fn find_named(world: &World, root: Entity, name: &str) -> Option<Entity> {
    let (mut waiting, mut seen) = (std::collections::VecDeque::from([root]), EntityHashSet::default());
    while let Some(entity) = waiting.pop_front() {
        if world.get::<Name>(entity).is_some_and(|own| own.as_str() == name) {
            return Some(entity);
        }
        waiting.extend(world.get::<Children>(entity).into_iter().flatten().filter(|&&child| seen.insert(child)));
    }
    None
}
