//! The instances that have their own, deformed copy of a mesh.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use sunlit_pipelines::Pipelines;
use sunlit_scene::{Bounds, Geometry};
use sunlit_shaders::layout::{self, DeformJob, JobList, NONE, PART_NORMALS, PART_POSED, Part};
use sunlit_vulkan_core::{Buffer, Device, Memory, Recorder, Result};

use crate::jobs::Jobs;
use crate::policy::{Reposed, Update, decide_posed};
use crate::{BlasId, GpuMesh, Pose, VertexFunction, rows};

struct PosedMesh {
    mesh: Arc<GpuMesh>,
    _vertices: Buffer,
    parts: Vec<Part>,
    pose: Option<Pose>,
    /// The pose that its BLAS was last built in.
    built_in: Option<Pose>,
    /// Whether its instance showed the mesh at rest until the first pose.
    starts_from_rest: bool,
}

/// A pose that is not finite, or moves vertices out of range.
pub(crate) struct Unusable;

#[derive(Default)]
pub(crate) struct PosedMeshes {
    meshes: HashMap<BlasId, PosedMesh>,
    reposed: BTreeSet<BlasId>,
    /// The meshes whose previous positions differ from their current ones.
    moving: BTreeSet<BlasId>,
}

impl PosedMeshes {
    /// Allocates the copy, and returns parts whose positions and directions point into it.
    pub fn add(&mut self, device: &Device, id: BlasId, mesh: Arc<GpuMesh>) -> Result<Vec<Part>> {
        let mut parts = mesh.parts().to_vec();
        let mut bytes = 0;
        for part in &mut parts {
            let direction_bytes = if part.flags & PART_NORMALS != 0 { 8 } else { 0 };
            [part.positions, part.previous_positions, part.directions] = [12, 12, direction_bytes].map(|each: u64| {
                let next = bytes + (each * u64::from(part.vertex_count)).next_multiple_of(16);
                std::mem::replace(&mut bytes, next)
            });
        }
        let vertices = Buffer::new(device, "posed vertices", bytes as usize, Memory::Gpu)?;
        for part in &mut parts {
            part.flags |= PART_POSED;
            for offset in [&mut part.positions, &mut part.previous_positions, &mut part.directions] {
                *offset += vertices.address();
            }
        }
        let posed = PosedMesh {
            mesh,
            _vertices: vertices,
            parts: parts.clone(),
            pose: None,
            built_in: None,
            starts_from_rest: false,
        };
        self.meshes.insert(id, posed);
        Ok(parts)
    }

    pub fn remove(&mut self, id: BlasId) {
        self.meshes.remove(&id);
        self.reposed.remove(&id);
        self.moving.remove(&id);
    }

    pub fn is_empty(&self) -> bool {
        self.meshes.is_empty()
    }

    pub fn contains(&self, id: BlasId) -> bool {
        self.meshes.contains_key(&id)
    }

    pub fn start_from_rest(&mut self, id: BlasId) {
        self.meshes.entry(id).and_modify(|posed| posed.starts_from_rest = true);
    }

    /// Returns the mesh's new box, or `None` if it has this pose already.
    pub fn pose(&mut self, id: BlasId, pose: Pose) -> std::result::Result<Option<Bounds>, Unusable> {
        let posed = self.meshes.get_mut(&id).ok_or(Unusable)?;
        if posed.pose.as_ref() == Some(&pose) {
            return Ok(None);
        }
        let bounds = posed.mesh.rig().bounds(&pose);
        let is_finite = pose.joints.iter().all(|joint| joint.is_finite()) && pose.weights.iter().all(|w| w.is_finite());
        let is_near = |corner: glam::Vec3| corner.abs().cmple(glam::Vec3::splat(Geometry::MAX_COORDINATE)).all();
        if !(is_finite && is_near(bounds.min) && is_near(bounds.max)) {
            return Err(Unusable);
        }
        posed.pose = Some(pose);
        self.reposed.insert(id);
        Ok(Some(bounds))
    }

