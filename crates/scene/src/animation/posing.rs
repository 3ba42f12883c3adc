//! Writes the players' poses into the world.

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemState;
use bevy_transform::components::Transform;
use glam::{Quat, Vec3};

use super::clip::Track;
use super::curve::{Curve, Value};
use super::player::{AnimationPlayer, Layer};
use crate::MorphWeights;

type Posable = (Option<&'static mut Transform>, Option<&'static mut MorphWeights>);
type Queries = (Query<'static, 'static, &'static mut AnimationPlayer>, Query<'static, 'static, Posable>);

/// What a target's properties held when clips took them over. One that no clip drives has none.
#[derive(Clone, Debug, Default)]
pub(super) struct Rest {
    translation: Option<Vec3>,
    rotation: Option<Quat>,
    scale: Option<Vec3>,
    morph_weights: Vec<Option<f32>>,
}

/// What one layer asks of one target.
struct Demand<'a> {
    track: Option<&'a Track>,
    time: f32,
    share: f32,
}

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
    let (mut players, mut posables) = state.get_mut(world).expect("queries are always valid");
    for mut player in &mut players {
        if !(player.layers.is_empty() && player.rests.is_empty()) {
            player.advance(seconds);
            pose(&mut player, &mut posables);
        }
    }
}

/// Undoes a player's pose, and leaves the player as it is.
pub(crate) fn return_to_rest(world: &mut World, player: &AnimationPlayer) {
    let mut stopped = player.clone();
    stopped.stop();
    pose(&mut stopped, &mut world.query::<Posable>().query_mut(world));
}

fn pose(player: &mut AnimationPlayer, posables: &mut Query<'_, '_, Posable>) {
    let AnimationPlayer { clips, targets, layers, rests, .. } = player;
    let demand =
        |layer: &Layer| Demand { track: None, time: layer.time(clips[layer.clip].duration()), share: layer.share() };
    let mut demands: Vec<Demand<'_>> = layers.iter().map(demand).collect();
    rests.retain(|&target, rest| {
        for (demand, layer) in demands.iter_mut().zip(layers.iter()) {
            demand.track = clips[layer.clip].track(target);
        }
        if let Some((transform, weights)) = targets.get(target).and_then(|&entity| posables.get_mut(entity).ok()) {
            transform.into_iter().for_each(|transform| pose_transform(transform, rest, &demands));
            weights.into_iter().for_each(|weights| pose_weights(weights, &mut rest.morph_weights, &demands));
        }
        demands.iter().any(|demand| demand.track.is_some())
    });
}

fn pose_transform(mut transform: Mut<'_, Transform>, rest: &mut Rest, demands: &[Demand<'_>]) {
    let Transform { translation, rotation, scale } = *transform;
    transform.set_if_neq(Transform {
        translation: blend(translation, &mut rest.translation, demands, 0, |track| &track.translation),
        rotation: blend(rotation, &mut rest.rotation, demands, 0, |track| &track.rotation),
        scale: blend(scale, &mut rest.scale, demands, 0, |track| &track.scale),
    });
}

fn pose_weights(mut weights: Mut<'_, MorphWeights>, rests: &mut Vec<Option<f32>>, demands: &[Demand<'_>]) {
    let widths = demands.iter().filter_map(|demand| Some(demand.track?.morph_weights.as_ref()?.width));
    rests.resize(widths.fold(rests.len(), usize::max), None);
    for (column, rest) in rests.iter_mut().enumerate() {
        let current = weights.0.get(column).copied().unwrap_or(0.0);
        let posed = blend(current, rest, demands, column, |track| &track.morph_weights);
        if posed.to_bits() != current.to_bits() {
            let length = weights.0.len().max(column + 1);
            weights.0.resize(length, 0.0);
            weights.0[column] = posed;
        }
    }
}

/// One property's value. It takes `current` as the rest value when driving starts, and gives that back when it ends.
fn blend<T: Value>(
    current: T,
    rest: &mut Option<T>,
    demands: &[Demand<'_>],
    column: usize,
    property: impl Fn(&Track) -> &Option<Curve<T>>,
) -> T {
    let rest_value = rest.take().unwrap_or(current);
    demands.iter().fold(rest_value, |so_far, demand| {
        let curve = demand.track.and_then(|track| property(track).as_ref()).filter(|curve| column < curve.width);
        if curve.is_some() {
            *rest = Some(rest_value);
        }
        so_far.blend(curve.map_or(rest_value, |curve| curve.sample(demand.time, column)), demand.share)
    })
}
