//! Builds a binary BVH from the top down, on all cores. The result does not depend on their number.

use rayon::prelude::*;

use super::aabb::Aabb;
use super::collapse::{BinaryBvh, BinaryNode, Subtree};
use super::split::{Primitive, RUN, Reference, Split, object_split, spatial_split, weight};

/// A subtree with fewer references is built by one thread.
pub(super) const MIN_PARALLEL: usize = 2048;
/// Spatial splits may add this fraction to the references.
const SPARE_ROOM: f32 = 0.5;
/// They are tried where an object split's sides overlap by this fraction of the root's area.
const MIN_OVERLAP: f32 = 1e-5;
/// Below this many levels, nodes are split at the median, so that no input takes quadratic time.
const SAH_LEVELS: u32 = 48;

/// A BVH over at least one primitive. Collapsed, it has at most `max_levels` levels and `max_size` nodes and leaves,
/// unless even a balanced BVH would have more.
pub(super) fn build(primitives: &[impl Primitive], max_levels: u32, max_size: usize) -> BinaryBvh {
    let bvh = build_with(primitives, SAH_LEVELS, (SPARE_ROOM * primitives.len() as f32) as usize);
    if bvh.levels() <= max_levels && bvh.size() <= max_size { bvh } else { build_with(primitives, 0, 0) }
}

fn build_with(primitives: &[impl Primitive], sah_levels: u32, spare_room: usize) -> BinaryBvh {
    let places = (0..primitives.len() + spare_room).into_par_iter().with_min_len(MIN_PARALLEL);
    let reference = |index: usize| Reference {
        bounds: primitives.get(index).map_or(Aabb::EMPTY, Primitive::bounds),
        primitive: index as u32,
    };
    let mut leaves: Vec<Reference> = places.clone().map(reference).collect();
    let mut nodes: Vec<BinaryNode> = places.map(|_| BinaryNode::UNUSED).collect();
    let span = Span::measured(&mut leaves, primitives.len());
    let builder = Builder { primitives, min_overlap: MIN_OVERLAP * span.bounds.half_area() };
    let root = builder.build(span, &mut nodes[1..], 0, sah_levels);
    BinaryBvh { nodes, leaves, root }
}

/// A node's references, followed by room for those that spatial splits add.
struct Span<'a> {
    room: &'a mut [Reference],
    count: usize,
    bounds: Aabb,
    centers: Aabb,
}

impl<'a> Span<'a> {
    fn measured(room: &'a mut [Reference], count: usize) -> Self {
        let empty = || [Aabb::EMPTY; 2];
        let add = |[bounds, centers]: [Aabb; 2], own: &Reference| {
            [bounds.union(own.bounds), centers.including(own.bounds.center())]
        };
        let [bounds, centers] = if count <= RUN {
            room[..count].iter().fold(empty(), add)
        } else {
            let runs = room[..count].par_chunks(RUN).map(|run| run.iter().fold(empty(), add));
            runs.reduce(empty, |one, other| [one[0].union(other[0]), one[1].union(other[1])])
        };
        Self { room, count, bounds, centers }
    }

    fn references(&mut self) -> &mut [Reference] {
        &mut self.room[..self.count]
    }

    /// The first `middle` references and the rest, which share the spare room in proportion.
    fn divide(self, middle: usize) -> [Self; 2] {
        let rest = self.count - middle;
        let shift = ((self.room.len() - self.count) as u64 * middle as u64 / self.count as u64) as usize;
        // Order does not matter, so only the references that would be overwritten move.
        let moved = shift.min(rest);
        self.room.copy_within(middle..middle + moved, self.count + shift - moved);
        let (first, second) = self.room.split_at_mut(middle + shift);
        [Self::measured(first, middle), Self::measured(second, rest)]
    }
}

struct Builder<'a, P> {
    primitives: &'a [P],
    min_overlap: f32,
}

