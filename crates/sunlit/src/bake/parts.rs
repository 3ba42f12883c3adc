//! The surfaces that are baked, in world space.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use glam::{Affine3A, Vec2, Vec3};
use sunlit_shaders::layout::BakePoint;

use super::{BakeOptions, tracing};
use crate::{
    Error, Geometry, GlobalTransform, Material, Materials, Mesh, MeshInstance, MorphWeights, Renderer, Skin, Sphere,
};

/// Every instance becomes a mesh of its own, so a forest would fill the memory.
const MAX_TRIANGLES: usize = 20_000_000;
/// How a side is tried for any light at all.
const PROBE_POINTS: usize = 64;
const PROBE_SAMPLES: u32 = 16;

/// One geometry of one entity.
pub(super) struct Part {
    pub entity: Entity,
    pub geometry: u32,
    pub positions: Vec<Vec3>,
    pub material: Arc<Material>,
    instance: u32,
    mesh: Arc<Mesh>,
    /// Empty for flat shading.
    normals: Vec<Vec3>,
    is_mirrored: bool,
}

/// The front of a part, or the back of a double-sided one. Each has its own light.
#[derive(Clone, Copy)]
pub(super) struct Side {
    pub part: usize,
    pub is_back: bool,
    /// False for the inside of a solid.
    pub is_lit: bool,
}

pub(super) struct Scene {
    /// Those of one entity are together.
    pub parts: Vec<Part>,
    /// In the order of their parts.
    pub sides: Vec<Side>,
}

impl Part {
    fn source(&self) -> &Geometry {
        &self.mesh.geometries[self.geometry as usize]
    }

    pub fn triangles(&self) -> &[[u32; 3]] {
        self.source().triangles()
    }

    pub fn second_uvs(&self) -> Option<&[Vec2]> {
        self.source().uv_sets().get(1).map(Vec::as_slice)
    }

    pub fn corners(&self, triangle: u32) -> [Vec3; 3] {
        self.triangles()[triangle as usize].map(|vertex| self.positions[vertex as usize])
    }

    /// By the order of its corners, and twice as long as its area.
    pub fn scaled_normal(&self, triangle: u32) -> Vec3 {
        let [first, second, third] = self.corners(triangle);
        (second - first).cross(third - first)
    }
}

impl Scene {
    pub fn gather(renderer: &mut Renderer, world: &mut World, options: &BakeOptions<'_>) -> Result<Self, Error> {
        let mut entities: Vec<Entity> = world.query_filtered::<Entity, With<MeshInstance>>().iter(world).collect();
        entities.sort_by_key(|entity| entity.index());
        if world.query_filtered::<(), (With<Sphere>, Without<MeshInstance>)>().iter(world).next().is_some() {
            ::tracing::warn!("exact spheres cast their shadows, but are not baked; use `Geometry::uv_sphere`");
        }
        let mut shown = Vec::new();
        for (entity, instance) in tracing::shown_instances(renderer, world, &entities)? {
            shown.extend(world.get::<MeshInstance>(entity).map(|mesh| (entity, instance, mesh.0.get())));
        }
        let triangles: usize = shown.iter().map(|(.., mesh)| mesh.triangle_count()).sum();
        if !(1..=MAX_TRIANGLES).contains(&triangles) {
            return Err(Error::Bake(format!(
                "the scene shows {triangles} triangles, and must show from 1 to {MAX_TRIANGLES}"
            )));
        }
        let parts: Vec<Part> =
            shown.into_iter().flat_map(|(entity, instance, mesh)| parts_of(world, entity, instance, &mesh)).collect();
        let sides_of = |(part, Part { material, .. }): (usize, &Part)| {
            let count = 1 + usize::from(material.double_sided);
            [false, true].into_iter().take(count).map(move |is_back| Side { part, is_back, is_lit: true })
        };
        let mut scene = Self { sides: parts.iter().enumerate().flat_map(sides_of).collect(), parts };
        scene.find_dark_sides(renderer, world, options)?;
        Ok(scene)
    }

    pub fn part_of(&self, side: u32) -> &Part {
        &self.parts[self.sides[side as usize].part]
    }

    /// Whether the side's triangles run clockwise, seen from where it faces.
    pub fn is_reversed(&self, side: u32) -> bool {
        self.sides[side as usize].is_back != self.part_of(side).is_mirrored
    }

    pub fn face_normal(&self, side: u32, triangle: u32) -> Vec3 {
        self.part_of(side).scaled_normal(triangle).normalize_or_zero() * if self.is_reversed(side) { -1.0 } else { 1.0 }
    }

