use std::path::PathBuf;

/// Why an asset could not be made, found or watched.
///
/// ```
/// # use sunlit::{prelude::*, *};
/// let error = Geometry::new(vec![Vec3::ZERO], vec![[0, 1, 2]]).unwrap_err();
/// assert!(matches!(error, AssetError::Invalid(_)));
/// ```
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
    /// An [`AnimationPlayer`](crate::AnimationPlayer) has no clip of that index or name.
    #[error("there is no animation {wanted}; the clips are [{}]", numbered(offered))]
    #[non_exhaustive]
    NoSuchClip {
        /// The index, or the name in quotes.
        wanted: String,
        /// The names of the clips that it has, in order.
        offered: Vec<String>,
    },
    /// The system will not report changes to files. The text says why.
    #[error("cannot watch files: {0}")]
    Unwatchable(String),
}

fn numbered(names: &[String]) -> String {
    names.iter().enumerate().map(|(index, name)| format!("{index} {name:?}")).collect::<Vec<_>>().join(", ")
}
