//! A ring dance around a maypole. The dancers share one mesh, and each has its own skeleton, pose and girth.

mod body;
mod moves;
mod skeleton;

use std::f32::consts::{FRAC_PI_2, TAU};

use skeleton::{HANDS, JOINTS};
use sunlit::bevy_ecs::component::Component;
use sunlit::prelude::*;
use sunlit::{AnimationPlayer, AssetError, Error, Exposure, MorphWeights, Settings, bevy_ecs};

use crate::craft::noise::Random;
use crate::craft::{at, compound, object, paint, shapes};
use crate::motion::Motion;
use crate::{Demo, Viewpoint};

pub(super) const DEMO: Demo = Demo {
    name: "crowd",
    about: "200 skinned and morphed characters that share one mesh, each in its own pose",
    tracer: None,
    configure,
    spawn: |world| crowd(world, 200),
};

const FIRST_RING: f32 = 2.6;
const RING_GAP: f32 = 1.6;
/// Along a ring.
const SPACING: f32 = 1.3;

/// Where a dancer is in its clip at time 0.
#[derive(Component)]
pub(crate) struct Dancer {
    head_start: f32,
}

fn configure(settings: &mut Settings) {
    settings.mode = Mode::Realtime;
    settings.exposure = Exposure::Manual(-1.2);
}

/// `count` characters of about 10,000 triangles and 20 joints, with one morph target. Every fourth carries a flag.
pub fn crowd(world: &mut World, count: usize) -> Result<Viewpoint, Error> {
    world.insert_resource(Environment::Sky(Sky::with_sun(Vec3::new(-0.6, 0.55, 0.5).normalize())));
    let cloths: [Handle<Material>; 12] =
        std::array::from_fn(|index| Material::plastic(paint::hue(index as f32 / 12.0), 0.6).into());
    let tones = [[0.75, 0.5, 0.36], [0.5, 0.28, 0.16], [0.2, 0.1, 0.055], [0.62, 0.4, 0.22]];
    let tones: [Handle<Material>; 4] = tones.map(|tone| Material::plastic(tone, 0.5).into());
    let [linen, leather]: [Handle<Material>; 2] =
        [Material::diffuse([0.72, 0.68, 0.6]), Material::plastic([0.02, 0.015, 0.012], 0.3)].map(Handle::new);
    let (mesh, flag): (Handle<Mesh>, Handle<Mesh>) = (body::mesh()?.into(), flag()?.into());
    let clips = moves::clips()?;
    let inverse_binds = skeleton::inverse_binds();
    let mut random = Random(3);

    let mut radius = FIRST_RING;
    let mut ring = 0;
    let mut spawned = 0;
    while spawned < count {
        let places = ((TAU * radius / SPACING) as usize).min(count - spawned);
        // Every other ring walks round, against the one before it. The rest face the pole.
        let direction: f32 = [0.0, 1.0, 0.0, -1.0][ring % 4];
        let circle = match direction {
            0.0 => world.spawn(Transform::IDENTITY).id(),
            _ => world.spawn(Motion::spin(Transform::IDENTITY, direction * TAU * radius / moves::WALKING_SPEED)).id(),
        };
        for place in 0..places {
            let around = Quat::from_rotation_y(TAU * (place as f32 + random.between(0.0, 0.25)) / places as f32);
            let facing = Quat::from_rotation_y(FRAC_PI_2 * if direction == 0.0 { 2.0 } else { direction });
            let size = Vec3::splat(random.between(0.88, 1.08));
            let stance = Transform::from_rotation(around) * at(0.0, 0.0, radius).with_rotation(facing).with_scale(size);
            let root = world.spawn((stance, ChildOf(circle))).id();
            let joints: [Entity; JOINTS] = skeleton::spawn(world, root);

            let mut pick = |choices: usize| random.between(0.0, choices as f32) as usize % choices;
            let cloth = cloths[pick(12)].clone();
            let tone = tones[pick(4)].clone();
            let dance = 1 + pick(clips.len() - 1);
            let outfit = Materials(vec![cloth.clone(), linen.clone(), tone, leather.clone()]);
            let girth = MorphWeights(vec![random.between(0.05, 1.0).powi(2)]);
            let skin = sunlit::Skin::new(joints, inverse_binds.clone());
            world.spawn((MeshInstance(mesh.clone()), outfit, skin, girth, ChildOf(root)));
            if (spawned + place) % 4 == 0 {
                let grip = at(0.0, -0.06, 0.0).with_rotation(Quat::from_rotation_x(2.0));
                world.spawn((
                    MeshInstance(flag.clone()),
                    Materials(vec![linen.clone(), cloth]),
                    grip,
                    ChildOf(joints[HANDS[1]]),
                ));
            }
            let mut player = AnimationPlayer::new(clips.clone(), joints);
            player.play(if direction == 0.0 { dance } else { 0 })?;
            world.entity_mut(root).insert((player, Dancer { head_start: random.between(0.0, 10.0) }));
        }
        radius += RING_GAP;
        ring += 1;
        spawned += places;
    }
    lay_out_square(world, radius + 0.5)?;
    dance(world, 0.0);
    Ok(Viewpoint {
        eye: Vec3::new(0.35, 0.36, 1.12) * (radius + 1.0),
        target: Vec3::new(0.0, 0.4, 0.15 * radius),
        fov: 42.0,
    })
}

