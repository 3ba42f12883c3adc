//! The background half of a load: from files to a change that takes no time to apply.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use sunlit_gltf_import::{ReloadHooks, load_gltf_with_hooks};

use super::asset::{LoadState, Slot};
use super::event::{Commit, Garbage, replace};
use super::matching;
use super::watch::Sources;
use crate::{AssetError, Error, GltfOptions, Handle, Model, Texture};

/// One kind of file.
pub(super) trait Read: Send + Sync + 'static {
    type Content: Send + Sync + 'static;

    /// Returns the new contents, and the changes to the handles that they take over from `old`.
    fn read(
        &self,
        path: &Path,
        old: Option<&Self::Content>,
        sources: &Sources,
    ) -> Result<(Self::Content, Vec<Commit>), Error>;
}

pub(super) struct Gltf(pub GltfOptions);

impl Read for Gltf {
    type Content = Model;

    fn read(&self, path: &Path, old: Option<&Model>, sources: &Sources) -> Result<(Model, Vec<Commit>), Error> {
        let textures = old.map(matching::textures_of).unwrap_or_default();
        let good_images = textures.iter().map(|texture| texture.get().name().to_owned()).collect();
        let hooks = ReloadHooks { before_read: &|file| sources.add(file), good_images };
        let mut model = load_gltf_with_hooks(path, &self.0, &hooks)?;
        let commits = old.map(|old| matching::take_over_handles(&mut model, old)).unwrap_or_default();
        Ok((model, commits))
    }
}

pub(super) struct Image;

impl Read for Image {
    type Content = Texture;

    fn read(&self, path: &Path, _: Option<&Texture>, sources: &Sources) -> Result<(Texture, Vec<Commit>), Error> {
        sources.add(path);
        Ok((Texture::open(path)?, Vec::new()))
    }
}

pub(super) fn read<R: Read>(reader: &R, slot: &Arc<Slot<R::Content>>, sources: &Sources) -> Commit {
    let old: Option<Arc<R::Content>> = slot.content.get().map(Handle::get);
    // An asset must not stay in `Loading` for ever.
    let outcome = catch_unwind(AssertUnwindSafe(|| reader.read(&slot.path, old.as_deref(), sources)));
    let outcome = outcome.unwrap_or_else(|_| {
        Err(AssetError::Unreadable { path: slot.path.clone(), cause: "its decoder panicked".into() }.into())
    });
    let slot = slot.clone();
    match outcome {
        Ok((content, commits)) => Box::new(move || {
            let mut displaced: Vec<Garbage> = commits.into_iter().map(|commit| commit()).collect();
            match slot.content.get() {
                Some(handle) => displaced.push(replace(handle.clone(), content)()),
                None => _ = slot.content.set(Handle::new(content)),
            }
            slot.version.fetch_add(1, Ordering::Release);
            *slot.state() = LoadState::Ready;
            Box::new(displaced)
        }),
        Err(error) => {
            if old.is_some() {
                tracing::warn!("{error}; the last good version stays");
            }
            Box::new(move || Box::new(std::mem::replace(&mut *slot.state(), LoadState::Failed(Arc::new(error)))))
        }
    }
}
