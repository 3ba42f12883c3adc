use glam::Vec3;
use sunlit_shaders::layout;

use crate::Error;

/// A rasterizer's distance fog: surfaces and particles are mixed with one colour, by their distance from the camera.
/// Unlike a [`Fog`](crate::Fog), it leaves the sky alone.
///
/// ```
/// # use sunlit::{Fade, Falloff, prelude::*};
/// let mut view = View::realtime();
/// view.settings.fade = Some(Fade::new([0.5, 0.6, 0.7], Falloff::Linear { start: 50.0, end: 200.0 }));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fade {
    /// The radiance that distant things fade to.
    pub color: Vec3,
    /// How far they fade at most, from 0 to 1, the default.
    pub strength: f32,
    /// How that follows the distance.
    pub falloff: Falloff,
}

/// How a [`Fade`] grows with a distance of `d` metres.
///
/// ```
/// # use sunlit::{Fade, Falloff};
/// let half_gone_at_80_m = Falloff::ExponentialSquared { density: 2f32.ln().sqrt() / 80.0 };
/// let fade = Fade::new([0.5, 0.6, 0.7], half_gone_at_80_m);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Falloff {
    /// Evenly between two distances.
    Linear {
        /// Where nothing has faded yet.
        start: f32,
        /// Where all has.
        end: f32,
    },
    /// As `1 - exp(-d * rate)`, with a rate for each channel.
    Exponential {
        /// The rate at which a thing's own light is lost.
        extinction: Vec3,
        /// The rate at which the fade's colour takes its place.
        inscattering: Vec3,
    },
    /// As `1 - exp(-(d * density)²)`.
    ExponentialSquared {
        /// Per metre.
        density: f32,
    },
}

impl Fade {
    /// At full strength.
    pub fn new(color: impl Into<Vec3>, falloff: Falloff) -> Self {
        Self { color: color.into(), strength: 1.0, falloff }
    }

    pub(crate) fn encode(self) -> Result<layout::Fade, Error> {
        let (falloff, start, [extinction, inscattering]) = match self.falloff {
            Falloff::Linear { start, end } => {
                (layout::FALLOFF_LINEAR, start, [Vec3::splat((end - start).recip().clamp(-1e12, 1e12)); 2])
            }
            Falloff::Exponential { extinction, inscattering } => {
                (layout::FALLOFF_EXPONENTIAL, 0.0, [extinction, inscattering])
            }
            Falloff::ExponentialSquared { density } => {
                (layout::FALLOFF_EXPONENTIAL_SQUARED, 0.0, [Vec3::splat(density); 2])
            }
        };
        let (color, strength) = (self.color, self.strength.clamp(0.0, 1.0));
        let vectors = [color, extinction, inscattering, Vec3::new(start, strength, 0.0)];
        if !vectors.iter().all(|vector| vector.abs().cmple(Vec3::splat(1e12)).all()) {
            return Err(Error::InvalidView("the fade needs a finite colour, strength and falloff".into()));
        }
        Ok(layout::Fade { color: color.max(Vec3::ZERO), strength, extinction, start, inscattering, falloff })
    }
}
