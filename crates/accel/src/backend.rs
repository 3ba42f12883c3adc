//! The interface that both the driver's acceleration structures and our own BVHs implement.

use std::sync::Arc;

use glam::Vec3;
use sunlit_pipelines::Pipelines;
use sunlit_shaders::layout::{JobList, Part};
use sunlit_vulkan_core::{Address, Recorder, Result, Uploads};

use crate::policy::Update;
use crate::{GpuMesh, StaticEntry, StaticMember};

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
    /// Many meshes in their places.
    Static {
        /// At least one.
        members: Arc<[StaticMember]>,
        /// Where in the world the BLAS has its origin.
        origin: Vec3,
    },
    /// The unit sphere. It is not opaque unless a shape says so.
    Sphere,
}

impl Content {
    pub(crate) fn triangle_count(&self) -> usize {
        match self {
            Self::Mesh { mesh, .. } => mesh.source().triangle_count(),
            Self::Static { members, .. } => members.iter().map(|member| member.mesh.source().triangle_count()).sum(),
            Self::Sphere => 0,
        }
    }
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
    /// Its rows.
    pub count: u32,
    /// A list of the slots that have an entry of their own in the TLAS. It changes only together with a rebuild.
    pub listed_slots: Address,
    /// Its length.
    pub listed: u32,
    /// The static BLAS, which is one more entry.
    pub static_entry: Option<StaticEntry>,
}

impl InstanceTable {
    pub(crate) fn tlas_count(self) -> u32 {
        self.listed + u32::from(self.static_entry.is_some())
    }

    pub(crate) fn job_list(self, shapes: Address) -> JobList {
        let Self { address: instances, listed_slots, listed, .. } = self;
        let (static_shape, static_origin) =
            self.static_entry.map(|entry| (entry.shape, entry.origin)).unwrap_or_default();
        JobList { instances, listed_slots, listed, shapes, static_shape, static_origin, ..JobList::default() }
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
