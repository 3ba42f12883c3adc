//! Bevy's light is in lux and nits. Sunlit gets it scaled so that 1 is white, which is what its presets assume.

use bevy::camera::Exposure;
use bevy::prelude::*;

/// Sunlit's radiance for one nit.
pub fn per_nit() -> f32 {
    Exposure::default().exposure()
}

pub fn linear(color: impl Into<LinearRgba>) -> Vec3 {
    color.into().to_vec3()
}
