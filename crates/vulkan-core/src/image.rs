use ash::vk;
use vk_mem::Alloc;

use crate::bindless::Binding;
use crate::format::TexelBlock;
use crate::layout_transition::whole;
use crate::{Device, GpuError, Memory, Recorder, Result, VkContext};

/// What an image is for: any of `SAMPLED`, `STORAGE` and `COLOR_ATTACHMENT`, or `DEPTH_STENCIL_ATTACHMENT`.
/// Every colour image can also be copied.
pub type ImageUsage = vk::ImageUsageFlags;

/// How to make an [`Image`].
#[derive(Clone, Copy, Debug)]
pub struct ImageDesc<'a> {
    name: &'a str,
    size: [u32; 2],
    depth: Option<u32>,
    format: vk::Format,
    usage: ImageUsage,
    max_levels: u32,
}

impl<'a> ImageDesc<'a> {
    /// A 2D image with one mip level. The name is for messages and graphics debuggers.
    pub fn new(name: &'a str, size: [u32; 2], format: vk::Format, usage: ImageUsage) -> Self {
        Self { name, size, depth: None, format, usage, max_levels: 1 }
    }

    /// Makes it a 3D image of this many slices.
    pub fn with_depth(self, depth: u32) -> Self {
        Self { depth: Some(depth), ..self }
    }

    /// Gives it a full mip chain.
    pub fn with_mips(self) -> Self {
        self.with_levels(u32::MAX)
    }

    /// Gives it this many mip levels, or a full chain if that is shorter.
    pub fn with_levels(self, max_levels: u32) -> Self {
        Self { max_levels: max_levels.max(1), ..self }
    }

    fn extent(&self) -> vk::Extent3D {
        vk::Extent3D { width: self.size[0], height: self.size[1], depth: self.depth.unwrap_or(1) }
    }

    fn longest_side(&self) -> u32 {
        self.size[0].max(self.size[1]).max(self.depth.unwrap_or(1))
    }

    fn is_depth_buffer(&self) -> bool {
        self.usage.contains(ImageUsage::DEPTH_STENCIL_ATTACHMENT)
    }

    fn check(&self, device: &Device) -> Result<TexelBlock> {
        let Self { name, size: [width, height], format, usage, .. } = *self;
        let limits = device.limits();
        let limit = if self.depth.is_some() { limits.max_image_dimension3_d } else { limits.max_image_dimension2_d };
        if width == 0 || height == 0 || self.depth == Some(0) || self.longest_side() > limit {
            let depth = self.depth.map(|depth| format!("x{depth}")).unwrap_or_default();
            return Err(GpuError::Limit(format!(
                "{name} is {width}x{height}{depth}, but sides must be from 1 to {limit}"
            )));
        }
        let block = TexelBlock::of(format).filter(|_| device.supports(format, usage));
        block.ok_or_else(|| GpuError::Unsupported(format!("{name} needs {format:?} for {usage:?}")))
    }
}

/// An image that stays in the `GENERAL` layout, with its slots in the shaders' arrays.
pub struct Image {
    device: Device,
    pub(crate) raw: vk::Image,
    allocation: vk_mem::Allocation,
    /// A view of all levels. A storage image with a mip chain also has one of each level.
    views: Vec<vk::ImageView>,
    texture_slot: Option<u32>,
    /// One for each level.
    storage_slots: Vec<u32>,
    format: vk::Format,
    pub(crate) block: TexelBlock,
    extent: vk::Extent3D,
    levels: u32,
}

