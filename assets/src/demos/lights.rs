//! A pillared hall at night, lit only by a drift of small coloured lamps.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use sunlit::bevy_ecs::change_detection::DetectChangesMut;
use sunlit::bevy_ecs::component::Component;
use sunlit::glam::Affine3A;
use sunlit::prelude::*;
use sunlit::{AssetError, Error, Exposure, Settings, ToneMap, bevy_ecs};

use crate::craft::assembly::Assembly;
use crate::craft::noise::{Random, cell_value};
use crate::craft::{at, object, paint, shapes};
use crate::{Demo, Viewpoint};

pub(super) const DEMO: Demo = Demo {
    name: "lights",
    about: "1,000 moving lamps in a hall of stone, polish and mirrors",
    tracer: None,
    configure,
    spawn: |world| lights(world, 1000),
};

/// Shared among the lamps, as the mean of their three channels.
const TOTAL_CANDELA: f32 = 260.0;
const BAYS: u32 = 8;
const BAY: f32 = 4.0;
const LENGTH: f32 = BAYS as f32 * BAY;
/// From the middle of the hall to the pillars, and to the walls.
const NAVE: f32 = 3.5;
const WALL: f32 = 7.5;
const PILLAR_HEIGHT: f32 = 3.6;
const CEILING: f32 = 6.4;

/// Drifts about its anchor, on a Lissajous curve.
#[derive(Component)]
pub(crate) struct Lamp {
    anchor: Vec3,
    reach: Vec3,
    rates: Vec3,
    phases: Vec3,
}

fn configure(settings: &mut Settings) {
    settings.mode = Mode::Realtime;
    settings.exposure = Exposure::Manual(-1.0);
    settings.tone_map = ToneMap::Neutral;
    settings.bloom = 0.04;
}

/// A hall with `count` moving point lights, whose total power is the same for any count.
pub fn lights(world: &mut World, count: usize) -> Result<Viewpoint, Error> {
    world.insert_resource(Environment::BLACK);
    furnish(world)?;
    // Lights cannot be seen, and a bulb around one would block it, so each has a bead just above it.
    let bead = Geometry::uv_sphere(0.014, 8)?.transformed(Affine3A::from_translation(0.07 * Vec3::Y))?;
    let bead: Handle<Mesh> = bead.into();
    let palette: [(Vec3, Handle<Material>); 24] = std::array::from_fn(|index| {
        let color = paint::hue(index as f32 / 24.0);
        let bead_material = Material::diffuse(0.25 + 0.75 * color / color.max_element()).with(|bead| bead.unlit = true);
        (3.0 * color / color.element_sum(), Handle::new(bead_material))
    });
    let mut random = Random(11);
    for index in 0..count {
        // Half are in the nave and a quarter in each aisle. None reaches the pillars, the walls or the ornaments.
        let (middle, half_width) = [(0.0, 1.9), (-5.5, 0.6), (0.0, 1.9), (5.5, 0.6)][index % 4];
        let along = random.between(0.0, 1.0);
        let reach = Vec3::new(0.8, 0.45, 1.2);
        let lowest = if middle == 0.0 { 2.3 } else { 0.7 };
        let anchor = Vec3::new(
            middle + random.between(-half_width, half_width),
            lowest + (5.4 - lowest) * random.between(0.0, 1.0).powi(2),
            -1.6 - (LENGTH - 3.2) * along,
        );
        let [rates, phases] =
            [(0.25, 0.8), (0.0, TAU)].map(|(low, high)| Vec3::from([(); 3].map(|()| random.between(low, high))));
        // Neighbours are of similar colours, or together they would be white.
        let turns = 1.1 * along + 0.05 * middle + random.between(0.0, 0.12) + 1.0;
        let (color, bead_material) = &palette[(24.0 * turns) as usize % 24];
        let light = Light::point(TOTAL_CANDELA / count as f32).with_color(*color).with_size(0.02);
        world.spawn((light, object(bead.clone(), bead_material.clone()), Lamp { anchor, reach, rates, phases }));
    }
    drift(world, 0.0);
    Ok(Viewpoint { eye: Vec3::new(2.1, 1.6, -0.8), target: Vec3::new(-1.2, 2.2, -12.0), fov: 60.0 })
}

pub(crate) fn drift(world: &mut World, seconds: f32) {
    for (lamp, mut transform) in world.query::<(&Lamp, &mut Transform)>().iter_mut(world) {
        let sway = (lamp.rates * seconds + lamp.phases).map(f32::sin);
        transform.set_if_neq(Transform::from_translation(lamp.anchor + lamp.reach * sway));
    }
}

