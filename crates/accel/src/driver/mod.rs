//! The driver's acceleration structures, for the `pipeline` and `query` tracers.

mod bottom;
mod build;
mod compaction;
mod structure;
mod top;

use sunlit_pipelines::Pipelines;
use sunlit_shaders::layout::Part;
use sunlit_vulkan_core::{Address, Device, Recorder, Result, Uploads};

use crate::backend::{Backend, BlasId, BuildLimits, Content, InstanceTable};
use crate::policy::Update;

pub(crate) struct Driver {
    bottom: bottom::BottomLevel,
    top: top::TopLevel,
}

impl Driver {
    pub fn new(device: &Device) -> Self {
        Self { bottom: bottom::BottomLevel::default(), top: top::TopLevel::new(device) }
    }
}

impl Backend for Driver {
    fn add(&mut self, id: BlasId, content: Content) {
        self.bottom.add(id, content);
    }

    fn add_posed(&mut self, recorder: &mut Recorder, id: BlasId, parts: &[Part], opaque: &[bool]) -> Result<Address> {
        self.bottom.add_posed(recorder.device(), id, parts, opaque)
    }

    fn remove(&mut self, id: BlasId) {
        self.bottom.remove(id);
    }

    fn rigid_bytes(&self) -> usize {
        self.bottom.rigid_bytes()
    }

    fn build_bottom(
        &mut self,
        recorder: &mut Recorder,
        uploads: &mut Uploads,
        limits: Option<BuildLimits>,
    ) -> Result<Vec<(BlasId, Address)>> {
        let BuildLimits { triangles, bytes } =
            limits.unwrap_or(BuildLimits { triangles: usize::MAX, bytes: usize::MAX });
        Ok([self.bottom.compact(recorder, bytes)?, self.bottom.build(recorder, uploads, triangles)?].concat())
    }

    fn update_posed(&mut self, recorder: &mut Recorder, _: &mut Pipelines, updates: &[(BlasId, Update)]) -> Result<()> {
        self.bottom.update_posed(recorder, updates)
    }

    fn build_top(
        &mut self,
        recorder: &mut Recorder,
        pipelines: &mut Pipelines,
        instances: InstanceTable,
        shapes: Address,
        update: Update,
    ) -> Result<Address> {
        self.top.build(recorder, pipelines, instances, shapes, update)
    }
}
