//! The light BVH of Conty Estevez and Kulla 2018.

use std::f32::consts::{FRAC_PI_2, PI};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::sync::{Arc, Mutex};

use sunlit_scene::{Bounds, background};
use sunlit_shaders::layout::{LightNode, NONE};

use crate::Cone;
use crate::topology::Topology;

/// A streaming frame finds a good topology for up to this many lights itself.
const MAX_PROMPT_LIGHTS: usize = 256;

/// Where some lights are, and where they shine.
#[derive(Clone, Copy)]
pub(crate) struct LightBounds {
    pub bounds: Bounds,
    /// Around their axes or normals.
    pub cone: Cone,
    /// How far any of them shines beyond its own axis. At most π/2.
    pub falloff: f32,
    /// The sum of their peaks, in candela. That of a narrow beam is spread over the wider cone of its group.
    pub intensity: f32,
    pub range: f32,
    pub is_two_sided: bool,
    /// The sum of their hashes, under which shaders keep what they learn of them, wherever the node moves to.
    pub key: u32,
}

impl LightBounds {
    pub fn key_of(id: impl Hash) -> u32 {
        BuildHasherDefault::<DefaultHasher>::default().hash_one(id) as u32
    }

    pub fn union(self, other: Self) -> Self {
        let both = Self {
            bounds: self.bounds.union(other.bounds),
            cone: self.cone.union(other.cone),
            falloff: self.falloff.max(other.falloff),
            intensity: 0.0,
            range: self.range.max(other.range),
            is_two_sided: self.is_two_sided || other.is_two_sided,
            key: self.key.wrapping_add(other.key),
        };
        // With its peak, a flashlight would take nearly all samples from other lights, even outside its beam.
        let diluted = |part: Self| part.intensity * (part.coverage() / both.coverage()).min(1.0);
        Self { intensity: diluted(self) + diluted(other), ..both }
    }

    /// The fraction of a hemisphere that they shine into, up to 1.
    fn coverage(&self) -> f32 {
        let angle = self.cone.angle + self.falloff;
        if angle >= FRAC_PI_2 { 1.0 } else { (2.0 * (0.5 * angle).sin().powi(2)).max(1e-6) }
    }

    /// The paper's product of energy, extent and orientation. The squared diagonal stands for the surface area, which
    /// would be 0 for a row of lamps.
    pub fn cost(&self) -> f64 {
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
            key: self.key,
            ..LightNode::default()
        }
    }
}

/// What a leaf stands for.
#[derive(Clone, Copy)]
pub(crate) enum Source {
    /// Its index is its place in the list.
    Lamp {
        radius: f32,
    },
    Emitter {
        instance: u32,
        geometry: u32,
    },
}

/// The subtree of all lamps, or of all emitters. Its nodes are numbered from its own root.
#[derive(Default)]
pub(crate) struct Subtree {
    lights: Arc<[LightBounds]>,
    sources: Vec<Source>,
    topology: Topology,
    /// Whether the topology was made in haste, or for the lights as they were before.
    is_rough: bool,
    /// Where a better one will arrive.
    coming: Option<Arc<Mutex<Option<Topology>>>>,
    has_changed_since_start: bool,
    nodes: Vec<LightNode>,
    /// The leaf of each light.
    leaves: Vec<u32>,
    whole: Option<LightBounds>,
}

impl Subtree {
    /// Takes any `new` lights, and returns whether the nodes have changed. Unless it `waits`, many lights only refit
    /// the nodes, and get a better topology on a later call.
    pub fn update(&mut self, new: Option<Vec<(LightBounds, Source)>>, waits: bool) -> bool {
        let mut must_fit = new.is_some();
        if let Some(new) = new {
            self.lights = new.iter().map(|(light, _)| *light).collect();
            self.sources = new.iter().map(|(_, source)| *source).collect();
            self.is_rough = true;
            self.has_changed_since_start = true;
        }
        if self.is_rough && (waits || self.lights.len() <= MAX_PROMPT_LIGHTS) {
            (self.topology, self.is_rough, self.coming) = (Topology::good(&self.lights), false, None);
            must_fit = true;
        } else if self.is_rough {
            must_fit |= self.improve_in_background();
        }
        if must_fit {
            self.fit();
        }
        must_fit
    }

    /// Returns whether a better topology has arrived.
    fn improve_in_background(&mut self) -> bool {
        let arrived = self.coming.as_ref().and_then(|coming| coming.try_lock().ok()?.take());
        let has_arrived = arrived.is_some();
        if let Some(topology) = arrived {
            (self.is_rough, self.coming) = (self.has_changed_since_start, None);
            if topology.order.len() == self.lights.len() {
                self.topology = topology;
            }
        }
        if self.topology.order.len() != self.lights.len() {
            self.topology = Topology::quick(&self.lights);
        }
        if self.is_rough && self.coming.is_none() {
            let (lights, result) = (self.lights.clone(), self.coming.insert(Arc::default()).clone());
            self.has_changed_since_start = false;
            background::spawn_urgent(move || {
                let topology = Topology::good(&lights);
                if let Ok(mut result) = result.lock() {
                    *result = Some(topology);
                }
            });
        }
        has_arrived
    }

