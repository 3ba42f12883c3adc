use std::fmt;

use serde::{Deserialize, Serialize};

/// How rays are traced. Every mode gives the same picture on each.
///
/// ```no_run
/// # use sunlit::{prelude::*, *};
/// # let mut renderer = Renderer::new(&Gpu::new(&GpuOptions::default())?)?;
/// renderer.set_tracer(Some(Tracer::Compute))?;
/// # Ok::<(), sunlit::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Tracer {
    /// `VK_KHR_ray_tracing_pipeline`.
    Pipeline,
    /// `VK_KHR_ray_query`.
    Query,
    /// Sunlit's own BVHs, traversed in a compute shader. Every device has it.
    Compute,
}

impl fmt::Display for Tracer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Pipeline => "pipeline",
            Self::Query => "query",
            Self::Compute => "compute",
        })
    }
}
