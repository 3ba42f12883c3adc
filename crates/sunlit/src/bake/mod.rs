//! Bakes a world's light into textures.

mod atlas;
mod exposure;
mod glb;
mod leaks;
mod parts;
mod raster;
mod seams;
mod texels;
mod tracing;
mod unwrap;

use std::path::{Path, PathBuf};

use atlas::Atlas;
use bevy_ecs::world::World;
use glam::Vec3;
use leaks::Walls;
use parts::Scene;
use sunlit_scene::srgb;
use sunlit_shaders::layout::BakeMean;
use texels::Texels;

use crate::denoise::Guides;
use crate::{Denoiser, Error, Renderer, Settings, picture_files};

const MIN_SIZE: u32 = 8;
const MAX_SIZE: u32 = 8192;

/// How [`Renderer::bake`] works.
///
/// ```
/// let mut draft = sunlit::BakeOptions::default();
/// (draft.size, draft.samples) = (512, 32);
/// ```
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct BakeOptions<'a> {
    /// The lightmap's width and height in texels, from 8 to 8,192. 2,048 by default.
    pub size: u32,
    /// Paths from each texel. 256 by default.
    pub samples: u32,
    /// As in [`Settings`].
    pub bounces: u32,
    /// Picks the noise.
    pub seed: u32,
    /// The stops by which light is scaled to fit a texture. By default 0, unless that would be far too dark or bright.
    pub exposure: Option<f32>,
    /// Removes the noise.
    pub denoiser: Option<&'a Denoiser>,
}

impl Default for BakeOptions<'_> {
    fn default() -> Self {
        Self { size: 2048, samples: 256, bounces: Settings::UNLIMITED_BOUNCES, seed: 0, exposure: None, denoiser: None }
    }
}

/// A world's meshes with their light in one texture.
///
/// ```no_run
/// # use sunlit::{prelude::*, *};
/// # let mut world = World::new();
/// # let mut renderer = Renderer::new(&Gpu::new(&GpuOptions::default())?)?;
/// renderer.bake(&mut world, &BakeOptions::default(), |_| {})?.save("lit.glb")?;
/// # Ok::<(), sunlit::Error>(())
/// ```
pub struct BakedScene {
    glb: Vec<u8>,
    size: u32,
    lightmap: Vec<Vec3>,
    exposure: f32,
}

impl BakedScene {
    /// The stops by which its texture's light was scaled.
    pub fn exposure(&self) -> f32 {
        self.exposure
    }

    /// Where [`save`](Self::save) puts the lightmap of the scene at `path`.
    pub fn lightmap_path(path: &Path) -> PathBuf {
        path.with_extension("lightmap.exr")
    }

    /// Writes a `.glb` file with unlit materials, and beside it the plain lightmap: what a white matte surface would
    /// show, before exposure. Each appears whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("glb")) {
            return Err(Error::saving(path, "the name must end in .glb"));
        }
        picture_files::write(path, &self.glb)?;
        let channels = picture_files::split(&["R", "G", "B"], &self.lightmap);
        picture_files::save_exr(&Self::lightmap_path(path), [self.size; 2], channels)
    }
}

impl Renderer {
    /// Path-traces the light on every mesh as it stands. `progress` hears the fraction that is done.
    pub fn bake(
        &mut self,
        world: &mut World,
        options: &BakeOptions<'_>,
        progress: impl FnMut(f32),
    ) -> Result<BakedScene, Error> {
        let has_exposure = options.exposure.is_none_or(f32::is_finite);
        if !((MIN_SIZE..=MAX_SIZE).contains(&options.size) && options.samples > 0 && has_exposure) {
            return Err(Error::Bake(format!(
                "it needs a size from {MIN_SIZE} to {MAX_SIZE}, a sample, and a finite exposure"
            )));
        }
        let scene = Scene::gather(self, world, options)?;
        let atlas = Atlas::pack(unwrap::charts(&scene), options.size)?;
        let mut texels = Texels::place(&scene, &atlas);
        let walls = Walls::find(self, world, &scene, &texels)?;
        // A jittered sample could end up on the far side.
        walls.beside().for_each(|texel| texels.list[texel].hold_still());
        let means = tracing::trace(self, world, texels.list.iter().map(|texel| texel.point), options, progress)?;

        let mut light: Vec<Vec3> = means.iter().map(|mean| mean.light).collect();
        walls.stop_leaks(&texels, &mut light);
        if let Some(denoiser) = options.denoiser {
            light = denoise(denoiser, &texels, &light)?;
            walls.stop_leaks(&texels, &mut light);
        }
        // The denoiser leaves a trace of light on hidden texels.
        let lit = means.iter().zip(&light).filter(|(mean, _)| mean.light != Vec3::ZERO);
        let reflected = lit.map(|(mean, light)| (mean.albedo * light).max_element());
        let exposure = options.exposure.unwrap_or_else(|| exposure::fitting(reflected.collect()));
        let mut lightmap = texels.image(|texel| light[texel]);
        let beside_walls = texels.image(|texel| texels.list[texel].is_still());
        seams::stitch(&seams::find(self, world, &scene, &atlas)?, &beside_walls, options.size, &mut lightmap);

        let surfaces = texels.image(|texel| (means[texel], scene.part_of(texels.list[texel].side).material.unlit));
        let shade = |(&light, &(mean, is_unlit)): (&Vec3, &(BakeMean, bool))| {
            let color = (mean.albedo * light + mean.emission) * if is_unlit { 1.0 } else { exposure.exp2() };
            // Clipping each channel would change the hue.
            let [red, green, blue] =
                (color.max(Vec3::ZERO) / color.max_element().max(1.0)).to_array().map(srgb::encode);
            [red, green, blue, (255.0 * mean.alpha).round() as u8]
        };
        let texture: Vec<[u8; 4]> = lightmap.iter().zip(&surfaces).map(shade).collect();
        let png =
            picture_files::encode_png([options.size; 2], &texture).map_err(|cause| Error::Bake(cause.to_string()))?;
        Ok(BakedScene {
            glb: glb::encode(world, &scene, &atlas, &png, exposure),
            size: options.size,
            lightmap,
            exposure,
        })
    }
}

fn denoise(denoiser: &Denoiser, texels: &Texels, light: &[Vec3]) -> Result<Vec<Vec3>, Error> {
    let mut image = texels.image(|texel| light[texel]);
    // A shade of its own for each chart keeps the filter from mixing neighbours in the atlas.
    let shade =
        |texel: usize| Vec3::splat(0.3 + 0.7 * (f64::from(texels.list[texel].chart) * 0.618_034).fract() as f32);
    let (albedo, normal) = (texels.image(shade), texels.image(|texel| texels.list[texel].normal));
    denoiser.filter([texels.size; 2], &mut image, Guides { albedo: &albedo, normal: &normal, are_clean: true })?;
    Ok(texels.list.iter().map(|texel| image[texel.index as usize]).collect())
}
