//! Which instances gain from being in the static BLAS.

use std::collections::HashMap;
use std::sync::Arc;

use sunlit_accel::{GpuMesh, StaticBlas, StaticMember};
use sunlit_scene::Bounds;

use super::batches::Batches;

/// A mesh whose copies would have more triangles than this stays instanced, as a forest's trees do.
const MAX_COPIED_TRIANGLES: usize = 100_000;
const MAX_TRIANGLES: usize = 4_000_000;
/// It bounds the time that a survey takes, and the driver's list of geometries.
const MAX_GEOMETRIES: usize = 8192;
/// A smaller scene is quick anyway.
const MIN_TRIANGLES: usize = 1000;
/// A ray through the whole must meet this many of the boxes on average.
const MIN_OVERLAP: f32 = 1.25;
/// A mesh that is smaller than this fraction of its coordinates would lose its shape to rounding.
const MIN_RELATIVE_SIZE: f32 = 3e-4;

/// The instances of meshes that are used seldom or are small, in order.
pub(super) fn slots_worth_copying(batches: &Batches) -> Vec<u32> {
    let mergeable = || {
        let all = batches.drawn().filter(|(_, drawn)| drawn.mergeable.is_some());
        all.filter_map(|(slots, drawn)| Some((Arc::as_ptr(drawn.mesh.as_ref()?), slots, drawn.triangles)))
    };
    let mut uses: HashMap<*const GpuMesh, usize> = HashMap::new();
    for (mesh, slots, _) in mergeable() {
        *uses.entry(mesh).or_default() += slots.len();
    }
    let mut max_uses = MAX_GEOMETRIES / 2;
    while max_uses > 1 && uses.values().filter(|&&count| count <= max_uses).sum::<usize>() > MAX_GEOMETRIES {
        max_uses /= 2;
    }
    let is_cheap =
        |count: usize, triangles: usize| count <= max_uses && (count - 1) * triangles <= MAX_COPIED_TRIANGLES;
    let cheap = mergeable().filter(|(mesh, slots, triangles)| !slots.is_empty() && is_cheap(uses[mesh], *triangles));
    let mut slots: Vec<u32> = cheap.flat_map(|(_, slots, _)| slots).copied().collect();
    slots.sort_unstable();
    slots.dedup();
    slots
}

/// Those to merge, or none if that would not pay.
pub(super) fn choose(mut members: Vec<StaticMember>) -> Vec<StaticMember> {
    let origin = StaticBlas::origin_for(bounds_of(&members));
    let coordinates = |bounds: Bounds| (bounds.center() - origin).abs().max_element();
    members.retain(|member| member.bounds.radius() >= MIN_RELATIVE_SIZE * coordinates(member.bounds));

    // Large boxes with few triangles gain most. A small and detailed prop is well off in its own BLAS.
    let gain = |member: &StaticMember| area(member.bounds) / triangles(member) as f32;
    members.sort_by(|first, second| gain(second).total_cmp(&gain(first)));
    let (mut triangle_count, mut geometry_count) = (0, 0);
    members.retain(|member| {
        let totals = (triangle_count + triangles(member), geometry_count + member.opaque.len());
        let fits = totals.0 <= MAX_TRIANGLES && totals.1 <= MAX_GEOMETRIES;
        if fits {
            (triangle_count, geometry_count) = totals;
        }
        fits
    });
    let overlap = members.iter().map(|member| area(member.bounds)).sum::<f32>() / area(bounds_of(&members));
    if triangle_count >= MIN_TRIANGLES && overlap >= MIN_OVERLAP { members } else { Vec::new() }
}

pub(super) fn triangles(member: &StaticMember) -> usize {
    member.mesh.source().triangle_count()
}

/// In proportion to the number of rays that meet the box.
pub(super) fn area(bounds: Bounds) -> f32 {
    let size = bounds.max - bounds.min;
    size.x * size.y + size.y * size.z + size.z * size.x
}

fn bounds_of(members: &[StaticMember]) -> Bounds {
    members.iter().map(|member| member.bounds).fold(Bounds::EMPTY, Bounds::union)
}
