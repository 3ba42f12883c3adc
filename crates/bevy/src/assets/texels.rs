//! Decodes the largest level of an image.

use bevy::prelude::*;
use bevy::render::render_resource::{TextureDataOrder, TextureDimension, TextureFormat, TextureUsages};
use block_compression::decode::{decompress_blocks_as_rgba8, decompress_blocks_as_rgba32f};
use block_compression::{BC6HSettings, BC7Settings, CompressionVariant};
use half::f16;

use super::Absence;

/// Four channels for each texel, as a shader reads them but for sRGB.
pub enum Texels {
    Bytes(Vec<[u8; 4]>),
    Floats(Vec<Vec4>),
}

impl Texels {
    pub fn into_floats(self, is_srgb: bool) -> Vec<Vec4> {
        let linear: [f32; 256] = std::array::from_fn(|byte| byte as f32 / 255.0);
        let colors = if is_srgb { linear.map(Srgba::gamma_function) } else { linear };
        let decode =
            |[red, green, blue, alpha]: [usize; 4]| Vec4::new(colors[red], colors[green], colors[blue], linear[alpha]);
        match self {
            Self::Bytes(texels) => texels.into_iter().map(|texel| decode(texel.map(usize::from))).collect(),
            Self::Floats(texels) => texels,
        }
    }
}

fn unsupported(fault: impl std::fmt::Display) -> Absence {
    Absence::Unsupported(format!("one of its images {fault}"))
}

pub fn decode(image: &Image, layer: u32) -> Result<Texels, Absence> {
    use TextureFormat::*;
    let (bytes, format) = (level(image, layer)?, image.texture_descriptor.format);
    let blocks = |variant: CompressionVariant| decode_blocks(variant, image.size(), bytes, decompress_blocks_as_rgba8);
    let channels = usize::from(format.components());
    Ok(match format.remove_srgb_suffix() {
        Rgba8Unorm => Texels::Bytes(bytes.as_chunks().0.to_vec()),
        Bgra8Unorm => Texels::Bytes(
            bytes.as_chunks().0.iter().map(|&[blue, green, red, alpha]| [red, green, blue, alpha]).collect(),
        ),
        Rg8Unorm => Texels::Bytes(bytes.as_chunks().0.iter().map(|&[red, green]| [red, green, 0, 255]).collect()),
        R8Unorm => Texels::Bytes(bytes.iter().map(|&red| [red, 0, 0, 255]).collect()),
        Bc1RgbaUnorm => Texels::Bytes(blocks(CompressionVariant::BC1)),
        Bc2RgbaUnorm => Texels::Bytes(blocks(CompressionVariant::BC2)),
        Bc3RgbaUnorm => Texels::Bytes(blocks(CompressionVariant::BC3)),
        Bc4RUnorm => Texels::Bytes(blocks(CompressionVariant::BC4).iter().map(|texel| [texel[0], 0, 0, 255]).collect()),
        Bc5RgUnorm => {
            Texels::Bytes(blocks(CompressionVariant::BC5).iter().map(|texel| [texel[0], texel[1], 0, 255]).collect())
        }
        Bc7RgbaUnorm => Texels::Bytes(blocks(CompressionVariant::BC7(BC7Settings::alpha_ultrafast()))),
        Bc6hRgbUfloat => {
            let variant = CompressionVariant::BC6H(BC6HSettings::very_fast());
            let texels = decode_blocks(variant, image.size(), bytes, decompress_blocks_as_rgba32f);
            Texels::Floats(texels.into_iter().map(|texel| Vec4::from(texel).with_w(1.0)).collect())
        }
        R16Unorm | Rg16Unorm | Rgba16Unorm => {
            floats(bytes, channels, |bits| f32::from(u16::from_le_bytes(bits)) / 65535.0)
        }
        R16Float | Rg16Float | Rgba16Float => floats(bytes, channels, |bits| f16::from_le_bytes(bits).into()),
        R32Float | Rg32Float | Rgba32Float => floats(bytes, channels, f32::from_le_bytes),
        Rgb9e5Ufloat => packed(bytes, |bits| {
            (UVec3::new(bits, bits >> 9, bits >> 18) & 0x1ff).as_vec3() * ((bits >> 27) as f32 - 24.0).exp2()
        }),
        // Each channel is the top of a half, without its sign.
        Rg11b10Ufloat => packed(bytes, |bits| {
            [bits << 4 & 0x7ff0, bits >> 7 & 0x7ff0, bits >> 17 & 0x7fe0]
                .map(|half| f16::from_bits(half as u16).into())
                .into()
        }),
        _ => return Err(unsupported(format!("has the format {format:?}"))),
    })
}

