//! Figures about pictures.

use sunlit::Picture;

/// The mean linear radiance.
pub fn mean(picture: &Picture) -> f64 {
    mean_of(picture, |radiance| radiance)
}

/// The mean of `value`, a function of each pixel's radiance.
pub fn mean_of(picture: &Picture, value: impl Fn(f64) -> f64) -> f64 {
    let sum: f64 = picture.radiance().iter().map(|pixel| value(f64::from(pixel.element_sum()) / 3.0)).sum();
    sum / picture.radiance().len() as f64
}
