use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use glam::Affine3A;
use sunlit_accel::{Accel, BlasId, Displacement, GpuMesh, Opacity, ShapeDesc, UNIT_BOUNDS, VertexFunction};
use sunlit_materials::{Coverage, MaterialTraits};
use sunlit_rasterizer::Draw;
use sunlit_scene::{Bounds, Layers, SeenBy};
use sunlit_shaders::Features;
use sunlit_shaders::layout::{Clock, NONE, PART_FACETED, Part};
use sunlit_vulkan_core::{Recorder, Result, Table};

use super::emitters::{EmissionCache, LocalEmitter};
use super::meshes::{BuiltMesh, for_geometry};
use super::opacity_maps::MapUser;
use super::shadow_rules::ShadowRules;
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
    pub posed: Option<BlasId>,
    /// For each geometry, if any material has one.
    vertex_functions: Option<Arc<[Option<VertexFunction>]>>,
    /// `None` for a sphere.
    pub mesh: Option<Arc<GpuMesh>>,
    /// In object space, before any pose.
    pub rest_bounds: Bounds,
    pub shadow_rules: ShadowRules,
    /// Whether all of it is glass or blended.
    pub is_see_through: bool,
    /// Present if its instances may join the static BLAS.
    pub mergeable: Option<Mergeable>,
    pub triangles: usize,
    /// With no instances counted yet.
    pub draws: Vec<Draw>,
    pub emitters: Vec<LocalEmitter>,
    pub opacity_maps: Vec<Arc<MapUser>>,
}

/// What the static BLAS needs to know of a rigid mesh that every ray sees.
pub(super) struct Mergeable {
    pub opaque: Arc<[bool]>,
    pub escapes_raster: bool,
}

/// What every vertex function depends on.
#[derive(Clone, Copy, Default)]
pub(super) struct Moment {
    pub time: Clock,
    /// It counts the changes of materials and shaders.
    pub revision: u64,
}

impl Drawn {
    pub fn displacement(&self, Moment { time, revision }: Moment, world_from_object: Affine3A) -> Option<Displacement> {
        Some(Displacement { functions: self.vertex_functions.clone()?, world_from_object, time, revision })
    }

    /// Stores the parts. `materials` has each material's row and traits; without a `mesh`, `blas` is the sphere.
    pub fn new(
        recorder: &mut Recorder,
        table: &mut Table<Part>,
        accel: &mut Accel,
        emission_cache: &mut EmissionCache,
        shape: &Shape,
        (mesh, blas): (Option<&BuiltMesh>, BlasId),
        materials: &[(u32, MaterialTraits)],
    ) -> Result<Self> {
        let vertex_functions = mesh.and_then(|mesh| vertex_functions(&mesh.gpu, materials));
        let (posed, mut parts) = match mesh {
            Some(mesh) if shape.poser.is_some() || vertex_functions.is_some() => {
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

        let shadow_rules = ShadowRules::infer(shape, mesh.map(|mesh| &*mesh.gpu), &traits);
        let mut emitters = Vec::new();
        for (geometry, (part, traits)) in parts.iter_mut().zip(&traits).enumerate() {
            part.material = for_geometry(materials, geometry).0;
            part.flags |= shadow_rules.part_flags(geometry);
            if let Some(mesh) = mesh {
                let hull = mesh.gpu.hull(geometry);
                part.outline_triangles = [hull.start as u32, hull.end as u32];
                if traits.features.has(Features::VOLUMES) && mesh.gpu.is_faceted(geometry) {
                    part.flags |= PART_FACETED;
                }
            }
            part.emitter = NONE;
            if let Some(emitter) = LocalEmitter::new(recorder, emission_cache, shape, mesh, geometry, traits)? {
                emitter.link(part);
                part.emitter = emitters.len() as u32;
                emitters.push(emitter);
            }
        }
        let is_opaque =
            |geometry: usize| traits[geometry].coverage == Coverage::Opaque && shadow_rules.part_flags(geometry) == 0;
        let opaque: Vec<bool> = (0..parts.len()).map(is_opaque).collect();
        let seen_by = shape.seen_by.unwrap_or_default();

        let run = table.insert(&parts);
        let rasterized = (0..parts.len())
            .filter(|_| seen_by.camera)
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
            opacity: opacity(&opaque, mesh.map_or(&[false], |mesh| &mesh.opaque)),
            is_sphere: mesh.is_none(),
            escapes_raster: mesh.is_none() || traits.iter().any(|traits| traits.coverage == Coverage::Layer),
            layers: shape.layers,
            seen_by,
        };
        let is_mergeable = mesh.is_some() && posed.is_none() && seen_by == SeenBy::ALL && shape.layers != Layers::NONE;
        Ok(Self {
            mergeable: is_mergeable.then(|| Mergeable { opaque: opaque.into(), escapes_raster: desc.escapes_raster }),
            draws: draws.collect(),
            parts: run,
            shape: accel.add_shape(&desc),
            posed,
            vertex_functions,
            mesh: mesh.map(|mesh| mesh.gpu.clone()),
            rest_bounds: desc.bounds,
            shadow_rules,
            is_see_through: traits.iter().all(|traits| traits.coverage == Coverage::Layer),
            triangles: parts.iter().map(|part| part.triangle_count as usize).sum(),
            emitters,
            opacity_maps: Vec::new(),
        })
    }
}

fn vertex_functions(mesh: &GpuMesh, materials: &[(u32, MaterialTraits)]) -> Option<Arc<[Option<VertexFunction>]>> {
    let of_geometry = |geometry: usize| {
        let (material, traits) = *for_geometry(materials, geometry);
        let (custom, reach) = traits.vertex_function?;
        Some(VertexFunction { material, custom, reach: reach.unwrap_or_else(|| mesh.source().bounds().radius()) })
    };
    let all = (0..mesh.parts().len()).map(of_geometry);
    all.clone().any(|function| function.is_some()).then(|| all.collect())
}

/// Testing a geometry that is opaque only costs time, but skipping the test of one that is not would be wrong.
fn opacity(opaque: &[bool], built_opaque: &[bool]) -> Opacity {
    if !opaque.contains(&false) {
        Opacity::All
    } else if opaque.iter().zip(built_opaque).all(|(&opaque, &built_opaque)| opaque || !built_opaque) {
        Opacity::AsBuilt
    } else {
        Opacity::None
    }
}
