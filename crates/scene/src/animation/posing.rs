//! Writes the players' poses into the world.

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemState;
use bevy_transform::components::Transform;
use glam::Affine3A;

use super::clip::{Mixing, Sample};
use super::layer::mask_weight;
use super::nodes::{RestPose, TrackSample};
use super::player::AnimationPlayer;
use super::property::NodeState;
use super::root_motion::RootJoint;
use crate::watch::AssetId;
use crate::{Camera, Light, Materials, MorphWeights, Visibility};

/// Ends the walk up a hierarchy that has a cycle.
const MAX_DEPTH: usize = 256;

type Animatable = (
    Option<&'static mut Transform>,
    Option<&'static mut MorphWeights>,
    Option<&'static mut Visibility>,
    Option<&'static mut Light>,
    Option<&'static mut Camera>,
    Option<&'static mut Materials>,
);
type Parents = Query<'static, 'static, &'static ChildOf>;
type Players = Query<'static, 'static, (Entity, &'static mut AnimationPlayer)>;
type Queries = (Players, Query<'static, 'static, Animatable>, Parents);

/// Moves every [`AnimationPlayer`] on by `seconds`, and poses its targets. Call it once a frame, before drawing.
///
/// With 0 seconds, or a number that is not finite, it only poses them. A value that is already right is not written,
/// so a picture of paused or finished players keeps converging. Targets that are gone are passed over.
///
/// ```
/// # use sunlit::{prelude::*, *};
/// # let mut world = World::new();
/// sunlit::advance_animations(&mut world, 1.0 / 60.0);
/// ```
pub fn advance_animations(world: &mut World, seconds: f32) {
    let mut state: SystemState<Queries> = SystemState::new(world);
    let (mut players, query, parents) = state.get_mut(world).expect("queries are always valid");
    let mut targets = Targets { query, parents, to_hide: Vec::new() };
    for (entity, mut player) in &mut players {
        if !player.is_idle() {
            player.advance(seconds);
            let root = targets.root_joint(entity, &player);
            targets.pose(&mut player, root.as_ref());
            if let Some(root) = root {
                targets.carry(entity, &mut player, &root);
            }
        }
    }
    let to_hide = targets.to_hide;
    hide(world, to_hide);
}

/// Writes the pose of this entity's player, if it has one, without a step in time.
pub(crate) fn pose_again(world: &mut World, entity: Entity) {
    if world.get::<AnimationPlayer>(entity).is_none_or(AnimationPlayer::is_idle) {
        return;
    }
    let mut state: SystemState<Queries> = SystemState::new(world);
    let (mut players, query, parents) = state.get_mut(world).expect("queries are always valid");
    let Ok((_, mut player)) = players.get_mut(entity) else { return };
    let mut targets = Targets { query, parents, to_hide: Vec::new() };
    let root = targets.root_joint(entity, &player);
    targets.pose(&mut player, root.as_ref());
    let to_hide = targets.to_hide;
    hide(world, to_hide);
}

/// Undoes a player's pose, and leaves the player as it is.
pub(crate) fn return_to_rest(world: &mut World, player: &AnimationPlayer) {
    let mut stopped = player.clone();
    stopped.stop();
    let mut state: SystemState<Queries> = SystemState::new(world);
    let (_, query, parents) = state.get_mut(world).expect("queries are always valid");
    let mut targets = Targets { query, parents, to_hide: Vec::new() };
    targets.pose(&mut stopped, None);
    let to_hide = targets.to_hide;
    hide(world, to_hide);
}

fn hide(world: &mut World, entities: Vec<Entity>) {
    for entity in entities {
        world.entity_mut(entity).insert(Visibility::Hidden);
    }
}

struct Targets<'world, 'state> {
    query: Query<'world, 'state, Animatable>,
    parents: Query<'world, 'state, &'static ChildOf>,
    /// Entities that have no `Visibility` yet, which a query cannot add.
    to_hide: Vec<Entity>,
}

impl Targets<'_, '_> {
    /// `entity`, and then its ancestors.
    fn lineage(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        std::iter::successors(Some(entity), |&child| self.parents.get(child).ok().map(ChildOf::parent)).take(MAX_DEPTH)
    }

    fn transform_of(&self, entity: Entity) -> Transform {
        self.query.get(entity).ok().and_then(|(transform, ..)| transform.copied()).unwrap_or_default()
    }

    fn root_joint(&self, owner: Entity, player: &AnimationPlayer) -> Option<RootJoint> {
        let motion = player.root_motion.filter(|motion| motion.joint != owner)?;
        let between = self.lineage(motion.joint).skip(1).take_while(|&ancestor| ancestor != owner);
        let player_from_parent =
            between.fold(Affine3A::IDENTITY, |below, ancestor| self.transform_of(ancestor).compute_affine() * below);
        Some(RootJoint {
            target: player.targets.iter().position(|&target| target == motion.joint)?,
            player_from_parent: Some(player_from_parent).filter(|affine| affine.matrix3.determinant().is_normal())?,
            translation: self.transform_of(motion.joint).translation,
            turns: motion.turns,
        })
    }

    /// Moves the player's entity by the last step's root motion, or keeps that for the game.
    fn carry(&mut self, owner: Entity, player: &mut AnimationPlayer, root: &RootJoint) {
        if player.playing.iter().all(|fading| fading.playback.travel.is_none_or(|travel| travel.from == travel.to)) {
            return;
        }
        let step = root.step(&player.playing, &player.clips);
        let moved = |from: Transform| (from * step).with_rotation((from.rotation * step.rotation).normalize());
        if !player.root_motion.is_some_and(|motion| motion.moves_entity) {
            player.untaken_motion = moved(player.untaken_motion);
        } else if let Ok((Some(mut transform), ..)) = self.query.get_mut(owner) {
            transform.set_if_neq(moved(*transform));
        }
    }

    fn pose(&mut self, player: &mut AnimationPlayer, root: Option<&RootJoint>) {
        let AnimationPlayer { clips, targets, playing, layers, rest_poses, materials, .. } = player;
        let mut samples = Vec::new();
        for fading in playing.iter() {
            for share in fading.shares() {
                let clip = &clips[share.clip];
                let time = fading.playback.stretched(fading.playback.time(), clip.duration());
                samples.push(Sample { clip, time, weight: share.weight, mixing: Mixing::Replaces, mask: &[] });
            }
        }
        for layer in layers.iter() {
            samples.push(Sample {
                clip: &clips[layer.playback.leader()],
                time: layer.time(),
                weight: layer.shown_weight(),
                mixing: if layer.additive { Mixing::Adds } else { Mixing::Covers },
                mask: &layer.mask,
            });
        }

        let mut tracks = Vec::new();
        rest_poses.retain(|&target, rest| {
            let Some(&entity) = targets.get(target) else { return false };
            let root = root.filter(|root| root.target == target);
            tracks.clear();
            for &Sample { clip, time, weight, mixing, mask } in &samples {
                let weight = weight * mask_weight(mask, self.lineage(entity));
                // What a layer does not reach stays the game's.
                let track = clip.track(target).filter(|_| mixing == Mixing::Replaces || weight > 0.0);
                let correction = root.zip(track).map(|(root, track)| root.correction(track, time));
                tracks.push(TrackSample { track, time, weight, mixing, correction });
            }
            self.pose_entity(entity, rest, &tracks);
            samples.iter().any(|sample| sample.clip.track(target).is_some())
        });

        let swaps = materials.pose(&samples);
        if swaps.is_empty() {
            return;
        }
        for &entity in targets.iter() {
            let Ok((.., Some(mut materials))) = self.query.get_mut(entity) else { continue };
            for geometry in 0..materials.0.len() {
                if let Some((_, new)) = swaps.get(&AssetId::of(&materials.0[geometry])) {
                    materials.0[geometry] = new.clone();
                }
            }
        }
    }

    fn pose_entity(&mut self, entity: Entity, rest: &mut RestPose, samples: &[TrackSample<'_>]) {
        let Ok((transform, weights, visibility, light, camera, _)) = self.query.get_mut(entity) else { return };
        if let Some(transform) = transform {
            rest.pose_transform(transform, samples);
        }
        if let Some(weights) = weights {
            rest.pose_weights(weights, samples);
        }

        let mut state = NodeState {
            visible: if visibility.as_deref() == Some(&Visibility::Hidden) { 0.0 } else { 1.0 },
            light: light.as_deref().copied(),
            camera: camera.as_deref().copied(),
        };
        rest.pose_properties(&mut state, samples);
        let posed_visibility = if state.visible >= 0.5 { Visibility::Visible } else { Visibility::Hidden };
        match visibility {
            Some(mut visibility) => _ = visibility.set_if_neq(posed_visibility),
            None if posed_visibility == Visibility::Hidden => self.to_hide.push(entity),
            None => {}
        }
        if let Some((mut light, posed)) = light.zip(state.light) {
            light.set_if_neq(posed);
        }
        if let Some((mut camera, posed)) = camera.zip(state.camera) {
            camera.set_if_neq(posed);
        }
    }
}
