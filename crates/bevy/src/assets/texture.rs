//! From an image to a texture. In Bevy the format says whether it is sRGB, and in Sunlit the slot does.

use bevy::image::{ImageAddressMode, ImageFilterMode, ImageSampler, ImageSamplerDescriptor};
use bevy::prelude::*;
use sunlit::{Filter, Sampler, Texture, Wrap};

use super::Absence;
use super::texels::{self, Texels};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Usage {
    Color,
    Data,
    Normal,
    /// With Y pointing down, as for DirectX.
    FlippedNormal,
}

impl Usage {
    pub const ALL: [Self; 4] = [Self::Color, Self::Data, Self::Normal, Self::FlippedNormal];
}

pub fn convert(image: &Image, usage: Usage) -> Result<Texture, Absence> {
    let format = image.texture_descriptor.format;
    let is_normal = matches!(usage, Usage::Normal | Usage::FlippedNormal);
    let mut texels = match texels::decode(image, 0)? {
        Texels::Bytes(texels) if is_normal || format.is_srgb() == (usage == Usage::Color) => texels,
        other => {
            let colors = other.into_floats(format.is_srgb()).into_iter().map(LinearRgba::from_vec4);
            colors
                .map(|color| if usage == Usage::Color { Srgba::from(color).to_u8_array() } else { color.to_u8_array() })
                .collect()
        }
    };
    if is_normal && format.components() == 2 {
        for texel in &mut texels {
            let slope = Vec2::new(texel[0].into(), texel[1].into()) / 127.5 - 1.0;
            texel[2] = (128.0 + 127.5 * (1.0 - slope.length_squared()).max(0.0).sqrt()) as u8;
        }
    }
    if usage == Usage::FlippedNormal {
        texels.iter_mut().for_each(|texel| texel[1] = !texel[1]);
    }
    Ok(Texture::from_rgba8(image.width(), image.height(), texels.into_flattened())?)
}

/// Sunlit always has mipmaps.
pub fn sampler(image: &Image, default: &ImageSamplerDescriptor) -> Sampler {
    let descriptor = match &image.sampler {
        ImageSampler::Default => default,
        ImageSampler::Descriptor(descriptor) => descriptor,
    };
    let filter =
        |mode: ImageFilterMode| if mode == ImageFilterMode::Nearest { Filter::Nearest } else { Filter::Linear };
    let mut sampler = Sampler::default();
    (sampler.magnify, sampler.minify) = (filter(descriptor.mag_filter), filter(descriptor.min_filter));
    sampler.wrap = [descriptor.address_mode_u, descriptor.address_mode_v].map(|mode| match mode {
        ImageAddressMode::Repeat => Wrap::Repeat,
        ImageAddressMode::MirrorRepeat => Wrap::Mirror,
        ImageAddressMode::ClampToEdge | ImageAddressMode::ClampToBorder => Wrap::Clamp,
    });
    sampler
}
