use sunlit_pipelines::Program;
use sunlit_shaders::{Module, Tracer};
use sunlit_vulkan_core::Device;

/// A kernel that runs in workgroups of `large` where that helps. NVIDIA's compiler then spends fewer registers on a thread.
pub(crate) fn long_kernel(device: &Device, path: &'static str, tracer: Tracer, large: [u32; 2]) -> Program {
    let allows_large = device.limits().max_compute_work_group_invocations >= large[0] * large[1];
    let prefers_large = tracer == Tracer::Compute && device.is_nvidia() && allows_large;
    let workgroup = if prefers_large { large } else { Program::PIXEL_WORKGROUP };
    Program::Launched { module: Module::kernel(path, tracer), workgroup }
}
