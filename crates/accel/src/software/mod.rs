//! Sunlit's own BVHs, for the `compute` tracer. `trace/bvh_layout.glsl` documents their layout.
//!
//! A rigid mesh gets a high-quality BVH, built once on a worker thread. The GPU builds the TLAS and posed meshes' BVHs.

mod builder;
mod bvh;
mod gpu_bvh;
mod pairs;
mod triangles;
mod workers;

use std::collections::HashMap;
use std::sync::Arc;

use bvh::BvhNode;
use gpu_bvh::GpuBvh;
use sunlit_pipelines::Pipelines;
use sunlit_shaders::layout::{JobList, Part};
use sunlit_vulkan_core::{Address, Buffer, GpuError, Recorder, Result, Upload, Uploads};

use crate::backend::{Backend, BlasId, BuildLimits, Content, InstanceTable};
use crate::policy::Update;

#[derive(Default)]
pub(crate) struct Software {
    workers: Option<workers::Workers>,
    building: HashMap<BlasId, Arc<()>>,
    uploading: HashMap<BlasId, Upload<Buffer>>,
    /// A sphere needs no BVH, and is ready at once.
    new_spheres: Vec<BlasId>,
    built: HashMap<BlasId, Buffer>,
    posed: HashMap<BlasId, GpuBvh>,
    tlas: Option<GpuBvh>,
}

impl Backend for Software {
    fn add(&mut self, id: BlasId, content: Content) {
        let Content::Mesh { mesh, opaque } = content else { return self.new_spheres.push(id) };
        let workers = self.workers.get_or_insert_with(workers::Workers::new);
        self.building.insert(id, workers.start(id, mesh.source().clone(), opaque));
    }

    fn add_posed(&mut self, recorder: &mut Recorder, id: BlasId, parts: &[Part], opaque: &[bool]) -> Result<Address> {
        Ok(self.posed.entry(id).or_insert(GpuBvh::over_triangles(recorder, parts, opaque)?).address())
    }

    fn remove(&mut self, id: BlasId) {
        self.building.remove(&id);
        self.uploading.remove(&id);
        self.built.remove(&id);
        self.posed.remove(&id);
    }

    fn rigid_bytes(&self) -> usize {
        self.built.values().map(Buffer::size).sum()
    }

    fn build_blases(
        &mut self,
        recorder: &mut Recorder,
        uploads: &mut Uploads,
        limits: Option<BuildLimits>,
    ) -> Result<Vec<(BlasId, Address)>> {
        while let Some((id, packed_nodes)) =
            self.workers.as_ref().and_then(|workers| workers.finished(limits.is_none() && !self.building.is_empty()))
        {
            if self.building.remove(&id).is_some() {
                let bytes = packed_nodes.as_deref().map_or(0, size_of_val);
                self.uploading
                    .insert(id, uploads.start(recorder, bytes, |recorder| upload_bvh(recorder, packed_nodes)));
            }
        }
        let mut finished: Vec<(BlasId, Address)> = self.new_spheres.drain(..).map(|id| (id, 0)).collect();
        let arrived: Vec<(BlasId, Result<Buffer>)> =
            self.uploading.iter().filter_map(|(&id, upload)| Some((id, upload.take(uploads)?))).collect();
        for (id, buffer) in arrived {
            self.uploading.remove(&id);
            finished.push((id, self.built.entry(id).or_insert(buffer?).address()));
        }
        Ok(finished)
    }

    fn update_posed(
        &mut self,
        recorder: &mut Recorder,
        pipelines: &mut Pipelines,
        updates: &[(BlasId, Update)],
    ) -> Result<()> {
        let bvhs: Vec<(&GpuBvh, Update)> = updates.iter().map(|(id, update)| (&self.posed[id], *update)).collect();
        gpu_bvh::update(recorder, pipelines, &bvhs, JobList::default())
    }

    fn build_tlas(
        &mut self,
        recorder: &mut Recorder,
        pipelines: &mut Pipelines,
        instances: InstanceTable,
        shapes: Address,
        update: Update,
    ) -> Result<Address> {
        let bvh = match self.tlas.take() {
            Some(bvh) if update == Update::Refit => bvh,
            _ => GpuBvh::over_instances(recorder.device(), instances)?,
        };
        gpu_bvh::update(recorder, pipelines, &[(&bvh, update)], instances.job_list(shapes))?;
        Ok(self.tlas.insert(bvh).address())
    }
}

fn upload_bvh(recorder: &mut Recorder, packed_nodes: Result<Vec<BvhNode>>) -> Result<Buffer> {
    match packed_nodes.and_then(|packed_nodes| recorder.upload("triangle BVH", &packed_nodes)) {
        Err(GpuError::Limit(limit)) => {
            tracing::warn!("a mesh is left out: {limit}");
            recorder.upload("empty BVH", &[BvhNode::default()])
        }
        other => other,
    }
}
