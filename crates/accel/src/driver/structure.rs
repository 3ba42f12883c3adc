use ash::vk;
use sunlit_vulkan_core::{Address, Buffer, Device, Memory, Result, VkContext};

/// An acceleration structure with its memory.
pub(super) struct AccelerationStructure {
    device: Device,
    pub raw: vk::AccelerationStructureKHR,
    pub address: Address,
    pub buffer: Buffer,
}

impl AccelerationStructure {
    pub fn new(device: &Device, kind: vk::AccelerationStructureTypeKHR, size: u64) -> Result<Self> {
        let buffer = Buffer::new(device, "acceleration structure", size as usize, Memory::Gpu)?;
        let info = vk::AccelerationStructureCreateInfoKHR::default().buffer(buffer.raw()).size(size).ty(kind);
        // SAFETY: the buffer has the size and the usage, and lives as long as the acceleration structure.
        let (raw, address) = unsafe {
            let raw = device
                .structures()
                .create_acceleration_structure(&info, None)
                .or_fail_to("create an acceleration structure")?;
            let info = vk::AccelerationStructureDeviceAddressInfoKHR::default().acceleration_structure(raw);
            (raw, device.structures().get_acceleration_structure_device_address(&info))
        };
        Ok(Self { device: device.clone(), raw, address, buffer })
    }
}

impl Drop for AccelerationStructure {
    fn drop(&mut self) {
        let raw = self.raw;
        // SAFETY: retirement runs this once, after the GPU has finished with the acceleration structure.
        self.device.retire(move |_, structures| unsafe { structures.destroy_acceleration_structure(raw, None) });
    }
}
