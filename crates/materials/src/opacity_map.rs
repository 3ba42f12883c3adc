//! Marks the parts of a cut-out's triangles that are all solid or all clear, where rays need not read the texture.
//!
//! `material/opacity_map.glsl` describes the layout.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use glam::Vec2;
use sunlit_scene::{AlphaMode, Geometry, Material, Texture, TextureBinding, TextureSlot, Wrap};
use sunlit_shaders::layout::{OPACITY_CLEAR, OPACITY_MARGIN, OPACITY_SIDE, OPACITY_SOLID};
use sunlit_shaders::stable_hash;

/// Texels are counted in squares, of which there are at most this many along a side.
const MAX_SQUARES: u32 = 512;
/// Further from the origin, in texels, the GPU's UVs are too coarse to predict.
const MAX_COORDINATE: f32 = 1e6;

/// A number that changes whenever the material's alpha texture or its mapping does. `None` unless it is a cut-out
/// whose clear cells are holes, and whose solid ones stop every ray.
pub fn opacity_key(material: &Material) -> Option<u32> {
    let AlphaMode::Mask(cutoff) = material.alpha_mode else { return None };
    let margin = (OPACITY_MARGIN + 1) as f32 / 255.0;
    let is_decisive = material.alpha <= 1.0 && (margin..1.0 - margin).contains(&(cutoff / material.alpha));
    let is_plain = material.custom.is_none() && material.transmission == 0.0 && !material.unlit;
    let binding = material.textures.get(&TextureSlot::BaseColor)?;
    if !(is_decisive && is_plain && cutoff > 0.0 && binding.uv_transform.is_finite()) {
        return None;
    }
    let texture = Arc::as_ptr(&binding.texture.get()).addr().to_le_bytes();
    let transform = binding.uv_transform.to_cols_array().map(f32::to_le_bytes);
    let wrap = binding.sampler.wrap.map(|wrap| wrap as u8);
    Some(stable_hash([&texture, transform.as_flattened(), &wrap, &binding.uv_set.to_le_bytes()].concat()) as u32 | 1)
}

/// Tells whether a rectangle of a texture is all solid or all clear, from a summed-area table.
pub struct AlphaTable {
    size: [u32; 2],
    /// Texels along the side of a square.
    step: u32,
    stride: usize,
    /// For each corner: the squares above it and to its left that are not all clear, and those that are not all solid.
    sums: Vec<[u32; 2]>,
}

impl AlphaTable {
    /// Reads every texel.
    pub fn new(texture: &Texture) -> Self {
        let size = texture.size();
        let step = size[0].max(size[1]).div_ceil(MAX_SQUARES);
        let [stride, rows] = size.map(|side| side.div_ceil(step) as usize + 1);
        let mut sums = vec![[0; 2]; stride * rows];
        for (y, row) in texture.rgba8().as_chunks::<4>().0.chunks(size[0] as usize).enumerate() {
            let squares = &mut sums[(y / step as usize + 1) * stride + 1..];
            for (square, texels) in squares.iter_mut().zip(row.chunks(step as usize)) {
                for alpha in texels.iter().map(|texel| u32::from(texel[3])) {
                    square[0] |= u32::from(alpha > OPACITY_MARGIN);
                    square[1] |= u32::from(alpha < 255 - OPACITY_MARGIN);
                }
            }
        }
        for at in (stride..sums.len()).filter(|at| at % stride > 0) {
            let before = [at - 1, at - stride, at - stride - 1].map(|corner| sums[corner]);
            sums[at] = [0, 1].map(|kind| sums[at][kind] + before[0][kind] + before[1][kind] - before[2][kind]);
        }
        Self { size, step, stride, sums }
    }

    /// Of all that a bilinear filter reads within a rectangle of UV.
    fn state(&self, min: Vec2, max: Vec2, wrap: [Wrap; 2]) -> u32 {
        let size = Vec2::from(self.size.map(|side| side as f32));
        let (min, max) = ((min * size - 0.75).floor(), (max * size + 0.75).ceil());
        if !min.abs().max(max.abs()).cmplt(Vec2::splat(MAX_COORDINATE)).all() {
            return 0;
        }
        let [across, down] = [0, 1].map(|axis| {
            let spans = wrapped(min[axis] as i32..max[axis] as i32, self.size[axis] as i32, wrap[axis]);
            spans.map(|span| (span.start as u32 / self.step) as usize..(span.end as u32).div_ceil(self.step) as usize)
        });
        let mut state = OPACITY_CLEAR | OPACITY_SOLID;
        for (x, y) in across.iter().flat_map(|x| down.iter().map(move |y| (x, y))) {
            for (kind, ruled_out) in [OPACITY_CLEAR, OPACITY_SOLID].into_iter().enumerate() {
                let sum = |x: usize, y: usize| self.sums[y * self.stride + x][kind];
                if sum(x.end, y.end) + sum(x.start, y.start) > sum(x.start, y.end) + sum(x.end, y.start) {
                    state &= !ruled_out;
                }
            }
        }
        state
    }
}

