use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use sunlit_accel::{Accel, BlasId, BuildLimits, Content, GpuMesh};
use sunlit_scene::watch::{AssetEvent, AssetId, Watched, Watcher};
use sunlit_vulkan_core::{GpuError, Recorder, Result, Upload, Uploads};

use crate::{Handle, Mesh};

/// A mesh on the GPU with its BLAS.
pub(super) struct BuiltMesh {
    pub gpu: Arc<GpuMesh>,
    pub blas: BlasId,
    /// Which geometries the BLAS marks as opaque.
    pub opaque: Vec<bool>,
}

/// How far a new or edited mesh has come. `None` is a mesh with nothing to draw.
enum Progress {
    Uploading(Upload<Option<GpuMesh>>),
    Building(Option<BuiltMesh>),
}

struct Entry {
    watched: Watched<Mesh>,
    /// For each material of the mesh's first user, whether it is opaque. Other users override this per instance.
    opaque: Vec<bool>,
    /// Stays in the picture until an edit has been built.
    shown: Option<BuiltMesh>,
    has_arrived: bool,
}

/// The meshes on the GPU. Each is updated when its asset changes, and freed when that is dropped.
#[derive(Default)]
pub(super) struct Meshes {
    watcher: Watcher,
    entries: HashMap<AssetId, Entry>,
    /// New or edited, and not started.
    stale: HashSet<AssetId>,
    coming: HashMap<AssetId, Progress>,
}

impl Meshes {
    /// Queues a mesh that is new. `opaque` has an entry for each material.
    pub fn request(&mut self, handle: &Handle<Mesh>, opaque: Vec<bool>) {
        self.entries.entry(AssetId::of(handle)).or_insert_with(|| {
            self.stale.insert(AssetId::of(handle));
            Entry { watched: self.watcher.watch(handle), opaque, shown: None, has_arrived: false }
        });
    }

    pub fn shown(&self, handle: &Handle<Mesh>) -> Option<&BuiltMesh> {
        self.entries.get(&AssetId::of(handle))?.shown.as_ref()
    }

    /// Whether it has been built, or found to have nothing to draw.
    pub fn has_arrived(&self, handle: &Handle<Mesh>) -> bool {
        self.entries.get(&AssetId::of(handle)).is_some_and(|entry| entry.has_arrived)
    }

    pub fn is_streaming(&self) -> bool {
        !self.coming.is_empty() || !self.stale.is_empty()
    }

    /// Uploads, builds and frees meshes. Returns those whose new version has become ready.
    pub fn update(
        &mut self,
        recorder: &mut Recorder,
        uploads: &mut Uploads,
        accel: &mut Accel,
        limits: Option<BuildLimits>,
    ) -> Result<HashSet<AssetId>> {
        for event in self.watcher.events() {
            match event {
                AssetEvent::Changed(id) => {
                    self.stale.insert(id);
                }
                AssetEvent::Dropped(id) => {
                    if let Some(built) = self.entries.remove(&id).and_then(|entry| entry.shown) {
                        accel.remove(built.blas);
                    }
                    self.stale.remove(&id);
                    self.abandon(id, accel);
                }
            }
        }
        // A mesh that is edited on every frame would never finish if each edit started over.
        let due: Vec<AssetId> = self.stale.extract_if(|id| limits.is_none() || !self.coming.contains_key(id)).collect();
        for id in due {
            self.abandon(id, accel);
            if let Some(mesh) = self.entries.get(&id).and_then(|entry| entry.watched.get()) {
                let bytes = GpuMesh::estimate_bytes(&mesh);
                uploads.allow_mesh(bytes);
                self.coming
                    .insert(id, Progress::Uploading(uploads.start(recorder, bytes, |recorder| upload(recorder, mesh))));
            }
        }
        for (id, progress) in &mut self.coming {
            if let Progress::Uploading(upload) = progress
                && let Some(mesh) = upload.take(uploads)
            {
                *progress = Progress::Building(mesh?.map(|mesh| build(mesh, &self.entries[id].opaque, accel)));
            }
        }
        accel.build_blases(recorder, uploads, limits)?;

        let finish = |id: &AssetId, progress: &mut Progress| {
            let (Progress::Building(built), Some(entry)) = (progress, self.entries.get_mut(id)) else { return false };
            let is_ready = built.as_ref().is_none_or(|built| accel.is_ready(built.blas));
            if is_ready {
                if let Some(old) = std::mem::replace(&mut entry.shown, built.take()) {
                    accel.remove(old.blas);
                }
                entry.has_arrived = true;
            }
            is_ready
        };
        Ok(self.coming.extract_if(finish).map(|(id, _)| id).collect())
    }

    fn abandon(&mut self, id: AssetId, accel: &mut Accel) {
        if let Some(Progress::Building(Some(built))) = self.coming.remove(&id) {
            accel.remove(built.blas);
        }
    }
}

fn upload(recorder: &mut Recorder, mesh: Arc<Mesh>) -> Result<Option<GpuMesh>> {
    if mesh.triangle_count() == 0 {
        return Ok(None);
    }
    match GpuMesh::new(recorder, mesh) {
        Err(GpuError::Limit(limit)) => {
            tracing::warn!("a mesh is left out: {limit}");
            Ok(None)
        }
        other => other.map(Some),
    }
}

fn build(mesh: GpuMesh, opaque: &[bool], accel: &mut Accel) -> BuiltMesh {
    let opaque: Vec<bool> = (0..mesh.parts().len())
        .map(|geometry| *for_geometry(opaque, geometry) && mesh.hull(geometry).is_empty())
        .collect();
    let gpu = Arc::new(mesh);
    BuiltMesh { blas: accel.add(Content::Mesh { mesh: gpu.clone(), opaque: opaque.clone() }), gpu, opaque }
}

/// The last material covers any geometries that are left.
pub(super) fn for_geometry<T>(by_material: &[T], geometry: usize) -> &T {
    &by_material[geometry.min(by_material.len() - 1)]
}
