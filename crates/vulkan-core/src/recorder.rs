use std::ffi::CString;

use ash::vk;
use bytemuck::Pod;

use crate::bindless::{FRAME_CONSTANT_BYTES, PUSH_CONSTANT_BYTES};
use crate::submission::{Lease, MAX_TIMED_PASSES};
use crate::sync::lock;
use crate::uploads::{PieceWriter, UPLOAD_PIECE_BYTES};
use crate::{Buffer, Device, Memory, Pipeline, Result, Submission, VkContext};

const STAGING_CHUNK_BYTES: usize = 1 << 20;
/// Enough for the texel size of any format.
const STAGING_ALIGNMENT: usize = 16;

/// Records a linear list of passes. Each pass sees all that earlier ones wrote, in this recording or before it.
///
/// Commands within one pass may overlap, unless a [`barrier`](Self::barrier) separates them.
pub struct Recorder {
    lease: Lease,
    recording: Recording,
    staging: Option<(Buffer, usize)>,
    timed_passes: Vec<&'static str>,
    in_pass: bool,
}

/// Holds back retirement while commands are being recorded.
struct Recording {
    device: Device,
    serial: Option<u64>,
}

impl Drop for Recording {
    fn drop(&mut self) {
        if let Some(serial) = self.serial {
            lock(&self.device.0.retirement).abandon(serial);
        }
    }
}

impl Recorder {
    /// Begins a recording.
    pub fn new(device: &Device) -> Result<Self> {
        let lease = Lease::new(device)?;
        let recording = Recording { device: device.clone(), serial: Some(lock(&device.0.retirement).begin()) };
        let raw = device.raw();
        let slot = lease.slot;
        let begin = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: the GPU has finished with a leased slot, and only this recorder has it.
        unsafe {
            raw.reset_command_pool(slot.pool, Default::default()).or_fail_to("reset a command pool")?;
            raw.begin_command_buffer(slot.commands, &begin).or_fail_to("begin a command buffer")?;
            raw.cmd_reset_query_pool(slot.commands, slot.timestamps, 0, MAX_TIMED_PASSES as u32 + 1);
        }
        Ok(Self { lease, recording, staging: None, timed_passes: Vec::new(), in_pass: false })
    }

    /// The device that it records for.
    pub fn device(&self) -> &Device {
        &self.lease.device
    }

    /// The command buffer, for commands that this crate does not wrap.
    pub fn commands(&self) -> vk::CommandBuffer {
        self.lease.slot.commands
    }

    pub(crate) fn raw(&self) -> &ash::Device {
        self.device().raw()
    }

    /// Starts the next pass.
    pub fn pass(&mut self, name: &'static str) -> &mut Self {
        self.end_pass();
        self.barrier();
        if self.device().0.adapter.timestamp_bits > 0 && self.timed_passes.len() < MAX_TIMED_PASSES {
            self.write_timestamp();
            self.timed_passes.push(name);
        }
        if let Some(debug) = &self.device().0.debug {
            let label = CString::new(name).unwrap_or_default();
            // SAFETY: the command buffer is recording.
            unsafe {
                debug
                    .cmd_begin_debug_utils_label(self.commands(), &vk::DebugUtilsLabelEXT::default().label_name(&label))
            };
        }
        self.in_pass = true;
        self
    }

    /// How many passes [`Submission::wait`] will report so far.
    pub fn pass_count(&self) -> usize {
        self.timed_passes.len()
    }

    fn end_pass(&mut self) {
        if let (true, Some(debug)) = (self.in_pass, &self.device().0.debug) {
            // SAFETY: `pass` opened this label.
            unsafe { debug.cmd_end_debug_utils_label(self.commands()) };
        }
    }

    fn write_timestamp(&mut self) {
        let pool = self.lease.slot.timestamps;
        let index = self.timed_passes.len() as u32;
        // SAFETY: the query was reset, and each index is written once.
        unsafe { self.raw().cmd_write_timestamp2(self.commands(), vk::PipelineStageFlags2::ALL_COMMANDS, pool, index) };
    }

    /// Makes what follows wait for, and see, everything before it.
    pub fn barrier(&mut self) -> &mut Self {
        let access = vk::AccessFlags2::MEMORY_READ | vk::AccessFlags2::MEMORY_WRITE;
        self.barrier_before(vk::PipelineStageFlags2::ALL_COMMANDS, access);
        self
    }

    fn barrier_before(&mut self, stage: vk::PipelineStageFlags2, access: vk::AccessFlags2) {
        let barrier = [vk::MemoryBarrier2::default()
            .src_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
            .src_access_mask(vk::AccessFlags2::MEMORY_WRITE)
            .dst_stage_mask(stage)
            .dst_access_mask(access)];
        // SAFETY: the command buffer is recording, outside any rendering.
        unsafe {
            self.raw().cmd_pipeline_barrier2(self.commands(), &vk::DependencyInfo::default().memory_barriers(&barrier))
        };
    }

