//! The part that differs between the driver's structures and ours.

use std::sync::Arc;

use sunlit_pipelines::Pipelines;
use sunlit_shaders::layout::{JobList, Part};
use sunlit_vulkan_core::{Address, Recorder, Result, Uploads};

use crate::GpuMesh;
use crate::policy::Update;

/// Names a BLAS. Ids are never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BlasId(pub(crate) u64);

/// What a rigid BLAS holds.
#[derive(Clone)]
pub enum Content {
    /// A mesh of at least one triangle.
    Mesh {
        /// Its vertices.
        mesh: Arc<GpuMesh>,
        /// For each geometry, whether rays take its hits untested. A shape can override this.
        opaque: Vec<bool>,
    },
    /// The unit sphere. It is not opaque unless a shape says so.
    Sphere,
}

/// What the driver may do in one frame. It always does at least one of each.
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
    /// Where they are.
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

    /// Makes room for a structure that its first update must build, and that never moves.
    fn add_posed(&mut self, recorder: &mut Recorder, id: BlasId, parts: &[Part], opaque: &[bool]) -> Result<Address>;

    fn remove(&mut self, id: BlasId);

    /// The size of the rigid structures.
    fn rigid_bytes(&self) -> usize;

    /// Records what it can, and returns the structures that are new or have moved.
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
