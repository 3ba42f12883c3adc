//! The skinned figure that the player and the guards share.

use std::f32::consts::TAU;

use sunlit::glam::Affine3A;
use sunlit::prelude::*;
use sunlit::{AnimationClip, AssetError, Channel, Interpolation, Skin};

use crate::physics::{Body, Physics};
use crate::{Outcome, PEOPLE};

/// Each joint's name and parent, and where it rests. The figure faces +Z.
const JOINTS: [(&str, Option<usize>, [f32; 3]); 10] = [
    ("Hips", None, [0.0, 0.85, 0.0]),
    ("Chest", Some(0), [0.0, 1.1, 0.0]),
    ("Left thigh", Some(0), [0.1, 0.85, 0.0]),
    ("Left knee", Some(2), [0.1, 0.45, 0.0]),
    ("Right thigh", Some(0), [-0.1, 0.85, 0.0]),
    ("Right knee", Some(4), [-0.1, 0.45, 0.0]),
    ("Left shoulder", Some(1), [0.25, 1.35, 0.0]),
    ("Left elbow", Some(6), [0.25, 1.08, 0.0]),
    ("Right shoulder", Some(1), [-0.25, 1.35, 0.0]),
    ("Right elbow", Some(8), [-0.25, 1.08, 0.0]),
];

/// Each part's centre and radii, and the joints that its top and its bottom follow.
const PARTS: [([f32; 3], [f32; 3], [usize; 2]); 7] = [
    ([0.0, 1.58, 0.02], [0.115, 0.135, 0.12], [1, 1]),
    ([0.0, 1.69, 0.03], [0.17, 0.05, 0.19], [1, 1]),
    ([0.0, 1.1, 0.0], [0.23, 0.38, 0.16], [1, 0]),
    ([0.1, 0.48, 0.0], [0.1, 0.48, 0.11], [2, 3]),
    ([-0.1, 0.48, 0.0], [0.1, 0.48, 0.11], [4, 5]),
    ([0.25, 1.08, 0.0], [0.065, 0.33, 0.07], [6, 7]),
    ([-0.25, 1.08, 0.0], [0.065, 0.33, 0.07], [8, 9]),
];
const STAND: usize = 0;
const WALK: usize = 1;
pub const AIM: usize = 2;
/// The events of the walk, each with its time and with where that foot is.
pub const STEPS: [(&str, f32, Vec3); 2] =
    [("right", 0.25, Vec3::new(-0.1, 0.0, 0.35)), ("left", 0.75, Vec3::new(0.1, 0.0, 0.35))];
/// In metres, for each cycle of the walk.
const STRIDE: f32 = 1.7;

#[derive(Resource, Clone)]
pub struct Figure {
    mesh: Handle<Mesh>,
    materials: Materials,
    clips: [AnimationClip; 3],
}

impl Figure {
    pub fn new() -> Result<Self, AssetError> {
        let part = |(center, radii, [top, bottom]): ([f32; 3], [f32; 3], [usize; 2])| {
            let placed = Transform::from_translation(center.into()).with_scale(radii.into());
            let part = Geometry::uv_sphere(1.0, 24)?.transformed(placed.compute_affine())?;
            let weigh = |vertex: &Vec3| {
                let weight = (0.5 + 5.0 * (vertex.y - center[1])).clamp(0.0, 1.0);
                ([top as u16, bottom as u16, 0, 0], Vec4::new(weight, 1.0 - weight, 0.0, 0.0))
            };
            let (joints, weights) = part.positions().iter().map(weigh).unzip();
            part.with_joints(joints, weights)
        };
        let parts: Vec<Geometry> = PARTS.into_iter().map(part).collect::<Result<_, _>>()?;
        let materials = Materials(vec![Material::plastic([0.9; 3], 0.4).into(), Material::diffuse([0.6; 3]).into()]);
        Ok(Self { mesh: Mesh::new(parts).into(), materials, clips: [clip("stand", 0.04)?, clip("walk", 1.0)?, aim()?] })
    }