impl<P: Primitive> Builder<'_, P> {
    /// The span's room begins at place `start`. Each node is stored at the place where its second child's room begins,
    /// so `nodes` has all of the room's places but the first.
    fn build(&self, mut span: Span<'_>, nodes: &mut [BinaryNode], start: u32, sah_levels: u32) -> Subtree {
        if span.count == 1 {
            return Subtree::leaf(start);
        }
        let by_sah = if sah_levels > 0 && span.count > 2 { self.partition(&mut span) } else { None };
        let middle = by_sah.unwrap_or_else(|| partition_at_median(&mut span));
        let (bounds, is_large) = (span.bounds, span.count >= MIN_PARALLEL);
        let [first, second] = span.divide(middle);
        let place = start + first.room.len() as u32;
        let (first_nodes, rest) = nodes.split_at_mut(first.room.len() - 1);
        let (own, second_nodes) = rest.split_at_mut(1);
        let below = sah_levels.saturating_sub(1);
        let build_first = || self.build(first, first_nodes, start, below);
        let build_second = || self.build(second, second_nodes, place, below);
        let children = if is_large { rayon::join(build_first, build_second) } else { (build_first(), build_second()) };
        Subtree::join(&mut own[0], place, bounds, &children)
    }

    /// Orders the references by the cheapest split, and returns how many lie on its lower side.
    // The bins are large, and must not stay on the stack during the recursion.
    #[inline(never)]
    fn partition(&self, span: &mut Span<'_>) -> Option<usize> {
        let (bounds, centers, capacity) = (span.bounds, span.centers, span.room.len());
        let object = object_split(span.references(), centers)?;
        let overlap = object.bounds[0].intersection(object.bounds[1]);
        if capacity > span.count
            && !overlap.is_empty()
            && overlap.half_area() > self.min_overlap
            && let Some(spatial) = spatial_split(span.references(), self.primitives, bounds, capacity)
            && spatial.cost < object.cost
            && let Some(middle) = self.partition_by_plane(span, spatial)
        {
            return Some(middle);
        }
        let is_lower = |bounds: Aabb| object.grid.bins_of(bounds.center())[object.axis] < object.bin;
        Some(partition_in_parallel(span.references(), &|reference| is_lower(reference.bounds)))
    }

    /// `None` if all ended up on one side. Nothing has been cut then.
    fn partition_by_plane(&self, span: &mut Span<'_>, split: Split) -> Option<usize> {
        let Split { grid, axis, bin, mut bounds, mut counts, .. } = split;
        let (plane, node_count) = (grid.plane(axis, bin), span.count);
        let mut upper_pieces = Vec::new();
        let middle = partition(span.references(), |reference| {
            let [is_below, is_above] =
                [grid.bins_of(reference.bounds.min)[axis] < bin, grid.bins_of(reference.bounds.max)[axis] >= bin];
            if is_below != is_above {
                return is_below;
            }
            // A reference stays whole on one side if that is cheaper than cutting it.
            let cost = |bounds: [Aabb; 2], counts: [u32; 2]| {
                bounds[0].half_area() * weight(counts[0], node_count)
                    + bounds[1].half_area() * weight(counts[1], node_count)
            };
            let grown = bounds.map(|side| side.union(reference.bounds));
            let all_below = cost([grown[0], bounds[1]], [counts[0], counts[1] - 1]);
            let all_above = cost([bounds[0], grown[1]], [counts[0] - 1, counts[1]]);
            let [lower, upper] = reference.cut(self.primitives, axis, plane);
            if all_below.min(all_above) <= cost(bounds, counts) || lower.is_empty() || upper.is_empty() {
                let side = usize::from(all_above < all_below);
                bounds[side] = grown[side];
                counts[1 - side] -= 1;
                return side == 0;
            }
            reference.bounds = lower;
            upper_pieces.push(Reference { bounds: upper, ..*reference });
            true
        });
        span.room[span.count..][..upper_pieces.len()].copy_from_slice(&upper_pieces);
        span.count += upper_pieces.len();
        (0 < middle && middle < span.count).then_some(middle)
    }
}

/// Moves the references for which `is_lower` holds to the front, and returns their number. It sees each one once.
fn partition(references: &mut [Reference], mut is_lower: impl FnMut(&mut Reference) -> bool) -> usize {
    let mut middle = 0;
    for index in 0..references.len() {
        // Swapping either way spares a branch that cannot be predicted.
        let is_lower = is_lower(&mut references[index]);
        references.swap(middle, index);
        middle += usize::from(is_lower);
    }
    middle
}

/// The same, by halves whose misplaced parts then trade places.
fn partition_in_parallel(references: &mut [Reference], is_lower: &(impl Fn(&Reference) -> bool + Sync)) -> usize {
    if references.len() <= 4 * RUN {
        return partition(references, |reference| is_lower(reference));
    }
    let (first, second) = references.split_at_mut(references.len() / 2);
    let (in_first, in_second) =
        rayon::join(|| partition_in_parallel(first, is_lower), || partition_in_parallel(second, is_lower));
    let count = (first.len() - in_first).min(in_second);
    let (uppers, lowers) = (&mut first[in_first..][..count], &mut second[in_second - count..in_second]);
    uppers
        .par_chunks_mut(RUN)
        .zip(lowers.par_chunks_mut(RUN))
        .for_each(|(uppers, lowers)| uppers.swap_with_slice(lowers));
    in_first + in_second
}

