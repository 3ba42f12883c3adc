use std::collections::HashSet;
use std::ops::Range;

use glam::{Affine3A, Mat3A, Vec3};
use sunlit_accel::{Accel, BlasId, Opacity, ShapeDesc, UNIT_BOUNDS};
use sunlit_lighting::Emitter;
use sunlit_materials::{Coverage, MaterialTraits};
use sunlit_rasterizer::Draw;
use sunlit_scene::Bounds;
use sunlit_shaders::Features;
use sunlit_shaders::layout::{NONE, Part};
use sunlit_vulkan_core::{Recorder, Result, Table};

use super::meshes::{BuiltMesh, for_geometry};
use crate::changes::Shape;

/// A shape with its materials, shared by all the instances that have both. A posed batch has one instance.
pub(super) struct Batch {
    /// It has at least one material.
    pub shape: Shape,
    pub slots: HashSet<u32>,
    pub features: Features,
    /// Whether its mesh and its textures are on the GPU.
    pub is_loaded: bool,
    /// Whether it replaces something on screen that cannot stand in for it.
    pub is_urgent: bool,
    /// `None` while there is nothing to draw.
    pub drawn: Option<Drawn>,
}

impl Batch {
    pub fn new(shape: Shape) -> Self {
        Self { shape, slots: HashSet::new(), features: Features::NONE, is_loaded: false, is_urgent: false, drawn: None }
    }

    /// Frees what it had drawn.
    pub fn clear(&mut self, parts: &mut Table<Part>, accel: &mut Accel) {
        if let Some(drawn) = self.drawn.take() {
            parts.remove(drawn.parts);
            accel.remove_shape(drawn.shape);
            if let Some(blas) = drawn.posed {
                accel.remove(blas);
            }
        }
    }
}

/// What a batch's instances need once its shape has been built.
pub(super) struct Drawn {
    pub parts: Range<u32>,
    pub shape: u32,
    /// Its own BLAS, if it deforms.
    posed: Option<BlasId>,
    pub is_sphere: bool,
    pub triangles: usize,
    /// With no instances counted yet.
    pub draws: Vec<Draw>,
    pub emitters: Vec<LocalEmitter>,
}

/// An emissive geometry in object space.
pub(super) struct LocalEmitter {
    geometry: u32,
    bounds: Bounds,
    radiance: f32,
    /// Its area as seen from a direction, on average.
    mean_projection: f32,
    facing: Vec3,
}

impl Drawn {
    /// Stores the parts. `materials` has each material's row and traits; without a `mesh`, `blas` is the sphere.
    pub fn new(
        recorder: &mut Recorder,
        table: &mut Table<Part>,
        accel: &mut Accel,
        shape: &Shape,
        (mesh, blas): (Option<&BuiltMesh>, BlasId),
        materials: &[(u32, MaterialTraits)],
    ) -> Result<Self> {
        let (posed, mut parts) = match mesh {
            Some(mesh) if shape.poser.is_some() => {
                let (blas, parts) = accel.add_posed(recorder, mesh.gpu.clone(), &mesh.opaque)?;
                (Some(blas), parts)
            }
            Some(mesh) => (None, mesh.gpu.parts().to_vec()),
            None => (None, vec![Part::default()]),
        };
        let traits: Vec<MaterialTraits> =
            (0..parts.len()).map(|geometry| for_geometry(materials, geometry).1).collect();
        let bounds_of =
            |geometry: usize| mesh.map_or(UNIT_BOUNDS, |mesh| mesh.gpu.source().geometries[geometry].bounds());

        let mut emitters = Vec::new();
        for (geometry, (part, traits)) in parts.iter_mut().zip(&traits).enumerate() {
            (part.material, part.emitter) = (for_geometry(materials, geometry).0, NONE);
            let Some(radiance) = traits.sampled_emission.filter(|&radiance| radiance > 0.0 || shape.has_emission)
            else {
                continue;
            };
            let (area, facing) = match mesh {
                None => (4.0 * std::f32::consts::PI, Vec3::ONE.normalize()),
                Some(mesh) => {
                    let measured = mesh.gpu.emitter_area(recorder, geometry)?;
                    part.area_cdf = measured.cdf.address();
                    (measured.area, measured.facing)
                }
            };
            if area > 0.0 {
                part.emitter = emitters.len() as u32;
                // Averaged over all directions, one side of a surface shows a quarter of its area.
                let mean_projection = area * if traits.double_sided { 0.5 } else { 0.25 };
                emitters.push(LocalEmitter {
                    geometry: geometry as u32,
                    bounds: bounds_of(geometry),
                    radiance,
                    mean_projection,
                    facing,
                });
            }
        }

        let run = table.insert(&parts);
        let rasterized = (0..parts.len())
            .filter(|_| shape.seen_by.camera)
            .filter(|&geometry| parts[geometry].triangle_count > 0 && traits[geometry].coverage != Coverage::Layer);
        let draws = rasterized.map(|geometry| Draw {
            part: run.start + geometry as u32,
            triangles: parts[geometry].triangle_count,
            bounds: bounds_of(geometry),
            instances: 0,
            is_masked: traits[geometry].coverage == Coverage::Masked,
            double_sided: traits[geometry].double_sided,
        });
        let desc = ShapeDesc {
            blas: posed.unwrap_or(blas),
            bounds: (0..parts.len()).map(bounds_of).fold(Bounds::EMPTY, Bounds::union),
            part_count: parts.len() as u32,
            opacity: opacity(&traits, mesh.map_or(&[false], |mesh| &mesh.opaque)),
            is_sphere: mesh.is_none(),
            escapes_raster: mesh.is_none() || traits.iter().any(|traits| traits.coverage == Coverage::Layer),
            layers: shape.layers,
            seen_by: shape.seen_by,
        };
        Ok(Self {
            draws: draws.collect(),
            parts: run,
            shape: accel.add_shape(&desc),
            posed,
            is_sphere: mesh.is_none(),
            triangles: parts.iter().map(|part| part.triangle_count as usize).sum(),
            emitters,
        })
    }
}

/// Testing a geometry that is opaque only costs time, but skipping the test of one that is not would be wrong.
fn opacity(traits: &[MaterialTraits], built_opaque: &[bool]) -> Opacity {
    let is_opaque = |traits: &MaterialTraits| traits.coverage == Coverage::Opaque;
    if traits.iter().all(is_opaque) {
        Opacity::All
    } else if traits.iter().zip(built_opaque).all(|(traits, &built_opaque)| is_opaque(traits) || !built_opaque) {
        Opacity::AsBuilt
    } else {
        Opacity::None
    }
}

impl LocalEmitter {
    /// `added_radiance` is the radiance that the instance adds.
    pub fn placed(&self, instance: u32, transform: Affine3A, added_radiance: f32) -> Emitter {
        let Mat3A { x_axis: x, y_axis: y, z_axis: z } = transform.matrix3;
        // An estimate is enough: it only steers sampling.
        let stretch = (Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y)).abs() * self.facing).length();
        let intensity = ((self.radiance + added_radiance) * self.mean_projection * stretch).clamp(1e-18, 1e24);
        Emitter { instance, geometry: self.geometry, bounds: self.bounds.transformed(transform), intensity }
    }
}
