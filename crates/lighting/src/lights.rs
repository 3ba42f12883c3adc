use std::f32::consts::FRAC_PI_2;

use sunlit_scene::Bounds;
use sunlit_shaders::layout::{self, Lamp, LightNode};
use sunlit_vulkan_core::{Buffer, Recorder, Result};

use crate::bvh::{LightBounds, LightBvh, Source, Subtree};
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

/// What has changed since the last update.
#[derive(Clone, Copy, Default)]
pub struct LightChanges<'a> {
    /// A directional light, or the environment.
    pub distant: bool,
    /// A point or a spot light.
    pub lamps: bool,
    /// All the emitters, if any has changed.
    pub emitters: Option<&'a [Emitter]>,
}

/// Every light of a scene, ready for sampling.
#[derive(Default)]
pub struct GpuLights {
    constants: layout::Lights,
    of_lamps: Subtree,
    of_emitters: Subtree,
    lamp_list: Option<Buffer>,
    bvh: Option<[Buffer; 2]>,
}

impl GpuLights {
    /// Records the upload of what has changed. `lights` must be valid. Unless it `waits`, a large BVH is only refitted.
    pub fn update(
        &mut self,
        recorder: &mut Recorder,
        lights: impl Iterator<Item = PlacedLight>,
        environment: &GpuEnvironment,
        changes: LightChanges<'_>,
        waits: bool,
    ) -> Result<()> {
        let old_sun_count = self.constants.sun_count;
        let has_changed_emitters =
            self.of_emitters.update(changes.emitters.map(|all| all.iter().map(emitter_leaf).collect()), waits);
        if let Some(emitters) = changes.emitters {
            self.constants.emitter_count = emitters.len() as u32;
        }
        let mut lamp_leaves = None;
        if changes.distant || changes.lamps || changes.emitters.is_some() {
            let local = self.list_lamps(recorder, lights, environment)?;
            lamp_leaves = changes.lamps.then(|| local.iter().map(lamp_leaf).collect());
        }
        let has_changed_lamps = self.of_lamps.update(lamp_leaves, waits);
        if has_changed_emitters || has_changed_lamps || self.constants.sun_count != old_sun_count || self.bvh.is_none()
        {
            self.upload_bvh(recorder)?;
        }
        Ok(())
    }

    /// Returns the point and spot lights.
    fn list_lamps(
        &mut self,
        recorder: &mut Recorder,
        lights: impl Iterator<Item = PlacedLight>,
        environment: &GpuEnvironment,
    ) -> Result<Vec<PlacedLight>> {
        let shining = lights.chain(environment.lights()).filter(|light| light.brightness() > 0.0);
        let (suns, local): (Vec<PlacedLight>, Vec<PlacedLight>) = shining.partition(PlacedLight::is_sun);
        let distant: Vec<f32> = suns.iter().map(PlacedLight::brightness).chain([environment.illuminance()]).collect();
        let has_bvh = !local.is_empty() || self.constants.emitter_count > 0;
        let (bvh_probability, distant_probabilities) = probabilities(has_bvh, &distant);
        let mut lamps: Vec<Lamp> = suns.iter().chain(&local).map(PlacedLight::encode).collect();
        for (sun, &probability) in lamps.iter_mut().zip(&distant_probabilities[..suns.len()]) {
            sun.probability = probability;
        }
        self.constants = layout::Lights {
            lamps: self.lamp_list.insert(recorder.upload("lamps", &lamps)?).address(),
            sun_count: suns.len() as u32,
            lamp_count: lamps.len() as u32,
            environment_probability: distant_probabilities[suns.len()],
            bvh_probability,
            has_sized_lamps: local.iter().any(|lamp| lamp.light.size > 0.0).into(),
            ..self.constants
        };
        Ok(local)
    }

    fn upload_bvh(&mut self, recorder: &mut Recorder) -> Result<()> {
        let LightBvh { mut nodes, emitter_nodes, emitter_root } =
            LightBvh::new(&self.of_lamps, &self.of_emitters, self.constants.sun_count);
        let node_count = nodes.len() as u32;
        // A shader compiler may read the children of a root that has none, ahead of its branch.
        nodes.extend([LightNode::default(); 2]);
        let buffers = [recorder.upload("light BVH", &nodes)?, recorder.upload("emitters' nodes", &emitter_nodes)?];
        let [nodes, emitter_nodes] = self.bvh.insert(buffers).each_ref().map(Buffer::address);
        self.constants = layout::Lights { nodes, emitter_nodes, node_count, emitter_root, ..self.constants };
        Ok(())
    }

    /// What shaders need.
    pub fn constants(&self) -> layout::Lights {
        self.constants
    }
}

fn lamp_leaf(lamp: &PlacedLight) -> (LightBounds, Source) {
    (lamp.bounds(), Source::Lamp { radius: lamp.radius() })
}

fn emitter_leaf(emitter: &Emitter) -> (LightBounds, Source) {
    let Emitter { instance, geometry, bounds, cone, double_sided, intensity } = *emitter;
    let key = LightBounds::key_of([instance, geometry]);
    let light = LightBounds {
        bounds,
        cone,
        falloff: FRAC_PI_2,
        intensity,
        range: f32::INFINITY,
        is_two_sided: double_sided,
        key,
    };
    (light, Source::Emitter { instance, geometry })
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
