//! Cuts surfaces into charts that lie flat: regions that face about one way, projected along it.

use std::collections::HashMap;

use glam::{DVec2, Vec2, Vec3};
use rayon::prelude::*;

use super::parts::{Part, Scene};
use super::raster;

/// A chart's faces are within 44° of its first, so none is squeezed below this.
const MIN_COSINE: f32 = 0.72;
/// The fraction of the usual texels across that a side without light gets.
const DARK_DENSITY: f32 = 0.1;
/// A second UV set that overlaps more than this is meant for something else.
const MAX_GIVEN_OVERLAP: f32 = 0.01;
/// So is one in which more than this fraction of the surface has collapsed, as it does when meshes are joined.
const MAX_GIVEN_COLLAPSE: f64 = 0.01;
/// A face has collapsed if it has less than this fraction of the texels that are its due.
const MIN_GIVEN_DENSITY: f64 = 1e-4;
/// Unlit surfaces, such as a sky dome, get at most this many texels for each one of the others.
const MAX_UNLIT_RATIO: f32 = 1.0 / 3.0;

#[derive(Clone, Copy)]
pub(super) struct Face {
    pub side: u32,
    pub triangle: u32,
    pub uvs: [Vec2; 3],
}

/// Faces that keep their places among each other. Their UVs are within the unit square.
#[derive(Clone)]
pub(super) struct Chart {
    pub faces: Vec<Face>,
    /// The metres that the square stands for.
    pub extent: Vec2,
    /// Whether the UVs are the file's own second set.
    pub is_given: bool,
}

pub(super) fn charts(scene: &Scene) -> Vec<Chart> {
    let sides: Vec<u32> = (0..scene.sides.len() as u32).collect();
    let (fronts, mut rest): (Vec<u32>, Vec<u32>) = sides
        .into_iter()
        .partition(|&side| !scene.sides[side as usize].is_back && scene.part_of(side).second_uvs().is_some());
    // A second set is laid out for the whole scene, or else for each mesh.
    let mut charts: Vec<Chart> = given_chart(scene, &fronts).into_iter().collect();
    if charts.is_empty() {
        let meshes = fronts.par_chunk_by(|&first, &second| scene.part_of(first).entity == scene.part_of(second).entity);
        let given: Vec<(&[u32], Option<Chart>)> = meshes.map(|sides| (sides, given_chart(scene, sides))).collect();
        let refused = given.iter().filter(|(_, chart)| chart.is_none()).count();
        if refused > 0 {
            tracing::warn!(
                "{refused} meshes were unwrapped anew, since their second UV set overlaps, has collapsed, or leaves the unit square"
            );
        }
        for (sides, chart) in given {
            match chart {
                Some(chart) => charts.push(chart),
                None => rest.extend(sides),
            }
        }
    }
    rest.sort_unstable();
    let of_parts =
        rest.par_chunk_by(|&first, &second| scene.sides[first as usize].part == scene.sides[second as usize].part);
    charts.par_extend(of_parts.flat_map_iter(|sides| {
        let unwrapped = unwrap(scene.part_of(sides[0]));
        let on_side = |side: u32, chart: &Chart| Chart {
            faces: chart.faces.iter().map(|&face| Face { side, ..face }).collect(),
            extent: chart.extent * if scene.sides[side as usize].is_lit { 1.0 } else { DARK_DENSITY },
            is_given: false,
        };
        sides.iter().flat_map(|&side| unwrapped.iter().map(move |chart| on_side(side, chart))).collect::<Vec<Chart>>()
    }));
    limit_unlit(scene, &mut charts);
    charts
}

fn limit_unlit(scene: &Scene, charts: &mut [Chart]) {
    let is_unlit = |chart: &&mut Chart| chart.faces.iter().all(|face| scene.part_of(face.side).material.unlit);
    let (unlit, lit): (Vec<&mut Chart>, Vec<&mut Chart>) = charts.iter_mut().partition(is_unlit);
    let area = |charts: &[&mut Chart]| charts.iter().map(|chart| chart.extent.element_product()).sum::<f32>();
    let scale = (MAX_UNLIT_RATIO * area(&lit) / area(&unlit)).sqrt();
    if scale > 0.0 && scale < 1.0 {
        unlit.into_iter().for_each(|chart| chart.extent *= scale);
    }
}

fn given_chart(scene: &Scene, sides: &[u32]) -> Option<Chart> {
    let (mut faces, mut areas): (Vec<Face>, Vec<DVec2>) = Default::default();
    for &side in sides {
        let (part, uvs) = (scene.part_of(side), scene.part_of(side).second_uvs()?);
        for (triangle, vertices) in (0..).zip(part.triangles()) {
            let uvs = vertices.map(|vertex| uvs[vertex as usize]);
            let uv_area = (uvs[1] - uvs[0]).perp_dot(uvs[2] - uvs[0]).abs();
            areas.push(Vec2::new(part.scaled_normal(triangle).length(), uv_area).as_dvec2());
            faces.push(Face { side, triangle, uvs });
        }
    }
    let [world_area, uv_area] = areas.iter().sum::<DVec2>().to_array();
    let collapsed = areas.iter().filter(|face| face.y * world_area < MIN_GIVEN_DENSITY * face.x * uv_area);
    let is_whole = collapsed.sum::<DVec2>().x <= MAX_GIVEN_COLLAPSE * world_area;
    let extent = Vec2::splat((world_area / uv_area).sqrt() as f32);
    let is_within = faces.iter().flat_map(|face| face.uvs).all(|uv| uv.abs_diff_eq(Vec2::splat(0.5), 0.501));
    (extent.x.is_normal() && is_within && is_whole && overlap(&faces) <= MAX_GIVEN_OVERLAP).then_some(Chart {
        faces,
        extent,
        is_given: true,
    })
}

