/// Who reads and writes a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Memory {
    /// Only the GPU.
    Gpu,
    /// The CPU writes it once, and the GPU reads it once.
    Staging,
    /// The CPU writes it, and the GPU reads it often. It is device-local where the device can map such memory.
    Shared,
    /// The GPU writes it, and the CPU reads it.
    Readback,
}

impl Memory {
    pub(crate) fn allocation_info(self) -> vk_mem::AllocationCreateInfo {
        use vk_mem::{AllocationCreateFlags as Flags, MemoryUsage as Usage};
        let (usage, flags) = match self {
            Self::Gpu => (Usage::AutoPreferDevice, Flags::empty()),
            Self::Staging => (Usage::AutoPreferHost, Flags::MAPPED | Flags::HOST_ACCESS_SEQUENTIAL_WRITE),
            Self::Shared => (Usage::AutoPreferDevice, Flags::MAPPED | Flags::HOST_ACCESS_SEQUENTIAL_WRITE),
            Self::Readback => (Usage::AutoPreferHost, Flags::MAPPED | Flags::HOST_ACCESS_RANDOM),
        };
        vk_mem::AllocationCreateInfo { usage, flags, ..Default::default() }
    }
}
