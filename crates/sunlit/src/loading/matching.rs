//! Finds the parts of a reloaded model that continue parts of the old one.
//!
//! Exporters renumber freely, so parts are matched by name, and among parts of one name by their order.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::sync::Arc;

use sunlit_scene::watch::AssetId;

use super::event::{Commit, replace};
use crate::{Handle, Material, Mesh, Model, Texture};

/// For each new name, the index of the old one that it continues.
pub(super) fn origins<N: Hash + Eq>(
    old: impl DoubleEndedIterator<Item = N> + ExactSizeIterator,
    new: impl Iterator<Item = N>,
) -> Vec<Option<usize>> {
    let mut unclaimed: HashMap<N, Vec<usize>> = HashMap::new();
    for (index, name) in old.enumerate().rev() {
        unclaimed.entry(name).or_default().push(index);
    }
    new.map(|name| unclaimed.get_mut(&name)?.pop()).collect()
}

/// Points `model` at the handles of `old` where it can. Returns the changes to those whose contents differ.
pub(super) fn take_over_handles(model: &mut Model, old: &Model) -> Vec<Commit> {
    let textures = Matches::new(textures_of(old), textures_of(model), Texture::name);
    for material in model.materials() {
        material.edit(|material| {
            for binding in material.textures.values_mut() {
                binding.texture = textures.old_or_same(&binding.texture);
            }
        });
    }
    let materials = Matches::new(old.materials(), model.materials(), |material| &material.name);
    model.replace_materials(|material| materials.old_or_same(material));
    let meshes = Matches::new(meshes_of(old), meshes_of(model), |mesh| &mesh.name);
    for mesh in model.nodes.iter_mut().filter_map(|node| node.mesh.as_mut()) {
        *mesh = meshes.old_or_same(mesh);
    }
    meshes.into_commits().chain(materials.into_commits()).chain(textures.into_commits()).collect()
}

pub(super) fn textures_of(model: &Model) -> Vec<Handle<Texture>> {
    let of_material = |material: Handle<Material>| -> Vec<Handle<Texture>> {
        material.get().textures.values().map(|slot| slot.texture.clone()).collect()
    };
    distinct(model.materials().into_iter().flat_map(of_material))
}

fn meshes_of(model: &Model) -> Vec<Handle<Mesh>> {
    distinct(model.nodes.iter().filter_map(|node| node.mesh.clone()))
}

fn distinct<T>(handles: impl Iterator<Item = Handle<T>>) -> Vec<Handle<T>> {
    let mut seen: HashSet<AssetId> = HashSet::new();
    handles.filter(|handle| seen.insert(AssetId::of(handle))).collect()
}

/// By the id of a new handle: the old one that takes its place, and the new one.
struct Matches<T>(HashMap<AssetId, [Handle<T>; 2]>);

impl<T: Clone + PartialEq + Send + Sync + 'static> Matches<T> {
    fn new(old: Vec<Handle<T>>, new: Vec<Handle<T>>, name: impl Fn(&T) -> &str) -> Self {
        let name = |handle: &Handle<T>| name(&handle.get()).to_owned();
        let origins = origins(old.iter().map(name), new.iter().map(name));
        let pair = |(new, origin): (Handle<T>, Option<usize>)| Some((AssetId::of(&new), [old[origin?].clone(), new]));
        Self(new.into_iter().zip(origins).filter_map(pair).collect())
    }

    fn old_or_same(&self, new: &Handle<T>) -> Handle<T> {
        self.0.get(&AssetId::of(new)).map_or(new, |[old, _]| old).clone()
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
