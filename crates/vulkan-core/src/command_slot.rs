use ash::vk;

/// The command buffer and the timestamp queries of one recording. Slots are reused.
#[derive(Clone, Copy, Default)]
pub(crate) struct CommandSlot {
    pub pool: vk::CommandPool,
    pub commands: vk::CommandBuffer,
    pub timestamps: vk::QueryPool,
    /// The GPU has finished with it once the timeline has reached this.
    pub timeline_value: u64,
}

impl CommandSlot {
    /// # Safety
    /// The GPU must have finished with the slot.
    pub unsafe fn destroy(self, device: &ash::Device) {
        // SAFETY: the caller's promise.
        unsafe {
            device.destroy_query_pool(self.timestamps, None);
            device.destroy_command_pool(self.pool, None);
        }
    }
}
