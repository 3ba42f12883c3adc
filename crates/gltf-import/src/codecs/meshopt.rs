//! `EXT_meshopt_compression` and `KHR_meshopt_compression`.

use std::ffi::c_void;
use std::sync::OnceLock;

use meshopt::ffi;
use serde::Deserialize;
use serde_json::Value;

use crate::document::{Document, typed};
use crate::error::{Fallible, Within};
use crate::limits::Budget;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Compression {
    buffer: usize,
    #[serde(default)]
    byte_offset: u64,
    byte_length: u64,
    byte_stride: usize,
    count: usize,
    mode: Mode,
    #[serde(default)]
    filter: Filter,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Mode {
    Attributes,
    Triangles,
    Indices,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Filter {
    #[default]
    None,
    Octahedral,
    Quaternion,
    Exponential,
    Color,
}

/// The views decompressed so far. They are words, because the library writes aligned integers.
pub(crate) struct Views(Vec<OnceLock<Fallible<Vec<u32>>>>);

impl Views {
    /// Fails if the views together would pass the limit.
    pub fn new(document: &Document) -> Fallible<Self> {
        let budget = Budget::decompressed_views();
        let extensions = document.extended.buffer_views.iter().filter_map(|view| view.extensions.meshopt());
        // One that cannot be parsed is reported if it is used.
        for compression in extensions.filter_map(|extension| typed::<Compression>(extension).ok()) {
            budget.spend(compression.decompressed_bytes())?;
        }
        Ok(Self(vec![OnceLock::new(); document.core.buffer_views.len()]))
    }

    /// The view's `length` bytes. `range` takes a buffer, an offset and a length.
    pub fn get<'a>(
        &self,
        view: usize,
        length: u64,
        extension: &Value,
        range: impl Fn(usize, u64, u64) -> Fallible<&'a [u8]>,
    ) -> Fallible<&[u8]> {
        let decompress = || {
            let compression: Compression = typed(extension)?;
            let Compression { count, byte_stride, .. } = compression;
            if compression.decompressed_bytes() < length {
                return Err(format!("{count} elements of {byte_stride} bytes do not fill a byteLength of {length}"));
            }
            compression.decode(range(compression.buffer, compression.byte_offset, compression.byte_length)?)
        };
        let words = self.0[view].get_or_init(|| decompress().within("meshopt compression")).as_ref()?;
        Ok(&bytemuck::cast_slice(words)[..length as usize])
    }
}

impl Compression {
    fn decompressed_bytes(&self) -> u64 {
        (self.count as u64).saturating_mul(self.byte_stride as u64)
    }

    /// The library asserts these, or relies on them.
    fn meets_preconditions(&self) -> bool {
        let stride = self.byte_stride;
        match (self.mode, self.filter) {
            (Mode::Attributes, Filter::None | Filter::Exponential) => {
                (4..=256).contains(&stride) && stride.is_multiple_of(4)
            }
            (Mode::Attributes, Filter::Octahedral | Filter::Color) => matches!(stride, 4 | 8),
            (Mode::Attributes, Filter::Quaternion) => stride == 8,
            (Mode::Triangles, Filter::None) => matches!(stride, 2 | 4) && self.count.is_multiple_of(3),
            (Mode::Indices, Filter::None) => matches!(stride, 2 | 4),
            (Mode::Triangles | Mode::Indices, _) => false,
        }
    }

    fn decode(&self, source: &[u8]) -> Fallible<Vec<u32>> {
        let Self { count, byte_stride: stride, mode, filter, .. } = *self;
        if !self.meets_preconditions() {
            return Err(format!(
                "mode {mode:?}, filter {filter:?}, byteStride {stride} and count {count} do not agree"
            ));
        }
        let mut words = vec![0u32; (count * stride).div_ceil(4)];
        let decode = match mode {
            Mode::Attributes => ffi::meshopt_decodeVertexBuffer,
            Mode::Triangles => ffi::meshopt_decodeIndexBuffer,
            Mode::Indices => ffi::meshopt_decodeIndexSequence,
        };
        let target: *mut c_void = words.as_mut_ptr().cast();
        // SAFETY: `target` is aligned and holds `count * stride` bytes, the stride and count suit the mode, and the
        // decoders stay within `source` whatever it holds.
        if unsafe { decode(target, count, stride, source.as_ptr(), source.len()) } != 0 {
            return Err("the data is corrupt or truncated".into());
        }
        let unfilter = match filter {
            Filter::None => return Ok(words),
            Filter::Octahedral => ffi::meshopt_decodeFilterOct,
            Filter::Quaternion => ffi::meshopt_decodeFilterQuat,
            Filter::Exponential => ffi::meshopt_decodeFilterExp,
            Filter::Color => ffi::meshopt_decodeFilterColor,
        };
        // SAFETY: the filter works in place on the same `count * stride` bytes, and the stride suits it.
        unsafe { unfilter(target, count, stride) };
        Ok(words)
    }
}
