//! What a URI in a glTF file refers to.

use std::borrow::Cow;
use std::path::PathBuf;

use base64::engine::{DecodePaddingMode, Engine, GeneralPurpose, GeneralPurposeConfig};
use percent_encoding::percent_decode_str;

use crate::error::{Fallible, Within};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// The URI, unless it is a data URI, which names no file and is too long for a message.
pub(crate) fn file_name(uri: Option<&str>) -> Option<&str> {
    uri.filter(|uri| !is_data(uri))
}

pub(crate) fn is_data(uri: &str) -> bool {
    strip_prefix(uri, "data:").is_some()
}

pub(crate) fn decode_data(uri: &str) -> Fallible<Vec<u8>> {
    let (media_type, payload) = uri.split_once(',').ok_or("its data URI is malformed: it has no comma")?;
    let payload = Cow::from(percent_decode_str(payload));
    if media_type.to_ascii_lowercase().ends_with(";base64") {
        // Tools wrap it in lines.
        let unwrapped: Vec<u8> = payload.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).collect();
        BASE64.decode(unwrapped).within("its data URI is malformed: bad base64")
    } else {
        Ok(payload.into_owned())
    }
}

/// The local path that a relative, absolute or `file:` URI names.
pub(super) fn to_path(uri: &str) -> Fallible<PathBuf> {
    let file_uri = strip_prefix(uri, "file:");
    let decoded = percent_decode_str(file_uri.unwrap_or(uri)).decode_utf8();
    let decoded = decoded.within("the escapes in its URI are not UTF-8")?.replace('\\', "/");
    let path = if file_uri.is_some() { without_local_host(&decoded) } else { &decoded };
    // On Windows, both `//host/share` and `/??/UNC/host/share` reach the network.
    if (file_uri.is_none() && has_scheme(uri)) || path.starts_with("//") || path.starts_with("/??/") {
        return Err("its URI is not supported: only local paths and data URIs are read, never the network".into());
    }
    // A path with a drive letter is absolute on every system.
    let on_drive = path.trim_start_matches('/');
    Ok(match has_drive(on_drive) {
        true if cfg!(windows) => on_drive.into(),
        true => format!("/{on_drive}").into(),
        false => path.into(),
    })
}

/// Takes what follows `file:`. Exporters on Windows also write `file://C:/`.
fn without_local_host(path: &str) -> &str {
    let Some(rest) = path.strip_prefix("//") else { return path };
    match strip_prefix(rest, "localhost") {
        Some(local) if local.starts_with('/') => local,
        _ if rest.starts_with('/') || has_drive(rest) => rest,
        _ => path,
    }
}

fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':', b'/', ..] if letter.is_ascii_alphabetic())
}

/// A single letter is a Windows drive.
fn has_scheme(uri: &str) -> bool {
    let is_scheme_letter = |letter: char| letter.is_ascii_alphanumeric() || "+-.".contains(letter);
    uri.split_once(':').is_some_and(|(scheme, _)| scheme.len() > 1 && scheme.chars().all(is_scheme_letter))
}

/// Ignores letter case.
fn strip_prefix<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then_some(rest)
}
