//! Sunlit's copies of Bevy's assets. Each is made when an entity first needs it, and again when it changes.

pub mod cubemap;
mod material;
mod mesh;
mod texels;
mod texture;

use std::collections::HashMap;

use bevy::asset::RenderAssetUsages;
use bevy::ecs::system::SystemParam;
use bevy::image::ImageSamplerDescriptor;
use bevy::prelude::*;
pub use texture::Usage;

use crate::camera::Cameras;
use crate::scene::Stale;

/// Why there is no copy.
#[derive(Clone, Debug)]
pub enum Absence {
    Loading,
    /// It ends the sentence "Bevy draws it, because".
    Unsupported(String),
}

impl From<sunlit::AssetError> for Absence {
    fn from(error: sunlit::AssetError) -> Self {
        Self::Unsupported(error.to_string())
    }
}

pub type Copied<T> = Result<sunlit::Handle<T>, Absence>;

#[derive(Resource, Default)]
pub struct Copies {
    meshes: HashMap<AssetId<Mesh>, Copied<sunlit::Mesh>>,
    textures: HashMap<(AssetId<Image>, Usage), Copied<sunlit::Texture>>,
    materials: HashMap<AssetId<StandardMaterial>, sunlit::Handle<sunlit::Material>>,
    /// Bevy takes the data out of an asset that is only for the render world, perhaps long before an entity uses it.
    kept_meshes: HashMap<AssetId<Mesh>, Mesh>,
    kept_images: HashMap<AssetId<Image>, Image>,
    default_sampler: ImageSamplerDescriptor,
    /// What the materials were made for.
    exposure: f32,
}

pub fn install(app: &mut App) {
    let plugin = app.get_added_plugins::<ImagePlugin>().first().map(|plugin| plugin.default_sampler.clone());
    app.insert_resource(Copies { default_sampler: plugin.unwrap_or_default(), exposure: 1.0, ..default() });
}

#[derive(SystemParam)]
pub struct Library<'w> {
    copies: ResMut<'w, Copies>,
    meshes: Res<'w, Assets<Mesh>>,
    images: Res<'w, Assets<Image>>,
    materials: Res<'w, Assets<StandardMaterial>>,
    server: Res<'w, AssetServer>,
}

impl Library<'_> {
    pub fn mesh(&mut self, id: AssetId<Mesh>) -> Copied<sunlit::Mesh> {
        if !self.copies.meshes.contains_key(&id) {
            let kept = self.copies.kept_meshes.remove(&id);
            let copy = mesh::convert(kept.as_ref().or(self.meshes.get(id)).ok_or(Absence::Loading)?, self.name(id));
            self.copies.meshes.insert(id, copy.map(sunlit::Handle::new));
        }
        self.copies.meshes[&id].clone()
    }

    pub fn image(&self, id: AssetId<Image>) -> Result<&Image, Absence> {
        self.copies.kept_images.get(&id).or(self.images.get(id)).ok_or(Absence::Loading)
    }

    pub fn texture(&mut self, id: AssetId<Image>, usage: Usage) -> Copied<sunlit::Texture> {
        if !self.copies.textures.contains_key(&(id, usage)) {
            let copy = texture::convert(self.image(id)?, usage).map(|texture| texture.named(self.name(id)));
            self.copies.textures.insert((id, usage), copy.map(sunlit::Handle::new));
        }
        self.copies.textures[&(id, usage)].clone()
    }

    pub fn material(&mut self, id: AssetId<StandardMaterial>) -> Copied<sunlit::Material> {
        if !self.copies.materials.contains_key(&id) {
            let copy = self.convert_material(id)?;
            self.copies.materials.insert(id, copy.into());
        }
        Ok(self.copies.materials[&id].clone())
    }

    /// Its path, or nothing if the game has made it.
    pub fn name<A: Asset>(&self, id: AssetId<A>) -> String {
        self.server.get_path(id).map(|path| path.to_string()).unwrap_or_default()
    }

    fn convert_material(&mut self, id: AssetId<StandardMaterial>) -> Result<sunlit::Material, Absence> {
        let source = self.materials.get(id).ok_or(Absence::Loading)?.clone();
        let mut material = material::convert(&source, self.copies.exposure)?;
        material.name = self.name(id);
        for texture in material::textures(&source) {
            let mut binding = sunlit::TextureBinding::from(self.texture(texture.image, texture.usage)?);
            binding.sampler = texture::sampler(self.image(texture.image)?, &self.copies.default_sampler);
            (binding.uv_set, binding.uv_transform) = (texture.uv_set, source.uv_transform);
            material.textures.insert(texture.slot, binding);
        }
        Ok(material)
    }

    /// These return whether the asset's users can keep their handle.
    fn update_mesh(&mut self, id: AssetId<Mesh>) -> bool {
        let Some(source) = self.meshes.get(id) else { return true };
        let Some(Ok(handle)) = self.copies.meshes.remove(&id) else {
            self.copies.kept_meshes.remove(&id);
            self.copies.kept_meshes.extend(loses_data(source.asset_usage).then(|| (id, source.clone())));
            return true;
        };
        let updated = mesh::convert(source, self.name(id)).map(|mesh| handle.set(mesh)).map(|()| handle);
        self.copies.meshes.entry(id).or_insert(updated).is_ok()
    }

    fn update_image(&mut self, id: AssetId<Image>) {
        let Some(source) = self.images.get(id) else { return };
        if source.data.is_some() || !loses_data(source.asset_usage) {
            self.copies.kept_images.remove(&id);
            self.copies.kept_images.extend(loses_data(source.asset_usage).then(|| (id, source.clone())));
        }
        for usage in Usage::ALL {
            let Some(Ok(handle)) = self.copies.textures.remove(&(id, usage)) else { continue };
            let updated = self.image(id).and_then(|image| texture::convert(image, usage));
            let updated = updated.map(|texture| handle.set(texture.named(self.name(id)))).map(|()| handle);
            self.copies.textures.insert((id, usage), updated);
        }
    }

    fn update_material(&mut self, id: AssetId<StandardMaterial>) -> bool {
        let Some(handle) = self.copies.materials.get(&id).filter(|_| self.materials.contains(id)).cloned() else {
            return true;
        };
        match self.convert_material(id) {
            Ok(material) if material == *handle.get() => {}
            Ok(material) => handle.set(material),
            Err(_) => return self.copies.materials.remove(&id).is_none(),
        }
        true
    }
}

