//! Square textures from functions of UV.

use sunlit::AssetError;
use sunlit::prelude::*;

/// For slots that read linear data.
pub(crate) fn data(side: u32, value: impl Fn(Vec2) -> Vec4) -> Result<Texture, AssetError> {
    Texture::from_fn(side, side, |x, y| {
        value((Vec2::new(x as f32, y as f32) + 0.5) / side as f32).to_array().map(|value| (255.0 * value + 0.5) as u8)
    })
}

/// For sRGB slots, from linear colour and alpha.
pub(crate) fn color_and_alpha(side: u32, value: impl Fn(Vec2) -> Vec4) -> Result<Texture, AssetError> {
    let encode =
        |linear: f32| if linear < 0.003_130_8 { 12.92 * linear } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 };
    data(side, |uv| {
        let linear = value(uv);
        linear.truncate().map(encode).extend(linear.w)
    })
}

/// For sRGB slots, from linear colour.
pub(crate) fn color(side: u32, value: impl Fn(Vec2) -> Vec3) -> Result<Texture, AssetError> {
    color_and_alpha(side, |uv| value(uv).extend(1.0))
}

/// The normal map of a tiling height field, with the texture's width as the unit of height.
pub(crate) fn normals(side: u32, height: impl Fn(Vec2) -> f32) -> Result<Texture, AssetError> {
    let centre = |index: u32| (Vec2::new((index % side) as f32, (index / side) as f32) + 0.5) / side as f32;
    let heights: Vec<f32> = (0..side * side).map(|index| height(centre(index))).collect();
    let read = |x: u32, y: u32| heights[(y % side * side + x % side) as usize];
    Texture::from_fn(side, side, |x, y| {
        // Rows run down, and a normal map's Y runs up.
        let fall = Vec2::new(read(x + side - 1, y) - read(x + 1, y), read(x, y + 1) - read(x, y + side - 1));
        let normal = (0.5 * side as f32 * fall).extend(1.0).normalize();
        normal.extend(1.0).to_array().map(|value| (127.5 * value + 128.0) as u8)
    })
}

/// A saturated linear colour, this many turns round the colour wheel from red.
pub(crate) fn hue(turns: f32) -> Vec3 {
    let wave = Vec3::new(0.0, 1.0, 2.0).map(|third| 0.5 + 0.5 * (std::f32::consts::TAU * (turns - third / 3.0)).cos());
    0.02 + 0.83 * wave * wave
}

/// 0 at `from`, 1 at `to`, and smooth between.
pub(crate) fn ramp(from: f32, to: f32, value: f32) -> f32 {
    let t = ((value - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}
