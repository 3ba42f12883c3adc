use std::collections::BTreeMap;

use bevy_ecs::component::Component;
use bevy_ecs::entity::Entity;

use super::clip::{AnimationClip, ClipId};
use super::materials::AnimatedMaterials;
use super::nodes::RestPose;
use crate::AssetError;

/// Plays clips on a list of entities, when [`advance_animations`](crate::advance_animations) is called.
///
/// [`Model::spawn`](crate::Model::spawn) puts one on the root of a model that has clips. It starts stopped.
///
/// A property belongs to the game until a clip takes it over. What it holds at that moment is its rest value: clips
/// that lack the property blend with that, and it is put back once no clip drives the property.
///
/// ```
/// # use sunlit::{prelude::*, *};
/// # let mut world = World::new();
/// # let rise = Channel::translation(0, Interpolation::Linear, [0.0, 2.0], vec![Vec3::ZERO, Vec3::Y])?;
/// let lift = world.spawn(Transform::IDENTITY).id();
/// let mut player = AnimationPlayer::new([AnimationClip::new("rise", [rise])], [lift]);
/// player.play("rise")?;
/// world.spawn(player);
/// advance_animations(&mut world, 1.0);
/// assert_eq!(world.get::<Transform>(lift).unwrap().translation.y, 0.5);
/// # Ok::<(), sunlit::Error>(())
/// ```
#[derive(Component, Clone, Debug)]
pub struct AnimationPlayer {
    /// Seconds of the clip in each second. Below 0 it runs backwards. 1 by default.
    pub speed: f32,
    /// Whether the clip starts over at its end, or holds its last pose. True by default.
    pub looping: bool,
    /// Holds the clip and any cross-fade where they are. [`seek`](Self::seek) still works.
    pub paused: bool,
    pub(super) clips: Vec<AnimationClip>,
    #[entities]
    pub(super) targets: Vec<Entity>,
    /// Each is blended over all that come before it. The last is the current clip.
    pub(super) layers: Vec<Layer>,
    /// For each target that a layer drives, or did at the last posing.
    pub(super) rest_poses: BTreeMap<usize, RestPose>,
    pub(super) materials: AnimatedMaterials,
}

/// One playing of a clip.
#[derive(Clone, Debug)]
pub(super) struct Layer {
    pub clip: usize,
    /// `None` at the start, which is either end, as the speed decides.
    time: Option<f32>,
    /// The player's, when this was last its current clip.
    speed: f32,
    looping: bool,
    fade_seconds: f32,
    age: f32,
}

impl Layer {
    /// How far it has replaced the layers before it.
    pub fn weight(&self) -> f32 {
        if self.age >= self.fade_seconds { 1.0 } else { self.age / self.fade_seconds }
    }

    pub fn time(&self, duration: f32) -> f32 {
        match self.time {
            None if self.speed < 0.0 => duration,
            None => 0.0,
            Some(time) if self.looping && duration > 0.0 => time.rem_euclid(duration),
            Some(time) => time.clamp(0.0, duration),
        }
    }
}

impl AnimationPlayer {
    /// A stopped player. A [`Channel`](crate::Channel)'s target is an index into `targets`; one past them is ignored.
    pub fn new(clips: impl IntoIterator<Item = AnimationClip>, targets: impl IntoIterator<Item = Entity>) -> Self {
        Self {
            speed: 1.0,
            looping: true,
            paused: false,
            clips: clips.into_iter().collect(),
            targets: targets.into_iter().collect(),
            layers: Vec::new(),
            rest_poses: BTreeMap::new(),
            materials: AnimatedMaterials::default(),
        }
    }