fn loses_data(usage: RenderAssetUsages) -> bool {
    usage == RenderAssetUsages::RENDER_WORLD
}

/// The assets that are new or changed, each once, and those that nothing uses any more.
fn sort_events<A: Asset>(events: &mut MessageReader<AssetEvent<A>>) -> (Vec<AssetId<A>>, Vec<AssetId<A>>) {
    let (mut changed, mut unused) = (Vec::new(), Vec::new());
    for event in events.read() {
        match *event {
            AssetEvent::Added { id } | AssetEvent::Modified { id } => changed.push(id),
            AssetEvent::Unused { id } => unused.push(id),
            _ => {}
        }
    }
    changed.sort();
    changed.dedup();
    (changed, unused)
}

pub fn follow_events(
    mut library: Library,
    mut stale: ResMut<Stale>,
    cameras: Res<Cameras>,
    mut events: (
        MessageReader<AssetEvent<Mesh>>,
        MessageReader<AssetEvent<Image>>,
        MessageReader<AssetEvent<StandardMaterial>>,
    ),
) {
    let (meshes, unused_meshes) = sort_events(&mut events.0);
    let (images, unused_images) = sort_events(&mut events.1);
    let (mut materials, unused_materials) = sort_events(&mut events.2);
    stale.has_new_assets |= !(meshes.is_empty() && images.is_empty() && materials.is_empty());

    let copies = &mut *library.copies;
    for id in unused_meshes {
        copies.meshes.remove(&id);
        copies.kept_meshes.remove(&id);
    }
    for id in unused_images {
        Usage::ALL.into_iter().for_each(|usage| drop(copies.textures.remove(&(id, usage))));
        copies.kept_images.remove(&id);
    }
    unused_materials.iter().for_each(|id| drop(copies.materials.remove(id)));

    // Materials hold their images' samplers, and their emission depends on the exposure.
    let is_texture =
        |&id: &AssetId<Image>| Usage::ALL.into_iter().any(|usage| copies.textures.contains_key(&(id, usage)));
    if images.iter().any(is_texture) || copies.exposure != cameras.exposure {
        copies.exposure = cameras.exposure;
        materials = copies.materials.keys().copied().collect();
    }
    images.into_iter().for_each(|id| library.update_image(id));
    for id in meshes {
        stale.is_all |= !library.update_mesh(id);
    }
    for id in materials {
        stale.is_all |= !library.update_material(id);
    }
}
