use sunlit_pipelines::{Encoder, Program};
use sunlit_shaders::layout::{self, GUIDE_BINS, GUIDE_THREADS, GuideSlot};
use sunlit_vulkan_core::{Buffer, Memory, Recorder, Result};

use super::buffers::Arena;

const SLOTS_PER_BUCKET: u32 = 4;
const PIXELS_PER_SLOT: u32 = 2048;
const MIN_SLOTS: u32 = 128;
const MAX_SLOTS: u32 = 1024;

/// Where the diffuse rays of each region in view find light. `realtime/guide.glsl` has the table.
pub(super) struct Guide {
    buffer: Buffer,
    slots: u32,
}

impl Guide {
    pub const PROGRAM: Program = Program::compute("realtime/guide_update.comp", [GUIDE_THREADS, 1]);

    pub fn new(recorder: &mut Recorder, [width, height]: [u32; 2]) -> Result<Self> {
        let slots = (width * height / PIXELS_PER_SLOT).clamp(MIN_SLOTS, MAX_SLOTS).next_power_of_two();
        let mut sizing = Arena::at(0);
        lay_out(&mut sizing, slots);
        Ok(Self { buffer: Buffer::new(recorder.device(), "path guide", sizing.used(), Memory::Gpu)?, slots })
    }

    pub fn clear(&self, recorder: &mut Recorder) {
        recorder.barrier().clear(&self.buffer);
    }

    pub fn constants(&self) -> layout::Guide {
        lay_out(&mut Arena::at(self.buffer.address()), self.slots)
    }

    /// Takes in what this frame's rays have found.
    pub fn update(&self, encoder: &mut Encoder<'_>) -> Result<()> {
        encoder.launch(Self::PROGRAM, &self.constants(), [self.slots * GUIDE_THREADS, 1])
    }
}

fn lay_out(arena: &mut Arena, slots: u32) -> layout::Guide {
    let (count, bins) = (slots as usize, GUIDE_BINS as usize);
    layout::Guide {
        regions: arena.take::<u32>(count),
        slots: arena.take::<GuideSlot>(count),
        sums: arena.take::<u64>(count * bins),
        peaks: arena.take::<u32>(count * bins),
        cdfs: arena.take::<f32>(count * (bins + 1)),
        bucket_mask: slots / SLOTS_PER_BUCKET - 1,
        padding: 0,
    }
}
