//! Decides for each mesh which renderer draws it.

use bevy::camera::primitives::Aabb;
use bevy::camera::visibility::{NoCpuCulling, RenderLayers, VisibilityRange};
use bevy::ecs::entity::{EntityHashMap, EntityHashSet};
use bevy::ecs::query::QueryData;
use bevy::ecs::system::SystemParam;
use bevy::light::NotShadowCaster;
use bevy::pbr::{PreparedMaterial, RenderMaterialInstances};
use bevy::prelude::*;
use bevy::render::erased_render_asset::ErasedRenderAssets;
use bevy::render::sync_world::MainEntity;
use sunlit::{Layers, Materials, MeshInstance, SeenBy, for_each_changed};

use super::lights::Panel;
use super::{Stale, layers_of, put};
use crate::assets::{Absence, Copied, Library};
use crate::camera::Cameras;
use crate::warnings::Warnings;

const SHADOW_ONLY: SeenBy = SeenBy::ALL.without_camera().without_bounces();

#[derive(Resource, Default)]
pub struct MeshRoles {
    /// By entity index, since every visible mesh is looked up on every frame.
    drawn: Vec<bool>,
    /// Those that another asset may hand to Sunlit.
    waiting: EntityHashSet,
    /// Those that Bevy draws, and whether their material casts solid shadows, once that is known.
    foreign: EntityHashMap<Option<bool>>,
    bulbs: EntityHashSet,
    gpu_culled: EntityHashSet,
    out_of_range: EntityHashSet,
    /// A mesh on these layers casts shadows, even if no camera sees it.
    pub lit_layers: RenderLayers,
}

impl MeshRoles {
    pub fn is_drawn_by_sunlit(&self, entity: Entity) -> bool {
        self.drawn.get(entity.index_u32() as usize) == Some(&true)
    }

    /// Bevy draws these without listing them among a camera's visible entities.
    pub fn has_gpu_culled(&self) -> bool {
        !self.gpu_culled.is_empty()
    }

    fn set_drawn(&mut self, entity: Entity, is_drawn: bool) {
        let index = entity.index_u32() as usize;
        self.drawn.resize(self.drawn.len().max(index + 1), false);
        self.drawn[index] = is_drawn;
    }

    fn forget(&mut self, entity: Entity) {
        self.set_drawn(entity, false);
        self.foreign.remove(&entity);
        for set in [&mut self.waiting, &mut self.bulbs, &mut self.gpu_culled, &mut self.out_of_range] {
            set.remove(&entity);
        }
    }
}

