use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::Vec3;
use sunlit_pipelines::{Pipelines, Program};
use sunlit_scene::watch::{Watched, Watcher};
use sunlit_scene::{Environment, EnvironmentMap, Light, Sky};
use sunlit_shaders::layout::{self, PrefilterJob};
use sunlit_vulkan_core::{Buffer, Memory, Recorder, Result};

use crate::{PlacedLight, sky};

const SKY_SIZE: [u32; 2] = [128, 64];
const GRADIENT_SIZE: [u32; 2] = [1, 256];
const GRADIENT_TOP: Vec3 = Vec3::new(0.5, 0.7, 1.0);
/// The texels of all the layers in `light/ambient.glsl`.
const AMBIENT_TEXELS: u32 = 8192 + 2048 + 4 * 512;
/// The sines of the sun's elevation between which dusk falls.
const DUSK_SUN_HEIGHTS: [f32; 2] = [0.1, -0.05];
const MAX_RADIANCE: f32 = 1e18;

/// An environment map on the GPU, with the CDFs for importance sampling it.
pub struct GpuEnvironment {
    source: Environment,
    watcher: Watcher,
    _watched: Option<Watched<EnvironmentMap>>,
    size: [u32; 2],
    worth_sampling: f32,
    mean_radiance: f32,
    texels: Buffer,
    cdfs: Buffer,
    ambient: Option<Buffer>,
}

impl GpuEnvironment {
    /// Records the upload.
    pub fn new(recorder: &mut Recorder, source: &Environment) -> Result<Self> {
        let watcher = Watcher::default();
        let mut watched = None;
        let (size, mut radiance) = match source {
            Environment::Constant(radiance) => ([1, 1], vec![*radiance]),
            Environment::Sky(sky) => {
                let to_sun = to_sun(sky);
                (SKY_SIZE, bake(SKY_SIZE, |direction| sky::radiance(direction, to_sun) * sky.illuminance))
            }
            Environment::Map { map, .. } => {
                watched = Some(watcher.watch(map));
                let map = map.get();
                (map.size(), map.radiance().to_vec())
            }
            _ => {
                (GRADIENT_SIZE, bake(GRADIENT_SIZE, |direction| Vec3::ONE.lerp(GRADIENT_TOP, 0.5 + 0.5 * direction.y)))
            }
        };
        if radiance.iter().any(|texel| !texel.is_finite()) {
            tracing::warn!("the environment has radiance that is not finite, which is drawn black");
        }
        // Filtered and converted panoramas often dip just below zero.
        for texel in &mut radiance {
            *texel = texel.map(|value| if value.is_finite() { value.clamp(0.0, MAX_RADIANCE) } else { 0.0 });
        }

        let (cdfs, mean_radiance, worth_sampling) = distribution(size, &radiance);
        let texels: Vec<[f32; 4]> = radiance.iter().map(|texel| texel.extend(0.0).to_array()).collect();
        let texels = recorder.upload("environment", &texels)?;
        let cdfs = recorder.upload("environment's distribution", &cdfs)?;
        Ok(Self {
            source: source.clone(),
            watcher,
            _watched: watched,
            size,
            worth_sampling,
            mean_radiance,
            texels,
            cdfs,
            ambient: None,
        })
    }

    /// Syncs with the world's environment, and returns whether it changed. Scaling or rotating a map uploads nothing.
    pub fn update(&mut self, recorder: &mut Recorder, source: &Environment) -> Result<bool> {
        let is_edited = !self.watcher.events().is_empty();
        match (&self.source, source) {
            (old, new) if old == new && !is_edited => return Ok(false),
            (Environment::Map { map: old, .. }, Environment::Map { map: new, .. }) if old == new && !is_edited => {
                self.source = source.clone();
            }
            _ => *self = Self::new(recorder, source)?,
        }
        Ok(true)
    }

    /// Prefilters the map for the modes that have ambient light, unless that is already done or the map is constant.
    pub fn prefilter(&mut self, recorder: &mut Recorder, pipelines: &mut Pipelines) -> Result<()> {
        if self.ambient.is_none() && self.size != [1, 1] {
            let pipeline = pipelines.get(Program::compute("light/prefilter.comp", [64, 1]))?;
            let layers = Buffer::new(recorder.device(), "ambient light", AMBIENT_TEXELS as usize * 16, Memory::Gpu)?;
            let map = layout::Environment { scale: Vec3::ONE, turns: 0.0, ..self.constants() };
            recorder.pass("prefilter").launch(
                &pipeline,
                &PrefilterJob { map, layers: layers.address() },
                [AMBIENT_TEXELS, 1],
            );
            self.ambient = Some(layers);
        }
        Ok(())
    }

    /// Makes the next [`prefilter`](Self::prefilter) run again, for example after its shader has changed.
    pub fn forget_ambient(&mut self) {
        self.ambient = None;
    }

