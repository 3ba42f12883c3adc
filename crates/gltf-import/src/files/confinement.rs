//! Which files a model may read.
//!
//! The verdict never depends on whether a file exists, so a model cannot learn what lies outside.

use std::ffi::OsStr;
use std::io;
use std::path::{Component, Path, PathBuf};

use crate::options::GltfOptions;

/// As many as Linux follows. A path with more probably loops.
const MAX_LINKS: u32 = 40;

pub(super) struct Confinement {
    /// With their symbolic links resolved.
    folders: Vec<PathBuf>,
    /// A `textures` folder directly in this one is allowed too. A link of that name allows nothing.
    textures_parent: Option<PathBuf>,
    /// The folder of [`GltfOptions::confined_to`], as it was given.
    confined_to: Option<PathBuf>,
}

impl Confinement {
    /// `given_folder` is the model's folder as the caller spelled it, and `folder` the same with its links resolved.
    pub fn new(given_folder: &Path, folder: &Path, options: &GltfOptions) -> io::Result<Self> {
        let mut folders = Vec::new();
        for allowed in options.allowed.iter().chain(&options.confined_to) {
            folders.push(resolve(allowed)?);
        }
        if options.confined_to.is_some() {
            return Ok(Self { folders, textures_parent: None, confined_to: options.confined_to.clone() });
        }
        folders.push(folder.to_owned());
        // A game's `assets` may be a link to a folder of another name.
        let linked_assets = || resolve(nearest_assets(given_folder)?).ok().filter(|assets| folder.starts_with(assets));
        folders.extend(nearest_assets(folder).map(Path::to_owned).or_else(linked_assets));
        Ok(Self { folders, textures_parent: folder.parent().map(Path::to_owned), confined_to: None })
    }

    /// Where `path` really leads, if that is allowed.
    pub fn admit(&self, path: &Path) -> Option<PathBuf> {
        resolve(path).ok().filter(|resolved| self.contains(resolved))
    }

    /// Whether a resolved folder is allowed, or lies on the way to one that is.
    pub fn leads_inside(&self, folder: &Path) -> bool {
        self.contains(folder) || self.folders.iter().any(|allowed| allowed.starts_with(folder))
    }

    /// Why a path was not admitted.
    pub fn refusal(&self) -> String {
        let place = match &self.confined_to {
            Some(folder) => format!("{}, to which loading is confined", folder.display()),
            None => "the folders that the model may read".into(),
        };
        format!("its path leads outside {place}; allow its folder with GltfOptions::allowing or --assets=DIR")
    }

    fn contains(&self, resolved: &Path) -> bool {
        let below_parent = self.textures_parent.as_ref().and_then(|parent| resolved.strip_prefix(parent).ok());
        let is_in_textures = below_parent.is_some_and(|rest| is_named(rest.iter().next(), "textures"));
        is_in_textures || self.folders.iter().any(|folder| resolved.starts_with(folder))
    }
}

fn nearest_assets(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|ancestor| is_named(ancestor.file_name(), "assets"))
}

fn is_named(name: Option<&OsStr>, wanted: &str) -> bool {
    name.is_some_and(|name| name.eq_ignore_ascii_case(wanted))
}

/// The absolute path without symbolic links or `..`. Unlike `canonicalize`, it does not need the file to exist.
pub(super) fn resolve(path: &Path) -> io::Result<PathBuf> {
    let mut resolved = PathBuf::new();
    let mut links_left = MAX_LINKS;
    // Joining makes an empty path the current folder.
    follow(&mut resolved, &std::path::absolute(Path::new(".").join(path))?, &mut links_left)?;
    Ok(resolved)
}

fn follow(resolved: &mut PathBuf, path: &Path, links_left: &mut u32) -> io::Result<()> {
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => _ = resolved.pop(),
            Component::Prefix(_) => resolved.push(component),
            // Windows has several spellings of a root.
            Component::RootDir => *resolved = resolved.join(component).canonicalize()?,
            Component::Normal(name) => match resolved.join(name).read_link() {
                Ok(_) if *links_left == 0 => return Err(io::Error::other("it has too many symbolic links")),
                Ok(target) => {
                    *links_left -= 1;
                    follow(resolved, &target, links_left)?;
                }
                Err(_) => resolved.push(name),
            },
        }
    }
    Ok(())
}
