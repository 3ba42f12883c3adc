use ash::vk;

use crate::Recorder;

impl Recorder {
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

/// Changes the layout of level 0 after all earlier work on the queue, and before all later work.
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

/// Every level of an image.
pub(crate) fn whole(aspect: vk::ImageAspectFlags) -> vk::ImageSubresourceRange {
    vk::ImageSubresourceRange::default().aspect_mask(aspect).level_count(vk::REMAINING_MIP_LEVELS).layer_count(1)
}
