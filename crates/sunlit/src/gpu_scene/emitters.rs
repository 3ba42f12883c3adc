//! A batch's emissive geometries, and the distributions that they are sampled by.

use std::collections::HashMap;
use std::f32::consts::PI;
use std::sync::{Arc, Weak};

use glam::{Affine3A, Mat3A, Vec3};
use sunlit_accel::{BlasId, UNIT_BOUNDS};
use sunlit_lighting::{Cone, EmissionDistribution, EmissionMap, Emitter, MappedEmission};
use sunlit_materials::MaterialTraits;
use sunlit_scene::Bounds;
use sunlit_shaders::layout::{PART_SUBDIVISION_SHIFT, Part};
use sunlit_vulkan_core::{Recorder, Result};

use super::meshes::{BuiltMesh, for_geometry};
use crate::changes::Shape;
use crate::{Texture, TextureSlot};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct DistributionKey {
    mesh: BlasId,
    geometry: usize,
    emission_map: Option<u64>,
    may_emit_evenly: bool,
}

/// Shares distributions between batches, and keeps them while only a material's strength changes.
#[derive(Default)]
pub(super) struct EmissionCache {
    distributions: HashMap<DistributionKey, Arc<EmissionDistribution>>,
    /// By the address of the texture, which the weak reference keeps from being reused.
    maps: HashMap<usize, (Weak<Texture>, EmissionMap)>,
}

impl EmissionCache {
    fn distribution(
        &mut self,
        recorder: &mut Recorder,
        shape: &Shape,
        mesh: &BuiltMesh,
        geometry: usize,
        traits: &MaterialTraits,
    ) -> Result<Arc<EmissionDistribution>> {
        let key = DistributionKey {
            mesh: mesh.blas,
            geometry,
            emission_map: traits.emission_map,
            may_emit_evenly: shape.has_emission,
        };
        if let Some(known) = self.distributions.get(&key) {
            return Ok(known.clone());
        }
        let material = for_geometry(&shape.materials, geometry).get();
        let binding = material.textures.get(&TextureSlot::Emission).filter(|_| traits.emission_map.is_some());
        let texture = binding.map(|binding| {
            let texture = binding.texture.get();
            let entry = self.maps.entry(Arc::as_ptr(&texture).addr());
            let (_, map) = entry.or_insert_with(|| (Arc::downgrade(&texture), EmissionMap::new(&texture)));
            MappedEmission { map, binding }
        });
        let source = &mesh.gpu.source().geometries[geometry];
        let distribution = Arc::new(EmissionDistribution::new(recorder, source, texture, shape.has_emission)?);
        self.distributions.insert(key, distribution.clone());
        Ok(distribution)
    }

    /// Frees what no batch uses any more.
    pub fn trim(&mut self) {
        self.distributions.retain(|_, distribution| Arc::strong_count(distribution) > 1);
        self.maps.retain(|_, (texture, _)| texture.strong_count() > 0);
    }
}

/// An emissive geometry in object space.
pub(super) struct LocalEmitter {
    geometry: u32,
    radiance: f32,
    double_sided: bool,
    /// `None` for a sphere.
    distribution: Option<Arc<EmissionDistribution>>,
}

impl LocalEmitter {
    /// `None` if the geometry gives no light. Without a `mesh`, it is the sphere.
    pub fn new(
        recorder: &mut Recorder,
        cache: &mut EmissionCache,
        shape: &Shape,
        mesh: Option<&BuiltMesh>,
        geometry: usize,
        traits: &MaterialTraits,
    ) -> Result<Option<Self>> {
        if traits.unlit || !(traits.emission > 0.0 || shape.has_emission) {
            return Ok(None);
        }
        let distribution = mesh.map(|mesh| cache.distribution(recorder, shape, mesh, geometry, traits)).transpose()?;
        let has_area = distribution.as_ref().is_none_or(|distribution| !distribution.bounds.is_empty());
        let emitter = Self {
            geometry: geometry as u32,
            radiance: traits.emission,
            double_sided: traits.double_sided,
            distribution,
        };
        Ok(has_area.then_some(emitter))
    }

    /// Tells the geometry's part how it is sampled.
    pub fn link(&self, part: &mut Part) {
        if let Some(distribution) = &self.distribution {
            part.emission_cdf = distribution.cdf.address();
            part.flags |= (distribution.cells_per_edge - 1) << PART_SUBDIVISION_SHIFT;
        }
    }

    /// The instance adds `added_radiance`. One that bends or turns by itself has `loose_bounds`, in object space.
    pub fn placed(
        &self,
        instance: u32,
        transform: Affine3A,
        added_radiance: f32,
        loose_bounds: Option<Bounds>,
    ) -> Emitter {
        let (area, emitting_area, bounds, cone, facing) = match self.distribution.as_deref() {
            Some(own) => (own.area, own.emitting_area, own.bounds, own.cone, own.facing),
            None => (4.0 * PI, 4.0 * PI, UNIT_BOUNDS, Cone::SPHERE, Vec3::ONE.normalize()),
        };
        // Estimates are enough for the intensity, which only steers sampling. A sphere shows a quarter of its area.
        let Mat3A { x_axis: x, y_axis: y, z_axis: z } = transform.matrix3;
        let cofactors = Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y));
        let shown = (0.25 + 0.75 * cone.angle.cos()).max(if self.double_sided { 0.5 } else { 0.25 });
        let intensity =
            (self.radiance * emitting_area + added_radiance * area) * shown * (cofactors.abs() * facing).length();
        Emitter {
            instance,
            geometry: self.geometry,
            bounds: loose_bounds.unwrap_or(bounds).transformed(transform),
            cone: if loose_bounds.is_some() {
                Cone::SPHERE
            } else {
                transform_normals(cone, transform.matrix3, cofactors)
            },
            double_sided: self.double_sided,
            intensity: intensity.clamp(1e-18, 1e24),
        }
    }
}

fn transform_normals(cone: Cone, linear: Mat3A, cofactors: Mat3A) -> Cone {
    let determinant = linear.determinant();
    let Some(axis) = (cofactors * cone.axis * determinant.signum()).try_normalize() else { return Cone::SPHERE };
    // Only an even scale keeps angles, and its determinant is the largest for the lengths of its axes.
    let longest = linear.x_axis.length().max(linear.y_axis.length()).max(linear.z_axis.length());
    let evenness = determinant.abs() / longest.powi(3);
    match cone.angle {
        angle if evenness > 0.999 => Cone { axis, angle: angle + if angle > 0.0 { 2e-3 } else { 0.0 } },
        // A flat emitter stays flat.
        angle if angle < 1e-3 * evenness => Cone { axis, angle: angle / evenness },
        _ => Cone::SPHERE,
    }
}
