//! Writes into the game's images, through the game's command buffer.

use ash::vk;

use crate::Device;
use crate::image_transfer::copy_region;
use crate::layout_transition::transition;

/// A rectangle of level 0 and layer 0 of an image that the game owns.
#[derive(Clone, Copy, Debug)]
pub struct ForeignRegion {
    /// The image.
    pub image: vk::Image,
    /// Colour or depth.
    pub aspect: vk::ImageAspectFlags,
    /// The layout that it has, and the one to leave it in.
    pub layouts: [vk::ImageLayout; 2],
    /// The top left.
    pub corner: [u32; 2],
    /// Width and height.
    pub size: [u32; 2],
}

impl Device {
    /// Records a copy of tightly packed `texels`, which an earlier submission wrote, between two full barriers.
    ///
    /// # Safety
    ///
    /// `commands` is recording outside any render pass. The image is a transfer destination that holds the region,
    /// `texels` covers it in the image's format, and both outlive the execution of `commands`.
    pub unsafe fn copy_to_foreign(&self, commands: vk::CommandBuffer, texels: &crate::Buffer, to: ForeignRegion) {
        let raw = self.raw();
        let copying = vk::ImageLayout::TRANSFER_DST_OPTIMAL;
        let written = [vk::MemoryBarrier2::default()
            .src_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
            .src_access_mask(vk::AccessFlags2::MEMORY_WRITE)
            .dst_stage_mask(vk::PipelineStageFlags2::COPY)
            .dst_access_mask(vk::AccessFlags2::TRANSFER_READ)];
        let [before, after] = [[to.layouts[0], copying], [copying, to.layouts[1]]]
            .map(|layouts| [transition(to.image, to.aspect, layouts)]);
        let mut region = copy_region(to.corner, to.size);
        region.image_subresource.aspect_mask = to.aspect;
        let dependency = vk::DependencyInfo::default();
        // SAFETY: the caller's promise.
        unsafe {
            raw.cmd_pipeline_barrier2(commands, &dependency.memory_barriers(&written).image_memory_barriers(&before));
            raw.cmd_copy_buffer_to_image(commands, texels.raw(), to.image, copying, &[region]);
            raw.cmd_pipeline_barrier2(commands, &dependency.image_memory_barriers(&after));
        }
    }
}
