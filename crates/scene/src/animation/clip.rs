use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use glam::{Quat, Vec3};

use super::channel::{Channel, Keys};
use super::curve::Curve;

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

#[derive(PartialEq)]
struct Contents {
    name: String,
    duration: f32,
    /// In order, and beside `tracks`.
    targets: Vec<usize>,
    tracks: Vec<Track>,
}

/// All that a clip does to one target.
#[derive(Default, PartialEq)]
pub(super) struct Track {
    pub translation: Option<Curve<Vec3>>,
    pub rotation: Option<Curve<Quat>>,
    pub scale: Option<Curve<Vec3>>,
    pub morph_weights: Option<Curve<f32>>,
}

impl AnimationClip {
    /// A clip of these channels. Of two for the same property of the same target, the later is used.
    pub fn new(name: impl Into<String>, channels: impl IntoIterator<Item = Channel>) -> Self {
        let (mut tracks, mut duration): (BTreeMap<usize, Track>, f32) = (BTreeMap::new(), 0.0);
        for channel in channels {
            duration = duration.max(channel.end());
            let track = tracks.entry(channel.target).or_default();
            match channel.keys {
                Keys::Translation(curve) => track.translation = Some(curve),
                Keys::Rotation(curve) => track.rotation = Some(curve),
                Keys::Scale(curve) => track.scale = Some(curve),
                Keys::MorphWeights(curve) => track.morph_weights = Some(curve),
            }
        }
        let (targets, tracks) = tracks.into_iter().unzip();
        Self(Arc::new(Contents { name: name.into(), duration, targets, tracks }))
    }

    /// The name, which may be empty.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The time of its last key, in seconds. A clip starts at 0.
    pub fn duration(&self) -> f32 {
        self.0.duration
    }

    /// The targets that it moves, in order.
    pub fn targets(&self) -> &[usize] {
        &self.0.targets
    }

    pub(super) fn track(&self, target: usize) -> Option<&Track> {
        self.0.targets.binary_search(&target).ok().map(|index| &self.0.tracks[index])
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
