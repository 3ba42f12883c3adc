//! A lake among hills: waves, wind in grass and trees, and a passing day.

use std::f32::consts::TAU;

use sunlit::prelude::*;
use sunlit::{AssetError, Error, FogVolume, Settings};

use crate::craft::assembly::Assembly;
use crate::craft::noise::{self, Random};
use crate::craft::{at, foliage, object, paint, shapes};
use crate::{Demo, Viewpoint};

pub(super) const DEMO: Demo = Demo {
    name: "lake",
    about: "Waves, wind in grass and trees, and a day that passes in four minutes",
    tracer: None,
    configure,
    spawn,
};

const FIRST_HOUR: f32 = 16.9;
const HOURS_A_SECOND: f32 = 0.1;
const WIND: Vec3 = Vec3::new(0.8, 0.0, 0.6);
/// The lake's middle and its radii along X and Z. The camera stands on its +X shore.
const LAKE_CENTER: Vec2 = Vec2::new(-42.0, 0.0);
const LAKE_RADII: Vec2 = Vec2::new(42.0, 30.0);
/// Tufts in one of these many phases share their vertices.
const GUST_PHASES: usize = 8;
const GUST_METRES: f32 = 9.0;

/// Marks a world whose sky follows the clock.
#[derive(Resource)]
struct PassingDay;

fn configure(settings: &mut Settings) {
    settings.mode = Mode::Realtime;
    settings.bloom = 0.03;
}

/// Puts the sun where it is at this time.
pub(crate) fn pass_the_day(world: &mut World, seconds: f32) {
    if world.contains_resource::<PassingDay>() {
        world.insert_resource(Environment::Sky(Sky::at_hour(FIRST_HOUR + HOURS_A_SECOND * seconds).with_clouds(0.35)));
    }
}

/// Above the water.
fn ground(place: Vec2) -> f32 {
    let bumps = |metres: f32| noise::mottled((place / metres).rem_euclid(Vec2::ONE), 4) - 0.5;
    let inland = 36.0 * (((place - LAKE_CENTER) / LAKE_RADII).length() - 1.0) + 5.0 * bumps(60.0);
    let hills = paint::ramp(15.0, 160.0, inland) * (16.0 + 70.0 * (bumps(700.0) + 0.15).max(0.0));
    (0.16 * inland).clamp(-3.5, 0.0) + 1.3 * paint::ramp(-3.0, 12.0, inland) - 0.1 + 0.12 * bumps(9.0) + hills
}

fn on_ground(place: Vec2) -> Vec3 {
    Vec3::new(place.x, ground(place), place.y)
}

fn spawn(world: &mut World) -> Result<Viewpoint, Error> {
    world.insert_resource(PassingDay);
    pass_the_day(world, 0.0);
    world.spawn(FogVolume::height(0.0005, 25.0).with_anisotropy(0.3));
    spawn_land(world)?;
    let water = Geometry::grid(2.3 * LAKE_RADII.x, 2.3 * LAKE_RADII.y, [192, 128])?;
    let waves = Material::water().with_custom(CustomMaterial::waves(0.035, 2.2));
    world.spawn((object(water, waves), at(LAKE_CENTER.x, 0.0, LAKE_CENTER.y)));
    spawn_jetty(world)?;
    spawn_trees(world)?;

    let mut random = Random(3);
    let near_shore =
        std::iter::repeat_with(|| on_ground(Vec2::new(random.between(-4.0, 9.0), random.between(-14.0, 10.0))));
    let meadow: Vec<Vec3> = near_shore.filter(|place| place.y > 0.06).take(24_000).collect();
    grass(world, &meadow, true)?;
    Ok(Viewpoint {
        eye: on_ground(Vec2::new(5.0, 3.0)) + 1.7 * Vec3::Y,
        target: Vec3::new(-40.0, 1.5, -12.0),
        fov: 50.0,
    })
}

fn spawn_land(world: &mut World) -> Result<(), AssetError> {
    // The cells grow with their distance from the camera's shore.
    let place = |uv: Vec2| (2.0 * uv - 1.0).map(|side| 25.0 * side + 475.0 * side.powi(5) + 100.0 * side.powi(3));
    let land = shapes::sheet(220, 220, |uv| on_ground(place(uv)))?;
    let color = |position: &Vec3| {
        let patchy = noise::mottled(Vec2::new(position.x, position.z).rem_euclid(Vec2::splat(40.0)) / 40.0, 8);
        let turf = Vec3::new(0.04, 0.07, 0.015).lerp(Vec3::new(0.12, 0.15, 0.03), patchy);
        (Vec3::new(0.36, 0.3, 0.2) * (0.6 + 0.6 * patchy)).lerp(turf, paint::ramp(0.0, 0.15, position.y)).extend(1.0)
    };
    let colors = land.positions().iter().map(color).collect();
    world.spawn(object(land.with_colors(colors)?, Material::diffuse(Vec3::ONE)));

    let (mut rocks, mut random, pebble) = (Assembly::default(), Random(8), Geometry::uv_sphere(1.0, 10)?);
    for _ in 0..160 {
        let translation = on_ground(Vec2::new(random.between(-7.0, 1.5), random.between(-10.0, 8.0)));
        let scale = (Vec3::new(1.0, 0.6, 0.8) + 0.25 * random.direction()) * (0.06 + random.between(0.0, 0.72).powi(3));
        let rotation = Quat::from_rotation_y(random.between(0.0, TAU));
        rocks.add(
            &pebble,
            Transform { translation, rotation, scale },
            Vec3::new(1.0, 0.95, 0.85) * random.between(0.12, 0.35),
        );
    }
    world.spawn(object(rocks.finish()?, Material::plastic(Vec3::ONE, 0.7)));
    Ok(())
}

