//! Sunlit's own BVHs, for the `compute` tracer. `trace/bvh_layout.glsl` documents their layout.
//!
//! A rigid mesh gets a high-quality BVH, built once on all cores. The GPU builds the TLAS, posed meshes' BVHs, and a
//! quick BVH that shows a small mesh meanwhile.

mod aabb;
mod builder;
mod bvh;
mod collapse;
mod gpu_bvh;
mod pairs;
mod split;
mod triangles;
mod workers;

use std::collections::HashMap;
use std::sync::Arc;

use bvh::BvhNode;
use gpu_bvh::GpuBvh;
use sunlit_pipelines::Pipelines;
use sunlit_shaders::layout::{EraseJob, JobList, Part};
use sunlit_vulkan_core::{Address, Buffer, GpuError, Recorder, Result, Upload, Uploads};

use crate::backend::{Backend, BlasId, BuildLimits, Content, InstanceTable};
use crate::jobs::Jobs;
use crate::policy::Update;
use crate::{GpuMesh, MAX_PROMPT_TRIANGLES, StaticEntry};

#[derive(Default)]
pub(crate) struct Software {
    workers: Option<workers::Workers>,
    building: HashMap<BlasId, Arc<()>>,
    uploading: HashMap<BlasId, Upload<Built>>,
    /// A sphere needs no BVH, and is ready at once.
    new_spheres: Vec<BlasId>,
    new_meshes: Vec<(BlasId, Arc<GpuMesh>, Vec<bool>)>,
    quick: HashMap<BlasId, GpuBvh>,
    /// The quick BVHs whose build has not been recorded, with the vertices that it reads.
    unbuilt: Vec<(BlasId, Arc<GpuMesh>)>,
    built: HashMap<BlasId, Built>,
    posed: HashMap<BlasId, GpuBvh>,
    tlas: Option<GpuBvh>,
    /// The static BLAS, and how many of its departures have been erased.
    erased: Option<(BlasId, u32)>,
}

struct Built {
    buffer: Buffer,
    node_count: usize,
}

impl Backend for Software {
    fn add(&mut self, id: BlasId, content: Content) {
        let (sources, is_static) = (triangles::Source::all_of(&content), matches!(content, Content::Static { .. }));
        match content {
            Content::Sphere => return self.new_spheres.push(id),
            Content::Mesh { mesh, opaque } => self.new_meshes.push((id, mesh, opaque)),
            Content::Static { .. } => {}
        }
        self.building.insert(id, self.workers.get_or_insert_with(workers::Workers::new).start(id, sources, is_static));
    }

    fn add_posed(&mut self, recorder: &mut Recorder, id: BlasId, parts: &[Part], opaque: &[bool]) -> Result<Address> {
        Ok(self.posed.entry(id).or_insert(GpuBvh::over_triangles(recorder, parts, opaque)?).address())
    }

    fn remove(&mut self, id: BlasId) {
        self.building.remove(&id);
        self.uploading.remove(&id);
        self.quick.remove(&id);
        self.built.remove(&id);
        self.posed.remove(&id);
    }

    fn rigid_bytes(&self) -> usize {
        self.built.values().map(|built| built.buffer.size()).sum()
    }

