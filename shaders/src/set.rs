use std::collections::BTreeMap;

use miniz_oxide::deflate::compress_to_vec;
use miniz_oxide::inflate::decompress_to_vec;
use serde::{Deserialize, Serialize};

use crate::{Features, Module, SOURCES, generated_constants, stable_hash};

const MAGIC: &[u8; 8] = b"SUNLITPK";
const COMPRESSION_LEVEL: u8 = 3;

/// Every shader, compiled with one list of custom materials and post effects. As bytes it is a pack.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct ShaderSet {
    /// A material's index here is its number in shaders, and its record among the callables.
    pub materials: Vec<MaterialShader>,
    /// An effect's index here is that of its module.
    pub effects: Vec<EffectShader>,
    /// The SPIR-V, by its [`Module`]'s name.
    pub modules: BTreeMap<String, Compiled>,
}

/// What the renderer must know of a custom material.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MaterialShader {
    /// Its file's name without the extension.
    pub name: String,
    /// Whether it defines `material`.
    pub has_surface: bool,
    /// Whether it defines `vertex`.
    pub has_vertex: bool,
    /// Whether it defines `cutout`.
    pub has_cutout: bool,
    /// The lobes that its code mentions, and may therefore turn on, and whether it mentions emission.
    pub features: Features,
}

/// What the renderer must know of a post effect.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EffectShader {
    /// Its file's name without the extension.
    pub name: String,
    /// Whether its code mentions `depth_at`.
    pub reads_depth: bool,
    /// Whether it mentions `normal_at` or `entity_at`.
    pub reads_surfaces: bool,
}

/// One module's SPIR-V.
#[derive(Clone, Serialize, Deserialize)]
pub struct Compiled {
    /// Of the preprocessed source. While it stays the same, nothing needs compiling.
    pub source_hash: u64,
    /// A program builds few of the modules, so each stays deflated until then.
    deflated: Vec<u8>,
}

impl Compiled {
    /// Takes the code.
    pub fn new(source_hash: u64, spirv: &[u32]) -> Self {
        let bytes: Vec<u8> = spirv.iter().flat_map(|word| word.to_le_bytes()).collect();
        Self { source_hash, deflated: compress_to_vec(&bytes, COMPRESSION_LEVEL) }
    }

    /// The code.
    pub fn spirv(&self) -> Vec<u32> {
        let bytes = decompress_to_vec(&self.deflated).expect("a pack's checksum covers its modules");
        bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
    }
}

/// Why compiled materials were refused.
///
/// ```no_run
/// # use sunlit::{prelude::*, *};
/// # let mut renderer = Renderer::new(&Gpu::new(&GpuOptions::default())?)?;
/// assert!(matches!(renderer.load_materials(b"nonsense"), Err(Error::Pack(PackError::Damaged))));
/// # Ok::<(), sunlit::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PackError {
    /// They were compiled against other shaders than this Sunlit has.
    #[error(
        "the shader pack is stale: another version of Sunlit compiled it. Give `sunlit` and \
         `sunlit-shader-compiler` the same version, and build again"
    )]
    Stale,
    /// The bytes are not a pack, or are damaged.
    #[error("these bytes are not a whole Sunlit shader pack")]
    Damaged,
}

impl ShaderSet {
    /// The committed shaders, with the built-in materials.
    pub fn builtin() -> Result<Self, PackError> {
        Self::from_pack(include_bytes!("../builtin.pack"))
    }

    /// `None` for a custom material or a post effect that the set does not have.
    pub fn get(&self, module: Module) -> Option<&Compiled> {
        self.modules.get(&module.to_string())
    }

    /// The magic, a hash of Sunlit's sources, a checksum, and the set. Only the first two keep their form for good.
    pub fn to_pack(&self) -> Vec<u8> {
        let body = postcard::to_allocvec(self).expect("plain data serialises");
        [MAGIC.as_slice(), &engine_hash().to_le_bytes(), &stable_hash(body.iter().copied()).to_le_bytes(), &body]
            .concat()
    }

    /// Reads what [`to_pack`](Self::to_pack) wrote.
    pub fn from_pack(bytes: &[u8]) -> Result<Self, PackError> {
        let (engine, rest) = bytes.strip_prefix(MAGIC).and_then(<[u8]>::split_first_chunk).ok_or(PackError::Damaged)?;
        if u64::from_le_bytes(*engine) != engine_hash() {
            return Err(PackError::Stale);
        }
        match rest.split_first_chunk() {
            Some((sum, body)) if u64::from_le_bytes(*sum) == stable_hash(body.iter().copied()) => {
                postcard::from_bytes(body).map_err(|_| PackError::Damaged)
            }
            _ => Err(PackError::Damaged),
        }
    }
}

/// Covers all that decides what a pack holds, and ignores line endings.
fn engine_hash() -> u64 {
    let constants = generated_constants();
    let sources = SOURCES.iter().flat_map(|(name, text)| name.bytes().chain(text.bytes()));
    stable_hash(constants.bytes().chain(sources).filter(|&byte| byte != b'\r'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_committed_pack_matches_the_sources() {
        let set = ShaderSet::builtin().expect("run `cargo xtask shaders`");
        assert_eq!(set.modules.len(), Module::all(set.materials.len(), set.effects.len()).len());
    }

    #[test]
    fn the_package_stays_below_the_registry_limit() {
        let sources: usize = SOURCES.iter().map(|(_, text)| text.len()).sum();
        assert!(include_bytes!("../builtin.pack").len() + sources < 9_000_000);
    }

    #[test]
    fn stale_and_damaged_packs_are_told_apart() {
        let pack = ShaderSet::default().to_pack();
        let changed_at = |index: usize| {
            let mut pack = pack.clone();
            pack[index] ^= 1;
            ShaderSet::from_pack(&pack).err()
        };
        assert!(ShaderSet::from_pack(&pack).is_ok());
        assert_eq!(changed_at(9), Some(PackError::Stale));
        assert_eq!([changed_at(0), changed_at(pack.len() - 1)], [Some(PackError::Damaged); 2]);
    }
}
