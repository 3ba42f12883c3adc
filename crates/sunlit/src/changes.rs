//! Reads what changed in a world. This, `hierarchy.rs` and `camera.rs` are all that a frame knows of Bevy.

use bevy_ecs::change_detection::{ContiguousRef, Tick};
use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::query::ArchetypeFilter;
use bevy_ecs::system::SystemState;
use bevy_ecs::world::WorldId;
use bevy_transform::systems::{
    StaticTransformOptimizations, mark_dirty_trees, propagate_parent_transforms, sync_simple_transforms,
};
use glam::{Affine3A, Vec3, Vec4};
use sunlit_scene::removals::{RemovalListeners, Removals};

use crate::hierarchy::{cut_loops, lineage, with_descendants};
use crate::{
    Billboard, Decal, Emission, Environment, FogVolume, GlobalTransform, Handle, Layers, Light, Material, Materials,
    Mesh, MeshInstance, MorphWeights, Outline, OwnVertices, ParticleEmitter, ProjectedTexture, SeenBy, Skin, Sphere,
    Tint, Transform, Visibility,
};

/// What an entity shows.
pub(crate) struct Shape {
    /// `None` for a sphere.
    pub mesh: Option<Handle<Mesh>>,
    pub materials: Vec<Handle<Material>>,
    /// A sphere's radius, or 1.
    pub scale: f32,
    pub layers: Layers,
    /// Without one, the shadows of outlines and backdrops are inferred.
    pub seen_by: Option<SeenBy>,
    /// Whether it has an [`Emission`], of whatever value.
    pub has_emission: bool,
    /// The entity, if it deforms the mesh.
    pub poser: Option<Entity>,
}

/// The per-instance values, which an entity does not share with others of its [`Shape`].
#[derive(Clone, Copy, Default)]
pub(crate) struct Traits {
    pub tint: Option<Vec4>,
    pub emission: Option<Vec3>,
    pub outline: Option<Outline>,
    pub billboard: Option<Billboard>,
}

/// What an entity has that is neither a shape nor a light.
#[derive(Default)]
pub(crate) struct EffectComponents {
    pub fog: Option<FogVolume>,
    pub decal: Option<Decal>,
    pub emitter: Option<ParticleEmitter>,
}

/// Everything that an entity contributes to the picture. It is empty for a despawned or hidden entity.
#[derive(Default)]
pub(crate) struct Presence {
    pub shape: Option<Shape>,
    pub traits: Traits,
    pub light: Option<Light>,
    pub projected: Option<ProjectedTexture>,
    pub effects: EffectComponents,
    pub transform: Affine3A,
}

/// Receives the changes since the last report.
pub(crate) trait Follower {
    /// Entities that are gone come first, so that their slots can be reused.
    fn replace(&mut self, entity: Entity, presence: Presence);
    fn move_shape(&mut self, entity: Entity, transform: &Affine3A);
    /// Replaces `move_shape` when many shapes have moved. `moved` gives an entity's new transform, if it has one.
    fn move_shapes(&mut self, moved: impl Fn(Entity) -> Option<Affine3A> + Sync);
    fn move_light_or_effect(&mut self, entity: Entity, transform: &Affine3A);
}

