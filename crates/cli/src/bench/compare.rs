//! Figures about pictures.

use nv_flip::{FlipImageRgb8, FlipPool};
use sunlit::{Exposure, Picture};

/// The mean of FLIP (Andersson et al. 2020) between two tone-mapped pictures.
pub fn flip(picture: &Picture, reference: &Picture) -> f64 {
    let image = |picture: &Picture| {
        let bytes: Vec<u8> = picture.srgb().iter().flat_map(|&[red, green, blue, _]| [red, green, blue]).collect();
        FlipImageRgb8::with_data(picture.size()[0], picture.size()[1], &bytes)
    };
    let errors = nv_flip::flip(image(reference), image(picture), nv_flip::DEFAULT_PIXELS_PER_DEGREE);
    FlipPool::from_image(&errors).mean().into()
}

/// The mean linear radiance.
pub fn mean(picture: &Picture) -> f64 {
    mean_of(picture, |radiance| radiance)
}

/// About what automatic exposure would pick, but fixed, so that every picture of a comparison gets the same.
pub fn fixed_exposure(picture: &Picture) -> Exposure {
    Exposure::Manual((0.22 / mean_of(picture, |radiance| radiance.powf(0.25)).powi(4)).log2() as f32)
}

fn mean_of(picture: &Picture, value: impl Fn(f64) -> f64) -> f64 {
    let sum: f64 = picture.radiance().iter().map(|pixel| value(f64::from(pixel.element_sum()) / 3.0)).sum();
    sum / picture.radiance().len() as f64
}
