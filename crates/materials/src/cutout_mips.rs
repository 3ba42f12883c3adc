//! Mips for a colour texture whose alpha is coverage. A GPU's blit would mix in the colour of texels that never show.

use sunlit_scene::srgb;

/// The next smaller level of sRGB `texels`, with each colour weighted by its alpha.
fn shrink(texels: &[[u8; 4]], [width, height]: [u32; 2]) -> Vec<[u8; 4]> {
    let (width, height) = (width as usize, height as usize);
    let (new_width, new_height) = ((width / 2).max(1), (height / 2).max(1));
    let decode = srgb::decode_table();
    let mut shrunk = Vec::with_capacity(new_width * new_height);
    for y in 0..new_height {
        for x in 0..new_width {
            let (mut color, mut total_weight, mut alpha, mut count) = ([0.0; 3], 0.0, 0, 0);
            for row in y * height / new_height..(y + 1) * height / new_height {
                for texel in &texels[row * width..][x * width / new_width..(x + 1) * width / new_width] {
                    // Where all are clear, their plain mean remains.
                    let weight = f32::from(texel[3]) + 1e-3;
                    for channel in 0..3 {
                        color[channel] += weight * decode[usize::from(texel[channel])];
                    }
                    total_weight += weight;
                    alpha += u32::from(texel[3]);
                    count += 1;
                }
            }
            let [red, green, blue] = color.map(|sum| srgb::encode(sum / total_weight));
            // Rounding up keeps the weight of a thin thing's colour down to the last level.
            shrunk.push([red, green, blue, alpha.div_ceil(count) as u8]);
        }
    }
    shrunk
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

/// Every level, from the full size down. `sizes` has the size of each.
pub(crate) fn chain(rgba8: &[u8], sizes: &[[u32; 2]]) -> Vec<Vec<[u8; 4]>> {
    let mut levels = vec![rgba8.as_chunks().0.to_vec()];
    for level in 1..sizes.len() {
        levels.push(shrink(&levels[level - 1], sizes[level - 1]));
    }
    for level in (1..sizes.len()).rev() {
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
        let texels: Vec<[u8; 4]> = (0..35).map(|index| if index == 34 { [200, 90, 10, 255] } else { [0; 4] }).collect();
        let levels = chain(texels.as_flattened(), &[[7, 5], [3, 2], [1, 1]]);
        assert_eq!(levels.iter().map(Vec::len).collect::<Vec<_>>(), [35, 6, 1]);
        assert!(levels.iter().flatten().all(|texel| texel[..3] == [200, 90, 10]), "{levels:?}");
        assert_eq!(levels[0].iter().filter(|texel| texel[3] > 0).count(), 1);
    }
}
