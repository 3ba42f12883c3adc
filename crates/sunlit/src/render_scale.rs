//! Picks the render scale that meets a target frame time.

use crate::{PassTime, Settings};

const MIN_SCALE: f32 = 0.25;
/// Frames vary, so the scale aims at this share of the target.
const HEADROOM: f64 = 0.92;
/// A smaller error is left alone, since every change of scale blurs the history a little.
const DEAD_BAND: f32 = 0.03;
/// The share of an error that one frame corrects: falling behind shows more than a few pixels too few.
const RATES: (f32, f32) = (0.5, 0.15);

/// The scale for the next frame. The last frame that finished took `passes`, and traced `traced` samples.
pub(crate) fn next(current: f32, settings: &Settings, passes: &[PassTime], traced: u64) -> f32 {
    let max = if settings.render_scale.is_nan() { 1.0 } else { settings.render_scale.clamp(MIN_SCALE, 1.0) };
    let Some(target) = settings.target_frame_time else { return max };
    let time_of = |scales: bool| -> f64 {
        let wanted = passes.iter().filter(|pass| matches!(pass.name, "realtime" | "denoise") == scales);
        wanted.map(|pass| pass.milliseconds).sum()
    };
    let at_full_scale =
        settings.size.map(f64::from).iter().product::<f64>() * f64::from(settings.samples_per_frame.max(1));
    let cost_of_full_scale = time_of(true) * at_full_scale / traced as f64;
    if !cost_of_full_scale.is_normal() {
        return current.min(max);
    }
    approach(current, max, HEADROOM * 1e3 * target.as_secs_f64() - time_of(false), cost_of_full_scale)
}

/// Steps towards the scale at which the passes that cost `full` at a scale of 1 take the `available` time.
fn approach(current: f32, max: f32, available: f64, full: f64) -> f32 {
    let affordable = (available.max(0.0) / full).sqrt() as f32;
    let error = affordable - current;
    let rate = if error < 0.0 { RATES.0 } else { RATES.1 };
    (if error.abs() < DEAD_BAND * current { current } else { current + rate * error }).clamp(MIN_SCALE, max)
}

/// The samples across and down a picture of `size`.
pub(crate) fn apply(scale: f32, size: [u32; 2]) -> [u32; 2] {
    size.map(|side| ((side as f32 * scale).round() as u32).clamp(1, side))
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