    fn build_blases(
        &mut self,
        recorder: &mut Recorder,
        uploads: &mut Uploads,
        limits: Option<BuildLimits>,
    ) -> Result<Vec<(BlasId, Address)>> {
        while let Some((id, bvh)) =
            self.workers.as_ref().and_then(|workers| workers.finished(limits.is_none() && !self.building.is_empty()))
        {
            if self.building.remove(&id).is_some() {
                let bytes = bvh.as_ref().map_or(0, |bvh| size_of_val(bvh.words.as_slice()));
                self.uploading.insert(id, uploads.start(recorder, bytes, |recorder| upload_bvh(recorder, bvh)));
            }
        }
        let mut finished: Vec<(BlasId, Address)> = self.new_spheres.drain(..).map(|id| (id, 0)).collect();
        let arrived: Vec<(BlasId, Result<Built>)> =
            self.uploading.iter().filter_map(|(&id, upload)| Some((id, upload.take(uploads)?))).collect();
        for (id, built) in arrived {
            self.uploading.remove(&id);
            self.quick.remove(&id);
            finished.push((id, self.built.entry(id).or_insert(built?).buffer.address()));
        }
        self.unbuilt.retain(|(id, _)| self.quick.contains_key(id));
        finished.extend(self.add_quick_bvhs(recorder)?);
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
        if !self.unbuilt.is_empty() {
            let quick = self.unbuilt.iter().filter_map(|(id, _)| Some((self.quick.get(id)?, Update::Rebuild)));
            gpu_bvh::update(recorder, pipelines, &quick.collect::<Vec<_>>(), JobList::default())?;
            self.unbuilt.clear();
        }
        if let Some(entry) = instances.static_entry {
            self.erase_departed(recorder, pipelines, entry, instances)?;
        }
        let bvh = match self.tlas.take() {
            Some(bvh) if update == Update::Refit => bvh,
            _ => GpuBvh::over_instances(recorder.device(), instances)?,
        };
        gpu_bvh::update(recorder, pipelines, &[(&bvh, update)], instances.job_list(shapes))?;
        Ok(self.tlas.insert(bvh).address())
    }
}

impl Software {
    /// Rays need not ask whether an instance is still in the static BLAS, since its leaves are emptied when it leaves.
    fn erase_departed(
        &mut self,
        recorder: &mut Recorder,
        pipelines: &mut Pipelines,
        entry: StaticEntry,
        instances: InstanceTable,
    ) -> Result<()> {
        // It runs for a new BLAS too, so that its pipeline is there when the first instance leaves.
        if self.erased.replace((entry.blas, entry.departures)) == Some((entry.blas, entry.departures)) {
            return Ok(());
        }
        let Built { buffer, node_count } = &self.built[&entry.blas];
        let (words, node_count) = (buffer.address(), *node_count as u32);
        let leaf_bits = words + u64::from(node_count) * size_of::<BvhNode>() as u64;
        let jobs =
            Jobs::upload(recorder, &[EraseJob { words, leaf_bits, node_count, instance_count: instances.count }])?;
        jobs.run(recorder, pipelines, "geometry/bvh_erase.comp", instances.job_list(0), node_count)
    }

    /// For small meshes that are new and still being built. The next TLAS build fills them in.
    fn add_quick_bvhs(&mut self, recorder: &mut Recorder) -> Result<Vec<(BlasId, Address)>> {
        let (mut added, mut budget) = (Vec::new(), MAX_PROMPT_TRIANGLES);
        for (id, mesh, opaque) in std::mem::take(&mut self.new_meshes) {
            if (self.building.contains_key(&id) || self.uploading.contains_key(&id))
                && let Some(left) = budget.checked_sub(mesh.source().triangle_count())
            {
                budget = left;
                let bvh = GpuBvh::over_triangles(recorder, mesh.parts(), &opaque)?;
                added.push((id, self.quick.entry(id).or_insert(bvh).address()));
                self.unbuilt.push((id, mesh));
            }
        }
        Ok(added)
    }
}

fn upload_bvh(recorder: &mut Recorder, bvh: Result<triangles::PackedBvh>) -> Result<Built> {
    let built = bvh
        .and_then(|bvh| Ok(Built { buffer: recorder.upload("triangle BVH", &bvh.words)?, node_count: bvh.node_count }));
    match built {
        Err(GpuError::Limit(limit)) => {
            tracing::warn!("a mesh is left out: {limit}");
            Ok(Built { buffer: recorder.upload("empty BVH", &[BvhNode::default()])?, node_count: 0 })
        }
        other => other,
    }
}
