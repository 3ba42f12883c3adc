//! The driver's acceleration structures, for the `pipeline` and `query` tracers.

mod blas;
mod build;
mod compaction;
mod structure;
mod tlas;

use sunlit_pipelines::Pipelines;
use sunlit_shaders::layout::Part;
use sunlit_vulkan_core::{Address, Device, Recorder, Result, Uploads};

use crate::backend::{Backend, BlasId, BuildLimits, Content, InstanceTable};
use crate::policy::Update;

/// A submission takes no further BLAS once it has this many, since Windows resets a GPU that spends two seconds on one.
const MAX_SUBMITTED_TRIANGLES: usize = 2_000_000;

pub(crate) struct Driver {
    blas: blas::Blases,
    tlas: tlas::Tlas,
}

impl Driver {
    pub fn new(device: &Device) -> Self {
        Self { blas: blas::Blases::default(), tlas: tlas::Tlas::new(device) }
    }
}

impl Backend for Driver {
    fn add(&mut self, id: BlasId, content: Content) {
        self.blas.add(id, content);
    }

    fn add_posed(&mut self, recorder: &mut Recorder, id: BlasId, parts: &[Part], opaque: &[bool]) -> Result<Address> {
        self.blas.add_posed(recorder.device(), id, parts, opaque)
    }

    fn remove(&mut self, id: BlasId) {
        self.blas.remove(id);
    }

    fn rigid_bytes(&self) -> usize {
        self.blas.rigid_bytes()
    }

    fn build_blases(
        &mut self,
        recorder: &mut Recorder,
        uploads: &mut Uploads,
        limits: Option<BuildLimits>,
    ) -> Result<Vec<(BlasId, Address)>> {
        let BuildLimits { triangles, bytes } =
            limits.unwrap_or(BuildLimits { triangles: MAX_SUBMITTED_TRIANGLES, bytes: usize::MAX });
        let mut placed = self.blas.compact(recorder, bytes)?;
        placed.extend(self.blas.build(recorder, uploads, triangles)?);
        while limits.is_none() && self.blas.has_waiting() {
            recorder.flush()?;
            placed.extend(self.blas.build(recorder, uploads, triangles)?);
        }
        Ok(placed)
    }

    fn update_posed(&mut self, recorder: &mut Recorder, _: &mut Pipelines, updates: &[(BlasId, Update)]) -> Result<()> {
        self.blas.update_posed(recorder, updates)
    }

    fn build_tlas(
        &mut self,
        recorder: &mut Recorder,
        pipelines: &mut Pipelines,
        instances: InstanceTable,
        shapes: Address,
        update: Update,
    ) -> Result<Address> {
        self.tlas.build(recorder, pipelines, instances, shapes, update)
    }
}
