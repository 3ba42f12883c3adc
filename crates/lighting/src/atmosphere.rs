//! A clear sky from single scattering in an exponential atmosphere (Nishita et al. 1993).
//!
//! The coefficients are those of Bruneton and Neyret 2008 and Hillaire 2020. Lengths are in kilometres.

use std::f32::consts::PI;

use glam::Vec3;

const EARTH_RADIUS: f32 = 6360.0;
const ATMOSPHERE_HEIGHT: f32 = 60.0;
const AIR_HEIGHT: f32 = 8.0;
const HAZE_HEIGHT: f32 = 1.2;
const AIR_SCATTERING: Vec3 = Vec3::new(5.802e-3, 13.558e-3, 33.1e-3);
/// Ozone lies high up, so it dims only the sun. Its real total is spread over the air's density profile.
const OZONE_ABSORPTION: Vec3 = Vec3::new(1.22e-3, 3.53e-3, 0.16e-3);
const HAZE_SCATTERING: f32 = 0.008;
const HAZE_FORWARDNESS: f32 = 0.76;
/// Approximates multiple scattering with a blue isotropic term in the phase function.
const MULTIPLE_SCATTERING: Vec3 = Vec3::new(0.05, 0.085, 0.15);
/// Under a low sun, that light comes from the upper air, and is not reddened as the sun's own is. This is its colour, and
/// the sines of the sun's elevation between which it takes over.
const TWILIGHT: Vec3 = Vec3::new(0.42, 0.36, 0.4);
const TWILIGHT_SUN_HEIGHTS: [f32; 2] = [0.35, 0.06];
/// Below the horizon, it fades to 1/e as the sine of the elevation falls by this much.
const TWILIGHT_FADE: f32 = 0.032;
const GROUND_ALBEDO: f32 = 0.25;
const STEPS: usize = 12;

fn extinction(air: f32, haze: f32) -> Vec3 {
    AIR_SCATTERING * air + 1.1 * HAZE_SCATTERING * haze
}

/// The air column from a height to space, in scale heights: a fit of Chapman's function (Schüler 2012).
fn column(height: f32, cosine: f32, scale_height: f32) -> f32 {
    let radius = EARTH_RADIUS / scale_height;
    let height = height / scale_height;
    let horizontal = (0.5 * PI * (radius + height)).sqrt();
    let upward = horizontal / ((horizontal - 1.0) * cosine.abs() + 1.0) * (-height).exp();
    if cosine >= 0.0 {
        return upward;
    }
    let lowest = (1.0 - cosine * cosine).max(0.0).sqrt() * (radius + height);
    2.0 * horizontal * (radius - lowest).min(40.0).exp() - upward
}

fn transmittance(height: f32, cosine: f32) -> Vec3 {
    let [air, haze] = [AIR_HEIGHT, HAZE_HEIGHT].map(|scale| scale * column(height, cosine, scale));
    (-extinction(air, haze) - OZONE_ABSORPTION * air).exp()
}

/// The fraction of the sun's light that reaches the ground.
pub(crate) fn sunlight(to_sun: Vec3) -> Vec3 {
    if to_sun.y > 0.0 { transmittance(0.0, to_sun.y) } else { Vec3::ZERO }
}

/// The same for clouds, which are still lit a little after sunset.
pub(crate) fn light_on_clouds(to_sun: Vec3) -> Vec3 {
    transmittance(4.0, to_sun.y.max(0.0) + 0.01) * smoothstep([-0.07, 0.01], to_sun.y)
}

/// From 0 at the first edge to 1 at the second.
pub(crate) fn smoothstep([from, to]: [f32; 2], value: f32) -> f32 {
    let place = ((value - from) / (to - from)).clamp(0.0, 1.0);
    place * place * (3.0 - 2.0 * place)
}

/// The radiance of the sky, or below the horizon of the ground, for a sun of 1 lux. The sun itself is left out.
/// Clouds leave the ground this `sun_share`.
pub(crate) fn radiance(direction: Vec3, to_sun: Vec3, sun_share: f32) -> Vec3 {
    if direction.y >= 0.0 {
        return scattered(direction, to_sun);
    }
    let horizon = scattered(direction.with_y(0.0).normalize_or(Vec3::X), to_sun);
    let ground = GROUND_ALBEDO * (sunlight(to_sun) * to_sun.y * (0.3 + 0.7 * sun_share) / PI + 0.4 * horizon);
    ground.lerp(horizon, (12.0 * direction.y).exp())
}

fn scattered(direction: Vec3, to_sun: Vec3) -> Vec3 {
    let cosine = direction.dot(to_sun);
    let air_phase = 3.0 / (16.0 * PI) * (1.0 + cosine * cosine);
    let spread = 1.0 + HAZE_FORWARDNESS * (HAZE_FORWARDNESS - 2.0 * cosine);
    let haze_phase = (1.0 - HAZE_FORWARDNESS * HAZE_FORWARDNESS) / (4.0 * PI * spread * spread.sqrt());
    let dusk = smoothstep(TWILIGHT_SUN_HEIGHTS, to_sun.y);
    let rise = EARTH_RADIUS * direction.y;
    let length = (rise * rise + ATMOSPHERE_HEIGHT * (2.0 * EARTH_RADIUS + ATMOSPHERE_HEIGHT)).sqrt() - rise;

    let mut gathered = Vec3::ZERO;
    let mut clearness = Vec3::ONE;
    for step in 0..STEPS {
        // Steps are short near the ground, where the air is dense.
        let [start, end] = [step, step + 1].map(|edge| length * (edge as f32 / STEPS as f32).powi(3));
        let position = Vec3::Y * EARTH_RADIUS + direction * 0.5 * (start + end);
        let height = (position.length() - EARTH_RADIUS).max(0.0);
        let [air, haze] = [AIR_HEIGHT, HAZE_HEIGHT].map(|scale| (-height / scale).exp());
        let sun_height = position.normalize().dot(to_sun);
        let sun = transmittance(height, sun_height);
        let twilight = TWILIGHT / (1.0 + (-sun_height / TWILIGHT_FADE).exp());
        let multiple = MULTIPLE_SCATTERING * sun.lerp(twilight, dusk);
        let scattering = AIR_SCATTERING * air * (sun * air_phase + multiple)
            + HAZE_SCATTERING * haze * (sun * haze_phase + multiple);
        let density = extinction(air, haze);
        let passed = (-density * (end - start)).exp();
        gathered += clearness * scattering * (1.0 - passed) / density;
        clearness *= passed;
    }
    gathered
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn noon_is_blue_sunset_is_red_and_night_is_dark() {
        let low_sun = Vec3::new(1.0, 0.03, 0.0).normalize();
        let noon = radiance(Vec3::new(0.6, 0.8, 0.0), Vec3::Y, 1.0);
        assert!(noon.z > 2.0 * noon.x && sunlight(Vec3::Y).min_element() > 0.7, "{noon}");
        assert!(sunlight(low_sun).x > 5.0 * sunlight(low_sun).z);
        for direction in [Vec3::Y, Vec3::X, Vec3::NEG_Y] {
            let night = radiance(direction, Vec3::NEG_Y, 1.0);
            assert!(night.cmpge(Vec3::ZERO).all() && night.max_element() < 1e-6, "{night}");
        }
    }
}
