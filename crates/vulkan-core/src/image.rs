use ash::vk;
use vk_mem::Alloc;

use crate::bindless::Binding;
use crate::{Buffer, Device, GpuError, Memory, Recorder, Result, VkContext};

/// What an image is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImageRole {
    /// Sampled, with a full mip chain.
    Texture,
    /// Read and written by kernels.
    Storage,
    /// Like `Storage`, and drawn to as well.
    Canvas,
    /// A depth buffer.
    Depth,
}

/// A two-dimensional image.
#[derive(Clone, Copy, Debug)]
pub struct ImageDesc<'a> {
    /// For messages and graphics debuggers.
    pub name: &'a str,
    /// Width and height.
    pub size: [u32; 2],
    /// It must be one that Vulkan guarantees for the role.
    pub format: vk::Format,
    /// What it is for.
    pub role: ImageRole,
}

/// An image that stays in the `GENERAL` layout, with its slot in the shaders' arrays.
pub struct Image {
    device: Device,
    pub(crate) raw: vk::Image,
    pub(crate) view: vk::ImageView,
    allocation: vk_mem::Allocation,
    slot: Option<(Binding, u32)>,
    size: [u32; 2],
    levels: u32,
}

impl Image {
    /// An image with undefined content.
    pub fn new(recorder: &mut Recorder, desc: ImageDesc<'_>) -> Result<Self> {
        use vk::ImageUsageFlags as Usage;
        let device = recorder.device().clone();
        let ([width, height], limit) = (desc.size, device.limits().max_image_dimension2_d);
        if width.min(height) == 0 || width.max(height) > limit {
            let name = desc.name;
            return Err(GpuError::Limit(format!("{name} is {width}x{height}, but sides must be from 1 to {limit}")));
        }
        let copies = Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        let (usage, binding) = match desc.role {
            ImageRole::Texture => (copies | Usage::SAMPLED, Some(Binding::Textures)),
            ImageRole::Storage => (copies | Usage::STORAGE, Some(Binding::StorageImages)),
            ImageRole::Canvas => (copies | Usage::STORAGE | Usage::COLOR_ATTACHMENT, Some(Binding::StorageImages)),
            ImageRole::Depth => (Usage::DEPTH_STENCIL_ATTACHMENT, None),
        };
        let levels = if desc.role == ImageRole::Texture { width.max(height).ilog2() + 1 } else { 1 };
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(desc.format)
            .extent(vk::Extent3D { width, height, depth: 1 })
            .mip_levels(levels)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(usage);
        // SAFETY: the size is within the device's limit.
        let (raw, allocation) = unsafe { device.0.allocator.create_image(&info, &Memory::Gpu.allocation_info()) }
            .or_fail_to("allocate an image")?;
        device.name(raw, desc.name);
        let mut image =
            Self { device, raw, view: vk::ImageView::null(), allocation, slot: None, size: desc.size, levels };

        let aspect =
            if desc.role == ImageRole::Depth { vk::ImageAspectFlags::DEPTH } else { vk::ImageAspectFlags::COLOR };
        let view = vk::ImageViewCreateInfo::default()
            .image(raw)
            .view_type(vk::ImageViewType::TYPE_2D)
            .format(desc.format)
            .subresource_range(whole(aspect));
        // SAFETY: the view matches the image.
        image.view = unsafe { image.device.raw().create_image_view(&view, None) }.or_fail_to("create an image view")?;
        if let Some(binding) = binding {
            image.slot = Some((binding, image.device.0.bindless.add_image(image.device.raw(), binding, image.view)?));
        }
        recorder.change_layout(raw, aspect, vk::ImageLayout::UNDEFINED, vk::ImageLayout::GENERAL);
        Ok(image)
    }

    /// Its index in the shaders' array for its role. A depth buffer has none.
    pub fn index(&self) -> u32 {
        self.slot.expect("shaders cannot reach a depth buffer").1
    }

    /// The device that it is on.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Width and height.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    fn level_size(&self, level: u32) -> [u32; 2] {
        self.size.map(|side| (side >> level).max(1))
    }
}

impl Drop for Image {
    fn drop(&mut self) {
        let (raw, view, mut allocation, slot) = (self.raw, self.view, self.allocation, self.slot);
        self.device.0.retire(move |shared| {
            // SAFETY: retirement runs this once, after the GPU has finished with the image.
            unsafe {
                shared.raw.destroy_image_view(view, None);
                shared.allocator.destroy_image(raw, &mut allocation);
            }
            if let Some((binding, index)) = slot {
                shared.bindless.release_image(binding, index);
            }
        });
    }
}

impl Recorder {
    /// Copies tightly packed texels into level 0, which they must cover.
    pub fn write_image(&mut self, image: &Image, texels: &[u8]) -> Result<()> {
        let (source, offset) = self.stage(texels)?;
        let region = [copy_region([0, 0], image.size).buffer_offset(offset)];
        // SAFETY: each caller has checked that its texels cover the level.
        unsafe {
            self.raw().cmd_copy_buffer_to_image(self.commands(), source, image.raw, vk::ImageLayout::GENERAL, &region)
        };
        Ok(())
    }

