//! Mip levels that the CPU makes: for compression, and for cut-outs, where a GPU's blit would mix in the colour of
//! texels that never show.

use sunlit_scene::blocks::{level_count, level_size};
use sunlit_scene::{Texture, srgb};

use crate::encoding::Encoding;

/// The next smaller level. Where alpha is coverage, it weighs each colour.
fn shrink(texels: &[[u8; 4]], [width, height]: [u32; 2], encoding: Encoding) -> Vec<[u8; 4]> {
    let (width, height) = (width as usize, height as usize);
    let (new_width, new_height) = ((width / 2).max(1), (height / 2).max(1));
    let linear: [f32; 256] = std::array::from_fn(|byte| byte as f32);
    let decode = if encoding.is_srgb() { srgb::decode_table() } else { &linear };
    let encode = |value: f32| if encoding.is_srgb() { srgb::encode(value) } else { (value + 0.5) as u8 };
    let mut shrunk = Vec::with_capacity(new_width * new_height);
    let columns: Vec<Vec<(usize, f32)>> = (0..new_width).map(|x| covered(x, width, new_width)).collect();
    for rows in (0..new_height).map(|y| covered(y, height, new_height)) {
        for columns in &columns {
            let (mut color, mut total_weight, mut alpha) = ([0.0; 3], 0.0, 0.0);
            for (&(y, tall), &(x, wide)) in rows.iter().flat_map(|row| columns.iter().map(move |column| (row, column)))
            {
                let texel = texels[y * width + x];
                // Where all are clear, their plain mean remains.
                let coverage = if encoding.has_coverage() { f32::from(texel[3]) + 1e-3 } else { 1.0 };
                let weight = tall * wide * coverage;
                for channel in 0..3 {
                    color[channel] += weight * decode[usize::from(texel[channel])];
                }
                total_weight += weight;
                alpha += tall * wide * f32::from(texel[3]);
            }
            let [red, green, blue] = color.map(|sum| encode(sum / total_weight));
            // Rounding up keeps the weight of a thin thing's colour down to the last level.
            shrunk.push([red, green, blue, (alpha + 0.999) as u8]);
        }
    }
    shrunk
}

/// Along one side: the texels under this one of the smaller level, each with the fraction of it that they fill.
fn covered(index: usize, side: usize, new_side: usize) -> Vec<(usize, f32)> {
    let (start, end) = (index * side, (index + 1) * side);
    let overlap = |texel: usize| end.min((texel + 1) * new_side) - start.max(texel * new_side);
    (start / new_side..end.div_ceil(new_side)).map(|texel| (texel, overlap(texel) as f32 / side as f32)).collect()
}

/// Gives each clear texel the colour of the coarser level, so that filtering at a cut-out's edge draws no fringe.
fn fill_clear(texels: &mut [[u8; 4]], [width, height]: [u32; 2], coarser: &[[u8; 4]]) {
    let (width, height) = (width as usize, height as usize);
    let (coarse_width, coarse_height) = ((width / 2).max(1), (height / 2).max(1));
    for (y, row) in texels.chunks_mut(width).enumerate() {
        let coarse_row = &coarser[(y / 2).min(coarse_height - 1) * coarse_width..];
        for (x, texel) in row.iter_mut().enumerate().filter(|(_, texel)| texel[3] == 0) {
            let [red, green, blue, _] = coarse_row[(x / 2).min(coarse_width - 1)];
            *texel = [red, green, blue, 0];
        }
    }
}

/// Every level, from the full size down.
pub(crate) fn chain(texture: &Texture, encoding: Encoding) -> Vec<Vec<[u8; 4]>> {
    let sizes: Vec<[u32; 2]> =
        (0..level_count(texture.size())).map(|level| level_size(texture.size(), level)).collect();
    let mut levels = vec![texture.rgba8().as_chunks().0.to_vec()];
    for level in 1..sizes.len() {
        levels.push(shrink(&levels[level - 1], sizes[level - 1], encoding));
    }
    for level in (1..sizes.len()).rev().filter(|_| encoding.has_coverage()) {
        let (finer, coarser) = levels.split_at_mut(level);
        fill_clear(&mut finer[level - 1], sizes[level - 1], &coarser[0]);
    }
    levels
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clear_texels_lend_no_colour_at_any_level_of_an_odd_size() {
        let texture =
            Texture::from_fn(7, 5, |x, y| if (x, y) == (6, 4) { [200, 90, 10, 255] } else { [0; 4] }).unwrap();
        let levels = chain(&texture, Encoding::ColorWithCoverage);
        assert_eq!(levels.iter().map(Vec::len).collect::<Vec<_>>(), [35, 6, 1]);
        assert!(levels.iter().flatten().all(|texel| texel[..3] == [200, 90, 10]), "{levels:?}");
        assert_eq!(levels[0].iter().filter(|texel| texel[3] > 0).count(), 1);
    }
}
