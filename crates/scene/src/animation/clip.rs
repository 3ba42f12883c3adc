use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use bevy_ecs::entity::Entity;
use glam::{Quat, Vec3, Vec4};

use super::channel::{Channel, Keys};
use super::curve::Curve;
use super::property::{MaterialProperty, NodeProperty};
use crate::watch::AssetId;
use crate::{Handle, Material};

/// A named motion, such as a walk, for an [`AnimationPlayer`](crate::AnimationPlayer). Clones share its keys.
///
/// ```
/// # use sunlit::{prelude::*, *};
/// let rise = Channel::translation(0, Interpolation::Linear, [0.0, 2.0], vec![Vec3::ZERO, Vec3::Y])?;
/// assert_eq!(AnimationClip::new("rise", [rise]).duration(), 2.0);
/// # Ok::<(), sunlit::Error>(())
/// ```
#[derive(Clone, PartialEq)]
pub struct AnimationClip(Arc<Contents>);

#[derive(Clone, PartialEq)]
struct Contents {
    name: String,
    duration: f32,
    /// In increasing order. Each has the track of the same index.
    targets: Vec<usize>,
    tracks: Vec<Track>,
    material_tracks: BTreeMap<AssetId, MaterialTrack>,
}

/// All that a clip does to one target.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Track {
    pub translation: Option<Curve<Vec3>>,
    pub rotation: Option<Curve<Quat>>,
    pub scale: Option<Curve<Vec3>>,
    morph_weights: Option<Curve<f32>>,
    pub properties: BTreeMap<NodeProperty, Curve<Vec4>>,
}

impl Track {
    pub fn property(&self, property: NodeProperty, time: f32) -> Option<Vec4> {
        Some(property.clamp(self.properties.get(&property)?.sample(time, 0)))
    }

    /// One more than the last morph weight that it drives.
    pub fn morph_weight_count(&self) -> usize {
        let mut count = self.morph_weights.as_ref().map_or(0, |curve| curve.width);
        for property in self.properties.keys() {
            if let NodeProperty::MorphWeight(index) = property {
                count = count.max(index + 1);
            }
        }
        count
    }

    pub fn morph_weight(&self, index: usize, time: f32) -> Option<f32> {
        if let Some(single) = self.property(NodeProperty::MorphWeight(index), time) {
            return Some(single.x);
        }
        self.morph_weights.as_ref().filter(|curve| index < curve.width).map(|curve| curve.sample(time, index))
    }
}

/// All that a clip does to one material.
#[derive(Clone, PartialEq)]
pub(super) struct MaterialTrack {
    pub material: Handle<Material>,
    pub curves: BTreeMap<MaterialProperty, Curve<Vec4>>,
}

/// How a clip combines with those before it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mixing {
    /// A property that it lacks counts as at rest.
    Replaces,
    /// A property that it lacks is left alone.
    Covers,
    /// It adds its difference from its own start.
    Adds,
}

/// A clip at one time, and how far it changes what the clips before it gave.
pub(super) struct Sample<'a> {
    pub clip: &'a AnimationClip,
    pub time: f32,
    pub weight: f32,
    pub mixing: Mixing,
    pub mask: &'a [(Entity, f32)],
}

impl AnimationClip {
    /// A clip of these channels. Of two for the same property of the same target, the later is used.
    pub fn new(name: impl Into<String>, channels: impl IntoIterator<Item = Channel>) -> Self {
        let mut tracks: BTreeMap<usize, Track> = BTreeMap::new();
        let mut material_tracks = BTreeMap::new();
        let mut duration = 0f32;
        for channel in channels {
            duration = duration.max(channel.end());
            let track = tracks.entry(channel.target);
            match channel.keys {
                Keys::Translation(curve) => track.or_default().translation = Some(curve),
                Keys::Rotation(curve) => track.or_default().rotation = Some(curve),
                Keys::Scale(curve) => track.or_default().scale = Some(curve),
                Keys::MorphWeights(curve) => track.or_default().morph_weights = Some(curve),
                Keys::Node(property, curve) => _ = track.or_default().properties.insert(property, curve),
                Keys::Material(material, property, curve) => {
                    let track = material_tracks.entry(AssetId::of(&material));
                    track.or_insert(MaterialTrack { material, curves: BTreeMap::new() }).curves.insert(property, curve);
                }
            }
        }
        let (targets, tracks) = tracks.into_iter().unzip();
        Self(Arc::new(Contents { name: name.into(), duration, targets, tracks, material_tracks }))
    }

    /// The name, which may be empty.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The time of its last key, in seconds. A clip starts at 0.
    pub fn duration(&self) -> f32 {
        self.0.duration
    }

    /// The targets that it drives, in order. Those whose materials alone it drives are not among them.
    pub fn targets(&self) -> &[usize] {
        &self.0.targets
    }

    pub(super) fn track(&self, target: usize) -> Option<&Track> {
        self.0.targets.binary_search(&target).ok().map(|index| &self.0.tracks[index])
    }

    pub(super) fn material_tracks(&self) -> &BTreeMap<AssetId, MaterialTrack> {
        &self.0.material_tracks
    }

    pub(crate) fn replace_materials(&mut self, replace: impl Fn(&Handle<Material>) -> Handle<Material>) {
        if self.0.material_tracks.is_empty() {
            return;
        }
        let tracks = &mut Arc::make_mut(&mut self.0).material_tracks;
        for mut track in std::mem::take(tracks).into_values() {
            track.material = replace(&track.material);
            tracks.insert(AssetId::of(&track.material), track);
        }
    }

    pub(crate) fn is_clone_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for AnimationClip {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "AnimationClip({:?}, {} s, {} targets)", self.name(), self.duration(), self.targets().len())
    }
}

/// Picks one of a player's clips. Wherever one is asked for, pass a `usize` or a `&str`.
///
/// ```
/// # use sunlit::{prelude::*, *};
/// assert_eq!(ClipId::from("walk"), ClipId::Name("walk"));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ClipId<'a> {
    /// Its place in the list, which for a glTF file is its index there.
    Index(usize),
    /// The first of this name.
    Name(&'a str),
}

impl From<usize> for ClipId<'_> {
    fn from(index: usize) -> Self {
        Self::Index(index)
    }
}

impl<'a> From<&'a str> for ClipId<'a> {
    fn from(name: &'a str) -> Self {
        Self::Name(name)
    }
}

impl fmt::Display for ClipId<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Index(index) => write!(formatter, "{index}"),
            Self::Name(name) => write!(formatter, "{name:?}"),
        }
    }
}
