use glam::{Vec3, Vec4};
use sunlit_shaders::layout::Tint;

use crate::changes::Traits;

const MAX_EMISSION: f32 = 1e12;

/// The entity's row in the tint table, if it needs one, and whether its values were all in range.
pub(super) fn encode(traits: &Traits) -> Option<(Tint, bool)> {
    let tint = traits.tint.unwrap_or(Vec4::ONE);
    let emission = traits.emission.unwrap_or(Vec3::ZERO);
    // `f32::max` drops a NaN.
    let factors = tint.map(|value| value.max(0.0)).min(Vec4::ONE);
    let radiance = emission.map(|value| value.max(0.0)).min(Vec3::splat(MAX_EMISSION));
    let row = Tint { color: factors.truncate(), alpha: factors.w, emission: radiance, padding: 0 };
    (tint != Vec4::ONE || emission != Vec3::ZERO).then_some((row, factors == tint && radiance == emission))
}
