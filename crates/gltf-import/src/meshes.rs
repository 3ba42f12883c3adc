//! The meshes that the scene draws, with their materials and textures. Nothing else is decoded.
//!
//! Meshes that read the same accessors share one [`Mesh`], whatever their materials.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use sunlit_scene::{Handle, Material, Mesh, VariantMaterials, background};

use crate::buffers::Buffers;
use crate::document::Document;
use crate::error::{Fallible, Within, lookup};
use crate::files::Files;
use crate::hierarchy::Placement;
use crate::layout::LayoutKey;
use crate::limits::Budget;
use crate::primitives::{self, Drafts, MaterialKey, Primitive};
use crate::warnings::Warnings;
use crate::{deformation, geometry, textures};

/// Every skinned entity has its own list of joints, and its own matrices on the GPU. Where more nodes than this share
/// a skin, each keeps only the joints that its mesh uses.
const MAX_NODES_WITH_A_WHOLE_SKIN: usize = 32;

pub(crate) struct Meshes {
    /// By mesh index. A mesh with nothing to draw is absent.
    pub loaded: BTreeMap<usize, LoadedMesh>,
    pub drafts: Drafts,
    /// By material index. A material has several if some primitives cannot use all of its textures.
    pub material_handles: BTreeMap<usize, Vec<Handle<Material>>>,
}

/// A mesh with its materials, as [`Node`](sunlit_scene::Node) has them.
pub(crate) struct LoadedMesh {
    pub shape: Shape,
    pub materials: Vec<Handle<Material>>,
    pub variants: VariantMaterials,
    /// The most morph targets that a primitive declares.
    pub morph_targets: usize,
}

/// What meshes with the same accessors share.
#[derive(Clone)]
pub(crate) struct Shape {
    pub mesh: Handle<Mesh>,
    /// One more than the highest joint with a weight, as the file numbers them. `None` for a rigid mesh.
    pub joints_needed: Option<usize>,
    /// If the mesh's joints were renumbered, the file's number for each.
    pub kept_joints: Option<Vec<u16>>,
    /// For each geometry, the planned primitive that it came from.
    primitives: Vec<usize>,
}

struct PlannedMesh<'a> {
    primitives: Vec<Primitive<'a>>,
    drops_unused_joints: bool,
    /// The index of the first mesh with the same accessors. Only that one is built.
    original: usize,
}

pub(crate) fn load<'a>(
    buffers: &'a Buffers<'a>,
    files: &'a Files<'a>,
    placements: &[Placement],
    warnings: &mut Warnings,
) -> Fallible<Meshes> {
    let document = buffers.document;
    let mut drafts = Drafts::new();
    let planned = plan(document, placements, &mut drafts, warnings)?;
    let shapes = build_shapes(buffers, &planned, warnings)?;

    let mut drawn: Vec<(usize, &Shape, Vec<&Primitive>)> = Vec::new();
    let mut keys: BTreeSet<&MaterialKey> = BTreeSet::new();
    for (&index, mesh) in &planned {
        let Some(shape) = shapes.get(&mesh.original) else { continue };
        let primitives: Vec<&Primitive> = shape.primitives.iter().map(|&index| &mesh.primitives[index]).collect();
        for primitive in &primitives {
            keys.insert(&primitive.material);
            keys.extend(primitive.variants.values());
        }
        drawn.push((index, shape, primitives));
    }

    let textures = textures::load(buffers, files, used_textures(&drafts, &keys), warnings)?;
    let mut handles: BTreeMap<&MaterialKey, Handle<Material>> = BTreeMap::new();
    let mut material_handles: BTreeMap<usize, Vec<Handle<Material>>> = BTreeMap::new();
    for key in keys {
        let handle = Handle::new(drafts[&key.index].finish(&textures, &key.unusable_slots));
        if let Some(index) = key.index {
            material_handles.entry(index).or_default().push(handle.clone());
        }
        handles.insert(key, handle);
    }

    let mut loaded = BTreeMap::new();
    for (index, shape, primitives) in drawn {
        let materials: Vec<_> = primitives.iter().map(|primitive| handles[&primitive.material].clone()).collect();
        let mut changes = Vec::new();
        for (geometry, primitive) in primitives.iter().enumerate() {
            changes.extend(primitive.variants.iter().map(|(&variant, key)| (variant, geometry, handles[key].clone())));
        }
        let variants = VariantMaterials::new(materials.clone(), document.extended.variants().len(), changes);
        let declared = document.extended.meshes[index].primitives.iter().map(|primitive| primitive.targets.len());
        let morph_targets = declared.max().unwrap_or(0);
        loaded.insert(index, LoadedMesh { shape: shape.clone(), materials, variants, morph_targets });
    }
    Ok(Meshes { loaded, drafts, material_handles })
}

