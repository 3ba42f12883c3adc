use std::collections::{BTreeSet, HashMap};

use sunlit_accel::{Accel, BlasId, Shape as AccelShape};
use sunlit_materials::{Coverage, MaterialStore, MaterialTables, MaterialTraits};
use sunlit_rasterizer::{Draw, DrawList};
use sunlit_scene::watch::AssetId;
use sunlit_shaders::layout::Part;
use sunlit_shaders::{Features, MaterialShader};
use sunlit_vulkan_core::{Address, Recorder, Result, Table};

use super::batch::{Batch, Drawn};
use super::meshes::Meshes;
use crate::changes::Shape;
use crate::{Handle, Material};

pub(super) type BatchId = u64;
type Key = (Option<AssetId>, Vec<AssetId>);

/// Every combination of shape and materials in use, and the assets behind them.
pub(super) struct Batches {
    ids: HashMap<Key, BatchId>,
    batches: HashMap<BatchId, Batch>,
    next_id: BatchId,
    /// New, or in need of new parts.
    stale: BTreeSet<BatchId>,
    /// They may have lost their last instance.
    left: Vec<BatchId>,
    meshes: Meshes,
    materials: MaterialStore,
    default_material: Handle<Material>,
    sphere: Option<BlasId>,
    parts: Table<Part>,
    features: Features,
    draw_list: Option<DrawList>,
}

/// What [`Batches::update`] did.
pub(super) struct Updated {
    /// The instances whose batch has new parts.
    pub slots: Vec<u32>,
    pub has_changed_materials: bool,
    pub tables: MaterialTables,
    pub parts: Address,
}

impl Batches {
    pub fn new() -> Self {
        let (ids, batches, next_id, stale, left, meshes, materials, sphere, features, draw_list) = Default::default();
        let (default_material, parts) = (Handle::new(Material::default()), Table::new("parts"));
        Self {
            ids,
            batches,
            next_id,
            stale,
            left,
            meshes,
            materials,
            default_material,
            sphere,
            parts,
            features,
            draw_list,
        }
    }

    pub fn get(&self, id: BatchId) -> &Batch {
        &self.batches[&id]
    }

    /// What the drawn batches use.
    pub fn features(&self) -> Features {
        self.features
    }

    /// The batch for `shape`. A new one lasts only if an instance joins it.
    pub fn find(&mut self, shape: Shape) -> BatchId {
        let materials = if shape.materials.is_empty() { vec![self.default_material.clone()] } else { shape.materials };
        *self.ids.entry(key(shape.mesh.as_ref(), &materials)).or_insert_with(|| {
            self.next_id += 1;
            self.batches
                .insert(self.next_id, Batch { mesh: shape.mesh, materials, slots: Default::default(), drawn: None });
            self.stale.insert(self.next_id);
            self.next_id
        })
    }

    pub fn join(&mut self, id: BatchId, slot: u32) {
        self.batches.entry(id).and_modify(|batch| _ = batch.slots.insert(slot));
        self.draw_list = None;
    }

    pub fn leave(&mut self, id: BatchId, slot: u32) {
        self.batches.entry(id).and_modify(|batch| _ = batch.slots.remove(&slot));
        self.left.push(id);
        self.draw_list = None;
    }

