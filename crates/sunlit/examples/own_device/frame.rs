//! The game's images and command buffer, in plain Vulkan. A game with a window would present where this reads back.

use sunlit::ash::{self, vk};

use crate::{Outcome, SIZE};

pub const COLOR_FORMAT: vk::Format = vk::Format::R8G8B8A8_SRGB;
pub const DEPTH_FORMAT: vk::Format = vk::Format::D32_SFLOAT;
pub const EXTENT: vk::Extent2D = vk::Extent2D { width: SIZE[0], height: SIZE[1] };
const BYTES: usize = 4 * (SIZE[0] * SIZE[1]) as usize;

#[derive(Clone, Copy, Default)]
pub struct Attachment {
    pub image: vk::Image,
    pub view: vk::ImageView,
    memory: vk::DeviceMemory,
}

pub struct Frame<'a> {
    device: &'a ash::Device,
    pub color: Attachment,
    pub depth: Attachment,
    pixels: (vk::Buffer, vk::DeviceMemory),
    pool: vk::CommandPool,
    commands: vk::CommandBuffer,
}

impl<'a> Frame<'a> {
    pub fn new(
        device: &'a ash::Device,
        memory: &vk::PhysicalDeviceMemoryProperties,
        queue_family: u32,
    ) -> Outcome<Self> {
        use vk::{ImageAspectFlags as Aspect, ImageUsageFlags as Usage, MemoryPropertyFlags as Property};
        // SAFETY: every description is valid, and Vulkan guarantees these memory properties.
        unsafe {
            let allocate = |needs: vk::MemoryRequirements, wanted: Property| -> Outcome<vk::DeviceMemory> {
                let suits = |&index: &u32| {
                    needs.memory_type_bits & (1 << index) != 0
                        && memory.memory_types[index as usize].property_flags.contains(wanted)
                };
                let kind = (0..memory.memory_type_count).find(suits).ok_or("no memory type is suitable")?;
                Ok(device.allocate_memory(
                    &vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(kind),
                    None,
                )?)
            };
            let attachment = |format: vk::Format, usage: Usage, aspect: Aspect| -> Outcome<Attachment> {
                let info = vk::ImageCreateInfo::default()
                    .image_type(vk::ImageType::TYPE_2D)
                    .format(format)
                    .extent(EXTENT.into());
                let info = info.mip_levels(1).array_layers(1).samples(vk::SampleCountFlags::TYPE_1);
                let image = device.create_image(&info.usage(usage | Usage::TRANSFER_DST), None)?;
                let memory = allocate(device.get_image_memory_requirements(image), Property::DEVICE_LOCAL)?;
                device.bind_image_memory(image, memory, 0)?;
                let info = vk::ImageViewCreateInfo::default()
                    .image(image)
                    .view_type(vk::ImageViewType::TYPE_2D)
                    .format(format);
                Ok(Attachment {
                    image,
                    view: device.create_image_view(&info.subresource_range(whole(aspect)), None)?,
                    memory,
                })
            };
            let color = attachment(COLOR_FORMAT, Usage::COLOR_ATTACHMENT | Usage::TRANSFER_SRC, Aspect::COLOR)?;
            let depth = attachment(DEPTH_FORMAT, Usage::DEPTH_STENCIL_ATTACHMENT, Aspect::DEPTH)?;

            let info = vk::BufferCreateInfo::default().size(BYTES as u64).usage(vk::BufferUsageFlags::TRANSFER_DST);
            let buffer = device.create_buffer(&info, None)?;
            let mappable = allocate(
                device.get_buffer_memory_requirements(buffer),
                Property::HOST_VISIBLE | Property::HOST_COHERENT,
            )?;
            device.bind_buffer_memory(buffer, mappable, 0)?;

            let pool = device
                .create_command_pool(&vk::CommandPoolCreateInfo::default().queue_family_index(queue_family), None)?;
            let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
            Ok(Self {
                device,
                color,
                depth,
                pixels: (buffer, mappable),
                pool,
                commands: device.allocate_command_buffers(&info)?[0],
            })
        }
    }

    pub fn begin(&self) -> Outcome<vk::CommandBuffer> {
        // SAFETY: `finish` has waited for the last frame.
        unsafe {
            self.device.reset_command_pool(self.pool, Default::default())?;
            self.device.begin_command_buffer(self.commands, &Default::default())?;
        }
        Ok(self.commands)
    }

    /// Submits the frame, waits for it, and returns its colours.
    ///
    /// # Safety
    ///
    /// The frame has begun, and has left the colour image as an attachment.
    pub unsafe fn finish(&self, queue: vk::Queue) -> Outcome<Vec<u8>> {
        use vk::{AccessFlags2 as Access, PipelineStageFlags2 as Stage};
        let device = self.device;
        let commands = self.commands;
        let (buffer, memory) = self.pixels;
        let drawn = [vk::ImageMemoryBarrier2::default()
            .src_stage_mask(Stage::COLOR_ATTACHMENT_OUTPUT)
            .src_access_mask(Access::COLOR_ATTACHMENT_WRITE)
            .dst_stage_mask(Stage::COPY)
            .dst_access_mask(Access::TRANSFER_READ)
            .old_layout(vk::ImageLayout::ATTACHMENT_OPTIMAL)
            .new_layout(vk::ImageLayout::GENERAL)
            .image(self.color.image)
            .subresource_range(whole(vk::ImageAspectFlags::COLOR))];
        let copied = vk::MemoryBarrier2::default().src_stage_mask(Stage::COPY).src_access_mask(Access::TRANSFER_WRITE);
        let copied = [copied.dst_stage_mask(Stage::HOST).dst_access_mask(Access::HOST_READ)];
        let layer = vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR).layer_count(1);
        let region = [vk::BufferImageCopy::default().image_subresource(layer).image_extent(EXTENT.into())];
        // SAFETY: the caller's promise, and the buffer holds the whole image.
        unsafe {
            device.cmd_pipeline_barrier2(commands, &vk::DependencyInfo::default().image_memory_barriers(&drawn));
            device.cmd_copy_image_to_buffer(commands, self.color.image, vk::ImageLayout::GENERAL, buffer, &region);
            device.cmd_pipeline_barrier2(commands, &vk::DependencyInfo::default().memory_barriers(&copied));
            device.end_command_buffer(commands)?;
            device.queue_submit(queue, &[vk::SubmitInfo::default().command_buffers(&[commands])], vk::Fence::null())?;
            device.queue_wait_idle(queue)?;
            let mapping = device.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default())?;
            let pixels = std::slice::from_raw_parts(mapping.cast::<u8>(), BYTES).to_vec();
            device.unmap_memory(memory);
            Ok(pixels)
        }
    }
}

impl Drop for Frame<'_> {
    fn drop(&mut self) {
        // SAFETY: `finish` has waited for every frame.
        unsafe {
            for Attachment { image, view, memory } in [self.color, self.depth] {
                self.device.destroy_image_view(view, None);
                self.device.destroy_image(image, None);
                self.device.free_memory(memory, None);
            }
            self.device.destroy_buffer(self.pixels.0, None);
            self.device.free_memory(self.pixels.1, None);
            self.device.destroy_command_pool(self.pool, None);
        }
    }
}

fn whole(aspect: vk::ImageAspectFlags) -> vk::ImageSubresourceRange {
    vk::ImageSubresourceRange::default().aspect_mask(aspect).level_count(1).layer_count(1)
}
