//! The binary container. The gltf crate's own reader trusts the header's length.

use crate::error::Fallible;

const HEADER_BYTES: usize = 12;

pub(crate) struct Chunks<'a> {
    pub json: &'a [u8],
    pub binary: Option<&'a [u8]>,
}

/// Anything that does not start as a GLB is all JSON.
pub(crate) fn split(file: &[u8]) -> Fallible<Chunks<'_>> {
    if !file.starts_with(b"glTF") {
        return Ok(Chunks { json: file, binary: None });
    }
    let (Some(version), Some(length)) = (word(file, 4), word(file, 8)) else {
        return Err(format!("the GLB is truncated: it has only {} bytes", file.len()));
    };
    if version != 2 {
        return Err(format!("GLB version {version} is not supported, only version 2"));
    }
    if length > file.len() {
        return Err(format!("the GLB is truncated: its header promises {length} bytes, but it has {}", file.len()));
    }
    let mut rest = file.get(HEADER_BYTES..length).ok_or(format!("the GLB's length, {length} bytes, is too short"))?;
    let (mut json, mut binary) = (None, None);
    while let (Some(length), Some((header, body))) = (word(rest, 0), rest.split_at_checked(8)) {
        let (chunk, after) = body.split_at_checked(length).ok_or_else(|| {
            format!("a GLB chunk is truncated: its length is {length} bytes, but {} are left", body.len())
        })?;
        match &header[4..] {
            b"JSON" => json = json.or(Some(chunk)),
            b"BIN\0" => binary = binary.or(Some(chunk)),
            _ => {}
        }
        rest = after;
    }
    Ok(Chunks { json: json.ok_or("the GLB has no JSON chunk")?, binary })
}

fn word(bytes: &[u8], offset: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(offset..)?.first_chunk()?) as usize)
}
