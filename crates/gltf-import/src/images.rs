//! Images to RGBA pixels. The content decides the format, whatever the name or the MIME type says.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::Cursor;
use std::path::PathBuf;

use image::{ImageFormat, ImageReader, Limits};
use sunlit_scene::{Handle, Texture, background, dds};

use crate::buffers::Buffers;
use crate::codecs::contain_panic;
use crate::document::Document;
use crate::error::{Fallible, Within, label, lookup};
use crate::extensions::needs_feature;
use crate::files::{Files, uri};
use crate::limits::Budget;

const KTX2_MAGIC: &[u8] = b"\xABKTX 20\xBB\r\n\x1A\n";
/// What a decoder may allocate beside the pixels, for colour profiles and the like.
const SCRATCH_BYTES: u64 = 64 << 20;

/// Where an image's bytes are. Images with the same source share one texture.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Source<'a> {
    File(PathBuf),
    DataUri(&'a str),
    View(usize),
}

impl<'a> Source<'a> {
    fn of(document: &'a Document, files: &Files, index: usize) -> Fallible<Self> {
        let image = lookup(&document.core.images, "image", index)?;
        let source = match (&image.uri, image.buffer_view) {
            (_, Some(view)) => Ok(Self::View(view.value())),
            (Some(uri), None) if uri::is_data(uri) => Ok(Self::DataUri(uri)),
            (Some(uri), None) => files.locate(uri).map(Self::File),
            (None, None) => Err("it has neither a URI nor a buffer view".into()),
        };
        source.within(image_label(document, index))
    }
}

/// Decodes a model's images, each source once.
pub(crate) struct Images<'a> {
    buffers: &'a Buffers<'a>,
    files: &'a Files<'a>,
    budget: Budget,
    decoded: BTreeMap<Source<'a>, Fallible<Handle<Texture>>>,
}

impl<'a> Images<'a> {
    pub fn new(buffers: &'a Buffers<'a>, files: &'a Files<'a>) -> Self {
        Self { buffers, files, budget: Budget::pixels(), decoded: BTreeMap::new() }
    }

    /// A broken image is an inner error. Passing a limit on all images together is the outer one.
    pub fn decode(&mut self, indices: &[usize]) -> Fallible<Vec<Fallible<Handle<Texture>>>> {
        let (buffers, files) = (self.buffers, self.files);
        let sources: Vec<_> = indices.iter().map(|&index| Source::of(buffers.document, files, index)).collect();
        // Each new source, with the first image that has it.
        let mut new: BTreeMap<&Source, usize> = BTreeMap::new();
        for (source, &index) in sources.iter().zip(indices) {
            if let Ok(source) = source
                && !self.decoded.contains_key(source)
            {
                new.entry(source).or_insert(index);
            }
        }
        files.reserve(new.keys().filter_map(|source| match source {
            Source::File(path) => Some(path),
            _ => None,
        }))?;

        let new = Vec::from_iter(new);
        let opened = background::map(&new, |&(source, index)| Encoded::open(buffers, files, source, index));
        for image in opened.iter().flatten() {
            self.budget.spend(4 * image.pixel_count()).within(&image.label)?;
        }
        let textures = background::map(&opened, |image| {
            let image = image.as_ref()?;
            let texture = contain_panic(|| image.decode()).within(&image.label)?;
            Ok(Handle::new(texture.named(&image.name)))
        });
        self.decoded.extend(new.into_iter().map(|(source, _)| source.clone()).zip(textures));
        Ok(sources.into_iter().map(|source| self.decoded[&source?].clone()).collect())
    }
}

/// Names an image that exists.
fn image_label(document: &Document, index: usize) -> String {
    let image = &document.core.images[index];
    label("image", index, uri::file_name(image.uri.as_deref()).or(image.name.as_deref()))
}

#[derive(Clone, Copy)]
enum Format {
    Raster(ImageFormat),
    Dds,
    #[cfg(feature = "ktx2")]
    Ktx2,
}

/// An image whose header is acceptable.
struct Encoded<'a> {
    label: String,
    name: String,
    bytes: Cow<'a, [u8]>,
    format: Format,
    size: [u32; 2],
}

impl<'a> Encoded<'a> {
    fn open(buffers: &'a Buffers, files: &Files, source: &Source, index: usize) -> Fallible<Self> {
        let file = uri::file_name(buffers.document.core.images[index].uri.as_deref());
        let label = image_label(buffers.document, index);
        let bytes = match source {
            Source::File(path) => files.read(path).map(Cow::Owned),
            Source::DataUri(data) => uri::decode_data(data).map(Cow::Owned),
            Source::View(view) => buffers.view(*view).map(Cow::Borrowed),
        };
        let bytes = bytes.within(&label)?;
        let format = sniff(&bytes).within(&label)?;
        let size = contain_panic(|| measure(&bytes, format)).within(&label)?;
        let name = file.map_or_else(|| label.clone(), str::to_owned);
        Ok(Self { label, name, bytes, format, size })
    }

    fn pixel_count(&self) -> u64 {
        u64::from(self.size[0]) * u64::from(self.size[1])
    }

    fn decode(&self) -> Fallible<Texture> {
        let texture = match self.format {
            Format::Raster(format) => {
                // A 16-bit RGBA pixel takes 8 bytes.
                let reader = reader(&self.bytes, format, 8 * self.pixel_count());
                let rgba = reader.decode().within("cannot decode it")?.into_rgba8().into_raw();
                Texture::from_rgba8(self.size[0], self.size[1], rgba)
            }
            Format::Dds => dds::decode(&self.bytes),
            #[cfg(feature = "ktx2")]
            Format::Ktx2 => return crate::codecs::ktx2::decode(&self.bytes),
        };
        texture.map_err(|error| error.to_string())
    }
}

fn sniff(bytes: &[u8]) -> Fallible<Format> {
    if bytes.starts_with(KTX2_MAGIC) {
        #[cfg(feature = "ktx2")]
        return Ok(Format::Ktx2);
        #[cfg(not(feature = "ktx2"))]
        return Err(format!("KTX2 {}", needs_feature("ktx2")));
    }
    if bytes.starts_with(dds::MAGIC) {
        return Ok(Format::Dds);
    }
    match image::guess_format(bytes) {
        Ok(ImageFormat::WebP) if !cfg!(feature = "webp") => Err(format!("WebP {}", needs_feature("webp"))),
        Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::WebP)) => Ok(Format::Raster(format)),
        Ok(other) => Err(format!("its format, {other:?}, is not supported")),
        Err(_) => Err("it is not a PNG, JPEG, WebP, DDS or KTX2 image".into()),
    }
}

fn measure(bytes: &[u8], format: Format) -> Fallible<[u32; 2]> {
    let [width, height] = match format {
        Format::Raster(format) => reader(bytes, format, 0).into_dimensions().within("cannot decode it")?.into(),
        Format::Dds => dds::size(bytes).map_err(|error| error.to_string())?,
        #[cfg(feature = "ktx2")]
        Format::Ktx2 => crate::codecs::ktx2::size(bytes)?,
    };
    let limit = Texture::MAX_SIDE;
    if [width, height].iter().any(|side| !(1..=limit).contains(side)) {
        return Err(format!("its size is {width}x{height}, but the limit is 1 to {limit} pixels a side"));
    }
    Ok([width, height])
}

fn reader(bytes: &[u8], format: ImageFormat, pixel_bytes: u64) -> ImageReader<Cursor<&[u8]>> {
    let mut limits = Limits::no_limits();
    limits.max_alloc = Some(pixel_bytes + SCRATCH_BYTES);
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    reader.limits(limits);
    reader
}
