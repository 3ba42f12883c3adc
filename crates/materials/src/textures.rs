use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use ash::vk;
use sunlit_scene::watch::{AssetId, Watched, Watcher};
use sunlit_scene::{Filter, Handle, Sampler, Texture, Wrap};
use sunlit_shaders::layout::NONE;
use sunlit_vulkan_core::{
    Device, GpuError, Image, ImageDesc, ImageUsage, Recorder, Result, SamplerDesc, Upload, Uploads,
};

use crate::cutout_mips;

/// What a texture's bytes mean.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Encoding {
    Data,
    Color,
    /// Colour, of which alpha says how much shows.
    ColorWithCoverage,
}

type Key = (AssetId, Encoding);

fn keys(id: AssetId) -> [Key; 3] {
    [Encoding::Data, Encoding::Color, Encoding::ColorWithCoverage].map(|encoding| (id, encoding))
}

/// The textures on the GPU. One that is used in several encodings has an image for each.
#[derive(Default)]
pub(crate) struct Textures {
    watched: HashMap<AssetId, Watched<Texture>>,
    /// `None` is a texture that the device had no room for. An edited one stays until its successor has arrived.
    images: HashMap<Key, Option<Image>>,
    coming: HashMap<Key, Upload<Option<Image>>>,
    edited: HashSet<Key>,
    without_mips: Vec<Key>,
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
            self.coming.insert(key, start(recorder, uploads, handle.get(), encoding));
            self.receive(uploads, key)?;
        }
        Ok(match self.images.get(&key) {
            Some(Some(image)) => Availability::Ready(image),
            Some(None) => Availability::LeftOut,
            None => Availability::Coming,
        })
    }

    /// Notes that an asset has changed, and says whether it is a texture.
    pub fn note_edit(&mut self, id: AssetId) -> bool {
        let keys = keys(id).into_iter();
        self.edited.extend(keys.filter(|key| self.images.contains_key(key) || self.coming.contains_key(key)));
        self.watched.contains_key(&id)
    }

    pub fn forget(&mut self, id: AssetId) {
        self.watched.remove(&id);
        for key in keys(id) {
            self.images.remove(&key);
            self.coming.remove(&key);
            self.edited.remove(&key);
        }
    }

    /// Uploads edits, and returns the textures that have a new image.
    pub fn update(&mut self, recorder: &mut Recorder, uploads: &mut Uploads) -> Result<HashSet<AssetId>> {
        let mut arrived = self.receive_all(uploads)?;
        // A texture that is edited on every frame would never arrive if each edit started over.
        for key in self.edited.extract_if(|key| !self.coming.contains_key(key)).collect::<Vec<Key>>() {
            if let Some(texture) = self.watched[&key.0].get() {
                self.coming.insert(key, start(recorder, uploads, texture, key.1));
            }
        }
        arrived.extend(self.receive_all(uploads)?);
        Ok(arrived)
    }

    pub fn coming(&self) -> usize {
        self.coming.len()
    }

    pub fn build_mips(&mut self, recorder: &mut Recorder) {
        self.without_mips.sort_unstable();
        self.without_mips.dedup();
        let image = |key: Key| self.images.get(&key)?.as_ref();
        recorder.build_mips(&self.without_mips.drain(..).filter_map(image).collect::<Vec<_>>());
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
        let Some(image) = self.coming[&key].take(uploads) else { return Ok(false) };
        self.coming.remove(&key);
        self.images.insert(key, image?);
        if key.1 != Encoding::ColorWithCoverage {
            self.without_mips.push(key);
        }
        Ok(true)
    }
}

fn start(
    recorder: &mut Recorder,
    uploads: &mut Uploads,
    texture: Arc<Texture>,
    encoding: Encoding,
) -> Upload<Option<Image>> {
    uploads.start(recorder, texture.rgba8().len(), move |recorder| match upload(recorder, &texture, encoding) {
        Err(GpuError::Limit(limit)) => {
            tracing::warn!("texture {:?} is left out: {limit}", texture.name());
            Ok(None)
        }
        other => other.map(Some),
    })
}

fn upload(recorder: &mut Recorder, texture: &Texture, encoding: Encoding) -> Result<Image> {
    let format = if encoding == Encoding::Data { vk::Format::R8G8B8A8_UNORM } else { vk::Format::R8G8B8A8_SRGB };
    let image =
        Image::new(recorder, ImageDesc::new(texture.name(), texture.size(), format, ImageUsage::SAMPLED).with_mips())?;
    if encoding == Encoding::ColorWithCoverage {
        let sizes: Vec<[u32; 2]> = (0..image.levels()).map(|level| image.level_size(level)).collect();
        for (level, texels) in (0..).zip(cutout_mips::chain(texture.rgba8(), &sizes)) {
            recorder.write_image(&image, level, texels.as_flattened())?;
        }
    } else {
        recorder.write_image(&image, 0, texture.rgba8())?;
    }
    Ok(image)
}

/// The index of the sampler, and that of the one for anisotropic filtering, or `NONE`. They may be the same.
pub(crate) fn samplers(device: &Device, sampler: Sampler) -> Result<[u32; 2]> {
    let own = describe_sampler(sampler);
    if own.mipmaps.is_none() || !device.has_anisotropy() {
        return Ok([device.sampler(own)?, NONE]);
    }
    let linear = SamplerDesc {
        magnify: vk::Filter::LINEAR,
        minify: vk::Filter::LINEAR,
        mipmaps: Some(vk::SamplerMipmapMode::LINEAR),
        ..own
    };
    let anisotropic = device.sampler(SamplerDesc { anisotropic: true, ..linear })?;
    let is_linear = own.magnify == vk::Filter::LINEAR && own.minify == vk::Filter::LINEAR;
    Ok([if is_linear { anisotropic } else { device.sampler(own)? }, anisotropic])
}

fn describe_sampler(sampler: Sampler) -> SamplerDesc {
    let filter = |filter: Filter| if filter == Filter::Linear { vk::Filter::LINEAR } else { vk::Filter::NEAREST };
    let between_levels = |filter: Filter| {
        if filter == Filter::Linear { vk::SamplerMipmapMode::LINEAR } else { vk::SamplerMipmapMode::NEAREST }
    };
    let wrap = sampler.wrap.map(|wrap| match wrap {
        Wrap::Repeat => vk::SamplerAddressMode::REPEAT,
        Wrap::Mirror => vk::SamplerAddressMode::MIRRORED_REPEAT,
        _ => vk::SamplerAddressMode::CLAMP_TO_EDGE,
    });
    SamplerDesc {
        magnify: filter(sampler.magnify),
        minify: filter(sampler.minify),
        mipmaps: sampler.mipmaps.map(between_levels),
        wrap,
        anisotropic: false,
    }
}
