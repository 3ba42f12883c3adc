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
            limits.unwrap_or(BuildLimits { triangles: usize::MAX, bytes: usize::MAX });
        Ok([self.blas.compact(recorder, bytes)?, self.blas.build(recorder, uploads, triangles)?].concat())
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
