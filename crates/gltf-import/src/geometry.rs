//! One primitive's accessors as a [`Geometry`].

use std::collections::BTreeMap;

use glam::{Vec2, Vec3, Vec4};
use gltf::json::accessor::Type;
use gltf::json::mesh::Mode;
use gltf::json::validation::Checked;
use serde_json::Value;
use sunlit_scene::{AssetError, Geometry, MorphTarget};

use crate::accessor::Accessor;
use crate::buffers::Buffers;
use crate::deformation::{self, TargetLayout};
use crate::document::Document;
use crate::error::{Fallible, Within};
use crate::transform::UNIT_TOLERANCE;
use crate::warnings::Notes;

const POSITION: &str = "POSITION";
const NORMAL: &str = "NORMAL";
const TANGENT: &str = "TANGENT";
const COLOR: &str = "COLOR_0";

/// What a primitive of triangles consists of, known without reading its bytes.
pub(crate) struct Layout<'a> {
    /// Those that Sunlit uses. There is always a position.
    pub attributes: BTreeMap<String, Accessor<'a>>,
    morph_targets: Vec<TargetLayout<'a>>,
    indices: Option<Accessor<'a>>,
    mode: Mode,
    draco: Option<&'a Value>,
    /// The UV set to generate tangents from, if the primitive turns out to have none.
    pub tangent_uv_set: Option<u32>,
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
        let mut skip = |why| {
            notes.add(format_args!("skipped, because {why}"));
            Ok(None)
        };
        let mode = match core.mode {
            Checked::Valid(Mode::Points) => return skip("points are not drawn"),
            Checked::Valid(Mode::Lines | Mode::LineLoop | Mode::LineStrip) => return skip("lines are not drawn"),
            Checked::Valid(_) if !extended.attributes.contains_key(POSITION) => return skip("it has no POSITION"),
            Checked::Valid(mode) => mode,
            Checked::Invalid => return Err("its mode is not one of glTF's".into()),
        };
        let mut attributes = BTreeMap::new();
        for (name, &index) in &extended.attributes {
            let types: &[Type] = match name.as_str() {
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
        let indices = core.indices.map(|index| Accessor::open(document, index.value(), &[Type::Scalar]));
        let indices = indices.transpose().within("indices")?;
        let morph_targets = TargetLayout::open_all(document, &extended.targets, &attributes)?;
        Ok(Some(Self {
            attributes,
            morph_targets,
            indices,
            mode,
            draco: extended.extensions.draco.as_ref(),
            tangent_uv_set: None,
        }))
    }

    pub fn has_uv_set(&self, set: u32) -> bool {
        self.attributes.contains_key(&uv_name(set as usize))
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
        let triangles = self.triangle_count() as u64;
        let mut vertices = self.attributes.values().map(|accessor| accessor.count as u64).max().unwrap_or(0);
        let mut floats = self.attributes.values().map(|accessor| accessor.width as u64).sum::<u64>();
        floats += 2 * (0..self.uv_set_count() as u32).filter(|&set| !self.has_uv_set(set)).count() as u64;
        // A renderer stores all targets alike, even those that are empty.
        let has_directions = self.morph_targets.iter().any(|target| target.floats_per_vertex() > 3);
        floats += self.morph_targets.len() as u64 * if has_directions { 9 } else { 3 };
        if self.generated_tangent_set().is_some() {
            // Every corner may become a vertex, with a new normal and tangent, and a normal for each morph target.
            (vertices, floats) = (vertices + 3 * triangles, floats + 7 + 3 * self.morph_targets.len() as u64);
        }
        vertices.saturating_mul(4 * floats).saturating_add(12 * triangles)
    }

    /// `None` if it has no triangles.
    pub fn build(&self, buffers: &Buffers, notes: &mut Notes) -> Fallible<Option<Geometry>> {
        let mut streams = match self.draco {
            Some(extension) => self.decompress(buffers, extension).within("Draco compression")?,
            None => Streams::default(),
        };
        for (name, accessor) in &self.attributes {
            if !streams.attributes.contains_key(name) {
                streams.attributes.insert(name.clone(), accessor.floats(buffers).within(name)?);
            }
        }
        let vertices = streams.attributes[POSITION].len() / 3;
        for (name, accessor) in &self.attributes {
            let count = streams.attributes[name].len() / accessor.width;
            if count != vertices {
                return Err(format!("the accessor of {name} has a count of {count}, but POSITION's is {vertices}"));
            }
        }
        let triangles = match streams.triangles {
            Some(triangles) => triangles,
            None => self.read_triangles(buffers, vertices, notes)?,
        };
        if triangles.is_empty() {
            notes.add("skipped, because it has no triangles");
            return Ok(None);
        }
        let read = |(index, target): (usize, &TargetLayout)| {
            target.read(buffers, vertices).within(format_args!("morph target {index}"))
        };
        let morph_targets = self.morph_targets.iter().enumerate().map(read).collect::<Fallible<_>>()?;
        self.assemble(streams.attributes, morph_targets, triangles, notes).map(Some).map_err(|error| error.to_string())
    }

    #[cfg(feature = "draco")]
    fn decompress(&self, buffers: &Buffers, extension: &Value) -> Fallible<Streams> {
        crate::codecs::draco::decode(buffers, self, extension)
    }

    #[cfg(not(feature = "draco"))]
    fn decompress(&self, _: &Buffers, _: &Value) -> Fallible<Streams> {
        let has_fallback = self.attributes.values().chain(&self.indices).all(Accessor::has_data);
        has_fallback.then(Streams::default).ok_or_else(|| format!("it {}", crate::extensions::needs_feature("draco")))
    }

    fn read_triangles(&self, buffers: &Buffers, vertices: usize, notes: &mut Notes) -> Fallible<Vec<[u32; 3]>> {
        let corners = match self.indices {
            Some(indices) => indices.integers(buffers).within("indices")?,
            None => (0..vertices as u32).collect(),
        };
        let sliding = 0..corners.len().saturating_sub(2);
        Ok(match self.mode {
            Mode::TriangleStrip => {
                sliding.map(|at| [at, at + 1 + at % 2, at + 2 - at % 2].map(|at| corners[at])).collect()
            }
            Mode::TriangleFan => sliding.map(|at| [at + 1, at + 2, 0].map(|at| corners[at])).collect(),
            _ => {
                let (triangles, rest) = corners.as_chunks();
                if !rest.is_empty() {
                    notes.add(format_args!(
                        "{} indices do not make whole triangles; the rest is skipped",
                        corners.len()
                    ));
                }
                triangles.to_vec()
            }
        })
    }

    fn assemble(
        &self,
        mut attributes: BTreeMap<String, Vec<f32>>,
        morph_targets: Vec<MorphTarget>,
        triangles: Vec<[u32; 3]>,
        notes: &mut Notes,
    ) -> Result<Geometry, AssetError> {
        let mut report = |count: usize, what: &str| {
            if count > 0 {
                notes.add(format_args!("repaired {count} {what}"));
            }
        };
        let is_unit = |vector: Vec3| (vector.length() - 1.0).abs() <= UNIT_TOLERANCE;
        let mut geometry = Geometry::new(vectors(attributes.remove(POSITION).unwrap_or_default()), triangles)?;
        if let Some(normals) = attributes.remove(NORMAL).map(vectors) {
            report(count_failures(&normals, is_unit), "normals that were zero, not finite or not of unit length");
            geometry = geometry.with_normals(normals)?;
        }
        if let Some(tangents) = attributes.remove(TANGENT).map(vectors) {
            let broken =
                count_failures(&tangents, |tangent: Vec4| is_unit(tangent.truncate()) && tangent.w.abs() > 0.0);
            report(broken, "tangents that were zero, not finite or not of unit length");
            geometry = geometry.with_tangents(tangents)?;
        }
        for name in (0..self.uv_set_count()).map(uv_name) {
            // Zeros in a gap keep the later sets at their numbers.
            let uvs = attributes.remove(&name).map_or_else(|| vec![Vec2::ZERO; geometry.positions().len()], vectors);
            report(count_failures(&uvs, Vec2::is_finite), &format!("UVs in {name} that were not finite"));
            geometry = geometry.with_uvs(uvs)?;
        }
        if let Some(values) = attributes.remove(COLOR) {
            let colors = match self.attributes[COLOR].width {
                3 => values.chunks_exact(3).map(|rgb| Vec3::from_slice(rgb).extend(1.0)).collect(),
                _ => vectors(values),
            };
            let is_in_range = |color: Vec4| (color - 0.5).abs().cmple(Vec4::splat(0.501)).all();
            report(count_failures(&colors, is_in_range), "vertex colours that were outside 0 to 1");
            geometry = geometry.with_colors(colors)?;
        }
        geometry = deformation::add_influences(geometry, &mut attributes, &mut report)?;
        geometry = deformation::add_morph_targets(geometry, morph_targets, &mut report)?;
        match self.generated_tangent_set() {
            Some(set) if geometry.normals().is_empty() => {
                Ok(with_flat_normals(&geometry)?.with_generated_tangents(set))
            }
            Some(set) => Ok(geometry.with_generated_tangents(set)),
            None => Ok(geometry),
        }
    }

    fn generated_tangent_set(&self) -> Option<usize> {
        self.tangent_uv_set.filter(|_| !self.attributes.contains_key(TANGENT)).map(|set| set as usize)
    }

    fn uv_set_count(&self) -> usize {
        (0..Geometry::MAX_UV_SETS).rfind(|&set| self.has_uv_set(set as u32)).map_or(0, |last| last + 1)
    }
}

