use std::time::Duration;

/// How much a frame that streams spends on new assets. It always takes at least one of each kind.
///
/// ```no_run
/// # use sunlit::{prelude::*, *};
/// # let mut renderer = Renderer::new(&Gpu::new(&GpuOptions::default())?)?;
/// let mut budget = FrameBudget::default();
/// budget.uploaded_bytes = 4 << 20;
/// renderer.set_frame_budget(budget);
/// # Ok::<(), sunlit::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FrameBudget {
    /// Bytes of meshes, textures and BVHs that are uploaded, and of structures that are compacted. 16 MiB by default.
    pub uploaded_bytes: usize,
    /// Triangles that the driver builds BLASes over. 500,000 by default.
    pub built_triangles: usize,
}

impl Default for FrameBudget {
    fn default() -> Self {
        Self { uploaded_bytes: 16 << 20, built_triangles: 500_000 }
    }
}

/// The scene that was last drawn.
///
/// ```no_run
/// # use sunlit::{prelude::*, *};
/// # let mut renderer = Renderer::new(&Gpu::new(&GpuOptions::default())?)?;
/// let shows_loading_screen = renderer.scene_stats().is_streaming;
/// # Ok::<(), sunlit::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SceneStats {
    /// Visible meshes and spheres.
    pub instances: u64,
    /// The triangles of every instance.
    pub triangles: u64,
    /// The memory of the acceleration structures of rigid meshes, with their copies of the triangles.
    pub tree_bytes: u64,
    /// Whether some of the world is still on its way to the GPU, or waits for a kernel.
    pub is_streaming: bool,
    /// Whether other threads are compressing textures, or merging what stands still.
    pub is_optimizing: bool,
    /// The instances that stand still, and are traced as one mesh.
    pub merged_instances: u64,
    /// The CPU time of Bevy's transform propagation.
    pub propagation_time: Duration,
    /// The CPU time of the rest of catching up with the world.
    pub sync_time: Duration,
}
