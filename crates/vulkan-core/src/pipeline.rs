use ash::vk;

use crate::binding_table::BindingTable;
use crate::{Device, Result, VkContext};

/// A shader's SPIR-V.
pub type Stage<'a> = &'a [u32];

/// A compute, ray tracing or graphics pipeline. Any thread may create one.
pub struct Pipeline {
    pub(crate) device: Device,
    pub(crate) raw: vk::Pipeline,
    pub(crate) bind_point: vk::PipelineBindPoint,
    pub(crate) workgroup: [u32; 2],
    /// Owned here, so that a pipeline and its table can only be replaced together.
    pub(crate) binding_table: Option<BindingTable>,
}

impl Pipeline {
    /// A compute pipeline whose workgroup is `workgroup` threads.
    ///
    /// Specialisation constant 0 is `variant`, as in every pipeline. Constants 1 and 2 are the workgroup's size.
    /// Constant 3 says whether the driver is MoltenVK.
    pub fn compute(device: &Device, name: &str, shader: Stage<'_>, variant: u32, workgroup: [u32; 2]) -> Result<Self> {
        let constants = [variant, workgroup[0], workgroup[1], device.0.adapter.is_moltenvk.into()];
        let stages = [(vk::ShaderStageFlags::COMPUTE, shader)];
        let raw = with_stages(device, &stages, &constants, |stages| {
            let info = vk::ComputePipelineCreateInfo::default()
                .flags(device.pipeline_flags())
                .stage(stages[0])
                .layout(device.0.bindless.pipeline_layout);
            // SAFETY: the stage is a compute shader written for the one layout.
            unsafe { device.raw().create_compute_pipelines(device.0.pipeline_cache.raw, &[info], None) }
        })?;
        let mut pipeline = Self::adopt(device, name, raw, vk::PipelineBindPoint::COMPUTE);
        pipeline.workgroup = workgroup;
        Ok(pipeline)
    }

    pub(crate) fn adopt(device: &Device, name: &str, raw: vk::Pipeline, bind_point: vk::PipelineBindPoint) -> Self {
        device.name(raw, name);
        Self { device: device.clone(), raw, bind_point, workgroup: [1, 1], binding_table: None }
    }
}

impl Drop for Pipeline {
    fn drop(&mut self) {
        let raw = self.raw;
        // SAFETY: retirement runs this once, after the GPU has finished with the pipeline.
        self.device.0.retire(move |shared| unsafe { shared.raw.destroy_pipeline(raw, None) });
    }
}

type Created = std::result::Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>;

/// Calls `create` with the shader stages, specialised with `constants` from id 0 up.
pub(crate) fn with_stages(
    device: &Device,
    shaders: &[(vk::ShaderStageFlags, Stage<'_>)],
    constants: &[u32],
    create: impl FnOnce(&[vk::PipelineShaderStageCreateInfo<'_>]) -> Created,
) -> Result<vk::Pipeline> {
    let entry = |id: u32| vk::SpecializationMapEntry { constant_id: id, offset: 4 * id, size: 4 };
    let entries: Vec<_> = (0..constants.len() as u32).map(entry).collect();
    let specialization = vk::SpecializationInfo::default().map_entries(&entries).data(bytemuck::cast_slice(constants));
    let mut stages = Vec::new();
    let result = (shaders.iter())
        .try_for_each(|&(stage, code)| {
            // SAFETY: the code is SPIR-V from Sunlit's own compiler.
            let module =
                unsafe { device.raw().create_shader_module(&vk::ShaderModuleCreateInfo::default().code(code), None) }?;
            let info = vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"main");
            stages.push(info.specialization_info(&specialization));
            Ok(())
        })
        .and_then(|()| create(&stages).map_err(|(_, code)| code));
    for stage in &stages {
        // SAFETY: a pipeline does not need its modules once it exists.
        unsafe { device.raw().destroy_shader_module(stage.module, None) };
    }
    Ok(result.or_fail_to("create a pipeline")?[0])
}