    pub fn corner_normals(&self, side: u32, triangle: u32) -> [Vec3; 3] {
        let (part, sign) = (self.part_of(side), if self.sides[side as usize].is_back { -1.0 } else { 1.0 });
        let normal = |vertex: u32| part.normals.get(vertex as usize).map(|normal| sign * normal);
        part.triangles()[triangle as usize]
            .map(|vertex| normal(vertex).unwrap_or_else(|| self.face_normal(side, triangle)))
    }

    pub fn point(&self, side: u32, triangle: u32, weights: Vec3) -> BakePoint {
        let Part { instance, geometry, .. } = *self.part_of(side);
        let (is_back, coordinates) = (self.sides[side as usize].is_back.into(), Vec2::new(weights.y, weights.z));
        BakePoint { instance, geometry, triangle, is_back, coordinates, ..BakePoint::default() }
    }

    /// Blender makes every material double-sided, though most of those backs are inside a solid.
    fn find_dark_sides(
        &mut self,
        renderer: &mut Renderer,
        world: &mut World,
        options: &BakeOptions<'_>,
    ) -> Result<(), Error> {
        let probed: Vec<u32> =
            (0..self.sides.len() as u32).filter(|&side| self.part_of(side).material.double_sided).collect();
        let points: Vec<BakePoint> = probed.iter().flat_map(|&side| self.spread_points(side)).collect();
        let options = BakeOptions { samples: PROBE_SAMPLES, ..*options };
        let means = tracing::trace(renderer, world, points.into_iter(), &options, |_| {})?;
        for (&side, means) in probed.iter().zip(means.chunks(PROBE_POINTS)) {
            self.sides[side as usize].is_lit = means.iter().any(|mean| mean.light + mean.emission != Vec3::ZERO);
        }
        Ok(())
    }

    /// Evenly by area.
    fn spread_points(&self, side: u32) -> impl Iterator<Item = BakePoint> {
        let part = self.part_of(side);
        let add_area = |total: &mut f64, triangle: usize| {
            *total += f64::from(part.scaled_normal(triangle as u32).length());
            Some(*total)
        };
        let totals: Vec<f64> = (0..part.triangles().len()).scan(0.0, add_area).collect();
        (0..PROBE_POINTS).map(move |index| {
            let wanted = totals[totals.len() - 1] * (index as f64 + 0.5) / PROBE_POINTS as f64;
            let Vec2 { x, y } = sunlit_pipelines::jitter(index as u32);
            let weights = Vec3::new(1.0 - x.sqrt(), x.sqrt() * y, x.sqrt() * (1.0 - y));
            self.point(side, totals.partition_point(|&total| total < wanted) as u32, weights)
        })
    }
}

fn parts_of(world: &World, entity: Entity, instance: u32, mesh: &Arc<Mesh>) -> Vec<Part> {
    let placement =
        |entity: Entity| world.get::<GlobalTransform>(entity).map_or(Affine3A::IDENTITY, GlobalTransform::affine);
    let weights = world.get::<MorphWeights>(entity).map_or(&[][..], |weights| &weights.0);
    let joint_matrices = world.get::<Skin>(entity).map_or(Vec::new(), |skin| {
        let inverse_binds = skin.inverse_binds.iter().copied().chain(std::iter::repeat(Affine3A::IDENTITY));
        skin.joints.iter().zip(inverse_binds).map(|(&joint, inverse_bind)| placement(joint) * inverse_bind).collect()
    });
    let transform = if joint_matrices.is_empty() { placement(entity) } else { Affine3A::IDENTITY };
    let normal_matrix = transform.matrix3.inverse().transpose();
    let materials = world.get::<Materials>(entity).map_or(&[][..], |materials| &materials.0);
    let part = |(index, geometry): (usize, &Geometry)| {
        let posed = geometry.deformed_positions(weights, &joint_matrices);
        // Normals only tell seams from creases, so those at rest serve for a posed mesh.
        let normals = geometry.normals().iter().map(|&normal| (normal_matrix * normal).normalize_or_zero());
        Part {
            entity,
            geometry: index as u32,
            positions: posed.into_iter().map(|position| transform.transform_point3(position)).collect(),
            material: materials.get(index).or(materials.last()).map(|material| material.get()).unwrap_or_default(),
            instance,
            mesh: mesh.clone(),
            normals: normals.collect(),
            is_mirrored: transform.matrix3.determinant() < 0.0,
        }
    };
    mesh.geometries.iter().enumerate().filter(|(_, geometry)| !geometry.triangles().is_empty()).map(part).collect()
}
