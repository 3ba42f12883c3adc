//! DirectDraw Surface files: BC1 to BC5, BC7, or plain 8-bit channels.

use ddsfile::{Caps2, D3DFormat, Dds, DxgiFormat, FourCC, Header10, MiscFlag};

use crate::blocks::{self, BlockFormat, Blocks, level_count, level_size};
use crate::{AssetError, Texture};

/// What every such file starts with.
pub const MAGIC: &[u8] = b"DDS ";
/// The magic and both headers.
const MAX_HEADER_BYTES: usize = 148;

/// Reads only the header.
pub fn size(bytes: &[u8]) -> Result<[u32; 2], AssetError> {
    let file = parse(&bytes[..bytes.len().min(MAX_HEADER_BYTES)])?;
    Ok([file.get_width(), file.get_height()])
}

/// Reads the whole file.
pub fn decode(bytes: &[u8]) -> Result<Texture, AssetError> {
    let file = parse(bytes)?;
    let size = [file.get_width(), file.get_height()];
    crate::texture::check_sides(size[0], size[1])?;
    let Some(format) = block_format(&file) else { return plain(&file, size) };
    let (mut rest, mut levels) = (file.data.as_slice(), Vec::new());
    for level in 0..(file.get_num_mipmap_levels() as usize).clamp(1, level_count(size)) {
        levels.push(rest.split_off(..format.bytes_in(level_size(size, level))).ok_or_else(cut_short)?.to_vec());
    }
    blocks::texture(size, Blocks { format, levels })
}

fn parse(bytes: &[u8]) -> Result<Dds, AssetError> {
    let file = Dds::read(bytes).map_err(|error| AssetError::Invalid(format!("bad DDS: {error}")))?;
    // `get_num_array_layers` overflows on a long array of cubes.
    let has_layers = |header: &Header10| header.array_size > 1 || header.misc_flag.contains(MiscFlag::TEXTURECUBE);
    if file.get_depth() > 1
        || file.header10.as_ref().is_some_and(has_layers)
        || file.header.caps2.contains(Caps2::CUBEMAP)
    {
        return Err(AssetError::Invalid("it is a DDS cube, array or volume, not a plain image".into()));
    }
    Ok(file)
}

fn cut_short() -> AssetError {
    AssetError::Invalid("the DDS is cut short".into())
}

fn block_format(file: &Dds) -> Option<BlockFormat> {
    use DxgiFormat::*;
    let four_cc = file.header.spf.fourcc.as_ref().map(|FourCC(code)| code.to_le_bytes());
    Some(match (four_cc.as_ref(), file.get_dxgi_format()) {
        (Some(b"DXT1"), _) | (_, Some(BC1_Typeless | BC1_UNorm | BC1_UNorm_sRGB)) => BlockFormat::Bc1,
        (Some(b"DXT3"), _) | (_, Some(BC2_Typeless | BC2_UNorm | BC2_UNorm_sRGB)) => BlockFormat::Bc2,
        (Some(b"DXT5"), _) | (_, Some(BC3_Typeless | BC3_UNorm | BC3_UNorm_sRGB)) => BlockFormat::Bc3,
        (Some(b"ATI1" | b"BC4U"), _) | (_, Some(BC4_Typeless | BC4_UNorm)) => BlockFormat::Bc4,
        (Some(b"ATI2" | b"BC5U"), _) | (_, Some(BC5_Typeless | BC5_UNorm)) => BlockFormat::Bc5,
        (_, Some(BC7_Typeless | BC7_UNorm | BC7_UNorm_sRGB)) => BlockFormat::Bc7,
        _ => return None,
    })
}

