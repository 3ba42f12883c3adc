use crate::{Features, layout};

/// Every GLSL file, by its path under `glsl/`.
pub const SOURCES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/sources.rs"));

/// Where `glsl/` was when this crate was built. Hot reload watches it if it is still there.
pub const SOURCE_FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/glsl");

/// The text of `generated/constants.glsl`: the values that Rust and GLSL share.
pub fn generated_constants() -> String {
    let features = Features::NAMED.iter().map(|(name, feature)| (format!("FEATURE_{name}"), feature.bits()));
    let constants = layout::constants().map(|(name, value)| (name.to_owned(), value));
    features.chain(constants).map(|(name, value)| format!("const uint {name} = {value:#x}u;\n")).collect()
}

/// FNV-1a, which stays the same across platforms and compilers.
pub fn stable_hash(bytes: impl IntoIterator<Item = u8>) -> u64 {
    bytes.into_iter().fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}
