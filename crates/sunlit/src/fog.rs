use glam::Vec3;
use sunlit_shaders::layout;

/// Distance fog of one colour, which also covers the sky. It is not lit and casts no shadows, as a
/// [`FogVolume`](crate::FogVolume) does.
///
/// ```
/// # use sunlit::{Fog, prelude::*};
/// let mut view = View::realtime();
/// view.settings.fog = Some(Fog::new([0.5, 0.6, 0.7], 200.0).thinning_above(0.0, 30.0));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fog {
    /// The radiance that distant surfaces fade to.
    pub color: Vec3,
    /// The distance at which it hides half of what lies behind, in metres, at the height `base`.
    pub distance: f32,
    /// A height in world space.
    pub base: f32,
    /// The density halves with every rise of this many metres. Infinite by default, which hides the sky.
    pub half_height: f32,
}

impl Fog {
    /// Fog that is the same everywhere.
    pub fn new(color: impl Into<Vec3>, distance: f32) -> Self {
        Self { color: color.into(), distance, base: 0.0, half_height: f32::INFINITY }
    }

    /// Sets [`base`](Self::base) and [`half_height`](Self::half_height).
    pub fn thinning_above(self, base: f32, half_height: f32) -> Self {
        Self { base, half_height, ..self }
    }

    pub(crate) fn encode(self) -> Result<layout::Fog, crate::Error> {
        let [density, thinning] = [self.distance, self.half_height].map(|length| std::f32::consts::LN_2 / length);
        let is_in_range = |value: f32| (0.0..1e12).contains(&value);
        let values = [density, thinning, self.base.abs(), self.color.x, self.color.y, self.color.z];
        if !values.into_iter().all(is_in_range) {
            let needs = "the fog needs a distance and a half height above 0, and a finite base and colour";
            return Err(crate::Error::InvalidView(needs.into()));
        }
        Ok(layout::Fog { color: self.color, density, base: self.base, thinning, fade: layout::Fade::default() })
    }
}
