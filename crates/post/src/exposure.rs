use sunlit_pipelines::{Encoder, Film, Program};
use sunlit_shaders::layout::{METER_GRID, METER_THREADS, MeterJob};
use sunlit_vulkan_core::{Buffer, Device, Memory, Result};

const MEASURE_CELLS: Program = Program::per_pixel("post/meter_cells.comp");
const METER: Program = Program::compute("post/meter.comp", [METER_THREADS, 1]);

/// How bright the shown picture is. It affects neither unlit surfaces nor the radiance that is read back.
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

/// How far automatic exposure goes. An exposure of 0 stops shows a radiance of 1 as white.
///
/// ```
/// # use sunlit::{prelude::*, *};
/// # let mut view = View::default();
/// // A cave is to stay dark, however long the player waits.
/// view.settings.exposure_limits.max_stops = 2.0;
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ExposureLimits {
    /// The darkest that it goes. −30 by default.
    pub min_stops: f32,
    /// The brightest that it goes. 8 by default.
    pub max_stops: f32,
    /// How far dim scenes and dusk look dark: from 0, which brings every scene to middle grey, to the default of 1.
    pub darkness: f32,
}

impl Default for ExposureLimits {
    fn default() -> Self {
        Self { min_stops: -30.0, max_stops: 8.0, darkness: 1.0 }
    }
}

/// What automatic exposure goes by, beside the picture.
#[derive(Clone, Copy, Debug)]
pub struct Metering {
    /// The view's.
    pub limits: ExposureLimits,
    /// The fraction of the way to its target that it moves in this frame.
    pub adaptation: f32,
    /// From 0 by day to 1 after sunset.
    pub dusk: f32,
    /// The mean luminance of the sky.
    pub sky_luminance: f32,
}

/// Keeps 2 to the power of `stops` finite.
pub(crate) fn clamp_stops(stops: f32, default: f32) -> f32 {
    if stops.is_nan() { default } else { stops.clamp(-60.0, 60.0) }
}

/// Automatic exposure, and the stops that it has adapted to.
pub(crate) struct Meter {
    pub stops: Buffer,
    cells: Buffer,
    has_metered: bool,
}

impl Meter {
    pub fn new(device: &Device) -> Result<Self> {
        let cells =
            Buffer::new(device, "exposure's cells", METER_GRID.pow(2) as usize * size_of::<[f32; 2]>(), Memory::Gpu)?;
        Ok(Self { stops: Buffer::new(device, "exposure", size_of::<f32>(), Memory::Gpu)?, cells, has_metered: false })
    }

    /// Moves towards the exposure that `film` needs.
    pub fn measure(&mut self, encoder: &mut Encoder<'_>, film: &Film, metering: Metering) -> Result<()> {
        let (limits, defaults) = (metering.limits, ExposureLimits::default());
        let max_stops = clamp_stops(limits.max_stops, defaults.max_stops);
        let job = MeterJob {
            stops: self.stops.address(),
            cells: self.cells.address(),
            source: film.radiance.storage_index(),
            adaptation: if self.has_metered { metering.adaptation } else { 1.0 },
            min_stops: clamp_stops(limits.min_stops, defaults.min_stops).min(max_stops),
            max_stops,
            darkness: if limits.darkness.is_nan() { defaults.darkness } else { limits.darkness.clamp(0.0, 1.0) },
            dusk: metering.dusk,
            sky_luminance: metering.sky_luminance,
            padding: 0,
        };
        self.has_metered = true;
        encoder.pass("exposure").launch(MEASURE_CELLS, &job, [METER_GRID; 2])?;
        encoder.barrier().launch(METER, &job, [1, 1])
    }
}
