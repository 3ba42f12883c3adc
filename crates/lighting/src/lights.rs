use std::f32::consts::FRAC_PI_2;

use sunlit_scene::Bounds;
use sunlit_shaders::layout::{self, Lamp, LightNode};
use sunlit_vulkan_core::{Buffer, Recorder, Result};

use crate::bvh::{Leaf, LightBounds, LightBvh, Source};
use crate::{Cone, GpuEnvironment, PlacedLight};

/// An emissive geometry of an instance.
#[derive(Clone, Copy, Debug)]
pub struct Emitter {
    /// The instance's slot.
    pub instance: u32,
    /// The geometry's index in the mesh.
    pub geometry: u32,
    /// In world space.
    pub bounds: Bounds,
    /// Around its normals, in world space.
    pub cone: Cone,
    /// Whether its back emits too.
    pub double_sided: bool,
    /// About its peak, in candela.
    pub intensity: f32,
}

/// Every light of a scene, ready for sampling.
pub struct GpuLights {
    constants: layout::Lights,
    _buffers: [Buffer; 3],
}

impl GpuLights {
    /// Builds the lists and records their upload. `lights` must be valid.
    pub fn new(
        recorder: &mut Recorder,
        lights: impl Iterator<Item = PlacedLight>,
        emitters: &[Emitter],
        environment: &GpuEnvironment,
    ) -> Result<Self> {
        let shining = lights.chain(environment.sun()).filter(|light| light.brightness() > 0.0);
        let (suns, local): (Vec<PlacedLight>, Vec<PlacedLight>) = shining.partition(PlacedLight::is_sun);
        let lamp_leaves = (suns.len() as u32..).zip(&local).map(|(index, lamp)| lamp_leaf(index, lamp));
        let bvh = LightBvh::new(lamp_leaves.collect(), emitters.iter().enumerate().map(emitter_leaf).collect());

        let distant: Vec<f32> = suns.iter().map(PlacedLight::brightness).chain([environment.illuminance()]).collect();
        let (bvh_probability, distant_probabilities) = probabilities(!bvh.nodes.is_empty(), &distant);
        let mut lamps: Vec<Lamp> = suns.iter().chain(&local).map(PlacedLight::encode).collect();
        for (sun, &probability) in lamps.iter_mut().zip(&distant_probabilities[..suns.len()]) {
            sun.probability = probability;
        }

        let buffers = [
            recorder.upload("lamps", &lamps)?,
            // A shader compiler may read the children of a root that has none, ahead of its branch.
            recorder.upload("light BVH", &[&bvh.nodes[..], &[LightNode::default(); 2]].concat())?,
            recorder.upload("emitters' nodes", &bvh.emitter_nodes)?,
        ];
        let constants = layout::Lights {
            lamps: buffers[0].address(),
            nodes: buffers[1].address(),
            emitter_nodes: buffers[2].address(),
            sun_count: suns.len() as u32,
            lamp_count: lamps.len() as u32,
            node_count: bvh.nodes.len() as u32,
            emitter_count: emitters.len() as u32,
            emitter_root: bvh.emitter_root,
            environment_probability: distant_probabilities[suns.len()],
            bvh_probability,
            has_sized_lamps: local.iter().any(|lamp| lamp.light.size > 0.0).into(),
        };
        Ok(Self { constants, _buffers: buffers })
    }

    /// What shaders need.
    pub fn constants(&self) -> layout::Lights {
        self.constants
    }
}

fn lamp_leaf(index: u32, lamp: &PlacedLight) -> Leaf {
    Leaf { light: lamp.bounds(), source: Source::Lamp { index, radius: lamp.light.size } }
}

fn emitter_leaf((index, emitter): (usize, &Emitter)) -> Leaf {
    let Emitter { instance, geometry, bounds, cone, double_sided, intensity } = *emitter;
    let light =
        LightBounds { bounds, cone, falloff: FRAC_PI_2, intensity, range: f32::INFINITY, is_two_sided: double_sided };
    Leaf { light, source: Source::Emitter { index, instance, geometry } }
}

/// The probability of sampling the BVH, and each distant light. Walls decide which kind matters, so the two share evenly.
/// A dim distant light keeps a small probability, because it is all there is in a bright one's shadow.
fn probabilities(has_bvh: bool, illuminances: &[f32]) -> (f32, Vec<f32>) {
    let min = 0.02 * illuminances.iter().copied().fold(0.0, f32::max);
    let weights: Vec<f32> = illuminances.iter().map(|&lux| if lux > 0.0 { lux.max(min) } else { 0.0 }).collect();
    let total: f32 = weights.iter().sum();
    let bvh = match (has_bvh, total > 0.0) {
        (false, _) => 0.0,
        (true, true) => 0.5,
        (true, false) => 1.0,
    };
    (bvh, weights.iter().map(|weight| (1.0 - bvh) * weight / total.max(f32::MIN_POSITIVE)).collect())
}