    /// A person with a body, standing at `feet`.
    pub fn spawn(&self, world: &mut World, feet: Vec3, color: [f32; 3]) -> Entity {
        let body = world.resource_mut::<Physics>().add_person(feet);
        let root = world.spawn((Transform::from_translation(feet), body, Tint::new(color), PEOPLE)).id();
        let mut joints: Vec<Entity> = Vec::new();
        for (name, parent, place) in JOINTS {
            let (parent, origin) = parent.map_or((root, [0.0; 3]), |parent| (joints[parent], JOINTS[parent].2));
            let offset = Transform::from_translation(Vec3::from(place) - Vec3::from(origin));
            joints.push(world.spawn((Name::new(name), offset, ChildOf(parent))).id());
        }
        let skin = Skin::new(joints.clone(), JOINTS.map(|(.., place)| Affine3A::from_translation(-Vec3::from(place))));
        world.spawn((MeshInstance::new(self.mesh.clone()), self.materials.clone(), skin, ChildOf(root)));
        let player = self.player(joints).expect("it has these clips");
        world.entity_mut(root).insert(player).id()
    }

    fn player(&self, joints: Vec<Entity>) -> Result<AnimationPlayer, AssetError> {
        let chest = joints[1];
        let mut player = AnimationPlayer::new(self.clips.clone(), joints);
        let aim = player.layer(AIM)?;
        (aim.mask, aim.weight, aim.fade_seconds, aim.looping) = (vec![(chest, 1.0)], 0.0, 0.15, false);
        STEPS.into_iter().try_for_each(|(name, time, _)| player.add_event(WALK, time, name))?;
        Ok(player)
    }
}

/// One second of a walk whose limbs swing this far.
fn clip(name: &str, swing: f32) -> Result<AnimationClip, AssetError> {
    let times: Vec<f32> = (0..=16u8).map(|key| f32::from(key) / 16.0).collect();
    // A joint, its mean angle, how far it swings, and where in the cycle it starts.
    let motions: [(usize, f32, f32, f32); 9] = [
        (1, 0.08, 0.03, 0.0),
        (2, -0.1, 0.55, 0.0),
        (3, 0.45, 0.45, -0.25),
        (4, -0.1, 0.55, 0.5),
        (5, 0.45, 0.45, 0.25),
        (6, 0.0, 0.5, 0.5),
        (7, -0.6, 0.3, 0.5),
        (8, 0.0, 0.5, 0.0),
        (9, -0.6, 0.3, 0.0),
    ];
    let channel = |(joint, mean, reach, start): (usize, f32, f32, f32)| {
        let turn = |time: &f32| Quat::from_rotation_x(swing * (mean + reach * (TAU * (time + start)).sin()));
        Channel::rotation(joint, Interpolation::Linear, times.clone(), times.iter().map(turn).collect())
    };
    Ok(AnimationClip::new(name, motions.into_iter().map(channel).collect::<Result<Vec<Channel>, _>>()?))
}

/// A second of standing with the catapult drawn.
fn aim() -> Result<AnimationClip, AssetError> {
    let angles: [f32; 10] = [0.0, -0.05, -0.2, 0.1, 0.2, 0.1, -1.55, 0.0, -1.1, -1.7];
    let hold = |(joint, angle): (usize, f32)| {
        Channel::rotation(joint, Interpolation::Step, [1.0], vec![Quat::from_rotation_x(angle)])
    };
    Ok(AnimationClip::new("aim", angles.into_iter().enumerate().map(hold).collect::<Result<Vec<Channel>, _>>()?))
}

pub fn animate(physics: Res<Physics>, mut people: Query<(&Body, &mut AnimationPlayer)>) -> Outcome {
    for (&body, mut player) in &mut people {
        let speed = physics.speed(body);
        let (clip, pace) = if speed > 0.2 { (WALK, speed / STRIDE) } else { (STAND, 0.3) };
        if player.current() != Some(clip) {
            player.cross_fade(clip, 0.2)?;
        }
        player.speed = pace;
    }
    Ok(())
}
