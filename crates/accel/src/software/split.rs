//! Chooses how to divide a node, by the surface area heuristic (SAH) over bins.
//!
//! An object split sorts references by their centres. A spatial split cuts those that straddle a plane in two, which
//! suits large and slanted triangles (Stich, Friedrich and Dietrich 2009).

use glam::{UVec3, Vec3A};
use rayon::prelude::*;

use super::aabb::Aabb;

const OBJECT_BINS: usize = 32;
const SPATIAL_BINS: usize = 16;
const MAX_LINEAR_COST: usize = 2048;
/// A reference that spans fewer bins is binned as a box, which is quicker than cutting it and nearly as good.
const MIN_BINS_TO_CUT: usize = 4;
/// Where a typical reference spans more bins than this, over all axes, too many straddle any plane for a split to fit.
const MAX_MEAN_SPAN: usize = 12;
/// That is judged by this many of them, in nodes that have more.
const SPAN_SAMPLES: usize = 32;
/// The work on one node is shared among threads in runs of this many references.
pub(super) const RUN: usize = 16_384;

/// A primitive, or the piece of it that lies within `bounds`.
#[derive(Clone, Copy)]
pub(super) struct Reference {
    pub bounds: Aabb,
    pub primitive: u32,
}

/// What a BVH is built over.
pub(super) trait Primitive: Sync {
    fn bounds(&self) -> Aabb;

    /// Boxes around its parts below and above a plane.
    fn cut(&self, axis: usize, plane: f32) -> [Aabb; 2];
}

impl<P: Primitive> Primitive for &P {
    fn bounds(&self) -> Aabb {
        P::bounds(self)
    }

    fn cut(&self, axis: usize, plane: f32) -> [Aabb; 2] {
        P::cut(self, axis, plane)
    }
}

impl Reference {
    #[inline]
    pub fn cut(self, primitives: &[impl Primitive], axis: usize, plane: f32) -> [Aabb; 2] {
        let [lower, upper] = primitives[self.primitive as usize].cut(axis, plane);
        [lower.intersection(self.bounds), upper.intersection(self.bounds)]
    }
}

/// Equal bins along each axis of a box.
#[derive(Clone, Copy)]
pub(super) struct Grid {
    origin: Vec3A,
    scale: Vec3A,
    bins: usize,
}

impl Grid {
    fn new(bounds: Aabb, bins: usize) -> Self {
        Self { origin: bounds.min, scale: bins as f32 / (bounds.max - bounds.min).max(Vec3A::splat(1e-30)), bins }
    }

    #[inline]
    pub fn bins_of(self, point: Vec3A) -> [usize; 3] {
        let bins = ((point - self.origin) * self.scale).as_uvec3().min(UVec3::splat(self.bins as u32 - 1));
        [bins.x as usize, bins.y as usize, bins.z as usize]
    }

    /// Where a bin starts.
    #[inline]
    pub fn plane(self, axis: usize, bin: usize) -> f32 {
        self.origin[axis] + bin as f32 / self.scale[axis]
    }
}

/// The best division that was found.
#[derive(Clone, Copy)]
pub(super) struct Split {
    pub cost: f32,
    pub grid: Grid,
    pub axis: usize,
    /// The first one on the upper side.
    pub bin: usize,
    pub bounds: [Aabb; 2],
    pub counts: [u32; 2],
}

#[derive(Clone, Copy)]
struct Bin {
    bounds: Aabb,
    /// The references that start in it, and those that end in it.
    entries: u32,
    exits: u32,
}

struct Bins<const N: usize>([[Bin; N]; 3]);

impl<const N: usize> Bins<N> {
    const EMPTY: Self = Self([[Bin { bounds: Aabb::EMPTY, entries: 0, exits: 0 }; N]; 3]);

    fn fill(references: &[Reference], add: impl Fn(&mut Self, Reference) + Sync) -> Self {
        let of_run = |run: &[Reference]| {
            let mut bins = Self::EMPTY;
            for &reference in run {
                add(&mut bins, reference);
            }
            bins
        };
        if references.len() <= RUN {
            return of_run(references);
        }
        references.par_chunks(RUN).map(of_run).reduce(|| Self::EMPTY, Self::merge)
    }

    fn merge(mut self, other: Self) -> Self {
        for (bin, other) in self.0.as_flattened_mut().iter_mut().zip(other.0.as_flattened()) {
            bin.bounds = bin.bounds.union(other.bounds);
            bin.entries += other.entries;
            bin.exits += other.exits;
        }
        self
    }

