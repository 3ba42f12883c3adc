use ash::vk;

use crate::binding_table::{BindingTable, RECORD_BYTES};
use crate::pipeline::{Stage, with_stages};
use crate::sync::no_device_closing;
use crate::{Device, Pipeline, Result, VkContext};

/// The shaders that handle one kind of geometry.
#[derive(Clone, Copy)]
pub struct HitGroup<'a> {
    /// Runs for the closest hit.
    pub closest_hit: Stage<'a>,
    /// Runs for candidates that are not opaque.
    pub any_hit: Stage<'a>,
    /// Present for boxes, absent for triangles.
    pub intersection: Option<Stage<'a>>,
}

/// A ray tracing pipeline of depth 1. Records are laid out in the order given.
pub struct RayPipelineDesc<'a> {
    /// For messages and graphics debuggers.
    pub name: &'a str,
    /// The ray generation shader.
    pub generation: Stage<'a>,
    /// The miss shaders.
    pub misses: &'a [Stage<'a>],
    /// The hit groups.
    pub hit_groups: &'a [HitGroup<'a>],
    /// The callable shaders.
    pub callables: &'a [Stage<'a>],
    /// Specialisation constant 0.
    pub variant: u32,
}

impl Pipeline {
    /// A ray tracing pipeline with its binding table. The device must have ray tracing pipelines.
    ///
    /// Specialisation constant 4 says whether NVIDIA's driver emulates it.
    pub fn ray_tracing(device: &Device, desc: &RayPipelineDesc<'_>) -> Result<Self> {
        let (shaders, groups) = lay_out_groups(desc);
        let is_emulated = device.is_nvidia() && !device.0.adapter.info.ray_tracing.queries;
        let constants = [desc.variant, 0, 0, 0, is_emulated.into()];
        let raw = with_stages(device, &shaders, &constants, |stages| {
            let _compiling = no_device_closing();
            let info = vk::RayTracingPipelineCreateInfoKHR::default()
                .flags(device.pipeline_flags())
                .stages(stages)
                .groups(&groups)
                .max_pipeline_ray_recursion_depth(1)
                .layout(device.0.bindless.pipeline_layout);
            let rays = &device.0.ray_pipelines;
            let cache = device.0.pipeline_cache.raw;
            // SAFETY: each group points at stages of the right kind.
            unsafe { rays.create_ray_tracing_pipelines(Default::default(), cache, &[info], None) }
        })?;
        let mut pipeline = Self::adopt(device, desc.name, raw, vk::PipelineBindPoint::RAY_TRACING_KHR);
        // SAFETY: the pipeline has exactly these groups.
        let handles = unsafe {
            device.0.ray_pipelines.get_ray_tracing_shader_group_handles(
                raw,
                0,
                groups.len() as u32,
                groups.len() * RECORD_BYTES,
            )
        };
        let counts = [1, desc.misses.len(), desc.hit_groups.len(), desc.callables.len()];
        pipeline.binding_table = Some(BindingTable::new(device, &handles.or_fail_to("read shader handles")?, counts)?);
        Ok(pipeline)
    }
}

type Shaders<'a> = Vec<(vk::ShaderStageFlags, Stage<'a>)>;

fn lay_out_groups<'a>(
    desc: &RayPipelineDesc<'a>,
) -> (Shaders<'a>, Vec<vk::RayTracingShaderGroupCreateInfoKHR<'static>>) {
    use vk::{RayTracingShaderGroupTypeKHR as Kind, ShaderStageFlags as Flags};
    let mut shaders: Shaders<'a> = Vec::new();
    let mut add = |stage: Flags, code: Stage<'a>| {
        shaders.push((stage, code));
        shaders.len() as u32 - 1
    };
    let empty = vk::RayTracingShaderGroupCreateInfoKHR::default()
        .ty(Kind::GENERAL)
        .general_shader(vk::SHADER_UNUSED_KHR)
        .closest_hit_shader(vk::SHADER_UNUSED_KHR)
        .any_hit_shader(vk::SHADER_UNUSED_KHR)
        .intersection_shader(vk::SHADER_UNUSED_KHR);
    let mut groups = vec![empty.general_shader(add(Flags::RAYGEN_KHR, desc.generation))];
    groups.extend(desc.misses.iter().map(|code| empty.general_shader(add(Flags::MISS_KHR, code))));
    for group in desc.hit_groups {
        let hit = empty
            .closest_hit_shader(add(Flags::CLOSEST_HIT_KHR, group.closest_hit))
            .any_hit_shader(add(Flags::ANY_HIT_KHR, group.any_hit));
        groups.push(match group.intersection {
            Some(code) => hit.ty(Kind::PROCEDURAL_HIT_GROUP).intersection_shader(add(Flags::INTERSECTION_KHR, code)),
            None => hit.ty(Kind::TRIANGLES_HIT_GROUP),
        });
    }
    groups.extend(desc.callables.iter().map(|code| empty.general_shader(add(Flags::CALLABLE_KHR, code))));
    (shaders, groups)
}
