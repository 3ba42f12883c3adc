//! The meshes that the scene draws, with their materials and textures. Nothing else is decoded.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use sunlit_scene::{Handle, Material, Mesh, TextureBinding, TextureSlot};

use crate::buffers::Buffers;
use crate::document::Document;
use crate::error::{Fallible, Within, label, lookup};
use crate::files::Files;
use crate::geometry::Layout;
use crate::hierarchy::Placement;
use crate::limits::Budget;
use crate::material::Draft;
use crate::warnings::{Notes, Warnings};
use crate::{deformation, parallel, textures};

/// A mesh with what it wears, as [`Node`](sunlit_scene::Node) has them.
pub(crate) struct DressedMesh {
    pub mesh: Handle<Mesh>,
    pub materials: Vec<Handle<Material>>,
    /// For each geometry, the materials of the variants that change it.
    pub variants: Vec<BTreeMap<usize, Handle<Material>>>,
    /// The most morph targets that a primitive declares.
    pub morph_targets: usize,
    /// How many joints a skin needs for it: one more than the highest that pulls a vertex. `None` for a rigid mesh.
    pub joints_needed: Option<usize>,
}

/// A material's index, or `None` for the default, and the slots that a primitive cannot use.
type MaterialKey = (Option<usize>, Vec<TextureSlot>);
type Drafts = BTreeMap<Option<usize>, Draft>;

struct Primitive<'a> {
    label: String,
    mesh: usize,
    layout: Layout<'a>,
    material: MaterialKey,
    variants: BTreeMap<usize, MaterialKey>,
}

/// By mesh index. A mesh with nothing to draw is absent.
pub(crate) fn load<'a>(
    document: &Document,
    buffers: &'a Buffers<'a>,
    files: &'a Files<'a>,
    placements: &[Placement],
    warnings: &mut Warnings,
) -> Fallible<BTreeMap<usize, DressedMesh>> {
    let mut drafts = Drafts::new();
    let primitives = plan(document, placements, &mut drafts, warnings)?;
    let built = parallel::map(&primitives, |primitive| {
        let mut warnings = Warnings::default();
        let geometry = primitive.layout.build(buffers, &mut warnings.about(&primitive.label));
        (geometry.within(&primitive.label), warnings)
    });
    let mut parts: BTreeMap<usize, (Vec<&Primitive>, Vec<_>)> = BTreeMap::new();
    for (primitive, (geometry, new_warnings)) in primitives.iter().zip(built) {
        warnings.append(new_warnings);
        if let Some(geometry) = geometry? {
            parts.entry(primitive.mesh).or_default().extend([(primitive, geometry)]);
        }
    }

    let keys = parts.values().flat_map(|(primitives, _)| primitives);
    let keys: BTreeSet<&MaterialKey> =
        keys.flat_map(|primitive| primitive.variants.values().chain([&primitive.material])).collect();
    let textures = textures::load(buffers, files, used_textures(&drafts, &keys), warnings)?;
    let materials = finish_materials(&drafts, keys, &textures);

    let dress = |(index, (primitives, geometries)): (usize, (Vec<&Primitive>, Vec<_>))| {
        let mut mesh = Mesh::new(geometries);
        mesh.name = document.core.meshes[index].name.clone().unwrap_or_else(|| format!("mesh {index}"));
        let variants = |primitive: &&Primitive| {
            primitive.variants.iter().map(|(&variant, key)| (variant, materials[key].clone())).collect()
        };
        let declared = document.extended.meshes[index].primitives.iter().map(|primitive| primitive.targets.len());
        let dressed = DressedMesh {
            morph_targets: declared.max().unwrap_or(0),
            joints_needed: deformation::joints_needed(&mesh),
            mesh: mesh.into(),
            materials: primitives.iter().map(|primitive| materials[&primitive.material].clone()).collect(),
            variants: primitives.iter().map(variants).collect(),
        };
        (index, dressed)
    };
    Ok(parts.into_iter().map(dress).collect())
}