    /// The cheapest split whose sides hold at most `capacity` references together.
    fn best_split(&self, grid: Grid, node_count: usize, capacity: usize) -> Option<Split> {
        let (mut best, mut best_cost) = (None, f32::INFINITY);
        let mut above = [(Aabb::EMPTY, 0); N];
        for (axis, bins) in self.0.iter().enumerate() {
            let (mut bounds, mut count) = (Aabb::EMPTY, 0);
            for bin in (1..grid.bins).rev() {
                (bounds, count) = (bounds.union(bins[bin].bounds), count + bins[bin].exits);
                above[bin] = (bounds, count);
            }
            (bounds, count) = (Aabb::EMPTY, 0);
            for bin in 1..grid.bins {
                (bounds, count) = (bounds.union(bins[bin - 1].bounds), count + bins[bin - 1].entries);
                let (upper, upper_count) = above[bin];
                let cost = bounds.half_area() * weight(count, node_count)
                    + upper.half_area() * weight(upper_count, node_count);
                if cost < best_cost && count > 0 && upper_count > 0 && (count + upper_count) as usize <= capacity {
                    best_cost = cost;
                    best = Some(Split { cost, grid, axis, bin, bounds: [bounds, upper], counts: [count, upper_count] });
                }
            }
        }
        best
    }
}

/// How a side's cost grows with its references, in a node that has `node_count`. A large subtree is far cheaper than
/// a list, and the square root gave the fewest steps there.
#[inline]
pub(super) fn weight(count: u32, node_count: usize) -> f32 {
    if node_count > MAX_LINEAR_COST { (count as f32).sqrt() } else { count as f32 }
}

/// `centers` is the box around the references' centres. There is no split if those coincide.
pub(super) fn object_split(references: &[Reference], centers: Aabb) -> Option<Split> {
    // Most nodes are small, and would spend their time on empty bins.
    match references.len() {
        ..=6 => binned_by_center::<4>(references, centers),
        7..=24 => binned_by_center::<8>(references, centers),
        _ => binned_by_center::<OBJECT_BINS>(references, centers),
    }
}

fn binned_by_center<const N: usize>(references: &[Reference], centers: Aabb) -> Option<Split> {
    let grid = Grid::new(centers, N);
    let add = |bins: &mut Bins<N>, reference: Reference| {
        for (axis, bin) in grid.bins_of(reference.bounds.center()).into_iter().enumerate() {
            let bin = &mut bins.0[axis][bin];
            *bin = Bin { bounds: bin.bounds.union(reference.bounds), entries: bin.entries + 1, exits: bin.exits + 1 };
        }
    };
    Bins::fill(references, add).best_split(grid, references.len(), references.len())
}

/// How many planes between bins a reference crosses, by a few of them.
fn mean_span(references: &[Reference], grid: Grid) -> usize {
    let bin_sum = |point: Vec3A| grid.bins_of(point).iter().sum::<usize>();
    let samples = references.iter().step_by(references.len() / SPAN_SAMPLES).take(SPAN_SAMPLES);
    samples.map(|own| bin_sum(own.bounds.max) - bin_sum(own.bounds.min)).sum::<usize>() / SPAN_SAMPLES
}

/// The split may leave up to `capacity` references.
pub(super) fn spatial_split(
    references: &[Reference],
    primitives: &[impl Primitive],
    bounds: Aabb,
    capacity: usize,
) -> Option<Split> {
    let grid = Grid::new(bounds, SPATIAL_BINS);
    if references.len() > SPAN_SAMPLES && mean_span(references, grid) > MAX_MEAN_SPAN {
        return None;
    }
    let add = |bins: &mut Bins<SPATIAL_BINS>, reference: Reference| {
        let (first, last) = (grid.bins_of(reference.bounds.min), grid.bins_of(reference.bounds.max));
        for (axis, bins) in bins.0.iter_mut().enumerate() {
            let (first, last) = (first[axis], last[axis]);
            bins[first].entries += 1;
            bins[last].exits += 1;
            let mut rest = reference;
            for (index, bin) in (first..).zip(&mut bins[first..=last]) {
                let mut piece = rest.bounds;
                if last - first >= MIN_BINS_TO_CUT - 1 && index < last {
                    [piece, rest.bounds] = rest.cut(primitives, axis, grid.plane(axis, index + 1));
                }
                bin.bounds = bin.bounds.union(piece);
            }
        }
    };
    let mut bins = Bins::fill(references, add);
    for (axis, bins) in bins.0.iter_mut().enumerate() {
        for (index, bin) in bins.iter_mut().enumerate().filter(|(_, bin)| !bin.bounds.is_empty()) {
            bin.bounds.min[axis] = bin.bounds.min[axis].max(grid.plane(axis, index));
            bin.bounds.max[axis] = bin.bounds.max[axis].min(grid.plane(axis, index + 1));
        }
    }
    bins.best_split(grid, references.len(), capacity)
}
