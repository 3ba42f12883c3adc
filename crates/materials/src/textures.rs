use std::collections::HashMap;

use ash::vk;
use sunlit_scene::watch::{AssetId, Watched, Watcher};
use sunlit_scene::{Filter, Handle, Sampler, Texture, Wrap};
use sunlit_vulkan_core::{GpuError, Image, ImageDesc, ImageRole, Recorder, Result, SamplerDesc};

/// The textures on the GPU. One that is used both as colour and as data has an image for each.
#[derive(Default)]
pub(crate) struct Textures {
    entries: HashMap<AssetId, Entry>,
    without_mips: Vec<(AssetId, bool)>,
}

struct Entry {
    _watched: Watched<Texture>,
    /// By whether it is sRGB. `None` is a texture that the device had no room for.
    images: HashMap<bool, Option<Image>>,
}

impl Textures {
    /// The image for `handle`, uploaded if it is new. `None`, with one warning, if it is past a limit.
    pub fn image(
        &mut self,
        recorder: &mut Recorder,
        watcher: &Watcher,
        handle: &Handle<Texture>,
        is_srgb: bool,
    ) -> Result<Option<&Image>> {
        let id = AssetId::of(handle);
        let entry =
            self.entries.entry(id).or_insert_with(|| Entry { _watched: watcher.watch(handle), images: HashMap::new() });
        if let std::collections::hash_map::Entry::Vacant(vacant) = entry.images.entry(is_srgb) {
            let texture = handle.get();
            vacant.insert(match upload(recorder, &texture, is_srgb) {
                Err(GpuError::Limit(limit)) => {
                    tracing::warn!("texture {:?} is left out: {limit}", texture.name());
                    None
                }
                other => Some(other?),
            });
            self.without_mips.push((id, is_srgb));
        }
        Ok(entry.images[&is_srgb].as_ref())
    }

    /// Frees its images, and says whether it is a texture. The entry stays, so that its id is not reused.
    pub fn invalidate(&mut self, id: AssetId) -> bool {
        self.entries.get_mut(&id).map(|entry| entry.images.clear()).is_some()
    }

    pub fn forget(&mut self, id: AssetId) {
        self.entries.remove(&id);
    }

    pub fn build_mips(&mut self, recorder: &mut Recorder) {
        let image = |(id, is_srgb): (AssetId, bool)| self.entries.get(&id)?.images.get(&is_srgb)?.as_ref();
        recorder.build_mips(&self.without_mips.drain(..).filter_map(image).collect::<Vec<_>>());
    }
}

fn upload(recorder: &mut Recorder, texture: &Texture, is_srgb: bool) -> Result<Image> {
    let format = if is_srgb { vk::Format::R8G8B8A8_SRGB } else { vk::Format::R8G8B8A8_UNORM };
    let image = Image::new(
        recorder,
        ImageDesc { name: texture.name(), size: texture.size(), format, role: ImageRole::Texture },
    )?;
    recorder.write_image(&image, [0, 0], texture.size(), texture.rgba8())?;
    Ok(image)
}

pub(crate) fn describe_sampler(sampler: Sampler) -> SamplerDesc {
    let filter = |filter: Filter| if filter == Filter::Linear { vk::Filter::LINEAR } else { vk::Filter::NEAREST };
    let between_levels = |filter: Filter| {
        if filter == Filter::Linear { vk::SamplerMipmapMode::LINEAR } else { vk::SamplerMipmapMode::NEAREST }
    };
    let wrap = sampler.wrap.map(|wrap| match wrap {
        Wrap::Repeat => vk::SamplerAddressMode::REPEAT,
        Wrap::Mirror => vk::SamplerAddressMode::MIRRORED_REPEAT,
        Wrap::Clamp => vk::SamplerAddressMode::CLAMP_TO_EDGE,
    });
    SamplerDesc {
        magnify: filter(sampler.magnify),
        minify: filter(sampler.minify),
        mipmaps: sampler.mipmaps.map(between_levels),
        wrap,
    }
}