fn overlap(faces: &[Face]) -> f32 {
    raster::overlap(faces.iter().map(|face| face.uvs), (4 * faces.len().isqrt() as u32).clamp(16, 1024))
}

/// Triangles without area are left out.
fn unwrap(part: &Part) -> Vec<Chart> {
    let scaled_normals: Vec<Vec3> =
        (0..part.triangles().len() as u32).map(|triangle| part.scaled_normal(triangle)).collect();
    let mut free: Vec<Option<Vec3>> = scaled_normals.iter().map(|normal| normal.try_normalize()).collect();
    let mut seeds: Vec<u32> = (0..free.len() as u32).collect();
    seeds.sort_by_cached_key(|&seed| std::cmp::Reverse(scaled_normals[seed as usize].length().to_bits()));
    let neighbours = neighbours(part);
    let mut charts = Vec::new();
    for seed in seeds {
        let Some(normal) = free[seed as usize].take() else { continue };
        let (mut region, mut next) = (vec![seed], 0);
        while let Some(&triangle) = region.get(next) {
            let mut joins = |other: &u32| free[*other as usize].take_if(|own| own.dot(normal) > MIN_COSINE).is_some();
            region.extend(neighbours[triangle as usize].iter().copied().filter(&mut joins));
            next += 1;
        }
        flatten(part, &mut region, normal, &mut charts);
    }
    charts
}

/// Across each edge, or the triangle itself. Vertices in one place count as one.
fn neighbours(part: &Part) -> Vec<[u32; 3]> {
    let mut firsts: HashMap<[u32; 3], u32> = HashMap::new();
    let weld = |(vertex, position): (u32, &Vec3)| {
        *firsts.entry((position + 0.0).to_array().map(f32::to_bits)).or_insert(vertex)
    };
    let welded: Vec<u32> = (0..).zip(&part.positions).map(weld).collect();
    let mut edges: Vec<([u32; 2], u32, usize)> = Vec::new();
    for (triangle, vertices) in (0..).zip(part.triangles()) {
        edges.extend((0..3).map(|edge| {
            let [start, end] = [edge, (edge + 1) % 3].map(|corner| welded[vertices[corner] as usize]);
            ([start.min(end), start.max(end)], triangle, edge)
        }));
    }
    edges.sort_unstable();
    let mut neighbours: Vec<[u32; 3]> = (0..part.triangles().len() as u32).map(|triangle| [triangle; 3]).collect();
    for sharing in edges.chunk_by(|first, second| first.0 == second.0) {
        for (&(_, triangle, edge), &(_, other, _)) in sharing.iter().zip(sharing.iter().cycle().skip(1)) {
            neighbours[triangle as usize][edge] = other;
        }
    }
    neighbours
}

/// Projects a region along `normal`. One that then covers itself, like a spiral ramp, is cut at half its height.
fn flatten(part: &Part, region: &mut [u32], normal: Vec3, charts: &mut Vec<Chart>) {
    let first = part.corners(region[0]);
    let project = |across: Vec3, triangle: u32| {
        part.corners(triangle)
            .map(|corner| Vec2::new((corner - first[0]).dot(across), (corner - first[0]).dot(normal.cross(across))))
    };
    let bounds_along = |across: Vec3| {
        let corners = region.iter().flat_map(|&triangle| project(across, triangle));
        let (low, high) = corners.fold((Vec2::MAX, Vec2::MIN), |(low, high), uv| (low.min(uv), high.max(uv)));
        (across, low, (high - low).max(Vec2::splat(f32::MIN_POSITIVE)))
    };
    // Its tightest box mostly runs along an edge of its largest face.
    let along_edge = |edge: usize| {
        (first[(edge + 1) % 3] - first[edge]).reject_from(normal).normalize_or(normal.any_orthonormal_vector())
    };
    let boxes = [0, 1, 2].map(along_edge).map(bounds_along);
    let (across, low, extent) = boxes
        .into_iter()
        .fold(boxes[0], |best, other| if other.2.element_product() < best.2.element_product() { other } else { best });
    let lay_down = |uv: Vec2| if extent.y > extent.x { Vec2::new(uv.y, uv.x) } else { uv };
    let face = |&triangle: &u32| Face {
        side: 0,
        triangle,
        uvs: project(across, triangle).map(|uv| lay_down((uv - low) / extent)),
    };
    let faces: Vec<Face> = region.iter().map(face).collect();
    if faces.len() <= 2 || overlap(&faces) == 0.0 {
        return charts.push(Chart { faces, extent: lay_down(extent), is_given: false });
    }
    let height = |triangle: &u32| part.corners(*triangle).iter().sum::<Vec3>().dot(normal);
    region.sort_by(|first, second| height(first).total_cmp(&height(second)));
    let (lower, upper) = region.split_at_mut(faces.len() / 2);
    flatten(part, lower, normal, charts);
    flatten(part, upper, normal, charts);
}
