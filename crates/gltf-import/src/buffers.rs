//! Buffers and buffer views, read and decompressed on first use.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::OnceLock;

use serde_json::Value;

use crate::document::Document;
use crate::error::{Fallible, Within, label, lookup};
use crate::files::{Files, uri};

pub(crate) struct Buffers<'a> {
    pub document: &'a Document,
    files: &'a Files<'a>,
    glb_chunk: Option<&'a [u8]>,
    /// For each buffer, the file that it names, if any.
    paths: Vec<Option<Fallible<PathBuf>>>,
    /// For each buffer, the first that names the same file. Only that one is loaded.
    originals: Vec<usize>,
    loaded: Vec<OnceLock<Fallible<Cow<'a, [u8]>>>>,
    #[cfg(feature = "meshopt")]
    decompressed: crate::codecs::meshopt::Views,
}

impl<'a> Buffers<'a> {
    /// Fails if the buffers would pass a limit.
    pub fn new(document: &'a Document, files: &'a Files<'a>, glb_chunk: Option<&'a [u8]>) -> Fallible<Self> {
        let names = document.core.buffers.iter().map(|buffer| uri::file_name(buffer.uri.as_deref()));
        let paths: Vec<Option<Fallible<PathBuf>>> = names.map(|name| Some(files.locate(name?))).collect();
        let mut first_buffers: BTreeMap<&PathBuf, usize> = BTreeMap::new();
        let mut originals = Vec::new();
        for (index, path) in paths.iter().enumerate() {
            originals.push(match path {
                Some(Ok(path)) => *first_buffers.entry(path).or_insert(index),
                _ => index,
            });
        }
        files.reserve(first_buffers.into_keys())?;
        Ok(Self {
            document,
            files,
            glb_chunk,
            paths,
            originals,
            loaded: vec![OnceLock::new(); document.core.buffers.len()],
            #[cfg(feature = "meshopt")]
            decompressed: crate::codecs::meshopt::Views::new(document)?,
        })
    }

    pub fn view(&self, index: usize) -> Fallible<&[u8]> {
        lookup(&self.document.core.buffer_views, "buffer view", index)?;
        match self.document.extended.buffer_views[index].extensions.meshopt() {
            Some(extension) => self.compressed_view(index, extension),
            None => self.plain_view(index),
        }
        .within(format_args!("buffer view {index}"))
    }

    fn range(&self, buffer: usize, offset: u64, length: u64) -> Fallible<&[u8]> {
        let declared = lookup(&self.document.core.buffers, "buffer", buffer)?;
        let label = || label("buffer", buffer, uri::file_name(declared.uri.as_deref()));
        let original = self.originals[buffer];
        let loaded = self.loaded[original].get_or_init(|| self.load(original));
        let bytes = loaded.as_ref().map_err(|cause| format!("{}: {cause}", label()))?;
        let (declared, actual) = (declared.byte_length.0, bytes.len() as u64);
        if actual < declared {
            return Err(format!(
                "{}: it is truncated: its byteLength is {declared}, but it has {actual} bytes",
                label()
            ));
        }
        slice(&bytes[..declared as usize], offset, length, format_args!("buffer {buffer}"))
    }

    fn plain_view(&self, index: usize) -> Fallible<&[u8]> {
        let view = &self.document.core.buffer_views[index];
        self.range(view.buffer.value(), view.byte_offset.unwrap_or_default().0, view.byte_length.0)
    }

    #[cfg(feature = "meshopt")]
    fn compressed_view(&self, index: usize, extension: &Value) -> Fallible<&[u8]> {
        let length = self.document.core.buffer_views[index].byte_length.0;
        self.decompressed.get(index, length, extension, |buffer, offset, length| self.range(buffer, offset, length))
    }

    #[cfg(not(feature = "meshopt"))]
    fn compressed_view(&self, index: usize, _: &Value) -> Fallible<&[u8]> {
        let obstacle = crate::extensions::needs_feature("meshopt");
        self.plain_view(index).within(format_args!("it {obstacle}, and its fallback fails"))
    }

    fn load(&self, index: usize) -> Fallible<Cow<'a, [u8]>> {
        if let Some(path) = &self.paths[index] {
            return self.files.read(path.as_ref()?).map(Cow::Owned);
        }
        match (&self.document.core.buffers[index].uri, self.glb_chunk) {
            (Some(data), _) => uri::decode_data(data).map(Cow::Owned),
            (None, Some(chunk)) if index == 0 => Ok(Cow::Borrowed(chunk)),
            (None, _) => Err("it has no URI, and is not the binary chunk of a GLB".into()),
        }
    }
}

/// Cuts a range that the file chose out of `bytes`, which messages call `whole`.
pub(crate) fn slice(bytes: &[u8], offset: u64, length: u64, whole: impl std::fmt::Display) -> Fallible<&[u8]> {
    match offset.checked_add(length) {
        Some(end) if end <= bytes.len() as u64 => Ok(&bytes[offset as usize..end as usize]),
        _ => Err(format!(
            "{length} bytes at offset {offset} run past the end of {whole}, whose length is {}",
            bytes.len()
        )),
    }
}
