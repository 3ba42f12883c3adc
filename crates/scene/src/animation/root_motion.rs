use bevy_ecs::entity::{Entity, EntityMapper, MapEntities};
use bevy_transform::components::Transform;
use glam::{Affine3A, Quat, Vec3, Vec4};

use super::clip::{AnimationClip, Track};
use super::curve::Value;
use super::playback::{Fading, Playback};

/// Takes a joint's travel over the ground out of the clips, and gives it to the player's entity.
///
/// The ground is the X-Z plane of that entity, and the joint is one of its descendants.
///
/// ```
/// # use sunlit::{prelude::*, *};
/// fn walk_by_the_clips(player: &mut AnimationPlayer, hips: Entity) {
///     player.root_motion = Some(RootMotion::of(hips));
/// }
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RootMotion {
    /// The joint that the clips move, such as the hips.
    pub joint: Entity,
    /// Whether its turns about the vertical are taken too. False by default, so that swaying hips do not steer.
    pub turns: bool,
    /// True by default. Otherwise the game applies [`take_root_motion`](crate::AnimationPlayer::take_root_motion).
    pub moves_entity: bool,
}

impl RootMotion {
    /// Of this joint, with the defaults.
    pub fn of(joint: Entity) -> Self {
        Self { joint, turns: false, moves_entity: true }
    }
}

impl MapEntities for RootMotion {
    fn map_entities<E: EntityMapper>(&mut self, mapper: &mut E) {
        self.joint = mapper.get_mapped(self.joint);
    }
}

/// The joint of a [`RootMotion`], as its player's entity sees it.
pub(super) struct RootJoint {
    /// Its index among the player's targets.
    pub target: usize,
    pub player_from_parent: Affine3A,
    /// For clips that only turn it.
    pub translation: Vec3,
    pub turns: bool,
}

impl RootJoint {
    /// How far `track` has carried the joint over the ground since its start, in the player's space.
    fn carried(&self, track: &Track, time: f32) -> Transform {
        let place = |time: f32| {
            let local = track.translation.as_ref().map_or(self.translation, |curve| curve.sample(time, 0));
            self.player_from_parent.transform_point3(local).with_y(0.0)
        };
        let rotation = track.rotation.as_ref().filter(|_| self.turns).and_then(|curve| {
            let local = curve.sample(time, 0) * curve.sample(0.0, 0).inverse();
            let parent = self.player_from_parent.to_scale_rotation_translation().1;
            let turn = parent * local * parent.inverse();
            // Its twist about the vertical.
            Vec4::new(0.0, turn.y, 0.0, turn.w).try_normalize().map(Quat::from_vec4)
        });
        let rotation = rotation.unwrap_or_default();
        Transform::from_translation(place(time) - rotation * place(0.0)).with_rotation(rotation)
    }

    /// What takes that out of the track's pose, in the space of the joint's parent.
    pub fn correction(&self, track: &Track, time: f32) -> Affine3A {
        self.player_from_parent.inverse()
            * inverse(self.carried(track, time)).compute_affine()
            * self.player_from_parent
    }

    fn step_in(&self, playback: &Playback, clip: &AnimationClip) -> Transform {
        let Some((track, travel)) = clip.track(self.target).zip(playback.travel_in(clip)) else {
            return Transform::IDENTITY;
        };
        let laps = if playback.loops() { (travel.to / clip.duration()).floor() as i32 } else { 0 };
        let lap = self.carried(track, clip.duration());
        let lap = if laps < 0 { inverse(lap) } else { lap };
        let lapped = (0..laps.abs()).fold(inverse(self.carried(track, travel.from)), |sum, _| sum * lap);
        lapped * self.carried(track, travel.to - laps as f32 * clip.duration())
    }

    /// How the last step moves the player's entity, in its own space. Motions blend as their poses do.
    pub fn step(&self, playing: &[Fading], clips: &[AnimationClip]) -> Transform {
        let mut blended = Transform::IDENTITY;
        for fading in playing {
            for share in fading.shares() {
                let step = self.step_in(&fading.playback, &clips[share.clip]);
                blended.translation = blended.translation.blend(step.translation, share.weight);
                blended.rotation = blended.rotation.blend(step.rotation, share.weight);
            }
        }
        blended
    }
}

/// Of a motion without scale.
fn inverse(motion: Transform) -> Transform {
    let rotation = motion.rotation.inverse();
    Transform::from_translation(rotation * -motion.translation).with_rotation(rotation)
}
