//! The light BVH of Conty Estevez and Kulla 2018, split by their surface area orientation heuristic (SAOH).

use std::f32::consts::{FRAC_PI_2, PI};

use sunlit_scene::Bounds;
use sunlit_shaders::layout::{LightNode, NONE};

use crate::Cone;

const BINS: usize = 8;
/// Below this depth, nodes are split in the middle. Each level uses up some of a sample's 24 random bits.
const MAX_SAOH_DEPTH: u32 = 16;

/// Where some lights are, and where they shine.
#[derive(Clone, Copy)]
pub(crate) struct LightBounds {
    pub bounds: Bounds,
    /// Around their axes or normals.
    pub cone: Cone,
    /// How far any of them shines beyond its own axis. At most π/2.
    pub falloff: f32,
    /// The sum of their peaks, in candela.
    pub intensity: f32,
    pub range: f32,
    pub is_two_sided: bool,
}

impl LightBounds {
    fn union(self, other: Self) -> Self {
        Self {
            bounds: self.bounds.union(other.bounds),
            cone: self.cone.union(other.cone),
            falloff: self.falloff.max(other.falloff),
            intensity: self.intensity + other.intensity,
            range: self.range.max(other.range),
            is_two_sided: self.is_two_sided || other.is_two_sided,
        }
    }

    /// The paper's product of energy, extent and orientation. The squared diagonal stands for the surface area, which
    /// would be 0 for a row of lamps.
    fn cost(&self) -> f64 {
        let spread = self.cone.angle;
        let solid_angle = if spread >= PI {
            4.0 * PI
        } else {
            let outer = (spread + self.falloff).min(PI);
            let (sine, cosine) = spread.sin_cos();
            2.0 * PI * (1.0 - cosine)
                + FRAC_PI_2 * (2.0 * (outer - spread) * sine - (spread - 2.0 * outer).cos() + cosine)
        };
        f64::from(self.intensity) * f64::from(self.bounds.radius()).powi(2) * f64::from(solid_angle)
    }

    fn encode(&self) -> LightNode {
        LightNode {
            center: self.bounds.center(),
            radius: self.bounds.radius(),
            axis: self.cone.axis,
            cos_spread: if self.cone.angle >= PI { -1.0 } else { self.cone.angle.cos() },
            intensity: self.intensity,
            cos_falloff: self.falloff.cos(),
            inverse_range: 1.0 / self.range,
            is_two_sided: self.is_two_sided.into(),
            ..LightNode::default()
        }
    }
}

/// What a leaf stands for.
#[derive(Clone, Copy)]
pub(crate) enum Source {
    Lamp { index: u32, radius: f32 },
    Emitter { index: usize, instance: u32, geometry: u32 },
}

pub(crate) struct Leaf {
    pub light: LightBounds,
    pub source: Source,
}

/// The nodes that `light/bvh.glsl` traverses. Lamps and emitters have a subtree each, so that either can be sampled alone.
#[derive(Default)]
pub(crate) struct LightBvh {
    pub nodes: Vec<LightNode>,
    /// The leaf of each emitter.
    pub emitter_nodes: Vec<u32>,
    /// The number of nodes, if there is no emitter.
    pub emitter_root: u32,
}

impl LightBvh {
    pub fn new(mut lamps: Vec<Leaf>, mut emitters: Vec<Leaf>) -> Self {
        let mut bvh = Self { emitter_nodes: vec![0; emitters.len()], ..Self::default() };
        let has_both = !lamps.is_empty() && !emitters.is_empty();
        if has_both {
            bvh.nodes.push(LightNode::default());
        }
        let of_lamps = (!lamps.is_empty()).then(|| bvh.add(&mut lamps, 0, 0));
        bvh.emitter_root = bvh.nodes.len() as u32;
        let of_emitters = (!emitters.is_empty()).then(|| bvh.add(&mut emitters, 0, 0));
        if let (Some(of_lamps), Some(of_emitters)) = (of_lamps, of_emitters) {
            bvh.nodes[0] = LightNode { next: bvh.nodes.len() as u32, ..of_lamps.union(of_emitters).encode() };
        }
        bvh
    }

    /// Appends the subtree of `leaves`, in depth-first order.
    fn add(&mut self, leaves: &mut [Leaf], parent: u32, depth: u32) -> LightBounds {
        let own = self.nodes.len() as u32;
        if let [leaf] = leaves {
            let node = LightNode { parent, next: own + 1, ..leaf.light.encode() };
            self.nodes.push(match leaf.source {
                Source::Lamp { index, radius } => LightNode { radius, instance: NONE, index, ..node },
                Source::Emitter { index, instance, geometry } => {
                    self.emitter_nodes[index] = own;
                    LightNode { instance, index: geometry, ..node }
                }
            });
            return leaf.light;
        }
        self.nodes.push(LightNode::default());
        let middle = split(leaves, depth);
        let (left, right) = leaves.split_at_mut(middle);
        let light = self.add(left, own, depth + 1).union(self.add(right, own, depth + 1));
        self.nodes[own as usize] = LightNode { parent, next: self.nodes.len() as u32, ..light.encode() };
        light
    }
}

/// Reorders `leaves` along their longest axis, and returns how many go to the left child.
fn split(leaves: &mut [Leaf], depth: u32) -> usize {
    let centers = Bounds::around(leaves.iter().map(|leaf| leaf.light.bounds.center()));
    let axis = (centers.max - centers.min).max_position();
    let place =
        |leaf: &Leaf| (leaf.light.bounds.center()[axis] - centers.min[axis]) / (centers.max[axis] - centers.min[axis]);
    let is_worth_it = leaves.len() > 2 && depth < MAX_SAOH_DEPTH;
    let count = is_worth_it.then(|| cheapest_split(leaves, place)).flatten().unwrap_or(leaves.len() / 2);
    leaves.select_nth_unstable_by(count, |first, second| place(first).total_cmp(&place(second)));
    count
}

/// `place` runs from 0 to 1 along the axis. `None` if all the leaves fall in one bin.
fn cheapest_split(leaves: &[Leaf], place: impl Fn(&Leaf) -> f32) -> Option<usize> {
    let merge = |sum: Option<LightBounds>, light: LightBounds| Some(sum.map_or(light, |sum| sum.union(light)));
    let (mut bins, mut counts) = ([None; BINS], [0; BINS]);
    for leaf in leaves {
        let bin = ((place(leaf) * BINS as f32) as usize).min(BINS - 1);
        bins[bin] = merge(bins[bin], leaf.light);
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
