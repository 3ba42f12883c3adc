use std::sync::Arc;

use glam::{Affine3A, DAffine3, Vec3};
use rayon::prelude::*;
use sunlit_scene::{Geometry, Mesh, background};
use sunlit_shaders::layout::MAX_BVH_LEVELS;
use sunlit_vulkan_core::Result;

use super::builder::build;
use super::bvh::{BvhNode, MAX_NODES, leaf_bits, pack};
use super::pairs::{Label, Pair, pairs};
use crate::Content;

/// Triangles are paired within runs of this many, each on a thread. Neighbours are nearly always listed close together.
const RUN: usize = 16_384;

/// A mesh in a BVH. It keeps nothing on the GPU alive.
pub(super) struct Source {
    mesh: Arc<Mesh>,
    opaque: Arc<[bool]>,
    slot: u32,
    transform: DAffine3,
}

impl Source {
    pub fn all_of(content: &Content) -> Vec<Self> {
        match content {
            Content::Mesh { mesh, opaque } => {
                let opaque = opaque.as_slice().into();
                vec![Self { mesh: mesh.source().clone(), opaque, slot: 0, transform: DAffine3::IDENTITY }]
            }
            Content::Static { members, origin } => {
                let from_world = DAffine3::from_translation(-origin.as_dvec3());
                let source = |member: &crate::StaticMember| Self {
                    mesh: member.mesh.source().clone(),
                    opaque: member.opaque.clone(),
                    slot: member.slot,
                    transform: from_world * Affine3A::as_daffine3(&member.transform),
                };
                members.iter().map(source).collect()
            }
            Content::Sphere => Vec::new(),
        }
    }

    fn pairs(&self, geometry: usize, first_triangle: usize) -> Vec<Pair> {
        let own: &Geometry = &self.mesh.geometries[geometry];
        let place =
            |vertex: u32| self.transform.transform_point3(own.positions()[vertex as usize].as_dvec3()).as_vec3();
        let run = own.triangles()[first_triangle..].iter().take(RUN);
        let triangles: Vec<[Vec3; 3]> = run.map(|triangle| triangle.map(place)).collect();
        let is_mirrored = self.transform.matrix3.determinant() < 0.0;
        let label = Label { geometry: geometry as u32, is_opaque: self.opaque[geometry], slot: self.slot, is_mirrored };
        pairs(&triangles, first_triangle as u32, label)
    }
}

/// What is uploaded of a BVH.
pub(super) struct PackedBvh {
    /// Its nodes, and then for the static BLAS their [`leaf_bits`].
    pub words: Vec<BvhNode>,
    pub node_count: usize,
}

/// One BVH over rigid meshes, which hold at least one triangle.
pub(super) fn triangle_bvh(sources: &[Source], is_static: bool) -> Result<PackedBvh> {
    let mut runs = Vec::new();
    for source in sources {
        for (index, geometry) in source.mesh.geometries.iter().enumerate() {
            runs.extend((0..geometry.triangles().len()).step_by(RUN).map(|first| (source, index, first)));
        }
    }
    let paired: Vec<Vec<Pair>> =
        runs.into_par_iter().map(|(source, index, first)| source.pairs(index, first)).collect();
    let pairs: Vec<&Pair> = paired.iter().flatten().collect();
    let bvh = build(&pairs, MAX_BVH_LEVELS, MAX_NODES);
    let mut words = pack(&bvh, |pair| pairs[pair as usize].packed())?;
    let node_count = words.len();
    if is_static {
        words.extend(bytemuck::pod_collect_to_vec::<u32, BvhNode>(&leaf_bits(&words)));
    }
    // Freeing takes a tenth of a large build, and a frame may be waiting.
    background::discard((bvh, paired));
    Ok(PackedBvh { words, node_count })
}
