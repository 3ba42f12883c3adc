use std::path::PathBuf;

/// Why a mesh, texture or environment map could not be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum AssetError {
    /// The data contradicts itself or passes a limit. The text says how.
    #[error("{0}")]
    Invalid(String),
    /// An image file could not be read or decoded.
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
}
