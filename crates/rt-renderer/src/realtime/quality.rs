use std::fmt;

/// How many rays `realtime` spends on each pixel that it traces. The light is equally bright at every quality.
///
/// ```
/// # use sunlit::{prelude::*, *};
/// let mut view = View::realtime();
/// view.settings.quality = Quality::High;
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Quality {
    /// Bounce light and reflections from one pixel in 16.
    Low,
    /// From one pixel in 4.
    #[default]
    Medium,
    /// From every pixel, and a second shadow ray to lamps.
    High,
}

/// In a view of fewer pixels than this, the blur of coarse signals would show, so they are twice as fine.
const SMALL_VIEW_PIXELS: u32 = 640 * 360;

impl Quality {
    /// The log2 of the side of the square of pixels that share their bounce rays.
    pub(crate) fn coarse_shift(self, [width, height]: [u32; 2]) -> u32 {
        let shift: u32 = match self {
            Self::Low => 2,
            Self::Medium => 1,
            Self::High => 0,
        };
        shift.saturating_sub(u32::from(width * height < SMALL_VIEW_PIXELS))
    }

    pub(crate) fn lamp_rays(self) -> u32 {
        if self == Self::High { 2 } else { 1 }
    }

    pub(crate) fn training_paths(self, [width, height]: [u32; 2]) -> u32 {
        width * height / if self == Self::Low { 64 } else { 32 }
    }

    pub(crate) fn lower(self) -> Self {
        if self == Self::High { Self::Medium } else { Self::Low }
    }

    pub(crate) fn higher(self) -> Self {
        if self == Self::Low { Self::Medium } else { Self::High }
    }
}

impl fmt::Display for Quality {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
        })
    }
}
