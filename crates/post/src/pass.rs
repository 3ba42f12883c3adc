//! What the passes over a picture share.

use ash::vk;
use bytemuck::Pod;
use sunlit_pipelines::{Pipelines, Program};
use sunlit_shaders::{Features, Module, PostShader};
use sunlit_vulkan_core::{Image, ImageDesc, ImageRole, Recorder, Result};

// The formats of the arrays in `lib/bindless.glsl`. Vulkan guarantees storage for each.
/// Four 32-bit floats.
pub const FLOATS: vk::Format = vk::Format::R32G32B32A32_SFLOAT;
pub const HALVES: vk::Format = vk::Format::R16G16B16A16_SFLOAT;
pub const SCALARS: vk::Format = vk::Format::R32_SFLOAT;
pub const UINTS: vk::Format = vk::Format::R32G32B32A32_UINT;

/// `GROUP` in `realtime/reproject.comp`.
pub const WORKGROUP: [u32; 2] = [8, 8];

/// An image that kernels read and write.
pub fn storage_image(recorder: &mut Recorder, name: &str, size: [u32; 2], format: vk::Format) -> Result<Image> {
    Image::new(recorder, ImageDesc { name, size, format, role: ImageRole::Storage })
}

/// Runs `shader` with a thread for each of `size`.
pub fn launch(
    recorder: &mut Recorder,
    pipelines: &mut Pipelines,
    shader: PostShader,
    job: &impl Pod,
    size: [u32; 2],
) -> Result<()> {
    let pipeline = pipelines.get(Program::Compute(Module::Post(shader), WORKGROUP), Features::NONE)?;
    recorder.launch(&pipeline, job, size);
    Ok(())
}
