//! Makes entities show a model, whether they are new or showed an earlier version of it.

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;

use crate::animation::{pose_again, return_to_rest};
use crate::{
    AnimationPlayer, Extras, Materials, MeshExtras, MeshInstance, Model, MorphWeights, Node, Skin, Visibility,
};

/// A copy of a model in a world.
#[derive(Clone, Copy)]
pub struct Spawned<'a> {
    /// What was spawned.
    pub model: &'a Model,
    /// One for each of its nodes. The game may have despawned some.
    pub entities: &'a [Entity],
}

impl Model {
    /// Spawns an entity for each node under one new root, and returns the root. Move that to place the model.
    ///
    /// If the model has clips, the root has an [`AnimationPlayer`] for them.
    pub fn spawn(&self, world: &mut World) -> Entity {
        let root = world.spawn(Transform::IDENTITY).id();
        respawn_under(world, root, self, Spawned { model: &Model::default(), entities: &[] }, &[]);
        root
    }
}

/// Turns the copy `old` into one of `model`. `origins` has, for each new node, the old node that it continues.
///
/// Only what differs between the two models is written, so the game's own changes to the rest stay. Entities that
/// the game attached to a node which is gone move to `root`.
pub fn respawn_under(
    world: &mut World,
    root: Entity,
    model: &Model,
    old: Spawned<'_>,
    origins: &[Option<usize>],
) -> Vec<Entity> {
    let origin = |index: usize| origins.get(index).copied().flatten();
    let entities: Vec<Entity> = (0..model.nodes.len())
        .map(|index| origin(index).map_or_else(|| world.spawn_empty().id(), |origin| old.entities[origin]))
        .collect();
    let new = Spawned { model, entities: &entities };
    replace_player(world, root, old, new);
    update_component(&mut world.entity_mut(root), [old, new].map(|copy| unless_empty(&copy.model.extras)));
    let blank = Node::default();
    for (index, node) in model.nodes.iter().enumerate() {
        let before = origin(index).map(|origin| &old.model.nodes[origin]);
        // A node that the game despawned stays away, and so does whatever is new beneath it.
        let parent = new.parent_of(index, root);
        let has_parent = world.get_entity(parent).is_ok();
        let is_moved = origin(index).is_none_or(|origin| old.parent_of(origin, root) != parent);
        let Ok(mut entity) = world.get_entity_mut(entities[index]) else { continue };
        if before.is_none() && !has_parent {
            entity.despawn();
            continue;
        }
        if before.is_none_or(|before| before.transform != node.transform) {
            entity.insert(node.transform);
        }
        if is_moved && has_parent {
            entity.insert(ChildOf(parent));
        }
        update_components(&mut entity, (before.unwrap_or(&blank), old), (node, new));
    }
    despawn_leftovers(world, root, old.entities, &entities);
    // Otherwise a game that has already animated this frame would draw the rest pose.
    pose_again(world, root);
    entities
}

impl Spawned<'_> {
    fn parent_of(&self, index: usize, root: Entity) -> Entity {
        self.model.nodes[index].parent.filter(|&parent| parent < index).map_or(root, |parent| self.entities[parent])
    }

    fn skin_of(&self, node: &Node) -> Option<Skin> {
        let joint = |&index: &usize| self.entities.get(index).copied().unwrap_or(Entity::PLACEHOLDER);
        (!node.joints.is_empty()).then(|| Skin::new(node.joints.iter().map(joint), node.inverse_binds.clone()))
    }
}

fn update_components(entity: &mut EntityWorldMut<'_>, old: (&Node, Spawned<'_>), new: (&Node, Spawned<'_>)) {
    let nodes: [&Node; 2] = [old.0, new.0];
    let name = |node: &Node| (!node.name.is_empty()).then(|| Name::new(node.name.clone()));
    let weights = |node: &Node| (!node.morph_weights.is_empty()).then(|| MorphWeights(node.morph_weights.clone()));
    update_component(entity, nodes.map(name));
    update_component(entity, nodes.map(|node| node.mesh.clone().map(MeshInstance)));
    update_component(entity, nodes.map(|node| node.mesh.as_ref().map(|_| Materials(node.materials.clone()))));
    update_component(entity, [old, new].map(|(node, copy)| copy.skin_of(node)));
    update_component(entity, nodes.map(weights));
    update_component(entity, nodes.map(|node| (node.visibility != Visibility::Visible).then_some(node.visibility)));
    update_component(entity, nodes.map(|node| node.camera));
    update_component(entity, nodes.map(|node| node.light));
    update_component(entity, nodes.map(|node| node.fog));
    update_component(entity, nodes.map(|node| unless_empty(&node.extras)));
    update_component(entity, nodes.map(|node| unless_empty(&node.mesh_extras).map(MeshExtras)));
}

/// Leaves the entity alone unless the two versions of the model differ.
fn update_component<C: Component + PartialEq>(entity: &mut EntityWorldMut<'_>, [old, new]: [Option<C>; 2]) {
    if new != old {
        match new {
            Some(component) => entity.insert(component),
            None => entity.remove::<C>(),
        };
    }
}

fn unless_empty(extras: &Extras) -> Option<Extras> {
    (!extras.is_empty()).then(|| extras.clone())
}

/// A player that the game made with other clips is left alone.
fn replace_player(world: &mut World, root: Entity, old: Spawned<'_>, new: Spawned<'_>) {
    let (old_clips, clips) = (&old.model.animations, &new.model.animations);
    let Some(player) = world.get::<AnimationPlayer>(root).cloned() else {
        if old_clips.is_empty() && !clips.is_empty() {
            world.entity_mut(root).insert(AnimationPlayer::new(clips.iter().cloned(), new.entities.iter().copied()));
        }
        return;
    };
    let is_the_models = player.clips().len() == old_clips.len()
        && player.clips().iter().zip(old_clips).all(|(played, old)| played.is_clone_of(old));
    if is_the_models {
        return_to_rest(world, &player);
        if clips.is_empty() {
            world.entity_mut(root).remove::<AnimationPlayer>();
        } else {
            world.entity_mut(root).insert(player.retargeted(clips, new.entities));
        }
    }
}

fn despawn_leftovers(world: &mut World, root: Entity, old: &[Entity], new: &[Entity]) {
    if old.is_empty() || old == new {
        return;
    }
    let kept: EntityHashSet = new.iter().copied().collect();
    // Children come first, so those that remain by a node's turn are not the model's to despawn.
    for &entity in old.iter().rev().filter(|entity| !kept.contains(*entity)) {
        let attached: Vec<Entity> = world.get::<Children>(entity).into_iter().flatten().copied().collect();
        world.entity_mut(root).add_children(&attached);
        if let Ok(entity) = world.get_entity_mut(entity) {
            entity.despawn();
        }
    }
}
