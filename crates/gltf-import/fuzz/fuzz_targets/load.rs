//! Loads arbitrary bytes as a glTF file, confined to an otherwise empty folder.
#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::fuzz_target;
use sunlit_gltf_import::{GltfOptions, load_gltf_with};
use tempfile::TempDir;

static FOLDER: LazyLock<TempDir> = LazyLock::new(|| tempfile::tempdir().expect("a temporary folder"));

fuzz_target!(
    // libFuzzer's hook aborts even on a decoder's panic that the loader contains. One that escapes still aborts.
    init: drop(std::panic::take_hook()),
    |bytes: &[u8]| {
        let path = FOLDER.path().join("input");
        std::fs::write(&path, bytes).expect("a writable temporary folder");
        match load_gltf_with(&path, &GltfOptions::confined_to(FOLDER.path())) {
            Ok(model) => assert!(model.model_from_nodes().iter().all(|placed| placed.is_finite())),
            Err(error) => assert!(!error.to_string().contains('\n')),
        }
    }
);
