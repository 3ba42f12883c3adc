use glam::{Vec3, Vec4};
use sunlit_scene::srgb;
use sunlit_shaders::layout::{MAX_OUTLINE_PIXELS, Tint};

use crate::changes::Traits;

const MAX_EMISSION: f32 = 1e12;

/// The entity's row in the tint table, if it needs one, and whether its values were all in range.
pub(super) fn encode(traits: &Traits) -> Option<(Tint, bool)> {
    let tint = traits.tint.unwrap_or(Vec4::ONE);
    let emission = traits.emission.unwrap_or(Vec3::ZERO);
    // `f32::max` drops a NaN.
    let factors = tint.map(|value| value.max(0.0)).min(Vec4::ONE);
    let radiance = emission.map(|value| value.max(0.0)).min(Vec3::splat(MAX_EMISSION));
    let line =
        traits.outline.map_or(Vec4::ZERO, |outline| outline.color.extend(outline.width / MAX_OUTLINE_PIXELS as f32));
    let shown_line = line.map(|value| value.max(0.0)).min(Vec4::ONE);
    let [red, green, blue] = shown_line.truncate().to_array().map(srgb::encode);
    let width = (255.0 * shown_line.w).round() as u8;
    let outline = if width > 0 { u32::from_le_bytes([red, green, blue, width]) } else { 0 };
    let row = Tint { color: factors.truncate(), alpha: factors.w, emission: radiance, outline };
    let is_in_range = factors == tint && radiance == emission && shown_line == line;
    (tint != Vec4::ONE || emission != Vec3::ZERO || line != Vec4::ZERO).then_some((row, is_in_range))
}
