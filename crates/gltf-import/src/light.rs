//! `KHR_lights_punctual`, whose units are Sunlit's own.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use sunlit_scene::Light;

use crate::schema;
use crate::warnings::Notes;

/// Low enough for a colour times an intensity to be finite.
const BRIGHTEST: f32 = 1e18;

/// `None` for a light of an unknown type.
pub(crate) fn convert(json: &schema::Light, notes: &mut Notes) -> Option<Light> {
    let intensity = notes.clamp("intensity", json.intensity.unwrap_or(1.0), 0.0..=BRIGHTEST);
    let light = match json.kind.as_str() {
        "directional" => Light::directional(intensity),
        "point" => Light::point(intensity).with_range(notes.distance("range", json.range, 0.0)),
        "spot" => {
            let outer = notes.clamp("outerConeAngle", json.spot.outer_cone_angle.unwrap_or(FRAC_PI_4), 0.0..=FRAC_PI_2);
            let inner = notes.clamp("innerConeAngle", json.spot.inner_cone_angle.unwrap_or(0.0), 0.0..=outer);
            Light::spot(intensity, inner, outer).with_range(notes.distance("range", json.range, 0.0))
        }
        other => {
            notes.add(format_args!("skipped, because its type \"{other:.200}\" is unknown"));
            return None;
        }
    };
    Some(light.with_color(json.color.unwrap_or([1.0; 3]).map(|channel| notes.clamp("color", channel, 0.0..=BRIGHTEST))))
}
