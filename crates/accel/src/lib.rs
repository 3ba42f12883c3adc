//! Geometry on the GPU, and the acceleration structures of all three tracers behind one interface.
//!
//! Internal to Sunlit. `pipeline` and `query` share the driver's BLASes and TLAS; `compute` has BVHs of its own.

mod backend;
mod driver;
pub mod enclosure;
mod jobs;
mod mesh;
mod policy;
mod posed;
mod rig;
mod shapes;
mod software;
mod static_blas;
mod streams;

use std::collections::HashMap;
use std::sync::Arc;

use backend::Backend;
pub use backend::{BlasId, BuildLimits, Content, InstanceTable};
use glam::{Affine3A, Vec3};
pub use mesh::GpuMesh;
pub use policy::TlasPolicy;
pub use rig::{Displacement, Pose, VertexFunction};
pub use shapes::{Opacity, ShapeDesc};
pub use static_blas::{StaticBlas, StaticEntry, StaticMember};
use sunlit_pipelines::Pipelines;
use sunlit_scene::Bounds;
use sunlit_shaders::Tracer;
use sunlit_shaders::layout::Part;
use sunlit_vulkan_core::{Address, Device, Recorder, Result, Uploads};

/// The maximum number of instance slots. The driver's custom index has 24 bits, and its last value is taken.
pub const MAX_INSTANCES: u32 = sunlit_shaders::layout::STATIC_SLOT;

/// A streaming frame builds up to this many triangles itself, so that an edited voxel chunk shows at once.
const MAX_PROMPT_TRIANGLES: usize = 65_536;

/// The box around the unit sphere.
pub const UNIT_BOUNDS: Bounds = Bounds { min: Vec3::NEG_ONE, max: Vec3::ONE };

/// The acceleration structures of one scene.
pub struct Accel {
    /// Every change to an instance must be reported here.
    pub policy: TlasPolicy,
    backend: Box<dyn Backend>,
    addresses: HashMap<BlasId, Address>,
    next_id: u64,
    shapes: shapes::Shapes,
    posed: posed::PosedMeshes,
    tlas: Address,
}

/// What shaders trace against.
#[derive(Clone, Copy, Debug)]
pub struct Tlas {
    /// The driver's acceleration structure, or our own BVH.
    pub structure: Address,
    /// The table of shapes.
    pub shapes: Address,
}

impl Accel {
    /// An empty scene for `tracer`, which the device must support.
    pub fn new(device: &Device, tracer: Tracer) -> Self {
        let backend: Box<dyn Backend> = match tracer {
            Tracer::Compute => Box::new(software::Software::default()),
            _ => Box::new(driver::Driver::new(device)),
        };
        Self {
            policy: TlasPolicy::default(),
            backend,
            addresses: HashMap::new(),
            next_id: 0,
            shapes: shapes::Shapes::default(),
            posed: posed::PosedMeshes::default(),
            tlas: 0,
        }
    }

    /// Whether the two tracers use the same acceleration structures.
    pub fn is_shared(first: Tracer, second: Tracer) -> bool {
        (first == Tracer::Compute) == (second == Tracer::Compute)
    }

    /// Starts building a BLAS. A shape can use it once it [`is_ready`](Self::is_ready).
    pub fn add(&mut self, content: Content) -> BlasId {
        let id = self.new_id();
        self.backend.add(id, content);
        id
    }

    /// Adds a deformable copy of a mesh for one instance. It may be shown once it has a [`pose`](Self::pose).
    pub fn add_posed(
        &mut self,
        recorder: &mut Recorder,
        mesh: Arc<GpuMesh>,
        opaque: &[bool],
    ) -> Result<(BlasId, Vec<Part>)> {
        let id = self.new_id();
        let parts = self.posed.add(recorder.device(), id, mesh)?;
        self.addresses.insert(id, self.backend.add_posed(recorder, id, &parts, opaque)?);
        Ok((id, parts))
    }

    fn new_id(&mut self) -> BlasId {
        self.next_id += 1;
        BlasId(self.next_id)
    }

    /// Frees a BLAS, finished or not. No shown instance may use it at the next [`build_tlas`](Self::build_tlas).
    pub fn remove(&mut self, id: BlasId) {
        self.addresses.remove(&id);
        self.posed.remove(id);
        self.backend.remove(id);
    }

