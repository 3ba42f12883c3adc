//! Ray-traced light for a Bevy game, on any GPU with Vulkan 1.3.
//!
//! Add [`SunlitPlugin`], and put [`SunlitCamera`] on a camera. Sunlit then draws the meshes that have a
//! `StandardMaterial`, and Bevy draws everything else into the same frame.
//!
//! ```no_run
//! use bevy::prelude::*;
//! use sunlit_bevy::prelude::*;
//!
//! App::new()
//!     .add_plugins((DefaultPlugins, SunlitPlugin))
//!     .add_systems(Startup, |mut commands: Commands| {
//!         commands.spawn((Camera3d::default(), SunlitCamera::default()));
//!     })
//!     .run();
//! ```

mod assets;
mod camera;
mod composite;
mod device;
mod frame;
mod handover;
mod plugin;
mod rays;
mod scene;
mod units;
mod warnings;

pub use camera::SunlitCamera;
pub use plugin::{SunlitPlugin, SunlitStatus};
pub use rays::{RayAnswer, SunlitRays};
pub use scene::effects::{ParticleImage, SunlitDecal};
pub use sunlit;

/// What a game needs. None of these names is in `bevy::prelude`.
pub mod prelude {
    pub use sunlit::{
        EmitterShape, FogNoise, FogVolume as SunlitFog, Layers as SunlitLayers, LifeCurve, LightMeter,
        Mode as SunlitMode, ParticleCollision, ParticleEmitter, ParticleShading, Quality as SunlitQuality,
        Ray as SunlitRay, RayHit as SunlitHit,
    };

    pub use crate::{ParticleImage, RayAnswer, SunlitCamera, SunlitDecal, SunlitPlugin, SunlitRays, SunlitStatus};
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/bevy.md")]
struct Manual;
