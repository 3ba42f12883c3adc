use std::path::Path;

use bevy_ecs::entity::{Entity, EntityIndex};
use bevy_ecs::world::World;
use glam::{Vec3, Vec4};
use image::ImageFormat;
use sunlit_vulkan_core::{Buffer, Image, Recorder, Result as GpuResult};

use crate::picture_files::{self, Channel};
use crate::targets::Targets;
use crate::{Aov, Error};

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
    alpha: Option<Vec<f32>>,
    srgb: Vec<[u8; 4]>,
    aov: Aov,
    exposure: f32,
    rejected_samples: u32,
}

impl Picture {
    pub(crate) fn read(targets: &Targets) -> GpuResult<Self> {
        let film = targets.technique.film();
        let size = film.size();
        let mut recorder = Recorder::new(&targets.device)?;
        recorder.pass("read back");
        let radiance = recorder.read_image(&film.radiance, 0)?;
        let mut read_optional =
            |image: &Option<Image>| image.as_ref().map(|image| recorder.read_image(image, 0)).transpose();
        let (unlit, alpha) = (read_optional(&film.unlit)?, read_optional(&film.alpha)?);
        let srgb = recorder.read_image(&targets.display.image, 0)?;
        let rejected_samples = recorder.read(&targets.rejected_samples)?;
        let (stops, metered) = targets.display.stops();
        let metered = metered.map(|metered| recorder.read(metered)).transpose()?;
        recorder.submit()?.wait()?;
        let alpha: Option<Vec<Vec4>> = alpha.as_ref().map(Buffer::read).transpose()?;
        let metered: Option<Vec<f32>> = metered.as_ref().map(Buffer::read).transpose()?;
        let mut texels: Vec<Vec4> = radiance.read()?;
        if let Some(unlit) = unlit {
            for (texel, color) in texels.iter_mut().zip(unlit.read::<Vec4>()?) {
                *texel += color;
            }
        }
        Ok(Self {
            size,
            radiance: texels.iter().map(|texel| texel.truncate()).collect(),
            alpha: alpha.map(|texels| texels.iter().map(|texel| texel.x.clamp(0.0, 1.0)).collect()),
            srgb: srgb.read()?,
            aov: targets.aov,
            exposure: stops + metered.map_or(0.0, |metered| metered[0]),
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

    /// How much of each pixel is covered, if the view is [`transparent`](crate::Settings::transparent).
    pub fn alpha(&self) -> Option<&[f32]> {
        self.alpha.as_deref()
    }

    /// The entity in each pixel of an [`Aov::Entity`], or nothing for any other. Ask before `world` despawns any.
    pub fn entities(&self, world: &World) -> Vec<Option<Entity>> {
        let index = |pixel: &Vec3| EntityIndex::from_raw_u32((pixel.x as u32).checked_sub(1)?);
        let pixels = self.radiance.iter().filter(|_| self.aov == Aov::Entity);
        pixels.map(|pixel| Some(world.entities().resolve_from_index(index(pixel)?))).collect()
    }

    /// The stops that it was exposed by. [`Exposure::Manual`](crate::Exposure::Manual) with these holds a film still.
    pub fn exposure(&self) -> f32 {
        self.exposure
    }

    /// What a window would show, as sRGB. Its alpha is 255 unless the view is transparent.
    pub fn srgb(&self) -> &[[u8; 4]] {
        &self.srgb
    }

    /// How many samples were not finite, and were counted as black. Any at all point to a fault in a shader.
    pub fn rejected_samples(&self) -> u32 {
        self.rejected_samples
    }

    /// Writes [`srgb`](Self::srgb) to a `.png` or `.jpg` file, or [`radiance`](Self::radiance) to an `.exr` file.
    ///
    /// The file appears whole or not at all, and an older one survives a failure. It keeps the older one's
    /// permissions, and a symbolic link is followed.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        match ImageFormat::from_path(path) {
            Ok(ImageFormat::Png | ImageFormat::Jpeg) => picture_files::save_srgb(path, self.size, &self.srgb),
            Ok(ImageFormat::OpenExr) => picture_files::save_exr(path, self.size, self.channels(&["R", "G", "B"])),
            _ => Err(Error::saving(path, "the name must end in .png, .jpg or .exr")),
        }
    }

    /// Writes pictures of one size and of different AOVs as the layers of one `.exr` file, as [`save`](Self::save) does.
    pub fn save_layers(pictures: &[Self], path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        let size = pictures.first().map(Self::size).filter(|&size| pictures.iter().all(|picture| picture.size == size));
        let Some(size) = size.filter(|_| matches!(ImageFormat::from_path(path), Ok(ImageFormat::OpenExr))) else {
            return Err(Error::saving(path, "layers need an .exr file, and pictures of one size"));
        };
        let layer = |picture: &Self| {
            picture.channels(match picture.aov {
                Aov::Color => &["R", "G", "B"],
                Aov::Albedo => &["albedo.R", "albedo.G", "albedo.B"],
                Aov::Normal => &["normal.X", "normal.Y", "normal.Z"],
                Aov::Position => &["position.X", "position.Y", "position.Z"],
                Aov::Depth => &["depth.Z"],
                Aov::Entity => &["entity.id"],
                Aov::Motion => &["motion.X", "motion.Y"],
            })
        };
        picture_files::save_exr(path, size, pictures.iter().flat_map(layer).collect())
    }

    fn channels(&self, names: &[&'static str]) -> Vec<Channel> {
        let mut channels = picture_files::split(names, &self.radiance);
        channels.extend(self.alpha.clone().map(|alpha| ("A", alpha)));
        channels
    }
}