    /// What shaders need.
    pub fn constants(&self) -> layout::Environment {
        let finite = |value: f32| if value.is_finite() { value } else { 0.0 };
        let (scale, turns) = match self.source {
            Environment::Map { intensity, rotation, .. } => {
                (finite(intensity).max(0.0), finite(rotation / TAU).rem_euclid(1.0))
            }
            _ => (1.0, 0.0),
        };
        let ambient = self.ambient.as_ref().map_or(0, Buffer::address);
        layout::Environment {
            texels: self.texels.address(),
            cdfs: self.cdfs.address(),
            ambient,
            size: self.size,
            scale: Vec3::splat(scale),
            turns,
        }
    }

    /// For a sky: from 0 while its sun is high to 1 once that has set. Otherwise 0.
    pub fn dusk(&self) -> f32 {
        let Environment::Sky(sky) = &self.source else { return 0.0 };
        ((DUSK_SUN_HEIGHTS[0] - to_sun(sky).y) / (DUSK_SUN_HEIGHTS[0] - DUSK_SUN_HEIGHTS[1])).clamp(0.0, 1.0)
    }

    /// The mean over all directions, before any scale.
    pub fn mean_radiance(&self) -> f32 {
        self.mean_radiance
    }

    /// Its weight against the directional lights when a light is chosen for sampling, as an illuminance.
    pub(crate) fn illuminance(&self) -> f32 {
        4.0 * PI * self.worth_sampling * self.constants().scale.x
    }

    /// A sky's sun is a directional light, so that it casts sharp shadows in every mode.
    pub(crate) fn sun(&self) -> Option<PlacedLight> {
        let Environment::Sky(sky) = &self.source else { return None };
        let light = Light::directional(sky.illuminance).with_color(sky::sunlight(to_sun(sky))).with_size(sky.sun_size);
        Some(PlacedLight { light, position: Vec3::ZERO, direction: -to_sun(sky) }).filter(PlacedLight::is_valid)
    }
}

fn to_sun(sky: &Sky) -> Vec3 {
    sky.to_sun.normalize_or(Vec3::Y)
}

fn bake([width, height]: [u32; 2], radiance: impl Fn(Vec3) -> Vec3) -> Vec<Vec3> {
    let texel = |index: u32| {
        let around = TAU * (((index % width) as f32 + 0.5) / width as f32 - 0.5);
        let elevation = FRAC_PI_2 - PI * ((index / width) as f32 + 0.5) / height as f32;
        radiance(Vec3::new(elevation.cos() * around.cos(), elevation.sin(), elevation.cos() * around.sin()))
    };
    (0..width * height).map(texel).collect()
}

/// Returns the CDFs of `light/environment.glsl`, the mean radiance, and the part of it that is worth light sampling.
/// That is mostly the excess over the mean, since BSDF sampling handles uniform light well (after Karlík et al. 2019).
fn distribution(size: [u32; 2], radiance: &[Vec3]) -> (Vec<f32>, f32, f32) {
    let [width, height] = size.map(|side| side as usize);
    let value = |x: usize, y: usize| f64::from(radiance[y * width + x % width].element_sum()) / 3.0;
    // Bilinear filtering spreads a texel into its neighbours, and this is the mean that results.
    let blend = |[before, here, after]: [f64; 3]| 0.125 * before + 0.75 * here + 0.125 * after;
    let filtered = |x: usize, y: usize| {
        blend(
            [y.saturating_sub(1), y, (y + 1).min(height - 1)]
                .map(|y| blend([x + width - 1, x, x + 1].map(|x| value(x, y)))),
        )
    };
    let mut cdfs = Vec::with_capacity((width + 1) * height + height + 1);
    let mut row_powers = Vec::with_capacity(height);
    let texel_solid_angle = |y: usize| {
        let [top, bottom] = [y, y + 1].map(|edge| (std::f64::consts::PI * edge as f64 / height as f64).cos());
        0.5 * (top - bottom) / width as f64
    };
    for y in 0..height {
        let row: Vec<f64> = (0..width).map(|x| filtered(x, y)).collect();
        row_powers.push(append_cdf(&mut cdfs, &row) * texel_solid_angle(y));
    }
    let mean = append_cdf(&mut cdfs, &row_powers);
    let row_excess =
        |y: usize| (0..width).map(|x| (value(x, y) - 2.0 * mean).max(0.0)).sum::<f64>() * texel_solid_angle(y);
    (cdfs, mean as f32, (0.01 * mean + (0..height).map(row_excess).sum::<f64>()) as f32)
}

/// Returns the total. With a total of 0, the bins are equally likely.
fn append_cdf(cdfs: &mut Vec<f32>, weights: &[f64]) -> f64 {
    let total = weights.iter().sum::<f64>();
    let mut running = 0.0;
    for (index, weight) in weights.iter().enumerate() {
        cdfs.push(if total > 0.0 { running / total } else { index as f64 / weights.len() as f64 } as f32);
        running += weight;
    }
    cdfs.push(1.0);
    total
}