fn plain(file: &Dds, [width, height]: [u32; 2]) -> Result<Texture, AssetError> {
    use DxgiFormat::*;
    type ToRgba = fn(&[u8]) -> [u8; 4];
    let (channels, to_rgba): (usize, ToRgba) = match (file.get_d3d_format(), file.get_dxgi_format()) {
        (Some(D3DFormat::A8B8G8R8), _) | (_, Some(R8G8B8A8_UNorm | R8G8B8A8_UNorm_sRGB)) => {
            (4, |pixel| [pixel[0], pixel[1], pixel[2], pixel[3]])
        }
        (Some(D3DFormat::A8R8G8B8), _) | (_, Some(B8G8R8A8_UNorm | B8G8R8A8_UNorm_sRGB)) => {
            (4, |pixel| [pixel[2], pixel[1], pixel[0], pixel[3]])
        }
        (Some(D3DFormat::X8R8G8B8), _) | (_, Some(B8G8R8X8_UNorm | B8G8R8X8_UNorm_sRGB)) => {
            (4, |pixel| [pixel[2], pixel[1], pixel[0], 255])
        }
        (Some(D3DFormat::R8G8B8), _) => (3, |pixel| [pixel[2], pixel[1], pixel[0], 255]),
        (Some(D3DFormat::L8), _) | (_, Some(R8_UNorm)) => (1, |pixel| [pixel[0], pixel[0], pixel[0], 255]),
        (old, new) => {
            let name = new.map(|new| format!("{new:?}")).or(old.map(|old| format!("{old:?}")));
            return Err(AssetError::Invalid(format!(
                "the DDS format {} is not supported",
                name.unwrap_or("that it has".into())
            )));
        }
    };
    let pixels = file.data.get(..width as usize * height as usize * channels).ok_or_else(cut_short)?;
    Texture::from_rgba8(width, height, pixels.chunks_exact(channels).flat_map(to_rgba).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A file with a legacy header, whose pixel format has these seven words.
    fn file([width, height]: [u32; 2], levels: u32, format: [u32; 7], data: &[u8]) -> Vec<u8> {
        let head = [124, 0x2_1007, height, width, 0, 0, levels];
        let words = [&head[..], &[0; 11], &[32], &format, &[0x1000, 0, 0, 0, 0]].concat();
        [MAGIC, &words.into_iter().flat_map(u32::to_le_bytes).collect::<Vec<u8>>(), data].concat()
    }

    fn coded(code: &[u8; 4]) -> [u32; 7] {
        [4, u32::from_le_bytes(*code), 0, 0, 0, 0, 0]
    }

    #[test]
    fn blocks_and_plain_channels_decode_at_any_size() {
        let red = [0, 0xf8, 0, 0, 0, 0, 0, 0];
        let hole = [0, 0, 0, 0xf8, 255, 255, 255, 255];
        let flat = [128, 128, 0, 0, 0, 0, 0, 0];
        let cases = [
            (file([5, 3], 3, coded(b"DXT1"), &red.repeat(4)), [255, 0, 0, 255], true),
            (file([4, 4], 1, coded(b"DXT1"), &hole), [0; 4], false),
            (file([4, 4], 1, coded(b"DXT5"), &[flat, red].concat()), [255, 0, 0, 128], false),
            (file([4, 4], 1, coded(b"ATI1"), &flat), [128, 128, 128, 255], false),
            (file([4, 4], 3, coded(b"ATI2"), &flat.repeat(6)), [128, 128, 255, 255], false),
            (file([1, 1], 1, [0x41, 0, 32, 0xff_0000, 0xff00, 0xff, 0xff00_0000], &[1, 2, 3, 4]), [3, 2, 1, 4], false),
        ];
        for (bytes, texel, keeps_blocks) in cases {
            let texture = decode(&bytes).unwrap();
            assert_eq!(texture.size(), size(&bytes).unwrap());
            assert!(texture.rgba8().chunks(4).all(|own| own == texel), "{:?} for {texel:?}", texture.rgba8());
            assert_eq!(texture.block_source().is_some(), keeps_blocks);
        }
    }

    #[test]
    fn a_broken_file_is_named_so() {
        let cases = [
            (file([8, 8], 1, coded(b"DXT1"), &[0; 24]), "cut short"),
            (file([0, 8], 1, coded(b"DXT1"), &[]), "each side"),
            (file([4, 4], 1, coded(b"YUY2"), &[0; 64]), "not supported"),
            (MAGIC.to_vec(), "bad DDS"),
        ];
        for (bytes, cause) in cases {
            let error = decode(&bytes).unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
        }
    }

    #[test]
    fn an_array_of_cubes_is_refused_however_long() {
        let header10: [u32; 5] = [DxgiFormat::BC7_UNorm as u32, 3, MiscFlag::TEXTURECUBE.bits(), u32::MAX, 0];
        let format = [4, u32::from_le_bytes(*b"DX10"), 0, 0, 0, 0, 0];
        let bytes = file([4, 4], 1, format, &header10.map(u32::to_le_bytes).concat());
        assert!(decode(&bytes).err().unwrap().to_string().contains("cube"));
    }
}
