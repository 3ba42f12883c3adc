//! Compresses a texture to BC7, which takes a quarter of the memory, unless that would show.

use block_compression::decode::decompress_blocks_as_rgba8;
use block_compression::encode::compress_rgba8;
use block_compression::{BC7Settings, CompressionVariant};
use sunlit_scene::Texture;
use sunlit_scene::blocks::{BlockFormat, Blocks, level_size};

use crate::encoding::Encoding;
use crate::mips;

/// A smaller texture saves little, and is likely to be a palette or a sprite.
const MIN_TEXELS: u32 = 256 * 256;
/// The thorough encoder takes twenty times as long.
const MAX_THOROUGH_TEXELS: u32 = 128 * 128;
/// A smaller level covers too few pixels for its error to show.
const MIN_JUDGED_TEXELS: u32 = 64 * 64;
/// The root mean square error that is allowed, in steps of a byte: in a smooth texture, and in a busy one, which hides more.
const MAX_MEAN_ERROR: [f64; 2] = [3.0, 8.0];
/// It rises by this fraction of the difference between neighbouring texels.
const MASKING: f64 = 0.3;
/// At most this fraction of the texels may be off by [`GLARING_ERROR`].
const MAX_GLARING: f64 = 0.005;
const GLARING_ERROR: u8 = 40;

pub(crate) fn is_worth_trying(texture: &Texture, encoding: Encoding) -> bool {
    let [width, height] = texture.size();
    width * height >= MIN_TEXELS && !encoding.is_exact()
}

/// Every level, or `None` if one would differ visibly.
pub(crate) fn compress(texture: &Texture, encoding: Encoding) -> Option<Blocks> {
    let (quick, thorough, channels) = match encoding {
        Encoding::ColorWithCoverage => (BC7Settings::alpha_ultrafast(), BC7Settings::alpha_very_fast(), 4),
        _ => (BC7Settings::opaque_ultra_fast(), BC7Settings::opaque_very_fast(), 3),
    };
    let compress_level = |(level, texels): (usize, &Vec<[u8; 4]>)| {
        let ([width, height], texels) = padded(texels, level_size(texture.size(), level));
        let mut blocks = vec![0; BlockFormat::Bc7.bytes_in([width, height])];
        let mut decoded = vec![[0; 4]; texels.len()];
        let mut is_close = |settings: BC7Settings| {
            let variant = CompressionVariant::BC7(settings);
            compress_rgba8(variant, texels.as_flattened(), &mut blocks, width, height, 4 * width);
            decompress_blocks_as_rgba8(variant, width, height, &blocks, decoded.as_flattened_mut());
            !differs_visibly(&texels, &decoded, channels)
        };
        let count = width * height;
        (is_close(quick) || (count <= MAX_THOROUGH_TEXELS && is_close(thorough)) || count < MIN_JUDGED_TEXELS)
            .then_some(blocks)
    };
    let levels = mips::chain(texture, encoding).iter().enumerate().map(compress_level).collect::<Option<_>>()?;
    Some(Blocks { format: BlockFormat::Bc7, levels })
}

/// To whole blocks, by repeating the edge.
fn padded(texels: &[[u8; 4]], [width, height]: [u32; 2]) -> ([u32; 2], Vec<[u8; 4]>) {
    let size = [width, height].map(|side| side.next_multiple_of(4));
    let row = |y: u32| (0..size[0]).map(move |x| texels[(y.min(height - 1) * width + x.min(width - 1)) as usize]);
    (size, (0..size[1]).flat_map(row).collect())
}

fn differs_visibly(texels: &[[u8; 4]], decoded: &[[u8; 4]], channels: usize) -> bool {
    let (error, glaring) = compare(texels, decoded, channels);
    let (contrast, _) = compare(texels, &texels[1..], channels);
    error > (MAX_MEAN_ERROR[0] + MASKING * contrast).min(MAX_MEAN_ERROR[1]) || glaring > MAX_GLARING
}

/// The root mean square difference, and the fraction of the texels where it is glaring.
fn compare(texels: &[[u8; 4]], others: &[[u8; 4]], channels: usize) -> (f64, f64) {
    let (mut squares, mut glaring) = (0_u64, 0_u64);
    for (texel, other) in texels.iter().zip(others) {
        let errors = (0..channels).map(|channel| texel[channel].abs_diff(other[channel]));
        squares += errors.clone().map(|error| u64::from(error).pow(2)).sum::<u64>();
        glaring += u64::from(errors.max() >= Some(GLARING_ERROR));
    }
    let count = texels.len() as f64;
    ((squares as f64 / (count * channels as f64)).sqrt(), glaring as f64 / count)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_smooth_texture_is_compressed_at_any_size_and_confetti_is_not() {
        let smooth = Texture::from_fn(50, 22, |x, y| [2 * x as u8, 100 + y as u8, 40, 0]).unwrap();
        let lengths: Vec<usize> = compress(&smooth, Encoding::Color).unwrap().levels.iter().map(Vec::len).collect();
        assert_eq!(lengths, [13 * 6, 7 * 3, 3 * 2, 2, 1, 1].map(|blocks| 16 * blocks));
        let confetti = Texture::from_fn(64, 64, |x, y| (x + 64 * y).wrapping_mul(0x9e37_79b9).to_le_bytes()).unwrap();
        assert!(compress(&confetti, Encoding::Data).is_none());
    }
}
