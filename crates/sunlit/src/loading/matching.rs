//! Finds the parts of a reloaded model that continue parts of the old one.
//!
//! Exporters renumber freely, so a part is known by its name, and among parts of one name by its order.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::sync::Arc;

use sunlit_scene::watch::AssetId;

use super::reading::{Commit, replace};
use crate::{Handle, Material, Mesh, Model, Texture};

/// For each new name, the index of the old one that it continues.
pub(super) fn origins<N: Hash + Eq>(
    old: impl DoubleEndedIterator<Item = N> + ExactSizeIterator,
    new: impl Iterator<Item = N>,
) -> Vec<Option<usize>> {
    let mut unclaimed: HashMap<N, Vec<usize>> = HashMap::new();
    old.enumerate().rev().for_each(|(index, name)| unclaimed.entry(name).or_default().push(index));
    new.map(|name| unclaimed.get_mut(&name)?.pop()).collect()
}

/// Points `model` at the handles of `old` where it can. Returns the changes to those whose contents differ.
pub(super) fn take_over_handles(model: &mut Model, old: &Model) -> Vec<Commit> {
    let textures = Succession::new(textures_of(old), textures_of(model), Texture::name);
    for material in materials_of(model) {
        material.edit(|material| material.textures.values_mut().for_each(|slot| textures.apply(&mut slot.texture)));
    }
    let materials = Succession::new(materials_of(old), materials_of(model), |material| &material.name);
    let meshes = Succession::new(meshes_of(old), meshes_of(model), |mesh| &mesh.name);
    for node in &mut model.nodes {
        node.mesh.iter_mut().for_each(|mesh| meshes.apply(mesh));
        let worn = node.materials.iter_mut().chain(node.variant_materials.iter_mut().flatten());
        worn.for_each(|material| materials.apply(material));
    }
    meshes.into_commits().chain(materials.into_commits()).chain(textures.into_commits()).collect()
}

pub(super) fn textures_of(model: &Model) -> Vec<Handle<Texture>> {
    let of_material = |material: Handle<Material>| -> Vec<Handle<Texture>> {
        material.get().textures.values().map(|slot| slot.texture.clone()).collect()
    };
    distinct(materials_of(model).into_iter().flat_map(of_material))
}

fn materials_of(model: &Model) -> Vec<Handle<Material>> {
    let worn = model.nodes.iter().flat_map(|node| node.materials.iter().chain(node.variant_materials.iter().flatten()));
    distinct(worn.cloned())
}

fn meshes_of(model: &Model) -> Vec<Handle<Mesh>> {
    distinct(model.nodes.iter().filter_map(|node| node.mesh.clone()))
}

fn distinct<T>(handles: impl Iterator<Item = Handle<T>>) -> Vec<Handle<T>> {
    let mut seen: HashSet<AssetId> = HashSet::new();
    handles.filter(|handle| seen.insert(AssetId::of(handle))).collect()
}

/// By the id of a new handle: the old one that takes its place, and the new one.
struct Succession<T>(HashMap<AssetId, [Handle<T>; 2]>);

impl<T: Clone + PartialEq + Send + Sync + 'static> Succession<T> {
    fn new(old: Vec<Handle<T>>, new: Vec<Handle<T>>, name: impl Fn(&T) -> &str) -> Self {
        let name = |handle: &Handle<T>| name(&handle.get()).to_owned();
        let origins = origins(old.iter().map(name), new.iter().map(name));
        let pair = |(new, origin): (Handle<T>, Option<usize>)| Some((AssetId::of(&new), [old[origin?].clone(), new]));
        Self(new.into_iter().zip(origins).filter_map(pair).collect())
    }

    fn apply(&self, handle: &mut Handle<T>) {
        if let Some([old, _]) = self.0.get(&AssetId::of(handle)) {
            *handle = old.clone();
        }
    }

    /// Equal contents are left alone, so that saving one texture uploads one texture.
    fn into_commits(self) -> impl Iterator<Item = Commit> {
        self.0.into_values().filter_map(|[old, new]| {
            let value: Arc<T> = new.get();
            // With the last handle gone, the value moves instead of being copied.
            drop(new);
            (value != old.get()).then(|| replace(old, Arc::unwrap_or_clone(value)))
        })
    }
}
