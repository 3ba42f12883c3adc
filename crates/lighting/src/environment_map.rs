//! Any environment as an equirectangular map, with the CDFs for importance sampling it.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::Vec3;
use sunlit_scene::watch::{Watched, Watcher};
use sunlit_scene::{Environment, EnvironmentMap, Sky};

use crate::sky;

const SKY_SIZE: [u32; 2] = [128, 64];
const GRADIENT_SIZE: [u32; 2] = [1, 256];
const GRADIENT_TOP: Vec3 = Vec3::new(0.5, 0.7, 1.0);
const MAX_RADIANCE: f32 = 1e18;

/// What a map was made from, and what is known of it.
pub(crate) struct MapInfo {
    pub source: Environment,
    /// It reports edits to a panorama.
    pub watcher: Watcher,
    _watched: Option<Watched<EnvironmentMap>>,
    pub size: [u32; 2],
    pub worth_sampling: f32,
    pub mean_radiance: f32,
    pub peak_radiance: f32,
}

pub(crate) struct BakedMap {
    pub info: MapInfo,
    pub texels: Vec<[f32; 4]>,
    pub cdfs: Vec<f32>,
}

impl BakedMap {
    /// About the bytes that it makes. A sky is small, but takes as long to bake as a megabyte to upload.
    pub fn cost(source: &Environment) -> usize {
        match source {
            Environment::Map { map, .. } => 20 * map.get().radiance().len(),
            Environment::Sky(_) => 1 << 20,
            _ => 0,
        }
    }

    pub fn new(source: &Environment) -> Self {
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
        let peak_radiance = radiance.iter().map(|texel| texel.element_sum() / 3.0).fold(0.0, f32::max);
        let info = MapInfo {
            source: source.clone(),
            watcher,
            _watched: watched,
            size,
            worth_sampling,
            mean_radiance,
            peak_radiance,
        };
        Self { info, texels: radiance.iter().map(|texel| texel.extend(0.0).to_array()).collect(), cdfs }
    }
}

pub(crate) fn to_sun(sky: &Sky) -> Vec3 {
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
