use bytemuck::Pod;
use sunlit_shaders::layout::{self, Launch};
use sunlit_vulkan_core::{Recorder, Result};

use crate::pacing::Load;
use crate::{Pacer, Pipelines, Variant};

/// Keeps a submission's passes within those that get timestamps.
const MAX_SAMPLE_PASSES: usize = 48;
/// A band's height is a multiple of this.
const BAND_ROWS: u64 = 8;
/// This many camera rays, with no shading, count as one sample.
const RAYS_PER_SAMPLE: u64 = 8;

/// A launch of a kernel that waits for a pass to run alongside.
#[derive(Clone, Copy)]
pub struct Dispatch {
    /// What runs.
    pub kernel: Variant,
    /// Its push constants.
    pub launch: Launch,
    /// Across and down.
    pub threads: [u32; 2],
}

/// Records one view's frame. When a submission has as many samples as the GPU should take, it starts the next.
pub struct Encoder<'a> {
    /// The present recording.
    pub recorder: Recorder,
    /// The renderer's pipelines.
    pub pipelines: &'a mut Pipelines,
    pacer: &'a mut Pacer,
    constants: layout::Frame,
    load: Load,
    /// The samples in the present recording, with those of post-processing.
    held_samples: u64,
    is_sampling: bool,
    open_pass: Option<&'static str>,
}

impl<'a> Encoder<'a> {
    /// Continues `recorder`, with these frame constants.
    pub fn new(
        mut recorder: Recorder,
        pipelines: &'a mut Pipelines,
        pacer: &'a mut Pacer,
        constants: layout::Frame,
    ) -> Self {
        let load = begin(&mut recorder, &constants, pacer);
        Self { recorder, pipelines, pacer, constants, load, held_samples: 0, is_sampling: true, open_pass: None }
    }

    /// What shaders read as `frame`.
    pub fn constants(&self) -> &layout::Frame {
        &self.constants
    }

    /// Changes them for the passes from now on.
    pub fn set_constants(&mut self, constants: layout::Frame) {
        if constants != self.constants {
            self.constants = constants;
            self.recorder.barrier().set_frame_constants(&constants);
        }
    }

    /// Starts the next pass, which is timed under this name.
    pub fn pass(&mut self, name: &'static str) -> &mut Self {
        self.recorder.pass(name);
        self.open_pass = Some(name);
        self
    }

    /// Makes what follows wait for, and see, everything before it.
    pub fn barrier(&mut self) -> &mut Self {
        self.recorder.barrier();
        self
    }

    /// Runs `variant` over at least `threads`, with `job` as its push constants.
    pub fn launch(&mut self, variant: impl Into<Variant>, job: &impl Pod, threads: [u32; 2]) -> Result<()> {
        self.pipelines.launch(&mut self.recorder, variant, job, threads)
    }

    /// Traces one sample of every pixel as the pass `name`, in bands of rows if that is too much for one submission.
    pub fn trace(&mut self, name: &'static str, kernel: Variant, launch: Launch) -> Result<()> {
        self.open_pass = None;
        self.trace_alongside(name, kernel, launch, self.constants.size)
    }

    /// The same for any number of `threads`. If the pass has begun already, they run alongside the rest of it.
    pub fn trace_alongside(
        &mut self,
        name: &'static str,
        kernel: Variant,
        launch: Launch,
        threads: [u32; 2],
    ) -> Result<()> {
        self.trace_bands(name, Dispatch { kernel, launch, threads }, 1)
    }

    /// As [`trace`](Self::trace), for a kernel that only finds the first surface in each of these `pixels`.
    pub fn trace_camera_rays(
        &mut self,
        name: &'static str,
        kernel: Variant,
        launch: Launch,
        pixels: [u32; 2],
    ) -> Result<()> {
        self.open_pass = None;
        self.trace_bands(name, Dispatch { kernel, launch, threads: pixels }, RAYS_PER_SAMPLE)
    }

    fn trace_bands(&mut self, name: &'static str, dispatch: Dispatch, threads_per_sample: u64) -> Result<()> {
        let Dispatch { kernel, launch, threads: [width, height] } = dispatch;
        let mut first_row = 0;
        while first_row < height {
            let affordable = self.pacer.budget(self.constants.size) * threads_per_sample;
            let affordable_rows = (affordable / u64::from(width)).max(1).next_multiple_of(BAND_ROWS);
            let rows = affordable_rows.min(u64::from(height - first_row)) as u32;
            self.make_room((u64::from(width) * u64::from(rows)).div_ceil(threads_per_sample))?;
            if self.open_pass != Some(name) {
                self.pass(name);
            }
            self.launch(kernel, &Launch { first_row, end_row: first_row + rows, ..launch }, [width, rows])?;
            first_row += rows;
        }
        Ok(())
    }

    /// Submits what it holds if `samples` more would be too many.
    fn make_room(&mut self, samples: u64) -> Result<()> {
        let is_full = self.held_samples + samples > self.pacer.budget(self.constants.size)
            || self.recorder.pass_count() >= MAX_SAMPLE_PASSES;
        if is_full && self.held_samples > 0 {
            self.count_sample_passes();
            self.held_samples = 0;
            let mut next = Recorder::new(self.recorder.device())?;
            let load = std::mem::replace(&mut self.load, begin(&mut next, &self.constants, self.pacer));
            let full = std::mem::replace(&mut self.recorder, next);
            self.open_pass = None;
            self.pacer.push(full.submit()?, load)?;
        }
        self.held_samples += samples;
        if self.is_sampling {
            self.load.samples += samples;
        }
        Ok(())
    }

    /// Says that the passes from now on are post-processing, whose time does not count towards a sample's.
    pub fn end_sampling(&mut self) {
        self.count_sample_passes();
        self.is_sampling = false;
    }

    fn count_sample_passes(&mut self) {
        if self.is_sampling {
            self.load.sample_passes = self.recorder.pass_count() - self.load.first_sample_pass;
        }
    }

    /// Ends the frame.
    pub fn submit(self) -> Result<()> {
        self.pacer.push(self.recorder.submit()?, Load { ends_frame: Some(self.constants.size), ..self.load })
    }
}

fn begin(recorder: &mut Recorder, constants: &layout::Frame, pacer: &Pacer) -> Load {
    recorder.barrier().set_frame_constants(constants);
    Load { first_sample_pass: recorder.pass_count(), accumulation: pacer.accumulation, ..Load::default() }
}
