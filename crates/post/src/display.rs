use sunlit_pipelines::{DISPLAY_FORMAT, Pipelines, Program};
use sunlit_shaders::layout::{MeterJob, ToneMapJob};
use sunlit_shaders::{Features, Module, PostShader};
use sunlit_vulkan_core::{Buffer, Image, ImageDesc, ImageRole, Memory, Recorder, Result};

use crate::bloom::Bloom;
use crate::pass::launch;

/// `THREADS` in `post/meter.comp`.
const METER_THREADS: u32 = 128;

/// How bright the shown picture is. It never affects the radiance that is read back.
///
/// ```
/// # use sunlit::{prelude::*, *};
/// # let mut view = View::default();
/// view.settings.exposure = Exposure::Manual(-1.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Exposure {
    /// Follows the picture's brightness, and is then this many stops brighter.
    Auto(f32),
    /// Multiplies radiance by 2 to the power of this many stops.
    Manual(f32),
}

impl Default for Exposure {
    fn default() -> Self {
        Self::Auto(0.0)
    }
}

/// How radiance above white is brought into a display's range.
///
/// ```
/// # use sunlit::{prelude::*, *};
/// # let mut view = View::default();
/// view.settings.tone_map = ToneMap::Neutral;
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ToneMap {
    /// Khronos PBR Neutral, which keeps base colours true.
    Neutral,
    /// AgX, which holds more of bright lights and deep shadows, and is less saturated.
    #[default]
    Agx,
    /// It is clipped.
    None,
}

/// How an image's values become colours.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DisplayMode {
    /// They are light.
    Radiance {
        /// How bright.
        exposure: Exposure,
        /// How it is fitted to the display.
        tone_map: ToneMap,
        /// The share of it that is spread into glare.
        bloom: f32,
    },
    /// They run from minus this much, shown black, to this much.
    Signed(f32),
    /// They run from black at 0, through red and yellow, to white at this much.
    Heat(f32),
}

/// The finished picture of one view, and the exposure that it has adapted to.
pub struct Display {
    /// Encoded sRGB.
    pub image: Image,
    metered_stops: Buffer,
    has_metered: bool,
    bloom: Option<Bloom>,
}

impl Display {
    /// For a view of this size.
    pub fn new(recorder: &mut Recorder, size: [u32; 2]) -> Result<Self> {
        let image =
            Image::new(recorder, ImageDesc { name: "display", size, format: DISPLAY_FORMAT, role: ImageRole::Canvas })?;
        Ok(Self {
            image,
            metered_stops: Buffer::new(recorder.device(), "exposure", 4, Memory::Gpu)?,
            has_metered: false,
            bloom: None,
        })
    }

    /// Draws `source`. Automatic exposure moves by the share `adaptation` of the way to its target.
    pub fn show(
        &mut self,
        recorder: &mut Recorder,
        pipelines: &mut Pipelines,
        source: &Image,
        display_mode: DisplayMode,
        adaptation: f32,
    ) -> Result<()> {
        let metered = self.metered_stops.address();
        let mut job = ToneMapJob { metered, source: source.index(), target: self.image.index(), ..Default::default() };
        match display_mode {
            DisplayMode::Radiance { exposure, tone_map, bloom } => {
                let (Exposure::Auto(stops) | Exposure::Manual(stops)) = exposure;
                job.stops = if stops.is_nan() { 0.0 } else { stops.clamp(-60.0, 60.0) };
                job.is_metered = matches!(exposure, Exposure::Auto(_)).into();
                job.bloom_weight = if bloom > 0.0 { bloom.min(1.0) } else { 0.0 };
                job.curve = match tone_map {
                    ToneMap::None => 0,
                    ToneMap::Neutral => 1,
                    ToneMap::Agx => 2,
                };
            }
            DisplayMode::Signed(max) => (job.display_mode, job.stops) = (1, -max.log2()),
            DisplayMode::Heat(max) => (job.display_mode, job.stops) = (2, -max.log2()),
        }
        if job.is_metered != 0 {
            let meter =
                pipelines.get(Program::Compute(Module::Post(PostShader::Meter), [METER_THREADS, 1]), Features::NONE)?;
            let adaptation = if std::mem::replace(&mut self.has_metered, true) { adaptation } else { 1.0 };
            let job = MeterJob { stops: metered, source: source.index(), adaptation };
            recorder.pass("exposure").launch(&meter, &job, [1, 1]);
        }
        if job.bloom_weight > 0.0 {
            let bloom = self.bloom.take().map_or_else(|| Bloom::new(recorder, source.size()), Ok)?;
            job.bloom = self.bloom.insert(bloom).blur(recorder, pipelines, source)?.index();
        }
        launch(recorder.pass("tone map"), pipelines, PostShader::ToneMap, &job, self.image.size())
    }
}
