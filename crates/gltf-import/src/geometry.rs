//! Reads one primitive's accessors into a [`Geometry`].

use std::collections::BTreeMap;

use glam::{Affine2, Vec2, Vec3, Vec4};
use gltf::json::mesh::Mode;
use serde_json::Value;
use sunlit_scene::{AssetError, Geometry};

use crate::accessor::vectors;
use crate::buffers::Buffers;
use crate::deformation;
use crate::error::{Fallible, Within};
use crate::flat_normals::with_flat_normals;
use crate::layout::{COLOR, Layout, NORMAL, POSITION, Streams, TANGENT, uv_name};
use crate::transform::UNIT_TOLERANCE;
use crate::warnings::{Notes, count_failures};

/// `None` if it has no triangles.
pub(crate) fn build(layout: &Layout, buffers: &Buffers, notes: &mut Notes) -> Fallible<Option<Geometry>> {
    let Streams { mut attributes, triangles } = match layout.draco {
        Some(extension) => decompress(layout, buffers, extension).within("Draco compression")?,
        None => Streams::default(),
    };
    let vertex_count = check_attributes(layout, buffers, &attributes)?;
    let mut triangles = match triangles {
        Some(triangles) => triangles,
        None => read_triangles(layout, buffers, vertex_count, notes)?,
    };
    if triangles.is_empty() {
        notes.add("skipped, because it has no triangles");
        return Ok(None);
    }
    if let Some(index) = triangles.as_flattened().iter().find(|&&index| index as usize >= vertex_count) {
        return Err(format!("index {index} is out of range: there are {vertex_count} vertices"));
    }

    let selection = if attributes.is_empty() { drop_unused_vertices(&mut triangles, vertex_count) } else { None };
    for (name, accessor) in &layout.attributes {
        if !attributes.contains_key(name) {
            attributes.insert(name.clone(), accessor.floats_at(buffers, selection.as_deref()).within(name)?);
        }
    }
    let mut geometry = assemble(layout, attributes, triangles, notes).map_err(|error| error.to_string())?;
    let targets = &layout.morph_targets;
    geometry = deformation::add_morph_targets(geometry, targets, buffers, vertex_count, selection.as_deref(), notes)?;
    if let Some(source) = layout.tangent_source {
        if geometry.normals().is_empty() {
            geometry = with_flat_normals(&geometry).map_err(|error| error.to_string())?;
        }
        geometry = geometry.with_tangents_for_texture(source.uv_set as usize, Affine2::from_mat2(source.matrix));
    }
    Ok(Some(geometry))
}

#[cfg(feature = "draco")]
fn decompress(layout: &Layout, buffers: &Buffers, extension: &Value) -> Fallible<Streams> {
    crate::codecs::draco::decode(buffers, layout, extension)
}

#[cfg(not(feature = "draco"))]
fn decompress(layout: &Layout, _: &Buffers, _: &Value) -> Fallible<Streams> {
    let has_fallback = layout.attributes.values().chain(&layout.indices).all(|accessor| accessor.has_data());
    has_fallback.then(Streams::default).ok_or_else(|| format!("it {}", crate::extensions::needs_feature("draco")))
}

/// Returns the number of vertices, which every attribute must have.
fn check_attributes(layout: &Layout, buffers: &Buffers, decompressed: &BTreeMap<String, Vec<f32>>) -> Fallible<usize> {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for (name, accessor) in &layout.attributes {
        let count = match decompressed.get(name) {
            Some(values) => values.len() / accessor.width,
            None => {
                accessor.check(buffers).within(name)?;
                accessor.count
            }
        };
        counts.insert(name, count);
    }
    let vertices = counts[POSITION];
    match counts.into_iter().find(|&(_, count)| count != vertices) {
        Some((name, count)) => {
            Err(format!("the accessor of {name} has a count of {count}, but POSITION's is {vertices}"))
        }
        None => Ok(vertices),
    }
}

