use std::f32::consts::{PI, TAU};

use glam::Vec3;
use sunlit_pipelines::{Pipelines, Program};
use sunlit_scene::Environment;
use sunlit_shaders::Features;
use sunlit_shaders::layout::{self, PrefilterJob};
use sunlit_vulkan_core::{Buffer, Memory, Recorder, Result, Upload, Uploads};

use crate::PlacedLight;
use crate::environment_map::{BakedMap, MapInfo};
use crate::sky::LitSky;

/// The texels of all the layers in `light/ambient.glsl`.
const AMBIENT_TEXELS: u32 = 8192 + 2048 + 4 * 512;
/// The sines of the sun's elevation between which dusk falls.
const DUSK_SUN_HEIGHTS: [f32; 2] = [0.1, -0.05];
/// Relative to the mean.
const MAX_SMOOTH_PEAK: f32 = 16.0;

/// An environment map on the GPU, with the CDFs for importance sampling it.
pub struct GpuEnvironment {
    info: MapInfo,
    texels: Buffer,
    cdfs: Buffer,
    ambient: Option<Buffer>,
    /// Whether the texels are of an earlier sky, or an earlier edit of the map.
    is_outdated: bool,
    successor: Option<Upload<Box<Self>>>,
    is_changing_sky: bool,
}

impl GpuEnvironment {
    /// Records the upload.
    pub fn new(recorder: &mut Recorder, source: &Environment) -> Result<Self> {
        let BakedMap { info, texels, cdfs } = BakedMap::upload(recorder, source)?;
        Ok(Self { info, texels, cdfs, ambient: None, is_outdated: false, successor: None, is_changing_sky: false })
    }

    /// Syncs with the world's environment, and returns whether it changed. Scaling or rotating a map uploads nothing.
    ///
    /// While `uploads` has a budget, a new map shows once another thread has made it. A sky's sun moves at once.
    pub fn update(&mut self, recorder: &mut Recorder, uploads: &mut Uploads, source: &Environment) -> Result<bool> {
        let mut has_changed = self.receive(uploads)?;
        self.is_outdated |= !self.info.watcher.events().is_empty();
        let keeps_texels = match (&self.info.source, source) {
            (old, new) if old == new => false,
            (Environment::Map { map: old, .. }, Environment::Map { map: new, .. }) => old == new,
            (Environment::Sky(_), Environment::Sky(_)) => {
                self.is_outdated = true;
                true
            }
            _ => false,
        };
        if keeps_texels {
            self.info.source = source.clone();
            has_changed = true;
        }
        self.is_changing_sky = matches!((&self.info.source, source), (Environment::Sky(_), Environment::Sky(_)));
        if (self.info.source != *source || self.is_outdated) && self.successor.is_none() {
            let (cost, source) = (BakedMap::cost(source), source.clone());
            let make = move |recorder: &mut Recorder| Self::new(recorder, &source).map(Box::new);
            self.successor = Some(uploads.start(recorder, cost, make));
            has_changed |= self.receive(uploads)?;
        }
        Ok(has_changed)
    }

    /// Returns whether the successor has taken over.
    fn receive(&mut self, uploads: &Uploads) -> Result<bool> {
        let Some(successor) = self.successor.as_ref().and_then(|successor| successor.take(uploads)) else {
            return Ok(false);
        };
        *self = *successor?;
        Ok(true)
    }

    /// Whether a new map is on its way. A sky that changes does not count, since it may do so on every frame.
    pub fn is_streaming(&self) -> bool {
        self.successor.is_some() && !self.is_changing_sky
    }

    /// Prefilters the map for the modes that have ambient light, unless that is already done or the map is constant.
    pub fn prefilter(&mut self, recorder: &mut Recorder, pipelines: &mut Pipelines) -> Result<()> {
        // A constant map gets the pipeline too, so that a later map does not wait for the compiler.
        let pipeline = pipelines.get(Program::compute("light/prefilter.comp", [64, 1]))?;
        if self.ambient.is_none() && self.info.size != [1, 1] {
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
        let (scale, turns) = match self.info.source {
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
            size: self.info.size,
            scale: Vec3::splat(scale),
            turns,
        }
    }

    /// For a sky: from 0 while its sun is high to 1 once that has set. Otherwise 0.
    pub fn dusk(&self) -> f32 {
        let Some(sky) = self.sky() else { return 0.0 };
        ((DUSK_SUN_HEIGHTS[0] - sky.to_sun.y) / (DUSK_SUN_HEIGHTS[0] - DUSK_SUN_HEIGHTS[1])).clamp(0.0, 1.0)
    }

    /// The mean over all directions, before any scale.
    pub fn mean_radiance(&self) -> f32 {
        self.info.mean_radiance
    }

    /// Whether it has nothing bright enough to cast a shadow of its own, so that bounce rays alone find its light well.
    pub fn is_smooth(&self) -> bool {
        !matches!(self.info.source, Environment::Map { .. })
            || self.info.peak_radiance <= MAX_SMOOTH_PEAK * self.info.mean_radiance
    }

    /// Its weight against the directional lights when a light is chosen for sampling, as an illuminance.
    pub(crate) fn illuminance(&self) -> f32 {
        4.0 * PI * self.info.worth_sampling * self.constants().scale.x
    }

    /// A sky's sun and moon.
    pub(crate) fn lights(&self) -> impl Iterator<Item = PlacedLight> {
        self.sky().into_iter().flat_map(|sky| sky.lights())
    }

    /// What kernels need for `source`.
    pub fn features(source: &Environment) -> Features {
        Features::SKY_DETAIL.when(matches!(source, Environment::Sky(sky) if LitSky::new(sky).has_detail()))
    }

    /// Whether `source` is a sky whose moon, stars or clouds have a value that is out of range.
    pub fn is_clamped(source: &Environment) -> bool {
        matches!(source, Environment::Sky(sky) if LitSky::new(sky).has_clamped(sky))
    }

    /// Whether it changes with time.
    pub fn is_animated(&self) -> bool {
        self.sky().is_some_and(|sky| sky.is_animated())
    }

    /// What shaders need of a sky beside its map.
    pub fn sky_detail(&self) -> layout::SkyDetail {
        let Some(sky) = self.sky().filter(LitSky::has_detail) else { return layout::SkyDetail::default() };
        let map_bytes = self.info.size.iter().product::<u32>() as usize * size_of::<[f32; 4]>();
        layout::SkyDetail {
            clear_texels: self.texels.address() + (self.texels.size() - map_bytes) as u64,
            ..sky.detail()
        }
    }

    fn sky(&self) -> Option<LitSky> {
        if let Environment::Sky(sky) = &self.info.source { Some(LitSky::new(sky)) } else { None }
    }
}
