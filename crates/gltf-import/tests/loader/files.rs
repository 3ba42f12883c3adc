use std::fs;
use std::path::PathBuf;

use image::ImageFormat;
use serde_json::json;
use sunlit_gltf_import::{GltfError, GltfOptions, load_gltf, load_gltf_with};
use sunlit_scene::TextureSlot;
use tempfile::TempDir;

use crate::fixture::*;

/// Holds `outside.png` and `mods/maps/old brick.png`. The scene goes in `mods`.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        fs::create_dir_all(folder.path("mods/maps")).unwrap();
        for name in ["outside.png", "mods/maps/old brick.png"] {
            fs::write(folder.path(name), encode(orange(), ImageFormat::Png)).unwrap();
        }
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn save(&self, fixture: Fixture) -> PathBuf {
        fs::write(self.path("mods/scene.gltf"), fixture.gltf()).unwrap();
        self.path("mods/scene.gltf")
    }

    fn scene_with_image(&self, uri: &str) -> PathBuf {
        self.save(Fixture::quad().set("/images/0", json!({"uri": uri})))
    }
}

#[test]
fn uris_resolve_however_they_are_spelled() {
    let folder = Folder::new();
    for uri in ["maps/old%20brick.png", "maps/old brick.png", "maps\\old brick.png", "./maps%5Cold%20brick.png"] {
        let model = load_gltf(folder.scene_with_image(uri)).unwrap();
        assert_eq!(texel(&model), Some(ORANGE), "{uri}");
        assert_eq!(material(&model).textures[&TextureSlot::BaseColor].texture.get().name(), uri);
    }
}

#[test]
fn text_as_people_save_it_gives_the_same_model() {
    let text = String::from_utf8(Fixture::quad().gltf()).unwrap();
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let spellings = [
        format!("\u{feff}{text}"),
        format!("{text}\0\0"),
        text.replace('\n', "\r\n"),
        text.replace("\"count\": 4", "\"count\": 4.0").replace("\"mesh\": 0", "\"mesh\": 0e0, \"children\": null"),
    ];
    for bytes in spellings.map(String::into_bytes).into_iter().chain([utf16]) {
        let model = load_bytes(&bytes).unwrap();
        assert_eq!((geometry(&model), texel(&model)), (geometry(&Fixture::quad().load()), Some(ORANGE)));
        assert_eq!(model.warnings, [""; 0]);
    }
}

#[test]
fn uris_with_a_scheme_or_a_host_are_not_followed() {
    for uri in ["https://example.invalid/a", "//example.invalid/a", "\\\\example.invalid\\a", "%2F%2Fexample.invalid/a"]
    {
        Fixture::quad().set("/buffers/0/uri", uri).assert_refused("never the network");
    }
}

#[test]
fn only_regular_files_of_a_sane_size_are_read() {
    let folder = Folder::new();
    assert!(matches!(load_gltf(folder.path("gone.glb")), Err(GltfError::Unreadable { .. })));
    let with_buffer = |uri: &str| load_gltf(folder.save(Fixture::quad().set("/buffers/0/uri", uri)));
    assert_refused(with_buffer("maps"), "not a regular file");
    // These file systems store the length without the zeros.
    if cfg!(target_os = "linux") {
        fs::File::create(folder.path("mods/huge.bin")).unwrap().set_len(5 << 30).unwrap();
        assert_refused(with_buffer("huge.bin"), "too large");
    }
}

#[test]
fn confinement_keeps_every_read_inside_the_folder() {
    let folder = Folder::new();
    let confined = GltfOptions::confined_to(folder.path("mods"));
    let inside = load_gltf_with(folder.scene_with_image("maps/../maps/old brick.png"), &confined).unwrap();
    assert_eq!(texel(&inside), Some(ORANGE));

    let absolute = folder.path("outside.png").display().to_string();
    let mut escapes = vec!["../outside.png", "..\\outside.png", "%2E%2E%2Foutside.png", &absolute];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(folder.path("outside.png"), folder.path("mods/link.png")).unwrap();
        std::os::unix::fs::symlink(folder.path(""), folder.path("mods/up")).unwrap();
    }
    escapes.extend(["link.png", "up/outside.png"].into_iter().filter(|_| cfg!(unix)));
    for uri in escapes {
        let scene = folder.scene_with_image(uri);
        assert_eq!(texel(&load_gltf(&scene).unwrap()), Some(ORANGE), "{uri}");
        let model = load_gltf_with(&scene, &confined).unwrap();
        assert_warns(&model, "confined");
        assert_eq!(texel(&model), None, "{uri}");
        assert_refused(load_gltf_with(folder.save(Fixture::quad().set("/buffers/0/uri", uri)), &confined), "confined");
    }
    let elsewhere = GltfOptions::confined_to(folder.path("mods/maps"));
    assert_refused(load_gltf_with(folder.save(Fixture::quad()), &elsewhere), "confined");
}
