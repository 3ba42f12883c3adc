//! What a primitive consists of, as far as the JSON alone tells.

use std::collections::BTreeMap;

use glam::{Mat2, Vec2};
use gltf::json::accessor::Type;
use gltf::json::mesh::Mode;
use gltf::json::validation::Checked;
use serde_json::Value;
use sunlit_scene::Geometry;

use crate::accessor::{Accessor, AccessorId};
use crate::deformation::{self, TargetLayout};
use crate::document::Document;
use crate::error::{Fallible, Within};
use crate::warnings::Notes;

pub(crate) const POSITION: &str = "POSITION";
pub(crate) const NORMAL: &str = "NORMAL";
pub(crate) const TANGENT: &str = "TANGENT";
pub(crate) const COLOR: &str = "COLOR_0";

/// The accessors of a primitive of triangles.
pub(crate) struct Layout<'a> {
    /// Those that Sunlit uses. There is always a position.
    pub attributes: BTreeMap<String, Accessor<'a>>,
    pub morph_targets: Vec<TargetLayout<'a>>,
    pub indices: Option<Accessor<'a>>,
    pub mode: Mode,
    pub draco: Option<&'a Value>,
    /// What to generate tangents from. `None` if the primitive has its own, or its materials need none.
    pub tangent_source: Option<TangentSource>,
}

/// A UV set, and the linear part of its texture's transform.
#[derive(Clone, Copy)]
pub(crate) struct TangentSource {
    pub uv_set: u32,
    pub matrix: Mat2,
}

impl TangentSource {
    pub fn new(uv_set: u32, matrix: Mat2) -> Self {
        // Stretching U or V changes no direction. Leaving it out lets more primitives share their geometry.
        let rows = [0, 1].map(|row| matrix.row(row).normalize_or_zero() + Vec2::ZERO);
        Self { uv_set, matrix: Mat2::from_cols(rows[0], rows[1]).transpose() }
    }
}

/// Layouts with equal keys give equal geometries.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct LayoutKey {
    attributes: Vec<(String, AccessorId)>,
    morph_targets: Vec<[Option<AccessorId>; 3]>,
    indices: Option<AccessorId>,
    mode: u32,
    draco: Option<String>,
    tangent_source: Option<(u32, [u32; 4])>,
}

/// A primitive's numbers, as far as they have been read.
#[derive(Default)]
pub(crate) struct Streams {
    pub attributes: BTreeMap<String, Vec<f32>>,
    pub triangles: Option<Vec<[u32; 3]>>,
}

impl<'a> Layout<'a> {
    /// `None` for a primitive that cannot be drawn.
    pub fn new(document: &'a Document, mesh: usize, primitive: usize, notes: &mut Notes) -> Fallible<Option<Self>> {
        let core = &document.core.meshes[mesh].primitives[primitive];
        let extended = &document.extended.meshes[mesh].primitives[primitive];
        let is_empty = |index: usize| document.core.accessors.get(index).is_some_and(|json| json.count.0 == 0);
        let indices = core.indices.map(|index| index.value());
        let mut skip = |why| {
            notes.add(format_args!("skipped, because {why}"));
            Ok(None)
        };
        let mode = match core.mode {
            Checked::Valid(Mode::Points) => return skip("points are not drawn"),
            Checked::Valid(Mode::Lines | Mode::LineLoop | Mode::LineStrip) => return skip("lines are not drawn"),
            Checked::Valid(mode) => mode,
            Checked::Invalid => return Err("its mode is not one of glTF's".into()),
        };
        match extended.attributes.get(POSITION) {
            None => return skip("it has no POSITION"),
            Some(&position) if is_empty(position) || indices.is_some_and(is_empty) => return skip("it is empty"),
            Some(_) => {}
        }

        let mut attributes = BTreeMap::new();
        for (name, &index) in &extended.attributes {
            let types: &[Type] = match name.as_str() {
                _ if is_empty(index) => {
                    notes.add(format_args!("the attribute {name} is empty, so it is not used"));
                    continue;
                }
                POSITION | NORMAL => &[Type::Vec3],
                TANGENT => &[Type::Vec4],
                COLOR => &[Type::Vec3, Type::Vec4],
                _ if (0..Geometry::MAX_UV_SETS).any(|set| *name == uv_name(set)) => &[Type::Vec2],
                _ if deformation::is_influence(name, &extended.attributes) => &[Type::Vec4],
                _ => {
                    notes.add(format_args!("the attribute {name} is not used"));
                    continue;
                }
            };
            let mut accessor = Accessor::open(document, index, types).within(name)?;
            if name == COLOR && accessor.is_integer() && !accessor.normalized {
                notes.add("COLOR_0 has integers that are not marked as normalized, and is read as if they were");
                accessor.normalized = true;
            }
            // Joints are indices whatever the file says, and weights are divided by their sum in any case.
            accessor.normalized &= !name.starts_with("JOINTS_");
            accessor.normalized |= name.starts_with("WEIGHTS_");
            attributes.insert(name.clone(), accessor);
        }
        if !attributes.contains_key(NORMAL) && attributes.remove(TANGENT).is_some() {
            notes.add("its tangents are ignored, because it has no normals");
        }
        let indices = indices.map(|index| Accessor::open(document, index, &[Type::Scalar]));
        Ok(Some(Self {
            indices: indices.transpose().within("indices")?,
            morph_targets: TargetLayout::open_all(document, &extended.targets, &attributes)?,
            attributes,
            mode,
            draco: extended.extensions.draco.as_ref(),
            tangent_source: None,
        }))
    }

