//! Picks the render scale that meets a target frame time.

use std::time::Duration;

use sunlit_pipelines::Pacer;

const MIN_SCALE: f32 = 0.25;
/// Frames vary, so the scale aims at this fraction of the target.
const HEADROOM: f64 = 0.92;
/// A smaller error is left alone, since every change of scale blurs the history a little.
const DEAD_BAND: f32 = 0.03;
/// The fractions of an error that one frame corrects. A late frame shows more than a few pixels too few.
const FALL_RATE: f32 = 0.5;
const RISE_RATE: f32 = 0.15;

/// What a view asks of its render scale.
#[derive(Clone, Copy, Debug)]
pub struct ScaleLimits {
    /// The highest scale.
    pub max_scale: f32,
    /// The GPU time that a frame may take.
    pub frame_time: Option<Duration>,
    /// The pixels times the samples of a frame at a scale of 1.
    pub full_samples: f64,
}

impl ScaleLimits {
    /// The scale for the next frame, by the times of the last one that `pacer` has seen finish.
    pub fn next_scale(&self, current: f32, pacer: &Pacer) -> f32 {
        let max = if self.max_scale.is_nan() { 1.0 } else { self.max_scale.clamp(MIN_SCALE, 1.0) };
        let Some(frame_time) = self.frame_time else { return max };
        let (mut scaled_time, mut fixed_time) = (0.0, 0.0);
        for pass in &pacer.last_frame {
            match pass.name {
                "radiance cache" | "realtime" | "denoise" => scaled_time += pass.milliseconds,
                _ => fixed_time += pass.milliseconds,
            }
        }
        let time_at_full_scale = scaled_time * self.full_samples / pacer.last_frame_samples as f64;
        if !time_at_full_scale.is_normal() {
            return current.min(max);
        }
        approach(current, max, HEADROOM * 1e3 * frame_time.as_secs_f64() - fixed_time, time_at_full_scale)
    }
}

/// Steps towards the scale at which the passes that cost `full` at a scale of 1 take the `available` time.
fn approach(current: f32, max: f32, available: f64, full: f64) -> f32 {
    let affordable = (available.max(0.0) / full).sqrt() as f32;
    let error = affordable - current;
    let rate = if error < 0.0 { FALL_RATE } else { RISE_RATE };
    let step = if error.abs() < DEAD_BAND * current { 0.0 } else { rate * error };
    (current + step).clamp(MIN_SCALE, max)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn settle(from: f32, max: f32, available: f64, full: f64) -> Vec<f32> {
        std::iter::successors(Some(from), |&scale| Some(approach(scale, max, available, full))).take(40).collect()
    }

    #[test]
    fn the_scale_settles_on_the_time_available_from_either_side_and_then_rests() {
        for from in [MIN_SCALE, 1.0] {
            let scales = settle(from, 1.0, 10.0, 40.0);
            assert!((scales[39] - 0.5).abs() < 0.02, "{scales:?}");
            assert_eq!(scales[30], scales[39]);
        }
    }

    #[test]
    fn the_scale_stays_within_its_limits() {
        assert_eq!(settle(0.5, 0.8, 100.0, 1.0)[39], 0.8);
        assert_eq!(settle(1.0, 1.0, -3.0, 40.0)[39], MIN_SCALE);
    }
}
