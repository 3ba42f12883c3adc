use std::fmt::Display;
use std::io;
use std::path::PathBuf;

/// Why a glTF file was not loaded. It displays as one line that names the file, the object and the cause.
///
/// ```
/// # use sunlit::{prelude::*, *};
/// let error = load_gltf("missing.glb").unwrap_err();
/// assert!(error.to_string().contains("missing.glb"));
/// ```
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum GltfError {
    /// The file itself is missing, too large, not a regular file, or outside the folder of `GltfOptions::confined_to`.
    #[error("cannot read {}: {cause}", one_line(&path.to_string_lossy()))]
    #[non_exhaustive]
    Unreadable {
        /// The glTF file.
        path: PathBuf,
        /// What went wrong.
        cause: io::Error,
    },
    /// The file is malformed, lacks a buffer, requires something unsupported, or passes a limit.
    #[error("cannot load {}: {cause}", one_line(&path.to_string_lossy()))]
    #[non_exhaustive]
    Refused {
        /// The glTF file.
        path: PathBuf,
        /// The object at fault, and what is wrong with it.
        cause: String,
    },
}

/// An error is its cause in words, and gains the objects around it on the way up.
pub(crate) type Fallible<T> = Result<T, String>;

pub(crate) trait Within<T> {
    /// Puts the name of the object being read in front of an error.
    fn within(self, object: impl Display) -> Fallible<T>;
}

impl<T, E: Display> Within<T> for Result<T, E> {
    fn within(self, object: impl Display) -> Fallible<T> {
        self.map_err(|cause| format!("{object}: {cause}"))
    }
}

/// Follows one of the file's indices.
pub(crate) fn lookup<'a, T>(items: &'a [T], kind: &str, index: usize) -> Fallible<&'a T> {
    items.get(index).ok_or_else(|| format!("{kind} {index} does not exist: the file has {}", items.len()))
}

/// Names an object for a message, as in `mesh 2 "Wheel"`.
pub(crate) fn label(kind: &str, index: usize, name: Option<&str>) -> String {
    match name {
        None | Some("") => format!("{kind} {index}"),
        Some(name) => format!("{kind} {index} \"{name:.200}\""),
    }
}

/// Messages quote the file, whose strings may be huge or hold line breaks and terminal escapes.
pub(crate) fn one_line(text: &str) -> String {
    text.chars()
        .take(2000)
        .map(|letter| if letter.is_control() { char::REPLACEMENT_CHARACTER } else { letter })
        .collect()
}
