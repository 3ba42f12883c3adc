use std::collections::{BTreeSet, HashMap, HashSet};

use bevy_ecs::entity::Entity;
use glam::Affine3A;
use sunlit_accel::{Accel, BlasId, BuildLimits, Content, Pose};
use sunlit_materials::{Fidelity, MaterialStore, MaterialTables, MaterialTraits};
use sunlit_rasterizer::{Draw, DrawList};
use sunlit_scene::watch::AssetId;
use sunlit_shaders::layout::Part;
use sunlit_shaders::{Features, MaterialShader};
use sunlit_vulkan_core::{Address, Image, Recorder, Result, Table, Uploads};

use super::batch::{Batch, Drawn, Moment};
use super::emitters::EmissionCache;
use super::material_rows::MaterialRows;
use super::meshes::Meshes;
use super::opacity_maps::OpacityMaps;
use super::shadow_rules::stops_every_ray;
use crate::changes::Shape;
use crate::{Handle, Layers, Material, SeenBy, Texture};

pub(super) type BatchId = u64;
type Key = (Option<AssetId>, Vec<AssetId>, Layers, Option<SeenBy>, bool, Option<Entity>);

/// Every combination of shape and materials in use, and the assets behind them.
pub(super) struct Batches {
    ids: HashMap<Key, BatchId>,
    batches: HashMap<BatchId, Batch>,
    next_id: BatchId,
    /// New, or in need of new parts.
    stale: BTreeSet<BatchId>,
    /// Not shown yet: they wait for their mesh, their textures, or a kernel compiled with their features.
    coming: BTreeSet<BatchId>,
    /// Those whose instances share a mesh that a vertex function moves.
    displaced: BTreeSet<BatchId>,
    /// Batches that may have lost their last instance.
    left: Vec<BatchId>,
    meshes: Meshes,
    materials: MaterialStore,
    emission_cache: EmissionCache,
    opacity_maps: OpacityMaps,
    default_material: Handle<Material>,
    sphere: Option<BlasId>,
    parts: Table<Part>,
    /// The features that kernels are specialised to now, and those that the batches need.
    features: Features,
    wanted_features: Features,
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

impl Default for Batches {
    fn default() -> Self {
        Self {
            ids: HashMap::new(),
            batches: HashMap::new(),
            next_id: 0,
            stale: BTreeSet::new(),
            coming: BTreeSet::new(),
            displaced: BTreeSet::new(),
            left: Vec::new(),
            meshes: Meshes::default(),
            materials: MaterialStore::default(),
            emission_cache: EmissionCache::default(),
            opacity_maps: OpacityMaps::default(),
            default_material: Handle::new(Material::default()),
            sphere: None,
            parts: Table::new("parts"),
            features: Features::NONE,
            wanted_features: Features::NONE,
            draw_list: None,
        }
    }
}

impl Batches {
    /// What the batch's instances show, if anything.
    pub fn shown(&self, id: BatchId) -> Option<&Drawn> {
        self.batches[&id].drawn.as_ref().filter(|_| !self.is_coming(id))
    }

    pub fn is_coming(&self, id: BatchId) -> bool {
        self.coming.contains(&id)
    }

    /// Whether an instance can go on showing `old` while `new` is on its way.
    pub fn can_stand_in(&self, old: BatchId, new: BatchId) -> bool {
        let [from, to] = [old, new].map(|id| &self.batches[&id].shape);
        let is_alike = from.mesh.is_some() == to.mesh.is_some() && from.poser.is_none() && to.poser.is_none();
        is_alike && self.is_coming(new) && self.shown(old).is_some()
    }

    /// Whether `new` poses the mesh that `old` shows at rest.
    pub fn leaves_rest(&self, old: BatchId, new: BatchId) -> bool {
        let [from, to] = [old, new].map(|id| &self.batches[&id].shape);
        let is_same_mesh = from.mesh.as_ref().map(AssetId::of) == to.mesh.as_ref().map(AssetId::of);
        is_same_mesh && from.poser.is_none() && to.poser.is_some()
    }

    /// Shows the batch once it has loaded, even if the kernel that it needs is still being compiled.
    pub fn hurry(&mut self, id: BatchId) {
        if let Some(batch) = self.batches.get_mut(&id) {
            batch.is_urgent = true;
        }
    }

    pub fn is_streaming(&self) -> bool {
        !self.coming.is_empty()
            || !self.features.covers(self.wanted_features)
            || self.meshes.is_streaming()
            || self.materials.is_streaming()
    }

    pub fn is_optimizing(&self) -> bool {
        self.materials.is_compressing()
    }

    pub fn set_fidelity(&mut self, fidelity: Fidelity) {
        self.materials.set_fidelity(fidelity);
    }

    pub fn set_max_texture_side(&mut self, max_side: Option<u32>) {
        self.materials.set_max_texture_side(max_side);
    }

    pub fn texture_load(&self) -> sunlit_materials::TextureLoad {
        self.materials.texture_load()
    }

