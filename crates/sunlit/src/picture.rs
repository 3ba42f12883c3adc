use std::io::Cursor;
use std::path::Path;

use glam::{Vec3, Vec4};
use image::{ExtendedColorType, ImageFormat};
use sunlit_pipelines::Film;
use sunlit_vulkan_core::{Buffer, Image, Recorder, Result as GpuResult};

use crate::Error;
use crate::files::write_atomically;

/// A view's content, read back from the GPU. Rows run from the top.
///
/// ```no_run
/// # use sunlit::{prelude::*, *};
/// # let mut world = World::new();
/// # let mut view = View::default();
/// # let mut renderer = Renderer::new(&Gpu::new(&GpuOptions::default())?)?;
/// renderer.render(&mut world, &mut view, 256)?.save("still.exr")?;
/// # Ok::<(), sunlit::Error>(())
/// ```
#[derive(Clone)]
pub struct Picture {
    size: [u32; 2],
    radiance: Vec<Vec3>,
    srgb: Vec<[u8; 4]>,
    rejected_samples: u32,
}

impl Picture {
    pub(crate) fn read(film: &Film, srgb: &Image, rejected_samples: &Buffer) -> GpuResult<Self> {
        let size = film.size();
        let mut recorder = Recorder::new(srgb.device())?;
        recorder.pass("read back");
        let radiance = recorder.read_image(&film.radiance, 0)?;
        let unlit = film.unlit.as_ref().map(|unlit| recorder.read_image(unlit, 0)).transpose()?;
        let srgb = recorder.read_image(srgb, 0)?;
        let rejected_samples = recorder.read(rejected_samples)?;
        recorder.submit()?.wait()?;
        let mut texels: Vec<Vec4> = radiance.read()?;
        if let Some(unlit) = unlit {
            for (texel, color) in texels.iter_mut().zip(unlit.read::<Vec4>()?) {
                *texel += color;
            }
        }
        Ok(Self {
            size,
            radiance: texels.iter().map(|texel| texel.truncate()).collect(),
            srgb: srgb.read()?,
            rejected_samples: rejected_samples.read()?[0],
        })
    }

    /// Width and height in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Scene-linear Rec. 709 radiance, before exposure and tone mapping; or the view's [`Aov`](crate::Aov).
    pub fn radiance(&self) -> &[Vec3] {
        &self.radiance
    }

    /// What a window would show, as sRGB with an alpha of 255.
    pub fn srgb(&self) -> &[[u8; 4]] {
        &self.srgb
    }

    /// How many samples were not finite, and were counted as black. Any at all point to a fault in a shader.
    pub fn rejected_samples(&self) -> u32 {
        self.rejected_samples
    }

    /// Writes [`srgb`](Self::srgb) to a `.png` file, or [`radiance`](Self::radiance) to an `.exr` file.
    ///
    /// The file appears whole or not at all, and an older one survives a failure. It keeps the older one's
    /// permissions, and a symbolic link is followed.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        match ImageFormat::from_path(path) {
            Ok(ImageFormat::Png) => save(path, self.size, self.srgb.as_flattened(), ImageFormat::Png),
            Ok(ImageFormat::OpenExr) => {
                save(path, self.size, bytemuck::cast_slice(&self.radiance), ImageFormat::OpenExr)
            }
            _ => Err(Error::Save { path: path.to_owned(), cause: "the name must end in .png or .exr".into() }),
        }
    }
}

/// Writes RGBA bytes as PNG, or RGB floats as EXR.
pub(crate) fn save(path: &Path, [width, height]: [u32; 2], bytes: &[u8], format: ImageFormat) -> Result<(), Error> {
    let color = if format == ImageFormat::Png { ExtendedColorType::Rgba8 } else { ExtendedColorType::Rgb32F };
    let write = || -> Result<(), Box<dyn std::error::Error>> {
        let mut encoded = Cursor::new(Vec::new());
        image::write_buffer_with_format(&mut encoded, bytes, width, height, color, format)?;
        Ok(write_atomically(path, encoded.get_ref())?)
    };
    write().map_err(|cause| Error::Save { path: path.to_owned(), cause: cause.to_string() })
}
