//! Writes the players' poses into the world.

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemState;
use bevy_transform::components::Transform;

use super::clip::Sample;
use super::nodes::{RestPose, TrackSample};
use super::player::AnimationPlayer;
use super::property::NodeState;
use crate::watch::AssetId;
use crate::{Camera, Light, Materials, MorphWeights, Visibility};

type Animatable = (
    Option<&'static mut Transform>,
    Option<&'static mut MorphWeights>,
    Option<&'static mut Visibility>,
    Option<&'static mut Light>,
    Option<&'static mut Camera>,
    Option<&'static mut Materials>,
);
type Queries = (Query<'static, 'static, &'static mut AnimationPlayer>, Query<'static, 'static, Animatable>);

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
    let (mut players, query) = state.get_mut(world).expect("queries are always valid");
    let mut targets = Targets { query, to_hide: Vec::new() };
    for mut player in &mut players {
        if !(player.layers.is_empty() && player.rest_poses.is_empty() && player.materials.is_empty()) {
            player.advance(seconds);
            targets.pose(&mut player);
        }
    }
    let to_hide = targets.to_hide;
    hide(world, to_hide);
}

/// Undoes a player's pose, and leaves the player as it is.
pub(crate) fn return_to_rest(world: &mut World, player: &AnimationPlayer) {
    let mut stopped = player.clone();
    stopped.stop();
    let mut state = world.query::<Animatable>();
    let mut targets = Targets { query: state.query_mut(&mut *world), to_hide: Vec::new() };
    targets.pose(&mut stopped);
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
    /// Entities that have no `Visibility` yet, which a query cannot add.
    to_hide: Vec<Entity>,
}

impl Targets<'_, '_> {
    fn pose(&mut self, player: &mut AnimationPlayer) {
        let AnimationPlayer { clips, targets, layers, rest_poses, materials, .. } = player;
        let mut samples = Vec::new();
        for layer in layers.iter() {
            let clip = &clips[layer.clip];
            samples.push(Sample { clip, time: layer.time(clip.duration()), weight: layer.weight() });
        }

        let mut tracks = Vec::new();
        rest_poses.retain(|&target, rest| {
            tracks.clear();
            for &Sample { clip, time, weight } in &samples {
                tracks.push(TrackSample { track: clip.track(target), time, weight });
            }
            if let Some(&entity) = targets.get(target) {
                self.pose_entity(entity, rest, &tracks);
            }
            tracks.iter().any(|sample| sample.track.is_some())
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