    /// Puts `bytes` where transfer commands can read them.
    pub(crate) fn stage(&mut self, bytes: &[u8]) -> Result<(vk::Buffer, u64)> {
        let (mut buffer, offset) = match self.staging.take() {
            Some((buffer, used)) if used + bytes.len() <= buffer.size() => (buffer, used),
            _ => (Buffer::new(self.device(), "staging", bytes.len().max(STAGING_CHUNK_BYTES), Memory::Staging)?, 0),
        };
        buffer.private_to = self.recording.serial;
        buffer.write(offset, bytes)?;
        let raw = buffer.raw();
        self.staging = Some((buffer, (offset + bytes.len()).next_multiple_of(STAGING_ALIGNMENT)));
        Ok((raw, offset as u64))
    }

    /// A new GPU buffer that holds `data` from the next barrier on.
    pub fn upload<T: Pod>(&mut self, name: &str, data: &[T]) -> Result<Buffer> {
        let buffer = Buffer::new(self.device(), name, size_of_val(data), Memory::Gpu)?;
        match PieceWriter::for_buffer(self.device(), &buffer)? {
            Some(mut writer) => {
                bytemuck::cast_slice(data).chunks(UPLOAD_PIECE_BYTES).try_for_each(|piece| writer.write(piece))?
            }
            None => self.write(&buffer, 0, data)?,
        }
        Ok(buffer)
    }

    /// The same for the first `count` of `values`. Many of them are never in memory all at once.
    pub fn upload_all<T: Pod>(&mut self, name: &str, count: usize, values: impl Iterator<Item = T>) -> Result<Buffer> {
        let buffer = Buffer::new(self.device(), name, count * size_of::<T>(), Memory::Gpu)?;
        let mut writer = PieceWriter::for_buffer(self.device(), &buffer)?;
        let (mut values, mut piece) = (values.take(count), Vec::new());
        for first in (0..count).step_by(UPLOAD_PIECE_BYTES / size_of::<T>()) {
            piece.clear();
            piece.extend(values.by_ref().take(UPLOAD_PIECE_BYTES / size_of::<T>()));
            match &mut writer {
                Some(writer) => writer.write(bytemuck::cast_slice(&piece))?,
                None => self.write(&buffer, first, &piece)?,
            }
        }
        Ok(buffer)
    }

    /// Copies `data` into `buffer`, starting at its element `first`.
    pub fn write<T: Pod>(&mut self, buffer: &Buffer, first: usize, data: &[T]) -> Result<()> {
        self.scatter(buffer, data, std::slice::from_ref(&(first..first + data.len())))
    }

    /// Copies consecutive runs of `data` to these ranges of elements, which must not overlap.
    pub(crate) fn scatter<T: Pod>(
        &mut self,
        buffer: &Buffer,
        data: &[T],
        ranges: &[std::ops::Range<usize>],
    ) -> Result<()> {
        if data.is_empty() {
            return Ok(());
        }
        let (source, mut src_offset) = self.stage(bytemuck::cast_slice(data))?;
        let mut regions = Vec::with_capacity(ranges.len());
        for range in ranges {
            assert!(range.end * size_of::<T>() <= buffer.size());
            let dst_offset = (range.start * size_of::<T>()) as u64;
            let size = (range.len() * size_of::<T>()) as u64;
            regions.push(vk::BufferCopy { src_offset, dst_offset, size });
            src_offset += size;
        }
        // SAFETY: every region is inside both buffers.
        unsafe { self.raw().cmd_copy_buffer(self.commands(), source, buffer.raw(), &regions) };
        Ok(())
    }

    /// Fills `buffer` with zeros.
    pub fn clear(&mut self, buffer: &Buffer) -> &mut Self {
        // SAFETY: every buffer is a transfer destination.
        unsafe { self.raw().cmd_fill_buffer(self.commands(), buffer.raw(), 0, vk::WHOLE_SIZE, 0) };
        self
    }

    /// Copies as much of `from` as fits into `to`.
    pub fn copy(&mut self, from: &Buffer, to: &Buffer) -> &mut Self {
        self.copy_start(from, to, usize::MAX)
    }

    pub(crate) fn copy_start(&mut self, from: &Buffer, to: &Buffer, max_bytes: usize) -> &mut Self {
        let size = from.size().min(to.size()).min(max_bytes) as u64;
        if size > 0 {
            // SAFETY: the region is inside both buffers.
            unsafe {
                self.raw().cmd_copy_buffer(
                    self.commands(),
                    from.raw(),
                    to.raw(),
                    &[vk::BufferCopy::default().size(size)],
                )
            };
        }
        self
    }

