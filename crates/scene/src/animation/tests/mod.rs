mod mixing;

use std::f32::consts::{FRAC_PI_2, PI};

use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use glam::{Quat, Vec3};

use super::Interpolation::{Cubic, Linear, Step};
use super::*;
use crate::{AssetError, MorphWeights};

const REST: Transform = Transform::from_xyz(100.0, 0.0, 0.0);

/// One entity that plays clips on itself.
struct Animated {
    world: World,
    entity: Entity,
}

impl Animated {
    fn new(clips: impl IntoIterator<Item = AnimationClip>) -> Self {
        let mut world = World::new();
        let entity = world.spawn((REST, MorphWeights(vec![0.5]))).id();
        world.entity_mut(entity).insert(AnimationPlayer::new(clips, [entity]));
        Self { world, entity }
    }

    fn playing(channel: Result<Channel, AssetError>) -> Self {
        let mut animated = Self::new([AnimationClip::new("only", [channel.unwrap()])]);
        animated.player().looping = false;
        animated.player().play(0).unwrap();
        animated
    }

    fn player(&mut self) -> Mut<'_, AnimationPlayer> {
        self.world.get_mut(self.entity).unwrap()
    }

    fn after(&mut self, seconds: f32) -> Transform {
        advance_animations(&mut self.world, seconds);
        *self.world.get(self.entity).unwrap()
    }

    fn x_after(&mut self, seconds: f32) -> f32 {
        self.after(seconds).translation.x
    }

    fn at(&mut self, time: f32) -> Transform {
        self.player().seek(time);
        self.after(0.0)
    }

    fn weights(&self) -> &[f32] {
        &self.world.get::<MorphWeights>(self.entity).unwrap().0
    }

    fn is_written_after(&mut self, seconds: f32) -> bool {
        self.world.clear_trackers();
        self.after(seconds);
        let entity = self.world.entity(self.entity);
        entity.get_ref::<Transform>().unwrap().is_changed() || entity.get_ref::<MorphWeights>().unwrap().is_changed()
    }
}

fn along_x<const N: usize>(values: [f32; N]) -> Vec<Vec3> {
    values.map(|x| Vec3::X * x).to_vec()
}

/// From one x to another in 4 seconds.
fn slide(name: &str, from: f32, to: f32) -> AnimationClip {
    AnimationClip::new(name, [Channel::translation(0, Linear, [0.0, 4.0], along_x([from, to])).unwrap()])
}

#[test]
fn steps_hold_and_lines_are_straight_and_both_clamp_outside_their_keys() {
    for (interpolation, expected) in [(Step, [2.0, 2.0, 2.0, 6.0, 6.0, 0.0]), (Linear, [2.0, 2.0, 3.0, 6.0, 3.0, 0.0])]
    {
        let channel = Channel::translation(0, interpolation, [1.0, 3.0, 4.0], along_x([2.0, 6.0, 0.0]));
        let mut animated = Animated::playing(channel);
        assert_eq!([0.0, 1.0, 1.5, 3.0, 3.5, 9.0].map(|time| animated.at(time).translation.x), expected);
    }
}

#[test]
fn a_spline_scales_its_slopes_by_the_span() {
    // x³ from 1 to 3, whose slopes are 3 and 27. The outer slopes must not matter.
    let mut animated =
        Animated::playing(Channel::scale(0, Cubic, [1.0, 3.0], along_x([99.0, 1.0, 3.0, 27.0, 27.0, 99.0])));
    assert_eq!([0.0, 1.5, 2.0, 3.0].map(|time| animated.at(time).scale.x), [1.0, 3.375, 8.0, 27.0]);
}

#[test]
fn rotations_turn_evenly_by_the_shorter_way_and_stay_of_unit_length() {
    let far = Quat::from_rotation_y(0.8 * PI);
    for end in [far, -far, far * 3.0] {
        let mut animated = Animated::playing(Channel::rotation(0, Linear, [0.0, 1.0], vec![Quat::IDENTITY, end]));
        assert!(animated.at(0.25).rotation.abs_diff_eq(Quat::from_rotation_y(0.2 * PI), 1e-6));
    }
    let flat = Quat::IDENTITY * 0.0;
    for (end, middle) in [(Quat::from_rotation_y(PI), FRAC_PI_2), (-Quat::IDENTITY, 0.0)] {
        let keys = vec![flat, Quat::IDENTITY, flat, flat, end, flat];
        let mut animated = Animated::playing(Channel::rotation(0, Cubic, [0.0, 1.0], keys));
        assert!(animated.at(0.5).rotation.abs_diff_eq(Quat::from_rotation_y(middle), 1e-6));
    }
}

#[test]
fn morph_weights_grow_to_the_channel_and_return_to_rest() {
    let keys = vec![0.0, 0.0, 0.0, 1.0, 8.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0];
    let mut animated = Animated::playing(Channel::morph_weights(0, Cubic, [0.0, 1.0], 2, keys));
    animated.at(0.5);
    assert_eq!(animated.weights(), [1.5, 0.5]);
    animated.player().stop();
    animated.after(0.0);
    assert_eq!(animated.weights(), [0.5, 0.0]);
}

#[test]
fn bad_keys_are_refused() {
    let message = |times: &[f32], values: Vec<Vec3>| Channel::scale(0, Linear, times, values).unwrap_err().to_string();
    assert!(message(&[], vec![]).contains("at least one key"));
    assert!(message(&[0.0, 1.0], along_x([1.0])).contains("need 2 values, but there are 1"));
    assert!(message(&[1.0, 0.0], along_x([1.0; 2])).contains("key 1 is earlier"));
    assert!(message(&[0.0, f32::NAN], along_x([1.0; 2])).contains("time of key 1"));
    assert!(message(&[0.0, 1.0], along_x([1.0, f32::INFINITY])).contains("key 1 has a value"));
}