impl Image {
    /// An image with undefined content.
    pub fn new(recorder: &mut Recorder, desc: ImageDesc<'_>) -> Result<Self> {
        let device = recorder.device().clone();
        let block = desc.check(&device)?;
        let levels = desc.max_levels.min(desc.longest_side().ilog2() + 1);
        let (aspect, usage) = if desc.is_depth_buffer() {
            (vk::ImageAspectFlags::DEPTH, desc.usage)
        } else {
            (vk::ImageAspectFlags::COLOR, desc.usage | ImageUsage::TRANSFER_SRC | ImageUsage::TRANSFER_DST)
        };
        let info = vk::ImageCreateInfo::default()
            .image_type(if desc.depth.is_some() { vk::ImageType::TYPE_3D } else { vk::ImageType::TYPE_2D })
            .format(desc.format)
            .extent(desc.extent())
            .mip_levels(levels)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(usage);
        // SAFETY: the size is within the device's limit, and the format supports the usage.
        let created = unsafe { device.0.allocator.create_image(&info, &Memory::Gpu.allocation_info()) };
        let bytes = block.bytes_in(desc.extent()) as u64;
        let (raw, allocation) = device.check_allocation(created, bytes, "allocate an image")?;
        device.name(raw, desc.name);
        // From here `Drop` cleans up after a failure.
        let mut image = Self {
            device: device.clone(),
            raw,
            allocation,
            views: Vec::new(),
            texture_slot: None,
            storage_slots: Vec::new(),
            format: desc.format,
            block,
            extent: desc.extent(),
            levels,
        };

        let bindless = &device.0.bindless;
        let whole_view = image.add_view(&desc, whole(aspect))?;
        if usage.contains(ImageUsage::SAMPLED) {
            image.texture_slot = Some(bindless.add_image(device.raw(), Binding::Textures, whole_view)?);
        }
        if usage.contains(ImageUsage::STORAGE) {
            for level in 0..levels {
                let range = whole(aspect).base_mip_level(level).level_count(1);
                let view = if levels == 1 { whole_view } else { image.add_view(&desc, range)? };
                image.storage_slots.push(bindless.add_image(device.raw(), Binding::StorageImages, view)?);
            }
        }
        recorder.change_layout(raw, aspect, vk::ImageLayout::UNDEFINED, vk::ImageLayout::GENERAL);
        Ok(image)
    }

    /// A 2D image that shaders load and store.
    pub fn storage(recorder: &mut Recorder, name: &str, size: [u32; 2], format: vk::Format) -> Result<Self> {
        Self::new(recorder, ImageDesc::new(name, size, format, ImageUsage::STORAGE))
    }

    fn add_view(&mut self, desc: &ImageDesc<'_>, range: vk::ImageSubresourceRange) -> Result<vk::ImageView> {
        let info = vk::ImageViewCreateInfo::default()
            .image(self.raw)
            .view_type(if desc.depth.is_some() { vk::ImageViewType::TYPE_3D } else { vk::ImageViewType::TYPE_2D })
            .format(self.format)
            .subresource_range(range);
        // SAFETY: the view matches the image.
        let view = unsafe { self.device.raw().create_image_view(&info, None) }.or_fail_to("create an image view")?;
        self.views.push(view);
        Ok(view)
    }

    pub(crate) fn attachment_view(&self) -> vk::ImageView {
        assert_eq!(self.levels, 1, "an attachment has one level");
        self.views[0]
    }

    /// Its index among the shaders' textures. It must be `SAMPLED`.
    pub fn texture_index(&self) -> u32 {
        self.texture_slot.expect("the image is not sampled")
    }

    /// The index of level 0 among the shaders' storage images. It must be `STORAGE`.
    pub fn storage_index(&self) -> u32 {
        self.level_storage_index(0)
    }

    /// The same for any level.
    pub fn level_storage_index(&self, level: u32) -> u32 {
        self.storage_slots[level as usize]
    }

    /// The device that it is on.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Its format.
    pub fn format(&self) -> vk::Format {
        self.format
    }

    /// Width and height.
    pub fn size(&self) -> [u32; 2] {
        self.level_size(0)
    }

    /// Its number of mip levels.
    pub fn levels(&self) -> u32 {
        self.levels
    }

    /// The width and height of one level.
    pub fn level_size(&self, level: u32) -> [u32; 2] {
        let extent = self.level_extent(level);
        [extent.width, extent.height]
    }

    /// The size of all its levels, without padding.
    pub fn bytes(&self) -> u64 {
        (0..self.levels).map(|level| self.block.bytes_in(self.level_extent(level)) as u64).sum()
    }

    pub(crate) fn level_extent(&self, level: u32) -> vk::Extent3D {
        assert!(level < self.levels);
        let shrink = |side: u32| (side >> level).max(1);
        let vk::Extent3D { width, height, depth } = self.extent;
        vk::Extent3D { width: shrink(width), height: shrink(height), depth: shrink(depth) }
    }
}

impl Drop for Image {
    fn drop(&mut self) {
        let raw = self.raw;
        let mut allocation = self.allocation;
        let texture_slot = self.texture_slot;
        let views = std::mem::take(&mut self.views);
        let storage_slots = std::mem::take(&mut self.storage_slots);
        self.device.0.retire(move |shared| {
            // SAFETY: retirement runs this once, after the GPU has finished with the image.
            unsafe {
                for view in views {
                    shared.raw.destroy_image_view(view, None);
                }
                shared.allocator.destroy_image(raw, &mut allocation);
            }
            if let Some(index) = texture_slot {
                shared.bindless.release_image(Binding::Textures, index);
            }
            for index in storage_slots {
                shared.bindless.release_image(Binding::StorageImages, index);
            }
        });
    }
}
