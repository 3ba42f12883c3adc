use std::fs;
use std::path::PathBuf;

use image::ImageFormat;
use serde_json::json;
use sunlit_gltf_import::{GltfError, GltfOptions, load_gltf, load_gltf_with};
use sunlit_scene::{Model, TextureSlot};
use tempfile::TempDir;

use crate::fixture::*;

/// Holds `outside.png` and `mods/maps/old brick.png`. The scene goes in `mods`.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.add_image("outside.png");
        folder.add_image("mods/maps/old brick.png");
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, bytes: &[u8]) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }

    fn add_image(&self, name: &str) {
        self.write(name, &encode(orange(), ImageFormat::Png));
    }

    #[cfg(unix)]
    fn link(&self, name: &str, target: &str) {
        std::os::unix::fs::symlink(target, self.path(name)).unwrap();
    }

    fn save(&self, fixture: Fixture) -> PathBuf {
        self.write("mods/scene.gltf", &fixture.gltf())
    }

    fn scene_with_image(&self, uri: &str) -> PathBuf {
        self.save(with_image(uri))
    }

    fn load_image(&self, uri: &str) -> Model {
        load_gltf(self.scene_with_image(uri)).unwrap()
    }

    /// Spellings of the path to `outside.png`.
    fn escapes(&self) -> Vec<String> {
        let absolute = self.path("outside.png").display().to_string();
        let mut uris = Vec::from(
            [
                "../outside.png",
                "..\\outside.png",
                "%2E%2E%2Foutside.png",
                "maps/../../outside.png",
                "file:../outside.png",
            ]
            .map(String::from),
        );
        uris.extend([format!("file://{absolute}"), absolute]);
        #[cfg(unix)]
        {
            self.link("mods/link.png", "../outside.png");
            self.link("mods/up", "..");
            self.link("textures", ".");
            uris.extend(["link.png", "up/outside.png", "../textures/outside.png"].map(String::from));
        }
        uris
    }
}

