use bevy_ecs::entity::{Entity, EntityMapper, MapEntities};

use super::playback::Playback;

/// A clip that plays over the rest, from [`AnimationPlayer::layer`](crate::AnimationPlayer::layer).
///
/// It changes only the properties that its clip has, and leaves the others to what is below it.
///
/// ```
/// # use sunlit::{prelude::*, *};
/// fn aim(player: &mut AnimationPlayer, chest: Entity, is_aiming: bool) -> Result<(), AssetError> {
///     let layer = player.layer("Aim")?;
///     layer.mask = vec![(chest, 1.0)];
///     (layer.weight, layer.fade_seconds) = (f32::from(is_aiming), 0.2);
///     Ok(())
/// }
/// ```
#[derive(Clone, Debug)]
pub struct AnimationLayer {
    /// How much of it shows, from 0 to 1, which is the default.
    pub weight: f32,
    /// How long it takes to follow a change of `weight` from 0 to 1. A new layer fades in from 0. 0 by default.
    pub fade_seconds: f32,
    /// Weights for entities and their descendants, of which the nearest counts. All else gets 0, materials too.
    /// An empty mask, the default, lets everything through.
    pub mask: Vec<(Entity, f32)>,
    /// Adds how far the clip is from its own start, in place of replacing: for recoil, breathing and leaning.
    pub additive: bool,
    /// As for the player, whose own speed does not affect it.
    pub speed: f32,
    /// As for the player.
    pub looping: bool,
    pub(super) playback: Playback,
    shown_weight: f32,
}

impl AnimationLayer {
    pub(super) fn new(playback: Playback) -> Self {
        let (weight, fade_seconds, shown_weight) = (1.0, 0.0, 0.0);
        Self {
            weight,
            fade_seconds,
            mask: Vec::new(),
            additive: false,
            speed: 1.0,
            looping: true,
            playback,
            shown_weight,
        }
    }

    /// Plays it again from its start.
    pub fn restart(&mut self) {
        self.playback.time = None;
    }

    /// Jumps to a time in its clip. A non-finite time is ignored.
    pub fn seek(&mut self, seconds: f32) {
        if seconds.is_finite() {
            self.playback.time = Some(seconds);
        }
    }

    /// Where its clip is, from 0 to the duration.
    pub fn time(&self) -> f32 {
        self.playback.time_with(self.speed, self.looping)
    }

    pub(super) fn shown_weight(&self) -> f32 {
        self.shown_weight
    }

    pub(super) fn advance(&mut self, seconds: f32) {
        (self.playback.speed, self.playback.looping) = (self.speed, self.looping);
        self.playback.advance(seconds);
        let reach = if self.fade_seconds > 0.0 { seconds.abs() / self.fade_seconds } else { 1.0 };
        self.shown_weight = fraction(self.weight).clamp(self.shown_weight - reach, self.shown_weight + reach);
    }
}

impl MapEntities for AnimationLayer {
    fn map_entities<E: EntityMapper>(&mut self, mapper: &mut E) {
        for (entity, _) in &mut self.mask {
            *entity = mapper.get_mapped(*entity);
        }
    }
}

/// The weight that `mask` gives an entity. Its `lineage` is itself and then its ancestors.
pub(super) fn mask_weight(mask: &[(Entity, f32)], mut lineage: impl Iterator<Item = Entity>) -> f32 {
    if mask.is_empty() {
        return 1.0;
    }
    lineage
        .find_map(|entity| mask.iter().find(|(listed, _)| *listed == entity))
        .map_or(0.0, |&(_, weight)| fraction(weight))
}

/// NaN counts as 0.
fn fraction(weight: f32) -> f32 {
    if weight > 0.0 { weight.min(1.0) } else { 0.0 }
}
