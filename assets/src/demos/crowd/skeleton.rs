//! The dancers' joints. At rest a dancer faces +Z with its arms down, and no joint is turned.

use std::sync::Arc;

use sunlit::glam::Affine3A;
use sunlit::prelude::*;

pub const JOINTS: usize = 20;

pub const HIPS: usize = 0;
pub const WAIST: usize = 1;
pub const CHEST: usize = 2;
pub const NECK: usize = 3;
pub const HEAD: usize = 4;
pub const CAP: usize = 5;
// Each pair is the left side, at +X, and then the right.
pub const COLLARS: [usize; 2] = [6, 13];
pub const SHOULDERS: [usize; 2] = [7, 14];
pub const ELBOWS: [usize; 2] = [8, 15];
pub const HANDS: [usize; 2] = [9, 16];
pub const THIGHS: [usize; 2] = [10, 17];
pub const KNEES: [usize; 2] = [11, 18];
pub const FEET: [usize; 2] = [12, 19];
pub const SIDES: [f32; 2] = [1.0, -1.0];

/// Each joint's parent, and where it rests above the ground. Parents come first.
pub fn rest() -> [(Option<usize>, Vec3); JOINTS] {
    let mut joints = [(None, Vec3::Y * 0.86); JOINTS];
    for (joint, height) in [(WAIST, 1.0), (CHEST, 1.18), (NECK, 1.38), (HEAD, 1.46), (CAP, 1.8)] {
        joints[joint] = (Some(joint - 1), Vec3::Y * height);
    }
    for (side, sign) in SIDES.into_iter().enumerate() {
        for (joint, parent, x, height) in [
            (COLLARS, CHEST, 0.06, 1.33),
            (SHOULDERS, COLLARS[side], 0.21, 1.32),
            (ELBOWS, SHOULDERS[side], 0.21, 1.06),
            (HANDS, ELBOWS[side], 0.21, 0.82),
            (THIGHS, HIPS, 0.09, 0.84),
            (KNEES, THIGHS[side], 0.09, 0.47),
            (FEET, KNEES[side], 0.09, 0.09),
        ] {
            joints[joint[side]] = (Some(parent), Vec3::new(sign * x, height, 0.0));
        }
    }
    joints
}

pub fn inverse_binds() -> Arc<[Affine3A]> {
    rest().map(|(_, place)| Affine3A::from_translation(-place)).into()
}

pub fn spawn(world: &mut World, root: Entity) -> [Entity; JOINTS] {
    let rest = rest();
    let mut entities = [root; JOINTS];
    for (joint, (parent, place)) in rest.into_iter().enumerate() {
        let (parent, origin) = parent.map_or((root, Vec3::ZERO), |parent| (entities[parent], rest[parent].1));
        entities[joint] = world.spawn((Transform::from_translation(place - origin), ChildOf(parent))).id();
    }
    entities
}
