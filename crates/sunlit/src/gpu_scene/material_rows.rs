//! How what is not a mesh gets its materials and textures onto the GPU.

use sunlit_materials::{MaterialStore, MaterialTraits};
use sunlit_vulkan_core::{Recorder, Result, Uploads};

use crate::{AlphaMode, Handle, Material, Texture, TextureSlot};

/// The material store, with what it needs for an upload. A new row reaches the GPU with the store's next flush.
pub(super) struct MaterialRows<'a> {
    pub store: &'a mut MaterialStore,
    pub recorder: &'a mut Recorder,
    pub uploads: &'a mut Uploads,
}

impl MaterialRows<'_> {
    pub fn get(&mut self, material: &Handle<Material>) -> Result<(u32, MaterialTraits)> {
        self.store.get(self.recorder, self.uploads, material)
    }
}

/// A texture that shaders read as the base colour of a material of its own.
#[derive(Clone)]
pub(super) struct TextureRow {
    pub texture: Handle<Texture>,
    pub row: u32,
    _material: Handle<Material>,
}

impl TextureRow {
    pub fn new(rows: &mut MaterialRows<'_>, texture: &Handle<Texture>) -> Result<Self> {
        let blended = Material::default().with(|material| material.alpha_mode = AlphaMode::Blend);
        let material = Handle::new(blended.with_texture(TextureSlot::BaseColor, texture.clone()));
        Ok(Self { texture: texture.clone(), row: rows.get(&material)?.0, _material: material })
    }
}
