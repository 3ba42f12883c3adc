//! Loads glTF 2.0 files as [`Model`]s. Nothing here touches Vulkan.
//!
//! Internal to Sunlit: games use these functions through the `sunlit` crate.

mod accessor;
mod animations;
mod buffers;
mod camera;
mod codecs;
mod deformation;
mod document;
mod error;
mod extensions;
mod files;
mod geometry;
mod glb;
mod hierarchy;
mod images;
mod instancing;
mod light;
mod limits;
mod material;
mod meshes;
mod nodes;
mod parallel;
mod schema;
mod skins;
mod textures;
mod transform;
mod warnings;

use std::path::{Path, PathBuf};

use sunlit_scene::Model;

use buffers::Buffers;
use document::Document;
pub use error::GltfError;
use error::{Fallible, one_line};
use files::Files;
pub use files::Follower;
use warnings::Warnings;

/// How [`load_gltf_with`] loads a file.
///
/// ```
/// # use sunlit::{prelude::*, *};
/// let options = GltfOptions::confined_to("mods");
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct GltfOptions {
    folder: Option<PathBuf>,
}

impl GltfOptions {
    /// Reads only files inside `folder`, the glTF file included. Neither `..` nor a symbolic link leads out of it.
    ///
    /// Use it for files from players. A buffer outside the folder is an error, and a texture outside it a warning.
    pub fn confined_to(folder: impl Into<PathBuf>) -> Self {
        Self { folder: Some(folder.into()) }
    }
}

/// Loads the default scene of a `.gltf` or `.glb` file. Its content decides which of the two it is.
///
/// Whatever is skipped or repaired, such as a missing texture, is listed in [`Model::warnings`] and logged.
/// The file may refer to any regular file on this computer; [`GltfOptions::confined_to`] narrows that.
///
/// ```no_run
/// # use sunlit::{prelude::*, *};
/// # let mut world = World::new();
/// let root = load_gltf("castle.glb")?.spawn(&mut world);
/// # Ok::<(), sunlit::Error>(())
/// ```
///
/// # Errors
///
/// If the file cannot be read, is malformed, requires an unsupported extension or passes a limit.
pub fn load_gltf(path: impl AsRef<Path>) -> Result<Model, GltfError> {
    load_gltf_with(path, &GltfOptions::default())
}

/// Like [`load_gltf`], with options.
///
/// ```no_run
/// # use sunlit::{prelude::*, *};
/// let hat = load_gltf_with("mods/hat.gltf", &GltfOptions::confined_to("mods"))?;
/// # Ok::<(), sunlit::Error>(())
/// ```
///
/// # Errors
///
/// As for [`load_gltf`].
pub fn load_gltf_with(path: impl AsRef<Path>, options: &GltfOptions) -> Result<Model, GltfError> {
    load_gltf_followed(path.as_ref(), options, &Follower { before_read: &|_| {}, good_images: Default::default() })
}

/// Like [`load_gltf_with`], for a file that may be loaded again when it changes.
pub fn load_gltf_followed(path: &Path, options: &GltfOptions, follower: &Follower) -> Result<Model, GltfError> {
    let unreadable = |cause| GltfError::Unreadable { path: path.to_owned(), cause };
    let files = Files::beside(path, options.folder.as_deref(), follower).map_err(unreadable)?;
    let bytes = files.read(path).map_err(unreadable)?;
    let model = import(&bytes, &files)
        .map_err(|cause| GltfError::Refused { path: path.to_owned(), cause: one_line(&cause) })?;
    for warning in &model.warnings {
        tracing::warn!("{}: {warning}", path.display());
    }
    Ok(model)
}

fn import(bytes: &[u8], files: &Files) -> Fallible<Model> {
    let mut warnings = Warnings::default();
    let chunks = glb::split(bytes)?;
    let document = Document::parse(chunks.json, &mut warnings)?;
    let buffers = Buffers::new(&document, files, chunks.binary);
    let placements = hierarchy::place_default_scene(&document, &mut warnings)?;
    let meshes = meshes::load(&document, &buffers, files, &placements, &mut warnings)?;

    let mut model = Model::default();
    let placed;
    (model.nodes, placed) = nodes::build(&document, &buffers, &placements, &meshes, &mut warnings)?;
    nodes::check_placement(&model)?;
    model.animations = animations::load(&buffers, &model.nodes, &placed, &mut warnings)?;
    model.variants = document.extended.variants().iter().map(|variant| variant.name.clone()).collect();
    model.extensions = document.core.extensions_used.clone();
    model.warnings = warnings.into_lines();
    Ok(model)
}