    /// Follows the assets, builds what is new, and frees what is unused.
    pub fn update(
        &mut self,
        recorder: &mut Recorder,
        accel: &mut Accel,
        shaders: &[MaterialShader],
        wait: bool,
    ) -> Result<Updated> {
        let has_dropped = self.drop_unused();
        let changed = self.materials.update(recorder, shaders)?;
        if changed.values().any(|&has_new_traits| has_new_traits) {
            self.mark_stale(|batch| {
                batch.materials.iter().any(|material| changed.get(&AssetId::of(material)) == Some(&true))
            });
        }
        for id in self.stale.clone() {
            let opaque = self
                .materials_of(recorder, id)?
                .iter()
                .map(|(_, traits)| traits.coverage == Coverage::Opaque)
                .collect();
            match &self.batches[&id].mesh {
                Some(mesh) => self.meshes.request(mesh, opaque),
                None => _ = self.sphere.get_or_insert_with(|| accel.add(AccelShape::Sphere)),
            }
        }
        let rebuilt = self.meshes.update(recorder, accel, wait)?;
        if !rebuilt.is_empty() {
            self.mark_stale(|batch| batch.mesh.as_ref().is_some_and(|mesh| rebuilt.contains(&AssetId::of(mesh))));
        }

        let (stale, mut slots) = (std::mem::take(&mut self.stale), Vec::new());
        for &id in &stale {
            self.redraw(recorder, id)?;
            slots.extend(&self.batches[&id].slots);
        }
        if has_dropped || !stale.is_empty() {
            self.features = self.drawn().fold(Features::NONE, |all, (_, drawn)| all | drawn.features);
            self.draw_list = None;
        }
        let (tables, parts) = (self.materials.flush(recorder)?, self.parts.flush(recorder)?);
        Ok(Updated { slots, has_changed_materials: !changed.is_empty(), tables, parts })
    }

    /// The rasterizer's draws, made when they are first needed.
    pub fn draw_list(&mut self, recorder: &mut Recorder) -> Result<&DrawList> {
        let list = match self.draw_list.take() {
            Some(list) => list,
            None => {
                let draws = self
                    .drawn()
                    .flat_map(|(instances, drawn)| drawn.draws.iter().map(move |draw| Draw { instances, ..*draw }));
                DrawList::new(recorder, draws.collect(), self.parts.rows().len())?
            }
        };
        Ok(self.draw_list.insert(list))
    }

    /// Each drawn batch, with its number of instances.
    pub fn drawn(&self) -> impl Iterator<Item = (u32, &Drawn)> {
        self.batches.values().filter_map(|batch| Some((batch.slots.len() as u32, batch.drawn.as_ref()?)))
    }

    fn drop_unused(&mut self) -> bool {
        let before = self.batches.len();
        for id in std::mem::take(&mut self.left) {
            if self.batches.get(&id).is_some_and(|batch| batch.slots.is_empty())
                && let Some(batch) = self.batches.remove(&id)
            {
                self.ids.remove(&key(batch.mesh.as_ref(), &batch.materials));
                self.stale.remove(&id);
                self.parts.remove(batch.drawn.map(|drawn| drawn.parts).unwrap_or_default());
            }
        }
        self.batches.len() < before
    }

    fn mark_stale(&mut self, is_stale: impl Fn(&Batch) -> bool) {
        self.stale.extend(self.batches.iter().filter(|(_, batch)| is_stale(batch)).map(|(id, _)| *id));
    }

    fn materials_of(&mut self, recorder: &mut Recorder, id: BatchId) -> Result<Vec<(u32, MaterialTraits)>> {
        self.batches[&id].materials.iter().map(|material| self.materials.get(recorder, material)).collect()
    }

    fn redraw(&mut self, recorder: &mut Recorder, id: BatchId) -> Result<()> {
        let materials = self.materials_of(recorder, id)?;
        let Some(batch) = self.batches.get_mut(&id) else { return Ok(()) };
        self.parts.remove(batch.drawn.take().map(|drawn| drawn.parts).unwrap_or_default());
        let shape = match &batch.mesh {
            Some(mesh) => self.meshes.shown(mesh).map(|built| (Some(built), built.blas)),
            None => self.sphere.map(|blas| (None, blas)),
        };
        batch.drawn = shape.map(|shape| Drawn::new(recorder, &mut self.parts, shape, &materials)).transpose()?;
        Ok(())
    }
}

fn key(mesh: Option<&Handle<crate::Mesh>>, materials: &[Handle<Material>]) -> Key {
    (mesh.map(AssetId::of), materials.iter().map(AssetId::of).collect())
}