    fn fit(&mut self) {
        self.nodes.clear();
        self.leaves.resize(self.lights.len(), 0);
        self.whole = (!self.lights.is_empty()).then(|| self.append(0, self.lights.len()));
    }

    /// Appends the nodes over `count` leaves from the `first` on, in depth-first order.
    fn append(&mut self, first: usize, count: usize) -> LightBounds {
        let own = self.nodes.len();
        if count == 1 {
            let index = self.topology.order[first];
            let light = self.lights[index as usize];
            let node = LightNode { next: own as u32 + 1, ..light.encode() };
            self.leaves[index as usize] = own as u32;
            self.nodes.push(match self.sources[index as usize] {
                Source::Lamp { radius } => LightNode { radius, instance: NONE, index, ..node },
                Source::Emitter { instance, geometry } => LightNode { instance, index: geometry, ..node },
            });
            return light;
        }
        // Of the nodes so far, `first` are leaves.
        let left_count = self.topology.left_counts[own - first] as usize;
        self.nodes.push(LightNode::default());
        let left = self.append(first, left_count);
        let light = left.union(self.append(first + left_count, count - left_count));
        self.nodes[own] = LightNode { next: self.nodes.len() as u32, ..light.encode() };
        light
    }
}

/// The nodes that `light/bvh.glsl` traverses. Lamps and emitters have a subtree each, so that either can be sampled alone.
pub(crate) struct LightBvh {
    pub nodes: Vec<LightNode>,
    /// The leaf of each emitter.
    pub emitter_nodes: Vec<u32>,
    /// The number of nodes, if there is no emitter.
    pub emitter_root: u32,
}

impl LightBvh {
    /// The lamps come after `sun_count` suns in their list.
    pub fn new(lamps: &Subtree, emitters: &Subtree, sun_count: u32) -> Self {
        let mut nodes = Vec::with_capacity(lamps.nodes.len() + emitters.nodes.len() + 3);
        if let (Some(of_lamps), Some(of_emitters)) = (lamps.whole, emitters.whole) {
            let next = (1 + lamps.nodes.len() + emitters.nodes.len()) as u32;
            nodes.push(LightNode { next, ..of_lamps.union(of_emitters).encode() });
        }
        let mut append = |subtree: &Subtree| {
            let root = nodes.len() as u32;
            nodes.extend(subtree.nodes.iter().map(|node| LightNode {
                next: root + node.next,
                index: if node.instance == NONE { sun_count + node.index } else { node.index },
                ..*node
            }));
            root
        };
        append(lamps);
        let emitter_root = append(emitters);
        Self { nodes, emitter_nodes: emitters.leaves.iter().map(|leaf| emitter_root + leaf).collect(), emitter_root }
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;

    fn lamps(count: u32, phase: f32) -> Option<Vec<(LightBounds, Source)>> {
        let lamp = |index: u32| {
            let bounds = Bounds::around([Vec3::new(1.3, 2.9, 7.7).map(|rate| (rate * index as f32 + phase).sin())]);
            let (cone, range) = (Cone::SPHERE, f32::INFINITY);
            let light = LightBounds {
                bounds,
                cone,
                falloff: FRAC_PI_2,
                intensity: 1.0,
                range,
                is_two_sided: false,
                key: index,
            };
            (light, Source::Lamp { radius: 0.0 })
        };
        Some((0..count).map(lamp).collect())
    }

    #[test]
    fn a_narrow_beam_counts_by_its_flux_in_a_wide_group() {
        let bulb = lamps(1, 0.0).unwrap()[0].0;
        let beam = LightBounds { cone: Cone { axis: Vec3::X, angle: 0.05 }, falloff: 0.05, intensity: 1000.0, ..bulb };
        assert!((beam.union(bulb).intensity - 6.0).abs() < 0.01);
        assert!((beam.union(beam).intensity - 2000.0).abs() < 50.0);
    }

    #[test]
    fn a_streaming_subtree_is_right_at_once_and_settles_on_the_good_topology() {
        let mut subtree = Subtree::default();
        for (count, phase) in [(900, 0.0), (900, 1.0), (901, 2.0), (901, 3.0)] {
            assert!(subtree.update(lamps(count, phase), false));
            assert_eq!(subtree.nodes[0].intensity, count as f32);
            for (&leaf, (light, _)) in subtree.leaves.iter().zip(lamps(count, phase).unwrap()) {
                assert_eq!(subtree.nodes[leaf as usize].center, light.bounds.center());
            }
        }
        while subtree.is_rough {
            subtree.update(None, false);
        }
        let mut waited = Subtree::default();
        waited.update(lamps(901, 3.0), true);
        assert_eq!(subtree.leaves, waited.leaves);
    }
}
