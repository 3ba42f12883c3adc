use std::ops::Range;

use sunlit_shaders::layout;
use sunlit_vulkan_core::Recorder;

use crate::Error;
use crate::pacing::{Load, Pacer};

/// Keeps a submission's passes within those that get timestamps.
const MAX_SAMPLE_PASSES: usize = 48;

/// The samples that go to the GPU together. When it is full, it submits them and begins again.
pub(crate) struct Batch<'a> {
    pub recorder: Recorder,
    pacer: &'a mut Pacer,
    constants: layout::Frame,
    load: Load,
}

impl<'a> Batch<'a> {
    pub fn new(mut recorder: Recorder, constants: layout::Frame, pacer: &'a mut Pacer) -> Self {
        let load = begin(&mut recorder, &constants, pacer);
        Self { recorder, pacer, constants, load }
    }

    pub fn constants(&self) -> &layout::Frame {
        &self.constants
    }

    /// For the passes from now on.
    pub fn set_constants(&mut self, constants: layout::Frame) {
        if constants != self.constants {
            self.constants = constants;
            self.recorder.barrier().set_frame_constants(&constants);
        }
    }

    /// Has `launch` record one sample of every pixel, in bands of rows where that is too much for a submission.
    pub fn in_bands(
        &mut self,
        mut launch: impl FnMut(&mut Recorder, Range<u32>) -> sunlit_vulkan_core::Result<()>,
    ) -> Result<(), Error> {
        let ([width, height], mut rows) = (self.constants.size.map(u64::from), 0..0);
        while rows.end < height {
            rows = rows.end..(rows.end + (self.pacer.budget() / width).next_multiple_of(8).max(8)).min(height);
            self.make_room(width * (rows.end - rows.start))?;
            launch(&mut self.recorder, rows.start as u32..rows.end as u32)?;
        }
        Ok(())
    }

    /// Submits what it holds if `samples` more would be too many.
    fn make_room(&mut self, samples: u64) -> Result<(), Error> {
        if self.load.samples > 0
            && (self.load.samples + samples > self.pacer.budget() || self.recorder.pass_count() >= MAX_SAMPLE_PASSES)
        {
            let (load, mut next) = (self.load_so_far(), Recorder::new(self.recorder.device())?);
            self.load = begin(&mut next, &self.constants, self.pacer);
            self.pacer.push(std::mem::replace(&mut self.recorder, next).submit()?, load)?;
        }
        self.load.samples += samples;
        Ok(())
    }

    fn load_so_far(&self) -> Load {
        Load { sample_passes: self.recorder.pass_count() - self.load.first_sample_pass, ..self.load }
    }

    /// Hands back the recording that the frame ends in.
    pub fn finish(self) -> (Recorder, Load) {
        let load = Load { ends_frame: true, ..self.load_so_far() };
        (self.recorder, load)
    }
}

fn begin(recorder: &mut Recorder, constants: &layout::Frame, pacer: &Pacer) -> Load {
    recorder.barrier().set_frame_constants(constants);
    Load { first_sample_pass: recorder.pass_count(), accumulation: pacer.accumulation, ..Load::default() }
}
