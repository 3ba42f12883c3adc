use std::f32::consts::TAU;

use glam::{Quat, Vec2, Vec3};

/// A sky for any hour, whose sun may move on any frame. At night it has a moon and stars.
///
/// ```
/// # use sunlit::{prelude::*, *};
/// # let mut world = World::new();
/// world.insert_resource(Environment::Sky(Sky::with_sun([1.0, 0.15, 0.0]).with_sun_size(0.02)));
/// world.insert_resource(Environment::Sky(Sky::at_hour(22.0).with_clouds(0.4)));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sky {
    /// Points at the sun. A low sun is dimmer and redder.
    pub to_sun: Vec3,
    /// The sun's illuminance above the atmosphere, in lux. The sky scales with it.
    ///
    /// The default of 10 suits emissive factors near 1. The real sun gives about 128,000.
    pub illuminance: f32,
    /// The sun's angular radius in radians.
    pub sun_size: f32,
    /// Points at the moon, whose phase follows from where the sun is. By default it is nearly opposite, and so full.
    pub to_moon: Option<Vec3>,
    /// The full moon's illuminance, as a fraction of the sun's. The default of 0.002 is a thousand times the real one,
    /// so that a night can be played in. At 0 there is no moon.
    pub moonlight: f32,
    /// The moon's angular radius in radians.
    pub moon_size: f32,
    /// Multiplies the brightness of the stars. At 0 there are none.
    pub stars: f32,
    /// None by default.
    pub clouds: Clouds,
}

/// A layer of clouds, which shade the ground from every directional light, and drift with the view's `time`.
///
/// ```
/// # use sunlit::prelude::*;
/// let mut stormy = Sky::default().with_clouds(0.85);
/// stormy.clouds.velocity = Vec2::new(40.0, 0.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Clouds {
    /// The fraction of the sky that they hide, from 0 to 1.
    pub cover: f32,
    /// Their height in world space, in metres.
    pub altitude: f32,
    /// About the width of one, in metres.
    pub size: f32,
    /// Along X and Z, in metres a second.
    pub velocity: Vec2,
}

impl Sky {
    /// The default sky with the sun in this direction.
    pub fn with_sun(to_sun: impl Into<Vec3>) -> Self {
        Self { to_sun: to_sun.into(), ..Self::default() }
    }

    /// The default sky at this hour. The sun rises in +X at 6, stands 55° high over +Z at 12, and sets in −X at 18.
    pub fn at_hour(hour: f32) -> Self {
        let (sine, cosine) = (TAU * (hour - 6.0) / 24.0).sin_cos();
        Self::with_sun(Quat::from_rotation_x(35f32.to_radians()) * Vec3::new(cosine, sine, 0.0))
    }

    /// Sets [`illuminance`](Self::illuminance).
    pub fn with_illuminance(self, illuminance: f32) -> Self {
        Self { illuminance, ..self }
    }

    /// Sets [`sun_size`](Self::sun_size).
    pub fn with_sun_size(self, sun_size: f32) -> Self {
        Self { sun_size, ..self }
    }

    /// Sets [`to_moon`](Self::to_moon).
    pub fn with_moon(self, to_moon: impl Into<Vec3>) -> Self {
        Self { to_moon: Some(to_moon.into()), ..self }
    }

    /// Sets the clouds' [`cover`](Clouds::cover).
    pub fn with_clouds(self, cover: f32) -> Self {
        Self { clouds: Clouds { cover, ..self.clouds }, ..self }
    }
}

impl Default for Sky {
    fn default() -> Self {
        Self {
            to_sun: Vec3::new(-0.3, 0.93, 0.2),
            illuminance: 10.0,
            sun_size: 0.00465,
            to_moon: None,
            moonlight: 0.002,
            moon_size: 0.015,
            stars: 1.0,
            clouds: Clouds { cover: 0.0, altitude: 900.0, size: 600.0, velocity: Vec2::new(12.0, 4.0) },
        }
    }
}
