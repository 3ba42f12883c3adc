//! Any environment as an equirectangular map, with the CDFs for importance sampling it.

use std::borrow::Cow;
use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::Vec3;
use sunlit_scene::watch::{Watched, Watcher};
use sunlit_scene::{Environment, EnvironmentMap};
use sunlit_vulkan_core::{Buffer, Recorder, Result};

use crate::sky::LitSky;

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
    /// Under clouds, the clear sky's follow.
    pub texels: Buffer,
    pub cdfs: Buffer,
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

    /// A panorama is read where it is, since to free large copies would stall the frames.
    pub fn upload(recorder: &mut Recorder, source: &Environment) -> Result<Self> {
        let watcher = Watcher::default();
        let (mut watched, mut panorama) = (None, None);
        let (size, radiance): ([u32; 2], Cow<'_, [Vec3]>) = match source {
            Environment::Constant(radiance) => ([1, 1], vec![*radiance].into()),
            Environment::Sky(sky) => (SKY_SIZE, bake_sky(&LitSky::new(sky)).into()),
            Environment::Map { map, .. } => {
                watched = Some(watcher.watch(map));
                let map = panorama.insert(map.get());
                (map.size(), map.radiance().into())
            }
            _ => {
                let gradient = |direction: Vec3| Vec3::ONE.lerp(GRADIENT_TOP, 0.5 + 0.5 * direction.y);
                (GRADIENT_SIZE, bake(GRADIENT_SIZE, gradient).into())
            }
        };
        if radiance.iter().any(|texel| !texel.is_finite()) {
            tracing::warn!("the environment has radiance that is not finite, which is drawn black");
        }
        let texels = radiance.iter().map(|&texel| usable(texel).extend(0.0).to_array());
        let texels = recorder.upload_all("environment", radiance.len(), texels)?;

        let (cdfs, mean_radiance, worth_sampling) = upload_distribution(recorder, size, &radiance)?;
        let peak_radiance = radiance.iter().map(|&texel| usable(texel).element_sum() / 3.0).fold(0.0, f32::max);
        let info = MapInfo {
            source: source.clone(),
            watcher,
            _watched: watched,
            size,
            worth_sampling,
            mean_radiance,
            peak_radiance,
        };
        Ok(Self { info, texels, cdfs })
    }
}

/// Filtered and converted panoramas often dip just below zero.
fn usable(texel: Vec3) -> Vec3 {
    texel.map(|value| if value.is_finite() { value.clamp(0.0, MAX_RADIANCE) } else { 0.0 })
}

fn bake_sky(sky: &LitSky) -> Vec<Vec3> {
    let clear = bake(SKY_SIZE, |direction| sky.clear_radiance(direction));
    if !sky.has_clouds() {
        return clear;
    }
    let (directions, clouded) = (bake(SKY_SIZE, |direction| direction), sky.clouded());
    directions
        .into_iter()
        .zip(&clear)
        .map(|(direction, &clear)| clouded(direction, clear))
        .chain(clear.iter().copied())
        .collect()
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
fn upload_distribution(recorder: &mut Recorder, size: [u32; 2], radiance: &[Vec3]) -> Result<(Buffer, f32, f32)> {
    let [width, height] = size.map(|side| side as usize);
    let values =
        |y: usize| radiance[y * width..][..width].iter().map(|&texel| f64::from(usable(texel).element_sum()) / 3.0);
    // Bilinear filtering spreads a texel into its neighbours, and this is the mean that results.
    let blend = |before: f64, here: f64, after: f64| 0.125 * before + 0.75 * here + 0.125 * after;
    let filtered = |y: usize| -> Vec<f64> {
        let rows = values(y.saturating_sub(1)).zip(values(y)).zip(values((y + 1).min(height - 1)));
        let row: Vec<f64> = rows.map(|((above, here), below)| blend(above, here, below)).collect();
        (0..width).map(|x| blend(row[(x + width - 1) % width], row[x], row[(x + 1) % width])).collect()
    };
    let texel_solid_angle = |y: usize| {
        let [top, bottom] = [y, y + 1].map(|edge| (std::f64::consts::PI * edge as f64 / height as f64).cos());
        0.5 * (top - bottom) / width as f64
    };
    let row_powers: Vec<f64> = (0..height).map(|y| filtered(y).iter().sum::<f64>() * texel_solid_angle(y)).collect();
    let mean: f64 = row_powers.iter().sum();
    let cdfs = (0..height).map(filtered).chain([row_powers]).flat_map(cdf);
    let cdfs = recorder.upload_all("environment's CDFs", (width + 1) * height + height + 1, cdfs)?;
    let row_excess =
        |y: usize| values(y).map(|value| (value - 2.0 * mean).max(0.0)).sum::<f64>() * texel_solid_angle(y);
    Ok((cdfs, mean as f32, (0.01 * mean + (0..height).map(row_excess).sum::<f64>()) as f32))
}

/// With a total of 0, the bins are equally likely.
fn cdf(weights: Vec<f64>) -> impl Iterator<Item = f32> {
    let (total, count) = (weights.iter().sum::<f64>(), weights.len() as f64);
    let starts = weights.into_iter().enumerate().scan(0.0, move |running: &mut f64, (index, weight)| {
        let start = std::mem::replace(running, *running + weight);
        Some(if total > 0.0 { start / total } else { index as f64 / count } as f32)
    });
    starts.chain([1.0])
}
