use std::collections::HashMap;
use std::f32::consts::PI;

use glam::Affine3A;
use sunlit_scene::watch::AssetId;
use sunlit_shaders::Features;
use sunlit_shaders::layout::{self, BoxBvh};
use sunlit_vulkan_core::{Address, Recorder, Result};

use super::box_bvh::{BoxedRows, unit_space};
use super::placed::{Item, Placed, check_range};
use crate::gpu_scene::material_rows::MaterialRows;
use crate::{Decal, Handle, Material};

#[derive(Default)]
pub(in crate::gpu_scene) struct Decals {
    pub(super) placed: Placed<Decal>,
    materials: HashMap<AssetId, UsedMaterial>,
    features: Features,
    is_stale: bool,
    rows: BoxedRows,
}

struct UsedMaterial {
    handle: Handle<Material>,
    row: u32,
    /// What it needs of the kernels, once its textures have arrived.
    needs: Option<Features>,
    is_shown: bool,
}

impl Decals {
    pub(super) fn request_materials(&mut self, rows: &mut MaterialRows<'_>) -> Result<()> {
        if !self.placed.take_change() {
            return Ok(());
        }
        self.is_stale = true;
        let mut used = HashMap::new();
        for Item { component: Decal { material, .. }, .. } in self.placed.items() {
            if let std::collections::hash_map::Entry::Vacant(entry) = used.entry(AssetId::of(material)) {
                entry.insert(UsedMaterial {
                    handle: material.clone(),
                    row: rows.get(material)?.0,
                    needs: None,
                    is_shown: false,
                });
            }
        }
        self.materials = used;
        Ok(())
    }

    pub(super) fn features(&mut self, rows: &mut MaterialRows<'_>) -> Result<Features> {
        for used in self.materials.values_mut() {
            let traits = rows.get(&used.handle)?.1;
            let needs = Features::DECALS | traits.features.only(Features::TEXTURES | Features::SPECULAR);
            used.needs = (!traits.is_loading).then_some(needs);
            self.features |= needs;
        }
        Ok(self.features)
    }

    /// A decal shows once its textures have arrived, and the kernels have its features. Returns whether any has changed.
    pub fn update(&mut self, recorder: &mut Recorder, features: Features) -> Result<bool> {
        for used in self.materials.values_mut() {
            let is_shown = used.needs.is_some_and(|needs| features.covers(needs));
            self.is_stale |= std::mem::replace(&mut used.is_shown, is_shown) != is_shown;
        }
        if !std::mem::take(&mut self.is_stale) {
            return Ok(false);
        }
        let encode = |Item { component: decal, transform, .. }: &Item<Decal>| {
            check_range("size", decal.size.to_array(), 1e-9, 1e9)?;
            check_range("max_angle", [decal.max_angle], 1e-2, PI)?;
            check_range("color_opacity", [decal.color_opacity], 0.0, 1.0)?;
            check_range("roughness_opacity", [decal.roughness_opacity], 0.0, 1.0)?;
            let (space, bounds) = unit_space(*transform * Affine3A::from_scale(0.5 * decal.size))?;
            let used = &self.materials[&AssetId::of(&decal.material)];
            let row = layout::Decal {
                space,
                material: used.row,
                layers: decal.layers.0,
                min_cosine: decal.max_angle.cos(),
                color_opacity: decal.color_opacity,
                roughness_opacity: decal.roughness_opacity,
                padding: [0; 3],
            };
            Ok(used.is_shown.then_some((decal.order, (row, bounds))))
        };
        let mut shown: Vec<_> = self.placed.encode("decal", encode).into_iter().flatten().collect();
        shown.sort_by_key(|(order, _)| *order);
        let boxed: Vec<_> = shown.into_iter().map(|(_, boxed)| boxed).collect();
        self.rows = BoxedRows::upload(recorder, "decals", &boxed)?;
        Ok(true)
    }

    pub fn constants(&self) -> (Address, BoxBvh) {
        self.rows.constants()
    }
}
