//! Pairs each texture in use with an image and a sampler. A broken one is left out, with a warning.

use std::collections::{BTreeMap, BTreeSet};

use gltf::json::texture::{MagFilter, MinFilter, WrappingMode};
use gltf::json::validation::Checked;
use sunlit_scene::{Filter, Handle, Sampler, Texture, TextureBinding, Wrap};

use crate::buffers::Buffers;
use crate::document::Document;
use crate::error::{Fallible, label, lookup};
use crate::files::Files;
use crate::images::Images;
use crate::schema;
use crate::warnings::{Notes, Warnings};

/// By texture index, each of which must exist.
pub(crate) fn load<'a>(
    buffers: &'a Buffers<'a>,
    files: &'a Files<'a>,
    used: BTreeSet<usize>,
    warnings: &mut Warnings,
) -> Fallible<BTreeMap<usize, TextureBinding>> {
    let document = buffers.document;
    let mut images = Images::new(buffers, files);
    let mut decoded: BTreeMap<usize, Option<Handle<Texture>>> = BTreeMap::new();
    let sources = |texture: usize| sources(&document.extended.textures[texture]);
    // Each round decodes the next choice of every texture whose earlier choices were broken.
    loop {
        let next_choice = |&texture: &usize| sources(texture).find(|image| !matches!(decoded.get(image), Some(None)));
        let wanted: BTreeSet<usize> =
            used.iter().filter_map(next_choice).filter(|image| !decoded.contains_key(image)).collect();
        if wanted.is_empty() {
            break;
        }
        let wanted = Vec::from_iter(wanted);
        for (&index, image) in wanted.iter().zip(images.decode(&wanted)?) {
            let uri = document.core.images.get(index).and_then(|image| image.uri.as_ref());
            if let Err(cause) = &image {
                if uri.is_some_and(|uri| files.hooks.good_images.contains(uri)) {
                    return Err(cause.clone());
                }
                warnings.add(format_args!("{cause}; it is left out"));
            }
            decoded.insert(index, image.ok());
        }
    }

    let mut bindings = BTreeMap::new();
    for index in used {
        let texture = &document.core.textures[index];
        let label = label("texture", index, texture.name.as_deref());
        let mut notes = warnings.about(&label);
        if sources(index).next().is_none() {
            notes.add("it has no source image in a supported format, so it is left out");
        }
        if let Some(image) = sources(index).find_map(|image| decoded.get(&image)?.clone()) {
            let mut binding = TextureBinding::from(image);
            if let Some(sampler) = texture.sampler {
                binding.sampler = convert_sampler(document, sampler.value(), &mut notes);
            }
            bindings.insert(index, binding);
        }
    }
    Ok(bindings)
}

/// The images that this build may use for a texture, best first.
fn sources(texture: &schema::Texture) -> impl Iterator<Item = usize> {
    let webp = texture.extensions.webp.source.filter(|_| cfg!(feature = "webp"));
    let basisu = texture.extensions.basisu.source.filter(|_| cfg!(feature = "ktx2"));
    [webp, basisu, texture.extensions.dds.source, texture.source].into_iter().flatten()
}

fn convert_sampler(document: &Document, index: usize, notes: &mut Notes) -> Sampler {
    let mut sampler = Sampler::default();
    let json = match lookup(&document.core.samplers, "sampler", index) {
        Ok(json) => json,
        Err(cause) => {
            notes.add(format_args!("{cause}; the default is used"));
            return sampler;
        }
    };
    let mut unknown =
        |property| notes.add(format_args!("sampler {index} has an unknown {property}; the default is used"));
    match json.mag_filter {
        Some(Checked::Valid(MagFilter::Nearest)) => sampler.magnify = Filter::Nearest,
        Some(Checked::Valid(MagFilter::Linear)) | None => {}
        Some(Checked::Invalid) => unknown("magFilter"),
    }
    match json.min_filter {
        Some(Checked::Valid(filter)) => (sampler.minify, sampler.mipmaps) = convert_min_filter(filter),
        Some(Checked::Invalid) => unknown("minFilter"),
        None => {}
    }
    for (wrap, (mode, property)) in sampler.wrap.iter_mut().zip([(json.wrap_s, "wrapS"), (json.wrap_t, "wrapT")]) {
        match mode {
            Checked::Valid(WrappingMode::ClampToEdge) => *wrap = Wrap::Clamp,
            Checked::Valid(WrappingMode::MirroredRepeat) => *wrap = Wrap::Mirror,
            Checked::Valid(WrappingMode::Repeat) => *wrap = Wrap::Repeat,
            Checked::Invalid => unknown(property),
        }
    }
    sampler
}

fn convert_min_filter(filter: MinFilter) -> (Filter, Option<Filter>) {
    match filter {
        MinFilter::Nearest => (Filter::Nearest, None),
        MinFilter::Linear => (Filter::Linear, None),
        MinFilter::NearestMipmapNearest => (Filter::Nearest, Some(Filter::Nearest)),
        MinFilter::LinearMipmapNearest => (Filter::Linear, Some(Filter::Nearest)),
        MinFilter::NearestMipmapLinear => (Filter::Nearest, Some(Filter::Linear)),
        MinFilter::LinearMipmapLinear => (Filter::Linear, Some(Filter::Linear)),
    }
}
