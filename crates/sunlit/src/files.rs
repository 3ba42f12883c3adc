//! Writes files without ever leaving a partial one. The `sunlit` command shares this, and it is not part of the API.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// As on Linux.
const MAX_LINKS: usize = 40;

/// Writes `bytes` to a temporary file, and renames that to `path` or to where its symbolic links lead.
///
/// An earlier file passes on its permissions, and survives a failure. A device or a pipe is written directly.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    replace(path, |file| file.write_all(bytes))
}

fn replace(path: &Path, write: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    if writable_metadata(path)?.is_some_and(|earlier| !earlier.is_file()) {
        return write(&mut File::create(path)?);
    }
    let mut partial = partial_file(path)?;
    write(partial.as_file_mut())?;
    commit(partial, path)
}

/// A temporary file that can take the place of `path`.
pub(crate) fn partial_file(path: &Path) -> io::Result<NamedTempFile> {
    let destination = destination(path)?;
    let folder = destination.parent().ok_or(ErrorKind::IsADirectory)?;
    // Made like any other file, since one made by `tempfile` would stay private to its owner.
    let partial = tempfile::Builder::new().make_in(folder, |name| File::create_new(name))?;
    if let Some(earlier) = writable_metadata(path)? {
        copy_permissions(&earlier, partial.as_file())?;
    }
    Ok(partial)
}

/// Puts it in that place.
pub(crate) fn commit(partial: NamedTempFile, path: &Path) -> io::Result<()> {
    partial.as_file().sync_all()?;
    partial.persist(destination(path)?)?;
    Ok(())
}

/// Fails where [`write_atomically`] would, short of a full disk. It changes nothing.
pub fn check_writable(path: &Path) -> io::Result<()> {
    if writable_metadata(path)?.is_none_or(|earlier| earlier.is_file()) {
        tempfile::tempfile_in(destination(path)?.parent().ok_or(ErrorKind::IsADirectory)?)?;
    }
    Ok(())
}

/// The canonical path of the file that `path` leads to. That file need not exist, but its folder must.
pub fn destination(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else {
            return Err(ErrorKind::IsADirectory.into());
        };
        match fs::read_link(&path) {
            Ok(target) => path = folder.join(target),
            Err(_) => return Ok(folder.canonicalize()?.join(name)),
        }
    }
    Err(io::Error::other("its symbolic links form a loop"))
}

/// `stem.png` in the current folder, or if that name is taken `stem-2.png`, and so on.
pub fn unused_png_path(stem: &str) -> PathBuf {
    unused_path(stem.as_ref(), "png")
}

pub(crate) fn unused_path(stem: &Path, extension: &str) -> PathBuf {
    let mut path = stem.with_added_extension(extension);
    let mut number = 1;
    while path.symlink_metadata().is_ok() {
        number += 1;
        path = stem.into();
        path.as_mut_os_string().push(format!("-{number}.{extension}"));
    }
    std::path::absolute(&path).unwrap_or(path)
}

/// `None` if there is no such file yet.
fn writable_metadata(path: &Path) -> io::Result<Option<Metadata>> {
    let metadata = match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        metadata => metadata?,
    };
    if metadata.is_dir() {
        return Err(ErrorKind::IsADirectory.into());
    }
    if metadata.is_file() {
        // A rename would replace even a file that is write-protected.
        File::options().append(true).open(path)?;
    }
    Ok(Some(metadata))
}

fn copy_permissions(earlier: &Metadata, file: &File) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root may give a file away, and others only to a group of their own.
        let _ = fchown(file, None, Some(earlier.gid()));
        let _ = fchown(file, Some(earlier.uid()), None);
    }
    // Some file systems give all files the same permissions, and refuse to set any.
    if file.metadata()?.permissions() != earlier.permissions() {
        file.set_permissions(earlier.permissions())?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_write_that_fails_halfway_leaves_the_folder_as_it_was() {
        let folder = tempfile::tempdir().unwrap();
        let earlier = folder.path().join("earlier.json");
        write_atomically(&earlier, b"earlier").unwrap();
        for path in [&earlier, &folder.path().join("new.json")] {
            let outcome = replace(path, |file| {
                file.write_all(b"half")?;
                Err(ErrorKind::StorageFull.into())
            });
            assert_eq!(outcome.unwrap_err().kind(), ErrorKind::StorageFull);
        }
        assert_eq!(fs::read(earlier).unwrap(), b"earlier");
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }
}