    /// Fills the mip chains of `images` from their level 0, with one barrier for each level.
    pub fn build_mips(&mut self, images: &[&Image]) {
        for level in 1..images.iter().map(|image| image.levels).max().unwrap_or(0) {
            self.barrier();
            for image in images.iter().filter(|image| level < image.levels) {
                let [from, to] = [level - 1, level].map(|level| (image.raw, level, image.level_size(level)));
                self.blit(from, to);
            }
        }
    }

    /// Copies level 0 into a buffer that can be read once this recording has finished.
    pub fn read_image(&mut self, image: &Image, bytes_per_texel: usize) -> Result<Buffer> {
        let bytes = image.size[0] as usize * image.size[1] as usize * bytes_per_texel;
        let buffer = Buffer::new(self.device(), "image read-back", bytes, Memory::Readback)?;
        let region = [copy_region([0, 0], image.size)];
        // SAFETY: the buffer holds the whole level.
        unsafe {
            self.raw().cmd_copy_image_to_buffer(
                self.commands(),
                image.raw,
                vk::ImageLayout::GENERAL,
                buffer.raw(),
                &region,
            );
        }
        Ok(buffer)
    }

    /// Copies all of `from` to this corner of `to`, which has the same format.
    pub fn copy_image(&mut self, from: &Image, to: &Image, corner: [u32; 2]) {
        assert!((0..2).all(|axis| corner[axis] + from.size[axis] <= to.size[axis]));
        let vk::BufferImageCopy { image_subresource: level, image_offset, image_extent, .. } =
            copy_region(corner, from.size);
        let region = vk::ImageCopy::default().src_subresource(level).dst_subresource(level);
        let (region, general) = ([region.dst_offset(image_offset).extent(image_extent)], vk::ImageLayout::GENERAL);
        // SAFETY: the rectangle is inside both images.
        unsafe { self.raw().cmd_copy_image(self.commands(), from.raw, general, to.raw, general, &region) };
    }

    /// Fills a colour image with opaque black.
    pub fn clear_image(&mut self, image: &Image) -> &mut Self {
        let (black, all) =
            (vk::ClearColorValue { float32: [0.0, 0.0, 0.0, 1.0] }, [whole(vk::ImageAspectFlags::COLOR)]);
        // SAFETY: every colour image is a transfer destination.
        unsafe { self.raw().cmd_clear_color_image(self.commands(), image.raw, vk::ImageLayout::GENERAL, &black, &all) };
        self
    }

    /// Scales one (image, level, size) onto another.
    pub(crate) fn blit(&mut self, from: (vk::Image, u32, [u32; 2]), to: (vk::Image, u32, [u32; 2])) {
        let corners = |[x, y]: [u32; 2]| [vk::Offset3D::default(), vk::Offset3D { x: x as i32, y: y as i32, z: 1 }];
        let region = [vk::ImageBlit::default()
            .src_subresource(color_level(from.1))
            .src_offsets(corners(from.2))
            .dst_subresource(color_level(to.1))
            .dst_offsets(corners(to.2))];
        let general = vk::ImageLayout::GENERAL;
        // SAFETY: only 8-bit RGBA images come here, and Vulkan guarantees filtered blits for them.
        unsafe {
            self.raw().cmd_blit_image(self.commands(), from.0, general, to.0, general, &region, vk::Filter::LINEAR)
        };
    }

    pub(crate) fn change_layout(
        &mut self,
        image: vk::Image,
        aspect: vk::ImageAspectFlags,
        from: vk::ImageLayout,
        to: vk::ImageLayout,
    ) {
        let barrier = [transition(image, aspect, [from, to]).subresource_range(whole(aspect))];
        let dependency = vk::DependencyInfo::default().image_memory_barriers(&barrier);
        // SAFETY: the recorder is outside any rendering, and the image belongs to its device.
        unsafe { self.raw().cmd_pipeline_barrier2(self.commands(), &dependency) };
    }
}

/// Changes a layout after all earlier work on the queue, and before all later.
pub(crate) fn transition(
    image: vk::Image,
    aspect: vk::ImageAspectFlags,
    [from, to]: [vk::ImageLayout; 2],
) -> vk::ImageMemoryBarrier2<'static> {
    vk::ImageMemoryBarrier2::default()
        .src_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
        .src_access_mask(vk::AccessFlags2::MEMORY_WRITE)
        .dst_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
        .dst_access_mask(vk::AccessFlags2::MEMORY_READ | vk::AccessFlags2::MEMORY_WRITE)
        .old_layout(from)
        .new_layout(to)
        .image(image)
        .subresource_range(whole(aspect).level_count(1))
}

fn whole(aspect: vk::ImageAspectFlags) -> vk::ImageSubresourceRange {
    vk::ImageSubresourceRange::default().aspect_mask(aspect).level_count(vk::REMAINING_MIP_LEVELS).layer_count(1)
}

fn color_level(level: u32) -> vk::ImageSubresourceLayers {
    vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR).mip_level(level).layer_count(1)
}

pub(crate) fn copy_region([x, y]: [u32; 2], [width, height]: [u32; 2]) -> vk::BufferImageCopy {
    vk::BufferImageCopy::default()
        .image_subresource(color_level(0))
        .image_offset(vk::Offset3D { x: x as i32, y: y as i32, z: 0 })
        .image_extent(vk::Extent3D { width, height, depth: 1 })
}
