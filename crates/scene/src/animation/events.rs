use std::sync::Arc;

use super::clip::AnimationClip;
use super::playback::Playback;

/// A named moment of a clip, such as a footstep. See [`AnimationPlayer::add_event`](crate::AnimationPlayer::add_event).
///
/// ```
/// # use sunlit::prelude::*;
/// fn count_steps(players: Query<&AnimationPlayer>, mut steps: Local<usize>) {
///     *steps += players.iter().flat_map(AnimationPlayer::events).filter(|event| &*event.name == "step").count();
/// }
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct AnimationEvent {
    /// What it was called.
    pub name: Arc<str>,
    /// The index of its clip.
    pub clip: usize,
    /// In seconds from the start of that clip.
    pub time: f32,
}

/// Adds those of `events` that the leader of `playback` passed in its last step, in that order.
pub(super) fn collect_passed(
    playback: &Playback,
    clips: &[AnimationClip],
    events: &[AnimationEvent],
    passed: &mut Vec<AnimationEvent>,
) {
    let leader = playback.leader();
    let Some(travel) = playback.travel_in(&clips[leader]) else { return };
    let duration = clips[leader].duration();
    let lap_at = |time: f32| if playback.loops() && duration > 0.0 { (time / duration).floor() as i32 } else { 0 };
    let (early, late) = (travel.from.min(travel.to), travel.from.max(travel.to));
    // An event at the very end belongs to the lap before.
    let first_lap = lap_at(early) - i32::from(playback.loops() && duration > 0.0);
    let mut found: Vec<(f32, &AnimationEvent)> = Vec::new();
    for event in events.iter().filter(|event| event.clip == leader) {
        for lap in first_lap..=lap_at(late) {
            let moment = lap as f32 * duration + event.time.min(duration);
            if (early..=late).contains(&moment) && (moment != travel.from || (travel.is_first && lap == 0)) {
                found.push(((moment - travel.from).abs(), event));
            }
        }
    }
    found.sort_by(|first, second| first.0.total_cmp(&second.0));
    passed.extend(found.into_iter().map(|(_, event)| event.clone()));
}
