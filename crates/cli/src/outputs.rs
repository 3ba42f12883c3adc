//! Refuses files that cannot be written before any time is spent on them.

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result, ensure};

/// A picture is written beside its place and then renamed, so its folder must take a new file.
pub fn check_picture(path: &Path) -> Result<()> {
    ensure!(!path.is_dir(), "cannot write {}: it is a folder", path.display());
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    tempfile::tempfile_in(folder).map(drop).with_context(|| format!("cannot write {}", path.display()))
}

/// A report is written in place, which may be a device such as standard output.
pub fn check_report(path: Option<&Path>) -> Result<()> {
    match path {
        Some(path) if path.is_file() => File::options()
            .append(true)
            .open(path)
            .map(drop)
            .with_context(|| format!("cannot write {}", path.display())),
        Some(path) if path.is_dir() || !path.exists() => check_picture(path),
        _ => Ok(()),
    }
}

pub fn write_report(path: &Path, report: &serde_json::Value) -> Result<()> {
    std::fs::write(path, format!("{report:#}\n")).with_context(|| format!("cannot write {}", path.display()))
}
