use std::mem::MaybeUninit;

use ash::vk;
use bytemuck::Pod;
use rayon::prelude::*;
use vk_mem::Alloc;

use crate::device::Shared;
use crate::sync::lock;
use crate::{Device, GpuError, Memory, Result, VkContext};

/// The strictest alignment that Vulkan lets a device ask of scratch memory and buffer offsets.
const ALIGNMENT: u64 = 256;
/// One core cannot saturate memory bandwidth, so a large copy is split across threads in pieces of this size.
const BYTES_PER_THREAD: usize = 512 << 10;

/// Where a buffer starts in the GPU's address space. In GLSL it is a `buffer_reference`.
pub type Address = u64;

/// A buffer fit for every use that Sunlit has, at an address aligned to 256.
pub struct Buffer {
    device: Device,
    raw: vk::Buffer,
    allocation: vk_mem::Allocation,
    address: Address,
    size: usize,
    /// The serial number of the only recording that may use it.
    pub(crate) private_to: Option<u64>,
}

impl Buffer {
    /// An uninitialised buffer. A size of 0 still gives a valid one.
    pub fn new(device: &Device, name: &str, size: usize, memory: Memory) -> Result<Self> {
        use vk::BufferUsageFlags as Usage;
        let limit = device.0.adapter.max_buffer_bytes;
        if size as u64 > limit {
            return Err(GpuError::Limit(format!("{name} needs {size} bytes, but a buffer holds at most {limit}")));
        }
        let mut usage = Usage::TRANSFER_SRC
            | Usage::TRANSFER_DST
            | Usage::STORAGE_BUFFER
            | Usage::INDEX_BUFFER
            | Usage::INDIRECT_BUFFER
            | Usage::SHADER_DEVICE_ADDRESS;
        let ray_tracing = device.info().ray_tracing;
        if ray_tracing.any() {
            usage |=
                Usage::ACCELERATION_STRUCTURE_STORAGE_KHR | Usage::ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_KHR;
        }
        if ray_tracing.pipelines {
            usage |= Usage::SHADER_BINDING_TABLE_KHR;
        }
        let info = vk::BufferCreateInfo::default().size((size as u64).max(ALIGNMENT)).usage(usage);
        // SAFETY: the size is within the limits, and each usage belongs to an enabled feature.
        let created =
            unsafe { device.0.allocator.create_buffer_with_alignment(&info, &memory.allocation_info(), ALIGNMENT) };
        let (raw, allocation) = device.check_allocation(created, info.size, "allocate a buffer")?;
        // SAFETY: the buffer is bound and has the device-address usage.
        let address =
            unsafe { device.raw().get_buffer_device_address(&vk::BufferDeviceAddressInfo::default().buffer(raw)) };
        device.name(raw, name);
        Ok(Self { device: device.clone(), raw, allocation, address, size, private_to: None })
    }

    /// A mapped buffer that holds `data`.
    pub fn mapped<T: Pod>(device: &Device, name: &str, data: &[T], memory: Memory) -> Result<Self> {
        let mut buffer = Self::new(device, name, size_of_val(data), memory)?;
        buffer.write(0, bytemuck::cast_slice(data))?;
        Ok(buffer)
    }

    /// The Vulkan handle.
    pub fn raw(&self) -> vk::Buffer {
        self.raw
    }

    /// Where shaders find it.
    pub fn address(&self) -> Address {
        self.address
    }

    /// In bytes, as asked for.
    pub fn size(&self) -> usize {
        self.size
    }

    pub(crate) fn write(&mut self, offset: usize, bytes: &[u8]) -> Result<()> {
        assert!(offset + bytes.len() <= self.size);
        // SAFETY: the range is inside the mapping, `&mut self` makes the access exclusive, and any bytes are valid.
        let target: &mut [MaybeUninit<u8>] =
            unsafe { std::slice::from_raw_parts_mut(self.mapping().add(offset).cast(), bytes.len()) };
        let copy = |(target, bytes): (&mut [MaybeUninit<u8>], &[u8])| {
            target.write_copy_of_slice(bytes);
        };
        if bytes.len() > 4 * BYTES_PER_THREAD {
            target.par_chunks_mut(BYTES_PER_THREAD).zip(bytes.par_chunks(BYTES_PER_THREAD)).for_each(copy);
        } else {
            copy((target, bytes));
        }
        let allocator = &self.device.0.allocator;
        allocator.flush_allocation(&self.allocation, offset as u64, bytes.len() as u64).or_fail_to("flush a buffer")
    }

    /// The content of a [`Memory::Readback`] buffer. Wait for the submission that writes it first.
    pub fn read<T: Pod>(&self) -> Result<Vec<T>> {
        let allocator = &self.device.0.allocator;
        allocator.invalidate_allocation(&self.allocation, 0, vk::WHOLE_SIZE).or_fail_to("read a buffer back")?;
        // SAFETY: the mapping covers `size` bytes and lives as long as `self`.
        Ok(bytemuck::pod_collect_to_vec(unsafe { std::slice::from_raw_parts(self.mapping(), self.size) }))
    }

    fn mapping(&self) -> *mut u8 {
        let mapping = self.device.0.allocator.get_allocation_info(&self.allocation).mapped_data;
        assert!(!mapping.is_null(), "the buffer is not mapped");
        mapping.cast()
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        let raw = self.raw;
        let mut allocation = self.allocation;
        // SAFETY: retirement runs this once, after the GPU has finished with the buffer.
        let destroy = move |shared: &Shared| unsafe { shared.allocator.destroy_buffer(raw, &mut allocation) };
        match self.private_to {
            Some(serial) => lock(&self.device.0.retirement).retire_after(serial, Box::new(destroy)),
            None => self.device.0.retire(destroy),
        }
    }
}
