use sunlit_scene::Bounds;
use sunlit_shaders::layout::{self, Lamp, LightNode, NONE};
use sunlit_vulkan_core::{Buffer, Recorder, Result};

use crate::bvh::{Leaf, LightBvh};
use crate::{GpuEnvironment, PlacedLight};

/// `raster` and `reflect` cast a shadow ray to each light, so only this many emitters light the scene there.
const MAX_DIRECT_EMITTERS: usize = 16;

/// An emissive geometry of an instance.
#[derive(Clone, Copy, Debug)]
pub struct Emitter {
    /// The instance's slot.
    pub instance: u32,
    /// The geometry's index in the mesh.
    pub geometry: u32,
    /// In world space.
    pub bounds: Bounds,
    /// The mean over all directions, in candela.
    pub intensity: f32,
}

/// Every light of a scene, ready for sampling.
pub struct GpuLights {
    constants: layout::Lights,
    _buffers: [Buffer; 4],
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
        let bvh =
            LightBvh::new(lamp_leaves.chain(emitters.iter().enumerate().map(emitter_leaf)).collect(), emitters.len());

        let distant: Vec<f32> = suns.iter().map(PlacedLight::brightness).chain([environment.illuminance()]).collect();
        let (bvh_probability, distant_probabilities) = probabilities(!bvh.nodes.is_empty(), &distant);
        let mut lamps: Vec<Lamp> = suns.iter().chain(&local).map(PlacedLight::encode).collect();
        lamps
            .iter_mut()
            .zip(&distant_probabilities[..suns.len()])
            .for_each(|(sun, &probability)| sun.probability = probability);

        let mut brightest = bvh.emitter_nodes.clone();
        brightest.sort_by(|&first, &second| {
            bvh.nodes[second as usize].intensity.total_cmp(&bvh.nodes[first as usize].intensity)
        });
        brightest.truncate(MAX_DIRECT_EMITTERS);

        let buffers = [
            recorder.upload("lamps", &lamps)?,
            recorder.upload("light tree", &bvh.nodes)?,
            recorder.upload("emitters' nodes", &bvh.emitter_nodes)?,
            recorder.upload("brightest emitters", &brightest)?,
        ];
        let constants = layout::Lights {
            lamps: buffers[0].address(),
            nodes: buffers[1].address(),
            emitter_nodes: buffers[2].address(),
            brightest_emitters: buffers[3].address(),
            sun_count: suns.len() as u32,
            lamp_count: lamps.len() as u32,
            node_count: bvh.nodes.len() as u32,
            brightest_count: brightest.len() as u32,
            environment_probability: distant_probabilities[suns.len()],
            bvh_probability,
            has_sized_lamps: local.iter().any(|lamp| lamp.light.size > 0.0).into(),
            padding: 0,
        };
        Ok(Self { constants, _buffers: buffers })
    }

    /// What shaders need.
    pub fn constants(&self) -> layout::Lights {
        self.constants
    }
}

fn lamp_leaf(index: u32, lamp: &PlacedLight) -> Leaf {
    let (center, radius) = (lamp.position, lamp.light.size);
    let node = LightNode { center, radius, intensity: lamp.brightness(), instance: NONE, index, ..Default::default() };
    Leaf { node, bounds: Bounds { min: center - radius, max: center + radius }, emitter: None }
}

fn emitter_leaf((place, emitter): (usize, &Emitter)) -> Leaf {
    let Emitter { instance, geometry: index, bounds, intensity } = *emitter;
    let node = LightNode {
        center: bounds.center(),
        radius: bounds.radius(),
        intensity,
        instance,
        index,
        ..Default::default()
    };
    Leaf { node, bounds, emitter: Some(place) }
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