#[test]
fn a_clip_is_found_by_index_or_name_or_the_error_lists_them() {
    let mut animated = Animated::new([slide("walk", 0.0, 4.0), slide("run", 0.0, 8.0)]);
    assert_eq!((animated.after(1.0), animated.player().current()), (REST, None));
    animated.player().play("run").unwrap();
    let message = animated.player().play("fly").unwrap_err().to_string();
    assert_eq!(message, r#"there is no animation "fly"; the clips are [0 "walk", 1 "run"]"#);
    assert!(matches!(animated.player().play(2), Err(AssetError::NoSuchClip { .. })));
    assert_eq!((animated.x_after(1.0), animated.player().current()), (2.0, Some(1)));
}

#[test]
fn time_loops_or_clamps_in_both_directions() {
    for (speed, looping, expected) in [
        (1.0, true, [(3.0, false), (2.0, false)]),
        (1.0, false, [(3.0, false), (4.0, true)]),
        (-1.0, true, [(1.0, false), (2.0, false)]),
        (-1.0, false, [(1.0, false), (0.0, true)]),
        (0.5, false, [(1.5, false), (3.0, false)]),
    ] {
        let mut animated = Animated::new([slide("", 0.0, 4.0)]);
        animated.player().play(0).unwrap();
        animated.player().speed = speed;
        animated.player().looping = looping;
        assert_eq!([3.0; 2].map(|seconds| (animated.x_after(seconds), animated.player().is_finished())), expected);
        assert_eq!(animated.player().time(), expected[1].0);
    }
}

#[test]
fn a_cross_fade_that_is_interrupted_carries_on_from_the_blend() {
    let mut animated = Animated::new([slide("a", 0.0, 4.0), slide("b", 10.0, 10.0), slide("c", 20.0, 20.0)]);
    animated.player().play("a").unwrap();
    assert_eq!(animated.x_after(1.0), 1.0);
    animated.player().speed = 0.0;
    animated.player().cross_fade("b", 2.0).unwrap();
    assert_eq!([0.0, 1.0].map(|seconds| animated.x_after(seconds)), [1.0, 6.0], "a runs on at its own speed, to 2");
    animated.player().cross_fade("c", 2.0).unwrap();
    // After half a second, a is at 2.5, b has three quarters, and c a quarter of the whole.
    assert_eq!([0.0, 0.5, 1.5].map(|seconds| animated.x_after(seconds)), [6.0, 0.75 * 8.125 + 5.0, 20.0]);
    assert_eq!(animated.player().playing.len(), 1);
}

#[test]
fn a_property_that_one_clip_lacks_blends_with_its_rest_value_and_then_returns_to_the_game() {
    let grow = AnimationClip::new("grow", [Channel::scale(0, Step, [0.0], vec![Vec3::splat(3.0)]).unwrap()]);
    let mut animated = Animated::new([slide("stand", 0.0, 0.0), grow]);
    animated.player().cross_fade("stand", 1.0).unwrap();
    assert_eq!([0.25, 0.75].map(|seconds| animated.x_after(seconds)), [75.0, 0.0]);
    animated.player().cross_fade("grow", 1.0).unwrap();
    assert_eq!(animated.after(0.5), Transform::from_xyz(50.0, 0.0, 0.0).with_scale(Vec3::splat(2.0)));
    assert_eq!(animated.after(0.5), REST.with_scale(Vec3::splat(3.0)));
    animated.world.get_mut::<Transform>(animated.entity).unwrap().translation.x = 7.0;
    assert_eq!(animated.x_after(1.0), 7.0);
}

#[test]
fn nothing_is_written_while_paused_finished_or_holding() {
    let turn = Quat::from_rotation_x(1.0);
    let channels = [
        Channel::translation(0, Linear, [0.0, 2.0, 4.0], along_x([0.3, 0.3, 1.0])),
        Channel::rotation(0, Linear, [0.0, 4.0], vec![turn; 2]),
        Channel::morph_weights(0, Linear, [0.0, 4.0], 1, vec![0.7; 2]),
    ];
    let mut animated = Animated::new([AnimationClip::new("", channels.map(Result::unwrap))]);
    animated.player().play(0).unwrap();
    animated.player().looping = false;
    assert_eq!([0.1, 0.7, 0.9, 1.0].map(|seconds| animated.is_written_after(seconds)), [true, false, false, true]);
    animated.player().paused = true;
    assert!(!animated.is_written_after(1.0));
    animated.player().paused = false;
    assert_eq!([9.0, 1.0].map(|seconds| animated.is_written_after(seconds)), [true, false]);
}

#[test]
fn missing_targets_and_non_finite_numbers_change_nothing() {
    let channel = |target: usize| Channel::translation(target, Linear, [0.0, 4.0], along_x([0.0, 4.0])).unwrap();
    let mut animated = Animated::new([]);
    let (gone, entity) = (animated.world.spawn(REST).id(), animated.entity);
    animated.world.despawn(gone);
    *animated.player() = AnimationPlayer::new([AnimationClip::new("", [0, 1, 9].map(channel))], [gone, entity]);
    animated.player().cross_fade(0, f32::NAN).unwrap();
    assert_eq!(animated.x_after(1.0), 1.0);
    for awkward in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        animated.player().seek(awkward);
        assert_eq!(animated.x_after(awkward), 1.0);
        animated.player().speed = awkward;
        assert_eq!(animated.x_after(1.0), 1.0);
    }
}
