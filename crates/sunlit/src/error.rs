use std::path::{Path, PathBuf};

use crate::{AssetError, GltfError, GpuError, PackError, Tracer};

/// Anything that can go wrong in Sunlit.
///
/// ```no_run
/// # use sunlit::{prelude::*, *};
/// # let mut world = World::new();
/// # let mut view = View::default();
/// # let mut renderer = Renderer::new(&Gpu::new(&GpuOptions::default())?)?;
/// match renderer.draw(&mut world, &mut view) {
///     Err(Error::NoCamera) => {
///         world.spawn(Camera::default());
///     }
///     other => other?,
/// }
/// # Ok::<(), sunlit::Error>(())
/// ```
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The device failed, or lacks something.
    #[error(transparent)]
    Gpu(#[from] GpuError),
    /// A mesh, texture or environment map could not be made.
    #[error(transparent)]
    Asset(#[from] AssetError),
    /// A glTF file could not be loaded.
    #[error(transparent)]
    Gltf(#[from] GltfError),
    /// Compiled materials were refused.
    #[error(transparent)]
    Pack(#[from] PackError),
    /// Shaders could not be compiled or watched. The text names the file, and the line if there is one.
    #[error("{0}")]
    Shader(String),
    /// The device does not have the tracer that was asked for.
    #[error("{device} has no `{wanted}` tracer; it has {}", list(offered))]
    #[non_exhaustive]
    NoSuchTracer {
        /// The device's name.
        device: String,
        /// What was asked for.
        wanted: Tracer,
        /// What it has.
        offered: Vec<Tracer>,
    },
    /// The world has no camera, or the view names an entity that has none.
    #[error(
        "there is no camera to draw from: spawn an entity with a `Camera`, or change a `settings.camera` that names none"
    )]
    NoCamera,
    /// A camera or a view cannot be used as it is. The text says why.
    #[error("{0}")]
    InvalidView(String),
    /// A ray or a light meter cannot be used as it is. The text names it.
    #[error("{0}")]
    InvalidQuery(String),
    /// The game loop could not open or run its window. The text says why.
    #[error("the window failed: {0}")]
    Window(String),
    /// Open Image Denoise is missing, or has failed. The text says which, and how to get it.
    #[error("{0}")]
    Denoiser(String),
    /// The world cannot be baked as it is. The text says why.
    #[error("cannot bake: {0}")]
    Bake(String),
    /// A picture, a video or a baked scene could not be saved.
    #[error("cannot write {}: {cause}", path.display())]
    #[non_exhaustive]
    Save {
        /// The file.
        path: PathBuf,
        /// What went wrong.
        cause: String,
    },
}

impl Error {
    pub(crate) fn saving(path: &Path, cause: impl std::fmt::Display) -> Self {
        Self::Save { path: path.to_owned(), cause: cause.to_string() }
    }
}

/// The same as `Display`, because a `main` that returns an error prints its `Debug` form.
impl std::fmt::Debug for Error {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, formatter)
    }
}

fn list(tracers: &[Tracer]) -> String {
    tracers.iter().map(|tracer| format!("`{tracer}`")).collect::<Vec<_>>().join(", ")
}
