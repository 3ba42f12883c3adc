//! KTX2 images: Basis Universal, BC blocks, or plain 8-bit channels.

use std::borrow::Cow;
use std::io::Read;
use std::sync::Arc;

use basisu::{DecodeFlags, SourceFormat, TargetFormat, Transcoder};
use ktx2::{Format, Level, Reader, SupercompressionScheme};
use sunlit_scene::Texture;
use sunlit_scene::blocks::{self, BlockFormat, BlockSource, Blocks, level_count, level_size};

use crate::error::{Fallible, Within};

type ToRgba = fn(&[u8]) -> [u8; 4];

pub(crate) fn size(bytes: &[u8]) -> Fallible<[u32; 2]> {
    let header = Reader::new(bytes).within("bad KTX2")?.header();
    if header.pixel_depth > 1 || header.layer_count > 1 || header.face_count != 1 {
        return Err("it is a KTX2 cube, array or volume, not a plain image".into());
    }
    Ok([header.pixel_width, header.pixel_height])
}

/// For a file whose [`size`] was accepted.
pub(crate) fn decode(bytes: &[u8]) -> Fallible<Texture> {
    let reader = Reader::new(bytes).within("bad KTX2")?;
    let header = reader.header();
    let size = [header.pixel_width, header.pixel_height];
    let levels: Vec<Level> = reader.levels().take(level_count(size)).collect();
    for (index, level) in levels.iter().enumerate() {
        let [width, height] = level_size(size, index).map(u64::from);
        // The transcoder allocates whatever the level claims.
        if level.uncompressed_byte_length > 4 * width.next_multiple_of(4) * height.next_multiple_of(4) {
            return Err(format!(
                "the KTX2 claims {} bytes for {width}x{height} pixels",
                level.uncompressed_byte_length
            ));
        }
    }
    let largest = levels.first().ok_or("the KTX2 has no levels")?;
    let inflated = |level: &Level| inflate(level, header.supercompression_scheme).map(Cow::into_owned);
    let texture = match header.format.map(|format| (format, block_format(format))) {
        None => {
            let texture = Texture::from_rgba8(size[0], size[1], transcode(bytes)?);
            let basis = || Arc::new(Basis { file: bytes.to_vec(), size, levels: levels.len() });
            texture.map(|texture| if levels.len() > 1 { texture.with_block_source(basis()) } else { texture })
        }
        Some((_, Some(format))) => {
            blocks::texture(size, Blocks { format, levels: levels.iter().map(inflated).collect::<Fallible<_>>()? })
        }
        Some((format, None)) => Texture::from_rgba8(size[0], size[1], plain(format, &inflated(largest)?, size)?),
    };
    texture.map_err(|error| error.to_string())
}

fn block_format(format: Format) -> Option<BlockFormat> {
    Some(match format {
        Format::BC1_RGB_UNORM_BLOCK | Format::BC1_RGB_SRGB_BLOCK => BlockFormat::Bc1,
        Format::BC1_RGBA_UNORM_BLOCK | Format::BC1_RGBA_SRGB_BLOCK => BlockFormat::Bc1,
        Format::BC2_UNORM_BLOCK | Format::BC2_SRGB_BLOCK => BlockFormat::Bc2,
        Format::BC3_UNORM_BLOCK | Format::BC3_SRGB_BLOCK => BlockFormat::Bc3,
        Format::BC4_UNORM_BLOCK => BlockFormat::Bc4,
        Format::BC5_UNORM_BLOCK => BlockFormat::Bc5,
        Format::BC7_UNORM_BLOCK | Format::BC7_SRGB_BLOCK => BlockFormat::Bc7,
        _ => return None,
    })
}

/// A Basis Universal file, which is transcoded once it is known what the GPU reads.
struct Basis {
    file: Vec<u8>,
    size: [u32; 2],
    levels: usize,
}

impl BlockSource for Basis {
    fn blocks(&self, is_supported: &dyn Fn(BlockFormat) -> bool) -> Option<Blocks> {
        let targets = [(BlockFormat::Bc7, TargetFormat::Bc7Rgba), (BlockFormat::Astc4x4, TargetFormat::Astc4x4Rgba)];
        let (format, target) = targets.into_iter().find(|(format, _)| is_supported(*format))?;
        let transcode_all = || {
            let transcoder = Transcoder::new(&self.file).ok()?;
            let level = |index: usize| {
                let bytes = transcoder.transcode(index as u32, target, DecodeFlags::NONE).ok()?;
                (bytes.len() == format.bytes_in(level_size(self.size, index))).then_some(bytes)
            };
            (0..self.levels).map(level).collect::<Option<Vec<_>>>()
        };
        // Where a smaller level is broken, the largest one still serves.
        Some(Blocks { format, levels: super::contain_panic(|| Ok(transcode_all())).ok()?? })
    }

    fn is_exact(&self) -> bool {
        false
    }
}

fn plain(format: Format, pixels: &[u8], size: [u32; 2]) -> Fallible<Vec<u8>> {
    let [width, height] = size.map(u64::from);
    let (channels, to_rgba): (usize, ToRgba) = match format {
        Format::R8_UNORM | Format::R8_SRGB => (1, |pixel| [pixel[0], pixel[0], pixel[0], 255]),
        Format::R8G8_UNORM | Format::R8G8_SRGB => (2, |pixel| [pixel[0], pixel[1], 0, 255]),
        Format::R8G8B8_UNORM | Format::R8G8B8_SRGB => (3, |pixel| [pixel[0], pixel[1], pixel[2], 255]),
        Format::R8G8B8A8_UNORM | Format::R8G8B8A8_SRGB => (4, |pixel| [pixel[0], pixel[1], pixel[2], pixel[3]]),
        Format::B8G8R8A8_UNORM | Format::B8G8R8A8_SRGB => (4, |pixel| [pixel[2], pixel[1], pixel[0], pixel[3]]),
        other => return Err(format!("the KTX2 format {other:?} is not supported")),
    };
    if pixels.len() as u64 != width * height * channels as u64 {
        return Err(format!("the KTX2 has {} bytes for {width}x{height} pixels of {format:?}", pixels.len()));
    }
    Ok(pixels.chunks_exact(channels).flat_map(to_rgba).collect())
}

fn transcode(bytes: &[u8]) -> Fallible<Vec<u8>> {
    let explain = |error| format!("bad Basis Universal data: {error:?}");
    let transcoder = Transcoder::new(bytes).map_err(explain)?;
    match transcoder.source_format() {
        SourceFormat::Etc1s | SourceFormat::UastcLdr => {
            transcoder.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE).map_err(explain)
        }
        other => Err(format!("the Basis Universal format {other:?} is not supported: glTF has ETC1S and UASTC")),
    }
}

fn inflate<'a>(level: &Level<'a>, scheme: Option<SupercompressionScheme>) -> Fallible<Cow<'a, [u8]>> {
    match scheme {
        None => Ok(level.data.into()),
        Some(SupercompressionScheme::Zstandard) => {
            let mut pixels = Vec::new();
            let decoder = ruzstd::StreamingDecoder::new(level.data).within("bad Zstandard data")?;
            decoder.take(level.uncompressed_byte_length).read_to_end(&mut pixels).within("bad Zstandard data")?;
            Ok(pixels.into())
        }
        Some(other) => Err(format!("the KTX2 supercompression {other:?} is not supported")),
    }
}
