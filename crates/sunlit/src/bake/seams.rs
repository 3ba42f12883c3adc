//! Makes charts agree where they meet on a smooth surface: a least-squares fit, after Sylvan, by Kaczmarz steps.
//!
//! Rays find what lies beyond a chart's edge, since walls and floors are often pieces that share no vertices.

use std::collections::{HashMap, HashSet};

use bevy_ecs::prelude::*;
use glam::{UVec2, Vec2, Vec3};
use rayon::prelude::*;

use super::atlas::{Atlas, Placement};
use super::parts::Scene;
use super::unwrap::{Chart, Face};
use crate::{Error, Ray, RayHit, Renderer};

const MIN_SMOOTH_COSINE: f32 = 0.98;
const POINTS_PER_TEXEL: f32 = 2.0;
/// How far beyond an edge the next surface is looked for, in texels.
const STEP: f32 = 0.01;
const BATCH_POINTS: usize = 1 << 20;
/// Sides that differ by more have a shadow's edge between them, which a fit would make ring.
const MAX_RATIO: f32 = 8.0;
const ROUNDS: u32 = 12;
const RELAXATION: f32 = 0.5;

/// A point on the edge of a chart.
struct Border {
    uv: Vec2,
    normal: Vec3,
    /// Finds a wall that stands on the edge.
    across: Ray,
    /// Finds the surface beyond it.
    down: Ray,
}

/// Pairs of places in the atlas that stand for one point.
pub(super) fn find(
    renderer: &mut Renderer,
    world: &mut World,
    scene: &Scene,
    atlas: &Atlas,
) -> Result<Vec<[Vec2; 2]>, Error> {
    let side_of = |side: u32| {
        let part = scene.part_of(side);
        ((part.entity, part.geometry, scene.sides[side as usize].is_back), side)
    };
    let sides: HashMap<(Entity, u32, bool), u32> = (0..scene.sides.len() as u32).map(side_of).collect();
    let mut uvs: Vec<Vec<Option<[Vec2; 3]>>> =
        scene.sides.iter().map(|side| vec![None; scene.parts[side.part].triangles().len()]).collect();
    for (chart, placement) in &atlas.charts {
        for face in &chart.faces {
            uvs[face.side as usize][face.triangle as usize] = Some(placement.in_texels(face.uvs));
        }
    }
    let beyond = |border: &Border, hit: RayHit| {
        let side = *sides.get(&(hit.entity, hit.geometry, !hit.is_front))?;
        let normal = weighted(scene.corner_normals(side, hit.triangle), hit.barycentrics).normalize_or_zero();
        let uv = weighted(uvs[side as usize][hit.triangle as usize]?, hit.barycentrics);
        (normal.dot(border.normal) > MIN_SMOOTH_COSINE).then_some([border.uv, uv])
    };

    let borders: Vec<Border> =
        atlas.charts.par_iter().flat_map_iter(|(chart, placement)| borders(scene, chart, placement)).collect();
    let mut seams = Vec::new();
    for batch in borders.chunks(BATCH_POINTS) {
        let (across, down): (Vec<Ray>, Vec<Ray>) = batch.iter().map(|border| (border.across, border.down)).unzip();
        let (are_clear, hits) =
            (renderer.lines_of_sight(world, &across)?.wait()?, renderer.cast_rays(world, &down)?.wait()?);
        let open = batch.iter().zip(hits).zip(are_clear).filter(|(_, is_clear)| *is_clear);
        seams.extend(open.filter_map(|((border, hit), _)| beyond(border, hit?)));
    }
    Ok(seams)
}

/// The texels that are `held` keep their values.
pub(super) fn stitch(seams: &[[Vec2; 2]], held: &[bool], size: u32, image: &mut [Vec3]) {
    let is_mild = |seam: &&[Vec2; 2]| {
        let [first, second] = seam.map(|uv| filtered(image, taps(uv, size)).element_sum());
        first.max(second) < MAX_RATIO * first.min(second)
    };
    let seams: Vec<&[Vec2; 2]> = seams.iter().filter(is_mild).collect();
    for seam in (0..ROUNDS).flat_map(|_| &seams) {
        let [first, second] = seam.map(|uv| taps(uv, size));
        let norm: f32 = first.iter().chain(&second).map(|(_, weight)| weight * weight).sum();
        let step = RELAXATION * (filtered(image, second) - filtered(image, first)) / norm;
        for (taps, step) in [(first, step), (second, -step)] {
            for (texel, weight) in taps.into_iter().filter(|&(texel, _)| !held[texel]) {
                image[texel] = (image[texel] + weight * step).max(Vec3::ZERO);
            }
        }
    }
}

fn borders(scene: &Scene, chart: &Chart, placement: &Placement) -> Vec<Border> {
    let key =
        |face: &Face, corners: [usize; 2]| corners.map(|corner| face.uvs[corner % 3].to_array().map(f32::to_bits));
    let edges = || chart.faces.iter().flat_map(|face| (0..3).map(move |start| (face, start)));
    let all: HashSet<[[u32; 2]; 2]> = edges().map(|(face, start)| key(face, [start, start + 1])).collect();
    let step = STEP * placement.texel_width(chart);
    let mut borders = Vec::new();
    for (&Face { side, triangle, uvs }, start) in
        edges().filter(|&(face, start)| !all.contains(&key(face, [start + 1, start])))
    {
        let (corners, uvs, end) = (scene.part_of(side).corners(triangle), placement.in_texels(uvs), (start + 1) % 3);
        let outwards = (corners[end] - corners[start]).cross(scene.part_of(side).scaled_normal(triangle));
        let Some(outwards) = outwards.try_normalize() else { continue };
        let up = scene.face_normal(side, triangle);
        let count = (POINTS_PER_TEXEL * uvs[start].distance(uvs[end])).ceil() as u32;
        borders.extend((0..count).map(|point| {
            let weights = Vec3::AXES[start].lerp(Vec3::AXES[end], (point as f32 + 0.5) / count as f32);
            let above = weighted(corners, weights) + step * up;
            Border {
                uv: weighted(uvs, weights),
                normal: weighted(scene.corner_normals(side, triangle), weights).normalize_or_zero(),
                across: Ray::between(above - step * outwards, above + step * outwards),
                down: Ray::new(above + step * outwards, -up).with_max_distance(3.0 * step),
            }
        }));
    }
    borders
}

fn weighted<T: std::ops::Mul<f32, Output = T> + std::iter::Sum>(corners: [T; 3], weights: Vec3) -> T {
    corners.into_iter().zip(weights.to_array()).map(|(corner, weight)| corner * weight).sum()
}

/// The texels that filtering reads at a point, with their weights.
type Taps = [(usize, f32); 4];

fn taps(uv: Vec2, size: u32) -> Taps {
    let (low, fraction) = ((uv - 0.5).floor(), (uv - 0.5).fract_gl());
    [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(|step| {
        let place = (low + step).as_uvec2().min(UVec2::splat(size - 1));
        ((place.y * size + place.x) as usize, (1.0 - step - fraction).abs().element_product())
    })
}

fn filtered(image: &[Vec3], taps: Taps) -> Vec3 {
    taps.iter().map(|&(texel, weight)| weight * image[texel]).sum()
}
