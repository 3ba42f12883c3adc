//! Makes a texture's image.

use ash::vk::Format;
use sunlit_scene::Texture;
use sunlit_scene::blocks::{BlockFormat, Blocks};
use sunlit_vulkan_core::{Device, GpuError, Image, ImageDesc, ImageUsage, Recorder, Result};

use crate::encoding::Encoding;
use crate::mips;

pub(crate) struct Uploaded {
    /// `None` if the device had no room for it.
    pub image: Option<Image>,
    /// Whether its smaller levels have yet to be made.
    pub needs_mips: bool,
    pub is_compressed: bool,
}

pub(crate) fn supports(device: &Device, format: BlockFormat, encoding: Encoding) -> bool {
    device.supports(image_format(format, encoding), ImageUsage::SAMPLED)
}

/// From `blocks` if there are any, and otherwise from the texels.
pub(crate) fn upload(
    recorder: &mut Recorder,
    texture: &Texture,
    blocks: Option<Blocks>,
    encoding: Encoding,
) -> Result<Uploaded> {
    let is_compressed = blocks.is_some();
    let image = match blocks {
        Some(blocks) => from_blocks(recorder, texture, &blocks, encoding),
        None => from_texels(recorder, texture, encoding),
    };
    let image = match image {
        Err(GpuError::Limit(limit)) => {
            tracing::warn!("texture {:?} is left out: {limit}", texture.name());
            None
        }
        other => Some(other?),
    };
    Ok(Uploaded { image, needs_mips: !is_compressed && encoding != Encoding::ColorWithCoverage, is_compressed })
}

fn from_texels(recorder: &mut Recorder, texture: &Texture, encoding: Encoding) -> Result<Image> {
    let format = if encoding.is_srgb() { Format::R8G8B8A8_SRGB } else { Format::R8G8B8A8_UNORM };
    let image =
        Image::new(recorder, ImageDesc::new(texture.name(), texture.size(), format, ImageUsage::SAMPLED).with_mips())?;
    if encoding == Encoding::ColorWithCoverage {
        for (level, texels) in (0..).zip(mips::chain(texture, encoding)) {
            recorder.write_image(&image, level, texels.as_flattened())?;
        }
    } else {
        recorder.write_image(&image, 0, texture.rgba8())?;
    }
    Ok(image)
}

fn from_blocks(recorder: &mut Recorder, texture: &Texture, blocks: &Blocks, encoding: Encoding) -> Result<Image> {
    let desc =
        ImageDesc::new(texture.name(), texture.size(), image_format(blocks.format, encoding), ImageUsage::SAMPLED);
    let image = Image::new(recorder, desc.with_levels(blocks.levels.len() as u32))?;
    for (level, bytes) in (0..).zip(&blocks.levels) {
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
