//! Makes a texture's image.

use ash::vk::Format;
use sunlit_scene::Texture;
use sunlit_scene::blocks::{BlockFormat, Blocks, level_size};
use sunlit_vulkan_core::{Device, GpuError, Image, ImageDesc, ImageUsage, Recorder, Result};

use crate::encoding::Encoding;
use crate::mips;

pub(crate) struct Uploaded {
    /// `None` if the device had no room for it.
    pub image: Option<Image>,
    /// Whether its smaller levels have yet to be made.
    pub needs_mips: bool,
    pub is_compressed: bool,
    /// The texture's level that is the image's largest.
    pub first_level: usize,
}

pub(crate) fn supports(device: &Device, format: BlockFormat, encoding: Encoding) -> bool {
    device.supports(image_format(format, encoding), ImageUsage::SAMPLED)
}

/// How many levels a texture of this `size` loses, for no side to be longer than `max_side`.
pub(crate) fn dropped_levels(size: [u32; 2], max_side: u32) -> usize {
    (0..).take_while(|level| size[0].max(size[1]) >> level > max_side.max(1)).count()
}

/// From `blocks` if there are any, and otherwise from the texels. It starts at `first_level`.
pub(crate) fn upload(
    recorder: &mut Recorder,
    texture: &Texture,
    blocks: Option<Blocks>,
    encoding: Encoding,
    first_level: usize,
) -> Result<Uploaded> {
    let blocks = blocks.filter(|blocks| blocks.levels.len() > first_level);
    let is_compressed = blocks.is_some();
    let needs_mips = !is_compressed && !encoding.has_coverage() && first_level == 0;
    let plain = if encoding.is_srgb() { Format::R8G8B8A8_SRGB } else { Format::R8G8B8A8_UNORM };
    let format = blocks.as_ref().map_or(plain, |blocks| image_format(blocks.format, encoding));
    let desc = ImageDesc::new(texture.name(), level_size(texture.size(), first_level), format, ImageUsage::SAMPLED);
    let image = match blocks {
        Some(Blocks { levels, .. }) => {
            let levels = &levels[first_level..];
            from_levels(recorder, desc.with_levels(levels.len() as u32), levels.iter().map(Vec::as_slice))
        }
        None if needs_mips => from_levels(recorder, desc.with_mips(), [texture.rgba8()]),
        None => {
            let levels = mips::chain(texture, encoding);
            from_levels(recorder, desc.with_mips(), levels[first_level..].iter().map(|level| level.as_flattened()))
        }
    };
    let image = match image {
        Err(GpuError::Limit(limit)) => {
            tracing::warn!("texture {:?} is left out: {limit}", texture.name());
            None
        }
        other => Some(other?),
    };
    Ok(Uploaded { image, needs_mips, is_compressed, first_level })
}

fn from_levels<'a>(
    recorder: &mut Recorder,
    desc: ImageDesc<'_>,
    levels: impl IntoIterator<Item = &'a [u8]>,
) -> Result<Image> {
    let image = Image::new(recorder, desc)?;
    for (level, bytes) in (0..).zip(levels) {
        recorder.write_image(&image, level, bytes)?;
    }
    Ok(image)
}

fn image_format(format: BlockFormat, encoding: Encoding) -> Format {
    let [linear, srgb] = match format {
        BlockFormat::Bc1 => [Format::BC1_RGBA_UNORM_BLOCK, Format::BC1_RGBA_SRGB_BLOCK],
        BlockFormat::Bc2 => [Format::BC2_UNORM_BLOCK, Format::BC2_SRGB_BLOCK],
        BlockFormat::Bc3 => [Format::BC3_UNORM_BLOCK, Format::BC3_SRGB_BLOCK],
        BlockFormat::Bc7 => [Format::BC7_UNORM_BLOCK, Format::BC7_SRGB_BLOCK],
        BlockFormat::Astc4x4 => [Format::ASTC_4X4_UNORM_BLOCK, Format::ASTC_4X4_SRGB_BLOCK],
        BlockFormat::Bc4 | BlockFormat::Bc5 => unreachable!("such blocks are decoded when they are loaded"),
    };
    if encoding.is_srgb() { srgb } else { linear }
}
