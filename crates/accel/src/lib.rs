//! Geometry on the GPU, and the acceleration structures of all three tracers behind one interface.
//!
//! Internal to Sunlit. `pipeline` and `query` share the driver's structures; `compute` has trees of its own.

mod driver;
mod mesh;
mod policy;
mod software;

use std::collections::HashMap;
use std::sync::Arc;

use glam::Affine3A;
pub use mesh::{EmitterArea, GpuMesh};
pub use policy::TlasUpdate;
use sunlit_scene::Bounds;
use sunlit_shaders::Tracer;
use sunlit_vulkan_core::{Address, Device, Recorder, Result};

/// The most instance slots: the driver's custom index has 24 bits.
pub const MOST_INSTANCES: u32 = 1 << 24;

/// Names a bottom-level structure. Ids are never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BlasId(u64);

/// What a bottom-level structure holds.
#[derive(Clone)]
pub enum Shape {
    /// A mesh of at least one triangle.
    Mesh {
        /// Its vertices.
        mesh: Arc<GpuMesh>,
        /// For each geometry, whether rays take its hits untested. An instance can override this.
        opaque: Vec<bool>,
    },
    /// The unit sphere. It is not opaque unless an instance says so.
    Sphere,
}

/// The box around the unit sphere.
pub const UNIT_BOUNDS: Bounds = Bounds { min: glam::Vec3::NEG_ONE, max: glam::Vec3::ONE };

/// Which of an instance's geometries skip the candidate test. A change of material thus never rebuilds a BLAS.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opacity {
    /// All of them.
    All,
    /// Those that the shape marks.
    AsBuilt,
    /// None of them.
    None,
}

/// One instance of a finished bottom-level structure.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    /// What is placed.
    pub blas: BlasId,
    /// It must be finite and invertible.
    pub world_from_object: Affine3A,
    /// The shape's box in world space.
    pub bounds: Bounds,
    /// Which geometries are opaque.
    pub opacity: Opacity,
    /// Whether the shape is the sphere.
    pub is_sphere: bool,
    /// Whether rays that complete the rasterizer's picture must see it.
    pub escapes_raster: bool,
}

impl Placement {
    /// `MASK_NOT_RASTERIZED` in `trace/ray.glsl` is the second bit.
    fn mask(&self) -> u8 {
        1 | u8::from(self.escapes_raster) << 1
    }
}

/// The part that differs between the driver's structures and ours.
trait Backend: Send {
    /// Starts building.
    fn add(&mut self, id: BlasId, shape: Shape);
    fn remove(&mut self, id: BlasId);
    /// Records what it can, and returns the structures that are new or have moved.
    fn build_bottom(&mut self, recorder: &mut Recorder, wait: bool) -> Result<Vec<(BlasId, Address)>>;
    fn build_top(&mut self, recorder: &mut Recorder, instances: &Instances<'_>, update: TlasUpdate) -> Result<Address>;
}

/// What a backend builds its top level from.
struct Instances<'a> {
    slots: &'a [Option<Placement>],
    changed: &'a [u32],
    addresses: &'a HashMap<BlasId, Address>,
}

/// The acceleration structures of one scene.
pub struct Accel {
    backend: Box<dyn Backend>,
    addresses: HashMap<BlasId, Address>,
    next_id: u64,
    slots: Vec<Option<Placement>>,
    changed: Vec<u32>,
    policy: policy::Policy,
    top: Address,
}

impl Accel {
    /// Empty structures for `tracer`, which the device must have.
    pub fn new(device: &Device, tracer: Tracer) -> Self {
        let backend: Box<dyn Backend> = match tracer {
            Tracer::Compute => Box::new(software::Software::default()),
            _ => Box::new(driver::Driver::new(device)),
        };
        let policy = policy::Policy::default();
        Self { backend, addresses: HashMap::new(), next_id: 0, slots: vec![], changed: vec![], policy, top: 0 }
    }

    /// Whether structures that were made for one tracer also serve the other.
    pub fn is_shared(first: Tracer, second: Tracer) -> bool {
        (first == Tracer::Compute) == (second == Tracer::Compute)
    }

    /// Starts building a bottom-level structure. It can be placed once it [`is_ready`](Self::is_ready).
    pub fn add(&mut self, shape: Shape) -> BlasId {
        self.next_id += 1;
        self.backend.add(BlasId(self.next_id), shape);
        BlasId(self.next_id)
    }

    /// Frees a structure, finished or not. No instance may use it at the next [`build_top`](Self::build_top).
    pub fn remove(&mut self, id: BlasId) {
        self.addresses.remove(&id);
        self.backend.remove(id);
    }

    /// Whether it has been built.
    pub fn is_ready(&self, id: BlasId) -> bool {
        self.addresses.contains_key(&id)
    }

    /// Records pending builds and compactions. With `wait`, every structure is ready afterwards.
    pub fn build_bottom(&mut self, recorder: &mut Recorder, wait: bool) -> Result<()> {
        let mut has_moved = false;
        for (id, address) in self.backend.build_bottom(recorder, wait)? {
            has_moved |= self.addresses.insert(id, address).is_some();
        }
        if has_moved {
            self.changed.extend(0..self.slots.len() as u32);
            self.policy.demand_rebuild();
        }
        Ok(())
    }

    /// Fills or empties a slot below [`MOST_INSTANCES`]. Hits report the slot.
    pub fn place(&mut self, slot: u32, placement: Option<Placement>) {
        if slot as usize >= self.slots.len() {
            self.slots.resize(slot as usize + 1, None);
            self.policy.demand_rebuild();
        }
        let before = std::mem::replace(&mut self.slots[slot as usize], placement);
        self.policy.note(before.as_ref(), placement.as_ref());
        self.changed.push(slot);
    }

    /// The box around every instance. It visits them all.
    pub fn bounds(&self) -> Bounds {
        self.slots.iter().flatten().fold(Bounds::EMPTY, |all, placement| all.union(placement.bounds))
    }

    /// Brings the top level up to date, and returns what shaders trace against.
    pub fn build_top(&mut self, recorder: &mut Recorder) -> Result<Address> {
        if let Some(update) = self.policy.decide() {
            let instances = Instances { slots: &self.slots, changed: &self.changed, addresses: &self.addresses };
            self.top = self.backend.build_top(recorder.pass("top level"), &instances, update)?;
        }
        self.changed.clear();
        Ok(self.top)
    }
}

/// The rows of a transform, as Vulkan and the shaders store it.
pub fn rows(transform: Affine3A) -> [[f32; 4]; 3] {
    [0, 1, 2].map(|row| transform.matrix3.row(row).extend(transform.translation[row]).to_array())
}
