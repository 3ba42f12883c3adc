use std::f32::consts::PI;

use bevy::camera::visibility::RenderLayers;
use bevy::ecs::query::QueryData;
use bevy::light::SunDisk;
use bevy::math::Affine3A;
use bevy::prelude::*;
use sunlit::{Geometry, Light, Materials, MeshInstance, SeenBy};

use super::meshes::MeshRoles;
use super::{Stale, put};
use crate::camera::Cameras;
use crate::units::{linear, per_nit};

/// Bevy's lamps fade as the square of Sunlit's curve. With this much of the range, both are at a half in the same place.
const RANGE_SCALE: f32 = 0.875;

type IsLight = Or<(With<PointLight>, With<SpotLight>, With<DirectionalLight>, With<RectLight>)>;
type HasChanged = Or<(
    Or<(Changed<PointLight>, Changed<SpotLight>, Changed<DirectionalLight>, Changed<RectLight>, Changed<SunDisk>)>,
    Or<(Changed<InheritedVisibility>, Changed<RenderLayers>)>,
)>;

#[derive(QueryData)]
pub struct LightSource {
    point: Option<&'static PointLight>,
    spot: Option<&'static SpotLight>,
    directional: Option<&'static DirectionalLight>,
    disk: Option<&'static SunDisk>,
    rect: Option<&'static RectLight>,
    visibility: &'static InheritedVisibility,
    layers: Option<&'static RenderLayers>,
    light: Option<&'static Light>,
    panel: Option<&'static Panel>,
    has_mesh: Has<Mesh3d>,
    parent: Option<&'static ChildOf>,
    children: Option<&'static Children>,
}

/// A `RectLight` is an emitter that only bounces see.
#[derive(Component)]
pub struct Panel {
    size: Vec2,
    material: sunlit::Handle<sunlit::Material>,
}

pub fn follow(
    mut commands: Commands,
    mut stale: ResMut<Stale>,
    mut roles: ResMut<MeshRoles>,
    cameras: Res<Cameras>,
    (all, changed): (Query<(Entity, Option<&RenderLayers>), IsLight>, Query<Entity, (IsLight, HasChanged)>),
    sources: Query<LightSource>,
) {
    let mut entities: Vec<Entity> = changed.iter().chain(stale.entities.iter().copied()).collect();
    entities.extend(stale.is_all.then(|| all.iter().map(|(entity, _)| entity)).into_iter().flatten());
    if entities.is_empty() {
        return;
    }
    entities.sort();
    entities.dedup();
    for entity in entities {
        let Ok(source) = sources.get(entity) else { continue };
        let shines = source.visibility.get() && cameras.layers.intersects(source.layers.unwrap_or_default());
        let (light, rect) = (light_of(&source).filter(|_| shines), source.rect.filter(|_| shines && !source.has_mesh));
        // The meshes next to it may be its bulb, or inherit from its panel.
        if light.is_some() != source.light.is_some() || rect.is_some() != source.panel.is_some() {
            stale
                .entities
                .extend(source.children.into_iter().flatten().copied().chain(source.parent.map(ChildOf::parent)));
            stale.entities.insert(entity);
        }
        put(&mut commands, entity, source.light, light);
        put_panel(commands.entity(entity), source.panel, rect);
    }

    let lit =
        all.iter().map(|(_, layers)| layers.unwrap_or_default()).filter(|layers| cameras.layers.intersects(layers));
    let lit = lit.fold(cameras.layers.clone(), |all, layers| all.union(layers));
    stale.is_all |= std::mem::replace(&mut roles.lit_layers, lit.clone()) != lit;
}

fn light_of(source: &LightSourceItem<'_, '_>) -> Option<Light> {
    let candela = |lumens: f32| lumens / (4.0 * PI) * per_nit();
    let lamp = |light: Light, color: Color, radius: f32, range: f32| {
        light.with_color(linear(color)).with_size(radius).with_range(RANGE_SCALE * range)
    };
    let point = source.point.map(|own| lamp(Light::point(candela(own.intensity)), own.color, own.radius, own.range));
    let spot = source.spot.map(|own| {
        lamp(Light::spot(candela(own.intensity), own.inner_angle, own.outer_angle), own.color, own.radius, own.range)
    });
    let sun = source.directional.map(|own| {
        let radius = 0.5 * source.disk.unwrap_or_default().angular_size;
        Light::directional(own.illuminance * per_nit()).with_color(linear(own.color)).with_size(radius)
    });
    point.or(spot).or(sun)
}

fn put_panel(mut entity: EntityCommands<'_>, old: Option<&Panel>, rect: Option<&RectLight>) {
    let quad = |rect: &RectLight| Geometry::quad(rect.width, rect.height)?.transformed(Affine3A::from_rotation_y(PI));
    let Some((rect, Ok(quad))) = rect.map(|rect| (rect, quad(rect))) else {
        if old.is_some() {
            entity.try_remove::<(Panel, MeshInstance, Materials, SeenBy, sunlit::Layers)>();
        }
        return;
    };
    let size = Vec2::new(rect.width, rect.height);
    let glow =
        sunlit::Material::emissive(linear(rect.color) * rect.intensity * per_nit() / (PI * size.element_product()));
    if let Some(old) = old.filter(|old| old.size == size) {
        return old.material.set(glow);
    }
    let material = sunlit::Handle::new(glow);
    let seen_by = SeenBy::ALL.without_camera().without_shadows();
    entity.try_insert((MeshInstance::new(quad), Materials::new(material.clone()), seen_by, sunlit::Layers::NONE));
    entity.try_insert(Panel { size, material });
}
