//! Finds files as Windows and macOS do, whatever their letter case and Unicode normalisation.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use super::confinement::{Confinement, resolve};

/// The allowed files whose path differs from the absolute `path` in spelling at most.
pub(super) fn matches(path: &Path, confinement: &Confinement) -> BTreeSet<PathBuf> {
    let root = path.ancestors().last().unwrap_or(path);
    let mut found: BTreeSet<PathBuf> = resolve(root).into_iter().collect();
    for component in path.components() {
        if let Component::Normal(name) = component {
            let entries = found.iter().flat_map(|folder| entries_like(folder, name));
            found = entries.filter(|entry| confinement.leads_inside(entry)).collect();
        }
    }
    found.retain(|file| confinement.admit(file).is_some() && file.is_file());
    found
}

/// With their links resolved.
fn entries_like(folder: &Path, name: &OsStr) -> Vec<PathBuf> {
    let wanted = fold(name);
    let mut entries: Vec<PathBuf> = match folder.read_dir() {
        Ok(listing) => {
            listing.flatten().filter(|entry| fold(&entry.file_name()) == wanted).map(|entry| entry.path()).collect()
        }
        Err(_) => Vec::new(),
    };
    // A folder may be open to pass through, but not to list.
    if entries.is_empty() {
        entries.push(folder.join(name));
    }
    entries.iter().filter_map(|entry| resolve(entry).ok()).collect()
}

fn fold(name: &OsStr) -> String {
    name.to_string_lossy().nfd().flat_map(char::to_uppercase).nfd().collect()
}
