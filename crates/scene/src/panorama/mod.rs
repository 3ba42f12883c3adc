//! Reads panorama files as linear Rec. 709 radiance.

mod color_space;
mod open_exr;
#[cfg(test)]
mod tests;

use std::error::Error;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use color_space::ColorSpace;
use image::codecs::hdr::HdrDecoder;
use image::metadata::Cicp;
use image::{ConvertColorOptions, DynamicImage, ImageFormat, Rgb32FImage};

use crate::AssetError;
use crate::texture::{check_sides, open_image};

/// The file's content decides its format.
pub(crate) fn read(path: &Path) -> Result<Rgb32FImage, AssetError> {
    decode(path).map_err(|cause| match cause.downcast() {
        Ok(error) if matches!(*error, AssetError::Unreadable { .. }) => *error,
        Ok(error) => AssetError::Unreadable { path: path.to_owned(), cause: error.to_string() },
        Err(cause) => AssetError::Unreadable { path: path.to_owned(), cause: cause.to_string() },
    })
}

fn decode(path: &Path) -> Result<Rgb32FImage, Box<dyn Error>> {
    let mut file = BufReader::new(File::open(path)?);
    let start = file.fill_buf()?;
    // The name of the program that wrote a Radiance file follows, such as RADIANCE or RGBE.
    if start.starts_with(b"#?") {
        return read_radiance(file);
    }
    if matches!(image::guess_format(start), Ok(ImageFormat::OpenExr)) {
        return open_exr::read(file);
    }
    let mut image = open_image(path)?.into_rgb32f();
    image.apply_color_space(Cicp::SRGB_LINEAR, ConvertColorOptions::default())?;
    Ok(image)
}

fn read_radiance(file: impl BufRead) -> Result<Rgb32FImage, Box<dyn Error>> {
    let decoder = HdrDecoder::with_strictness(file, false)?;
    let header = decoder.metadata();
    check_sides(header.width, header.height)?;
    let mut image = DynamicImage::from_decoder(decoder)?.into_rgb32f();
    let primaries = header.custom_attributes.iter().find(|(key, _)| key == "PRIMARIES");
    if let Some(color_space) = primaries.and_then(|(_, numbers)| parse_primaries(numbers)) {
        color_space.convert_to_rec709(&mut image);
    }
    Ok(image)
}

fn parse_primaries(numbers: &str) -> Option<ColorSpace> {
    let numbers: Vec<f32> = numbers.split_whitespace().map(|number| number.parse().ok()).collect::<Option<_>>()?;
    let (&[red, green, blue, white], []) = numbers.as_chunks::<2>() else { return None };
    Some(ColorSpace::new([red, green, blue], white))
}