    /// Deforms the vertices, and returns the update that each reposed BLAS needs.
    pub fn deform(
        &mut self,
        recorder: &mut Recorder,
        pipelines: &mut Pipelines,
        starts_motion: bool,
    ) -> Result<Vec<(BlasId, Update)>> {
        // A mesh that has come to rest is deformed once more, so that its previous positions catch up.
        let mut deformed = if starts_motion { std::mem::take(&mut self.moving) } else { BTreeSet::new() };
        deformed.extend(&self.reposed);
        if deformed.is_empty() {
            return Ok(Vec::new());
        }
        let mut jobs = Vec::new();
        let mut joints = Vec::new();
        let mut morphs = Vec::new();
        for id in deformed {
            let posed = &self.meshes[&id];
            let previous = match posed.built_in {
                None if posed.starts_from_rest => layout::PREVIOUS_IS_REST,
                None => layout::PREVIOUS_IS_NEW,
                Some(_) if self.moving.contains(&id) => layout::PREVIOUS_IS_KEPT,
                Some(_) => layout::PREVIOUS_IS_OLD,
            };
            posed.describe(previous, &mut jobs, &mut joints, &mut morphs);
        }
        recorder.pass("deform");
        let joints = recorder.upload("joints", &joints)?;
        let morphs = recorder.upload("morph weights", &morphs)?;
        for job in &mut jobs {
            job.joints += joints.address();
            job.morphs += morphs.address();
        }
        let threads = jobs.iter().map(|job| job.vertex_count).max().unwrap_or(0);
        Jobs::upload(recorder, &jobs)?.run(recorder, pipelines, "geometry/deform.comp", JobList::default(), threads)?;

        self.moving.extend(&self.reposed);
        let reposed = std::mem::take(&mut self.reposed).into_iter().map(|id| self.meshes[&id].as_reposed(id));
        let updates = decide_posed(reposed.collect());
        for (id, _) in updates.iter().filter(|(_, update)| *update == Update::Rebuild) {
            self.meshes.entry(*id).and_modify(|posed| posed.built_in.clone_from(&posed.pose));
        }
        Ok(updates)
    }
}

impl PosedMesh {
    /// Appends a job for each geometry. Their addresses of joints and morphs are offsets into those two lists.
    fn describe(
        &self,
        previous: u32,
        jobs: &mut Vec<DeformJob>,
        joints: &mut Vec<[[f32; 4]; 3]>,
        morphs: &mut Vec<f32>,
    ) {
        let Some(pose) = &self.pose else { return };
        let joints_offset = size_of_val(joints.as_slice()) as u64;
        let morphs_offset = size_of_val(morphs.as_slice()) as u64;
        let first_morph = morphs.len();
        joints.extend(pose.joints.iter().copied().map(rows));
        let used_weights = pose.weights.iter().rposition(|&weight| weight != 0.0).map_or(0, |last| last + 1);
        morphs.extend(&pose.weights[..used_weights]);
        for (geometry, (source, part)) in self.mesh.deformations().iter().zip(&self.parts).enumerate() {
            let mut job = DeformJob {
                positions: part.positions,
                directions: part.directions,
                previous_positions: part.previous_positions,
                joints: joints_offset,
                morphs: morphs_offset,
                joint_count: pose.joints.len() as u32,
                morph_count: (morphs.len() - first_morph) as u32,
                previous,
                custom: NONE,
                ..*source
            };
            if let Some(displacement) = &pose.displacement
                && let Some(VertexFunction { material, custom, reach }) = displacement.functions[geometry]
            {
                let (world_from_object, nearby) = (rows(displacement.world_from_object), self.mesh.rig().nearby());
                job = DeformJob { world_from_object, material, custom, time: displacement.time, reach, nearby, ..job };
            }
            jobs.push(job);
        }
    }

    fn as_reposed(&self, id: BlasId) -> Reposed {
        let poses = self.built_in.as_ref().zip(self.pose.as_ref());
        let deformation = poses.map(|(built_in, pose)| self.mesh.rig().distance(built_in, pose));
        Reposed { id, triangles: self.mesh.source().triangle_count(), deformation }
    }
}
