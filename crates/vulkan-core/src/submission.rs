use ash::vk;

use crate::command_slot::CommandSlot;
use crate::sync::lock;
use crate::{Device, Result, VkContext};

/// Passes beyond this many in one recording go untimed.
pub(crate) const MAX_TIMED_PASSES: usize = 63;

/// How long a pass ran on the GPU.
///
/// ```
/// # use sunlit::{prelude::*, *};
/// # let mut view = View::default();
/// let frame_milliseconds: f64 = view.pass_times().iter().map(|pass| pass.milliseconds).sum();
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PassTime {
    /// The pass's name.
    pub name: &'static str,
    /// From GPU timestamps.
    pub milliseconds: f64,
}

/// A command slot in use. No other recording can use it, so it is not retired: slots would pile up behind a long upload.
pub(crate) struct Lease {
    pub device: Device,
    pub slot: CommandSlot,
}

impl Lease {
    pub fn new(device: &Device) -> Result<Self> {
        let finished = device.0.collect()?;
        if let Some(slot) = lock(&device.0.idle_slots).extract_if(.., |slot| slot.timeline_value <= finished).next() {
            return Ok(Self { device: device.clone(), slot });
        }
        let raw = device.raw();
        let mut slot = CommandSlot::default();
        let pool = vk::CommandPoolCreateInfo::default()
            .flags(vk::CommandPoolCreateFlags::TRANSIENT)
            .queue_family_index(device.0.adapter.queue_family);
        let queries = vk::QueryPoolCreateInfo::default()
            .query_type(vk::QueryType::TIMESTAMP)
            .query_count(MAX_TIMED_PASSES as u32 + 1);
        // SAFETY: the descriptions are valid, and a half-made slot was never submitted.
        unsafe {
            let mut create = || -> std::result::Result<(), vk::Result> {
                slot.pool = raw.create_command_pool(&pool, None)?;
                let commands = vk::CommandBufferAllocateInfo::default().command_pool(slot.pool).command_buffer_count(1);
                slot.commands = raw.allocate_command_buffers(&commands)?[0];
                slot.timestamps = raw.create_query_pool(&queries, None)?;
                Ok(())
            };
            create().inspect_err(|_| slot.destroy(raw)).or_fail_to("create a command buffer")?;
        }
        Ok(Self { device: device.clone(), slot })
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        lock(&self.device.0.idle_slots).push(self.slot);
    }
}

/// Work that has been handed to the GPU. Dropping it does not wait.
pub struct Submission {
    pub(crate) lease: Lease,
    pub(crate) timed_passes: Vec<&'static str>,
}

impl Submission {
    /// The device that has it.
    pub fn device(&self) -> &Device {
        &self.lease.device
    }

    /// Whether the GPU has finished it.
    pub fn is_finished(&self) -> Result<bool> {
        Ok(self.lease.device.0.collect()? >= self.lease.slot.timeline_value)
    }

    /// Waits for the GPU, and returns the time of each pass. A queue without timestamps gives none.
    pub fn wait(&self) -> Result<Vec<PassTime>> {
        let shared = &self.lease.device.0;
        shared.wait_for(self.lease.slot.timeline_value)?;
        shared.collect()?;
        if self.timed_passes.is_empty() {
            return Ok(Vec::new());
        }
        let mut ticks = vec![0u64; self.timed_passes.len() + 1];
        let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
        // SAFETY: the finished submission wrote each of these timestamps.
        unsafe { shared.raw.get_query_pool_results(self.lease.slot.timestamps, 0, &mut ticks, flags) }
            .or_fail_to("read timestamps")?;
        let valid = u64::MAX >> (64 - shared.adapter.timestamp_bits);
        let tick_milliseconds = f64::from(shared.adapter.properties.limits.timestamp_period) * 1e-6;
        let time = |(&name, pair): (&&'static str, &[u64])| PassTime {
            name,
            milliseconds: (pair[1].wrapping_sub(pair[0]) & valid) as f64 * tick_milliseconds,
        };
        Ok(self.timed_passes.iter().zip(ticks.windows(2)).map(time).collect())
    }
}
