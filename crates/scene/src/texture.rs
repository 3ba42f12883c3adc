use std::fmt;
use std::io::{BufRead, Cursor, Seek};
use std::path::Path;
use std::sync::Arc;

use glam::Affine2;
use image::{DynamicImage, ImageError, ImageReader, Limits};

use crate::blocks::BlockSource;
use crate::{AssetError, Handle, dds};

/// An 8-bit RGBA image, top row first. The slot that uses it decides whether it is sRGB or linear.
///
/// ```
/// # use sunlit::{prelude::*, *};
/// let ramp = Texture::from_fn(256, 1, |x, _| [x as u8, 0, 0, 255])?;
/// let painted = Material::default().with_texture(TextureSlot::BaseColor, ramp);
/// # Ok::<(), sunlit::Error>(())
/// ```
#[derive(Clone)]
pub struct Texture {
    name: String,
    width: u32,
    height: u32,
    rgba: Vec<u8>,
    block_source: Option<Arc<dyn BlockSource>>,
}

impl Texture {
    /// The longest side that a texture or an environment map may have.
    pub const MAX_SIDE: u32 = 16_384;

    /// Takes four bytes a pixel.
    pub fn from_rgba8(width: u32, height: u32, rgba: Vec<u8>) -> Result<Self, AssetError> {
        check_size(width, height, rgba.len(), 4)?;
        Ok(Self { name: String::new(), width, height, rgba, block_source: None })
    }

    /// Asks `pixel` for the value at each `(x, y)`.
    pub fn from_fn(width: u32, height: u32, mut pixel: impl FnMut(u32, u32) -> [u8; 4]) -> Result<Self, AssetError> {
        check_sides(width, height)?;
        let rgba = (0..width * height).flat_map(|index| pixel(index % width, index / width)).collect();
        Self::from_rgba8(width, height, rgba)
    }

    /// Reads a PNG, JPEG or DDS file. Its content decides the format.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, AssetError> {
        let path = path.as_ref();
        let unreadable = |cause: String| AssetError::Unreadable { path: path.to_owned(), cause };
        let bytes = std::fs::read(path).map_err(|error| unreadable(error.to_string()))?;
        let texture = if bytes.starts_with(dds::MAGIC) {
            dds::decode(&bytes).map_err(|error| unreadable(error.to_string()))?
        } else {
            let image = decode_image(path, ImageReader::new(Cursor::new(bytes)))?.into_rgba8();
            Self::from_rgba8(image.width(), image.height(), image.into_raw())?
        };
        Ok(texture.named(path.display().to_string()))
    }

    /// Gives it a name for messages and graphics debuggers.
    pub fn named(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// The name, which may be empty.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Width and height in pixels.
    pub fn size(&self) -> [u32; 2] {
        [self.width, self.height]
    }

    /// Four bytes a pixel.
    pub fn rgba8(&self) -> &[u8] {
        &self.rgba
    }

    #[doc(hidden)]
    pub fn with_block_source(self, source: Arc<dyn BlockSource>) -> Self {
        Self { block_source: Some(source), ..self }
    }

    #[doc(hidden)]
    pub fn block_source(&self) -> Option<&dyn BlockSource> {
        self.block_source.as_deref()
    }
}

impl PartialEq for Texture {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, self.size(), &self.rgba) == (&other.name, other.size(), &other.rgba)
    }
}

impl fmt::Debug for Texture {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Texture({:?}, {}x{})", self.name, self.width, self.height)
    }
}

pub(crate) fn check_sides(width: u32, height: u32) -> Result<(), AssetError> {
    if [width, height].iter().all(|side| (1..=Texture::MAX_SIDE).contains(side)) {
        return Ok(());
    }
    let limit = Texture::MAX_SIDE;
    Err(AssetError::Invalid(format!("an image is {width}x{height}, but each side must be from 1 to {limit}")))
}

