//! The interface that both the driver's acceleration structures and our own BVHs implement.

use std::sync::Arc;

use sunlit_pipelines::Pipelines;
use sunlit_shaders::layout::{JobList, Part};
use sunlit_vulkan_core::{Address, Recorder, Result, Uploads};

use crate::GpuMesh;
use crate::policy::Update;

/// Identifies a BLAS. Ids are never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BlasId(pub(crate) u64);

/// What a rigid BLAS holds.
#[derive(Clone)]
pub enum Content {
    /// A mesh of at least one triangle.
    Mesh {
        /// Its vertices.
        mesh: Arc<GpuMesh>,
        /// For each geometry, whether its hits skip the any-hit test. A shape can override this.
        opaque: Vec<bool>,
    },
    /// The unit sphere. It is not opaque unless a shape says so.
    Sphere,
}

/// The driver's budget for one frame. At least one build and one compaction always go ahead.
#[derive(Clone, Copy, Debug)]
pub struct BuildLimits {
    /// Triangles built.
    pub triangles: usize,
    /// Bytes copied by compaction.
    pub bytes: usize,
}

/// The instances on the GPU.
#[derive(Clone, Copy, Debug)]
pub struct InstanceTable {
    /// The address of the instance table.
    pub address: Address,
    /// A list of the slots that are shown. It changes only together with a rebuild.
    pub shown_slots: Address,
    /// Its length.
    pub shown: u32,
}

impl InstanceTable {
    pub(crate) fn job_list(self, shapes: Address) -> JobList {
        JobList { instances: self.address, shown_slots: self.shown_slots, shapes, ..JobList::default() }
    }
}

pub(crate) trait Backend: Send + Sync {
    /// Starts building.
    fn add(&mut self, id: BlasId, content: Content);

    /// Allocates a BLAS whose address never changes. Its first update must be a rebuild.
    fn add_posed(&mut self, recorder: &mut Recorder, id: BlasId, parts: &[Part], opaque: &[bool]) -> Result<Address>;

    fn remove(&mut self, id: BlasId);

    /// The total size of the rigid BLASes.
    fn rigid_bytes(&self) -> usize;

    /// Records the pending work that fits the limits, and returns the BLASes that are new or have moved.
    fn build_blases(
        &mut self,
        recorder: &mut Recorder,
        uploads: &mut Uploads,
        limits: Option<BuildLimits>,
    ) -> Result<Vec<(BlasId, Address)>>;

    fn update_posed(
        &mut self,
        recorder: &mut Recorder,
        pipelines: &mut Pipelines,
        updates: &[(BlasId, Update)],
    ) -> Result<()>;

    fn build_tlas(
        &mut self,
        recorder: &mut Recorder,
        pipelines: &mut Pipelines,
        instances: InstanceTable,
        shapes: Address,
        update: Update,
    ) -> Result<Address>;
}