pub(crate) fn dance(world: &mut World, seconds: f32) {
    for (dancer, mut player) in world.query::<(&Dancer, &mut AnimationPlayer)>().iter_mut(world) {
        player.seek(dancer.head_start + seconds);
    }
    sunlit::advance_animations(world, 0.0);
}

/// A stick along Y, and its pennant.
fn flag() -> Result<Mesh, AssetError> {
    let stick = Geometry::cylinder(0.011, 0.9, 8)?.transformed(at(0.0, 0.33, 0.0).compute_affine())?;
    let cloth = |side: f32| {
        shapes::sheet(8, 1, |uv| {
            let ripple = 0.04 * uv.x * (7.0 * uv.x).sin() - 0.002 * side;
            Vec3::new(ripple, 0.64 + side * 0.26 * (0.5 - uv.y) * (1.0 - 0.9 * uv.x), 0.42 * uv.x)
        })
    };
    Ok(Mesh::new([stick, cloth(1.0)?, cloth(-1.0)?]))
}

fn lay_out_square(world: &mut World, radius: f32) -> Result<(), AssetError> {
    world.spawn((object(Geometry::plane(2000.0, 2000.0)?, Material::diffuse([0.1, 0.17, 0.05])), at(0.0, -0.06, 0.0)));
    world.spawn((
        object(Geometry::cylinder(radius, 0.1, 128)?, Material::diffuse([0.42, 0.36, 0.28])),
        at(0.0, -0.05, 0.0),
    ));
    let pole = shapes::lathe(&[[0.0, 5.2], [0.07, 5.0], [0.11, 0.4], [0.7, 0.3], [0.8, 0.0]], 32)?;
    let wreath = |radius: f32, height: f32| {
        Geometry::torus(radius, 0.07, 48)?.transformed(at(0.0, height, 0.0).compute_affine())
    };
    world.spawn(compound([
        (pole, Material::plastic([0.8; 3], 0.4)),
        (wreath(0.9, 4.2)?, Material::metal([0.95, 0.7, 0.3], 0.25)),
    ]));
    for index in 0..12 {
        let ribbon = shapes::sheet(1, 12, |uv| {
            let reach = 0.9 * (2.5 * uv.y).min(1.0) + 0.05;
            Vec3::new(0.12 * (uv.x - 0.5) + 0.05 * (9.0 * uv.y).sin(), 5.05 - 2.0 * uv.y, reach)
        })?;
        let silk = Material::plastic(paint::hue(index as f32 / 12.0), 0.4).with(|silk| silk.double_sided = true);
        world.spawn((object(ribbon, silk), Transform::from_rotation(Quat::from_rotation_y(TAU * index as f32 / 12.0))));
    }
    Ok(())
}