fn read_triangles(layout: &Layout, buffers: &Buffers, vertices: usize, notes: &mut Notes) -> Fallible<Vec<[u32; 3]>> {
    let corners = match layout.indices {
        Some(indices) => indices.integers(buffers).within("indices")?,
        None => (0..vertices as u32).collect(),
    };
    let starts = 0..corners.len().saturating_sub(2);
    Ok(match layout.mode {
        Mode::TriangleStrip => starts.map(|at| [at, at + 1 + at % 2, at + 2 - at % 2].map(|at| corners[at])).collect(),
        Mode::TriangleFan => starts.map(|at| [at + 1, at + 2, 0].map(|at| corners[at])).collect(),
        _ => {
            let (triangles, rest) = corners.as_chunks();
            if !rest.is_empty() {
                notes.add(format_args!("{} indices do not make whole triangles; the rest is skipped", corners.len()));
            }
            triangles.to_vec()
        }
    })
}

/// Exporters let many primitives share one vertex buffer. If the triangles use at most half of the vertices, this
/// renumbers them, and returns the old index of each vertex that is left.
fn drop_unused_vertices(triangles: &mut [[u32; 3]], vertex_count: usize) -> Option<Vec<u32>> {
    let corners = triangles.as_flattened_mut();
    let mut used: Vec<u32>;
    // Either way, the work follows the number of corners.
    if corners.len() >= vertex_count {
        let mut is_used = vec![false; vertex_count];
        for &vertex in corners.iter() {
            is_used[vertex as usize] = true;
        }
        used = (0..vertex_count as u32).filter(|&vertex| is_used[vertex as usize]).collect();
    } else {
        used = corners.to_vec();
        used.sort_unstable();
        used.dedup();
    }
    if 2 * used.len() > vertex_count {
        return None;
    }
    for vertex in corners {
        *vertex = used.partition_point(|used| used < vertex) as u32;
    }
    Some(used)
}

fn assemble(
    layout: &Layout,
    mut attributes: BTreeMap<String, Vec<f32>>,
    triangles: Vec<[u32; 3]>,
    notes: &mut Notes,
) -> Result<Geometry, AssetError> {
    let is_unit = |vector: Vec3| (vector.length() - 1.0).abs() <= UNIT_TOLERANCE;
    let mut geometry = Geometry::new(vectors(attributes.remove(POSITION).unwrap_or_default()), triangles)?;
    if let Some(normals) = attributes.remove(NORMAL).map(vectors) {
        notes.repaired(count_failures(&normals, is_unit), "normals that were zero, not finite or not of unit length");
        geometry = geometry.with_normals(normals)?;
    }
    if let Some(tangents) = attributes.remove(TANGENT).map(vectors) {
        let broken = count_failures(&tangents, |tangent: Vec4| is_unit(tangent.truncate()) && tangent.w.abs() > 0.0);
        notes.repaired(broken, "tangents that were zero, not finite or not of unit length");
        geometry = geometry.with_tangents(tangents)?;
    }
    for name in (0..layout.uv_set_count()).map(uv_name) {
        // Zeros in a gap keep the later sets at their numbers.
        let uvs = attributes.remove(&name).map_or_else(|| vec![Vec2::ZERO; geometry.positions().len()], vectors);
        notes.repaired(count_failures(&uvs, Vec2::is_finite), &format!("UVs in {name} that were not finite"));
        geometry = geometry.with_uvs(uvs)?;
    }
    if let Some(values) = attributes.remove(COLOR) {
        let colors = match layout.attributes[COLOR].width {
            3 => values.chunks_exact(3).map(|rgb| Vec3::from_slice(rgb).extend(1.0)).collect(),
            _ => vectors(values),
        };
        let is_in_range = |color: Vec4| (color - 0.5).abs().cmple(Vec4::splat(0.501)).all();
        notes.repaired(count_failures(&colors, is_in_range), "vertex colours that were outside 0 to 1");
        geometry = geometry.with_colors(colors)?;
    }
    deformation::add_influences(geometry, &mut attributes, notes)
}
