//! The only code that opens files.

mod confinement;
mod spelling;
pub(crate) mod uri;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use confinement::{Confinement, resolve};

use crate::error::{Fallible, Within};
use crate::limits::{Budget, FILE_BYTES};
use crate::options::GltfOptions;
use crate::warnings::Warnings;

/// What reloading needs from a load.
pub struct ReloadHooks<'a> {
    /// Called for each file before it is read, even a missing one, so that no change to it is missed.
    pub before_read: &'a (dyn Fn(&Path) + Sync),
    /// The URIs of the images that loaded last time. If one of them is broken now, the load fails.
    pub good_images: BTreeSet<String>,
}

/// The files that one model reads.
pub(crate) struct Files<'a> {
    pub hooks: &'a ReloadHooks<'a>,
    model: &'a Path,
    /// The model's folder, with its links resolved.
    folder: PathBuf,
    confinement: Confinement,
    is_model_confined: bool,
    budget: Budget,
    /// The length of each file that has been charged to the budget.
    reserved: Mutex<BTreeMap<PathBuf, u64>>,
    /// The file for each URI that was found under another spelling.
    respelled: Mutex<BTreeMap<String, PathBuf>>,
}

impl<'a> Files<'a> {
    pub fn new(model: &'a Path, options: &GltfOptions, hooks: &'a ReloadHooks<'a>) -> io::Result<Self> {
        let absolute = std::path::absolute(model)?;
        let given_folder = absolute.parent().unwrap_or(&absolute);
        let folder = resolve(given_folder)?;
        Ok(Self {
            hooks,
            model,
            confinement: Confinement::new(given_folder, &folder, options)?,
            folder,
            is_model_confined: options.confined_to.is_some(),
            budget: Budget::files(),
            reserved: Mutex::default(),
            respelled: Mutex::default(),
        })
    }

    /// Reads the glTF file itself.
    pub fn read_model(&self) -> io::Result<Vec<u8>> {
        let mut path = self.model.to_owned();
        if self.is_model_confined {
            let outside = || io::Error::new(ErrorKind::PermissionDenied, self.confinement.refusal());
            path = self.confinement.admit(self.model).ok_or_else(outside)?;
        }
        (self.hooks.before_read)(self.model);
        self.read_file(&path)
    }

    /// The allowed file that a URI names. It may be missing. URIs that lead to the same file give the same path.
    pub fn locate(&self, uri: &str) -> Fallible<PathBuf> {
        let named = self.named_path(uri)?;
        if self.confinement.admit(&named).is_some() {
            (self.hooks.before_read)(&named);
        }
        let found = self.find(&named)?;
        if self.confinement.admit(&named).as_ref() != Some(&found) {
            (self.hooks.before_read)(&found);
            lock(&self.respelled).insert(uri.to_owned(), found.clone());
        }
        Ok(found)
    }

    /// Charges located files to the budget before any of them is read. Other faults are left for the read to report.
    pub fn reserve<'p>(&self, paths: impl IntoIterator<Item = &'p PathBuf>) -> Fallible<()> {
        for path in paths {
            if let Ok(length) = file_length(path) {
                self.charge(path, length)?;
            }
        }
        Ok(())
    }

    /// Reads a file that has been located.
    pub fn read(&self, path: &Path) -> Fallible<Vec<u8>> {
        self.read_file(path).within("cannot read the file")
    }

    pub fn warn_of_spellings(&self, warnings: &mut Warnings) {
        for (uri, path) in lock(&self.respelled).iter() {
            let found = path.strip_prefix(&self.folder).unwrap_or(path).display();
            warnings.add(format_args!("\"{uri}\" was found as \"{found}\", in another letter case or normalisation"));
        }
    }

    /// The model and the files that these URIs name, each once, whether or not they were read.
    pub fn list<'u>(&self, uris: impl Iterator<Item = &'u str>) -> Vec<PathBuf> {
        let mut files = BTreeSet::new();
        for uri in uris.filter(|uri| !uri::is_data(uri)).collect::<BTreeSet<_>>() {
            if let Ok(named) = self.named_path(uri) {
                files.insert(self.find(&named).unwrap_or(named));
            }
        }
        [self.model.to_owned()].into_iter().chain(files).collect()
    }

    /// Some exporters write a file's name as it is, though its `%` or `:` means something else in a URI.
    fn named_path(&self, uri: &str) -> Fallible<PathBuf> {
        let exists = |path: &PathBuf| self.confinement.admit(path).is_some_and(|path| path.is_file());
        let is_plain = Path::new(uri).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
        let decoded = self.decoded_path(uri);
        let may_be_literal = is_plain && uri.contains(['%', ':']) && !decoded.as_ref().is_ok_and(exists);
        may_be_literal.then(|| self.folder.join(uri)).filter(exists).map_or(decoded, Ok)
    }

    /// Removes `..` as a URI does, without asking the file system, which would reveal the folders that exist.
    fn decoded_path(&self, uri: &str) -> Fallible<PathBuf> {
        let mut path = PathBuf::new();
        for component in self.folder.join(uri::to_path(uri)?).components() {
            match component {
                Component::ParentDir => _ = path.pop(),
                other => path.push(other),
            }
        }
        Ok(path)
    }

    fn find(&self, named: &Path) -> Fallible<PathBuf> {
        let exact = self.confinement.admit(named);
        if let Some(exact) = exact.as_ref().filter(|exact| exact.exists()) {
            return Ok(exact.clone());
        }
        let mut matches = spelling::matches(named, &self.confinement).into_iter();
        match (matches.next(), matches.next()) {
            (None, _) => exact.ok_or_else(|| self.confinement.refusal()),
            (Some(only), None) => Ok(only),
            (Some(first), Some(second)) => Err(format!(
                "its name is ambiguous: no file is spelled so, and both {} and {} match it",
                first.display(),
                second.display()
            )),
        }
    }

    fn charge(&self, path: &Path, length: u64) -> Fallible<()> {
        let charged = lock(&self.reserved).insert(path.to_owned(), length).unwrap_or(0);
        self.budget.spend(length.saturating_sub(charged))
    }

    fn read_file(&self, path: &Path) -> io::Result<Vec<u8>> {
        let length = file_length(path)?;
        self.charge(path, length).map_err(|cause| io::Error::new(ErrorKind::FileTooLarge, cause))?;
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(length as usize)?;
        File::open(path)?.take(length).read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

/// It does not open the file, because opening a pipe blocks.
fn file_length(path: &Path) -> io::Result<u64> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::new(ErrorKind::InvalidInput, "it is not a regular file"));
    }
    let length = metadata.len();
    if length > FILE_BYTES {
        let cause = format!("it is too large: {length} bytes, and the limit is {FILE_BYTES}");
        return Err(io::Error::new(ErrorKind::FileTooLarge, cause));
    }
    Ok(length)
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
