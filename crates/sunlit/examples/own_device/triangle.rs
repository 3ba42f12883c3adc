//! The game's own drawing, in plain Vulkan.

use std::io::Cursor;

use sunlit::ash::{self, vk};
use sunlit::glam::Mat4;

use crate::Outcome;
use crate::frame::{COLOR_FORMAT, DEPTH_FORMAT, EXTENT, Frame};

pub struct Triangle<'a> {
    device: &'a ash::Device,
    layout: vk::PipelineLayout,
    pipeline: vk::Pipeline,
}

impl<'a> Triangle<'a> {
    pub fn new(device: &'a ash::Device) -> Outcome<Self> {
        let stage = |stage: vk::ShaderStageFlags, bytes: &[u8]| -> Outcome<vk::PipelineShaderStageCreateInfo<'_>> {
            let code = ash::util::read_spv(&mut Cursor::new(bytes))?;
            // SAFETY: the code is valid SPIR-V.
            let module =
                unsafe { device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&code), None) }?;
            Ok(vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"main"))
        };
        let stages = [
            stage(vk::ShaderStageFlags::VERTEX, include_bytes!("triangle.vert.spv"))?,
            stage(vk::ShaderStageFlags::FRAGMENT, include_bytes!("triangle.frag.spv"))?,
        ];
        let viewports =
            [vk::Viewport::default().width(EXTENT.width as f32).height(EXTENT.height as f32).max_depth(1.0)];
        let scissors = [EXTENT.into()];
        let vertex_input = Default::default();
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&scissors);
        let assembly =
            vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let rasterization = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
        let samples =
            vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
        // Sunlit's depth is reversed: greater is nearer.
        let depth = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(true)
            .depth_compare_op(vk::CompareOp::GREATER);
        let colors = [vk::PipelineColorBlendAttachmentState::default().color_write_mask(vk::ColorComponentFlags::RGBA)];
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&colors);
        let mut formats = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(&[COLOR_FORMAT])
            .depth_attachment_format(DEPTH_FORMAT);
        let matrix = [vk::PushConstantRange::default().stage_flags(vk::ShaderStageFlags::VERTEX).size(64)];
        // SAFETY: every state is filled in, and a pipeline does not need its modules.
        unsafe {
            let layout = device
                .create_pipeline_layout(&vk::PipelineLayoutCreateInfo::default().push_constant_ranges(&matrix), None)?;
            let info = vk::GraphicsPipelineCreateInfo::default()
                .stages(&stages)
                .vertex_input_state(&vertex_input)
                .input_assembly_state(&assembly)
                .viewport_state(&viewport)
                .rasterization_state(&rasterization)
                .multisample_state(&samples)
                .depth_stencil_state(&depth)
                .color_blend_state(&blend)
                .layout(layout)
                .push_next(&mut formats);
            let pipelines = device.create_graphics_pipelines(Default::default(), &[info], None);
            for stage in &stages {
                device.destroy_shader_module(stage.module, None);
            }
            Ok(Self { device, layout, pipeline: pipelines.map_err(|(_, error)| error)?[0] })
        }
    }

    /// # Safety
    ///
    /// `commands` is recording, and has left the frame's images as attachments.
    pub unsafe fn draw(&self, commands: vk::CommandBuffer, frame: &Frame<'_>, clip_from_world: Mat4) {
        let [color, depth] = [frame.color, frame.depth].map(|attachment| {
            let info = vk::RenderingAttachmentInfo::default().image_view(attachment.view);
            info.image_layout(vk::ImageLayout::ATTACHMENT_OPTIMAL).load_op(vk::AttachmentLoadOp::LOAD)
        });
        let info = vk::RenderingInfo::default().render_area(EXTENT.into()).layer_count(1).depth_attachment(&depth);
        let matrix = bytemuck::bytes_of(&clip_from_world);
        // SAFETY: the caller's promise.
        unsafe {
            self.device.cmd_begin_rendering(commands, &info.color_attachments(&[color]));
            self.device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::GRAPHICS, self.pipeline);
            self.device.cmd_push_constants(commands, self.layout, vk::ShaderStageFlags::VERTEX, 0, matrix);
            self.device.cmd_draw(commands, 3, 1, 0, 0);
            self.device.cmd_end_rendering(commands);
        }
    }
}

impl Drop for Triangle<'_> {
    fn drop(&mut self) {
        // SAFETY: every frame has been waited for.
        unsafe {
            self.device.destroy_pipeline(self.pipeline, None);
            self.device.destroy_pipeline_layout(self.layout, None);
        }
    }
}
