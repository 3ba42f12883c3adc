use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use sunlit_accel::{Accel, BlasId, GpuMesh, Shape};
use sunlit_scene::watch::{AssetEvent, AssetId, Watched, Watcher};
use sunlit_vulkan_core::{GpuError, Recorder, Result};

use crate::{Handle, Mesh};

/// A mesh on the GPU with its bottom-level structure.
pub(super) struct BuiltMesh {
    pub gpu: Arc<GpuMesh>,
    pub blas: BlasId,
    /// Which geometries the structure marks as opaque.
    pub opaque: Vec<bool>,
}

struct Entry {
    watched: Watched<Mesh>,
    /// By geometry, as its first user had them. Other users override it for their instances.
    opaque: Vec<bool>,
    /// Stays in the picture until an edit has been built. `None` for a mesh with nothing to draw.
    shown: Option<BuiltMesh>,
    building: Option<BuiltMesh>,
}

/// The meshes on the GPU. Each follows its asset, and is freed when that is dropped.
#[derive(Default)]
pub(super) struct Meshes {
    watcher: Watcher,
    entries: HashMap<AssetId, Entry>,
    /// New or edited, and either not started or still being built.
    unfinished: HashSet<AssetId>,
    stale: HashSet<AssetId>,
}

impl Meshes {
    /// Queues a mesh that is new. `opaque` has an entry for each material.
    pub fn request(&mut self, handle: &Handle<Mesh>, opaque: Vec<bool>) {
        self.entries.entry(AssetId::of(handle)).or_insert_with(|| {
            self.stale.insert(AssetId::of(handle));
            Entry { watched: self.watcher.watch(handle), opaque, shown: None, building: None }
        });
    }

    pub fn shown(&self, handle: &Handle<Mesh>) -> Option<&BuiltMesh> {
        self.entries.get(&AssetId::of(handle))?.shown.as_ref()
    }

    /// Uploads, builds and frees. Returns the meshes that now show something else.
    pub fn update(&mut self, recorder: &mut Recorder, accel: &mut Accel, wait: bool) -> Result<HashSet<AssetId>> {
        for event in self.watcher.events() {
            match event {
                AssetEvent::Changed(id) => _ = self.stale.insert(id),
                AssetEvent::Dropped(id) => {
                    let built = self.entries.remove(&id).into_iter().flat_map(|entry| [entry.shown, entry.building]);
                    built.flatten().for_each(|built| accel.remove(built.blas));
                }
            }
        }
        for id in std::mem::take(&mut self.stale) {
            let Some(entry) = self.entries.get_mut(&id) else { continue };
            // A mesh that is edited on every frame would never finish if each edit started over.
            if entry.building.is_some() && !wait {
                self.stale.insert(id);
                continue;
            }
            let started = entry.start(recorder, accel)?;
            std::mem::replace(&mut entry.building, started).inspect(|abandoned| accel.remove(abandoned.blas));
            self.unfinished.insert(id);
        }
        accel.build_bottom(recorder, wait)?;

        let finish = |id: &AssetId| {
            let Some(entry) = self.entries.get_mut(id) else { return true };
            let is_ready = entry.building.as_ref().is_none_or(|building| accel.is_ready(building.blas));
            if is_ready {
                std::mem::replace(&mut entry.shown, entry.building.take()).inspect(|old| accel.remove(old.blas));
            }
            is_ready
        };
        Ok(self.unfinished.extract_if(finish).collect())
    }
}

impl Entry {
    fn start(&self, recorder: &mut Recorder, accel: &mut Accel) -> Result<Option<BuiltMesh>> {
        let Some(mesh) = self.watched.get().filter(|mesh| mesh.triangle_count() > 0) else { return Ok(None) };
        let opaque: Vec<bool> =
            (0..mesh.geometries.len()).map(|geometry| *for_geometry(&self.opaque, geometry)).collect();
        let gpu = match GpuMesh::new(recorder, mesh) {
            Err(GpuError::Limit(limit)) => {
                tracing::warn!("a mesh is left out: {limit}");
                return Ok(None);
            }
            other => Arc::new(other?),
        };
        let blas = accel.add(Shape::Mesh { mesh: gpu.clone(), opaque: opaque.clone() });
        Ok(Some(BuiltMesh { gpu, blas, opaque }))
    }
}

/// The last material covers any geometries that are left.
pub(super) fn for_geometry<T>(by_material: &[T], geometry: usize) -> &T {
    &by_material[geometry.min(by_material.len() - 1)]
}
