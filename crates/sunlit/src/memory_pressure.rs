//! Gives up texture levels and render scale while a frame does not fit the GPU's memory budget.

use sunlit_materials::TextureLoad;
use sunlit_vulkan_core::MemoryUse;

/// Each about halves the memory that follows `realtime`'s render scale.
const SCALES: [f32; 5] = [1.0, 0.7, 0.5, 0.35, 0.25];
const MIN_TEXTURE_SIDE: u32 = 64;
/// The budget is read once in this many frames, which also lets what was dropped be freed.
const CHECK_FRAMES: u32 = 16;
/// A step is taken back after this many checks in a row have found room for it.
const ROOMY_CHECKS: u32 = 32;

/// What a frame holds.
#[derive(Clone, Copy, Default)]
pub(crate) struct Demand {
    pub textures: TextureLoad,
    /// The highest render scale of its `realtime` views, or 0.
    pub render_scale: f32,
    pub is_streaming: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Limits {
    pub texture_side: Option<u32>,
    pub render_scale: f32,
}

impl Limits {
    const NONE: Self = Self { texture_side: None, render_scale: 1.0 };
}

#[derive(Default)]
pub(crate) struct MemoryPressure {
    /// The last one is in force.
    steps: Vec<Limits>,
    frames: u32,
    roomy_checks: u32,
    has_warned: bool,
}

impl MemoryPressure {
    pub fn limits(&self) -> Limits {
        self.steps.last().copied().unwrap_or(Limits::NONE)
    }

    pub fn is_tight(&self) -> bool {
        !self.steps.is_empty()
    }

    /// Counts a frame, and says whether to [`check`](Self::check) after it.
    pub fn is_due(&mut self) -> bool {
        self.frames = (self.frames + 1) % CHECK_FRAMES;
        self.frames == 1
    }

    /// Many drivers let a process exceed its budget, and then read from system memory at a crawl.
    pub fn check(&mut self, memory: MemoryUse, demand: Demand) {
        // A step back at most quadruples the textures, or doubles the rest.
        let has_room = 2 * (memory.used + demand.textures.bytes) < memory.budget && !demand.is_streaming;
        self.roomy_checks = if has_room { self.roomy_checks + 1 } else { 0 };
        if self.roomy_checks == ROOMY_CHECKS {
            self.roomy_checks = 0;
            self.steps.pop();
        } else if memory.used > memory.budget && !demand.textures.is_resizing {
            self.tighten(memory.budget, demand);
        }
    }

    /// Takes a step, on the textures if they take much of the `budget`. Returns false if none is left.
    pub fn tighten(&mut self, budget: u64, Demand { textures, render_scale, .. }: Demand) -> bool {
        let now = self.limits();
        let side = textures.longest_side.min(now.texture_side.unwrap_or(u32::MAX)) / 2;
        let smaller_textures = (side >= MIN_TEXTURE_SIDE && textures.bytes > budget / 64)
            .then_some(Limits { texture_side: Some(side), ..now });
        let scale = SCALES.into_iter().find(|&scale| scale < render_scale.min(now.render_scale));
        let fewer_pixels = scale.map(|render_scale| Limits { render_scale, ..now });
        let step = if textures.bytes > budget / 4 {
            smaller_textures.or(fewer_pixels)
        } else {
            fewer_pixels.or(smaller_textures)
        };
        let Some(step) = step else { return false };
        if !std::mem::replace(&mut self.has_warned, true) {
            tracing::warn!(
                "the frame does not fit the {} MB of GPU memory that are available, so textures lose their largest \
                 levels, and `realtime` its render scale, as far as needed",
                budget >> 20
            );
        }
        tracing::debug!("memory limits: {step:?}");
        self.steps.push(step);
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn demand(texture_bytes: u64, render_scale: f32) -> Demand {
        let textures = TextureLoad { bytes: texture_bytes, longest_side: 256, is_resizing: false };
        Demand { textures, render_scale, is_streaming: false }
    }

    #[test]
    fn the_larger_part_gives_way_first_until_nothing_is_left() {
        let mut pressure = MemoryPressure::default();
        assert!(pressure.tighten(1000, demand(600, 1.0)) && pressure.tighten(1000, demand(150, 0.5)));
        assert_eq!(pressure.limits(), Limits { texture_side: Some(128), render_scale: 0.35 });
        assert_eq!((0..9).filter(|_| pressure.tighten(1000, demand(150, 1.0))).count(), 2);
        assert!(!MemoryPressure::default().tighten(1000, demand(1, 0.0)), "such textures are not the cause");
    }

    #[test]
    fn a_step_is_taken_back_only_after_a_while_with_room_for_it() {
        let mut pressure = MemoryPressure::default();
        pressure.check(MemoryUse { used: 1100, budget: 1000 }, demand(800, 1.0));
        for (budget, texture_side) in [(1000, Some(128)), (2000, None)] {
            for _ in 0..ROOMY_CHECKS {
                assert_eq!(pressure.limits().texture_side, Some(128));
                pressure.check(MemoryUse { used: 500, budget }, demand(200, 1.0));
            }
            assert_eq!(pressure.limits().texture_side, texture_side);
        }
    }
}
