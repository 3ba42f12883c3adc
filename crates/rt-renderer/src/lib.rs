//! The modes that trace every ray: `path`, `realtime`, `reflect`, and the ray walk benchmark.
//!
//! Internal to Sunlit. Each is one kernel under `shaders/glsl/kernels`, and needs no state of its own.

use sunlit_pipelines::{Pipelines, Program};
use sunlit_shaders::layout::Launch;
use sunlit_shaders::{Features, Kernel, Tracer};
use sunlit_vulkan_core::{Recorder, Result};

/// Traces one sample of a band of rows, `width` pixels wide, into the images that `launch` names.
pub fn trace(
    recorder: &mut Recorder,
    pipelines: &mut Pipelines,
    (kernel, tracer, features): (Kernel, Tracer, Features),
    launch: &Launch,
    width: u32,
) -> Result<()> {
    let pipeline = pipelines.get(Program::Trace(kernel, tracer), features)?;
    let name = match kernel {
        Kernel::Realtime => "realtime",
        Kernel::Reflect => "reflect",
        Kernel::Depth => "depth",
        Kernel::Walk => "ray walk",
        _ => "path",
    };
    recorder.pass(name).launch(&pipeline, launch, [width, launch.end_row - launch.first_row]);
    Ok(())
}