    pub fn material_rows<'a>(&'a mut self, recorder: &'a mut Recorder, uploads: &'a mut Uploads) -> MaterialRows<'a> {
        MaterialRows { store: &mut self.materials, recorder, uploads }
    }

    /// The features that kernels are specialised to.
    pub fn features(&self) -> Features {
        self.features
    }

    /// The batch for `shape`. A new one lasts only if an instance joins it.
    pub fn find(&mut self, mut shape: Shape) -> BatchId {
        if shape.materials.is_empty() {
            shape.materials.push(self.default_material.clone());
        }
        *self.ids.entry(key(&shape)).or_insert_with(|| {
            self.next_id += 1;
            self.batches.insert(self.next_id, Batch::new(shape));
            self.stale.insert(self.next_id);
            self.coming.insert(self.next_id);
            self.next_id
        })
    }

    pub fn join(&mut self, id: BatchId, slot: u32) {
        if let Some(batch) = self.batches.get_mut(&id) {
            batch.slots.insert(slot);
        }
        self.draw_list = None;
    }

    pub fn leave(&mut self, id: BatchId, slot: u32) {
        if self.batches.get_mut(&id).is_some_and(|batch| batch.slots.remove(&slot) && batch.slots.is_empty()) {
            self.left.push(id);
        }
        self.draw_list = None;
    }

    /// Applies asset changes, builds what is new, and frees what is unused.
    pub fn update(
        &mut self,
        recorder: &mut Recorder,
        uploads: &mut Uploads,
        accel: &mut Accel,
        shaders: &[MaterialShader],
        limits: Option<BuildLimits>,
    ) -> Result<Updated> {
        let has_dropped = self.drop_unused(accel);
        let changed = self.materials.update(recorder, uploads, shaders)?;
        if changed.values().any(|&has_new_traits| has_new_traits) {
            self.mark_stale(|shape| shape.materials.iter().any(|own| changed.get(&AssetId::of(own)) == Some(&true)));
        }
        for id in self.stale.clone() {
            let materials = self.materials_of(recorder, uploads, id)?;
            let opaque = materials.iter().map(|(_, traits)| stops_every_ray(traits)).collect();
            match &self.batches[&id].shape.mesh {
                Some(mesh) => self.meshes.request(mesh, opaque),
                None => {
                    if self.sphere.is_none() {
                        self.sphere = Some(accel.add(Content::Sphere));
                    }
                }
            }
        }
        let rebuilt = self.meshes.update(recorder, uploads, accel, limits)?;
        if !rebuilt.is_empty() {
            self.mark_stale(|shape| shape.mesh.as_ref().is_some_and(|mesh| rebuilt.contains(&AssetId::of(mesh))));
        }

        let stale = std::mem::take(&mut self.stale);
        let mut slots = Vec::new();
        for &id in &stale {
            self.redraw(recorder, uploads, accel, id)?;
            if !self.is_coming(id) || self.batches[&id].is_urgent {
                slots.extend(&self.batches[&id].slots);
            }
        }
        if has_dropped || !stale.is_empty() {
            self.wanted_features = self.batches.values().fold(Features::NONE, |all, batch| all | batch.features);
            self.draw_list = None;
            self.emission_cache.trim();
            self.opacity_maps.trim();
        }
        self.opacity_maps.link(uploads, &mut self.parts)?;
        let tables = self.materials.flush(recorder)?;
        let parts = self.parts.flush(recorder)?;
        Ok(Updated { slots, has_changed_materials: !changed.is_empty(), tables, parts })
    }

    /// Switches to the wanted features once `has_kernel` is true for them. Returns the instances that can now be shown.
    pub fn admit(
        &mut self,
        of_others: Features,
        has_kernel: impl FnOnce(Features) -> Result<bool>,
    ) -> Result<Vec<u32>> {
        self.wanted_features |= of_others;
        if self.features != self.wanted_features && has_kernel(self.wanted_features)? {
            self.features = self.wanted_features;
        }
        let is_ready = |id: &BatchId| {
            let batch = &self.batches[id];
            batch.is_loaded && (batch.is_urgent || self.features.covers(batch.features))
        };
        let admitted: Vec<BatchId> = self.coming.extract_if(.., is_ready).collect();
        if !admitted.is_empty() {
            self.draw_list = None;
        }
        Ok(admitted.iter().flat_map(|id| &self.batches[id].slots).copied().collect())
    }

    /// Poses the meshes that instances share. Returns whether any has changed.
    pub fn displace_shared(&self, moment: Moment, accel: &mut Accel) -> bool {
        let mut has_changed = false;
        for drawn in self.displaced.iter().filter_map(|&id| self.shown(id)) {
            let pose = Pose { displacement: drawn.displacement(moment, Affine3A::IDENTITY), ..Pose::default() };
            has_changed |= accel.pose(drawn.shape, pose) == Some(true);
        }
        has_changed
    }

    /// Copies a view's `picture` into the images of `texture`.
    pub fn draw_into(&mut self, recorder: &mut Recorder, texture: &Handle<Texture>, picture: &Image) {
        self.materials.draw_into(recorder, texture, picture);
    }

    /// The instances on these `layers` that have `texture` in a material.
    pub fn slots_showing(&self, texture: &Handle<Texture>, layers: u32) -> impl Iterator<Item = u32> {
        let has_it =
            move |material: &Handle<Material>| material.get().textures.values().any(|own| own.texture == *texture);
        let showing =
            move |batch: &&Batch| batch.shape.layers.0 & layers != 0 && batch.shape.materials.iter().any(has_it);
        self.batches.values().filter(showing).flat_map(|batch| &batch.slots).copied()
    }

    /// The rasterizer's draws, made when they are first needed.
    pub fn draw_list(&mut self, recorder: &mut Recorder) -> Result<&DrawList> {
        let list = match self.draw_list.take() {
            Some(list) => list,
            None => {
                let draws = self.drawn().flat_map(|(slots, drawn)| {
                    drawn.draws.iter().map(|draw| Draw { instances: slots.len() as u32, ..*draw })
                });
                DrawList::new(recorder, draws.collect(), self.parts.rows().len())?
            }
        };
        Ok(self.draw_list.insert(list))
    }

    /// Each shown batch, with the slots of its instances.
    pub fn drawn(&self) -> impl Iterator<Item = (&HashSet<u32>, &Drawn)> {
        self.batches.iter().filter_map(|(&id, batch)| Some((&batch.slots, self.shown(id)?)))
    }

    fn drop_unused(&mut self, accel: &mut Accel) -> bool {
        let before = self.batches.len();
        for id in std::mem::take(&mut self.left) {
            if self.batches.get(&id).is_some_and(|batch| batch.slots.is_empty())
                && let Some(mut batch) = self.batches.remove(&id)
            {
                self.ids.remove(&key(&batch.shape));
                self.stale.remove(&id);
                self.coming.remove(&id);
                self.displaced.remove(&id);
                batch.clear(&mut self.parts, accel);
            }
        }
        self.batches.len() < before
    }

    fn mark_stale(&mut self, is_stale: impl Fn(&Shape) -> bool) {
        self.stale.extend(self.batches.iter().filter(|(_, batch)| is_stale(&batch.shape)).map(|(id, _)| *id));
    }

    fn materials_of(
        &mut self,
        recorder: &mut Recorder,
        uploads: &mut Uploads,
        id: BatchId,
    ) -> Result<Vec<(u32, MaterialTraits)>> {
        self.batches[&id].shape.materials.iter().map(|own| self.materials.get(recorder, uploads, own)).collect()
    }

    fn redraw(&mut self, recorder: &mut Recorder, uploads: &mut Uploads, accel: &mut Accel, id: BatchId) -> Result<()> {
        let materials = self.materials_of(recorder, uploads, id)?;
        let Some(batch) = self.batches.get_mut(&id) else { return Ok(()) };
        let (source, is_built) = match &batch.shape.mesh {
            Some(mesh) => {
                (self.meshes.shown(mesh).map(|built| (Some(built), built.blas)), self.meshes.has_arrived(mesh))
            }
            None => {
                let sphere = self.sphere.filter(|&blas| accel.is_ready(blas));
                // The frame's budget of builds may have run out before the sphere's turn.
                if sphere.is_none() {
                    self.stale.insert(id);
                }
                (sphere.map(|blas| (None, blas)), sphere.is_some())
            }
        };
        let Shape { mesh, seen_by, has_emission, .. } = &batch.shape;
        let of_shape = Features::SPHERES.when(mesh.is_none())
            | Features::EMITTERS.when(*has_emission)
            | Features::SPLIT_VISIBILITY.when(seen_by.is_some_and(|seen_by| !(seen_by.shadows && seen_by.bounces)));
        batch.features = materials.iter().fold(of_shape, |all, (_, own)| all | own.features);
        batch.is_loaded = is_built && materials.iter().all(|(_, traits)| !traits.is_loading);
        // Its opacity maps are likely to be wanted again.
        let _maps = batch.drawn.as_mut().map(|drawn| std::mem::take(&mut drawn.opacity_maps));
        batch.clear(&mut self.parts, accel);
        self.displaced.remove(&id);
        if let Some(source) = source.filter(|_| batch.is_loaded || !self.coming.contains(&id)) {
            let mut drawn = Drawn::new(
                recorder,
                &mut self.parts,
                accel,
                &mut self.emission_cache,
                &batch.shape,
                source,
                &materials,
            )?;
            if let (Some(mesh), _) = source {
                drawn.opacity_maps = self.opacity_maps.request(
                    recorder,
                    uploads,
                    &batch.shape,
                    mesh,
                    &drawn.shadow_rules,
                    drawn.parts.start,
                );
            }
            batch.features |= drawn.shadow_rules.features();
            self.displaced.extend((drawn.posed.is_some() && batch.shape.poser.is_none()).then_some(id));
            batch.drawn = Some(drawn);
        }
        Ok(())
    }
}

fn key(shape: &Shape) -> Key {
    (
        shape.mesh.as_ref().map(AssetId::of),
        shape.materials.iter().map(AssetId::of).collect(),
        shape.layers,
        shape.seen_by,
        shape.has_emission,
        shape.poser,
    )
}