fn partition_at_median(span: &mut Span<'_>) -> usize {
    let (axis, middle) = ((span.centers.max - span.centers.min).max_position(), span.count / 2);
    let place = |reference: &Reference| reference.bounds.center()[axis];
    span.references().select_nth_unstable_by(middle, |first, second| place(first).total_cmp(&place(second)));
    middle
}

#[cfg(test)]
mod tests {
    use glam::Vec3;
    use sunlit_shaders::layout::MAX_BVH_LEVELS;

    use super::*;
    use crate::software::pairs::{Label, Pair, pairs};

    fn pairs_of(triangles: impl IntoIterator<Item = [Vec3; 3]>) -> Vec<Pair> {
        triangles.into_iter().zip(0..).flat_map(|(corners, first)| pairs(&[corners], first, Label::default())).collect()
    }

    fn leaves(bvh: &BinaryBvh) -> Vec<Reference> {
        let mut found = Vec::new();
        let mut waiting = vec![bvh.root_link()];
        while let Some(link) = waiting.pop() {
            for child in bvh.wide_children(link).as_slice() {
                match child.leaf() {
                    Some(place) => found.push(bvh.leaves[place]),
                    None => waiting.push(*child),
                }
            }
        }
        found
    }

    #[test]
    fn awkward_input_gives_a_shallow_bvh_that_holds_everything() {
        let corner = |x: f32, size: f32| [Vec3::ZERO, Vec3::X, Vec3::ONE].map(|at| Vec3::X * x + at * size);
        let spoke = |step: i32| Vec3::new((step as f32 * 3e-4).cos(), (step as f32 * 3e-4).sin(), 0.0);
        let inputs = [
            pairs_of([corner(0.0, 1.0)]),
            pairs_of([corner(0.0, 0.0); 3]),
            pairs_of(vec![corner(0.0, 1.0); 100_000]),
            pairs_of((-60..39).map(|power| corner(2f32.powi(power), 2f32.powi(power)))),
            pairs_of((0..5000).map(|step| corner(0.0, 1.005f32.powi(step)))),
            pairs_of((0..50_000).map(|step| corner(step as f32, 1.0))),
            pairs_of((0..20_000).map(|step| [Vec3::ZERO, spoke(step), spoke(step + 1)])),
        ];
        for pairs in &inputs {
            let bvh = build(pairs, MAX_BVH_LEVELS, usize::MAX);
            assert!(bvh.levels() <= MAX_BVH_LEVELS, "{} levels over {} pairs", bvh.levels(), pairs.len());
            let mut held: Vec<u32> = leaves(&bvh).iter().map(|leaf| leaf.primitive).collect();
            held.sort_unstable();
            held.dedup();
            assert!(held.into_iter().eq(0..pairs.len() as u32));
        }
    }

    #[test]
    fn the_pieces_of_a_slanted_triangle_cover_it() {
        let long = |step: i32| {
            [Vec3::ZERO, Vec3::new(9.0, 7.0, 8.0), Vec3::new(9.3, 7.0, 7.5)].map(|at| at + step as f32 * Vec3::X)
        };
        let speck = |step: i32| {
            let at = Vec3::from([1.3, 2.9, 7.7].map(|rate: f32| 5.0 + 5.0 * (rate * step as f32).sin()));
            [at, at + 0.01 * Vec3::X, at + 0.01 * Vec3::Y]
        };
        let leaves =
            leaves(&build(&pairs_of((0..4).map(long).chain((0..2000).map(speck))), MAX_BVH_LEVELS, usize::MAX));
        for primitive in 0..4 {
            let pieces: Vec<Aabb> =
                leaves.iter().filter(|leaf| leaf.primitive == primitive).map(|leaf| leaf.bounds).collect();
            assert!(pieces.len() > 1, "it is in {} pieces", pieces.len());
            let [a, b, c] = long(primitive as i32);
            for (along, across) in (0..=200).flat_map(|along| (0..=8).map(move |across| (along, across))) {
                let point = Aabb::around([a.lerp(b.lerp(c, across as f32 / 8.0), along as f32 / 200.0)]);
                let is_near = |piece: &Aabb| (piece.min - point.max).max(point.min - piece.max).max_element() < 2e-6;
                assert!(pieces.iter().any(is_near), "{point:?} is in no piece");
            }
        }
    }
}
