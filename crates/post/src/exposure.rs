use sunlit_pipelines::{Encoder, Film, Program};
use sunlit_shaders::layout::{METER_THREADS, MeterJob};
use sunlit_vulkan_core::{Address, Buffer, Device, Memory, Result};

const METER: Program = Program::compute("post/meter.comp", [METER_THREADS, 1]);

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

/// Automatic exposure, and the stops that it has adapted to.
pub(crate) struct Meter {
    stops: Buffer,
    has_metered: bool,
}

impl Meter {
    pub fn new(device: &Device) -> Result<Self> {
        Ok(Self { stops: Buffer::new(device, "exposure", size_of::<f32>(), Memory::Gpu)?, has_metered: false })
    }

    /// Moves the fraction `adaptation` of the way to the exposure that `film` needs. Returns where the stops are.
    pub fn measure(&mut self, encoder: &mut Encoder<'_>, film: &Film, adaptation: f32) -> Result<Address> {
        let adaptation = if self.has_metered { adaptation } else { 1.0 };
        self.has_metered = true;
        let job = MeterJob { stops: self.stops.address(), source: film.radiance.storage_index(), adaptation };
        encoder.pass("exposure").launch(METER, &job, [1, 1])?;
        Ok(job.stops)
    }
}