/// Two spans within the texture that hold every texel which `span` reads. The second may be empty.
fn wrapped(span: Range<i32>, side: i32, wrap: Wrap) -> [Range<i32>; 2] {
    let (start, length) = (span.start.rem_euclid(side), (span.end - span.start).min(side));
    let (within, beyond) = (start..(start + length).min(side), (start + length - side).max(0));
    let is_flipped = span.start.div_euclid(side) % 2 != 0;
    match wrap {
        Wrap::Repeat => [within, 0..beyond],
        Wrap::Mirror if span.end - span.start >= side => [0..side, 0..0],
        Wrap::Mirror if is_flipped => [side - within.end..side - within.start, 0..beyond],
        Wrap::Mirror => [within, if beyond > 0 { side - beyond..side } else { 0..0 }],
        _ => [span.start.clamp(0, side - 1)..span.end.clamp(1, side), 0..0],
    }
}

/// The map of a geometry under a material with this `key`, whose base colour is `binding`.
pub fn opacity_map(geometry: &Geometry, binding: &TextureBinding, table: &AlphaTable, key: u32) -> Vec<[u32; 4]> {
    let uvs = geometry.uv_sets().get(binding.uv_set as usize);
    // Foliage repeats the same few cards.
    let mut known: HashMap<[[u32; 2]; 3], [u32; 4]> = HashMap::new();
    let row = |triangle: &[u32; 3]| {
        let uv =
            |vertex: u32| binding.uv_transform.transform_point2(uvs.map_or(Vec2::ZERO, |uvs| uvs[vertex as usize]));
        let corners = triangle.map(uv);
        let bits = corners.map(|corner| corner.to_array().map(f32::to_bits));
        *known.entry(bits).or_insert_with(|| bytemuck::cast(cells(corners, table, binding.sampler.wrap)))
    };
    [[key; 4]].into_iter().chain(geometry.triangles().iter().map(row)).collect()
}

fn cells([a, b, c]: [Vec2; 3], table: &AlphaTable, wrap: [Wrap; 2]) -> u128 {
    let [along, across] = [b - a, c - a].map(|edge| edge / OPACITY_SIDE as f32);
    let (low, high) = (along.min(Vec2::ZERO) + across.min(Vec2::ZERO), along.max(Vec2::ZERO) + across.max(Vec2::ZERO));
    let places =
        (0..OPACITY_SIDE).flat_map(|y| (0..OPACITY_SIDE - y).map(move |x| a + x as f32 * along + y as f32 * across));
    places.enumerate().map(|(cell, at)| u128::from(table.state(at + low, at + high, wrap)) << (2 * cell)).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wrapped_spans_hold_every_texel_that_is_read() {
        for (start, length) in (-30..30).flat_map(|start| (1..20).map(move |length| (start, length))) {
            for texel in start..start + length {
                let mirrored = i32::rem_euclid(texel, 14).min(13 - i32::rem_euclid(texel, 14));
                let cases = [
                    (Wrap::Repeat, i32::rem_euclid(texel, 7)),
                    (Wrap::Mirror, mirrored),
                    (Wrap::Clamp, texel.clamp(0, 6)),
                ];
                for (wrap, read) in cases {
                    let spans = wrapped(start..start + length, 7, wrap);
                    assert!(spans.iter().any(|span| span.contains(&read)), "{wrap:?} {start} {length}: {spans:?}");
                }
            }
        }
    }

    #[test]
    fn most_cells_of_a_leaf_are_decided() {
        let is_inside = |x: u32, y: u32| (x as f32 - 64.0).hypot(y as f32 - 64.0) < 45.0;
        let leaf = Texture::from_fn(128, 128, |x, y| [if is_inside(x, y) { 255 } else { 0 }; 4]).unwrap();
        let cells = cells([Vec2::ZERO, Vec2::X, Vec2::Y], &AlphaTable::new(&leaf), [Wrap::Repeat; 2]);
        let count = |state| (0..55).filter(|cell| (cells >> (2 * cell)) as u32 & 3 == state).count();
        assert!(count(OPACITY_CLEAR) > 15 && count(OPACITY_SOLID) > 10 && count(3) == 0, "{cells:b}");
    }
}