fn with_image(uri: &str) -> Fixture {
    Fixture::quad().set("/images/0", json!({"uri": uri}))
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
fn a_name_that_was_not_escaped_is_found() {
    let folder = Folder::new();
    for name in ["Rough50%Base.png", "my%20wood.png"].into_iter().chain(cfg!(unix).then_some("rig:skin.png")) {
        let scene = folder.scene_with_image(name);
        std::fs::copy(scene.with_file_name("maps/old brick.png"), scene.with_file_name(name)).unwrap();
        assert_eq!(texel(&load_gltf(scene).unwrap()), Some(ORANGE), "{name}");
    }
}

#[test]
fn text_as_people_save_it_gives_the_same_model() {
    let text = String::from_utf8(Fixture::quad().gltf()).unwrap();
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let spellings = [
        format!("\u{feff}{text}"),
        format!("{text}\0\0"),
        text.replace("base64,", "base64,\\r\\n"),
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
    for uri in [
        "https://example.invalid/a",
        "//example.invalid/a",
        "\\\\example.invalid\\a",
        "%2F%2Fexample.invalid/a",
        "file://example.invalid/a",
        "file:////example.invalid/a",
    ] {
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
fn nothing_outside_is_read_until_its_folder_is_allowed() {
    let folder = Folder::new();
    let allowed = GltfOptions::default().allowing(folder.path("missing")).allowing(folder.path(""));
    for uri in folder.escapes() {
        for options in [GltfOptions::default(), GltfOptions::confined_to(folder.path("mods"))] {
            let model = load_gltf_with(folder.scene_with_image(&uri), &options).unwrap();
            assert_warns(&model, "leads outside");
            assert_warns(&model, "GltfOptions::allowing or --assets=DIR");
            assert_eq!(texel(&model), None, "{uri}");
            let with_buffer = folder.save(Fixture::quad().set("/buffers/0/uri", uri.as_str()));
            assert_refused(load_gltf_with(with_buffer, &options), "leads outside");
        }
        assert_eq!(texel(&load_gltf_with(folder.scene_with_image(&uri), &allowed).unwrap()), Some(ORANGE), "{uri}");
    }
    assert_warns(&folder.load_image("C:\\art\\brick.png"), "leads outside");
    assert_eq!(texel(&folder.load_image("../OUTSIDE.png")), None);
}

#[test]
fn a_model_cannot_tell_what_exists_outside() {
    let folder = Folder::new();
    folder.add_image("private/photo.png");
    let mut uris = folder.escapes();
    uris.extend(["../private/../mods/maps/old brick.png", "../OUTSIDE.png", "../private"].map(String::from));
    let outcomes = || {
        let models = uris.iter().map(|uri| folder.load_image(uri));
        Vec::from_iter(models.map(|model| (texel(&model), model.warnings, model.files)))
    };
    let before = outcomes();
    fs::remove_file(folder.path("outside.png")).unwrap();
    fs::remove_dir_all(folder.path("private")).unwrap();
    assert_eq!(outcomes(), before);
}

#[test]
fn the_default_folders_are_the_models_own_the_textures_beside_it_and_the_nearest_assets() {
    for (model, image, uri, is_read) in [
        ("car/models/a.gltf", "car/textures/wood/a.png", "../textures/wood/a.png", true),
        ("car/models/a.gltf", "car/Textures/a.png", "../Textures/a.png", true),
        ("car/models/a.gltf", "textures/a.png", "../../textures/a.png", false),
        ("car/models/a.gltf", "car/textures-old/a.png", "../textures-old/a.png", false),
        ("car/models/a.gltf", "car/models2/a.png", "../models2/a.png", false),
        ("assets/cars/red/a.gltf", "assets/shared/a.png", "../../shared/a.png", true),
        ("assets/pack/assets/car/a.gltf", "assets/shared/a.png", "../../../shared/a.png", false),
        ("assets/../car/a.gltf", "assets/a.png", "../assets/a.png", false),
    ] {
        let folder = Folder::new();
        folder.add_image(image);
        let model = load_gltf(folder.write(model, &with_image(uri).gltf())).unwrap();
        assert_eq!((texel(&model).is_some(), model.warnings.is_empty()), (is_read, is_read), "{uri}");
    }
}

#[test]
fn confined_to_replaces_the_default_folders_and_covers_the_model() {
    let folder = Folder::new();
    folder.add_image("textures/a.png");
    let confined = GltfOptions::confined_to(folder.path("mods"));
    let load = |uri: &str| load_gltf_with(folder.scene_with_image(uri), &confined).unwrap();
    assert_eq!(texel(&load("maps/../maps/old brick.png")), Some(ORANGE));
    assert_warns(&load("../textures/a.png"), "confined");
    let elsewhere = GltfOptions::confined_to(folder.path("mods/maps"));
    assert_refused(load_gltf_with(folder.save(Fixture::quad()), &elsewhere), "confined");
}

#[cfg(unix)]
#[test]
fn links_that_stay_inside_are_followed_and_loops_end() {
    let folder = Folder::new();
    folder.link("mods/alias.png", "maps/old brick.png");
    folder.link("mods/loop.png", "loop.png");
    assert_eq!(texel(&folder.load_image("alias.png")), Some(ORANGE));
    assert_eq!(texel(&folder.load_image("loop.png")), None);
    let absolute = format!("file://localhost{}", folder.path("mods/alias.png").display());
    assert_eq!(texel(&folder.load_image(&absolute)), Some(ORANGE));

    folder.link("assets", "mods");
    let model = folder.write("assets/cars/scene.gltf", &with_image("../maps/old brick.png").gltf());
    assert_eq!(texel(&load_gltf(model).unwrap()), Some(ORANGE));
}

#[test]
fn a_file_is_found_in_another_letter_case_or_normalisation_unless_two_match() {
    let folder = Folder::new();
    folder.add_image("textures/Caf\u{e9}.PNG");
    for uri in ["MAPS/Old Brick.PNG", "../Textures/cafe\u{301}.png", "../textures/CAF%C3%89.png"] {
        assert_eq!(texel(&folder.load_image(uri)), Some(ORANGE), "{uri}");
    }
    folder.write("mods/Quad.BIN", &Fixture::quad().binary);
    assert!(load_gltf(folder.save(Fixture::quad().set("/buffers/0/uri", "quad.bin"))).is_ok());
    // Other systems cannot hold both files.
    if cfg!(target_os = "linux") {
        assert_warns(&folder.load_image("maps/OLD brick.png"), "was found as \"maps/old brick.png\"");
        folder.add_image("mods/Maps/other.png");
        assert_eq!(texel(&folder.load_image("Maps/old brick.png")), Some(ORANGE));
        folder.add_image("mods/maps/Old Brick.png");
        assert_eq!(folder.load_image("maps/old brick.png").warnings, [""; 0]);
        let ambiguous = folder.load_image("maps/OLD BRICK.png");
        assert_warns(&ambiguous, "ambiguous");
        assert_eq!(texel(&ambiguous), None);
    }
}

#[test]
fn a_model_lists_every_file_that_it_names() {
    let folder = Folder::new();
    let uris = ["maps/old%20brick.png", "maps/old brick.png", "unused.png", "../outside.png", "data:,"];
    let scene = folder.save(Fixture::quad().set("/images", Vec::from(uris.map(|uri| json!({"uri": uri})))));
    let root = folder.0.path().canonicalize().unwrap();
    let named = ["mods/maps/old brick.png", "mods/unused.png", "outside.png"].map(|name| root.join(name));
    assert_eq!(load_gltf(&scene).unwrap().files, [&[scene][..], &named].concat());
}

#[test]
fn images_that_name_one_file_share_a_texture() {
    let folder = Folder::new();
    let fixture = with_image("maps/old brick.png")
        .set("/images/1", json!({"uri": "./maps/old%20brick.png"}))
        .set("/textures/1/source", 1)
        .set("/materials/0/emissiveTexture/index", 1);
    let textures = material(&load_gltf(folder.save(fixture)).unwrap()).textures.clone();
    assert_eq!(textures[&TextureSlot::BaseColor].texture, textures[&TextureSlot::Emission].texture);
}
