//! Wrappers that keep decoding libraries within the loader's limits.

#[cfg(feature = "draco")]
pub(crate) mod draco;
#[cfg(feature = "ktx2")]
pub(crate) mod ktx2;
#[cfg(feature = "meshopt")]
pub(crate) mod meshopt;

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::error::Fallible;

/// Turns a library's panic on corrupt data into an error.
pub(crate) fn contain_panic<T>(decode: impl FnOnce() -> Fallible<T>) -> Fallible<T> {
    catch_unwind(AssertUnwindSafe(decode)).unwrap_or_else(|_| Err("the data is corrupt: its decoder gave up".into()))
}
