use bevy_ecs::component::Component;
use bevy_transform::components::Transform;
use glam::Vec3;

use crate::removals::report_removal;

/// Fog that is lit and shadowed as surfaces are, and that casts shadows itself. Volumes that overlap add up.
///
/// ```
/// # use sunlit::{FogNoise, FogVolume, prelude::*};
/// # let mut world = World::new();
/// world.spawn(FogVolume::height(0.03, 4.0).with_noise(FogNoise::default()));
/// world.spawn((FogVolume::sphere(0.8).with_color([0.4, 0.9, 0.3]), Transform::from_scale(Vec3::splat(2.0))));
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(on_remove = report_removal, summary_tick)]
#[require(Transform)]
#[non_exhaustive]
pub struct FogVolume {
    /// What it fills.
    pub shape: FogShape,
    /// The fraction of light that it stops in each metre, whatever the entity's scale. At 0.02 one sees about 150 m.
    pub density: f32,
    /// The fraction of that light which it scatters and does not absorb.
    pub color: Vec3,
    /// From -1, which scatters light back, through 0, to 1, which makes a halo around each light.
    pub anisotropy: f32,
    /// A box or a sphere thins out over this fraction of the way from its surface to its centre.
    pub edge_fade: f32,
    /// Thins it in drifting patches.
    pub noise: Option<FogNoise>,
}

/// What a [`FogVolume`] fills.
///
/// ```
/// # use sunlit::{FogShape, FogVolume};
/// assert_eq!(FogVolume::cuboid(0.1).shape, FogShape::Box);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum FogShape {
    /// The entity's cube from -1 to 1.
    Box,
    /// The entity's sphere of radius 1.
    Sphere,
    /// All below the entity's height, and ever less above it. The entity's rotation and scale are ignored.
    Height {
        /// The density halves with every rise of this many metres.
        half_height: f32,
    },
}

/// Patches in a [`FogVolume`], which drift with the view's `time`.
///
/// ```
/// # use sunlit::FogNoise;
/// let wisps = FogNoise::new(1.0, 1.5).with_velocity([0.0, 0.3, 0.0]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FogNoise {
    /// How much of the density the thinnest patches lose, from 0 to 1. On average, half of that is lost.
    pub strength: f32,
    /// About the width of a patch, in metres.
    pub size: f32,
    /// In metres a second.
    pub velocity: Vec3,
}

impl FogVolume {
    /// A box of this [`density`](Self::density).
    pub fn cuboid(density: f32) -> Self {
        Self { shape: FogShape::Box, density, color: Vec3::splat(0.9), anisotropy: 0.0, edge_fade: 0.0, noise: None }
    }

    /// A ball of this [`density`](Self::density).
    pub fn sphere(density: f32) -> Self {
        Self { shape: FogShape::Sphere, ..Self::cuboid(density) }
    }

    /// Ground fog of this [`density`](Self::density), which halves with every `half_height` metres above the entity.
    pub fn height(density: f32, half_height: f32) -> Self {
        Self { shape: FogShape::Height { half_height }, ..Self::cuboid(density) }
    }

    /// Sets [`color`](Self::color).
    pub fn with_color(self, color: impl Into<Vec3>) -> Self {
        Self { color: color.into(), ..self }
    }

    /// Sets [`anisotropy`](Self::anisotropy).
    pub fn with_anisotropy(self, anisotropy: f32) -> Self {
        Self { anisotropy, ..self }
    }

    /// Sets [`edge_fade`](Self::edge_fade).
    pub fn with_edge_fade(self, edge_fade: f32) -> Self {
        Self { edge_fade, ..self }
    }

    /// Sets [`noise`](Self::noise).
    pub fn with_noise(self, noise: FogNoise) -> Self {
        Self { noise: Some(noise), ..self }
    }
}

impl FogNoise {
    /// With the default drift.
    pub fn new(strength: f32, size: f32) -> Self {
        Self { strength, size, ..Self::default() }
    }

    /// Sets [`velocity`](Self::velocity).
    pub fn with_velocity(self, velocity: impl Into<Vec3>) -> Self {
        Self { velocity: velocity.into(), ..self }
    }
}

impl Default for FogNoise {
    fn default() -> Self {
        Self { strength: 0.8, size: 3.0, velocity: Vec3::new(0.4, 0.05, 0.15) }
    }
}
