//! From a Bevy mesh to a Sunlit one.

use bevy::mesh::{
    MeshVertexAttribute, PrimitiveTopology, VertexAttributeValues, octahedral_decode_signed, octahedral_decode_tangent,
};
use bevy::prelude::*;
use sunlit::{Geometry, MorphTarget};

use super::Absence;

pub fn convert(mesh: &Mesh, name: String) -> Result<sunlit::Mesh, Absence> {
    let positions = Attribute::of(mesh, Mesh::ATTRIBUTE_POSITION)?.ok_or_else(|| unsupported("has no positions"))?;
    let (center, half_size) = match mesh.final_aabb.filter(|_| positions.is_compressed) {
        Some(bounds) => (bounds.min.midpoint(bounds.max).into(), Vec3::from(0.5 * (bounds.max - bounds.min))),
        None => (Vec3::ZERO, Vec3::ONE),
    };
    let count = positions.values.len();
    let mut geometry = Geometry::new(positions.map(|place| center + half_size * place.xyz()), triangles(mesh, count)?)?;

    if let Some(normals) = Attribute::of(mesh, Mesh::ATTRIBUTE_NORMAL)? {
        let decode =
            |value: Vec4| if normals.is_compressed { octahedral_decode_signed(value.xy()) } else { value.xyz() };
        geometry = geometry.with_normals(normals.map(decode))?;
        if let Some(tangents) = Attribute::of(mesh, Mesh::ATTRIBUTE_TANGENT)? {
            let decode =
                |value: Vec4| if tangents.is_compressed { octahedral_decode_tangent(value.xy()).into() } else { value };
            geometry = geometry.with_tangents(tangents.map(decode))?;
        }
    }
    let uv_sets = [Attribute::of(mesh, Mesh::ATTRIBUTE_UV_0)?, Attribute::of(mesh, Mesh::ATTRIBUTE_UV_1)?];
    let set_count = uv_sets.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
    for (uvs, range) in uv_sets.iter().zip(mesh.final_uv_ranges).take(set_count) {
        geometry = geometry.with_uvs(match (uvs, range) {
            (Some(uvs), Some(range)) if uvs.is_compressed => {
                uvs.map(|uv| range.min + uv.xy() * (range.max - range.min))
            }
            (Some(uvs), _) => uvs.map(|uv| uv.xy()),
            (None, _) => vec![Vec2::ZERO; count],
        })?;
    }
    if let Some(colors) = Attribute::of(mesh, Mesh::ATTRIBUTE_COLOR)? {
        geometry = geometry.with_colors(colors.values)?;
    }

    let joints = Attribute::of(mesh, Mesh::ATTRIBUTE_JOINT_INDEX)?;
    if let Some((joints, weights)) = joints.zip(Attribute::of(mesh, Mesh::ATTRIBUTE_JOINT_WEIGHT)?) {
        geometry = geometry.with_joints(joints.map(|joints| joints.as_u16vec4().into()), weights.values)?;
    }
    for deltas in mesh.get_morph_targets().unwrap_or_default().chunks(count.max(1)) {
        let mut target = MorphTarget::new(deltas.iter().map(|delta| delta.position).collect());
        target.normals = deltas.iter().take(geometry.normals().len()).map(|delta| delta.normal).collect();
        target.tangents = deltas.iter().take(geometry.tangents().len()).map(|delta| delta.tangent).collect();
        geometry = geometry.with_morph_target(target)?;
    }

    let mut mesh = sunlit::Mesh::from(geometry);
    mesh.name = name;
    Ok(mesh)
}

fn unsupported(fault: impl std::fmt::Display) -> Absence {
    Absence::Unsupported(format!("its mesh {fault}"))
}

fn triangles(mesh: &Mesh, vertex_count: usize) -> Result<Vec<[u32; 3]>, Absence> {
    let indices = mesh.try_indices_option().map_err(|_| unsupported("is only on the GPU"))?;
    let restart =
        indices.map(|indices| if matches!(indices, bevy::mesh::Indices::U16(_)) { u16::MAX.into() } else { u32::MAX });
    let indices: Vec<u32> = match indices {
        Some(indices) => indices.iter().map(|index| index as u32).collect(),
        None => (0..vertex_count as u32).collect(),
    };
    match mesh.primitive_topology() {
        PrimitiveTopology::TriangleList => Ok(indices.as_chunks().0.to_vec()),
        PrimitiveTopology::TriangleStrip => {
            let strips = indices.split(|&index| Some(index) == restart);
            let wind = |(number, at): (usize, &[u32])| [at[number % 2], at[1 - number % 2], at[2]];
            Ok(strips.flat_map(|strip| strip.windows(3).enumerate().map(wind)).collect())
        }
        _ => Err(unsupported("is made of lines or points")),
    }
}

