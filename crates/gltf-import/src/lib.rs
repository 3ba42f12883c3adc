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
mod flat_normals;
mod fog;
mod geometry;
mod glb;
mod hierarchy;
mod images;
mod instancing;
mod layout;
mod light;
mod limits;
mod material;
mod meshes;
mod nodes;
mod options;
mod primitives;
mod schema;
mod skins;
mod textures;
mod tidy;
mod transform;
mod warnings;

use std::path::Path;

use sunlit_scene::Model;

use buffers::Buffers;
use document::Document;
pub use error::GltfError;
use error::{Fallible, one_line};
use files::Files;
pub use files::ReloadHooks;
pub use options::{GltfOptions, SceneId};
use warnings::Warnings;

/// Loads the default scene of a `.gltf` or `.glb` file. Its content decides which of the two it is.
///
/// Whatever is skipped or repaired, such as a missing texture, is listed in [`Model::warnings`] and logged.
/// The model may read only files near it: [`GltfOptions`] says which, and how to allow more.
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
    let hooks = ReloadHooks { before_read: &|_| {}, good_images: Default::default() };
    load_gltf_with_hooks(path.as_ref(), options, &hooks)
}

/// Like [`load_gltf_with`], for a file that may be loaded again when it changes.
pub fn load_gltf_with_hooks(path: &Path, options: &GltfOptions, hooks: &ReloadHooks) -> Result<Model, GltfError> {
    let unreadable = |cause| GltfError::Unreadable { path: path.to_owned(), cause };
    let files = Files::new(path, options, hooks).map_err(unreadable)?;
    let bytes = files.read_model().map_err(unreadable)?;
    let model = import(&bytes, &files, options.scene.as_ref())
        .map_err(|cause| GltfError::Refused { path: path.to_owned(), cause: one_line(&cause) })?;
    for warning in &model.warnings {
        tracing::warn!("{}: {warning}", path.display());
    }
    Ok(model)
}

fn import(bytes: &[u8], files: &Files, scene: Option<&SceneId>) -> Fallible<Model> {
    let mut warnings = Warnings::default();
    let chunks = glb::split(bytes)?;
    let document = Document::parse(chunks.json, &mut warnings)?;
    let buffers = Buffers::new(&document, files, chunks.binary)?;
    let scene = hierarchy::choose_scene(&document, scene)?;
    let placements = hierarchy::place_scene(&document, scene, &mut warnings)?;
    let meshes = meshes::load(&buffers, files, &placements, &mut warnings)?;

    let (mut nodes, placed) = nodes::build(&buffers, &placements, &meshes.loaded, &mut warnings)?;
    skins::attach(&buffers, &meshes.loaded, &placed, &mut nodes, &mut warnings)?;

    let mut model = Model::default();
    model.nodes = nodes;
    nodes::check_placement(&model)?;
    model.animations = animations::load(&buffers, &model.nodes, &placed, &meshes, &mut warnings)?;
    model.variants = document.extended.variants().iter().map(|variant| variant.name.clone()).collect();
    model.extensions = document.core.extensions_used.clone();
    model.scenes = document.scene_names();
    model.scene = scene;
    model.extras = scene.map(|scene| document.extras.scenes[scene].clone()).unwrap_or_default();
    model.files = files.list(document.uris());
    files.warn_of_spellings(&mut warnings);
    model.warnings = warnings.into_lines();
    Ok(model)
}
