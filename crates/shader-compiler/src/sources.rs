use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use sunlit_shaders::SOURCES;

use crate::CompileError;

const BUILTIN_FOLDERS: [&str; 2] = ["builtin-materials/", "builtin-effects/"];

/// A GLSL file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Origin {
    /// Sunlit's own, by its path under `glsl/`.
    Engine(String),
    Game(PathBuf),
}

/// Where GLSL comes from. It remembers each file that it was asked for, found or not, for watching.
pub struct Sources {
    engine: Option<PathBuf>,
    materials: Option<PathBuf>,
    files_read: Mutex<BTreeSet<PathBuf>>,
}

impl Sources {
    /// Without an `engine` folder, the embedded copy of Sunlit's GLSL is used.
    pub fn new(engine: Option<PathBuf>, materials: Option<PathBuf>) -> Self {
        Self { engine, materials, files_read: Mutex::default() }
    }

    /// The engine's folder and the game's, where there are any.
    pub fn folders(&self) -> impl Iterator<Item = &PathBuf> {
        self.engine.iter().chain(&self.materials)
    }

    /// Every file that a compile has asked for, even a missing one.
    pub fn files_read(&self) -> BTreeSet<PathBuf> {
        self.files_read.lock().map(|files| files.clone()).unwrap_or_default()
    }

    /// The file's name for messages.
    pub(crate) fn path(&self, origin: &Origin) -> PathBuf {
        match origin {
            Origin::Engine(name) => self.engine.as_deref().unwrap_or(Path::new("")).join(name),
            Origin::Game(path) => path.clone(),
        }
    }

    pub(crate) fn read(&self, origin: &Origin) -> Result<String, CompileError> {
        let path = self.path(origin);
        if let (Origin::Engine(name), None) = (origin, &self.engine) {
            let embedded = SOURCES.iter().find(|(candidate, _)| candidate == name);
            return embedded
                .map(|(_, text)| text.to_string())
                .ok_or_else(|| CompileError::about(&path, "no such file"));
        }
        if let Ok(mut files) = self.files_read.lock() {
            files.insert(path.clone());
        }
        let bytes = std::fs::read(&path).map_err(|error| CompileError::about(&path, error))?;
        let text = String::from_utf8_lossy(&bytes);
        if let Some(line) = text.lines().position(|line| line.contains('\0')) {
            let cause = "error: there is a NUL byte; save the file as UTF-8";
            return Err(CompileError::new(format_args!("{}:{}: {cause}", path.display(), line + 1)));
        }
        Ok(format!("{}\n", text.trim_start_matches('\u{feff}')))
    }

    /// The name and file of each custom material and post effect: the built-in ones, then the game's by name.
    pub(crate) fn material_files(&self) -> Result<Vec<(String, Origin)>, CompileError> {
        let builtin = SOURCES.iter().filter_map(|(file, _)| {
            let name = BUILTIN_FOLDERS.iter().find_map(|folder| file.strip_prefix(folder))?.strip_suffix(".glsl")?;
            Some((name.to_owned(), Origin::Engine(file.to_string())))
        });
        let mut materials: Vec<(String, Origin)> = builtin.collect();
        let Some(folder) = &self.materials else { return Ok(materials) };
        let entries = std::fs::read_dir(folder).map_err(|error| CompileError::about(folder, error))?;
        let paths: BTreeSet<PathBuf> = entries.filter_map(|entry| Some(entry.ok()?.path())).collect();
        for path in paths {
            let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            // Editors keep locks and copies under names that start with a dot.
            if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("glsl"))
                && !name.starts_with('.')
            {
                match materials.iter_mut().find(|(taken, _)| *taken == name) {
                    Some((_, origin)) => *origin = Origin::Game(path),
                    None => materials.push((name, Origin::Game(path))),
                }
            }
        }
        Ok(materials)
    }
}
