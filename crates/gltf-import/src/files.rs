//! The only code that opens files, and the URIs that lead to them.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use base64::engine::{DecodePaddingMode, Engine, GeneralPurpose, GeneralPurposeConfig};
use percent_encoding::percent_decode_str;

use crate::error::{Fallible, Within};
use crate::limits::{Budget, FILE_BYTES};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// What reloading needs from a load.
pub struct Follower<'a> {
    /// Hears of each file before it is read, even a missing one, so that no change to it goes unseen.
    pub before_read: &'a (dyn Fn(&Path) + Sync),
    /// The URIs of the images that loaded last time. If one of them is broken now, the load fails.
    pub good_images: BTreeSet<String>,
}

pub(crate) struct Files<'a> {
    pub follower: &'a Follower<'a>,
    base: PathBuf,
    /// Canonical.
    confinement: Option<PathBuf>,
    budget: Budget,
}

impl<'a> Files<'a> {
    /// Resolves URIs from the folder of `gltf`.
    pub fn beside(gltf: &Path, confinement: Option<&Path>, follower: &'a Follower<'a>) -> io::Result<Self> {
        let resolve = |folder: &Path| {
            let explain = |error: io::Error| {
                io::Error::new(error.kind(), format!("loading is confined to {}: {error}", folder.display()))
            };
            folder.canonicalize().map_err(explain)
        };
        let base = gltf.parent().unwrap_or(gltf).to_owned();
        Ok(Self { follower, base, confinement: confinement.map(resolve).transpose()?, budget: Budget::files() })
    }

    pub fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let path = self.confine(path)?;
        (self.follower.before_read)(&path);
        // Asked before opening, because opening a pipe blocks.
        let metadata = fs::metadata(&path)?;
        if !metadata.is_file() {
            return Err(io::Error::new(ErrorKind::InvalidInput, "it is not a regular file"));
        }
        let length = metadata.len();
        let too_large = |cause| io::Error::new(ErrorKind::FileTooLarge, cause);
        if length > FILE_BYTES {
            return Err(too_large(format!("it is too large: {length} bytes, and the limit is {FILE_BYTES}")));
        }
        self.budget.spend(length).map_err(too_large)?;
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(length as usize)?;
        File::open(path)?.take(length).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// The bytes of a data URI, or of the file that a URI names.
    pub fn fetch(&self, uri: &str) -> Fallible<Vec<u8>> {
        if is_data_uri(uri) {
            return decode_data_uri(uri).within("its data URI is malformed");
        }
        let path = percent_decode_str(uri).decode_utf8().within("the escapes in its URI are not UTF-8")?;
        let path = path.replace('\\', "/");
        // On Windows, both `//host/share` and `/??/UNC/host/share` reach the network.
        if has_scheme(uri) || path.starts_with("//") || path.starts_with("/??/") {
            return Err("its URI is not supported: only local paths and data URIs are read, never the network".into());
        }
        self.read(&self.base.join(path)).within("cannot read the file")
    }

    fn confine(&self, path: &Path) -> io::Result<PathBuf> {
        let Some(folder) = &self.confinement else { return Ok(path.to_owned()) };
        // One answer for both, so that a file cannot learn what exists outside.
        path.canonicalize().ok().filter(|path| path.starts_with(folder)).ok_or_else(|| {
            let cause = format!("it is missing, or outside {}, to which loading is confined", folder.display());
            io::Error::new(ErrorKind::NotFound, cause)
        })
    }
}

/// The URI as messages show it: a data URI is too long.
pub(crate) fn file_name(uri: Option<&str>) -> Option<&str> {
    uri.filter(|uri| !is_data_uri(uri))
}

fn is_data_uri(uri: &str) -> bool {
    uri.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:"))
}

/// A single letter is a Windows drive.
fn has_scheme(uri: &str) -> bool {
    let is_scheme_letter = |letter: char| letter.is_ascii_alphanumeric() || "+-.".contains(letter);
    uri.split_once(':').is_some_and(|(scheme, _)| scheme.len() > 1 && scheme.chars().all(is_scheme_letter))
}

fn decode_data_uri(uri: &str) -> Fallible<Vec<u8>> {
    let (media_type, payload) = uri.split_once(',').ok_or("it has no comma")?;
    let payload = std::borrow::Cow::from(percent_decode_str(payload));
    if media_type.to_ascii_lowercase().ends_with(";base64") {
        BASE64.decode(payload).within("bad base64")
    } else {
        Ok(payload.into_owned())
    }
}
