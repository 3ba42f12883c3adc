//! Makes an opacity map for each geometry with a cut-out, and shares it between batches. A map changes no picture, so
//! a part is drawn before it has one. Shaders ignore a map once its material has been edited.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock, Weak};

use sunlit_accel::BlasId;
use sunlit_materials::{AlphaTable, opacity_key, opacity_map};
use sunlit_shaders::layout::Part;
use sunlit_vulkan_core::{Buffer, Recorder, Result, Table, Upload, Uploads};

use super::meshes::{BuiltMesh, for_geometry};
use super::shadow_rules::ShadowRules;
use crate::changes::Shape;
use crate::{Texture, TextureSlot};

struct Map {
    upload: Upload<Buffer>,
    buffer: OnceLock<Buffer>,
    _table: Arc<SharedTable>,
}

struct SharedTable {
    table: OnceLock<AlphaTable>,
    /// Keeps the texture's address, which keys are made from, from being reused.
    _texture: Weak<Texture>,
}

/// Keeps a map alive for a part.
pub(super) struct MapUser {
    part: u32,
    map: Arc<Map>,
}

#[derive(Default)]
pub(super) struct OpacityMaps {
    /// By mesh, geometry and key.
    maps: HashMap<(BlasId, usize, u32), Weak<Map>>,
    /// By the texture's address.
    tables: HashMap<usize, Weak<SharedTable>>,
    waiting: Vec<Weak<MapUser>>,
}

impl OpacityMaps {
    /// Starts on the maps that the parts from `first_part` on can use.
    pub fn request(
        &mut self,
        recorder: &mut Recorder,
        uploads: &mut Uploads,
        shape: &Shape,
        mesh: &BuiltMesh,
        shadow_rules: &ShadowRules,
        first_part: u32,
    ) -> Vec<Arc<MapUser>> {
        let mut users = Vec::new();
        for (index, geometry) in mesh.gpu.source().geometries.iter().enumerate() {
            let material = for_geometry(&shape.materials, index).get();
            // These make a solid texel let rays through.
            let has_other_holes = geometry.colors().iter().any(|color| color.w < 1.0)
                || shadow_rules.may_be_outline
                || shadow_rules.part_flags(index) != 0;
            let Some(key) = opacity_key(&material).filter(|_| !has_other_holes) else { continue };
            let known = self.maps.get(&(mesh.blas, index, key)).and_then(Weak::upgrade);
            let map = known.unwrap_or_else(|| {
                let binding = material.textures[&TextureSlot::BaseColor].clone();
                let (texture, source) = (binding.texture.get(), mesh.gpu.source().clone());
                let (table, bytes) =
                    (self.table_of(&texture), texture.rgba8().len() + 256 * geometry.triangles().len());
                let shared = table.clone();
                let upload = uploads.start(recorder, bytes, move |recorder| {
                    let table = shared.table.get_or_init(|| AlphaTable::new(&texture));
                    recorder.upload("opacity map", &opacity_map(&source.geometries[index], &binding, table, key))
                });
                Arc::new(Map { upload, buffer: OnceLock::new(), _table: table })
            });
            self.maps.insert((mesh.blas, index, key), Arc::downgrade(&map));
            let user = Arc::new(MapUser { part: first_part + index as u32, map });
            self.waiting.push(Arc::downgrade(&user));
            users.push(user);
        }
        users
    }

    fn table_of(&mut self, texture: &Arc<Texture>) -> Arc<SharedTable> {
        let known = self.tables.entry(Arc::as_ptr(texture).addr()).or_default();
        let new = || Arc::new(SharedTable { table: OnceLock::new(), _texture: Arc::downgrade(texture) });
        let table = known.upgrade().unwrap_or_else(new);
        *known = Arc::downgrade(&table);
        table
    }

    /// Gives the maps that have arrived to their parts.
    pub fn link(&mut self, uploads: &Uploads, parts: &mut Table<Part>) -> Result<()> {
        for user in std::mem::take(&mut self.waiting).iter().filter_map(Weak::upgrade) {
            if let Some(buffer) = user.map.upload.take(uploads) {
                _ = user.map.buffer.set(buffer?);
            }
            match user.map.buffer.get() {
                Some(buffer) => {
                    parts.set(user.part, Part { opacity_map: buffer.address(), ..parts.rows()[user.part as usize] })
                }
                None => self.waiting.push(Arc::downgrade(&user)),
            }
        }
        Ok(())
    }

    /// Forgets what no batch uses any more.
    pub fn trim(&mut self) {
        self.maps.retain(|_, map| map.strong_count() > 0);
        self.tables.retain(|_, table| table.strong_count() > 0);
    }
}
