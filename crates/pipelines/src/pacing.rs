use std::collections::VecDeque;

use sunlit_vulkan_core::{Device, PassTime, Result, Submission};

use crate::Variant;

const MAX_IN_FLIGHT: usize = 2;
/// Windows resets a GPU that spends two seconds on one submission, so each aims far below that.
const TARGET_MILLISECONDS: f64 = 100.0;
/// Until a submission has been timed: what a slow GPU traces in well under that limit.
const FIRST_BUDGET: u64 = 1 << 19;
const MIN_BUDGET: u64 = 1 << 12;
const MAX_BUDGET: u64 = 1 << 26;
/// Until all of a picture has been timed, since the sky that set the budget says nothing of what comes next: the whole
/// paths that a handheld GPU traces in about a second of a heavy scene. It is just over one sample at 1920×1080.
const WORST_CASE_BUDGET: u64 = 1 << 21;

/// What the time of a sample depends on, beside the scene.
#[derive(Clone, Copy, PartialEq)]
pub struct SampleCost {
    /// What traces it.
    pub kernel: Variant,
    /// The limit on its bounces.
    pub bounces: u32,
    /// Whether a sample is a whole path. That of another mode has at most half as many rays.
    pub is_path: bool,
}

/// What a submission holds.
#[derive(Clone, Copy, Default)]
pub(crate) struct Load {
    /// Pixels times samples.
    pub samples: u64,
    /// The passes before this one prepare the scene.
    pub first_sample_pass: usize,
    pub sample_passes: usize,
    /// Which run of accumulation the samples belong to.
    pub accumulation: u64,
    /// In the last submission of a frame: the width and the height that it traced.
    pub ends_frame: Option<[u32; 2]>,
}

/// Keeps a view's frames in flight, sizes its submissions, and collects their times.
pub struct Pacer {
    in_flight: VecDeque<(Submission, Load)>,
    budget: u64,
    cost: Option<SampleCost>,
    /// The pixel samples that have finished since the last restart.
    timed_samples: u64,
    gathering: Vec<PassTime>,
    /// The passes of the last frame that has finished.
    pub last_frame: Vec<PassTime>,
    /// The width and the height that it traced.
    pub last_frame_size: [u32; 2],
    pub(crate) accumulation: u64,
    /// The GPU time of the finished samples since the last [`restart`](Self::restart).
    pub accumulation_milliseconds: f64,
}

impl Default for Pacer {
    fn default() -> Self {
        Self {
            in_flight: VecDeque::new(),
            budget: FIRST_BUDGET,
            cost: None,
            timed_samples: 0,
            gathering: Vec::new(),
            last_frame: Vec::new(),
            last_frame_size: [0; 2],
            accumulation: 0,
            accumulation_milliseconds: 0.0,
        }
    }
}

impl Pacer {
    /// The pixel samples that one submission may hold, for a picture of this `size`.
    pub(crate) fn budget(&self, [width, height]: [u32; 2]) -> u64 {
        if self.timed_samples >= u64::from(width) * u64::from(height) {
            return self.budget;
        }
        let is_path = self.cost.is_none_or(|cost| cost.is_path);
        self.budget.min(if is_path { WORST_CASE_BUDGET } else { 2 * WORST_CASE_BUDGET })
    }

    /// Forgets what is in flight on another device, which may have been lost.
    pub fn move_to(&mut self, device: &Device) {
        self.in_flight.retain(|(submission, _)| submission.device() == device);
    }

    /// Starts timing a new run of accumulation. Samples of another `cost` may take far longer, so the budget starts low.
    pub fn restart(&mut self, cost: Option<SampleCost>) {
        self.accumulation += 1;
        self.accumulation_milliseconds = 0.0;
        self.timed_samples = 0;
        if std::mem::replace(&mut self.cost, cost) != cost {
            self.budget = FIRST_BUDGET;
        }
    }

    /// Takes a submission, and waits only if the GPU has fallen too far behind.
    pub(crate) fn push(&mut self, submission: Submission, load: Load) -> Result<()> {
        self.in_flight.push_back((submission, load));
        while let Some((oldest, _)) = self.in_flight.front()
            && (self.in_flight.len() > MAX_IN_FLIGHT || oldest.is_finished()?)
        {
            self.finish_oldest()?;
        }
        Ok(())
    }

    /// Blocks until the GPU has finished all of it.
    pub fn wait(&mut self) -> Result<()> {
        (0..self.in_flight.len()).try_for_each(|_| self.finish_oldest())
    }

    fn finish_oldest(&mut self) -> Result<()> {
        let Some((submission, load)) = self.in_flight.pop_front() else { return Ok(()) };
        let passes = submission.wait()?;
        let milliseconds: f64 =
            passes.iter().skip(load.first_sample_pass).take(load.sample_passes).map(|pass| pass.milliseconds).sum();
        if load.accumulation == self.accumulation {
            self.accumulation_milliseconds += milliseconds;
            self.timed_samples += load.samples;
        }
        if milliseconds > 0.0 && load.samples > 0 {
            let affordable = (load.samples as f64 * TARGET_MILLISECONDS / milliseconds) as u64;
            // A band of sky says little about the band below it.
            self.budget = affordable.min(4 * self.budget).clamp(MIN_BUDGET, MAX_BUDGET);
        }
        for pass in passes {
            match self.gathering.iter_mut().find(|gathered| gathered.name == pass.name) {
                Some(gathered) => gathered.milliseconds += pass.milliseconds,
                None => self.gathering.push(pass),
            }
        }
        if let Some(size) = load.ends_frame {
            self.last_frame_size = size;
            self.last_frame = std::mem::take(&mut self.gathering);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cost(bounces: u32) -> Option<SampleCost> {
        Some(SampleCost { kernel: crate::Program::per_pixel("a.comp").into(), bounces, is_path: true })
    }

    #[test]
    fn a_learnt_budget_outlasts_a_restart_only_at_the_same_cost() {
        let mut pacer = Pacer { budget: 2 * FIRST_BUDGET, cost: cost(1), ..Pacer::default() };
        pacer.restart(cost(1));
        assert_eq!(pacer.budget([8, 8]), 2 * FIRST_BUDGET);
        pacer.restart(cost(64));
        assert_eq!(pacer.budget([8, 8]), FIRST_BUDGET);
    }

    #[test]
    fn a_budget_that_was_learnt_on_another_picture_admits_only_the_worst_case() {
        let mut pacer = Pacer { budget: MAX_BUDGET, cost: cost(1), timed_samples: 3840 * 2160, ..Pacer::default() };
        assert_eq!(pacer.budget([3840, 2160]), MAX_BUDGET);
        pacer.restart(cost(1));
        assert!((1920 * 1080..3840 * 2160 / 2).contains(&pacer.budget([3840, 2160])));
    }
}
