//! Picks the render scale and the quality that meet a target frame time.

use std::time::Duration;

use sunlit_pipelines::Pacer;

use super::{Quality, SCALED_PASSES};

const MIN_SCALE: f32 = 0.25;
/// Frames vary, so the scale aims at this fraction of the target.
const HEADROOM: f64 = 0.92;
/// A smaller error is left alone, since every change of scale blurs the history a little.
const DEAD_BAND: f32 = 0.03;
/// The fractions of an error that one frame corrects. A late frame shows more than a few pixels too few.
const FALL_RATE: f32 = 0.5;
const RISE_RATE: f32 = 0.15;
/// The scale, as a fraction of the highest, below which the quality falls too, and above which it rises again. The next
/// quality takes less than the square of their ratio in time, so the two cannot take turns.
const QUALITY_SCALES: [f32; 2] = [0.6, 1.0];
/// The frames that a change of quality waits for, until the times are those of the last change.
const QUALITY_FRAMES: u32 = 8;

/// What a view asks of its frames.
#[derive(Clone, Copy, Debug)]
pub struct WorkloadLimits {
    /// The view's width and height.
    pub size: [u32; 2],
    /// The highest scale.
    pub max_scale: f32,
    /// The highest quality.
    pub max_quality: Quality,
    /// The GPU time that a frame may take.
    pub frame_time: Option<Duration>,
}

/// How much a frame traces.
#[derive(Clone, Copy, Debug)]
pub struct Workload {
    /// The fraction of the width and the height.
    pub scale: f32,
    /// The rays for each of those pixels.
    pub quality: Quality,
    /// For how many frames in a row the scale has asked for another quality.
    strained_frames: u32,
}

impl WorkloadLimits {
    /// What a frame traces if there is time.
    pub fn highest(&self) -> Workload {
        let scale = if self.max_scale.is_nan() { 1.0 } else { self.max_scale.clamp(MIN_SCALE, 1.0) };
        Workload { scale, quality: self.max_quality, strained_frames: 0 }
    }

    /// The workload of the next frame, by the times of the last one that `pacer` has seen finish.
    pub fn next(&self, current: Option<Workload>, pacer: &Pacer) -> Workload {
        let highest = self.highest();
        let (Some(frame_time), Some(current)) = (self.frame_time, current) else { return highest };
        let (mut scaled_time, mut fixed_time) = (0.0, 0.0);
        for pass in &pacer.last_frame {
            *(if SCALED_PASSES.contains(&pass.name) { &mut scaled_time } else { &mut fixed_time }) += pass.milliseconds;
        }
        let pixels = |[width, height]: [u32; 2]| f64::from(width) * f64::from(height);
        let time_at_full_scale = scaled_time * pixels(self.size) / pixels(pacer.last_frame_size);
        let available = (HEADROOM * 1e3 * frame_time.as_secs_f64() - fixed_time).max(0.0);
        let affordable =
            if time_at_full_scale.is_normal() { (available / time_at_full_scale).sqrt() as f32 } else { current.scale };
        current.approach(affordable, highest)
    }
}

impl Workload {
    /// The pixels across and down, in a view of this size.
    pub fn traced_size(self, size: [u32; 2]) -> [u32; 2] {
        size.map(|side| ((side as f32 * self.scale).round() as u32).clamp(1, side))
    }

    /// Steps towards the scale that is `affordable` at this quality.
    fn approach(self, affordable: f32, highest: Self) -> Self {
        let error = affordable - self.scale;
        let rate = if error < 0.0 { FALL_RATE } else { RISE_RATE };
        let step = if error.abs() < DEAD_BAND * self.scale { 0.0 } else { rate * error };
        let scale = (self.scale + step).clamp(MIN_SCALE, highest.scale);

        let quality = self.quality.min(highest.quality);
        let wanted = match affordable / highest.scale {
            fraction if fraction < QUALITY_SCALES[0] => quality.lower(),
            fraction if fraction > QUALITY_SCALES[1] => quality.higher().min(highest.quality),
            _ => quality,
        };
        match if wanted == quality { 0 } else { self.strained_frames + 1 } {
            QUALITY_FRAMES => Self { scale, quality: wanted, strained_frames: 0 },
            strained_frames => Self { scale, quality, strained_frames },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn workload(scale: f32, quality: Quality) -> Workload {
        Workload { scale, quality, strained_frames: 0 }
    }

    /// `affordable` is the scale at medium quality.
    fn settle(from: Workload, highest: Workload, affordable: f32) -> Vec<(f32, Quality)> {
        let step = |now: &Workload| {
            let cost: f32 = [0.7, 1.0, 2.2][now.quality as usize];
            Some(now.approach(affordable / cost.sqrt(), highest))
        };
        std::iter::successors(Some(from), step).take(60).map(|now| (now.scale, now.quality)).collect()
    }

    #[test]
    fn the_scale_settles_on_the_time_available_from_either_side_and_then_rests() {
        for from in [MIN_SCALE, 1.0] {
            let frames = settle(workload(from, Quality::Medium), workload(1.0, Quality::Medium), 0.7);
            assert!((frames[59].0 - 0.7).abs() < 0.03 && frames[59].1 == Quality::Medium, "{frames:?}");
            assert_eq!(frames[40], frames[59]);
        }
    }

    #[test]
    fn both_stay_within_their_limits() {
        let (lowest, highest) = (workload(MIN_SCALE, Quality::Low), workload(0.8, Quality::Medium));
        assert_eq!(settle(lowest, highest, 100.0)[59], (0.8, Quality::Medium));
        assert_eq!(settle(highest, highest, 0.0)[59], (MIN_SCALE, Quality::Low));
    }

    #[test]
    fn the_quality_comes_to_rest_whatever_the_time() {
        for affordable in (1..40).map(|step| 0.05 * step as f32) {
            for from in [Quality::Low, Quality::High] {
                let frames = settle(workload(1.0, from), workload(1.0, Quality::High), affordable);
                assert!(frames[20..].iter().all(|frame| frame.1 == frames[59].1), "{affordable}: {frames:?}");
            }
        }
    }
}