/// The bytes of one layer's largest level.
fn level(image: &Image, layer: u32) -> Result<&[u8], Absence> {
    let descriptor = &image.texture_descriptor;
    let is_written = descriptor.usage.intersects(TextureUsages::RENDER_ATTACHMENT | TextureUsages::STORAGE_BINDING);
    let data = image.data.as_deref().filter(|_| !is_written).ok_or_else(|| unsupported("is drawn on the GPU"))?;
    if descriptor.dimension != TextureDimension::D2 || image.size().min_element() == 0 {
        return Err(unsupported("is not two-dimensional"));
    }
    let (width, height) = descriptor.format.block_dimensions();
    let blocks = image.width().div_ceil(width) as usize * image.height().div_ceil(height) as usize;
    let length = blocks * descriptor.format.block_copy_size(None).unwrap_or(0) as usize;
    let stride = match image.data_order {
        TextureDataOrder::LayerMajor => data.len() / descriptor.size.depth_or_array_layers.max(1) as usize,
        TextureDataOrder::MipMajor => length,
    };
    let start = layer as usize * stride;
    data.get(start..start + length).ok_or_else(|| unsupported("has less data than its size needs"))
}

fn floats<const N: usize>(bytes: &[u8], channels: usize, scalar: impl Fn([u8; N]) -> f32) -> Texels {
    let widen =
        |texel: &[[u8; N]]| std::array::from_fn(|index| texel.get(index).map_or(Vec4::W[index], |&bits| scalar(bits)));
    Texels::Floats(bytes.as_chunks().0.chunks(channels).map(widen).map(Vec4::from_array).collect())
}

fn packed(bytes: &[u8], unpack: impl Fn(u32) -> Vec3) -> Texels {
    Texels::Floats(bytes.as_chunks().0.iter().map(|&bits| unpack(u32::from_le_bytes(bits)).extend(1.0)).collect())
}

fn decode_blocks<T: Copy + Default>(
    variant: CompressionVariant,
    size: UVec2,
    bytes: &[u8],
    decompress: fn(CompressionVariant, u32, u32, &[u8], &mut [T]),
) -> Vec<[T; 4]> {
    let padded = size.map(|side| side.next_multiple_of(4));
    let mut texels = vec![[T::default(); 4]; padded.x as usize * padded.y as usize];
    decompress(variant, padded.x, padded.y, bytes, texels.as_flattened_mut());
    texels.chunks(padded.x as usize).take(size.y as usize).flat_map(|row| &row[..size.x as usize]).copied().collect()
}

#[cfg(test)]
mod tests {
    use bevy::render::render_resource::Extent3d;

    use super::*;

    #[test]
    fn each_kind_of_format_decodes() {
        let cases: [(TextureFormat, &[u8], [f32; 4]); 6] = [
            (TextureFormat::Bgra8UnormSrgb, &[255, 188, 0, 51], [0.0, 0.503, 1.0, 0.2]),
            (TextureFormat::Rg16Float, &[0, 0x3c, 0, 0x40], [1.0, 2.0, 0.0, 1.0]),
            (TextureFormat::Rgb9e5Ufloat, &(1u32 | 2 << 9 | 3 << 18 | 25 << 27).to_le_bytes(), [2.0, 4.0, 6.0, 1.0]),
            (TextureFormat::Rg11b10Ufloat, &(15u32 << 6 | 16 << 17 | 17 << 27).to_le_bytes(), [1.0, 2.0, 4.0, 1.0]),
            (TextureFormat::Bc1RgbaUnorm, &[0, 0xf8, 0, 0, 0, 0, 0, 0], [1.0, 0.0, 0.0, 1.0]),
            (TextureFormat::Bc5RgUnorm, &[255, 0, 0, 0, 0, 0, 0, 0, 51, 0, 0, 0, 0, 0, 0, 0], [1.0, 0.2, 0.0, 1.0]),
        ];
        for (format, bytes, wanted) in cases {
            let mut image = Image::new_uninit(Extent3d::default(), TextureDimension::D2, format, default());
            image.data = Some(bytes.to_vec());
            let texels = decode(&image, 0).unwrap().into_floats(format.is_srgb());
            assert!(texels.len() == 1 && texels[0].abs_diff_eq(wanted.into(), 1e-3), "{format:?}: {texels:?}");
        }
    }
}