    /// Copies `buffer` into one that can be read once this recording has finished.
    pub fn read(&mut self, buffer: &Buffer) -> Result<Buffer> {
        let copy = Buffer::new(self.device(), "read-back", buffer.size(), Memory::Readback)?;
        self.copy(buffer, &copy);
        Ok(copy)
    }

    /// Sets the uniform block that every shader sees, from the next barrier until the end of this recording.
    pub fn set_frame_constants<T: Pod>(&mut self, constants: &T) -> &mut Self {
        const { assert!(size_of::<T>() <= FRAME_CONSTANT_BYTES && size_of::<T>().is_multiple_of(4)) };
        let (buffer, _) = self.device().0.bindless.frame_constants.expect("an open device has frame constants");
        // SAFETY: the size is checked above, and the queue orders this write against other recordings' reads.
        unsafe { self.raw().cmd_update_buffer(self.commands(), buffer, 0, bytemuck::bytes_of(constants)) };
        self
    }

    /// Runs a compute or ray tracing pipeline over at least `threads`. A compute shader checks its own bounds.
    pub fn launch<T: Pod>(&mut self, pipeline: &Pipeline, parameters: &T, threads: [u32; 2]) -> &mut Self {
        self.bind(pipeline, parameters);
        let [width, height] = threads;
        // SAFETY: the pipeline is bound with its descriptors, and a binding table belongs to its pipeline.
        unsafe {
            if let Some(table) = &pipeline.binding_table {
                let [generation, misses, hits, callables] = &table.regions;
                let rays = &self.device().0.ray_pipelines;
                rays.cmd_trace_rays(self.commands(), generation, misses, hits, callables, width, height, 1);
            } else {
                let [group_width, group_height] = pipeline.workgroup;
                self.raw().cmd_dispatch(self.commands(), width.div_ceil(group_width), height.div_ceil(group_height), 1);
            }
        }
        self
    }

    pub(crate) fn bind<T: Pod>(&mut self, pipeline: &Pipeline, parameters: &T) {
        const { assert!(size_of::<T>() <= PUSH_CONSTANT_BYTES && size_of::<T>() > 0) };
        let raw = self.raw();
        let commands = self.commands();
        let bindless = &self.device().0.bindless;
        let layout = bindless.pipeline_layout;
        // SAFETY: every pipeline has the one layout, whose push constant range covers `T`.
        unsafe {
            raw.cmd_bind_pipeline(commands, pipeline.bind_point, pipeline.raw);
            raw.cmd_bind_descriptor_sets(commands, pipeline.bind_point, layout, 0, &[bindless.set], &[]);
            raw.cmd_push_constants(commands, layout, vk::ShaderStageFlags::ALL, 0, bytemuck::bytes_of(parameters));
        }
    }

    /// Submits what it has recorded so far, and goes on in a new recording.
    pub fn flush(&mut self) -> Result<()> {
        std::mem::replace(self, Self::new(self.device())?).submit().map(drop)
    }

    /// Hands the recording to the GPU.
    pub fn submit(self) -> Result<Submission> {
        self.submit_between(None, None)
    }

    pub(crate) fn submit_between(
        mut self,
        wait: Option<vk::Semaphore>,
        signal: Option<vk::Semaphore>,
    ) -> Result<Submission> {
        self.end_pass();
        self.barrier_before(vk::PipelineStageFlags2::HOST, vk::AccessFlags2::HOST_READ);
        if !self.timed_passes.is_empty() {
            self.write_timestamp();
        }
        let shared = self.device().0.clone();
        // SAFETY: the command buffer is recording.
        unsafe { shared.raw.end_command_buffer(self.commands()) }.or_fail_to("end a command buffer")?;

        let mut queue = lock(&shared.queue);
        let timeline_value = queue.last_submitted + 1;
        let step = |semaphore: vk::Semaphore| {
            vk::SemaphoreSubmitInfo::default().semaphore(semaphore).stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
        };
        let waits: Vec<_> = wait.into_iter().map(step).collect();
        let signals: Vec<_> =
            signal.into_iter().map(step).chain([step(shared.timeline).value(timeline_value)]).collect();
        let commands = [vk::CommandBufferSubmitInfo::default().command_buffer(self.commands())];
        let batch = vk::SubmitInfo2::default()
            .wait_semaphore_infos(&waits)
            .command_buffer_infos(&commands)
            .signal_semaphore_infos(&signals);
        // SAFETY: the lock gives this thread the queue, and keeps timeline values rising.
        unsafe { shared.raw.queue_submit2(queue.raw, &[batch], vk::Fence::null()) }.or_fail_to("submit a frame")?;
        queue.last_submitted = timeline_value;
        if let Some(serial) = self.recording.serial.take() {
            lock(&shared.retirement).submit(serial, timeline_value);
        }
        drop(queue);
        self.lease.slot.timeline_value = timeline_value;
        Ok(Submission { lease: self.lease, timed_passes: self.timed_passes })
    }
}