/// A vertex attribute, as a vertex shader reads it.
struct Attribute {
    values: Vec<Vec4>,
    /// Whether it is in one of the formats that `Mesh::compress_mesh` encodes.
    is_compressed: bool,
}

impl Attribute {
    fn of(mesh: &Mesh, attribute: MeshVertexAttribute) -> Result<Option<Self>, Absence> {
        use VertexAttributeValues::*;
        fn read<T: Copy, const N: usize>(values: &[[T; N]], scalar: impl Fn(T) -> f32) -> Vec<Vec4> {
            let widen = |value: &[T; N]| std::array::from_fn(|index| value.get(index).map_or(1.0, |&own| scalar(own)));
            values.iter().map(widen).map(Vec4::from_array).collect()
        }

        let found = mesh.try_attribute_option(attribute).map_err(|_| unsupported("is only on the GPU"))?;
        let Some(found) = found else { return Ok(None) };
        let values = match found {
            Float32x2(values) => read(values, f32::from),
            Float32x3(values) => read(values, f32::from),
            Float32x4(values) => read(values, f32::from),
            Float16x4(values) => read(values, f32::from),
            Uint8x4(values) => read(values, f32::from),
            Uint16x4(values) => read(values, f32::from),
            Unorm8x4(values) => read(values, |value| f32::from(value) / 255.0),
            Unorm16x2(values) => read(values, |value| f32::from(value) / 65535.0),
            Unorm16x4(values) => read(values, |value| f32::from(value) / 65535.0),
            Snorm16x2(values) => read(values, |value| f32::from(value) / 32767.0),
            Snorm16x4(values) => read(values, |value| f32::from(value) / 32767.0),
            _ => return Err(unsupported(format!("has {} in a format that Sunlit does not read", attribute.name))),
        };
        Ok(Some(Self { values, is_compressed: matches!(found, Unorm16x2(_) | Snorm16x2(_) | Snorm16x4(_)) }))
    }

    fn map<T>(&self, convert: impl Fn(Vec4) -> T) -> Vec<T> {
        self.values.iter().copied().map(convert).collect()
    }
}

#[cfg(test)]
mod tests {
    use bevy::mesh::{Indices, MeshCompressionArgs};

    use super::*;

    #[test]
    fn a_compressed_mesh_has_the_vertices_of_the_plain_one() {
        let plain = Torus::new(1.0, 2.0).mesh().build().translated_by(Vec3::X).with_generated_tangents().unwrap();
        let compressed = plain.clone().compressed_mesh(&MeshCompressionArgs::regular()).unwrap();
        let [plain, compressed] =
            [plain, compressed].map(|mesh| convert(&mesh, "".into()).unwrap().geometries.remove(0));
        assert_eq!(plain.triangles(), compressed.triangles());
        for vertex in 0..plain.positions().len() {
            assert!(plain.positions()[vertex].abs_diff_eq(compressed.positions()[vertex], 1e-3));
            assert!(plain.normals()[vertex].abs_diff_eq(compressed.normals()[vertex], 1e-3));
            assert!(plain.tangents()[vertex].abs_diff_eq(compressed.tangents()[vertex], 1e-3));
            assert!(plain.uv_sets()[0][vertex].abs_diff_eq(compressed.uv_sets()[0][vertex], 1e-3));
        }
    }

    #[test]
    fn strips_keep_their_winding_and_restart() {
        let strip = Mesh::new(PrimitiveTopology::TriangleStrip, default());
        let strip = strip.with_inserted_indices(Indices::U16(vec![0, 1, 2, 3, u16::MAX, 4, 5, 6]));
        assert_eq!(triangles(&strip, 7).unwrap(), [[0, 1, 2], [2, 1, 3], [4, 5, 6]]);
    }
}
