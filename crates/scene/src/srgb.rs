//! Between sRGB bytes and linear values, fast enough for every texel of a texture.

use std::sync::LazyLock;

const ENCODE_STEPS: usize = 4096;

/// The linear value of each byte.
pub fn decode_table() -> &'static [f32; 256] {
    static TABLE: LazyLock<[f32; 256]> = LazyLock::new(|| {
        std::array::from_fn(|byte| match byte as f32 / 255.0 {
            value if value <= 0.04045 => value / 12.92,
            value => ((value + 0.055) / 1.055).powf(2.4),
        })
    });
    &TABLE
}

/// The byte for a linear value from 0 to 1.
pub fn encode(linear: f32) -> u8 {
    static TABLE: LazyLock<[u8; ENCODE_STEPS + 1]> = LazyLock::new(|| {
        std::array::from_fn(|step| {
            let value = step as f32 / ENCODE_STEPS as f32;
            let encoded = if value <= 0.003_130_8 { 12.92 * value } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 };
            (255.0 * encoded).round() as u8
        })
    });
    TABLE[((linear * ENCODE_STEPS as f32 + 0.5) as usize).min(ENCODE_STEPS)]
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_byte_survives_a_round_trip() {
        assert!((0..=255).all(|byte| super::encode(super::decode_table()[usize::from(byte)]) == byte));
    }
}