    /// Generates tangents from the first of `sources` whose UV set it has, unless it has tangents already.
    pub fn require_tangents(&mut self, mut sources: impl Iterator<Item = TangentSource>) {
        if self.tangent_source.is_none() && !self.attributes.contains_key(TANGENT) {
            self.tangent_source = sources.find(|source| self.has_uv_set(source.uv_set));
        }
    }

    pub fn key(&self) -> LayoutKey {
        let tangent_key = |source: TangentSource| (source.uv_set, source.matrix.to_cols_array().map(f32::to_bits));
        LayoutKey {
            attributes: self.attributes.iter().map(|(name, accessor)| (name.clone(), accessor.id())).collect(),
            morph_targets: self.morph_targets.iter().map(TargetLayout::key).collect(),
            indices: self.indices.map(|indices| indices.id()),
            mode: self.mode.as_gl_enum(),
            draco: self.draco.map(Value::to_string),
            tangent_source: self.tangent_source.map(tangent_key),
        }
    }

    pub fn has_uv_set(&self, set: u32) -> bool {
        self.attributes.contains_key(&uv_name(set as usize))
    }

    pub fn uv_set_count(&self) -> usize {
        (0..Geometry::MAX_UV_SETS).rfind(|&set| self.has_uv_set(set as u32)).map_or(0, |last| last + 1)
    }

    pub fn vertex_count(&self) -> usize {
        self.attributes[POSITION].count
    }

    pub fn triangle_count(&self) -> usize {
        let corners = self.indices.map_or(self.vertex_count(), |indices| indices.count);
        if self.mode == Mode::Triangles { corners / 3 } else { corners.saturating_sub(2) }
    }

    /// The most memory that the geometry can take.
    pub fn bytes(&self) -> u64 {
        let corners = 3 * self.triangle_count() as u64;
        let mut vertices = self.attributes.values().map(|accessor| accessor.count as u64).max().unwrap_or(0);
        if self.draco.is_none() {
            // A primitive keeps all of its accessors' vertices only if it uses more than half of them.
            vertices = vertices.min(2 * corners);
        }
        let mut floats = self.attributes.values().map(|accessor| accessor.width as u64).sum::<u64>();
        floats += 2 * (0..self.uv_set_count() as u32).filter(|&set| !self.has_uv_set(set)).count() as u64;
        let mut split_vertices = 0;
        if self.tangent_source.is_some() {
            // Every corner may become a vertex, with a new normal and tangent.
            split_vertices = corners;
            floats += 7;
        }
        let mut bytes = 4 * floats * (vertices + split_vertices) + 4 * corners;

        // A renderer stores an index and as many deltas for every target's vertices.
        let has_directions = split_vertices > 0 || self.morph_targets.iter().any(TargetLayout::has_directions);
        let entry_bytes = if has_directions { 40 } else { 16 };
        for target in &self.morph_targets {
            let changed = target.max_changed_vertices().min(vertices);
            if changed > 0 {
                bytes = bytes.saturating_add(entry_bytes * (changed + split_vertices));
            }
        }
        bytes
    }
}

pub(crate) fn uv_name(set: usize) -> String {
    format!("TEXCOORD_{set}")
}
