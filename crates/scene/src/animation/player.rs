use std::collections::BTreeMap;

use bevy_ecs::component::Component;
use bevy_ecs::entity::Entity;
use bevy_transform::components::Transform;

use super::clip::{AnimationClip, ClipId};
use super::events::{AnimationEvent, collect_passed};
use super::layer::AnimationLayer;
use super::materials::AnimatedMaterials;
use super::nodes::RestPose;
use super::playback::{Fading, Part, Playback};
use super::root_motion::RootMotion;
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
    /// Has the clips move this player's entity, in place of one of its joints.
    #[entities]
    pub root_motion: Option<RootMotion>,
    pub(super) clips: Vec<AnimationClip>,
    #[entities]
    pub(super) targets: Vec<Entity>,
    /// Each is blended over all that come before it. The last is the current one, and has the player's speed and looping.
    pub(super) playing: Vec<Fading>,
    #[entities]
    pub(super) layers: Vec<AnimationLayer>,
    /// For each target that a clip drives, or did at the last posing.
    pub(super) rest_poses: BTreeMap<usize, RestPose>,
    pub(super) materials: AnimatedMaterials,
    pub(super) untaken_motion: Transform,
    added_events: Vec<AnimationEvent>,
    passed_events: Vec<AnimationEvent>,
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
            root_motion: None,
            playing: Vec::new(),
            layers: Vec::new(),
            untaken_motion: Transform::IDENTITY,
            added_events: Vec::new(),
            passed_events: Vec::new(),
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
        self.start(vec![Part { clip, weight: 1.0 }], seconds);
        Ok(())
    }

    /// Plays several clips at once, by weights that are divided by their sum. They stay in step: each is stretched to
    /// the weighted mean of their durations.
    ///
    /// While these clips are playing already, only their weights change, so call it on every frame. Otherwise it fades
    /// to them over `seconds`.
    ///
    /// # Errors
    ///
    /// As for [`play`](Self::play), and [`AssetError::Invalid`] if no weight is above 0, or one is below or not finite.
    pub fn blend<'a>(
        &mut self,
        clips: impl IntoIterator<Item = (impl Into<ClipId<'a>>, f32)>,
        seconds: f32,
    ) -> Result<(), AssetError> {
        let parts = clips.into_iter().map(|(clip, weight)| Ok(Part { clip: self.find(clip.into())?, weight }));
        let mut parts: Vec<Part> = parts.collect::<Result<_, AssetError>>()?;
        let total: f32 = parts.iter().map(|part| part.weight).sum();
        if !(total.is_normal() && parts.iter().all(|part| part.weight >= 0.0)) {
            return Err(AssetError::Invalid("a blend needs finite weights of 0 or more, and one above 0".into()));
        }
        parts.iter_mut().for_each(|part| part.weight /= total);
        let has_these = |current: &&mut Fading| {
            current.playback.parts.iter().map(|part| part.clip).eq(parts.iter().map(|part| part.clip))
        };
        match self.playing.last_mut().filter(has_these) {
            Some(current) => current.playback = current.playback.with_parts(parts, &self.clips),
            None => self.start(parts, seconds),
        }
        Ok(())
    }

    /// The layer that plays this clip over the rest. If there is none yet, one is started above all others.
    ///
    /// # Errors
    ///
    /// As for [`play`](Self::play).
    pub fn layer<'a>(&mut self, clip: impl Into<ClipId<'a>>) -> Result<&mut AnimationLayer, AssetError> {
        let clip = self.find(clip.into())?;
        let index = self.layers.iter().position(|layer| layer.playback.leader() == clip).unwrap_or_else(|| {
            self.layers.push(AnimationLayer::new(Playback::new(vec![Part { clip, weight: 1.0 }], &self.clips)));
            self.layers.len() - 1
        });
        self.take_over(clip);
        Ok(&mut self.layers[index])
    }

    /// Ends the layer of this clip, if there is one.
    pub fn remove_layer<'a>(&mut self, clip: impl Into<ClipId<'a>>) {
        let clip = self.find(clip.into()).ok();
        self.layers.retain(|layer| Some(layer.playback.leader()) != clip);
    }

    /// Has [`events`](Self::events) report `name` whenever a clip passes this time.
    ///
    /// # Errors
    ///
    /// As for [`play`](Self::play), and [`AssetError::Invalid`] if the time is outside the clip.
    pub fn add_event<'a>(&mut self, clip: impl Into<ClipId<'a>>, time: f32, name: &str) -> Result<(), AssetError> {
        let clip = self.find(clip.into())?;
        let duration = self.clips[clip].duration();
        if !(0.0..=duration).contains(&time) {
            return Err(AssetError::Invalid(format!("the event {name:?} is at {time} s, in a clip of {duration} s")));
        }
        self.added_events.push(AnimationEvent { name: name.into(), clip, time });
        Ok(())
    }

    /// Those that the last [`advance_animations`](crate::advance_animations) passed, in the [`current`](Self::current)
    /// clip and in the layers that show. A [`seek`](Self::seek) passes none.
    pub fn events(&self) -> &[AnimationEvent] {
        &self.passed_events
    }

    /// The motion since the last call, in this entity's own space, unless [`RootMotion::moves_entity`] has applied it.
    pub fn take_root_motion(&mut self) -> Transform {
        std::mem::take(&mut self.untaken_motion)
    }

    /// Cuts to the rest pose, and ends all layers.
    pub fn stop(&mut self) {
        self.playing.clear();
        self.layers.clear();
    }

    /// Jumps to a time in the current clip, wrapped or clamped as `looping` says. A non-finite time is ignored.
    pub fn seek(&mut self, seconds: f32) {
        if let Some(current) = self.playing.last_mut().filter(|_| seconds.is_finite()) {
            current.playback.time = Some(seconds);
        }
    }

    /// The index of the current clip, unless the player is stopped. In a cross-fade, it is the one that fades in, and
    /// in a blend the one with the most weight.
    pub fn current(&self) -> Option<usize> {
        self.playing.last().map(|current| current.playback.leader())
    }

    /// Where the current clip is, from 0 to its duration. 0 when stopped.
    pub fn time(&self) -> f32 {
        self.playing.last().map_or(0.0, |current| current.playback.time_with(self.speed, self.looping))
    }

    /// Whether a clip that does not loop is at the end that it runs towards.
    pub fn is_finished(&self) -> bool {
        let end = |current: &Fading| if self.speed < 0.0 { 0.0 } else { current.playback.duration };
        !self.looping && self.playing.last().is_some_and(|current| self.time() == end(current))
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
        let matching = |old: usize| {
            let name = self.clips[old].name();
            let is_in_place = clips.get(old).is_some_and(|clip| clip.name() == name);
            let by_name = clips.iter().position(|clip| !is_in_place && clip.name() == name);
            by_name.or((old < clips.len()).then_some(old))
        };
        let continued = |old: &Playback| {
            let parts = old.parts.iter().map(|part| Some(Part { clip: matching(part.clip)?, ..*part }));
            Some(Playback { time: old.time, ..old.with_parts(parts.collect::<Option<_>>()?, clips) })
        };
        let mut player = Self::new(clips.iter().cloned(), targets.iter().copied());
        (player.speed, player.looping, player.paused) = (self.speed, self.looping, self.paused);
        (player.root_motion, player.untaken_motion) = (self.root_motion, self.untaken_motion);
        for event in &self.added_events {
            player.added_events.extend(matching(event.clip).map(|clip| AnimationEvent { clip, ..event.clone() }));
        }
        for fading in &self.playing {
            if let Some(playback) = continued(&fading.playback) {
                player.push(Fading { playback, ..*fading });
            }
        }
        for mut layer in self.layers.iter().cloned() {
            if let Some(playback) = continued(&layer.playback) {
                player.take_over(playback.leader());
                layer.playback = playback;
                player.layers.push(layer);
            }
        }
        player
    }

    /// Whether it has nothing to play, and nothing to put back.
    pub(super) fn is_idle(&self) -> bool {
        let plays = !self.playing.is_empty() || !self.layers.is_empty();
        !plays && self.rest_poses.is_empty() && self.materials.is_empty() && self.passed_events.is_empty()
    }

    pub(super) fn advance(&mut self, seconds: f32) {
        let seconds = if self.paused || !seconds.is_finite() { 0.0 } else { seconds };
        if let Some(current) = self.playing.last_mut() {
            (current.playback.speed, current.playback.looping) = (self.speed, self.looping);
        }
        for fading in &mut self.playing {
            fading.playback.advance(seconds);
            fading.age += seconds.abs();
        }
        self.drop_covered();
        self.layers.iter_mut().for_each(|layer| layer.advance(seconds));

        self.passed_events.clear();
        let layers = self.layers.iter().filter(|layer| layer.shown_weight() > 0.0).map(|layer| &layer.playback);
        for playback in self.playing.last().map(|current| &current.playback).into_iter().chain(layers) {
            collect_passed(playback, &self.clips, &self.added_events, &mut self.passed_events);
        }
    }

    fn start(&mut self, parts: Vec<Part>, seconds: f32) {
        let playback = Playback { speed: self.speed, looping: self.looping, ..Playback::new(parts, &self.clips) };
        self.playing.retain(|fading| fading.weight() > 0.0);
        self.push(Fading { playback, fade_seconds: if seconds.is_finite() { seconds } else { 0.0 }, age: 0.0 });
    }

    fn push(&mut self, fading: Fading) {
        fading.playback.parts.iter().for_each(|part| self.take_over(part.clip));
        self.playing.push(fading);
        self.drop_covered();
    }

    fn take_over(&mut self, clip: usize) {
        for &target in self.clips[clip].targets() {
            self.rest_poses.entry(target).or_default();
        }
    }

    fn drop_covered(&mut self) {
        let covered = self.playing.iter().rposition(|fading| fading.weight() >= 1.0).unwrap_or(0);
        self.playing.drain(..covered);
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