fn spawn_jetty(world: &mut World) -> Result<(), AssetError> {
    let (mut wood, mut random) = (Assembly::default(), Random(4));
    for plank in 0..46 {
        let x = 1.5 - 0.2 * plank as f32;
        let tint = Vec3::new(0.3, 0.21, 0.13) * random.between(0.6, 1.1);
        wood.block(
            [x, 0.45, -4.2 + random.between(-0.03, 0.03)],
            [x + 0.18, 0.49, -2.8 + random.between(-0.03, 0.03)],
            tint,
        );
        if plank % 9 == 0 {
            for z in [-4.25, -2.75] {
                wood.add(&Geometry::cylinder(0.07, 3.0, 10)?, at(x, -0.6, z), 0.6 * tint);
            }
        }
    }
    world.spawn(object(wood.finish()?, Material::plastic(Vec3::ONE, 0.75)));
    Ok(())
}

fn spawn_trees(world: &mut World) -> Result<(), AssetError> {
    let in_wind = |(mesh, materials): (MeshInstance, Materials), height: f32, phase: f32| {
        let mut wind = CustomMaterial::wind(0.04 * height * WIND, height);
        wind.params[1].y = phase;
        materials.0.iter().for_each(|material| material.edit(|material| material.custom = Some(wind.clone())));
        (mesh, materials)
    };
    let mut kinds = vec![(in_wind(foliage::cypress()?, 10.0, 0.0), 0.9)];
    for seed in 1..=3 {
        kinds.push((in_wind(foliage::tree(seed, 0)?, 3.0, seed as f32 / 3.0), 2.3));
    }
    let mut random = Random(6);
    let around = std::iter::repeat_with(|| {
        LAKE_CENTER
            + LAKE_RADII
                * random.direction().truncate().normalize_or(Vec2::X)
                * (1.1 + 4.0 * random.between(0.0, 1.0).powi(2))
    });
    let far_shore: Vec<Vec2> =
        around.filter(|place| place.x < -8.0 && (place.x > -60.0 || place.y.abs() > 7.0)).take(1500).collect();
    for (index, place) in [Vec2::new(-1.5, -12.5), Vec2::new(1.5, -6.5)].into_iter().chain(far_shore).enumerate() {
        let (tree, size) = &kinds[(index + 1) % kinds.len()];
        // They are turned only a little, since the wind turns with them.
        let rotation = Quat::from_rotation_y(random.between(-0.6, 0.6));
        world.spawn((
            tree.clone(),
            Transform { translation: on_ground(place), rotation, scale: Vec3::splat(size * random.between(0.7, 1.25)) },
        ));
    }
    Ok(())
}

/// Plants a tuft at each of `places`. With `has_wind`, gusts run across them.
pub fn grass(world: &mut World, places: &[Vec3], has_wind: bool) -> Result<(), AssetError> {
    const HEIGHT: f32 = 0.35;
    let (mut blades, mut random) = (Assembly::default(), Random(1));
    let blade = shapes::sheet(1, 2, |uv| {
        Vec3::new((uv.x - 0.5) * (0.002 + 0.012 * uv.y.sqrt()), 1.0 - uv.y, 0.1 * (1.0 - uv.y).powi(2))
    })?;
    for _ in 0..10 {
        let (translation, rotation) =
            (0.07 * random.direction().with_y(0.0), Quat::from_rotation_y(random.between(0.0, TAU)));
        let scale = Vec3::ONE.with_y(HEIGHT * random.between(0.5, 1.0));
        let tint = Vec3::new(0.09, 0.19, 0.02).lerp(Vec3::new(0.3, 0.34, 0.06), random.between(0.0, 1.0));
        blades.add(&blade, Transform { translation, rotation, scale }, tint);
    }
    let tuft = MeshInstance::new(blades.finish()?);
    let in_phase = |phase: usize| {
        let mut wind = CustomMaterial::wind(0.12 * WIND, HEIGHT);
        wind.params[1].y = -(phase as f32) / GUST_PHASES as f32;
        Materials::new(
            Material::diffuse(Vec3::ONE)
                .with(|leaf| (leaf.double_sided, leaf.custom) = (true, has_wind.then_some(wind))),
        )
    };
    let phases: Vec<Materials> = (0..GUST_PHASES).map(in_phase).collect();
    for &translation in places {
        let phase =
            (translation.dot(WIND) / GUST_METRES + random.between(0.0, 0.2)).rem_euclid(1.0) * GUST_PHASES as f32;
        let (rotation, scale) =
            (Quat::from_rotation_y(random.between(-0.7, 0.7)), Vec3::splat(random.between(0.6, 1.3)));
        world.spawn((
            tuft.clone(),
            phases[phase as usize % GUST_PHASES].clone(),
            Transform { translation, rotation, scale },
        ));
    }
    Ok(())
}
