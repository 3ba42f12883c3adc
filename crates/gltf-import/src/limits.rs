//! What a file may ask for. `docs/gltf.md` lists these numbers.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::error::Fallible;

const GIB: u64 = 1 << 30;

/// One file on disk. A GLB cannot be larger.
pub(crate) const FILE_BYTES: u64 = 4 * GIB;
pub(crate) const ACCESSOR_ELEMENTS: u64 = 1 << 27;
/// An accessor without a buffer view costs the file nothing, so its limit is lower.
pub(crate) const UNBACKED_ACCESSOR_ELEMENTS: u64 = 1 << 24;
pub(crate) const HIERARCHY_DEPTH: usize = 1024;

/// A total across the whole file, charged before the memory is allocated.
pub(crate) struct Budget {
    what: &'static str,
    gibibytes: u64,
    spent: AtomicU64,
}

impl Budget {
    pub fn files() -> Self {
        Self::new("the files read", 8)
    }

    pub fn json() -> Self {
        Self::new("the parsed JSON", 4)
    }

    #[cfg(feature = "meshopt")]
    pub fn decompressed_views() -> Self {
        Self::new("the decompressed buffer views", 2)
    }

    pub fn geometry() -> Self {
        Self::new("the vertices and triangles", 8)
    }

    pub fn motion() -> Self {
        Self::new("the animations' keys", 2)
    }

    pub fn pixels() -> Self {
        Self::new("the decoded images", 16)
    }

    pub fn nodes() -> Self {
        Self::new("the nodes, instances and their lists of materials, joints and weights", 1)
    }

    fn new(what: &'static str, gibibytes: u64) -> Self {
        Self { what, gibibytes, spent: AtomicU64::new(0) }
    }

    pub fn spend(&self, bytes: u64) -> Fallible<()> {
        let add = |spent: u64| spent.checked_add(bytes).filter(|&total| total <= self.gibibytes * GIB);
        match self.spent.fetch_update(Ordering::Relaxed, Ordering::Relaxed, add) {
            Ok(_) => Ok(()),
            Err(_) => Err(format!("{} would be too large: the limit is {} GiB", self.what, self.gibibytes)),
        }
    }
}
