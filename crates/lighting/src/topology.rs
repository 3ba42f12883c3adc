//! Which lights share a node of the light BVH. A topology is valid for any lights of its number, so it can be reused.

use sunlit_scene::Bounds;

use crate::bvh::LightBounds;

const BINS: usize = 8;
/// Below this depth, nodes are split in the middle. Each level uses up some of a sample's 24 random bits.
const MAX_SAOH_DEPTH: u32 = 16;

#[derive(Default)]
pub(crate) struct Topology {
    /// The lights, from the first leaf to the last.
    pub order: Vec<u32>,
    /// For each inner node in depth-first order, the leaves under its left child.
    pub left_counts: Vec<u32>,
}

impl Topology {
    /// By the surface area orientation heuristic (SAOH).
    pub fn good(lights: &[LightBounds]) -> Self {
        Self::new(lights, MAX_SAOH_DEPTH)
    }

    /// By medians.
    pub fn quick(lights: &[LightBounds]) -> Self {
        Self::new(lights, 0)
    }

    fn new(lights: &[LightBounds], saoh_levels: u32) -> Self {
        let (mut order, mut left_counts): (Vec<u32>, _) = ((0..lights.len() as u32).collect(), Vec::new());
        let mut waiting = vec![(order.as_mut_slice(), saoh_levels)];
        while let Some((members, saoh_levels)) = waiting.pop() {
            if members.len() > 1 {
                let middle = split(lights, members, saoh_levels > 0);
                left_counts.push(middle as u32);
                let (left, right) = members.split_at_mut(middle);
                waiting.extend([right, left].map(|side| (side, saoh_levels.saturating_sub(1))));
            }
        }
        Self { order, left_counts }
    }
}

/// Reorders `members` along their longest axis, and returns how many go to the left child.
fn split(lights: &[LightBounds], members: &mut [u32], uses_saoh: bool) -> usize {
    let own = members.iter().map(|&member| &lights[member as usize]);
    let centers = Bounds::around(own.clone().map(|light| light.bounds.center()));
    let axis = (centers.max - centers.min).max_position();
    let scale = 1.0 / (centers.max[axis] - centers.min[axis]);
    let place = |light: &LightBounds| (light.bounds.center()[axis] - centers.min[axis]) * scale;
    let cheapest = if uses_saoh && members.len() > 2 { cheapest_split(own, place) } else { None };
    let count = cheapest.unwrap_or(members.len() / 2);
    let place_of = |member: &u32| place(&lights[*member as usize]);
    members.select_nth_unstable_by(count, |first, second| place_of(first).total_cmp(&place_of(second)));
    count
}

/// `place` runs from 0 to 1 along the axis. `None` if all the lights fall in one bin.
fn cheapest_split<'a>(
    lights: impl Iterator<Item = &'a LightBounds>,
    place: impl Fn(&LightBounds) -> f32,
) -> Option<usize> {
    let merge = |sum: Option<LightBounds>, light: LightBounds| Some(sum.map_or(light, |sum| sum.union(light)));
    let (mut bins, mut counts) = ([None; BINS], [0; BINS]);
    for light in lights {
        let bin = ((place(light) * BINS as f32) as usize).min(BINS - 1);
        bins[bin] = merge(bins[bin], *light);
        counts[bin] += 1;
    }
    let (mut right, mut right_costs) = (None, [None; BINS]);
    for bin in (1..BINS).rev() {
        right = bins[bin].map_or(right, |light| merge(right, light));
        right_costs[bin - 1] = right.as_ref().map(LightBounds::cost);
    }
    let (mut left, mut count, mut best) = (None, 0, None);
    for bin in 0..BINS {
        let (Some(light), Some(right_cost)) = (bins[bin], right_costs[bin]) else { continue };
        left = merge(left, light);
        count += counts[bin];
        let cost = left?.cost() + right_cost;
        if best.is_none_or(|(least, _)| cost < least) {
            best = Some((cost, count));
        }
    }
    best.map(|(_, count)| count)
}
