//! The dancers' clips, sampled from functions of the phase in their cycle.

use std::f32::consts::TAU;
use std::sync::Arc;

use sunlit::glam::EulerRot;
use sunlit::prelude::*;
use sunlit::{AnimationClip, AssetError, Channel, Interpolation};

use super::skeleton::{self, *};

/// In metres a second: the pace at which the walk's feet do not slide.
pub const WALKING_SPEED: f32 = 1.1;
const KEYS: usize = 24;

#[derive(Default)]
struct Pose {
    /// Radians about X, Y and Z. About X, a positive angle swings a hanging limb backwards.
    turns: [Vec3; JOINTS],
    /// Moves the hips.
    shift: Vec3,
}

/// The walk, and then the dances on the spot.
pub fn clips() -> Result<Vec<AnimationClip>, AssetError> {
    Ok(vec![clip("walk", 1.15, walk)?, clip("wave", 1.6, wave)?, clip("hop", 0.9, hop)?, clip("twist", 1.3, twist)?])
}

fn clip(name: &str, seconds: f32, pose: fn(f32) -> Pose) -> Result<AnimationClip, AssetError> {
    let times: Arc<[f32]> = (0..=KEYS).map(|key| seconds * key as f32 / KEYS as f32).collect();
    let poses: Vec<Pose> = (0..=KEYS).map(|key| pose(TAU * (key % KEYS) as f32 / KEYS as f32)).collect();
    let rotation = |joint: usize| {
        let keys = poses
            .iter()
            .map(|pose| pose.turns[joint])
            .map(|turn| Quat::from_euler(EulerRot::YZX, turn.y, turn.z, turn.x));
        Channel::rotation(joint, Interpolation::Linear, times.clone(), keys.collect())
    };
    let mut channels: Vec<Channel> = (0..JOINTS).map(rotation).collect::<Result<_, _>>()?;
    let hips = poses.iter().map(|pose| skeleton::rest()[HIPS].1 + pose.shift).collect();
    channels.push(Channel::translation(HIPS, Interpolation::Linear, times, hips)?);
    Ok(AnimationClip::new(name, channels))
}

impl Pose {
    /// Bends both knees with the feet flat, and lowers the hips so that they stay on the ground.
    fn crouch(&mut self, angle: f32) {
        for side in 0..2 {
            for (joint, factor) in [(THIGHS, -1.0), (KNEES, 2.0), (FEET, -1.0)] {
                self.turns[joint[side]].x += factor * angle;
            }
        }
        self.shift.y -= 0.75 * (1.0 - angle.cos());
    }

    /// `lift` raises the arm sideways, `swing` moves it back, and `bend` closes the elbow.
    fn arm(&mut self, side: usize, lift: f32, swing: f32, bend: f32) {
        self.turns[COLLARS[side]].z = SIDES[side] * 0.08 * lift;
        self.turns[SHOULDERS[side]] = Vec3::new(swing, 0.0, SIDES[side] * lift);
        self.turns[ELBOWS[side]].x = -bend;
    }
}

fn walk(phase: f32) -> Pose {
    let mut pose = Pose { shift: Vec3::Y * 0.025 * ((2.0 * phase).cos() - 1.0), ..Pose::default() };
    for (side, sign) in SIDES.into_iter().enumerate() {
        let stride = sign * phase.sin();
        let lifting = (-sign * (phase + 0.5).cos()).max(0.0);
        pose.turns[THIGHS[side]].x = 0.42 * stride - 0.2 * lifting;
        pose.turns[KNEES[side]].x = 0.05 + lifting * lifting;
        pose.turns[FEET[side]].x = -0.15 * stride;
        pose.arm(side, 0.2, -0.5 * stride, 0.55 + 0.3 * stride);
    }
    pose.turns[HIPS].y = 0.1 * phase.sin();
    pose.turns[CHEST] = Vec3::new(0.05, -0.22 * phase.sin(), 0.0);
    pose.turns[CAP].x = -0.5 + 0.2 * (2.0 * phase).sin();
    pose
}

fn wave(phase: f32) -> Pose {
    let mut pose = Pose::default();
    pose.crouch(0.15 + 0.1 * (2.0 * phase).sin());
    pose.arm(0, 0.3, 0.1, 0.5);
    pose.arm(1, 2.3 + 0.25 * (2.0 * phase).sin(), 0.0, 0.2);
    pose.turns[ELBOWS[1]].z = -0.5 - 0.45 * (2.0 * phase - 0.8).sin();
    for joint in [WAIST, CHEST, NECK] {
        pose.turns[joint].z = -0.05 + 0.07 * phase.sin();
    }
    pose.turns[CAP] = Vec3::new(-0.3, 0.0, 0.5 * (phase - 1.0).sin());
    pose
}

fn hop(phase: f32) -> Pose {
    let mut pose = Pose::default();
    let rise = phase.sin();
    pose.crouch(0.65 * (-rise).max(0.0));
    pose.shift.y += 0.22 * rise.max(0.0);
    for side in 0..2 {
        pose.arm(side, 1.7 + 0.9 * (phase - 0.3).sin(), -0.2, 0.5 - 0.3 * rise);
        pose.turns[THIGHS[side]].z = SIDES[side] * 0.25 * rise.max(0.0);
    }
    pose.turns[WAIST].x = 0.1 - 0.2 * rise;
    pose.turns[CAP].x = -0.45 - 0.45 * phase.cos();
    pose
}

fn twist(phase: f32) -> Pose {
    let mut pose = Pose::default();
    let turn = phase.sin();
    pose.crouch(0.35 + 0.15 * (2.0 * phase).cos());
    for (side, sign) in SIDES.into_iter().enumerate() {
        pose.arm(side, 0.7, -0.3 + 0.5 * sign * turn, 1.4);
    }
    pose.turns[HIPS].y = 0.5 * turn;
    pose.turns[WAIST] = Vec3::new(0.15, -0.45 * turn, 0.0);
    pose.turns[CHEST].y = -0.45 * turn;
    pose.turns[HEAD] = Vec3::new(-0.1, 0.3 * turn, 0.15 * turn);
    pose.turns[CAP] = Vec3::new(-0.3, 0.0, 0.6 * phase.cos());
    pose
}