type Watch<T, Filter = ()> = Query<'static, 'static, (Entity, Ref<'static, T>), Filter>;
type HasShape = Or<(With<MeshInstance>, With<Sphere>)>;
type HasLightOrEffect = Or<(With<Light>, With<FogVolume>, With<Decal>, With<ParticleEmitter>)>;
type Queries = (
    (Watch<FogVolume>, Watch<Decal>, Watch<ParticleEmitter>, Watch<ProjectedTexture>),
    (Watch<MeshInstance>, Watch<Sphere>, Watch<Materials>, Watch<Light>, Watch<Billboard>, Watch<OwnVertices>),
    Query<
        'static,
        'static,
        (Entity, Option<Ref<'static, Skin>>, Option<&'static MorphWeights>),
        (With<MeshInstance>, Or<(Added<Skin>, Changed<MorphWeights>)>),
    >,
    (Watch<Visibility>, Watch<ChildOf>, Watch<Layers>, Watch<SeenBy>, Watch<Tint>, Watch<Emission>, Watch<Outline>),
    (Watch<GlobalTransform, HasShape>, Watch<GlobalTransform, HasLightOrEffect>),
);

/// Tracks the changes in one world. Its first report covers every entity.
pub(crate) struct Tracker {
    world: WorldId,
    queries: SystemState<Queries>,
    parents: SystemState<Watch<ChildOf>>,
    removals: Removals,
    unlinked: Vec<Entity>,
    propagation: Schedule,
}

impl Tracker {
    pub fn new(world: &mut World) -> Self {
        if !world.contains_resource::<RemovalListeners>() {
            world.init_resource::<RemovalListeners>();
            world.add_observer(report_unlinked);
            world.add_observer(report_placed);
        }
        world.init_resource::<StaticTransformOptimizations>();
        let removals = world.resource_mut::<RemovalListeners>().listen();
        let mut propagation = Schedule::default();
        propagation.add_systems((mark_dirty_trees, propagate_parent_transforms, sync_simple_transforms).chain());
        let queries = SystemState::new(world);
        let parents = SystemState::new(world);
        Self { world: world.id(), queries, parents, removals, unlinked: Vec::new(), propagation }
    }

    /// Whether it still tracks `world`. Clearing a world runs no hooks, but it does remove the listeners.
    pub fn follows(&self, world: &World) -> bool {
        self.world == world.id() && world.contains_resource::<RemovalListeners>()
    }

    /// Derives `GlobalTransform` from `Transform`.
    pub fn propagate(&mut self, world: &mut World) {
        let mut reparented = Vec::new();
        for_each_changed(&self.parents.get(world).expect("queries are always valid"), |entity, _| {
            reparented.push(entity)
        });
        cut_loops(world, &reparented);
        self.unlinked.extend(self.removals.take());
        // Bevy learns of orphaned entities through messages, which expire if no frame is drawn for a while.
        for &entity in &self.unlinked {
            if let Some(mut transform) = world.get_mut::<Transform>(entity) {
                transform.set_changed();
            }
        }
        self.propagation.run(world);
    }

    pub fn report(&mut self, world: &mut World, follower: &mut impl Follower) {
        let (
            effects,
            (meshes, spheres, materials, lights, billboards, own_vertices),
            posers,
            inherited,
            (shapes, lamps),
        ) = self.queries.get(world).expect("queries are always valid");
        let (visibility, parents, layers, seen_by, tints, emissions, outlines) = inherited;
        let mut regrouped = std::mem::take(&mut self.unlinked);
        regrouped.extend(self.removals.take());
        for_each_changed(&visibility, |entity, _| regrouped.push(entity));
        for_each_changed(&parents, |entity, _| regrouped.push(entity));
        for_each_changed(&layers, |entity, _| regrouped.push(entity));
        for_each_changed(&seen_by, |entity, _| regrouped.push(entity));
        for_each_changed(&tints, |entity, _| regrouped.push(entity));
        for_each_changed(&emissions, |entity, _| regrouped.push(entity));
        for_each_changed(&outlines, |entity, _| regrouped.push(entity));
        let mut stale = with_descendants(world, regrouped);
        // An entity whose weights return to 0 stays posed, so that a blink costs no rebuild and no loss of history.
        for (entity, skin, weights) in &posers {
            if skin.map_or_else(|| is_morphed(weights), |skin| skin.is_added()) {
                stale.insert(entity);
            }
        }
        insert_changed(&meshes, &mut stale);
        insert_changed(&spheres, &mut stale);
        insert_changed(&materials, &mut stale);
        insert_changed(&lights, &mut stale);
        insert_changed(&billboards, &mut stale);
        insert_changed(&own_vertices, &mut stale);
        let (fog, decals, emitters, projected) = effects;
        insert_changed(&fog, &mut stale);
        insert_changed(&decals, &mut stale);
        insert_changed(&emitters, &mut stale);
        insert_changed(&projected, &mut stale);

        let mut stale: Vec<Entity> = stale.into_iter().collect();
        stale.sort_by_cached_key(|&entity| (world.get::<GlobalTransform>(entity).is_some(), entity.index()));
        for &entity in &stale {
            follower.replace(entity, presence(world, entity).unwrap_or_default());
        }
        if have_many_changed(&shapes) {
            follower.move_shapes(moved_by_entity(world, &shapes));
        } else {
            for_each_changed(&shapes, |entity, transform| follower.move_shape(entity, &transform.affine()));
        }
        for_each_changed(&lamps, |entity, transform| follower.move_light_or_effect(entity, &transform.affine()));
        // A burst is an event, so it is reported once.
        for entity in stale {
            if let Some(mut emitter) = world.get_mut::<ParticleEmitter>(entity) {
                emitter.bypass_change_detection().take_burst();
            }
        }
    }
}

fn insert_changed<T: Component>(query: &Query<'_, '_, (Entity, Ref<'_, T>)>, entities: &mut EntityHashSet) {
    for_each_changed(query, |entity, _| {
        entities.insert(entity);
    });
}

/// Visits what `Changed<T>` would, but is several times faster over many entities that have not changed.
pub fn for_each_changed<T: Component, Filter: ArchetypeFilter>(
    query: &Query<'_, '_, (Entity, Ref<'_, T>), Filter>,
    mut visit: impl FnMut(Entity, &T),
) {
    const RUN: usize = 64;
    for (entities, values) in query.contiguous_iter().expect("these components are stored in tables") {
        let (values, column) = ContiguousRef::split(values);
        // Sunlit's components keep one tick for a whole table. Bevy's do not.
        if column.summary_tick_is_changed() == Some(false) {
            continue;
        }
        let now = column.this_run().get();
        let since = now.wrapping_sub(column.last_run().get());
        let is_new = |tick: &Tick| now.wrapping_sub(tick.get()) < since;
        for (run, ticks) in column.changed().chunks(RUN).enumerate() {
            if ticks.iter().fold(false, |any, tick| any | is_new(tick)) {
                let changed = (run * RUN..).zip(ticks).filter(|(_, tick)| is_new(tick));
                for (row, _) in changed {
                    visit(entities[row], &values[row]);
                }
            }
        }
    }
}

/// Returns a lookup of each moved entity's new transform. It indexes the tables directly, as `Query::get` is slow.
fn moved_by_entity<'a, Filter: ArchetypeFilter>(
    world: &'a World,
    query: &'a Query<'_, '_, (Entity, Ref<'_, GlobalTransform>), Filter>,
) -> impl Fn(Entity) -> Option<Affine3A> + Sync {
    let mut tables = Vec::new();
    tables.resize_with(world.storages().tables.len(), || None);
    for (entities, values) in query.contiguous_iter().expect("transforms are stored in tables") {
        if let Some(&entity) = entities.first() {
            tables[world.entity(entity).location().table_id.as_usize()] = Some(values);
        }
    }
    move |entity| {
        let location = world.entities().get_spawned(entity).ok()?;
        let values = tables[location.table_id.as_usize()].as_ref()?;
        let row = location.table_row.index();
        let has_moved = values.changed_ticks_slice()[row].is_newer_than(values.last_run_tick(), values.this_run_tick());
        has_moved.then(|| values[row].affine())
    }
}

/// Whether so many entities have moved that it pays to visit all of them in parallel. It estimates from a sample.
fn have_many_changed<Filter: ArchetypeFilter>(
    query: &Query<'_, '_, (Entity, Ref<'_, GlobalTransform>), Filter>,
) -> bool {
    const SAMPLES_PER_TABLE: usize = 256;
    const MIN_COUNT: usize = 16_384;
    let mut sampled = 0;
    let mut changed = 0;
    for (_, values) in query.contiguous_iter().expect("transforms are stored in tables") {
        let stride = (values.len() / SAMPLES_PER_TABLE) | 1;
        for tick in values.changed_ticks_slice().iter().step_by(stride) {
            sampled += stride;
            changed += stride * usize::from(tick.is_newer_than(values.last_run_tick(), values.this_run_tick()));
        }
    }
    changed >= MIN_COUNT.max(sampled / 4)
}

/// An observer, because we cannot add hooks to Bevy's own components.
fn report_unlinked(
    event: On<Remove<(ChildOf, GlobalTransform, Disabled)>>,
    listeners: Option<ResMut<RemovalListeners>>,
) {
    if let Some(mut listeners) = listeners {
        listeners.report(event.entity);
    }
}

/// Shows an entity again when it gets back a `GlobalTransform` that it had lost, and hides one that is disabled.
fn report_placed(event: On<Add<(GlobalTransform, Disabled)>>, listeners: Option<ResMut<RemovalListeners>>) {
    if let Some(mut listeners) = listeners {
        listeners.report(event.entity);
    }
}

fn presence(world: &World, entity: Entity) -> Option<Presence> {
    let components = world.get_entity(entity).ok().filter(|components| !components.contains::<Disabled>())?;
    let transform = components.get::<GlobalTransform>()?.affine();
    let mut layers = None;
    let mut seen_by = None;
    let mut tint = None;
    let mut emission = None;
    let mut outline = None;
    for ancestor in lineage(world, entity) {
        if ancestor.get::<Visibility>() == Some(&Visibility::Hidden) {
            return None;
        }
        layers = layers.or_else(|| ancestor.get::<Layers>().copied());
        seen_by = seen_by.or_else(|| ancestor.get::<SeenBy>().copied());
        tint = tint.or_else(|| ancestor.get::<Tint>().map(|tint| tint.0));
        emission = emission.or_else(|| ancestor.get::<Emission>().map(|emission| emission.0));
        outline = outline.or_else(|| ancestor.get::<Outline>().copied());
    }
    let deforms = components.contains::<Skin>() || components.contains::<OwnVertices>() || is_morphed(components.get());
    let shape = |mesh: Option<Handle<Mesh>>, scale: f32| Shape {
        poser: (mesh.is_some() && deforms).then_some(entity),
        mesh,
        materials: components.get::<Materials>().map(|materials| materials.0.clone()).unwrap_or_default(),
        scale,
        layers: layers.unwrap_or_default(),
        seen_by,
        has_emission: emission.is_some(),
    };
    let mesh = components.get::<MeshInstance>().map(|mesh| shape(Some(mesh.0.clone()), 1.0));
    let shape = mesh.or_else(|| components.get::<Sphere>().map(|sphere| shape(None, sphere.radius)));
    let traits = Traits { tint, emission, outline, billboard: components.get::<Billboard>().copied() };
    let effects = EffectComponents {
        fog: components.get().copied(),
        decal: components.get().cloned(),
        emitter: components.get().cloned(),
    };
    Some(Presence {
        shape,
        traits,
        light: components.get().copied(),
        projected: components.get().cloned(),
        effects,
        transform,
    })
}

/// An entity whose weights are all 0 needs no copy of its mesh.
fn is_morphed(weights: Option<&MorphWeights>) -> bool {
    weights.is_some_and(|weights| weights.0.iter().any(|&weight| weight != 0.0))
}

pub(crate) fn placement(world: &World, entity: Entity) -> Option<Affine3A> {
    world.get::<GlobalTransform>(entity).map(GlobalTransform::affine)
}

/// What deforms an entity's mesh.
pub(crate) struct WorldPose {
    /// The entity's own transform.
    pub transform: Affine3A,
    /// From the mesh at rest to world space.
    pub joints: Vec<Affine3A>,
    pub weights: Vec<f32>,
}

/// Vertices bound to a despawned joint keep their bind pose.
pub(crate) fn pose(world: &World, entity: Entity) -> WorldPose {
    let placement = |entity: Entity| placement(world, entity);
    let transform = placement(entity).unwrap_or_default();
    let joints = world.get::<Skin>(entity).into_iter().flat_map(|skin| {
        let inverse_binds = skin.inverse_binds.iter().copied().chain(std::iter::repeat(Affine3A::IDENTITY));
        skin.joints.iter().zip(inverse_binds).map(|(&joint, bind)| placement(joint).map_or(transform, |at| at * bind))
    });
    let weights = world.get::<MorphWeights>(entity).map(|weights| weights.0.clone()).unwrap_or_default();
    WorldPose { transform, joints: joints.collect(), weights }
}

pub(crate) fn environment(world: &World) -> Environment {
    world.get_resource::<Environment>().cloned().unwrap_or_default()
}

/// The width of the widest outline, or 0.
pub(crate) fn outline_pixels(world: &mut World) -> f32 {
    world.query::<&Outline>().iter(world).map(|outline| outline.width).fold(0.0, f32::max)
}