fn furnish(world: &mut World) -> Result<(), AssetError> {
    world.spawn(object(floor()?, Material::plastic(Vec3::ONE, 0.16)));
    world.spawn(object(shell()?, Material::diffuse([0.6, 0.58, 0.55])));
    let top = PILLAR_HEIGHT;
    let profile =
        [[0.5, top], [0.5, top - 0.15], [0.32, top - 0.4], [0.27, top - 0.5], [0.33, 0.4], [0.46, 0.25], [0.46, 0.0]];
    let pillar = object(shapes::lathe(&profile, 32)?, Material::plastic([0.7, 0.68, 0.63], 0.35));
    let arch = object(arch()?, Material::diffuse([0.66, 0.62, 0.56]));
    let mirror = object(Geometry::quad(2.4, 3.2)?, Material::metal([0.9; 3], 0.0));
    for (bay, side) in (0..BAYS).flat_map(|bay| [(bay, -1.0), (bay, 1.0)]) {
        let z = -BAY * (bay as f32 + 0.5);
        let inwards = Quat::from_rotation_y(-side * FRAC_PI_2);
        world.spawn((pillar.clone(), at(side * NAVE, 0.0, z - 0.5 * BAY)));
        world.spawn((arch.clone(), at(side * NAVE, PILLAR_HEIGHT, z).with_rotation(inwards)));
        if bay % 3 == 1 {
            world.spawn((mirror.clone(), at(side * (WALL - 0.02), 2.0, z).with_rotation(inwards)));
        }
    }
    let plinth = object(Geometry::cylinder(0.6, 0.4, 48)?, Material::diffuse([0.5; 3]));
    let ball: Handle<Mesh> = Geometry::uv_sphere(0.6, 64)?.into();
    let finishes =
        [Material::metal([0.92; 3], 0.0), Material::metal([0.95, 0.72, 0.35], 0.25), Material::diffuse([0.8; 3])];
    for (index, finish) in finishes.into_iter().enumerate() {
        let z = -BAY * (1.5 + 2.0 * index as f32);
        world.spawn((plinth.clone(), at(-0.6, 0.2, z)));
        world.spawn((object(ball.clone(), finish), at(-0.6, 1.0, z)));
    }
    Ok(())
}

/// Polished slabs, light and dark.
fn floor() -> Result<Geometry, AssetError> {
    let mut slabs = Assembly::default();
    let slab = Geometry::plane(1.0, 1.0)?;
    for (column, row) in
        (0..=(2.0 * WALL).ceil() as u32).flat_map(|column| (0..LENGTH as u32).map(move |row| (column, row)))
    {
        let shade = if (column + row) % 2 == 0 { 0.42 } else { 0.07 } * (0.85 + 0.3 * cell_value(column, row));
        slabs.add(&slab, at(column as f32 - WALL, 0.0, -0.5 - row as f32), Vec3::splat(shade));
    }
    slabs.finish()
}

/// The walls, and the ceiling with its beams.
fn shell() -> Result<Geometry, AssetError> {
    let mut shell = Assembly::default();
    shell.block([-WALL, CEILING, -LENGTH], [WALL, CEILING + 0.3, 0.0], Vec3::splat(0.7));
    for x in [-WALL - 0.3, WALL] {
        shell.block([x, -0.1, -LENGTH - 0.3], [x + 0.3, CEILING + 0.3, 0.3], Vec3::ONE);
    }
    for z in [-LENGTH - 0.3, 0.0] {
        shell.block([-WALL, -0.1, z], [WALL, CEILING + 0.3, z + 0.3], Vec3::ONE);
    }
    for z in (1..2 * BAYS).map(|beam| -0.5 * BAY * beam as f32) {
        shell.block([-WALL, CEILING - 0.35, z - 0.14], [WALL, CEILING, z + 0.14], Vec3::new(0.55, 0.4, 0.3));
    }
    shell.finish()
}

/// The wall above one bay, from the pillars' tops to the ceiling, with a round opening.
fn arch() -> Result<Geometry, AssetError> {
    const STEPS: u32 = 20;
    let mut wall = Assembly::default();
    let radius = 0.5 * BAY - 0.35;
    let top = CEILING - PILLAR_HEIGHT;
    let depth = 0.33;
    for step in 0..STEPS {
        let [left, right] = [step + 1, step].map(|step| radius * Vec2::from_angle(PI * step as f32 / STEPS as f32));
        wall.prism(&[left, right, right.with_y(top), left.with_y(top)], [-depth, depth], Vec3::ONE);
    }
    for left in [-0.5 * BAY, radius] {
        wall.block([left, 0.0, -depth], [left + 0.35, top, depth], Vec3::ONE);
    }
    wall.finish()
}