    /// The total size of the rigid meshes' BLASes. It takes time linear in their number.
    pub fn rigid_bytes(&self) -> usize {
        self.backend.rigid_bytes()
    }

    /// Whether it has been built.
    pub fn is_ready(&self, id: BlasId) -> bool {
        self.addresses.contains_key(&id)
    }

    /// Records pending builds and compactions. Without `limits`, every BLAS is ready afterwards.
    pub fn build_blases(
        &mut self,
        recorder: &mut Recorder,
        uploads: &mut Uploads,
        limits: Option<BuildLimits>,
    ) -> Result<()> {
        let mut has_moved = false;
        for (id, address) in self.backend.build_blases(recorder, uploads, limits)? {
            has_moved |= self.addresses.insert(id, address).is_some();
        }
        if has_moved {
            self.shapes.relocate(&self.addresses);
            self.policy.demand_rebuild();
        }
        Ok(())
    }

    /// Returns the shape's row in the shape table, which instances refer to.
    pub fn add_shape(&mut self, desc: &ShapeDesc) -> u32 {
        self.shapes.add(desc, self.addresses[&desc.blas], self.posed.contains(desc.blas))
    }

    /// No shown instance may use it at the next [`build_tlas`](Self::build_tlas).
    pub fn remove_shape(&mut self, shape: u32) {
        self.shapes.remove(shape);
        // Its row may be reused at once for a different shape, which a refit cannot handle.
        self.policy.demand_rebuild();
    }

    /// The shape's box in object space.
    pub fn shape_bounds(&self, shape: u32) -> Bounds {
        self.shapes.bounds(shape)
    }

    /// Poses a shape whose BLAS came from [`add_posed`](Self::add_posed). Returns whether the pose is new, or `None` if
    /// it is not finite or moves vertices out of range.
    pub fn pose(&mut self, shape: u32, pose: Pose) -> Option<bool> {
        let bounds = self.posed.pose(self.shapes.blas(shape), pose).ok()?;
        if let Some(bounds) = bounds {
            self.shapes.set_bounds(shape, bounds);
            self.policy.note_move(0.0);
        }
        Some(bounds.is_some())
    }

    /// Makes the motion of a posed shape's first pose start at the undeformed mesh.
    pub fn start_from_rest(&mut self, shape: u32) {
        self.posed.start_from_rest(self.shapes.blas(shape));
    }

    /// Whether it has any mesh to deform.
    pub fn has_posed(&self) -> bool {
        !self.posed.is_empty()
    }

    /// Deforms each mesh that has a new pose, and refits its BLAS. With `starts_motion`, the current positions of every
    /// posed mesh are first saved as its previous positions.
    pub fn deform(&mut self, recorder: &mut Recorder, pipelines: &mut Pipelines, starts_motion: bool) -> Result<()> {
        let updates = self.posed.deform(recorder, pipelines, starts_motion)?;
        if !updates.is_empty() {
            self.backend.update_posed(recorder.pass("refit"), pipelines, &updates)?;
        }
        Ok(())
    }

    /// Brings the TLAS up to date with `instances`, whose upload must have been recorded.
    pub fn build_tlas(
        &mut self,
        recorder: &mut Recorder,
        pipelines: &mut Pipelines,
        instances: InstanceTable,
    ) -> Result<Tlas> {
        let update = self.policy.decide(instances.tlas_count());
        if update.is_some() {
            recorder.pass("top level");
        }
        let shapes = self.shapes.flush(recorder)?;
        if let Some(update) = update {
            self.tlas = self.backend.build_tlas(recorder, pipelines, instances, shapes, update)?;
        }
        Ok(Tlas { structure: self.tlas, shapes })
    }
}

/// The rows of a transform, as Vulkan and the shaders store it.
#[inline]
pub fn rows(transform: Affine3A) -> [[f32; 4]; 3] {
    let columns = glam::Mat4::from(transform).transpose();
    [columns.x_axis, columns.y_axis, columns.z_axis].map(Into::into)
}

/// The transform with these [`rows`].
pub fn from_rows([x, y, z]: [[f32; 4]; 3]) -> Affine3A {
    Affine3A::from_mat4(glam::Mat4::from_cols_array_2d(&[x, y, z, [0.0, 0.0, 0.0, 1.0]]).transpose())
}
