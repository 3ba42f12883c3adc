//! A `Sky` as light: its sun, its moon, and the radiance of its air and its clouds.

use std::f32::consts::PI;

use glam::{Quat, Vec2, Vec3};
use sunlit_scene::{Light, Sky};
use sunlit_shaders::layout::SkyDetail;

use crate::PlacedLight;
use crate::atmosphere::{self, smoothstep};

/// The sines of the sun's elevation between which the moon and the stars come out.
const NIGHTFALL: [f32; 2] = [0.05, -0.1];
/// Moonlight is a little redder than sunlight, but eyes see it as blue.
const MOON_COLOR: Vec3 = Vec3::new(0.8, 0.95, 1.25);
/// For a sun of 1 lux: the glow of a night without a moon, and the radiance of the brightest star.
const STARLIGHT: Vec3 = Vec3::new(4e-6, 6e-6, 11e-6);
const STAR_RADIANCE: f32 = 0.04;

/// A sky with its values in range.
pub(crate) struct LitSky {
    sky: Sky,
    pub to_sun: Vec3,
    to_moon: Vec3,
    /// Above the atmosphere, for a sun of 1 lux.
    moonlight: Vec3,
    night: f32,
}

impl LitSky {
    pub fn new(sky: &Sky) -> Self {
        // `f32::max` drops a NaN.
        let within = |value: f32, min: f32, max: f32| value.max(min).min(max);
        let mut sky = *sky;
        sky.moonlight = within(sky.moonlight, 0.0, 1e3);
        sky.moon_size = within(sky.moon_size, 1e-3, 1.0);
        sky.stars = within(sky.stars, 0.0, 1e6);
        sky.clouds.cover = within(sky.clouds.cover, 0.0, 1.0);
        sky.clouds.altitude = within(sky.clouds.altitude, -1e9, 1e9);
        sky.clouds.size = within(sky.clouds.size, 1e-3, 1e9);
        sky.clouds.velocity = sky.clouds.velocity.map(|speed| if speed.abs() < 1e6 { speed } else { 0.0 });

        let to_sun = sky.to_sun.normalize_or(Vec3::Y);
        let opposite = Quat::from_rotation_y(0.4) * -to_sun;
        let to_moon = sky.to_moon.and_then(Vec3::try_normalize).unwrap_or(opposite);
        let night = smoothstep(NIGHTFALL, to_sun.y);
        let moonlight = MOON_COLOR * (sky.moonlight * night * (0.5 - 0.5 * to_sun.dot(to_moon)));
        Self { sky, to_sun, to_moon, moonlight, night }
    }

    /// Whether a value of the moon, the stars or the clouds had to be brought into range.
    pub fn has_clamped(&self, sky: &Sky) -> bool {
        let rest = |sky: &Sky| (sky.moonlight, sky.moon_size, sky.stars, sky.clouds);
        rest(&self.sky) != rest(sky)
    }

    pub fn has_clouds(&self) -> bool {
        self.sky.clouds.cover > 0.0
    }

    /// Whether it has more to show than its map.
    pub fn has_detail(&self) -> bool {
        self.has_clouds() || self.night > 0.0
    }

    pub fn is_animated(&self) -> bool {
        self.has_clouds() && self.sky.clouds.velocity != Vec2::ZERO
    }

    /// The sun and the moon are directional lights, so that they cast sharp shadows in every mode.
    pub fn lights(&self) -> impl Iterator<Item = PlacedLight> + use<> {
        let shining = |id: u64, color: Vec3, towards: Vec3, size: f32| {
            let light = Light::directional(self.sky.illuminance).with_color(color * atmosphere::sunlight(towards));
            PlacedLight::new(id, light.with_size(size), Vec3::ZERO, -towards)
        };
        let sun = shining(0, Vec3::ONE, self.to_sun, self.sky.sun_size);
        [sun, shining(1, self.moonlight, self.to_moon, self.sky.moon_size)].into_iter().filter(PlacedLight::is_valid)
    }

    /// Without the clouds, the stars, the sun and the moon.
    pub fn clear_radiance(&self, direction: Vec3) -> Vec3 {
        let sun_share = 1.0 - self.sky.clouds.cover;
        let mut radiance =
            atmosphere::radiance(direction, self.to_sun, sun_share) + STARLIGHT * self.sky.stars * self.night;
        if self.moonlight != Vec3::ZERO {
            radiance += self.moonlight * atmosphere::radiance(direction, self.to_moon, sun_share);
        }
        radiance * self.sky.illuminance
    }

    /// From the clear sky's radiance in a direction to the mean with clouds.
    pub fn clouded(&self) -> impl Fn(Vec3, Vec3) -> Vec3 {
        let (sunlight, skylight) = self.cloud_radiance();
        move |direction: Vec3, clear: Vec3| {
            // Haze hides the clouds near the horizon, unless they close the sky.
            let cover = self.sky.clouds.cover;
            let shown =
                smoothstep([-0.02, 0.25], direction.y).max(cover.powi(4) * smoothstep([-0.2, 0.0], direction.y));
            clear.lerp(sunlight + skylight, cover * shown)
        }
    }

    /// What a cloud passes on of the sun and the moon, and of the sky above it.
    fn cloud_radiance(&self) -> (Vec3, Vec3) {
        let cover = self.sky.clouds.cover;
        // Scattered clouds show their lit sides, and a closed layer only what comes through.
        let lit_by = |towards: Vec3| {
            let facing = towards.y.max(0.0);
            let fraction = (0.22 + 0.25 * facing) * (1.0 - cover) + (0.02 + 0.3 * facing) * cover;
            atmosphere::light_on_clouds(towards) * fraction / PI
        };
        let sunlight = (lit_by(self.to_sun) + self.moonlight * lit_by(self.to_moon)) * self.sky.illuminance;
        let above = self.clear_radiance(Vec3::new(0.6, 0.8, 0.0));
        (sunlight, 0.8 * above.lerp(Vec3::splat(above.element_sum() / 3.0), 0.4))
    }

    /// Without the address of the map.
    pub fn detail(&self) -> SkyDetail {
        if !self.has_detail() || !(0.0..1e12).contains(&self.sky.illuminance) {
            return SkyDetail::default();
        }
        let (cloud_sunlight, cloud_skylight) = self.cloud_radiance();
        SkyDetail {
            cloud_cover: self.sky.clouds.cover,
            cloud_altitude: self.sky.clouds.altitude,
            cloud_sunlight,
            cloud_frequency: 1.0 / self.sky.clouds.size,
            cloud_skylight,
            star_radiance: STAR_RADIANCE * self.sky.stars * self.night * self.sky.illuminance,
            to_sun: self.to_sun,
            moon_size: if self.moonlight == Vec3::ZERO { 0.0 } else { self.sky.moon_size },
            to_moon: self.to_moon,
            cloud_velocity: self.sky.clouds.velocity,
            ..SkyDetail::default()
        }
    }
}
