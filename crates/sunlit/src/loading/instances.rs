//! Keeps the spawned copies of models in step with their assets.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use sunlit_scene::background;
use sunlit_scene::spawning::{Spawned, respawn_under};

use super::asset::Asset;
use super::matching::origins;
use crate::{Model, Transform};

/// Has [`Loader::update`](crate::Loader::update) spawn a model under this entity once it is ready, as
/// [`Model::spawn`] would, and follow its reloads. Removing the component despawns the model's nodes.
///
/// A reload keeps the entity of each node that is still there by name, with whatever the game attached to it, and
/// writes only what the file changed. The game's children of a node that is gone move to this entity.
///
/// ```
/// # use sunlit::{prelude::*, *};
/// # let (mut world, mut loader) = (World::new(), Loader::new());
/// world.spawn((ModelInstance::new(&loader.load_gltf("examples/robot.gltf")), Transform::from_xyz(2.0, 0.0, 0.0)));
/// ```
#[derive(Component, Clone, Debug, PartialEq)]
#[require(Transform)]
#[non_exhaustive]
pub struct ModelInstance {
    /// What is spawned. If it is replaced, the old model shows until the new one is ready, which then starts afresh.
    pub model: Asset<Model>,
    /// Its material variant. One that the model lacks is logged, and the default materials are used.
    pub variant: Option<String>,
}

impl ModelInstance {
    /// A copy of `model` in its default materials.
    pub fn new(model: &Asset<Model>) -> Self {
        Self { model: model.clone(), variant: None }
    }

    /// Sets [`variant`](Self::variant).
    pub fn with_variant(self, name: impl Into<String>) -> Self {
        Self { variant: Some(name.into()), ..self }
    }
}

/// Appears beside a [`ModelInstance`] when its model has been spawned, and changes with each reload.
///
/// ```
/// # use sunlit::{prelude::*, *};
/// # let (mut world, mut loader) = (World::new(), Loader::new());
/// let robot = world.spawn(ModelInstance::new(&loader.load_gltf("examples/robot.gltf"))).id();
/// loader.wait(&mut world);
/// assert!(world.get::<ModelNodes>(robot).unwrap().entities().contains(&find_named(&world, robot, "Hand").unwrap()));
/// ```
#[derive(Component, Debug)]
pub struct ModelNodes {
    shown: ModelInstance,
    version: u64,
    model: Arc<Model>,
    entities: Vec<Entity>,
}

impl ModelNodes {
    /// An entity for each of the model's [`nodes`](Model::nodes).
    pub fn entities(&self) -> &[Entity] {
        &self.entities
    }
}

type Involved = Or<(With<ModelInstance>, With<ModelNodes>)>;

pub(super) fn update(world: &mut World) {
    let mut copies = world.query_filtered::<(Entity, Option<&ModelInstance>, Option<&ModelNodes>), Involved>();
    let outdated = copies.iter(world).filter(|&(_, wanted, nodes)| is_outdated(wanted, nodes));
    let outdated: Vec<Entity> = outdated.map(|(root, ..)| root).collect();
    for root in outdated {
        let Ok(entity) = world.get_entity(root) else { continue };
        let wanted: Option<ModelInstance> = entity.get().cloned();
        // Another model continues nothing of the old one, whatever names they share.
        if wanted.as_ref().zip(entity.get::<ModelNodes>()).is_some_and(|(wanted, old)| wanted.model != old.shown.model)
        {
            show(world, root, None);
        }
        show(world, root, wanted);
    }
}

fn show(world: &mut World, root: Entity, wanted: Option<ModelInstance>) {
    let model: Arc<Model> = wanted.as_ref().and_then(model_in_variant).unwrap_or_default();
    let (old_model, old_entities): (Arc<Model>, Vec<Entity>) =
        world.get::<ModelNodes>(root).map(|old| (old.model.clone(), old.entities.clone())).unwrap_or_default();
    let [old_names, names] = [&old_model, &model].map(|model| model.nodes.iter().map(|node| node.name.as_str()));
    let old = Spawned { model: &old_model, entities: &old_entities };
    let entities = respawn_under(world, root, &model, old, &origins(old_names, names));
    match wanted {
        Some(shown) => {
            world.entity_mut(root).insert(ModelNodes { version: shown.model.version(), shown, model, entities })
        }
        None => world.entity_mut(root).remove::<ModelNodes>(),
    };
    if !old_entities.is_empty() {
        background::discard(old_model);
    }
}

fn is_outdated(wanted: Option<&ModelInstance>, nodes: Option<&ModelNodes>) -> bool {
    let Some(wanted) = wanted else { return true };
    let version = wanted.model.version();
    version > 0 && nodes.is_none_or(|nodes| nodes.version != version || nodes.shown != *wanted)
}

fn model_in_variant(instance: &ModelInstance) -> Option<Arc<Model>> {
    let model: Arc<Model> = instance.model.get()?.get();
    let Some(variant) = &instance.variant else { return Some(model) };
    match model.with_variant(variant) {
        Ok(in_variant) => Some(Arc::new(in_variant)),
        Err(error) => {
            tracing::warn!("{}: {error}", instance.model.path().display());
            Some(model)
        }
    }
}
