//! A murmuration over a lake at dusk. Every bird is an entity of its own, and all of them move on every frame.
//!
//! The birds follow one flight path, each with its own delay, at a fixed place in a cross-section that twists and
//! breathes. So a frame needs trigonometry only for a table of sections, and a bird costs two look-ups in it.

use std::f32::consts::TAU;

use sunlit::bevy_ecs::change_detection::DetectChangesMut;
use sunlit::bevy_ecs::component::Component;
use sunlit::prelude::*;
use sunlit::{AssetError, Error, Exposure, Settings, bevy_ecs};

use crate::craft::noise::{self, Random};
use crate::craft::{at, object, paint, shapes};
use crate::{Demo, Viewpoint};

pub(super) const DEMO: Demo = Demo {
    name: "swarm",
    about: "100,000 birds, each an instance that moves on every frame",
    tracer: None,
    configure,
    spawn: |world| swarm(world, DEMO_BIRDS),
};

const DEMO_BIRDS: usize = 100_000;
/// How long after the first bird the last one passes the same place, in seconds.
const FLOCK_SECONDS: f32 = 19.0;
const SECTIONS: usize = 256;
/// Birds beat their wings and wander in one of this many rhythms.
const RHYTHMS: usize = 61;

#[derive(Component)]
pub(crate) struct Bird {
    /// From 0 at the flock's head to [`SECTIONS`] at its tail.
    station: f32,
    /// In the unit disc.
    offset: Vec2,
    lean: Quat,
    rhythm: usize,
    size: f32,
}

/// A slice through the flock.
struct Section {
    center: Vec3,
    axes: [Vec3; 2],
    heading: Quat,
}

fn configure(settings: &mut Settings) {
    settings.mode = Mode::Realtime;
    settings.exposure = Exposure::Manual(0.5);
}

/// `count` birds without parents, and two still instances. More birds are smaller, so the flock is as dense.
pub fn swarm(world: &mut World, count: usize) -> Result<Viewpoint, Error> {
    world.insert_resource(Environment::Sky(Sky::with_sun(Vec3::new(-0.62, 0.085, -0.78).normalize())));
    world.spawn(object(Geometry::plane(6000.0, 6000.0)?, Material::plastic([0.004, 0.012, 0.018], 0.07)));
    world.spawn((object(hills()?, Material::diffuse([0.035, 0.05, 0.045])), at(0.0, -1.0, 0.0)));

    let plumage = Material::plastic([0.02, 0.018, 0.028], 0.5).with(|plumage| plumage.double_sided = true);
    let shape = object(bird()?, plumage);
    let mut random = Random(5);
    let size = (DEMO_BIRDS as f32 / count as f32).sqrt().min(4.0);
    let mut hatch = |index: usize| Bird {
        station: SECTIONS as f32 * 0.499 * (random.between(0.0, 1.0) + random.between(0.0, 1.0)),
        offset: Vec2::from_angle(random.between(0.0, TAU)) * (-0.3 * random.between(0.004, 1.0).ln()).sqrt(),
        lean: Quat::from_scaled_axis(0.45 * random.direction()),
        rhythm: index % RHYTHMS,
        size: size * random.between(0.85, 1.15),
    };
    world.spawn_batch((0..count).map(|index| (shape.clone(), hatch(index))));
    fly(world, 0.0);
    Ok(Viewpoint { eye: Vec3::new(0.0, 5.0, 135.0), target: Vec3::new(0.0, 27.0, 0.0), fov: 42.0 })
}

pub(crate) fn fly(world: &mut World, seconds: f32) {
    let sections: Vec<Section> = (0..=SECTIONS).map(|index| section(index as f32 / SECTIONS as f32, seconds)).collect();
    let rhythms: [(Vec3, Vec3); RHYTHMS] = std::array::from_fn(|index| {
        let phase = index as f32;
        let rate = 1.0 + index as f32 / RHYTHMS as f32;
        let wander = Vec3::new(0.9, 0.7, 0.5).map(|pace| (pace * rate * seconds + phase / pace).sin());
        // Stretching the shallow V of the wings beats them. It stays above 0, where an instance would vanish.
        (0.8 * wander, Vec3::new(1.0, 1.1 + (9.0 * rate * seconds + phase).sin(), 1.0))
    });
    for (bird, mut transform) in world.query::<(&Bird, &mut Transform)>().iter_mut(world) {
        let index = bird.station as usize;
        let (wander, beat) = rhythms[bird.rhythm];
        let place = |Section { center, axes, .. }: &Section| center + bird.offset.x * axes[0] + bird.offset.y * axes[1];
        transform.set_if_neq(Transform {
            translation: place(&sections[index]).lerp(place(&sections[index + 1]), bird.station - index as f32)
                + wander,
            rotation: sections[index].heading * bird.lean,
            scale: bird.size * beat,
        });
    }
}

/// `along` runs from 0 at the flock's head to 1 at its tail.
fn section(along: f32, seconds: f32) -> Section {
    let path = |time: f32| {
        let height = 36.0 + 11.0 * (0.31 * time + 2.0).sin() + 3.0 * (0.53 * time).sin();
        Vec3::new(66.0 * (0.15 * time + 1.45).sin(), height, 34.0 * (0.15 * time + 1.45).cos() - 10.0)
    };
    let time = seconds - FLOCK_SECONDS * along;
    let roll = Quat::from_rotation_z(0.9 * (0.23 * seconds).sin() + 7.0 * along);
    let heading = Transform::default().looking_to(path(time + 0.1) - path(time - 0.1), Vec3::Y).rotation;
    let taper = (4.0 * along * (1.0 - along)).max(0.0).sqrt();
    let width = taper * (15.0 + 6.0 * (13.0 * along - 0.7 * seconds).sin());
    let thickness = taper * (4.5 + 2.8 * (19.0 * along + 0.9 * seconds).sin());
    Section {
        center: path(time),
        axes: [width * Vec3::X, thickness * Vec3::Y].map(|axis| heading * roll * axis),
        heading,
    }
}

/// Swept wings, a keel and a tail, flying towards −Z.
fn bird() -> Result<Geometry, AssetError> {
    let spine = [[0.0, 0.0, -0.11], [0.0, 0.0, 0.05], [0.0, -0.035, -0.02]];
    let sides = [[0.2, 0.07, 0.05], [-0.2, 0.07, 0.05], [0.035, 0.0, 0.14], [-0.035, 0.0, 0.14]];
    let positions = spine.into_iter().chain(sides).map(Vec3::from).collect();
    Geometry::new(positions, vec![[0, 1, 3], [0, 4, 1], [0, 2, 1], [1, 6, 5]])
}

/// A ring of low ridges on the far shore.
fn hills() -> Result<Geometry, AssetError> {
    shapes::sheet(360, 16, |uv| {
        let ridge = paint::ramp(1.0, 0.4, uv.y) * paint::ramp(0.0, 0.3, uv.y);
        let height = 130.0 * ridge * noise::mottled(Vec2::new(uv.x, 0.15 * uv.y), 22).powi(2);
        let ground = Vec2::from_angle(TAU * uv.x) * (1500.0 - 600.0 * uv.y);
        Vec3::new(ground.x, height, ground.y)
    })
}
