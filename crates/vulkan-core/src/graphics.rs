//! Graphics pipelines and drawing. Vertex shaders fetch their own vertices, so there is no vertex input.

use std::ops::Range;

use ash::vk;
use bytemuck::Pod;

use crate::pipeline::{Stage, with_stages};
use crate::{Buffer, Device, Image, Pipeline, Recorder, Result};

/// A pipeline that draws triangle lists into one colour image.
pub struct GraphicsDesc<'a> {
    /// For messages and graphics debuggers.
    pub name: &'a str,
    /// The vertex shader.
    pub vertex: Stage<'a>,
    /// The fragment shader.
    pub fragment: Stage<'a>,
    /// Specialisation constant 0.
    pub variant: u32,
    /// The colour image's format.
    pub color: vk::Format,
    /// With a format, depth is tested and written, and greater is nearer.
    pub depth: Option<vk::Format>,
    /// Whether triangles that appear clockwise are dropped.
    pub cull_back: bool,
    /// Whether the output is blended as premultiplied alpha.
    pub blend: bool,
}

impl Pipeline {
    /// A graphics pipeline.
    pub fn graphics(device: &Device, desc: &GraphicsDesc<'_>) -> Result<Self> {
        let vertex_input = vk::PipelineVertexInputStateCreateInfo::default();
        let assembly =
            vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let rasterization = vk::PipelineRasterizationStateCreateInfo::default()
            .cull_mode(if desc.cull_back { vk::CullModeFlags::BACK } else { vk::CullModeFlags::NONE })
            .front_face(vk::FrontFace::COUNTER_CLOCKWISE)
            .line_width(1.0);
        let multisample =
            vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let depth = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(desc.depth.is_some())
            .depth_write_enable(desc.depth.is_some())
            .depth_compare_op(vk::CompareOp::GREATER);
        let attachments = [vk::PipelineColorBlendAttachmentState::default()
            .color_write_mask(vk::ColorComponentFlags::RGBA)
            .blend_enable(desc.blend)
            .src_color_blend_factor(vk::BlendFactor::ONE)
            .dst_color_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
            .src_alpha_blend_factor(vk::BlendFactor::ONE)
            .dst_alpha_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)];
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&attachments);
        let dynamic = vk::PipelineDynamicStateCreateInfo::default()
            .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]);
        let colors = [desc.color];
        let mut formats = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(&colors)
            .depth_attachment_format(desc.depth.unwrap_or(vk::Format::UNDEFINED));
        let shaders = [(vk::ShaderStageFlags::VERTEX, desc.vertex), (vk::ShaderStageFlags::FRAGMENT, desc.fragment)];
        let raw = with_stages(device, &shaders, &[desc.variant], |stages| {
            let info = vk::GraphicsPipelineCreateInfo::default()
                .flags(device.pipeline_flags())
                .stages(stages)
                .vertex_input_state(&vertex_input)
                .input_assembly_state(&assembly)
                .viewport_state(&viewport)
                .rasterization_state(&rasterization)
                .multisample_state(&multisample)
                .depth_stencil_state(&depth)
                .color_blend_state(&blend)
                .dynamic_state(&dynamic)
                .layout(device.0.bindless.pipeline_layout)
                .push_next(&mut formats);
            // SAFETY: every state is filled in and uses no optional feature.
            unsafe { device.raw().create_graphics_pipelines(device.0.pipeline_cache.raw, &[info], None) }
        })?;
        Ok(Self::adopt(device, desc.name, raw, vk::PipelineBindPoint::GRAPHICS))
    }
}

/// What a colour image holds when drawing starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Load {
    /// What it held before.
    Keep,
    /// Zeros.
    Clear,
}

/// Drawing into an image. It ends when this is dropped.
pub struct Canvas<'a>(&'a mut Recorder);

impl Recorder {
    /// Starts drawing into `color`. A depth buffer is cleared to 0, the far end, and is not kept.
    pub fn canvas(&mut self, color: &Image, load: Load, depth: Option<&Image>) -> Canvas<'_> {
        let attachment = |image: &Image| {
            vk::RenderingAttachmentInfo::default()
                .image_view(image.attachment_view())
                .image_layout(vk::ImageLayout::GENERAL)
        };
        let load = if load == Load::Keep { vk::AttachmentLoadOp::LOAD } else { vk::AttachmentLoadOp::CLEAR };
        let colors = [attachment(color).load_op(load).store_op(vk::AttachmentStoreOp::STORE)];
        let depth = depth.map(|image| {
            attachment(image).load_op(vk::AttachmentLoadOp::CLEAR).store_op(vk::AttachmentStoreOp::DONT_CARE)
        });
        let [width, height] = color.size();
        let area = vk::Rect2D::from(vk::Extent2D { width, height });
        let mut info = vk::RenderingInfo::default().render_area(area).layer_count(1).color_attachments(&colors);
        if let Some(depth) = &depth {
            info = info.depth_attachment(depth);
        }
        let viewport = vk::Viewport::default().width(width as f32).height(height as f32).max_depth(1.0);
        // SAFETY: the images are attachments in the general layout, and `Canvas` allows only drawing until it ends.
        unsafe {
            self.raw().cmd_begin_rendering(self.commands(), &info);
            self.raw().cmd_set_viewport(self.commands(), 0, &[viewport]);
            self.raw().cmd_set_scissor(self.commands(), 0, &[area]);
        }
        Canvas(self)
    }
}

impl Canvas<'_> {
    /// Runs this range of the `VkDrawIndirectCommand`s in `commands`.
    pub fn draw_indirect<T: Pod>(&mut self, pipeline: &Pipeline, parameters: &T, commands: &Buffer, draws: Range<u32>) {
        const STRIDE: u32 = size_of::<vk::DrawIndirectCommand>() as u32;
        self.0.bind(pipeline, parameters);
        let max = self.0.device().limits().max_draw_indirect_count;
        for first in draws.clone().step_by(max as usize) {
            let offset = u64::from(first) * u64::from(STRIDE);
            let count = max.min(draws.end - first);
            // SAFETY: the pipeline is bound, and the count is within the device's limit.
            unsafe { self.0.raw().cmd_draw_indirect(self.0.commands(), commands.raw(), offset, count, STRIDE) };
        }
    }

    /// Draws this many vertices.
    pub fn draw<T: Pod>(&mut self, pipeline: &Pipeline, parameters: &T, vertices: u32) {
        self.0.bind(pipeline, parameters);
        // SAFETY: the pipeline is bound.
        unsafe { self.0.raw().cmd_draw(self.0.commands(), vertices, 1, 0, 0) };
    }

    /// Draws the 32-bit indices in `indices`, clipped to `clip`.
    pub fn draw_indexed<T: Pod>(&mut self, pipeline: &Pipeline, parameters: &T, indices: &Buffer, clip: vk::Rect2D) {
        self.0.bind(pipeline, parameters);
        let raw = self.0.raw();
        let commands = self.0.commands();
        // SAFETY: the pipeline is bound, and the count is the buffer's own.
        unsafe {
            raw.cmd_set_scissor(commands, 0, &[clip]);
            raw.cmd_bind_index_buffer(commands, indices.raw(), 0, vk::IndexType::UINT32);
            raw.cmd_draw_indexed(commands, (indices.size() / 4) as u32, 1, 0, 0, 0);
        }
    }
}

impl Drop for Canvas<'_> {
    fn drop(&mut self) {
        // SAFETY: `canvas` began this rendering.
        unsafe { self.0.raw().cmd_end_rendering(self.0.commands()) };
    }
}