/// Checks everything that the JSON alone can tell, the total size included, before any vertex is read.
fn plan<'a>(
    document: &'a Document,
    placements: &[Placement],
    drafts: &mut Drafts,
    warnings: &mut Warnings,
) -> Fallible<Vec<Primitive<'a>>> {
    let mut used = BTreeSet::new();
    for placement in placements.iter().filter(|placement| placement.is_in_scene) {
        if let Some(mesh) = document.core.nodes[placement.node].mesh {
            lookup(&document.core.meshes, "mesh", mesh.value()).within(document.node_label(placement.node))?;
            used.insert(mesh.value());
        }
    }
    let budget = Budget::geometry();
    let mut primitives = Vec::new();
    for mesh in used {
        let json = &document.core.meshes[mesh];
        let mesh_label = label("mesh", mesh, json.name.as_deref());
        if json.primitives.is_empty() {
            warnings.about(&mesh_label).add("skipped, because it has no primitives");
        }
        let primitives_of_mesh = &document.extended.meshes[mesh].primitives;
        deformation::warn_of_unplayed(primitives_of_mesh, &mesh_label, warnings);
        for index in 0..json.primitives.len() {
            let label = format!("{mesh_label} primitive {index}");
            if let Some(primitive) = plan_primitive(document, mesh, index, &label, drafts, warnings).within(&label)? {
                budget.spend(primitive.layout.bytes()).within(&label)?;
                primitives.push(primitive);
            }
        }
    }
    Ok(primitives)
}

fn plan_primitive<'a>(
    document: &'a Document,
    mesh: usize,
    index: usize,
    label: &str,
    drafts: &mut Drafts,
    warnings: &mut Warnings,
) -> Fallible<Option<Primitive<'a>>> {
    let Some(mut layout) = Layout::new(document, mesh, index, &mut warnings.about(label))? else { return Ok(None) };
    let mut wear = |material: Option<usize>| -> Fallible<MaterialKey> {
        let draft = match drafts.entry(material) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(Draft::new(document, material, warnings)?),
        };
        let uv_set = draft.tangent_uv_sets().find(|&set| layout.has_uv_set(set));
        layout.tangent_uv_set = layout.tangent_uv_set.or(uv_set);
        Ok((material, unusable_slots(draft, &layout, &mut warnings.about(label))))
    };
    let material = wear(document.core.meshes[mesh].primitives[index].material.map(|index| index.value()))?;
    let mut variants = BTreeMap::new();
    for mapping in &document.extended.meshes[mesh].primitives[index].extensions.variants.mappings {
        let key = wear(Some(mapping.material))?;
        for &variant in &mapping.variants {
            lookup(document.extended.variants(), "material variant", variant)?;
            variants.insert(variant, key.clone());
        }
    }
    Ok(Some(Primitive { label: label.into(), mesh, layout, material, variants }))
}

/// The normal maps whose UV set the primitive lacks. Any other texture without UVs reads one texel.
fn unusable_slots(draft: &Draft, layout: &Layout, notes: &mut Notes) -> Vec<TextureSlot> {
    let mut unusable = Vec::new();
    for (&slot, usage) in draft.slots.iter().filter(|(_, usage)| !layout.has_uv_set(usage.uv_set)) {
        let is_normal_map = matches!(slot, TextureSlot::Normal | TextureSlot::ClearcoatNormal);
        let outcome = if is_normal_map { "is skipped" } else { "is read at (0, 0)" };
        let (set, material) = (usage.uv_set, &draft.label);
        notes.add(format_args!("it has no UVs in TEXCOORD_{set}, so the {slot:?} texture of {material} {outcome}"));
        unusable.extend(is_normal_map.then_some(slot));
    }
    unusable
}

fn used_textures(drafts: &Drafts, keys: &BTreeSet<&MaterialKey>) -> BTreeSet<usize> {
    let mut used = BTreeSet::new();
    for (material, skipped) in keys {
        let slots = drafts[material].slots.iter().filter(|(slot, _)| !skipped.contains(slot));
        used.extend(slots.map(|(_, usage)| usage.texture));
    }
    used
}

fn finish_materials<'a>(
    drafts: &Drafts,
    keys: BTreeSet<&'a MaterialKey>,
    textures: &BTreeMap<usize, TextureBinding>,
) -> BTreeMap<&'a MaterialKey, Handle<Material>> {
    keys.into_iter().map(|key| (key, drafts[&key.0].finish(textures, &key.1).into())).collect()
}
