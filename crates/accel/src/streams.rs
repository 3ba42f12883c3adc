//! Lays a geometry's vertex data out as shaders read it.

use bytemuck::Pod;
use glam::{Vec2, Vec3, Vec4};
use rayon::prelude::*;
use sunlit_scene::{Geometry, JointSet, SparseMorphTarget};
use sunlit_shaders::layout::{DeformJob, PART_COLORS, PART_NORMALS, PART_TANGENTS, Part};

use crate::MAX_PROMPT_TRIANGLES;

/// Appends the geometry's streams. The part's addresses are offsets into `bytes`.
pub(crate) fn pack(geometry: &Geometry, bytes: &mut Vec<u8>) -> Part {
    let normals = geometry.normals();
    let tangents = geometry.tangents();
    let direction = |(vertex, &normal): (usize, &Vec3)| {
        let tangent =
            tangents.get(vertex).map_or(0, |tangent| octahedral(tangent.truncate()) & !1 | u32::from(tangent.w < 0.0));
        [octahedral(normal), tangent]
    };
    let color = |color: &Vec4| color.to_array().map(|channel| (channel * 65535.0).round() as u16);
    let flag = |flag: u32, is_set: bool| if is_set { flag } else { 0 };
    Part {
        positions: append(bytes, geometry.positions()),
        triangles: append(bytes, geometry.triangles()),
        directions: append(
            bytes,
            &normals.par_iter().with_min_len(MAX_PROMPT_TRIANGLES).enumerate().map(direction).collect::<Vec<_>>(),
        ),
        uvs: append(bytes, &geometry.uv_sets().concat()),
        colors: append(bytes, &geometry.colors().iter().map(color).collect::<Vec<_>>()),
        flags: flag(PART_NORMALS, !normals.is_empty())
            | flag(PART_TANGENTS, !normals.is_empty() && !tangents.is_empty())
            | flag(PART_COLORS, !geometry.colors().is_empty()),
        vertex_count: geometry.positions().len() as u32,
        uv_sets: geometry.uv_sets().len() as u32,
        triangle_count: geometry.triangles().len() as u32,
        ..Part::default()
    }
}

/// Appends the geometry's joints and morph targets. The job's addresses are offsets into `bytes`.
pub(crate) fn pack_deformation(geometry: &Geometry, bytes: &mut Vec<u8>) -> DeformJob {
    let sets = geometry.joint_sets();
    let targets = geometry.sparse_morph_targets();
    let vertices = 0..geometry.positions().len();
    let influence = |set: &JointSet, vertex: usize| {
        let heaviest = sets.iter().map(|set| set.weights[vertex].max_element()).fold(f32::MIN_POSITIVE, f32::max);
        [set.joints[vertex], (set.weights[vertex] / heaviest * 65535.0).round().as_u16vec4().to_array()]
    };
    let influences: Vec<[[u16; 4]; 2]> =
        sets.iter().flat_map(|set| vertices.clone().map(move |vertex| influence(set, vertex))).collect();

    let has_direction_deltas =
        targets.iter().any(|target| !target.deltas.normals.is_empty() || !target.deltas.tangents.is_empty());
    let deltas_per_vertex = if has_direction_deltas { 3 } else { 1 };
    let deltas = pack_deltas(targets, vertices.len(), deltas_per_vertex);
    DeformJob {
        influences: append(bytes, &influences),
        deltas: append(bytes, &deltas),
        joint_sets: sets.len() as u32,
        target_count: targets.len() as u32,
        deltas_per_vertex: deltas_per_vertex as u32,
        ..DeformJob::default()
    }
}

/// The table that `geometry/deform.comp` describes: for each vertex, the targets that change it.
fn pack_deltas(targets: &[SparseMorphTarget], vertex_count: usize, deltas_per_vertex: usize) -> Vec<u32> {
    if targets.is_empty() {
        return Vec::new();
    }
    let entry_words = 1 + 3 * deltas_per_vertex;
    let mut words = vec![0; vertex_count + 1];
    words[0] = words.len() as u32;
    for &vertex in targets.iter().flat_map(|target| &target.vertices) {
        words[vertex as usize + 1] += entry_words as u32;
    }
    for vertex in 0..vertex_count {
        words[vertex + 1] += words[vertex];
    }
    let mut next_entries = words.clone();
    words.resize(words[vertex_count] as usize, 0);
    for (index, target) in targets.iter().enumerate() {
        let lists = [&target.deltas.positions, &target.deltas.normals, &target.deltas.tangents];
        for (row, &vertex) in target.vertices.iter().enumerate() {
            let deltas = lists.map(|list| list.get(row).copied().unwrap_or_default());
            let entry = &mut words[next_entries[vertex as usize] as usize..][..entry_words];
            entry[0] = index as u32;
            entry[1..].copy_from_slice(bytemuck::cast_slice(&deltas[..deltas_per_vertex]));
            next_entries[vertex as usize] += entry_words as u32;
        }
    }
    words
}

fn append<T: Pod>(bytes: &mut Vec<u8>, stream: &[T]) -> u64 {
    let offset = bytes.len().next_multiple_of(16);
    bytes.resize(offset, 0);
    bytes.extend_from_slice(bytemuck::cast_slice(stream));
    offset as u64
}

/// `to_octahedral` of `lib/math.glsl`, as two 16-bit values.
fn octahedral(direction: Vec3) -> u32 {
    let point = direction / direction.abs().element_sum();
    let folded = (1.0 - Vec2::new(point.y, point.x).abs()).copysign(point.truncate());
    let [x, y] = (if point.z >= 0.0 { point.truncate() } else { folded } * 32767.0).round().to_array();
    u32::from(x as i16 as u16) | u32::from(y as i16 as u16) << 16
}
