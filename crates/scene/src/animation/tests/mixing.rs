//! Blends, layers, events and root motion.

use super::*;

fn slide(name: &str, targets: &[usize], seconds: f32, from: Vec3, to: Vec3) -> AnimationClip {
    let channel = |&target: &usize| Channel::translation(target, Linear, [0.0, seconds], vec![from, to]).unwrap();
    AnimationClip::new(name, targets.iter().map(channel))
}

fn along_x(name: &str, seconds: f32, from: f32, to: f32) -> AnimationClip {
    slide(name, &[0], seconds, from * Vec3::X, to * Vec3::X)
}

fn turn(name: &str, axis: Vec3, from: f32, to: f32) -> AnimationClip {
    let keys = [from, to].map(|angle| Quat::from_axis_angle(axis, angle)).to_vec();
    AnimationClip::new(name, [Channel::rotation(0, Linear, [0.0, 1.0], keys).unwrap()])
}

#[track_caller]
fn assert_about(got: f32, wanted: f32) {
    assert!((got - wanted).abs() < 1e-4, "got {got}, wanted {wanted}");
}

#[test]
fn a_blend_is_the_weighted_mean_of_clips_that_stay_in_step() {
    let clips = [along_x("walk", 2.0, 0.0, 1.0), along_x("run", 1.0, 10.0, 12.0), along_x("limp", 4.0, 20.0, 20.0)];
    let mut animated = Animated::new(clips);
    animated.player().blend([("walk", 2.0), ("run", 1.0), ("limp", 1.0)], 0.0).unwrap();
    // Half of the mean duration, which is 2.25 s.
    assert_about(animated.x_after(1.125), 0.5 * 0.5 + 0.25 * 11.0 + 0.25 * 20.0);
    animated.player().blend([("walk", 0.0), ("run", 3.0), ("limp", 0.0)], 9.0).unwrap();
    assert_about(animated.x_after(0.25), 11.5);
    assert_eq!(animated.player().current(), Some(1));

    animated.player().blend([("walk", 1.0), ("limp", 1.0)], 3.0).unwrap();
    assert_about(animated.x_after(1.5), 0.5 * 10.5 + 0.25 * 0.5 + 0.25 * 20.0);
    for weight in [0.0, -1.0, f32::NAN, f32::INFINITY] {
        assert!(animated.player().blend([("run", weight)], 0.0).is_err(), "{weight}");
    }
}

#[test]
fn a_mask_lets_a_layer_reach_a_branch_by_the_nearest_weight() {
    let mut world = World::new();
    let hips = world.spawn(Transform::IDENTITY).id();
    let [leg, chest] = [(); 2].map(|()| world.spawn((Transform::IDENTITY, ChildOf(hips))).id());
    let [arm, head] = [(); 2].map(|()| world.spawn((Transform::IDENTITY, ChildOf(chest))).id());
    let joints = [hips, leg, chest, arm, head];
    let hold = |name, targets: &[usize], x: f32| slide(name, targets, 1.0, x * Vec3::X, x * Vec3::X);
    let mut player =
        AnimationPlayer::new([hold("run", &[0, 1, 2, 3, 4], 1.0), hold("aim", &[0, 1, 3, 4], 5.0)], joints);
    player.play("run").unwrap();
    let aim = player.layer("aim").unwrap();
    (aim.mask, aim.fade_seconds) = (vec![(chest, 1.0), (head, 0.25)], 1.0);
    let player = world.spawn(player).id();
    let pose_after = |world: &mut World, seconds| {
        advance_animations(world, seconds);
        joints.map(|joint| world.get::<Transform>(joint).unwrap().translation.x)
    };
    assert_eq!(pose_after(&mut world, 0.5), [1.0, 1.0, 1.0, 3.0, 1.5]);
    assert_eq!(pose_after(&mut world, 2.0), [1.0, 1.0, 1.0, 5.0, 2.0]);
    world.get_mut::<AnimationPlayer>(player).unwrap().remove_layer("aim");
    assert_eq!(pose_after(&mut world, 0.0), [1.0; 5]);
}

#[test]
fn an_additive_layer_adds_its_change_since_its_start() {
    let clips = [turn("look", Vec3::Y, 1.0, 1.0), turn("nod", Vec3::X, 0.3, 1.1), along_x("kick", 1.0, 7.0, 9.0)];
    let mut animated = Animated::new(clips);
    animated.player().play("look").unwrap();
    for name in ["nod", "kick"] {
        let mut player = animated.player();
        let layer = player.layer(name).unwrap();
        (layer.additive, layer.weight) = (true, 0.5);
    }
    for seconds in [0.5, 1.0] {
        let pose = animated.after(seconds);
        assert!(pose.rotation.abs_diff_eq(Quat::from_rotation_y(1.0) * Quat::from_rotation_x(0.2), 1e-5));
        assert_about(pose.translation.x, REST.translation.x + 0.5);
    }
    assert!(!animated.is_written_after(0.0));
    animated.player().stop();
    assert_eq!(animated.after(0.1), REST);
}

