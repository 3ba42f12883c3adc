//! Reads what changed in a world. This and `camera.rs` are all the renderer knows of Bevy.

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemState;
use bevy_ecs::world::WorldId;
use bevy_transform::systems::{
    StaticTransformOptimizations, mark_dirty_trees, propagate_parent_transforms, sync_simple_transforms,
};
use crossbeam::channel::Receiver;
use glam::Affine3A;
use sunlit_scene::removals::RemovalListeners;

use crate::{
    Environment, GlobalTransform, Handle, Light, Material, Materials, Mesh, MeshInstance, Sphere, Transform, Visibility,
};

/// Ends the walk up a hierarchy that loops.
const MOST_ANCESTORS: usize = 4096;

/// What an entity shows.
pub(crate) struct Shape {
    /// `None` for a sphere.
    pub mesh: Option<Handle<Mesh>>,
    pub materials: Vec<Handle<Material>>,
    /// A sphere's radius, or 1.
    pub scale: f32,
}

/// All that an entity adds to the picture now. One that is gone or hidden adds nothing.
#[derive(Default)]
pub(crate) struct Presence {
    pub shape: Option<Shape>,
    pub light: Option<Light>,
    pub transform: Affine3A,
}

/// What happened since the last look.
pub(crate) struct Changes {
    /// Those that are gone come first, so that their slots can be reused.
    pub replaced: Vec<(Entity, Presence)>,
    pub moved: Vec<(Entity, Affine3A)>,
    pub environment: Environment,
}

type Shown = Or<(With<MeshInstance>, With<Sphere>, With<Light>)>;
type Edited = Or<(Changed<MeshInstance>, Changed<Sphere>, Changed<Materials>, Changed<Light>, Added<GlobalTransform>)>;
type Regrouped = Or<(Changed<Visibility>, Changed<ChildOf>)>;
type Queries = (
    Query<'static, 'static, Entity, (Shown, Edited)>,
    Query<'static, 'static, Entity, Regrouped>,
    Query<'static, 'static, (Entity, &'static GlobalTransform), (Shown, Changed<GlobalTransform>)>,
);

/// Follows one world. Its first look reports everything.
pub(crate) struct Tracker {
    world: WorldId,
    queries: SystemState<Queries>,
    removals: Receiver<Entity>,
    propagation: Schedule,
}

impl Tracker {
    pub fn new(world: &mut World) -> Self {
        if !world.contains_resource::<RemovalListeners>() {
            world.init_resource::<RemovalListeners>();
            world.add_observer(report_unlinked);
        }
        world.init_resource::<StaticTransformOptimizations>();
        let removals = world.resource_mut::<RemovalListeners>().listen();
        let mut propagation = Schedule::default();
        propagation.add_systems((mark_dirty_trees, propagate_parent_transforms, sync_simple_transforms).chain());
        Self { world: world.id(), queries: SystemState::new(world), removals, propagation }
    }

    /// Clearing a world runs no hooks, but it takes the listeners with it.
    pub fn follows(&self, world: &World) -> bool {
        self.world == world.id() && world.contains_resource::<RemovalListeners>()
    }

    pub fn changes(&mut self, world: &mut World, propagates: bool) -> Changes {
        let unlinked: Vec<Entity> = self.removals.try_iter().collect();
        if propagates {
            // Bevy hears of orphans through messages, which expire if frames go undrawn.
            for &entity in &unlinked {
                if let Some(mut transform) = world.get_mut::<Transform>(entity) {
                    transform.set_changed();
                }
            }
            self.propagation.run(world);
        }
        let (edited, regrouped, moved) = self.queries.get(world).expect("queries are always valid");
        let mut stale = with_descendants(world, unlinked.into_iter().chain(&regrouped).collect());
        stale.extend(&edited);
        let moved = moved.iter().filter(|(entity, _)| !stale.contains(entity));
        let moved = moved.map(|(entity, transform)| (entity, transform.affine())).collect();
        let mut replaced: Vec<(Entity, Presence)> =
            stale.iter().map(|&entity| (entity, presence(world, entity).unwrap_or_default())).collect();
        replaced.sort_unstable_by_key(|(entity, presence)| (presence.shape.is_some(), entity.index()));
        Changes { replaced, moved, environment: world.get_resource::<Environment>().cloned().unwrap_or_default() }
    }
}

/// Bevy's own components have no hooks of ours.
fn report_unlinked(event: On<Remove<(ChildOf, GlobalTransform)>>, listeners: Option<ResMut<RemovalListeners>>) {
    if let Some(mut listeners) = listeners {
        listeners.report(event.entity);
    }
}

fn with_descendants(world: &World, mut waiting: Vec<Entity>) -> EntityHashSet {
    let mut found = EntityHashSet::default();
    while let Some(entity) = waiting.pop() {
        if found.insert(entity) {
            waiting.extend(world.get::<Children>(entity).into_iter().flatten());
        }
    }
    found
}

fn presence(world: &World, entity: Entity) -> Option<Presence> {
    let components = world.get_entity(entity).ok()?;
    let transform = components.get::<GlobalTransform>()?.affine();
    let shape = |mesh: Option<Handle<Mesh>>, scale: f32| Shape {
        mesh,
        materials: components.get::<Materials>().map(|materials| materials.0.clone()).unwrap_or_default(),
        scale,
    };
    let mesh = components.get::<MeshInstance>().map(|mesh| shape(Some(mesh.0.clone()), 1.0));
    let shape = mesh.or_else(|| components.get::<Sphere>().map(|sphere| shape(None, sphere.radius)));
    let lineage = std::iter::successors(Some(entity), |&child| Some(world.get::<ChildOf>(child)?.parent()));
    let is_hidden =
        lineage.take(MOST_ANCESTORS).any(|entity| world.get::<Visibility>(entity) == Some(&Visibility::Hidden));
    (!is_hidden).then(|| Presence { shape, light: components.get::<Light>().copied(), transform })
}
