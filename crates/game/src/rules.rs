//! Winning and losing.

use sunlit::prelude::*;

use crate::Outcome;
use crate::guards::Guard;
use crate::level::{self, Gem};
use crate::player::Player;

const REACH: f32 = 1.2;
const SECONDS_TO_BE_CAUGHT: f32 = 1.5;
const SECONDS_TO_BE_FORGOTTEN: f32 = 4.0;

/// How far the heist has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// On the way to the gem.
    Breaking,
    /// On the way back.
    Escaping,
    /// Back at the hatch, with the gem.
    Won,
    /// Seen for too long.
    Caught,
}

/// The state of play.
#[derive(Resource)]
pub struct Heist {
    /// How far it has come.
    pub phase: Phase,
    /// From 0 to 1, at which the player is caught.
    pub alarm: f32,
    /// The light that reaches the player.
    pub lux: f32,
    hatch: Vec3,
}

impl Heist {
    pub(crate) fn new(hatch: Vec3) -> Self {
        Self { phase: Phase::Breaking, alarm: 0.0, lux: 0.0, hatch }
    }

    fn is_on(&self) -> bool {
        matches!(self.phase, Phase::Breaking | Phase::Escaping)
    }
}

pub fn is_playing(heist: Res<Heist>) -> bool {
    heist.is_on()
}

pub fn restart(world: &mut World) -> Outcome {
    if world.resource::<Input>().was_pressed(Key::R) {
        level::build(world)?;
    }
    Ok(())
}

pub fn judge(
    (mut time, mut heist): (ResMut<Time>, ResMut<Heist>),
    player: Single<&Transform, With<Player>>,
    mut gem: Single<&mut Transform, (With<Gem>, Without<Player>)>,
    guards: Query<&Guard>,
) {
    let is_seen = guards.iter().any(|guard| guard.sees_player);
    let rate = if is_seen { 1.0 / SECONDS_TO_BE_CAUGHT } else { -1.0 / SECONDS_TO_BE_FORGOTTEN };
    heist.alarm = (heist.alarm + rate * time.delta()).clamp(0.0, 1.0);
    let reaches = |place: Vec3| (place - player.translation).with_y(0.0).length() < REACH;
    heist.phase = match heist.phase {
        _ if heist.alarm == 1.0 => Phase::Caught,
        Phase::Breaking if reaches(gem.translation) => Phase::Escaping,
        Phase::Escaping if reaches(heist.hatch) => Phase::Won,
        phase => phase,
    };
    gem.rotate_y(time.delta());
    if heist.phase == Phase::Escaping {
        gem.translation = player.translation + 2.05 * Vec3::Y;
        gem.scale = Vec3::splat(0.5);
    }
    time.speed = if heist.is_on() { 1.0 } else { 0.0 };
}
