use std::sync::{Arc, OnceLock};

use glam::{DVec3, Vec3};
use sunlit_scene::{Geometry, Mesh};
use sunlit_shaders::layout::{DeformJob, Part};
use sunlit_vulkan_core::{Buffer, GpuError, Recorder, Result};

use crate::rig::Rig;
use crate::streams::{pack, pack_deformation};

/// Shaders may compute offsets into one buffer in 32 bits.
const MAX_TRIANGLES: usize = 1 << 25;

/// A mesh's vertices and indices in one GPU buffer.
pub struct GpuMesh {
    source: Arc<Mesh>,
    _buffer: Buffer,
    parts: Vec<Part>,
    deformations: Vec<DeformJob>,
    rig: Rig,
    areas: Vec<OnceLock<EmitterArea>>,
}

/// What light sampling needs of a geometry, in object space.
pub struct EmitterArea {
    /// The running share of the area, from 0 before the first triangle to 1 after the last.
    pub cdf: Buffer,
    /// The whole area.
    pub area: f32,
    /// A unit vector that says how much of the area faces along each axis.
    pub facing: Vec3,
}

impl GpuMesh {
    /// About what [`new`](Self::new) uploads.
    pub fn estimate_bytes(source: &Mesh) -> usize {
        let bytes = |geometry: &Geometry| {
            let streams = 2 + geometry.joint_sets().len();
            let deltas: usize = geometry.sparse_morph_targets().iter().map(|target| target.vertices.len()).sum();
            16 * streams * geometry.positions().len() + 32 * deltas + size_of_val(geometry.triangles())
        };
        source.geometries.iter().map(bytes).sum()
    }

    /// Records the upload.
    pub fn new(recorder: &mut Recorder, source: Arc<Mesh>) -> Result<Self> {
        if source.triangle_count() > MAX_TRIANGLES {
            let (name, count) = (&source.name, source.triangle_count());
            return Err(GpuError::Limit(format!(
                "mesh {name:?} has {count} triangles, and the limit is {MAX_TRIANGLES}"
            )));
        }
        let mut bytes = Vec::new();
        let mut parts: Vec<Part> = source.geometries.iter().map(|geometry| pack(geometry, &mut bytes)).collect();
        let mut deformations: Vec<DeformJob> =
            source.geometries.iter().map(|geometry| pack_deformation(geometry, &mut bytes)).collect();
        let buffer = recorder.upload(&source.name, &bytes)?;
        for part in &mut parts {
            for offset in
                [&mut part.positions, &mut part.triangles, &mut part.directions, &mut part.uvs, &mut part.colors]
            {
                *offset += buffer.address();
            }
        }
        for (job, part) in deformations.iter_mut().zip(&parts) {
            (job.rest_positions, job.rest_directions) = (part.positions, part.directions);
            (job.vertex_count, job.part_flags) = (part.vertex_count, part.flags);
            job.influences += buffer.address();
            job.deltas += buffer.address();
        }
        let areas = parts.iter().map(|_| OnceLock::new()).collect();
        Ok(Self { rig: Rig::new(&source), source, _buffer: buffer, parts, deformations, areas })
    }

    /// The mesh that it was made from.
    pub fn source(&self) -> &Arc<Mesh> {
        &self.source
    }

    /// One for each geometry, with no material yet.
    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    /// For each geometry, the half of a job that every pose shares.
    pub(crate) fn deformations(&self) -> &[DeformJob] {
        &self.deformations
    }

    pub(crate) fn rig(&self) -> &Rig {
        &self.rig
    }

    /// Uploaded the first time that the geometry emits.
    pub fn emitter_area(&self, recorder: &mut Recorder, geometry: usize) -> Result<&EmitterArea> {
        if let Some(area) = self.areas[geometry].get() {
            return Ok(area);
        }
        let source = &self.source.geometries[geometry];
        let (mut running, mut area, mut facing) = (vec![0.0], 0.0, DVec3::ZERO);
        for triangle in source.triangles() {
            let [a, b, c] = triangle.map(|index| source.positions()[index as usize].as_dvec3());
            let normal = 0.5 * (b - a).cross(c - a);
            area += normal.length();
            facing += normal.abs();
            running.push(area);
        }
        let fractions: Vec<f32> = running.iter().map(|sum| (sum / area.max(f64::MIN_POSITIVE)) as f32).collect();
        let cdf = recorder.upload("emitter areas", &fractions)?;
        let area = EmitterArea { cdf, area: area as f32, facing: facing.normalize_or_zero().as_vec3() };
        Ok(self.areas[geometry].get_or_init(|| area))
    }
}