type Watch<'w, 's, T> = Query<'w, 's, (Entity, Ref<'static, T>), With<Mesh3d>>;

#[derive(SystemParam)]
pub struct Changes<'w, 's> {
    mesh: Watch<'w, 's, Mesh3d>,
    material: Watch<'w, 's, MeshMaterial3d<StandardMaterial>>,
    visibility: Watch<'w, 's, InheritedVisibility>,
    layers: Watch<'w, 's, RenderLayers>,
    parent: Watch<'w, 's, ChildOf>,
    shadows: Watch<'w, 's, NotShadowCaster>,
    culling: Watch<'w, 's, NoCpuCulling>,
}

impl Changes<'_, '_> {
    fn entities(&self) -> Vec<Entity> {
        let mut entities = Vec::new();
        for_each_changed(&self.mesh, |entity, _| entities.push(entity));
        for_each_changed(&self.material, |entity, _| entities.push(entity));
        for_each_changed(&self.visibility, |entity, _| entities.push(entity));
        for_each_changed(&self.layers, |entity, _| entities.push(entity));
        for_each_changed(&self.parent, |entity, _| entities.push(entity));
        for_each_changed(&self.shadows, |entity, _| entities.push(entity));
        for_each_changed(&self.culling, |entity, _| entities.push(entity));
        entities
    }
}

#[derive(QueryData)]
pub struct MeshSource {
    name: NameOrEntity,
    mesh: &'static Mesh3d,
    material: Option<&'static MeshMaterial3d<StandardMaterial>>,
    visibility: &'static InheritedVisibility,
    layers: Option<&'static RenderLayers>,
    casts_no_shadow: Has<NotShadowCaster>,
    is_gpu_culled: Has<NoCpuCulling>,
    has_range: Has<VisibilityRange>,
}

/// What Sunlit draws at an entity.
struct Shape {
    mesh: MeshInstance,
    materials: Option<Materials>,
    seen_by: SeenBy,
}

type Present =
    (Option<&'static MeshInstance>, Option<&'static Materials>, Option<&'static SeenBy>, Option<&'static Layers>);

pub fn follow(
    mut commands: Commands,
    (mut library, mut roles, mut warnings): (Library, ResMut<MeshRoles>, ResMut<Warnings>),
    (stale, cameras): (Res<Stale>, Res<Cameras>),
    (all, changed): (Query<Entity, With<Mesh3d>>, Changes),
    (sources, present): (Query<MeshSource>, Query<Present, Or<(With<Mesh3d>, Without<Panel>)>>),
    family: Family,
) {
    let mut entities: Vec<Entity> = if stale.is_all { all.iter().collect() } else { changed.entities() };
    entities.extend(stale.entities.iter().chain(stale.has_new_assets.then_some(&roles.waiting).into_iter().flatten()));
    let mut may_be_bulbs: EntityHashSet = family.near_moved_lamps().collect();
    may_be_bulbs.extend(&roles.bulbs);
    entities.extend(may_be_bulbs.into_iter().filter(|&entity| family.is_bulb(entity) != roles.bulbs.contains(&entity)));
    // One that is gone comes before the one that has its index now.
    entities.sort_by_cached_key(|&entity| (sources.contains(entity), entity));
    entities.dedup();

    for entity in entities {
        let source = sources.get(entity).ok();
        let mut shape = match &source {
            Some(source) => shape_of(source, &cameras, &mut library, &mut roles, &mut warnings),
            None => {
                roles.forget(entity);
                None
            }
        };
        let Ok((old_mesh, old_materials, old_seen_by, old_layers)) = present.get(entity) else { continue };
        if family.is_bulb(entity) {
            roles.bulbs.insert(entity);
            shape.iter_mut().for_each(|shape| shape.seen_by.shadows = false);
        }

        // Descendants inherit a `SeenBy`, and having none lets Sunlit see that a sky dome casts no shadow.
        let seen_by = shape.as_ref().map(|shape| shape.seen_by);
        let seen_by = seen_by.filter(|&seen_by| seen_by != SeenBy::ALL || family.may_inherit_seen_by(entity));
        let is_seen = shape.as_ref().map(|shape| shape.seen_by.camera);
        let layers = is_seen
            .map(|is_seen| if is_seen { layers_of(source.and_then(|source| source.layers)) } else { Layers::NONE });
        let (mesh, materials) = shape.map_or((None, None), |shape| (Some(shape.mesh), shape.materials));
        put(&mut commands, entity, old_mesh, mesh);
        put(&mut commands, entity, old_materials, materials);
        put(&mut commands, entity, old_seen_by, seen_by);
        put(&mut commands, entity, old_layers, layers);
    }
}

fn shape_of(
    source: &MeshSourceItem<'_, '_>,
    cameras: &Cameras,
    library: &mut Library<'_>,
    roles: &mut MeshRoles,
    warnings: &mut Warnings,
) -> Option<Shape> {
    let (entity, layers) = (source.name.entity, source.layers.unwrap_or_default());
    let casts_solid_shadow = roles.foreign.get(&entity).copied().flatten();
    let is_in_range = !source.has_range || !roles.out_of_range.contains(&entity);
    roles.forget(entity);
    roles.out_of_range.extend((!is_in_range).then_some(entity));
    let (is_seen, casts) =
        (cameras.layers.intersects(layers), !source.casts_no_shadow && roles.lit_layers.intersects(layers));
    if !source.visibility.get() || !(is_seen || casts) {
        return None;
    }
    roles.gpu_culled.extend(source.is_gpu_culled.then_some(entity));

    let mesh = library.mesh(source.mesh.id());
    let material: Option<Copied<sunlit::Material>> = source.material.map(|material| match source.is_gpu_culled {
        true => Err(Absence::Unsupported("it has `NoCpuCulling`".into())),
        false => library.material(material.id()),
    });
    if let (Ok(mesh), Some(Ok(material))) = (&mesh, &material) {
        roles.set_drawn(entity, is_seen);
        let mut seen_by = if is_seen { SeenBy::ALL } else { SHADOW_ONLY };
        seen_by.shadows = casts;
        let materials = Some(Materials::new(material.clone()));
        return is_in_range.then(|| Shape { mesh: MeshInstance(mesh.clone()), materials, seen_by });
    }

    let absence = material.as_ref().and_then(|material| mesh.as_ref().err().or(material.as_ref().err()));
    roles.waiting.extend((mesh.is_err() || absence.is_some()).then_some(entity));
    match absence {
        Some(Absence::Loading) => return None,
        Some(Absence::Unsupported(cause)) => warnings.give_for(cause, &source.name),
        None => {}
    }
    roles.foreign.insert(entity, casts_solid_shadow);
    let mesh = mesh.ok().filter(|_| casts && is_in_range && casts_solid_shadow == Some(true))?;
    Some(Shape { mesh: MeshInstance(mesh), materials: None, seen_by: SHADOW_ONLY })
}

type IsLamp = Or<(With<PointLight>, With<SpotLight>)>;

#[derive(SystemParam)]
pub struct Family<'w, 's> {
    parents: Query<'w, 's, &'static ChildOf>,
    children: Query<'w, 's, &'static Children>,
    lamps: Query<'w, 's, (&'static GlobalTransform, &'static InheritedVisibility), IsLamp>,
    moved_lamps: Query<'w, 's, Entity, (IsLamp, Or<(Changed<Transform>, Changed<ChildOf>)>)>,
    boxes: Query<'w, 's, (&'static Aabb, &'static GlobalTransform)>,
    shapes: Query<'w, 's, (), Or<(With<Mesh3d>, With<RectLight>)>>,
}

impl Family<'_, '_> {
    /// Whether the mesh surrounds a lamp that is itself, its parent or its child. In Bevy that light gets out.
    fn is_bulb(&self, entity: Entity) -> bool {
        let Ok((bounds, transform)) = self.boxes.get(entity) else { return false };
        self.lamps.iter_many(self.relatives(entity)).flatten().any(|(lamp, visibility)| {
            let local = transform.affine().inverse().transform_point3a(lamp.translation_vec3a());
            visibility.get() && (local - bounds.center).abs().cmplt(bounds.half_extents).all()
        })
    }

    fn near_moved_lamps(&self) -> impl Iterator<Item = Entity> {
        self.moved_lamps.iter().flat_map(|lamp| self.relatives(lamp))
    }

    /// Its children, itself and its parent.
    fn relatives(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        let children = self.children.get(entity).into_iter().flatten().copied();
        children.chain([entity]).chain(self.parents.get(entity).map(ChildOf::parent))
    }

    fn may_inherit_seen_by(&self, entity: Entity) -> bool {
        self.parents.iter_ancestors(entity).any(|ancestor| self.shapes.contains(ancestor))
    }
}

/// Shows one level of detail, for the first camera, and switches half-way through Bevy's crossfade.
pub fn follow_ranges(
    (mut roles, mut stale): (ResMut<MeshRoles>, ResMut<Stale>),
    cameras: Res<Cameras>,
    transforms: Query<&GlobalTransform>,
    ranged: Query<(Entity, &VisibilityRange, &GlobalTransform, Option<&Aabb>), With<Mesh3d>>,
) {
    let Some(eye) = cameras.drawn.first().and_then(|camera| transforms.get(camera.entity).ok()) else { return };
    for (entity, range, transform, bounds) in &ranged {
        let center = bounds.filter(|_| range.use_aabb).map_or(Vec3::ZERO, |bounds| bounds.center.into());
        let [near, far] = [&range.start_margin, &range.end_margin].map(|margin| margin.start.midpoint(margin.end));
        let is_in_range = (near..far).contains(&eye.translation().distance(transform.transform_point(center)));
        if if is_in_range { roles.out_of_range.remove(&entity) } else { roles.out_of_range.insert(entity) } {
            stale.entities.insert(entity);
        }
    }
}

/// Only the render world knows what a custom material is, and whether it casts shadows.
pub fn ask_about_shadows(world: &mut World, render_world: &World) {
    let Some(instances) = render_world.get_resource::<RenderMaterialInstances>() else { return };
    let prepared = render_world.resource::<ErasedRenderAssets<PreparedMaterial>>();
    let mut changed: Vec<Entity> = Vec::new();
    for (&entity, is_solid) in world.resource_mut::<MeshRoles>().foreign.iter_mut() {
        let id = instances.instances.get(&MainEntity::from(entity)).map(|instance| instance.asset_id);
        let Some(material) = id.and_then(|id| prepared.get(id)) else { continue };
        let answer = material.properties.shadows_enabled && material.properties.alpha_mode == AlphaMode::Opaque;
        changed.extend((is_solid.replace(answer) != Some(answer)).then_some(entity));
    }
    for entity in changed {
        world.resource_mut::<Stale>().entities.insert(entity);
        if let Some(name) = custom_material_name(world, entity) {
            let message = format!("Bevy draws the meshes with a {name}, since Sunlit reads only `StandardMaterial`");
            world.resource_mut::<Warnings>().give(message);
        }
    }
}

fn custom_material_name(world: &World, entity: Entity) -> Option<&'static str> {
    let registry = world.resource::<AppTypeRegistry>().read();
    let entity =
        world.get_entity(entity).ok().filter(|entity| !entity.contains::<MeshMaterial3d<StandardMaterial>>())?;
    let types = entity.archetype().components().iter().filter_map(|&id| world.components().get_info(id)?.type_id());
    let mut names = types.filter_map(|id| Some(registry.get(id)?.type_info().type_path_table().short_path()));
    names.find(|name| name.starts_with("MeshMaterial3d<"))
}
