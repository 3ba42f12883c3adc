//! The files that a command writes. They are checked before any time is spent on them.

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use same_file::Handle;
use sunlit::files;

use crate::signals;

/// Where a command's results go.
#[derive(Clone, Copy)]
pub struct Outputs<'a> {
    pub picture: Option<&'a Path>,
    pub report: Option<&'a Path>,
}

impl Outputs<'_> {
    /// Refuses an output that cannot be written, or that would replace anything but an earlier output of its kind.
    pub fn check<'a>(self, inputs: impl IntoIterator<Item = &'a Path>) -> Result<()> {
        self.check_against(inputs)?;
        if let (Some(picture), Some(report)) = (self.picture, self.report) {
            ensure!(
                !is_same_file(picture, report),
                "cannot write {}: it is the same file as the picture, {}",
                report.display(),
                picture.display()
            );
        }
        if let Some(picture) = self.picture {
            let extension = picture.extension().unwrap_or_default().to_string_lossy();
            check_file(picture, &extension).with_context(|| cannot_write(picture))?;
        }
        if let Some(report) = self.report
            && standard_stream(report).is_none()
        {
            check_file(report, "json").with_context(|| cannot_write(report))?;
        }
        Ok(())
    }

    /// Refuses an output that is one of `inputs`, under whatever name.
    pub fn check_against<'a>(self, inputs: impl IntoIterator<Item = &'a Path>) -> Result<()> {
        for input in inputs {
            for output in [self.picture, self.report].into_iter().flatten() {
                ensure!(
                    !is_same_file(output, input),
                    "cannot write {}: it is the same file as {}, which this command reads",
                    output.display(),
                    input.display()
                );
            }
        }
        Ok(())
    }
}

pub fn write_report(path: &Path, report: &serde_json::Value) -> Result<()> {
    let text = format!("{report:#}\n");
    let written = match standard_stream(path) {
        Some(mut stream) => stream.write_all(text.as_bytes()),
        None => signals::defer(|| files::write_atomically(path, text.as_bytes())),
    };
    written.with_context(|| cannot_write(path))
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// A device or a pipe may have any name, since it holds nothing to lose.
fn check_file(path: &Path, extension: &str) -> Result<()> {
    files::check_writable(path)?;
    if path.is_file() || !path.exists() {
        let destination = files::destination(path)?;
        if !destination.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension)) {
            bail!("{} is not a .{extension} file", destination.display());
        }
    }
    Ok(())
}

/// Sees through symbolic links, hard links and spellings. Neither file needs to exist.
fn is_same_file(first: &Path, second: &Path) -> bool {
    // Only regular files are opened, because opening a pipe blocks.
    if first.is_file() && second.is_file() && same_file::is_same_file(first, second).unwrap_or(false) {
        return true;
    }
    matches!((files::destination(first), files::destination(second)), (Ok(first), Ok(second)) if first == second)
}

/// Where the shell has sent a stream to a file, `/dev/stdout` names that file, which must not be replaced.
fn standard_stream(path: &Path) -> Option<Box<dyn Write>> {
    if !path.is_file() {
        return None;
    }
    let file = Handle::from_path(path).ok()?;
    if Handle::stdout().is_ok_and(|stdout| stdout == file) {
        Some(Box::new(io::stdout()))
    } else if Handle::stderr().is_ok_and(|stderr| stderr == file) {
        Some(Box::new(io::stderr()))
    } else {
        None
    }
}
