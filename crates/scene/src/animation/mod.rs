//! Keyframed clips, and the player that poses entities with them.

mod channel;
mod clip;
mod curve;
mod events;
mod layer;
mod materials;
mod nodes;
mod playback;
mod player;
mod posing;
mod property;
mod root_motion;
#[cfg(test)]
mod tests;

pub use channel::Channel;
pub use clip::{AnimationClip, ClipId};
pub use curve::Interpolation;
pub use events::AnimationEvent;
pub use layer::AnimationLayer;
pub use player::AnimationPlayer;
pub use posing::advance_animations;
pub(crate) use posing::{pose_again, return_to_rest};
pub use property::{MaterialProperty, NodeProperty, PropertyKeys};
pub use root_motion::RootMotion;
