//! Loads files on the background pool, and again when they change.
//!
//! Background jobs do all that takes time. What the game can see changes only in [`Loader::update`], all at once.

mod asset;
mod event;
mod instances;
mod matching;
mod reading;
mod watch;

use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use asset::{Asset, LoadState};
use bevy_ecs::world::World;
use crossbeam::channel::{Receiver, Sender, unbounded};
use event::{Commit, Event, Key};
pub use instances::{ModelInstance, ModelNodes};
use reading::Read;
use sunlit_scene::background;
use watch::Watch;

use crate::{AssetError, GltfOptions, Model, Texture};

/// Loads models and textures on worker threads, and can reload them in place when their files change.
///
/// ```no_run
/// use sunlit::prelude::*;
/// use sunlit::{LoadState, Loader, ModelInstance};
///
/// let (mut world, mut loader) = (World::new(), Loader::new());
/// loader.watch_files()?;
/// let castle = loader.load_gltf("castle.gltf");
/// world.spawn((ModelInstance::new(&castle), Transform::from_xyz(0.0, 0.0, -40.0)));
///
/// // Each frame:
/// loader.update(&mut world);
/// if let LoadState::Failed(error) = castle.state() {
///     eprintln!("{error}");
/// }
/// # Ok::<(), sunlit::Error>(())
/// ```
#[derive(bevy_ecs::resource::Resource)]
pub struct Loader {
    entries: HashMap<Key, Entry>,
    next_key: Key,
    sender: Sender<Event>,
    events: Receiver<Event>,
    watch: Watch,
}

/// An asset is read by one job at a time, because each read is compared with the one before.
struct Entry {
    /// It also keeps the contents alive, so that the game's last drop never frees them on the game's thread.
    read: Arc<dyn Fn() -> Commit + Send + Sync>,
    is_reading: bool,
    has_changed_since: bool,
}

impl Loader {
    /// A loader with no assets. Dropping it abandons unfinished loads.
    pub fn new() -> Self {
        let (sender, events) = unbounded();
        Self { entries: HashMap::new(), next_key: 0, sender, events, watch: Watch::default() }
    }

    /// From now on, saving a model, one of its buffers or images, or a texture reloads it in place.
    ///
    /// Meshes, materials and textures keep their [`Handle`](crate::Handle)s, so every user sees the change. After a
    /// broken save the last good content stays, and the asset's [`state`](Asset::state) has the error.
    ///
    /// # Errors
    ///
    /// [`AssetError::Unwatchable`] if the system refuses. Loading still works.
    pub fn watch_files(&mut self) -> Result<(), AssetError> {
        self.watch.start(self.sender.clone())
    }

    /// Starts to load a file as [`load_gltf`](crate::load_gltf) does. Each call reads it anew: clone the asset to share it.
    pub fn load_gltf(&mut self, path: impl AsRef<Path>) -> Asset<Model> {
        self.load_gltf_with(path, &GltfOptions::default())
    }

    /// Like [`load_gltf`](Self::load_gltf), with options.
    pub fn load_gltf_with(&mut self, path: impl AsRef<Path>, options: &GltfOptions) -> Asset<Model> {
        self.load(path.as_ref().to_owned(), reading::Gltf(options.clone()))
    }

    /// Starts to load a file as [`Texture::open`] does.
    pub fn load_texture(&mut self, path: impl AsRef<Path>) -> Asset<Texture> {
        self.load(path.as_ref().to_owned(), reading::Image)
    }

    /// Takes in the loads that have finished, and brings every [`ModelInstance`] up to date. Call it once a frame.
    ///
    /// It never waits. Its time follows the number of nodes that it spawns or updates, not the size of the assets.
    pub fn update(&mut self, world: &mut World) {
        while let Ok(event) = self.events.try_recv() {
            self.handle(event);
        }
        instances::update(world);
    }

    /// Waits until every load that has started is ready or has failed, and then does an [`update`](Self::update).
    pub fn wait(&mut self, world: &mut World) {
        while self.entries.values().any(|entry| entry.is_reading)
            && let Ok(event) = self.events.recv()
        {
            self.handle(event);
        }
        self.update(world);
    }

    fn load<R: Read>(&mut self, path: PathBuf, reader: R) -> Asset<R::Content> {
        let key = self.next_key;
        self.next_key += 1;
        let asset = Asset::new(path, key, self.sender.clone());
        let slot = asset.slot().clone();
        let sources = self.watch.sources(key);
        let read = Arc::new(move || reading::read(&reader, &slot, &sources));
        self.entries.insert(key, Entry { read, is_reading: false, has_changed_since: false });
        self.start_reading(key);
        asset
    }

    fn handle(&mut self, event: Event) {
        match event {
            Event::Changed(key) => self.start_reading(key),
            Event::Released(key) => background::discard(self.entries.remove(&key)),
            Event::Read(key, commit) => {
                let Some(entry) = self.entries.get_mut(&key) else { return background::discard(commit) };
                background::discard(commit());
                entry.is_reading = false;
                if std::mem::take(&mut entry.has_changed_since) {
                    self.start_reading(key);
                }
            }
        }
    }

    fn start_reading(&mut self, key: Key) {
        let Some(entry) = self.entries.get_mut(&key) else { return };
        if entry.is_reading {
            entry.has_changed_since = true;
            return;
        }
        entry.is_reading = true;
        // An asset that is released while it waits its turn is not read.
        let read = Arc::downgrade(&entry.read);
        let sender = self.sender.clone();
        background::spawn(move || {
            if let Some(read) = read.upgrade() {
                _ = sender.send(Event::Read(key, read()));
            }
        });
    }
}

impl Default for Loader {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Loader {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Loader({} assets)", self.entries.len())
    }
}
