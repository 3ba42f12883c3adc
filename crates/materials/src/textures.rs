use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::{Arc, OnceLock};

use sunlit_scene::blocks::{BlockFormat, Blocks, level_size};
use sunlit_scene::watch::{AssetId, Watched, Watcher};
use sunlit_scene::{Handle, Texture, background};
use sunlit_vulkan_core::{Image, Recorder, Result, Upload, Uploads};

use crate::compress::{compress, is_worth_trying};
use crate::encoding::Encoding;
use crate::texture_upload::{Uploaded, dropped_levels, supports, upload};

/// Compression leaves the other cores to the game.
const MAX_COMPRESSING: usize = 2;

/// How far the textures on the GPU may differ from their texels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fidelity {
    /// Not at all.
    #[default]
    Exact,
    /// Files that come compressed are transcoded to a GPU's format.
    AsStored,
    /// The others are compressed too, in the background.
    Compressed,
}

/// The textures that can give up levels.
#[derive(Clone, Copy, Debug, Default)]
pub struct TextureLoad {
    /// What they take on the GPU, or will once they have arrived.
    pub bytes: u64,
    /// The longest side among them.
    pub longest_side: u32,
    /// Whether any is on the GPU at another size than it is to have.
    pub is_resizing: bool,
}

type Key = (AssetId, Encoding);

fn keys(id: AssetId) -> impl Iterator<Item = Key> {
    Encoding::ALL.into_iter().map(move |encoding| (id, encoding))
}

/// The textures on the GPU. One that is used in several encodings has an image for each.
#[derive(Default)]
pub(crate) struct Textures {
    fidelity: Fidelity,
    max_side: Option<u32>,
    /// Those that a view draws into.
    targets: HashSet<AssetId>,
    watched: HashMap<AssetId, Watched<Texture>>,
    /// An outdated one stays until its successor has arrived.
    images: HashMap<Key, Uploaded>,
    coming: HashMap<Key, Upload<Uploaded>>,
    outdated: HashSet<Key>,
    without_mips: Vec<Key>,
    /// One that is edited is likely to be edited again, and is not compressed.
    edited: HashSet<AssetId>,
    to_compress: Vec<Key>,
    compressing: HashMap<Key, Arc<OnceLock<Option<Blocks>>>>,
    /// Those that are in `coming` or in `images` as Sunlit has compressed them.
    lossy: HashSet<Key>,
}

/// How far a texture has come.
pub(crate) enum Availability<'a> {
    Ready(&'a Image),
    Coming,
    /// It is past a limit, and has been warned of.
    LeftOut,
}

