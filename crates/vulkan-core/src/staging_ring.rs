use std::collections::VecDeque;

use crate::{Buffer, Memory, Recorder, Result, TimelinePoint};

/// A smaller write uses the recording's own staging memory, which comes from blocks that the allocator keeps.
const MIN_BYTES: usize = 1 << 20;
/// Other views and gameplay rays may flush between two frames that write, so a few idle flushes are normal.
const MAX_IDLE_FLUSHES: u32 = 16;

/// Reusable staging memory for a large buffer that is rewritten every frame. Allocating it costs more than filling it.
#[derive(Default)]
pub(crate) struct StagingRing {
    /// The oldest first, each with the point on the timeline at which the GPU has read it.
    buffers: VecDeque<(Buffer, TimelinePoint)>,
    idle_flushes: u32,
}

impl StagingRing {
    /// Copies `bytes` to the start of `target`.
    pub fn write(&mut self, recorder: &mut Recorder, target: &Buffer, bytes: &[u8]) -> Result<()> {
        if bytes.len() < MIN_BYTES {
            self.buffers.clear();
            return recorder.write(target, 0, bytes);
        }
        self.buffers.retain(|(buffer, _)| buffer.size() == target.size());
        let mut staging = match self.buffers.pop_front_if(|(_, read)| read.is_reached()) {
            Some((buffer, _)) => buffer,
            None => Buffer::new(recorder.device(), "staging", target.size(), Memory::Staging)?,
        };
        staging.write(0, bytes)?;
        recorder.copy_start(&staging, target, bytes.len());
        self.buffers.push_back((staging, TimelinePoint::new(recorder.device())));
        self.idle_flushes = 0;
        Ok(())
    }

    /// Counts a flush without a write. After several, the memory is freed.
    pub fn rest(&mut self) {
        self.idle_flushes = self.idle_flushes.saturating_add(1);
        if self.idle_flushes > MAX_IDLE_FLUSHES {
            self.buffers.clear();
        }
    }
}
