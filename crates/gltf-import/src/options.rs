use std::convert::Infallible;
use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

/// How [`load_gltf_with`](crate::load_gltf_with) loads a file.
///
/// By default a model may read files below its own folder, in a `textures` folder beside that one, and below the
/// nearest enclosing folder named `assets`. A buffer anywhere else is an error, and a texture a warning.
///
/// ```
/// # use sunlit::{prelude::*, *};
/// let options = GltfOptions::default().allowing("../shared-art").scene("Night");
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct GltfOptions {
    pub(crate) confined_to: Option<PathBuf>,
    pub(crate) allowed: Vec<PathBuf>,
    pub(crate) scene: Option<SceneId>,
}

impl GltfOptions {
    /// Reads only files inside `folder`, the glTF file included, in place of the default folders.
    ///
    /// Use it for files from players. Neither `..` nor a symbolic link leads out of it.
    pub fn confined_to(folder: impl Into<PathBuf>) -> Self {
        Self { confined_to: Some(folder.into()), ..Self::default() }
    }

    /// Also lets the model read files below `folder`. Call it once for each folder.
    pub fn allowing(mut self, folder: impl Into<PathBuf>) -> Self {
        self.allowed.push(folder.into());
        self
    }

    /// Loads the scene of this index or name, instead of the file's default. An unknown one is an error that lists them.
    pub fn scene(self, scene: impl Into<SceneId>) -> Self {
        Self { scene: Some(scene.into()), ..self }
    }
}

/// Picks one of a file's scenes. Wherever one is asked for, pass a `usize` or a `&str`.
///
/// ```
/// # use sunlit::{prelude::*, *};
/// assert_eq!("1".parse(), Ok(SceneId::Index(1)));
/// assert_eq!("Night".parse(), Ok(SceneId::from("Night")));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SceneId {
    /// Its index in the file. Past the last scene, it picks one that has this number as its name.
    Index(usize),
    /// The first of this name. If there is none, a number is taken as an index.
    Name(String),
}

impl SceneId {
    /// The index of the scene, given the names of them all.
    pub(crate) fn find(&self, names: &[String]) -> Option<usize> {
        let by_index = |index: usize| (index < names.len()).then_some(index);
        let by_name = |wanted: &str| names.iter().position(|name| name == wanted);
        match self {
            Self::Index(index) => by_index(*index).or_else(|| by_name(&index.to_string())),
            Self::Name(name) => by_name(name).or_else(|| by_index(name.parse().ok()?)),
        }
    }
}

impl From<usize> for SceneId {
    fn from(index: usize) -> Self {
        Self::Index(index)
    }
}

impl From<&str> for SceneId {
    fn from(name: &str) -> Self {
        Self::Name(name.to_owned())
    }
}

impl From<String> for SceneId {
    fn from(name: String) -> Self {
        Self::Name(name)
    }
}

/// A plain number is an index, and anything else a name.
impl FromStr for SceneId {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        Ok(match text.parse::<usize>() {
            Ok(index) if index.to_string() == text => Self::Index(index),
            _ => text.into(),
        })
    }
}

impl fmt::Display for SceneId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Index(index) => write!(formatter, "{index}"),
            Self::Name(name) => write!(formatter, "{name:?}"),
        }
    }
}
