use bevy_ecs::resource::Resource;

/// A frame that took longer, such as one that compiled a kernel, counts as this long.
const MAX_FRAME_SECONDS: f32 = 0.1;

/// The game's clock, by which animations play and custom materials move.
///
/// ```
/// # use sunlit::prelude::*;
/// fn fall(time: Res<Time>, mut balls: Query<&mut Transform, With<Sphere>>) {
///     for mut ball in &mut balls {
///         ball.translation.y -= 2.0 * time.delta();
///     }
/// }
/// ```
#[derive(Resource, Clone, Copy, Debug, PartialEq)]
pub struct Time {
    /// Seconds of the game in each real one. 0 pauses it, and 1 is the default.
    pub speed: f32,
    delta: f32,
    pub(super) elapsed: f64,
}

impl Time {
    /// The seconds since the last frame. A slow frame counts as a tenth of a real second at most.
    ///
    /// In a fixed schedule, it is the length of the step.
    pub fn delta(&self) -> f32 {
        self.delta
    }

    /// The sum of every delta so far.
    pub fn elapsed(&self) -> f32 {
        self.elapsed as f32
    }

    pub(super) fn advance(&mut self, real_seconds: f32) -> f32 {
        let delta = real_seconds.clamp(0.0, MAX_FRAME_SECONDS) * self.speed;
        self.add(if delta.is_finite() { delta } else { 0.0 });
        self.delta
    }

    pub(super) fn add(&mut self, seconds: f32) {
        self.delta = seconds;
        self.elapsed += f64::from(seconds);
    }
}

impl Default for Time {
    fn default() -> Self {
        Self { speed: 1.0, delta: 0.0, elapsed: 0.0 }
    }
}
