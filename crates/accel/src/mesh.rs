use std::sync::{Arc, OnceLock};

use bytemuck::Pod;
use glam::{DVec3, Vec2, Vec3, Vec4};
use sunlit_scene::{Geometry, Mesh};
use sunlit_shaders::layout::{PART_COLORS, PART_NORMALS, PART_TANGENTS, Part};
use sunlit_vulkan_core::{Buffer, GpuError, Recorder, Result};

/// Shaders may compute offsets into one buffer in 32 bits.
const MOST_TRIANGLES: usize = 1 << 25;

/// A mesh's vertices and indices in one GPU buffer.
pub struct GpuMesh {
    source: Arc<Mesh>,
    _buffer: Buffer,
    parts: Vec<Part>,
    areas: Vec<OnceLock<EmitterArea>>,
}

/// What light sampling needs of a geometry, in object space.
pub struct EmitterArea {
    /// The running share of the area, from 0 before the first triangle to 1 after the last.
    pub cdf: Buffer,
    /// The whole area.
    pub area: f32,
    /// A unit vector that says how much of the area faces along each axis.
    pub facing: Vec3,
}

impl GpuMesh {
    /// Records the upload.
    pub fn new(recorder: &mut Recorder, source: Arc<Mesh>) -> Result<Self> {
        if source.triangle_count() > MOST_TRIANGLES {
            let (name, count) = (&source.name, source.triangle_count());
            return Err(GpuError::Limit(format!(
                "mesh {name:?} has {count} triangles, and the limit is {MOST_TRIANGLES}"
            )));
        }
        let mut bytes = Vec::new();
        let mut parts: Vec<Part> = source.geometries.iter().map(|geometry| pack(geometry, &mut bytes)).collect();
        let buffer = recorder.upload(&source.name, &bytes)?;
        for part in &mut parts {
            for offset in
                [&mut part.positions, &mut part.triangles, &mut part.directions, &mut part.uvs, &mut part.colors]
            {
                *offset += buffer.address();
            }
        }
        let areas = parts.iter().map(|_| OnceLock::new()).collect();
        Ok(Self { source, _buffer: buffer, parts, areas })
    }

    /// The mesh that it was made from.
    pub fn source(&self) -> &Arc<Mesh> {
        &self.source
    }

    /// One for each geometry, with no material yet.
    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    /// Uploaded the first time that the geometry emits.
    pub fn emitter_area(&self, recorder: &mut Recorder, geometry: usize) -> Result<&EmitterArea> {
        if let Some(area) = self.areas[geometry].get() {
            return Ok(area);
        }
        let source = &self.source.geometries[geometry];
        let (mut running, mut area, mut facing) = (vec![0.0], 0.0, DVec3::ZERO);
        for triangle in source.triangles() {
            let [a, b, c] = triangle.map(|index| source.positions()[index as usize].as_dvec3());
            let normal = 0.5 * (b - a).cross(c - a);
            area += normal.length();
            facing += normal.abs();
            running.push(area);
        }
        let shares: Vec<f32> = running.iter().map(|sum| (sum / area.max(f64::MIN_POSITIVE)) as f32).collect();
        let cdf = recorder.upload("emitter areas", &shares)?;
        let area = EmitterArea { cdf, area: area as f32, facing: facing.normalize_or_zero().as_vec3() };
        Ok(self.areas[geometry].get_or_init(|| area))
    }
}

/// Appends the geometry's streams. The part's addresses are offsets into `bytes`.
fn pack(geometry: &Geometry, bytes: &mut Vec<u8>) -> Part {
    let (normals, tangents) = (geometry.normals(), geometry.tangents());
    let direction = |(vertex, &normal): (usize, &Vec3)| {
        let tangent =
            tangents.get(vertex).map_or(0, |tangent| octahedral(tangent.truncate()) & !1 | u32::from(tangent.w < 0.0));
        [octahedral(normal), tangent]
    };
    let color = |color: &Vec4| color.to_array().map(|channel| (channel * 65535.0).round() as u16);
    let flag = |flag: u32, is_set: bool| if is_set { flag } else { 0 };
    Part {
        positions: append(bytes, geometry.positions()),
        triangles: append(bytes, geometry.triangles()),
        directions: append(bytes, &normals.iter().enumerate().map(direction).collect::<Vec<_>>()),
        uvs: append(bytes, &geometry.uv_sets().concat()),
        colors: append(bytes, &geometry.colors().iter().map(color).collect::<Vec<_>>()),
        flags: flag(PART_NORMALS, !normals.is_empty())
            | flag(PART_TANGENTS, !normals.is_empty() && !tangents.is_empty())
            | flag(PART_COLORS, !geometry.colors().is_empty()),
        vertex_count: geometry.positions().len() as u32,
        uv_sets: geometry.uv_sets().len() as u32,
        triangle_count: geometry.triangles().len() as u32,
        ..Part::default()
    }
}

fn append<T: Pod>(bytes: &mut Vec<u8>, stream: &[T]) -> u64 {
    let offset = bytes.len().next_multiple_of(16);
    bytes.resize(offset, 0);
    bytes.extend_from_slice(bytemuck::cast_slice(stream));
    offset as u64
}

/// `to_octahedral` of `lib/math.glsl`, as two 16-bit values.
fn octahedral(direction: Vec3) -> u32 {
    let point = direction / direction.abs().element_sum();
    let folded = (1.0 - Vec2::new(point.y, point.x).abs()).copysign(point.truncate());
    let [x, y] = (if point.z >= 0.0 { point.truncate() } else { folded } * 32767.0).round().to_array();
    u32::from(x as i16 as u16) | u32::from(y as i16 as u16) << 16
}
