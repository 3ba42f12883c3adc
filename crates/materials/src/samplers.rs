use ash::vk;
use sunlit_scene::{Filter, Sampler, Wrap};
use sunlit_shaders::layout::NONE;
use sunlit_vulkan_core::{Device, Result, SamplerDesc};

/// The index of the sampler, and that of the one for anisotropic filtering, or `NONE`. They may be the same.
pub(crate) fn samplers(device: &Device, sampler: Sampler) -> Result<[u32; 2]> {
    let own = describe_sampler(sampler);
    if own.mipmaps.is_none() {
        return Ok([device.sampler(own)?, NONE]);
    }
    let linear = SamplerDesc {
        magnify: vk::Filter::LINEAR,
        minify: vk::Filter::LINEAR,
        mipmaps: Some(vk::SamplerMipmapMode::LINEAR),
        ..own
    };
    let anisotropic = device.sampler(SamplerDesc { anisotropic: true, ..linear })?;
    let is_linear = own.magnify == vk::Filter::LINEAR && own.minify == vk::Filter::LINEAR;
    Ok([if is_linear { anisotropic } else { device.sampler(own)? }, anisotropic])
}

fn describe_sampler(sampler: Sampler) -> SamplerDesc {
    let filter = |filter: Filter| if filter == Filter::Linear { vk::Filter::LINEAR } else { vk::Filter::NEAREST };
    let between_levels = |filter: Filter| {
        if filter == Filter::Linear { vk::SamplerMipmapMode::LINEAR } else { vk::SamplerMipmapMode::NEAREST }
    };
    let wrap = sampler.wrap.map(|wrap| match wrap {
        Wrap::Repeat => vk::SamplerAddressMode::REPEAT,
        Wrap::Mirror => vk::SamplerAddressMode::MIRRORED_REPEAT,
        _ => vk::SamplerAddressMode::CLAMP_TO_EDGE,
    });
    SamplerDesc {
        magnify: filter(sampler.magnify),
        minify: filter(sampler.minify),
        mipmaps: sampler.mipmaps.map(between_levels),
        wrap,
        anisotropic: false,
    }
}