#[test]
fn an_event_is_reported_once_each_time_that_it_is_passed() {
    let mut animated = Animated::new([along_x("walk", 1.0, 0.0, 1.0), along_x("run", 0.5, 0.0, 1.0)]);
    for (clip, time, name) in
        [(0, 0.0, "start"), (0, 0.75, "right"), (0, 0.25, "left"), (0, 1.0, "end"), (1, 0.25, "stamp")]
    {
        animated.player().add_event(clip, time, name).unwrap();
    }
    assert!(animated.player().add_event(0, 1.5, "late").is_err());
    let heard = |animated: &mut Animated, seconds| {
        animated.after(seconds);
        animated.player().events().iter().map(|event| &*event.name).collect::<Vec<_>>().join(" ")
    };
    animated.player().play("walk").unwrap();
    assert_eq!([0.25, 0.0, 0.25].map(|seconds| heard(&mut animated, seconds)), ["start left", "", ""]);
    assert_eq!(heard(&mut animated, 1.25), "right start end left right");
    animated.player().speed = -1.0;
    assert_eq!(heard(&mut animated, 0.625), "left");
    animated.player().seek(0.875);
    assert_eq!(heard(&mut animated, 0.0625), "");

    let mut player = animated.player();
    (player.speed, player.looping) = (1.0, false);
    assert_eq!([9.0, 9.0].map(|seconds| heard(&mut animated, seconds)), ["end", ""]);
    animated.player().blend([("walk", 1.0), ("run", 2.0)], 0.0).unwrap();
    assert_eq!(heard(&mut animated, 0.5), "stamp");
    animated.player().stop();
    assert_eq!(heard(&mut animated, 0.5), "");
}

#[test]
fn root_motion_moves_the_entity_through_loops_and_holds_the_joint_in_place() {
    // As Mixamo saves it: centimetres, with Z down. Each second goes 2 m forwards, rises 10 cm and turns a quarter.
    let armature = Transform::from_scale(Vec3::splat(0.01)).with_rotation(Quat::from_rotation_x(FRAC_PI_2));
    let stride = vec![Vec3::new(0.0, 0.0, -100.0), Vec3::new(0.0, 200.0, -110.0)];
    let quarter = vec![Quat::IDENTITY, Quat::from_rotation_z(-FRAC_PI_2)];
    let channels =
        [Channel::translation(0, Linear, [0.0, 1.0], stride), Channel::rotation(0, Linear, [0.0, 1.0], quarter)];
    let clips = [AnimationClip::new("walk", channels.map(Result::unwrap)), AnimationClip::new("idle", [])];
    let walk = |change: &dyn Fn(&mut AnimationPlayer), steps: &[f32]| {
        let mut world = World::new();
        let owner = world.spawn(Transform::IDENTITY).id();
        let armature = world.spawn((armature, ChildOf(owner))).id();
        let hips = world.spawn((Transform::IDENTITY, ChildOf(armature))).id();
        let mut player = AnimationPlayer::new(clips.clone(), [hips]);
        player.root_motion = Some(RootMotion::of(hips));
        player.play("walk").unwrap();
        change(&mut player);
        world.entity_mut(owner).insert(player);
        steps.iter().for_each(|&seconds| advance_animations(&mut world, seconds));
        let untaken = world.get_mut::<AnimationPlayer>(owner).unwrap().take_root_motion();
        [*world.get(owner).unwrap(), *world.get(hips).unwrap(), untaken]
    };
    let is_at = |transform: Transform, place: [f32; 3]| transform.translation.abs_diff_eq(place.into(), 1e-3);

    for steps in [&[2.5][..], &[0.1; 25]] {
        let [owner, hips, _] = walk(&|_| {}, steps);
        assert!(is_at(owner, [0.0, 0.0, 5.0]) && is_at(hips, [0.0, 0.0, -105.0]), "{owner:?} {hips:?}");
        let [owner, hips, _] = walk(&|player| player.root_motion.as_mut().unwrap().turns = true, steps);
        assert!(is_at(owner, [2.0, 0.0, 1.0]) && is_at(hips, [0.0, 0.0, -105.0]), "{owner:?} {hips:?}");
        assert!(owner.rotation.angle_between(Quat::from_rotation_y(1.25 * PI)) < 2e-3);
        assert!(hips.rotation.angle_between(Quat::IDENTITY) < 2e-3);
    }
    assert!(is_at(walk(&|player| player.speed = -1.0, &[0.5; 3])[0], [0.0, 0.0, -3.0]));
    assert!(is_at(walk(&|player| player.looping = false, &[0.7; 3])[0], [0.0, 0.0, 2.0]));
    // Half as far in each lap, of half the duration.
    assert!(is_at(walk(&|player| player.blend([(0, 1.0), (1, 1.0)], 0.0).unwrap(), &[0.25; 3])[0], [0.0, 0.0, 1.5]));
    let [owner, _, untaken] = walk(&|player| player.root_motion.as_mut().unwrap().moves_entity = false, &[0.75; 2]);
    assert!(is_at(owner, [0.0; 3]) && is_at(untaken, [0.0, 0.0, 3.0]));
}
