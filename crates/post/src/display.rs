use std::sync::Arc;

use sunlit_pipelines::{Encoder, Film, Program};
use sunlit_scene::ColorGrade;
use sunlit_shaders::layout::{self, ToneMapJob};
use sunlit_vulkan_core::{Buffer, Format, Image, ImageDesc, ImageUsage, Recorder, Result};

use crate::bloom::Bloom;
use crate::exposure::{Exposure, Meter, Metering, clamp_stops};
use crate::grade::GpuGrade;

/// The finished picture holds encoded sRGB, but not in an sRGB format, since compute shaders cannot write those.
pub const DISPLAY_FORMAT: Format = Format::R8G8B8A8_UNORM;

const TONE_MAP: Program = Program::per_pixel("post/tone_map.comp");

/// An image for a finished picture, which can be written and drawn over.
pub fn display_image(recorder: &mut Recorder, name: &str, size: [u32; 2]) -> Result<Image> {
    Image::new(recorder, ImageDesc::new(name, size, DISPLAY_FORMAT, ImageUsage::STORAGE | ImageUsage::COLOR_ATTACHMENT))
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
        /// The fraction of it that is spread into glare.
        bloom: f32,
    },
    /// They run from minus this much, shown black, to this much.
    Signed(f32),
    /// They run from black at 0, through red and yellow, to white at this much.
    Heat(f32),
    /// Each whole number above 0 has a colour of its own.
    Ids,
}

/// The finished picture of one view, and the exposure that it has adapted to.
pub struct Display {
    /// Encoded sRGB.
    pub image: Image,
    meter: Meter,
    bloom: Option<Bloom>,
    grade: GpuGrade,
    /// What it last showed with.
    job: ToneMapJob,
}

impl Display {
    /// For a view of this size.
    pub fn new(recorder: &mut Recorder, size: [u32; 2]) -> Result<Self> {
        Ok(Self {
            image: display_image(recorder, "display", size)?,
            meter: Meter::new(recorder.device())?,
            bloom: None,
            grade: GpuGrade::default(),
            job: ToneMapJob::default(),
        })
    }

    /// Goes on from the exposure that an `old` one on the same device has adapted to.
    pub fn take_exposure_of(&mut self, old: Self) {
        self.meter = old.meter;
    }

    /// Draws `film`.
    pub fn show(
        &mut self,
        encoder: &mut Encoder<'_>,
        film: &Film,
        mode: DisplayMode,
        metering: Metering,
        grade: Option<Arc<ColorGrade>>,
    ) -> Result<()> {
        let grade = self.grade.tables(&mut encoder.recorder, grade)?;
        let mut job = ToneMapJob {
            source: film.radiance.storage_index(),
            target: self.image.storage_index(),
            unlit: film.unlit_index(),
            alpha: film.alpha_index(),
            // Both are valid even when they are not used, since a compiler may read them ahead of the branch.
            metered: self.meter.stops.address(),
            grade: if grade != 0 { grade } else { self.meter.stops.address() },
            is_graded: (grade != 0).into(),
            ..Default::default()
        };
        match mode {
            DisplayMode::Radiance { exposure, tone_map, bloom } => {
                let (Exposure::Auto(stops) | Exposure::Manual(stops)) = exposure;
                job.display_mode = layout::DISPLAY_RADIANCE;
                job.stops = clamp_stops(stops, 0.0);
                job.curve = match tone_map {
                    ToneMap::None => layout::CURVE_NONE,
                    ToneMap::Neutral => layout::CURVE_NEUTRAL,
                    ToneMap::Agx => layout::CURVE_AGX,
                };
                if let Exposure::Auto(_) = exposure {
                    job.is_metered = 1;
                    self.meter.measure(encoder, film, metering)?;
                }
                if bloom > 0.0 {
                    job.bloom_weight = bloom.min(1.0);
                    job.bloom = self.blur(encoder, film)?;
                }
            }
            DisplayMode::Signed(max) => {
                job.display_mode = layout::DISPLAY_SIGNED;
                job.stops = -max.log2();
            }
            DisplayMode::Heat(max) => {
                job.display_mode = layout::DISPLAY_HEAT;
                job.stops = -max.log2();
            }
            DisplayMode::Ids => job.display_mode = layout::DISPLAY_IDS,
        }
        self.job = job;
        encoder.pass("tone map").launch(TONE_MAP, &job, self.image.size())
    }

    /// The stops of its last exposure, and with automatic exposure a buffer that holds the rest of them.
    pub fn stops(&self) -> (f32, Option<&Buffer>) {
        (self.job.stops, (self.job.is_metered != 0).then_some(&self.meter.stops))
    }

    /// Returns the storage index of the bloom.
    fn blur(&mut self, encoder: &mut Encoder<'_>, film: &Film) -> Result<u32> {
        let bloom = match &mut self.bloom {
            Some(bloom) => bloom,
            none => none.insert(Bloom::new(&mut encoder.recorder, film.size())?),
        };
        Ok(bloom.blur(encoder, &film.radiance)?.storage_index())
    }
}
