//! KTX2 images: Basis Universal, or plain 8-bit channels. Only the largest level is read.

use std::borrow::Cow;
use std::io::Read;

use basisu::{DecodeFlags, SourceFormat, TargetFormat, Transcoder};
use ktx2::{Format, Level, Reader, SupercompressionScheme};

use crate::error::{Fallible, Within};

type ToRgba = fn(&[u8]) -> [u8; 4];

pub(crate) fn size(bytes: &[u8]) -> Fallible<[u32; 2]> {
    let header = Reader::new(bytes).within("bad KTX2")?.header();
    if header.pixel_depth > 1 || header.layer_count > 1 || header.face_count != 1 {
        return Err("it is a KTX2 cube, array or volume, not a plain image".into());
    }
    Ok([header.pixel_width, header.pixel_height])
}

/// RGBA pixels, for a file whose [`size`] was accepted.
pub(crate) fn decode(bytes: &[u8]) -> Fallible<Vec<u8>> {
    let reader = Reader::new(bytes).within("bad KTX2")?;
    let header = reader.header();
    let level = reader.levels().next().ok_or("the KTX2 has no levels")?;
    let [width, height] = [header.pixel_width, header.pixel_height].map(u64::from);
    // The transcoder allocates whatever the level claims.
    if level.uncompressed_byte_length > 4 * width.next_multiple_of(4) * height.next_multiple_of(4) {
        return Err(format!("the KTX2 claims {} bytes for {width}x{height} pixels", level.uncompressed_byte_length));
    }
    let Some(format) = header.format else { return transcode(bytes) };
    let (channels, to_rgba): (usize, ToRgba) = match format {
        Format::R8_UNORM | Format::R8_SRGB => (1, |pixel| [pixel[0], pixel[0], pixel[0], 255]),
        Format::R8G8_UNORM | Format::R8G8_SRGB => (2, |pixel| [pixel[0], pixel[1], 0, 255]),
        Format::R8G8B8_UNORM | Format::R8G8B8_SRGB => (3, |pixel| [pixel[0], pixel[1], pixel[2], 255]),
        Format::R8G8B8A8_UNORM | Format::R8G8B8A8_SRGB => (4, |pixel| [pixel[0], pixel[1], pixel[2], pixel[3]]),
        Format::B8G8R8A8_UNORM | Format::B8G8R8A8_SRGB => (4, |pixel| [pixel[2], pixel[1], pixel[0], pixel[3]]),
        other => return Err(format!("the KTX2 format {other:?} is not supported")),
    };
    let pixels = inflate(&level, header.supercompression_scheme)?;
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
