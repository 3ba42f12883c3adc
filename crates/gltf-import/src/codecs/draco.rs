//! `KHR_draco_mesh_compression`.

use draco_core::{DataType, DecodeLimits, DecoderBuffer, Mesh, MeshDecoder};
use serde::Deserialize;
use serde_json::Value;

use super::contain_panic;
use crate::accessor::Accessor;
use crate::buffers::Buffers;
use crate::document::typed;
use crate::error::{Fallible, Within};
use crate::layout::{Layout, Streams};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Compression {
    buffer_view: usize,
    attributes: std::collections::BTreeMap<String, u32>,
}

/// The triangles, and those of the layout's attributes that are compressed.
pub(crate) fn decode(buffers: &Buffers, layout: &Layout, extension: &Value) -> Fallible<Streams> {
    let compression: Compression = typed(extension)?;
    let bytes = buffers.view(compression.buffer_view)?;
    // The accessors' counts were charged to the budget. Exporters get them slightly wrong, so leave some room.
    let with_room = |declared: usize| 2 * declared as u64 + 1024;
    let points = with_room(layout.vertex_count());
    let limits = DecodeLimits::default()
        .with_max_points(points)
        .with_max_faces(with_room(layout.triangle_count()))
        .with_max_decoded_bytes(points * 256);
    contain_panic(|| {
        let mut mesh = Mesh::new();
        let mut input = DecoderBuffer::new(bytes).with_limits(limits);
        MeshDecoder::new().decode(&mut input, &mut mesh).within("cannot decode it")?;
        if mesh.num_points() as u64 > points {
            return Err(format!("it has {} vertices, but declares {}", mesh.num_points(), layout.vertex_count()));
        }
        let triangles = mesh.faces().iter().map(|face| face.map(|point| point.0)).collect();
        let mut streams = Streams { triangles: Some(triangles), ..Streams::default() };
        for (name, accessor) in &layout.attributes {
            if let Some(&id) = compression.attributes.get(name) {
                streams.attributes.insert(name.clone(), read_attribute(&mesh, id, accessor).within(name)?);
            }
        }
        Ok(streams)
    })
}

fn read_attribute(mesh: &Mesh, id: u32, accessor: &Accessor) -> Fallible<Vec<f32>> {
    let attribute = mesh.attribute_by_unique_id(id).ok_or_else(|| format!("it holds no attribute {id}"))?;
    let width = usize::from(attribute.num_components());
    if width != accessor.width {
        return Err(format!("attribute {id} has {width} components, but its accessor has {}", accessor.width));
    }
    let mut values = attribute.read_f32s(mesh.num_points(), width);
    if !matches!(attribute.data_type(), DataType::Float32 | DataType::Float64) {
        accessor.normalize(&mut values);
    }
    Ok(values)
}
