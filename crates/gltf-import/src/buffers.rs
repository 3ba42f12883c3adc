//! Buffers and buffer views, read and decompressed on first use.

use std::borrow::Cow;
use std::sync::OnceLock;

use serde_json::Value;

use crate::document::Document;
use crate::error::{Fallible, Within, label, lookup};
use crate::files::{Files, file_name};

pub(crate) struct Buffers<'a> {
    pub document: &'a Document,
    files: &'a Files<'a>,
    glb_chunk: Option<&'a [u8]>,
    loaded: Vec<OnceLock<Fallible<Cow<'a, [u8]>>>>,
    #[cfg(feature = "meshopt")]
    decompressed: crate::codecs::meshopt::Views,
}

impl<'a> Buffers<'a> {
    pub fn new(document: &'a Document, files: &'a Files<'a>, glb_chunk: Option<&'a [u8]>) -> Self {
        Self {
            document,
            files,
            glb_chunk,
            loaded: vec![OnceLock::new(); document.core.buffers.len()],
            #[cfg(feature = "meshopt")]
            decompressed: crate::codecs::meshopt::Views::new(document.core.buffer_views.len()),
        }
    }

    pub fn view(&self, index: usize) -> Fallible<&[u8]> {
        lookup(&self.document.core.buffer_views, "buffer view", index)?;
        match self.document.extended.buffer_views[index].extensions.meshopt() {
            Some(extension) => self.compressed_view(index, extension),
            None => self.plain_view(index),
        }
        .within(format_args!("buffer view {index}"))
    }

    pub fn range(&self, buffer: usize, offset: u64, length: u64) -> Fallible<&[u8]> {
        let declared = lookup(&self.document.core.buffers, "buffer", buffer)?;
        let load = || self.load(buffer).within(label("buffer", buffer, file_name(declared.uri.as_deref())));
        let bytes = self.loaded[buffer].get_or_init(load).as_ref()?;
        slice(&bytes[..declared.byte_length.0 as usize], offset, length, format_args!("buffer {buffer}"))
    }

    fn plain_view(&self, index: usize) -> Fallible<&[u8]> {
        let view = &self.document.core.buffer_views[index];
        self.range(view.buffer.value(), view.byte_offset.unwrap_or_default().0, view.byte_length.0)
    }

    #[cfg(feature = "meshopt")]
    fn compressed_view(&self, index: usize, extension: &Value) -> Fallible<&[u8]> {
        self.decompressed.get(self, index, extension)
    }

    #[cfg(not(feature = "meshopt"))]
    fn compressed_view(&self, index: usize, _: &Value) -> Fallible<&[u8]> {
        let obstacle = crate::extensions::needs_feature("meshopt");
        self.plain_view(index).within(format_args!("it {obstacle}, and its fallback fails"))
    }

    fn load(&self, index: usize) -> Fallible<Cow<'a, [u8]>> {
        let buffer = &self.document.core.buffers[index];
        let bytes = match (&buffer.uri, self.glb_chunk) {
            (Some(uri), _) => Cow::Owned(self.files.fetch(uri)?),
            (None, Some(chunk)) if index == 0 => Cow::Borrowed(chunk),
            (None, _) => return Err("it has no URI, and is not the binary chunk of a GLB".into()),
        };
        let (declared, actual) = (buffer.byte_length.0, bytes.len() as u64);
        if actual < declared {
            return Err(format!("it is truncated: its byteLength is {declared}, but it has {actual} bytes"));
        }
        Ok(bytes)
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
