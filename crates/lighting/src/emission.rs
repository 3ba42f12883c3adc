//! Where on a geometry its light comes from, for `light/emitters.glsl` to sample.

use std::f32::consts::PI;

use glam::{DVec3, Vec2, Vec3};
use sunlit_scene::{Bounds, Geometry};
use sunlit_vulkan_core::{Buffer, Recorder, Result};

use crate::{Cone, MappedEmission};

/// The most cells of a geometry of a few triangles, such as a screen, and of one that has many, such as each of 500 props.
const MAX_CELLS_OF_FEW: usize = 1 << 16;
const MAX_CELLS_OF_MANY: usize = 1 << 13;
const FEW_TRIANGLES: usize = 16;

/// A geometry's triangles, split into equal cells that are picked by their power. All of it is in object space.
pub struct EmissionDistribution {
    /// The running fraction of the power, from 0 before the first cell to 1 after the last.
    pub cdf: Buffer,
    /// The cells along each edge of a triangle.
    pub cells_per_edge: u32,
    /// The whole area.
    pub area: f32,
    /// The area times the mean of the emission texture.
    pub emitting_area: f32,
    /// Around the cells that can be picked.
    pub bounds: Bounds,
    /// Around their normals.
    pub cone: Cone,
    /// A unit vector that says how much of their area faces along each axis.
    pub facing: Vec3,
}

impl EmissionDistribution {
    /// Records the upload. With `may_emit_evenly`, half the samples ignore the texture, for an entity's own emission.
    pub fn new(
        recorder: &mut Recorder,
        geometry: &Geometry,
        texture: Option<MappedEmission<'_>>,
        may_emit_evenly: bool,
    ) -> Result<Self> {
        let side = texture.as_ref().map_or(1, |texture| cells_per_edge(geometry, texture));
        let cells = side * side;
        let normals: Vec<DVec3> =
            geometry.triangles().iter().map(|&triangle| area_normal(geometry, triangle)).collect();
        let brightness = match &texture {
            Some(texture) => cell_brightness(geometry, texture, side),
            None => vec![1.0; normals.len()],
        };
        let cell_area = |cell: usize| normals[cell / cells].length() / cells as f64;
        let area: f64 = normals.iter().map(|normal| normal.length()).sum();
        let emitting_area: f64 = brightness.iter().enumerate().map(|(cell, mean)| mean * cell_area(cell)).sum();
        let floor = if may_emit_evenly { (emitting_area / area).max(1e-6) } else { 0.0 };

        let mut running = vec![0.0];
        let (mut bounds, mut axis, mut facing) = (Bounds::EMPTY, DVec3::ZERO, DVec3::ZERO);
        for (cell, mean) in brightness.iter().enumerate() {
            let power = (mean + floor) * cell_area(cell);
            running.push(running[cell] + power.max(0.0));
            if power > 0.0 {
                let corners = geometry.triangles()[cell / cells].map(|index| geometry.positions()[index as usize]);
                bounds = bounds.union(Bounds::around(cell_corners(cell, side).map(|at| interpolate(corners, at))));
                axis += power * normals[cell / cells].normalize();
                facing += power * normals[cell / cells].normalize().abs();
            }
        }
        let total = running[brightness.len()].max(f64::MIN_POSITIVE);
        let emits = |triangle: &usize| running[(triangle + 1) * cells] > running[triangle * cells];
        let cone = cone_around(axis, (0..normals.len()).filter(emits).map(|triangle| normals[triangle]));
        let fractions: Vec<f32> = running.iter().map(|sum| (sum / total) as f32).collect();
        Ok(Self {
            cdf: recorder.upload("emission distribution", &fractions)?,
            cells_per_edge: side as u32,
            area: area as f32,
            emitting_area: emitting_area as f32,
            bounds,
            cone,
            facing: facing.normalize_or_zero().as_vec3(),
        })
    }
}

/// The normal times the area.
fn area_normal(geometry: &Geometry, triangle: [u32; 3]) -> DVec3 {
    let [a, b, c] = triangle.map(|index| geometry.positions()[index as usize].as_dvec3());
    0.5 * (b - a).cross(c - a)
}

fn cone_around(axis: DVec3, normals: impl Iterator<Item = DVec3>) -> Cone {
    let Some(axis) = axis.try_normalize() else { return Cone::SPHERE };
    let cosine = normals.map(|normal| normal.normalize().dot(axis)).fold(1.0, f64::min);
    Cone { axis: axis.as_vec3(), angle: (cosine.max(-1.0).acos() as f32).min(PI) }
}

/// A missing UV set reads as 0, as in shaders.
fn texture_corners(geometry: &Geometry, texture: &MappedEmission<'_>, triangle: [u32; 3]) -> [Vec2; 3] {
    let uvs = geometry.uv_sets().get(texture.binding.uv_set as usize);
    triangle.map(|index| texture.transform().transform_point2(uvs.map_or(Vec2::ZERO, |uvs| uvs[index as usize])))
}

/// As many as the triangle that spans the most of the texture needs, within the limits.
fn cells_per_edge(geometry: &Geometry, texture: &MappedEmission<'_>) -> usize {
    let span = |&triangle: &[u32; 3]| {
        let [a, b, c] = texture_corners(geometry, texture, triangle);
        texture.useful_steps(a.max(b).max(c) - a.min(b).min(c))
    };
    let wanted = geometry.triangles().iter().map(span).fold(0.0, f32::max);
    let max_cells = if geometry.triangles().len() <= FEW_TRIANGLES { MAX_CELLS_OF_FEW } else { MAX_CELLS_OF_MANY };
    (wanted as usize).min((max_cells / geometry.triangles().len().max(1)).isqrt()).max(1)
}

fn cell_brightness(geometry: &Geometry, texture: &MappedEmission<'_>, side: usize) -> Vec<f64> {
    let mut means = Vec::with_capacity(geometry.triangles().len() * side * side);
    for &triangle in geometry.triangles() {
        let corners = texture_corners(geometry, texture, triangle);
        for cell in 0..side * side {
            let [a, b, c] = cell_corners(cell, side).map(|at| interpolate(corners, at));
            means.push(texture.mean(a.min(b).min(c), a.max(b).max(c)));
        }
    }
    means
}

/// The barycentric coordinates of a cell's corners, numbered as by `point_in_cell` in the shader.
fn cell_corners(cell: usize, side: usize) -> [Vec2; 3] {
    let (x, y) = (cell % side, cell / side % side);
    [Vec2::ZERO, Vec2::X, Vec2::Y].map(|corner| {
        let at = (Vec2::new(x as f32, y as f32) + corner) / side as f32;
        if x + y < side { at } else { 1.0 - at }
    })
}

fn interpolate<T: std::ops::Add<Output = T> + std::ops::Mul<f32, Output = T>>([a, b, c]: [T; 3], at: Vec2) -> T {
    a * (1.0 - at.x - at.y) + b * at.x + c * at.y
}
