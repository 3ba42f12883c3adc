//! The yard, built from a map.

use sunlit::prelude::*;
use sunlit::{AssetError, Error, FogNoise, FogVolume};

use crate::physics::Physics;
use crate::rules::Heist;
use crate::{guards, player};

/// `#` is a wall, `H` the hatch, `L` a lamp, `c` crates and `G` the gem.
const MAP: [&str; 10] = [
    "#############",
    "#...#.......#",
    "#.H.#..L..c.#",
    "#..c#.......#",
    "#...###.###.#",
    "#...........#",
    "#...L...L...#",
    "#.#...c...#.#",
    "#..........G#",
    "#############",
];
const CELL: f32 = 2.0;
const WALL: Vec3 = Vec3::new(CELL, 2.4, CELL);
const CRATE: Vec3 = Vec3::splat(0.8);
const LAMP_HEIGHT: f32 = 2.9;
const LAMP_COLOR: Vec3 = Vec3::new(1.0, 0.72, 0.4);
pub const SIZE: Vec3 = Vec3::new(13.0 * CELL, 0.0, 10.0 * CELL);

/// Everything that a restart takes away.
#[derive(Component)]
pub struct InLevel;

/// A bulb. It is lit while it has a [`Light`].
#[derive(Component)]
pub struct Lamp;

/// A box that can be pushed or shot away.
#[derive(Component)]
pub struct Crate;

/// What the player has come for.
#[derive(Component)]
pub struct Gem;

/// The middle of the floor in this column and row of the map.
pub fn cell(column: usize, row: usize) -> Vec3 {
    CELL * Vec3::new(column as f32 + 0.5, 0.0, row as f32 + 0.5)
}

fn cells_with(symbol: char) -> impl Iterator<Item = Vec3> {
    let in_row =
        move |(row, text): (usize, &'static str)| text.match_indices(symbol).map(move |(column, _)| cell(column, row));
    MAP.into_iter().enumerate().flat_map(in_row)
}

/// Replaces any level that there is.
pub fn build(world: &mut World) -> Result<(), Error> {
    let old: Vec<Entity> = world.query_filtered::<Entity, With<InLevel>>().iter(world).collect();
    for entity in old {
        world.despawn(entity);
    }
    world.insert_resource(Environment::Constant(Vec3::new(0.012, 0.018, 0.036)));
    let moon = Light::directional(0.12).with_color([0.6, 0.75, 1.0]).with_size(0.03);
    world.spawn((InLevel, moon, Transform::default().looking_to(Vec3::new(-0.5, -0.8, -0.3), Vec3::Y)));
    world.spawn((InLevel, FogVolume::height(0.04, 2.5).with_anisotropy(0.3).with_noise(FogNoise::default())));

    let mut physics = Physics::default();
    spawn_scenery(world, &mut physics)?;
    spawn_lamps(world, &mut physics)?;
    world.insert_resource(physics);

    let hatch = cells_with('H').next().expect("the map has a hatch");
    let ring = object(Geometry::torus(0.8, 0.03, 48)?, Material::emissive([0.1, 0.5, 1.0]));
    world.spawn((InLevel, ring, Transform::from_translation(hatch)));
    let shine = Material::plastic([0.02, 0.4, 0.25], 0.15).with_custom(CustomMaterial::new("gem", [Vec4::ZERO; 4]));
    let gem = object(Geometry::uv_sphere(0.28, 4)?, shine);
    for place in cells_with('G') {
        world.spawn((InLevel, Gem, gem.clone(), Transform::from_translation(place + Vec3::Y)));
    }

    world.insert_resource(Heist::new(hatch));
    player::spawn(world, hatch);
    guards::spawn(world, vec![cell(11, 5), cell(4, 5)]);
    guards::spawn(world, vec![cell(5, 1), cell(11, 1), cell(11, 3), cell(5, 3)]);
    Ok(())
}

fn object(geometry: Geometry, material: Material) -> (MeshInstance, Materials) {
    (MeshInstance::new(geometry), Materials::new(material))
}

fn spawn_scenery(world: &mut World, physics: &mut Physics) -> Result<(), AssetError> {
    let slab = SIZE + Vec3::Y;
    let middle = 0.5 * (SIZE - Vec3::Y);
    let tiles = Material::plastic(Vec3::ONE, 0.35).with_custom(CustomMaterial::checker(
        [0.36, 0.33, 0.3],
        [0.24, 0.23, 0.23],
        1.0,
    ));
    world.spawn((InLevel, object(Geometry::cuboid(slab)?, tiles), Transform::from_translation(middle)));
    physics.add_solid(middle, slab);

    let courses = CustomMaterial::stripes([0.5, 0.3, 0.22], [0.42, 0.26, 0.2], [0.0, 0.27, 0.0]);
    let wall = object(Geometry::cuboid(WALL)?, Material::diffuse(Vec3::ONE).with_custom(courses));
    for center in cells_with('#').map(|place| place.with_y(0.5 * WALL.y)) {
        world.spawn((InLevel, wall.clone(), Transform::from_translation(center)));
        physics.add_solid(center, WALL);
    }
    let planks = CustomMaterial::stripes([0.55, 0.38, 0.18], [0.42, 0.27, 0.12], [0.0, 0.17, 0.0]);
    let wood = object(Geometry::cuboid(CRATE)?, Material::plastic(Vec3::ONE, 0.7).with_custom(planks));
    let stack = [Vec3::new(-0.52, 0.5, 0.0), Vec3::new(0.52, 0.5, 0.1), Vec3::new(0.0, 1.5, 0.0)];
    for center in cells_with('c').flat_map(|place| stack.map(|offset| place + offset * CRATE)) {
        world.spawn((
            InLevel,
            Crate,
            wood.clone(),
            Transform::from_translation(center),
            physics.add_crate(center, CRATE),
        ));
    }
    Ok(())
}

fn spawn_lamps(world: &mut World, physics: &mut Physics) -> Result<(), AssetError> {
    let post_size = Vec3::new(0.1, LAMP_HEIGHT - 0.2, 0.1);
    let post = object(Geometry::cuboid(post_size)?, Material::metal([0.25; 3], 0.5));
    let globe = (Sphere::new(0.22), Materials::new(Material::plastic([0.5; 3], 0.2)));
    // The globe must not shade the light inside it.
    let no_shadow = SeenBy::ALL.without_shadows();
    let light = Light::point(22.0).with_color(LAMP_COLOR).with_size(0.1);
    for place in cells_with('L') {
        let middle = place.with_y(0.5 * post_size.y);
        world.spawn((InLevel, post.clone(), no_shadow, Transform::from_translation(middle)));
        physics.add_solid(middle, post_size);
        let top = Transform::from_translation(place.with_y(LAMP_HEIGHT));
        world.spawn((InLevel, Lamp, globe.clone(), no_shadow, Emission(6.0 * LAMP_COLOR), light, top));
    }
    Ok(())
}
