use std::ops::Range;
use std::sync::{Arc, OnceLock};

use glam::Affine3A;
use sunlit_scene::{Geometry, Mesh};
use sunlit_shaders::layout::{DeformJob, Part};
use sunlit_vulkan_core::{Buffer, GpuError, Recorder, Result};

use crate::MAX_PROMPT_TRIANGLES;
use crate::enclosure::{self, Enclosure, Solid};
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
    enclosures: Vec<Enclosure>,
    hulls: Vec<Range<usize>>,
    faceted: Vec<OnceLock<bool>>,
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
            let name = &source.name;
            let count = source.triangle_count();
            return Err(GpuError::Limit(format!(
                "mesh {name:?} has {count} triangles, and the limit is {MAX_TRIANGLES}"
            )));
        }
        let mut bytes = Vec::with_capacity(Self::estimate_bytes(&source));
        let pack_all = || -> (Vec<Part>, Vec<DeformJob>) {
            let parts = source.geometries.iter().map(|geometry| pack(geometry, &mut bytes)).collect();
            (parts, source.geometries.iter().map(|geometry| pack_deformation(geometry, &mut bytes)).collect())
        };
        let find_hulls = || -> (Vec<Enclosure>, Vec<Range<usize>>) {
            let enclosures: Vec<Enclosure> =
                source.geometries.iter().map(|geometry| Enclosure::of(geometry, geometry.triangles())).collect();
            let hulls = enclosure::hulls_within(&solids(&source, &enclosures, Affine3A::IDENTITY));
            (enclosures, hulls)
        };
        let ((mut parts, mut deformations), (enclosures, hulls)) = if source.triangle_count() > MAX_PROMPT_TRIANGLES {
            rayon::join(pack_all, find_hulls)
        } else {
            ({ pack_all }(), find_hulls())
        };
        let buffer = recorder.upload(&source.name, &bytes)?;
        for part in &mut parts {
            for offset in
                [&mut part.positions, &mut part.triangles, &mut part.directions, &mut part.uvs, &mut part.colors]
            {
                *offset += buffer.address();
            }
        }
        for (job, part) in deformations.iter_mut().zip(&parts) {
            job.rest_positions = part.positions;
            job.rest_directions = part.directions;
            job.uvs = if part.uv_sets > 0 { part.uvs } else { 0 };
            job.colors = part.colors;
            job.vertex_count = part.vertex_count;
            job.part_flags = part.flags;
            job.influences += buffer.address();
            job.deltas += buffer.address();
        }
        let faceted = vec![OnceLock::new(); parts.len()];
        Ok(Self { rig: Rig::new(&source), source, _buffer: buffer, parts, deformations, enclosures, hulls, faceted })
    }

    /// The mesh that it was made from.
    pub fn source(&self) -> &Arc<Mesh> {
        &self.source
    }

    /// One for each geometry, with no material yet.
    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    /// For each geometry, the fields of its deform job that do not depend on the pose.
    pub(crate) fn deformations(&self) -> &[DeformJob] {
        &self.deformations
    }

    pub(crate) fn rig(&self) -> &Rig {
        &self.rig
    }

    /// Its geometries, placed by `transform`, for enclosure tests.
    pub fn solids(&self, transform: Affine3A) -> Vec<Solid<'_>> {
        solids(&self.source, &self.enclosures, transform)
    }

    /// The triangles of a geometry that are an inverted hull around the rest of this mesh. Mostly there are none.
    pub fn hull(&self, geometry: usize) -> Range<usize> {
        self.hulls[geometry].clone()
    }

    /// See [`enclosure::is_faceted`]. It is worked out on the first call.
    pub fn is_faceted(&self, geometry: usize) -> bool {
        *self.faceted[geometry].get_or_init(|| enclosure::is_faceted(&self.solids(Affine3A::IDENTITY)[geometry]))
    }
}

fn solids<'a>(mesh: &'a Mesh, enclosures: &[Enclosure], transform: Affine3A) -> Vec<Solid<'a>> {
    mesh.geometries
        .iter()
        .zip(enclosures)
        .map(|(geometry, &enclosure)| Solid { geometry, triangles: geometry.triangles(), enclosure, transform })
        .collect()
}