fn uv_name(set: usize) -> String {
    format!("TEXCOORD_{set}")
}

pub(crate) fn vectors<V: bytemuck::Pod>(values: Vec<f32>) -> Vec<V> {
    bytemuck::pod_collect_to_vec(&values)
}

pub(crate) fn count_failures<V: Copy>(values: &[V], is_good: impl Fn(V) -> bool) -> usize {
    values.iter().filter(|&&value| !is_good(value)).count()
}

/// Tangents need normals, so a flat-shaded geometry gets a vertex for each corner.
fn with_flat_normals(geometry: &Geometry) -> Result<Geometry, AssetError> {
    /// An attribute that is absent stays absent.
    fn per_corner<T: Copy>(geometry: &Geometry, values: &[T]) -> Vec<T> {
        geometry.triangles().as_flattened().iter().filter_map(|&vertex| values.get(vertex as usize).copied()).collect()
    }
    let triangles = (0..geometry.triangles().len() as u32).map(|index| [0, 1, 2].map(|corner| 3 * index + corner));
    let mut flat =
        Geometry::new(per_corner(geometry, geometry.positions()), triangles.collect())?.with_smooth_normals();
    for uvs in geometry.uv_sets() {
        flat = flat.with_uvs(per_corner(geometry, uvs))?;
    }
    for set in geometry.joint_sets() {
        flat = flat.with_joints(per_corner(geometry, &set.joints), per_corner(geometry, &set.weights))?;
    }
    for target in geometry.morph_targets() {
        let target = MorphTarget::new(per_corner(geometry, &target.positions));
        let normals = flat_normal_deltas(&flat, &target.positions);
        flat = flat.with_morph_target(target.with_normals(normals))?;
    }
    if geometry.colors().is_empty() { Ok(flat) } else { flat.with_colors(per_corner(geometry, geometry.colors())) }
}

/// What keeps a geometry with a vertex for each corner flat-shaded once it has moved by `deltas`.
fn flat_normal_deltas(flat: &Geometry, deltas: &[Vec3]) -> Vec<Vec3> {
    let of_triangle = |first: usize| {
        let [a, b, c] = [0, 1, 2].map(|corner| flat.positions()[first + corner] + deltas[first + corner]);
        [(b - a).cross(c - a).try_normalize().map_or(Vec3::ZERO, |normal| normal - flat.normals()[first]); 3]
    };
    (0..deltas.len()).step_by(3).flat_map(of_triangle).collect()
}