/// Checks everything that the JSON alone can tell, the total size included, before any vertex is read.
fn plan<'a>(
    document: &'a Document,
    placements: &[Placement],
    drafts: &mut Drafts,
    warnings: &mut Warnings,
) -> Fallible<BTreeMap<usize, PlannedMesh<'a>>> {
    let mut used = BTreeSet::new();
    let mut meshes_by_skin: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for placement in placements.iter().filter(|placement| placement.is_in_scene) {
        let node = &document.core.nodes[placement.node];
        let Some(mesh) = node.mesh.map(|mesh| mesh.value()) else { continue };
        lookup(&document.core.meshes, "mesh", mesh).within(document.node_label(placement.node))?;
        used.insert(mesh);
        if let Some(skin) = node.skin {
            meshes_by_skin.entry(skin.value()).or_default().push(mesh);
        }
    }
    meshes_by_skin.retain(|_, meshes| meshes.len() > MAX_NODES_WITH_A_WHOLE_SKIN);
    let on_crowded_skins: BTreeSet<usize> = meshes_by_skin.into_values().flatten().collect();

    let budget = Budget::geometry();
    let mut originals: HashMap<(Vec<LayoutKey>, bool), usize> = HashMap::new();
    let mut planned = BTreeMap::new();
    for mesh in used {
        let primitives = primitives::of_mesh(document, mesh, drafts, warnings)?;
        let drops_unused_joints = on_crowded_skins.contains(&mesh);
        let layouts = primitives.iter().map(|primitive| primitive.layout.key()).collect();
        let original = match originals.entry((layouts, drops_unused_joints)) {
            Entry::Occupied(entry) => *entry.get(),
            Entry::Vacant(entry) => {
                for primitive in &primitives {
                    budget.spend(primitive.layout.bytes()).within(&primitive.label)?;
                }
                *entry.insert(mesh)
            }
        };
        planned.insert(mesh, PlannedMesh { primitives, drops_unused_joints, original });
    }
    Ok(planned)
}

/// By the index of each original mesh that has triangles.
fn build_shapes(
    buffers: &Buffers,
    planned: &BTreeMap<usize, PlannedMesh>,
    warnings: &mut Warnings,
) -> Fallible<BTreeMap<usize, Shape>> {
    let originals = || planned.iter().filter(|(index, mesh)| mesh.original == **index);
    let primitives: Vec<&Primitive> = originals().flat_map(|(_, mesh)| &mesh.primitives).collect();
    let built = background::map(&primitives, |primitive| {
        let mut warnings = Warnings::default();
        let geometry = geometry::build(&primitive.layout, buffers, &mut warnings.about(&primitive.label));
        (geometry.within(&primitive.label), warnings)
    });

    let mut built = built.into_iter();
    let mut shapes = BTreeMap::new();
    for (&index, plan) in originals() {
        let mut mesh = Mesh::default();
        mesh.name = buffers.document.core.meshes[index].name.clone().unwrap_or_else(|| format!("mesh {index}"));
        let mut primitives = Vec::new();
        for (primitive, (geometry, new_warnings)) in built.by_ref().take(plan.primitives.len()).enumerate() {
            warnings.append(new_warnings);
            if let Some(geometry) = geometry? {
                mesh.geometries.push(geometry);
                primitives.push(primitive);
            }
        }
        if !primitives.is_empty() {
            let joints_needed = deformation::joints_needed(&mesh);
            let kept_joints = plan.drops_unused_joints.then(|| mesh.drop_unused_joints());
            shapes.insert(index, Shape { mesh: mesh.into(), joints_needed, kept_joints, primitives });
        }
    }
    Ok(shapes)
}

fn used_textures(drafts: &Drafts, keys: &BTreeSet<&MaterialKey>) -> BTreeSet<usize> {
    let mut used = BTreeSet::new();
    for key in keys {
        let slots = drafts[&key.index].slots.iter().filter(|(slot, _)| !key.unusable_slots.contains(slot));
        used.extend(slots.map(|(_, usage)| usage.texture));
    }
    used
}