impl Textures {
    /// The image for `handle`, whose upload starts if it is new.
    pub fn image(
        &mut self,
        recorder: &mut Recorder,
        uploads: &mut Uploads,
        watcher: &Watcher,
        handle: &Handle<Texture>,
        encoding: Encoding,
    ) -> Result<Availability<'_>> {
        let key = (AssetId::of(handle), encoding);
        if !self.images.contains_key(&key) && !self.coming.contains_key(&key) {
            self.watched.entry(key.0).or_insert_with(|| watcher.watch(handle));
            self.start(recorder, uploads, key, handle.get());
            self.receive(uploads, key)?;
        }
        Ok(match self.images.get(&key).map(|uploaded| &uploaded.image) {
            Some(Some(image)) => Availability::Ready(image),
            Some(None) => Availability::LeftOut,
            None => Availability::Coming,
        })
    }

    /// Notes that an asset has changed, and says whether it is a texture.
    pub fn note_edit(&mut self, id: AssetId) -> bool {
        let is_texture = self.watched.contains_key(&id);
        if is_texture {
            self.edited.insert(id);
            self.outdated.extend(keys(id).filter(|key| self.images.contains_key(key) || self.coming.contains_key(key)));
            self.compressing.retain(|key, _| key.0 != id);
        }
        is_texture
    }

    pub fn draw_into(&mut self, recorder: &mut Recorder, id: AssetId, picture: &Image) {
        // From now on it counts as edited, so that it is not compressed, or no longer.
        if self.watched.contains_key(&id) && self.edited.insert(id) {
            self.compressing.retain(|key, _| key.0 != id);
            self.outdated.extend(keys(id).filter(|key| self.lossy.contains(key)));
        }
        if self.watched.contains_key(&id) && self.targets.insert(id) && self.max_side.is_some() {
            self.outdate_resized();
        }
        let uploaded = keys(id).filter_map(|key| self.images.get(&key)).filter(|uploaded| !uploaded.is_compressed);
        let images: Vec<&Image> =
            uploaded.flat_map(|uploaded| &uploaded.image).filter(|image| image.size() == picture.size()).collect();
        for image in &images {
            recorder.barrier().copy_image(picture, image, [0, 0]);
        }
        recorder.build_mips(&images);
    }

    pub fn forget(&mut self, id: AssetId) {
        self.watched.remove(&id);
        self.edited.remove(&id);
        self.targets.remove(&id);
        for key in keys(id) {
            self.images.remove(&key);
            self.coming.remove(&key);
            self.outdated.remove(&key);
            self.compressing.remove(&key);
            self.lossy.remove(&key);
        }
    }

    /// Replaces the images that do not suit `fidelity`, from the next update on.
    pub fn set_fidelity(&mut self, fidelity: Fidelity) {
        let old = std::mem::replace(&mut self.fidelity, fidelity);
        if old == fidelity {
            return;
        }
        self.compressing.clear();
        self.outdated.extend(self.lossy.drain());
        self.to_compress = self.images.keys().copied().filter(|_| fidelity == Fidelity::Compressed).collect();
        if old.min(fidelity) == Fidelity::Exact {
            let is_transcoded = |texture: Arc<Texture>| texture.block_source().is_some_and(|source| !source.is_exact());
            let all = self.images.keys().chain(self.coming.keys());
            self.outdated.extend(all.filter(|key| self.watched[&key.0].get().is_some_and(is_transcoded)));
        }
    }

    /// Drops or restores levels, from the next update on.
    pub fn set_max_side(&mut self, max_side: Option<u32>) {
        if std::mem::replace(&mut self.max_side, max_side) != max_side {
            self.outdate_resized();
        }
    }

    fn outdate_resized(&mut self) {
        let resized = self.images.keys().filter(|&&key| self.is_resized(key));
        let keys: Vec<Key> = resized.chain(self.coming.keys()).copied().collect();
        self.outdated.extend(keys);
    }

    /// Pixel art, a custom material's data and a view's picture need every texel.
    fn can_shrink(&self, (id, encoding): Key) -> bool {
        !encoding.is_exact() && !self.targets.contains(&id)
    }

    fn first_level(&self, key: Key, texture: &Texture) -> usize {
        self.max_side.filter(|_| self.can_shrink(key)).map_or(0, |max_side| dropped_levels(texture.size(), max_side))
    }

    fn is_resized(&self, key: Key) -> bool {
        let both = self.images.get(&key).zip(self.watched[&key.0].get());
        both.is_some_and(|(uploaded, texture)| uploaded.first_level != self.first_level(key, &texture))
    }

    /// It visits every texture.
    pub fn load(&self) -> TextureLoad {
        let mut load = TextureLoad::default();
        let all = self.images.keys().chain(self.coming.keys().filter(|key| !self.images.contains_key(key)));
        for &key in all.filter(|&&key| self.can_shrink(key)) {
            let Some(texture) = self.watched[&key.0].get() else { continue };
            let [width, height] = level_size(texture.size(), self.first_level(key, &texture));
            let image = self.images.get(&key).and_then(|uploaded| uploaded.image.as_ref());
            load.bytes += image.map_or(u64::from(width) * u64::from(height) * 16 / 3, Image::bytes);
            load.longest_side = load.longest_side.max(width).max(height);
            load.is_resizing |= self.is_resized(key);
        }
        load
    }

    /// Uploads what is outdated, and returns the textures that have a new image.
    pub fn update(&mut self, recorder: &mut Recorder, uploads: &mut Uploads) -> Result<HashSet<AssetId>> {
        let mut arrived = self.receive_all(uploads)?;
        // A texture that is edited on every frame would never arrive if each edit started over.
        for key in self.outdated.extract_if(|key| !self.coming.contains_key(key)).collect::<Vec<Key>>() {
            if let Some(texture) = self.watched[&key.0].get() {
                self.start(recorder, uploads, key, texture);
            }
        }
        self.upload_compressed(recorder, uploads);
        self.start_compressing(recorder);
        arrived.extend(self.receive_all(uploads)?);
        Ok(arrived)
    }

    /// Whether a texture is on its way that is not only a compressed copy.
    pub fn is_streaming(&self) -> bool {
        self.coming.keys().any(|key| !self.lossy.contains(key))
    }

    pub fn is_compressing(&self) -> bool {
        !(self.to_compress.is_empty() && self.compressing.is_empty() && self.coming.is_empty())
    }

    pub fn build_mips(&mut self, recorder: &mut Recorder) {
        let keys: BTreeSet<Key> = self.without_mips.drain(..).collect();
        let image = |key: Key| self.images.get(&key).filter(|uploaded| uploaded.needs_mips)?.image.as_ref();
        recorder.build_mips(&keys.into_iter().filter_map(image).collect::<Vec<_>>());
    }

    fn start(&mut self, recorder: &mut Recorder, uploads: &mut Uploads, key: Key, texture: Arc<Texture>) {
        let (bytes, encoding, may_transcode) = (texture.rgba8().len(), key.1, self.fidelity != Fidelity::Exact);
        let first_level = self.first_level(key, &texture);
        let job = move |recorder: &mut Recorder| {
            let source = texture.block_source().filter(|source| may_transcode || source.is_exact());
            let blocks =
                source.and_then(|source| source.blocks(&|format| supports(recorder.device(), format, encoding)));
            upload(recorder, &texture, blocks, encoding, first_level)
        };
        self.lossy.remove(&key);
        self.coming.insert(key, uploads.start(recorder, bytes, job));
    }

    fn start_compressing(&mut self, recorder: &Recorder) {
        while self.compressing.len() < MAX_COMPRESSING
            && let Some(key @ (id, encoding)) = self.to_compress.pop()
        {
            let is_plain =
                self.images.get(&key).is_some_and(|uploaded| uploaded.image.is_some() && !uploaded.is_compressed);
            if is_plain
                && !self.edited.contains(&id)
                && !self.coming.contains_key(&key)
                && let Some(texture) = self.watched[&id].get()
                && is_worth_trying(&texture, encoding)
                && supports(recorder.device(), BlockFormat::Bc7, encoding)
            {
                let result = self.compressing.entry(key).or_default().clone();
                background::spawn(move || _ = result.set(compress(&texture, encoding)));
            }
        }
    }

    fn upload_compressed(&mut self, recorder: &mut Recorder, uploads: &mut Uploads) {
        // The job has dropped its reference once it has ended, even by a panic.
        let ended: Vec<_> = self.compressing.extract_if(|_, result| Arc::strong_count(result) == 1).collect();
        for (key, result) in ended {
            if let Some(blocks) = Arc::into_inner(result).and_then(OnceLock::into_inner).flatten()
                && let Some(texture) = self.watched[&key.0].get()
            {
                let bytes = blocks.levels.iter().map(Vec::len).sum();
                let first_level = self.first_level(key, &texture);
                let job = move |recorder: &mut Recorder| upload(recorder, &texture, Some(blocks), key.1, first_level);
                self.coming.insert(key, uploads.start(recorder, bytes, job));
                self.lossy.insert(key);
            }
        }
    }

    fn receive_all(&mut self, uploads: &Uploads) -> Result<HashSet<AssetId>> {
        let mut arrived = HashSet::new();
        for key in self.coming.keys().copied().collect::<Vec<Key>>() {
            if self.receive(uploads, key)? {
                arrived.insert(key.0);
            }
        }
        Ok(arrived)
    }

    fn receive(&mut self, uploads: &Uploads, key: Key) -> Result<bool> {
        let Some(uploaded) = self.coming[&key].take(uploads) else { return Ok(false) };
        self.coming.remove(&key);
        self.images.insert(key, uploaded?);
        self.without_mips.push(key);
        if self.fidelity == Fidelity::Compressed && !self.edited.contains(&key.0) {
            self.to_compress.push(key);
        }
        Ok(true)
    }
}
