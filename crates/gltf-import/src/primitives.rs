//! The primitives that the scene draws, and their materials, as far as the JSON alone tells.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use sunlit_scene::TextureSlot;

use crate::deformation;
use crate::document::Document;
use crate::error::{Fallible, Within, label, lookup};
use crate::layout::Layout;
use crate::material::Draft;
use crate::warnings::{Notes, Warnings};

/// By material index, or `None` for the default material.
pub(crate) type Drafts = BTreeMap<Option<usize>, Draft>;

/// A material as one primitive can use it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct MaterialKey {
    pub index: Option<usize>,
    pub unusable_slots: Vec<TextureSlot>,
}

pub(crate) struct Primitive<'a> {
    pub label: String,
    pub layout: Layout<'a>,
    pub material: MaterialKey,
    /// By the index of each variant that changes it.
    pub variants: BTreeMap<usize, MaterialKey>,
}

/// The primitives that can be drawn, of a mesh that exists. Their materials are added to `drafts`.
pub(crate) fn of_mesh<'a>(
    document: &'a Document,
    mesh: usize,
    drafts: &mut Drafts,
    warnings: &mut Warnings,
) -> Fallible<Vec<Primitive<'a>>> {
    let json = &document.extended.meshes[mesh].primitives;
    let mesh_label = label("mesh", mesh, document.core.meshes[mesh].name.as_deref());
    if json.is_empty() {
        warnings.about(&mesh_label).add("skipped, because it has no primitives");
    }
    deformation::warn_of_unsupported(json, &mesh_label, warnings);
    let mut primitives = Vec::new();
    for index in 0..json.len() {
        let label = format!("{mesh_label} primitive {index}");
        primitives.extend(open(document, mesh, index, &label, drafts, warnings).within(&label)?);
    }
    Ok(primitives)
}

fn open<'a>(
    document: &'a Document,
    mesh: usize,
    index: usize,
    label: &str,
    drafts: &mut Drafts,
    warnings: &mut Warnings,
) -> Fallible<Option<Primitive<'a>>> {
    let Some(mut layout) = Layout::new(document, mesh, index, &mut warnings.about(label))? else { return Ok(None) };
    let mut use_material = |index: Option<usize>, warnings: &mut Warnings| -> Fallible<MaterialKey> {
        let draft = match drafts.entry(index) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(Draft::new(document, index, warnings)?),
        };
        layout.require_tangents(draft.tangent_sources());
        Ok(MaterialKey { index, unusable_slots: unusable_slots(draft, &layout, &mut warnings.about(label)) })
    };
    let material = document.core.meshes[mesh].primitives[index].material;
    let material = use_material(material.map(|index| index.value()), warnings)?;

    // Optimisers remove materials and variants, and leave the mappings to them behind.
    let mut variants = BTreeMap::new();
    for mapping in &document.extended.meshes[mesh].primitives[index].extensions.variants.mappings {
        let Some(mapped) = mapping.material else {
            warnings.about(label).add("a variant's mapping is ignored, because it has no material");
            continue;
        };
        if let Err(cause) = lookup(&document.extended.materials, "material", mapped) {
            warnings.about(label).add(format_args!("a variant's mapping is ignored, because {cause}"));
            continue;
        }
        let key = use_material(Some(mapped), warnings)?;
        for &variant in &mapping.variants {
            match lookup(document.extended.variants(), "material variant", variant) {
                Ok(_) => _ = variants.insert(variant, key.clone()),
                Err(cause) => warnings.about(label).add(format_args!("a mapping is ignored, because {cause}")),
            }
        }
    }
    Ok(Some(Primitive { label: label.into(), layout, material, variants }))
}

/// The normal maps whose UV set the primitive lacks. Any other texture without UVs reads one texel.
fn unusable_slots(draft: &Draft, layout: &Layout, notes: &mut Notes) -> Vec<TextureSlot> {
    let mut unusable = Vec::new();
    for (&slot, usage) in draft.slots.iter().filter(|(_, usage)| !layout.has_uv_set(usage.uv_set)) {
        let is_normal_map = matches!(slot, TextureSlot::Normal | TextureSlot::ClearcoatNormal);
        let outcome = if is_normal_map { "is skipped" } else { "is read at (0, 0)" };
        let (set, material) = (usage.uv_set, &draft.label);
        notes.add(format_args!("it has no UVs in TEXCOORD_{set}, so the {slot:?} texture of {material} {outcome}"));
        if is_normal_map {
            unusable.push(slot);
        }
    }
    unusable
}
