//! Textures that come compressed in blocks of 4×4 texels, as GPUs read them.

use std::panic::RefUnwindSafe;
use std::sync::Arc;

use block_compression::decode::decompress_blocks_as_rgba8;
use block_compression::{BC7Settings, CompressionVariant};

use crate::{AssetError, Texture};

/// How a block is encoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum BlockFormat {
    Bc1,
    Bc2,
    Bc3,
    Bc4,
    Bc5,
    Bc7,
    Astc4x4,
}

impl BlockFormat {
    /// The bytes of a level of this size.
    pub fn bytes_in(self, size: [u32; 2]) -> usize {
        let block_bytes = if matches!(self, Self::Bc1 | Self::Bc4) { 8 } else { 16 };
        size[0].div_ceil(4) as usize * size[1].div_ceil(4) as usize * block_bytes
    }
}

/// A mip chain, from the full size down. It may stop short of one texel.
#[derive(Clone)]
pub struct Blocks {
    /// Of every level.
    pub format: BlockFormat,
    /// Each covers its level exactly.
    pub levels: Vec<Vec<u8>>,
}

/// What a file holds beside the texels of its largest level.
pub trait BlockSource: Send + Sync + RefUnwindSafe {
    /// Its levels, in a format that `is_supported`.
    fn blocks(&self, is_supported: &dyn Fn(BlockFormat) -> bool) -> Option<Blocks>;

    /// Whether those blocks decode to exactly the texture's texels.
    fn is_exact(&self) -> bool;
}

impl BlockSource for Blocks {
    fn blocks(&self, is_supported: &dyn Fn(BlockFormat) -> bool) -> Option<Blocks> {
        is_supported(self.format).then(|| self.clone())
    }

    fn is_exact(&self) -> bool {
        true
    }
}

/// The size of a mip level.
pub fn level_size(size: [u32; 2], level: usize) -> [u32; 2] {
    size.map(|side| (side >> level).max(1))
}

/// The levels of a full mip chain.
pub fn level_count(size: [u32; 2]) -> usize {
    size[0].max(size[1]).max(1).ilog2() as usize + 1
}

/// Decodes the largest level, and keeps the blocks for the GPU. One channel is grey, and two are a normal map.
pub fn texture(size: [u32; 2], blocks: Blocks) -> Result<Texture, AssetError> {
    crate::texture::check_sides(size[0], size[1])?;
    let Blocks { format, levels } = &blocks;
    let covers = |(level, bytes): (usize, &Vec<u8>)| bytes.len() == format.bytes_in(level_size(size, level));
    if !(1..=level_count(size)).contains(&levels.len()) || !levels.iter().enumerate().all(covers) {
        return Err(AssetError::Invalid(format!("its {format:?} levels do not fit {}x{} pixels", size[0], size[1])));
    }
    let variant = match format {
        BlockFormat::Bc1 => CompressionVariant::BC1,
        BlockFormat::Bc2 => CompressionVariant::BC2,
        BlockFormat::Bc3 => CompressionVariant::BC3,
        BlockFormat::Bc4 => CompressionVariant::BC4,
        BlockFormat::Bc5 => CompressionVariant::BC5,
        BlockFormat::Bc7 => CompressionVariant::BC7(BC7Settings::alpha_ultrafast()),
        BlockFormat::Astc4x4 => return Err(AssetError::Invalid("ASTC cannot be decoded".into())),
    };
    let [width, height] = size.map(|side| side.next_multiple_of(4));
    let mut padded = vec![0; 4 * width as usize * height as usize];
    decompress_blocks_as_rgba8(variant, width, height, &levels[0], &mut padded);
    let texel = |x: u32, y: u32| match (format, padded.as_chunks::<4>().0[(y * width + x) as usize]) {
        (BlockFormat::Bc4, [grey, ..]) => [grey, grey, grey, 255],
        (BlockFormat::Bc5, [red, green, ..]) => [red, green, normal_z(red, green), 255],
        (_, texel) => texel,
    };
    let texture = Texture::from_fn(size[0], size[1], texel)?;
    // A GPU would read the missing channels as 0.
    let is_whole = !matches!(format, BlockFormat::Bc4 | BlockFormat::Bc5);
    Ok(if is_whole && levels.len() > 1 { texture.with_block_source(Arc::new(blocks)) } else { texture })
}

fn normal_z(red: u8, green: u8) -> u8 {
    let [x, y] = [red, green].map(|byte| f32::from(byte) / 127.5 - 1.0);
    (127.5 + 127.5 * (1.0 - x * x - y * y).max(0.0).sqrt()).round() as u8
}
