//! Encodes pictures as PNG, JPEG and OpenEXR, and writes them whole or not at all.

use std::io::Cursor;
use std::path::Path;

use exr::prelude::{AnyChannel, AnyChannels, Encoding, FlatSamples, WritableImage};
use glam::Vec3;
use image::codecs::jpeg::JpegEncoder;
use image::{ExtendedColorType, ImageFormat, ImageResult};

use crate::Error;
use crate::files::write_atomically;

const JPEG_QUALITY: u8 = 95;

/// A name, and a value for each pixel.
pub(crate) type Channel = (&'static str, Vec<f32>);

/// A channel for each name, from the first axes.
pub(crate) fn split(names: &[&'static str], pixels: &[Vec3]) -> Vec<Channel> {
    names.iter().enumerate().map(|(axis, &name)| (name, pixels.iter().map(|pixel| pixel[axis]).collect())).collect()
}

pub(crate) fn encode_png([width, height]: [u32; 2], pixels: &[[u8; 4]]) -> ImageResult<Vec<u8>> {
    let mut encoded = Cursor::new(Vec::new());
    let color = ExtendedColorType::Rgba8;
    image::write_buffer_with_format(&mut encoded, pixels.as_flattened(), width, height, color, ImageFormat::Png)?;
    Ok(encoded.into_inner())
}

fn encode_jpeg([width, height]: [u32; 2], pixels: &[[u8; 4]]) -> ImageResult<Vec<u8>> {
    let rgb: Vec<u8> = pixels.iter().flat_map(|&[red, green, blue, _]| [red, green, blue]).collect();
    let mut encoded = Vec::new();
    JpegEncoder::new_with_quality(&mut encoded, JPEG_QUALITY).encode(&rgb, width, height, ExtendedColorType::Rgb8)?;
    Ok(encoded)
}

/// As JPEG if it is named so, and otherwise as PNG.
pub(crate) fn save_srgb(path: &Path, size: [u32; 2], pixels: &[[u8; 4]]) -> Result<(), Error> {
    let encoded = match ImageFormat::from_path(path) {
        Ok(ImageFormat::Jpeg) if pixels.iter().any(|pixel| pixel[3] < u8::MAX) => {
            return Err(Error::saving(path, "JPEG cannot be transparent"));
        }
        Ok(ImageFormat::Jpeg) => encode_jpeg(size, pixels),
        _ => encode_png(size, pixels),
    };
    write(path, &encoded.map_err(|cause| Error::saving(path, cause))?)
}

pub(crate) fn save_exr(path: &Path, size: [u32; 2], channels: Vec<Channel>) -> Result<(), Error> {
    let channels = channels.into_iter().map(|(name, values)| AnyChannel::new(name, FlatSamples::F32(values)));
    let [width, height] = size.map(|side| side as usize);
    let channels = AnyChannels::sort(channels.collect());
    let image = exr::image::Image::from_encoded_channels((width, height), Encoding::SMALL_LOSSLESS, channels);
    let mut encoded = Cursor::new(Vec::new());
    image.write().to_buffered(&mut encoded).map_err(|cause| Error::saving(path, cause))?;
    write(path, encoded.get_ref())
}

pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    write_atomically(path, bytes).map_err(|cause| Error::saving(path, cause))
}
