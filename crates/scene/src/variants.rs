use std::collections::BTreeMap;
use std::ops::Index;
use std::sync::{Arc, OnceLock};

use crate::{Handle, Material};

/// A mesh's materials under each of a model's variants. It stores only what a variant changes, and clones share that.
///
/// ```no_run
/// # use sunlit::{prelude::*, *};
/// let chair = load_gltf("chair.glb")?;
/// let under_second_variant = chair.nodes[0].variant_materials.get(1);
/// # Ok::<(), sunlit::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct VariantMaterials(Option<Arc<Table>>);

#[derive(Debug)]
struct Table {
    defaults: Vec<Handle<Material>>,
    variant_count: usize,
    changes: BTreeMap<usize, Change>,
}

/// What one variant does.
#[derive(Debug, Default)]
struct Change {
    /// A geometry's index, and its material.
    replacements: Vec<(usize, Handle<Material>)>,
    /// The defaults with those replaced, made when they are first asked for.
    materials: OnceLock<Vec<Handle<Material>>>,
}

impl VariantMaterials {
    /// `defaults` has a material for each geometry. Each change is a variant, a geometry, and its material then.
    pub fn new(
        defaults: Vec<Handle<Material>>,
        variant_count: usize,
        changes: impl IntoIterator<Item = (usize, usize, Handle<Material>)>,
    ) -> Self {
        let mut table = Table { defaults, variant_count, changes: BTreeMap::new() };
        for (variant, geometry, material) in changes {
            if variant < variant_count && geometry < table.defaults.len() {
                table.changes.entry(variant).or_default().replacements.push((geometry, material));
            }
        }
        Self((!table.changes.is_empty()).then(|| Arc::new(table)))
    }

    /// The number of variants, or 0 if none of them changes this mesh.
    pub fn len(&self) -> usize {
        self.0.as_ref().map_or(0, |table| table.variant_count)
    }

    /// Whether no variant changes this mesh.
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// A material for each geometry, under the variant of this index.
    pub fn get(&self, variant: usize) -> Option<&Vec<Handle<Material>>> {
        let table = self.0.as_ref().filter(|table| variant < table.variant_count)?;
        let Some(change) = table.changes.get(&variant) else { return Some(&table.defaults) };
        Some(change.materials.get_or_init(|| {
            let mut materials = table.defaults.clone();
            for (geometry, material) in &change.replacements {
                materials[*geometry] = material.clone();
            }
            materials
        }))
    }

    /// The materials under each variant in turn.
    pub fn iter(&self) -> impl Iterator<Item = &Vec<Handle<Material>>> {
        (0..self.len()).map(|variant| &self[variant])
    }

    /// Every material that it holds. Some may come more than once.
    pub(crate) fn materials(&self) -> impl Iterator<Item = &Handle<Material>> {
        let defaults = self.0.iter().flat_map(|table| &table.defaults);
        defaults.chain(self.changes().map(|(.., material)| material))
    }

    /// A copy with each material replaced.
    pub(crate) fn map(&self, replace: impl Fn(&Handle<Material>) -> Handle<Material>) -> Self {
        let defaults = self.0.iter().flat_map(|table| &table.defaults).map(&replace).collect();
        let changes = self.changes().map(|(variant, geometry, material)| (variant, geometry, replace(material)));
        Self::new(defaults, self.len(), changes)
    }

    /// The same for clones, for as long as one of them lives.
    pub(crate) fn id(&self) -> usize {
        self.0.as_ref().map_or(0, |table| Arc::as_ptr(table).addr())
    }

    fn changes(&self) -> impl Iterator<Item = (usize, usize, &Handle<Material>)> {
        self.0.iter().flat_map(|table| &table.changes).flat_map(|(&variant, change)| {
            change.replacements.iter().map(move |(geometry, material)| (variant, *geometry, material))
        })
    }
}

impl Index<usize> for VariantMaterials {
    type Output = Vec<Handle<Material>>;

    fn index(&self, variant: usize) -> &Self::Output {
        self.get(variant).unwrap_or_else(|| panic!("there is no variant {variant}: this mesh has {}", self.len()))
    }
}

impl<'a> IntoIterator for &'a VariantMaterials {
    type Item = &'a Vec<Handle<Material>>;
    type IntoIter = Box<dyn Iterator<Item = Self::Item> + 'a>;

    fn into_iter(self) -> Self::IntoIter {
        Box::new(self.iter())
    }
}