pub(crate) fn check_size(width: u32, height: u32, values: usize, per_pixel: usize) -> Result<(), AssetError> {
    check_sides(width, height)?;
    let needed = width as usize * height as usize * per_pixel;
    if values == needed {
        return Ok(());
    }
    Err(AssetError::Invalid(format!("a {width}x{height} image needs {needed} values, but has {values}")))
}

pub(crate) fn open_image(path: &Path) -> Result<DynamicImage, AssetError> {
    let unreadable = |error: std::io::Error| AssetError::Unreadable { path: path.to_owned(), cause: error.to_string() };
    decode_image(path, ImageReader::open(path).map_err(unreadable)?)
}

fn decode_image(path: &Path, reader: ImageReader<impl BufRead + Seek>) -> Result<DynamicImage, AssetError> {
    let decode = || -> Result<DynamicImage, ImageError> {
        let mut limits = Limits::no_limits();
        limits.max_image_width = Some(Texture::MAX_SIDE);
        limits.max_image_height = Some(Texture::MAX_SIDE);
        let mut reader = reader.with_guessed_format()?;
        reader.limits(limits);
        reader.decode()
    };
    decode().map_err(|error| AssetError::Unreadable { path: path.to_owned(), cause: error.to_string() })
}

/// How a material reads a texture.
///
/// ```
/// # use sunlit::{prelude::*, *};
/// # let bricks = Texture::from_fn(2, 2, |_, _| [255; 4])?;
/// let tiled = TextureBinding::from(bricks).with_transform(glam::Affine2::from_scale(Vec2::splat(8.0)));
/// # Ok::<(), sunlit::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TextureBinding {
    /// The image.
    pub texture: Handle<Texture>,
    /// Filtering and wrapping.
    pub sampler: Sampler,
    /// Which of the geometry's UV sets addresses it. A set that the geometry lacks reads as (0, 0).
    pub uv_set: u32,
    /// Applied to the UVs first.
    pub uv_transform: Affine2,
}

impl TextureBinding {
    /// Sets [`uv_transform`](Self::uv_transform).
    pub fn with_transform(self, uv_transform: Affine2) -> Self {
        Self { uv_transform, ..self }
    }
}

impl From<Handle<Texture>> for TextureBinding {
    fn from(texture: Handle<Texture>) -> Self {
        Self { texture, sampler: Sampler::default(), uv_set: 0, uv_transform: Affine2::IDENTITY }
    }
}

impl From<Texture> for TextureBinding {
    fn from(texture: Texture) -> Self {
        Handle::new(texture).into()
    }
}

/// Filtering and wrapping. The default is trilinear and repeats.
///
/// ```
/// # use sunlit::{prelude::*, *};
/// let mut decal = Sampler::default();
/// decal.wrap = [Wrap::Clamp; 2];
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Sampler {
    /// Used where a texel covers several pixels.
    pub magnify: Filter,
    /// Used where a pixel covers several texels.
    pub minify: Filter,
    /// Used between mip levels. `None` reads only the full-size image.
    pub mipmaps: Option<Filter>,
    /// Along U and along V.
    pub wrap: [Wrap; 2],
}

impl Default for Sampler {
    fn default() -> Self {
        Self { magnify: Filter::Linear, minify: Filter::Linear, mipmaps: Some(Filter::Linear), wrap: [Wrap::Repeat; 2] }
    }
}

/// How neighbouring texels or mip levels are combined.
///
/// ```
/// # use sunlit::{prelude::*, *};
/// let mut pixel_art = Sampler::default();
/// pixel_art.magnify = Filter::Nearest;
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Filter {
    /// Takes the closest.
    Nearest,
    /// Blends them.
    Linear,
}

/// What lies outside UVs 0 to 1.
///
/// ```
/// # use sunlit::{prelude::*, *};
/// let mut seamless = Sampler::default();
/// seamless.wrap = [Wrap::Mirror, Wrap::Repeat];
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Wrap {
    /// The image again.
    Repeat,
    /// The image again, flipped each time.
    Mirror,
    /// The edge texel.
    Clamp,
}
