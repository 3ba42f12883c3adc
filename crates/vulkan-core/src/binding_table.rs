use ash::vk;

use crate::{Buffer, Device, Memory, Result};

/// The specification fixes the size of a shader group handle, and allows no stricter alignments than these.
pub(crate) const RECORD_BYTES: usize = 32;
const REGION_ALIGNMENT: usize = 64;

/// A shader binding table.
pub(crate) struct BindingTable {
    _buffer: Buffer,
    /// Ray generation, miss, hit and callable.
    pub regions: [vk::StridedDeviceAddressRegionKHR; 4],
}

impl BindingTable {
    pub fn new(device: &Device, mut handles: &[u8], counts: [usize; 4]) -> Result<Self> {
        let mut bytes: Vec<u8> = Vec::new();
        let spans = counts.map(|count| {
            let start = bytes.len().next_multiple_of(REGION_ALIGNMENT);
            let size = count * RECORD_BYTES;
            bytes.resize(start, 0);
            bytes.extend_from_slice(&handles[..size]);
            handles = &handles[size..];
            (start, size)
        });
        let buffer = Buffer::mapped(device, "shader binding table", &bytes, Memory::Shared)?;
        let regions = spans.map(|(start, size)| match size {
            0 => vk::StridedDeviceAddressRegionKHR::default(),
            _ => vk::StridedDeviceAddressRegionKHR {
                device_address: buffer.address() + start as u64,
                stride: RECORD_BYTES as u64,
                size: size as u64,
            },
        });
        Ok(Self { _buffer: buffer, regions })
    }
}