    /// Cuts to the start of a clip, given by index or name. At a negative speed, that is its end.
    ///
    /// # Errors
    ///
    /// [`AssetError::NoSuchClip`], and then nothing changes.
    pub fn play<'a>(&mut self, clip: impl Into<ClipId<'a>>) -> Result<(), AssetError> {
        self.cross_fade(clip, 0.0)
    }

    /// Starts a clip, even the current one, and blends to it over `seconds` from whatever shows now.
    ///
    /// The clips that fade out keep running, with the speed and looping that they last had.
    ///
    /// # Errors
    ///
    /// As for [`play`](Self::play).
    pub fn cross_fade<'a>(&mut self, clip: impl Into<ClipId<'a>>, seconds: f32) -> Result<(), AssetError> {
        let clip = self.find(clip.into())?;
        let fade_seconds = if seconds.is_finite() { seconds } else { 0.0 };
        self.layers.retain(|layer| layer.weight() > 0.0);
        self.push(Layer { clip, time: None, speed: self.speed, looping: self.looping, fade_seconds, age: 0.0 });
        Ok(())
    }

    /// Cuts to the rest pose.
    pub fn stop(&mut self) {
        self.layers.clear();
    }

    /// Jumps to a time in the current clip, wrapped or clamped as `looping` says. A non-finite time is ignored.
    pub fn seek(&mut self, seconds: f32) {
        if let Some(layer) = self.layers.last_mut().filter(|_| seconds.is_finite()) {
            layer.time = Some(seconds);
        }
    }

    /// The index of the current clip, unless the player is stopped. In a cross-fade, it is the one that fades in.
    pub fn current(&self) -> Option<usize> {
        self.layers.last().map(|layer| layer.clip)
    }

    /// Where the current clip is, from 0 to its duration. 0 when stopped.
    pub fn time(&self) -> f32 {
        self.layers.last().map_or(0.0, |layer| {
            Layer { speed: self.speed, looping: self.looping, ..*layer }.time(self.clips[layer.clip].duration())
        })
    }

    /// Whether a clip that does not loop is at the end that it runs towards.
    pub fn is_finished(&self) -> bool {
        let end = |clip: usize| if self.speed < 0.0 { 0.0 } else { self.clips[clip].duration() };
        !self.looping && self.current().is_some_and(|clip| self.time() == end(clip))
    }

    /// The clips that it can play.
    pub fn clips(&self) -> &[AnimationClip] {
        &self.clips
    }

    /// The entities that it moves. For a spawned [`Model`](crate::Model), there is one for each node.
    pub fn targets(&self) -> &[Entity] {
        &self.targets
    }

    /// Continues with other clips and targets. Clips are matched by name, or else by index.
    pub(crate) fn retargeted(&self, clips: &[AnimationClip], targets: &[Entity]) -> Self {
        let mut player = Self::new(clips.iter().cloned(), targets.iter().copied());
        player.speed = self.speed;
        player.looping = self.looping;
        player.paused = self.paused;
        for layer in &self.layers {
            let name = self.clips[layer.clip].name();
            let is_in_place = clips.get(layer.clip).is_some_and(|clip| clip.name() == name);
            let by_name = clips.iter().position(|clip| !is_in_place && clip.name() == name);
            if let Some(clip) = by_name.or((layer.clip < clips.len()).then_some(layer.clip)) {
                player.push(Layer { clip, ..*layer });
            }
        }
        player
    }

    pub(super) fn advance(&mut self, seconds: f32) {
        if let Some(current) = self.layers.last_mut() {
            current.speed = self.speed;
            current.looping = self.looping;
        }
        if self.paused || !seconds.is_finite() || seconds == 0.0 {
            return;
        }
        for layer in &mut self.layers {
            let time = layer.time(self.clips[layer.clip].duration()) + layer.speed * seconds;
            if time.is_finite() {
                layer.time = Some(time);
            }
            layer.age += seconds.abs();
        }
        self.drop_covered_layers();
    }

    fn push(&mut self, layer: Layer) {
        for &target in self.clips[layer.clip].targets() {
            self.rest_poses.entry(target).or_default();
        }
        self.layers.push(layer);
        self.drop_covered_layers();
    }

    fn drop_covered_layers(&mut self) {
        let covered = self.layers.iter().rposition(|layer| layer.weight() >= 1.0).unwrap_or(0);
        self.layers.drain(..covered);
    }

    fn find(&self, wanted: ClipId<'_>) -> Result<usize, AssetError> {
        let found = match wanted {
            ClipId::Index(index) => (index < self.clips.len()).then_some(index),
            ClipId::Name(name) => self.clips.iter().position(|clip| clip.name() == name),
        };
        found.ok_or_else(|| AssetError::NoSuchClip {
            wanted: wanted.to_string(),
            offered: self.clips.iter().map(|clip| clip.name().to_owned()).collect(),
        })
    }
}
