//! Loading on worker threads, and reloading in place, with real files.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use sunlit::bevy_ecs::name::Name;
use sunlit::prelude::*;
use sunlit::{
    AnimationPlayer, Aov, Asset, AssetError, Error, GltfError, GltfOptions, LoadState, Loader, Model, ModelInstance,
    ModelNodes, advance_animations,
};
use sunlit_tests::*;
use tempfile::TempDir;

/// A textured square on an arm, which a clip slides by 4 along X in 4 seconds.
const SIGN: &str = r#"{
    "asset": {"version": "2.0"},
    "scenes": [{"nodes": [0]}],
    "nodes": [{"name": "arm", "translation": [0, 0, 0], "children": [1]}, {"name": "board", "mesh": 0}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "mode": 5, "material": 0}]}],
    "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}, "roughnessFactor": 1}}],
    "textures": [{"source": 0}],
    "images": [{"uri": "maps/paint.png"}],
    "animations": [{
        "name": "slide",
        "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}],
        "samplers": [{"input": 2, "output": 3}]
    }],
    "accessors": [
        {"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3"},
        {"componentType": 5126, "count": 4, "type": "VEC2"},
        {"bufferView": 0, "byteOffset": 48, "componentType": 5126, "count": 2, "type": "SCALAR"},
        {"bufferView": 0, "byteOffset": 56, "componentType": 5126, "count": 2, "type": "VEC3"}
    ],
    "bufferViews": [{"buffer": 0, "byteLength": 80}],
    "buffers": [{"uri": "sign.bin", "byteLength": 80}]
}"#;

/// Longer than the loader waits for a save to end.
const SETTLE: Duration = Duration::from_millis(400);

/// A game that watches a folder, which starts with a red sign one metre to each side of the origin.
struct Game {
    folder: TempDir,
    world: World,
    loader: Loader,
}

impl Game {
    fn new() -> Self {
        let world = stage(Camera::orthographic(4.0), [0.0, 0.0, 5.0], Vec3::ZERO);
        let mut game = Self { folder: TempDir::new().unwrap(), world, loader: Loader::new() };
        game.loader.watch_files().unwrap();
        fs::write(game.path("sign.gltf"), SIGN).unwrap();
        game.save_square(1.0);
        game.save_paint(Vec3::X);
        game
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn save_square(&self, reach: f32) {
        let corners = [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]].map(|[x, y]| [reach * x, reach * y, 0.0]);
        let floats: Vec<f32> = [corners.as_flattened(), &[0.0, 4.0, 0.0, 0.0, 0.0, 4.0, 0.0, 0.0]].concat();
        fs::write(self.path("sign.bin"), bytemuck::cast_slice(&floats)).unwrap();
    }

    fn save_paint(&self, color: Vec3) {
        let mut world = stage(Camera::default(), Vec3::Z, Vec3::ZERO);
        world.insert_resource(Environment::Constant(color));
        let mut rig = Rig::new(Tracer::Compute, Mode::Reflect, [1, 1]).with(|settings| {
            (settings.exposure, settings.tone_map) = (sunlit::Exposure::Manual(0.0), sunlit::ToneMap::None)
        });
        fs::create_dir_all(self.path("maps")).unwrap();
        rig.render(&mut world, 1).save(self.path("maps/paint.png")).unwrap();
    }

    fn save_by_renaming(&self, gltf: &str) {
        fs::write(self.path("sign.tmp"), gltf).unwrap();
        fs::rename(self.path("sign.tmp"), self.path("sign.gltf")).unwrap();
    }

    fn spawn_sign(&mut self) -> (Asset<Model>, Entity) {
        let sign = self.loader.load_gltf(self.path("sign.gltf"));
        let root = self.world.spawn(ModelInstance::new(&sign)).id();
        self.loader.wait(&mut self.world);
        (sign, root)
    }

    fn node(&self, root: Entity, name: &str) -> Entity {
        sunlit::find_named(&self.world, root, name).unwrap()
    }

    fn place(&self, entity: Entity) -> Vec3 {
        self.world.get::<Transform>(entity).unwrap().translation
    }

    #[track_caller]
    fn run_until(&mut self, mut is_done: impl FnMut() -> bool) {
        let deadline = Instant::now() + Duration::from_secs(30);
        while !is_done() {
            assert!(Instant::now() < deadline, "it did not happen in time");
            std::thread::sleep(Duration::from_millis(2));
            self.loader.update(&mut self.world);
        }
    }

    fn settle(&mut self) {
        std::thread::sleep(SETTLE);
        self.loader.update(&mut self.world);
        self.loader.wait(&mut self.world);
    }

    #[track_caller]
    fn reload<T>(&mut self, asset: &Asset<T>, save: impl FnOnce(&Self)) {
        let version = asset.version();
        save(self);
        self.run_until(|| asset.version() > version);
    }
}

fn failure<T>(asset: &Asset<T>) -> Option<Arc<Error>> {
    if let LoadState::Failed(error) = asset.state() { Some(error) } else { None }
}

#[test]
fn another_model_starts_afresh_and_leaves_the_events_of_other_players() {
    let mut game = Game::new();
    let [(_, root), (other, bystander)] = [game.spawn_sign(), game.spawn_sign()];
    let [arm, board] = ["arm", "board"].map(|name| game.node(root, name));
    game.world.despawn(board);
    game.world.entity_mut(arm).insert((Visibility::Hidden, Transform::from_xyz(7.0, 0.0, 0.0)));
    let mut player = game.world.get_mut::<AnimationPlayer>(bystander).unwrap();
    player.add_event("slide", 1.0, "creak").unwrap();
    player.play("slide").unwrap();
    advance_animations(&mut game.world, 2.0);

    game.world.get_mut::<ModelInstance>(root).unwrap().model = other;
    game.loader.update(&mut game.world);
    let arm = game.node(root, "arm");
    assert_eq!((game.place(arm), game.world.get::<Visibility>(arm)), (Vec3::ZERO, None));
    assert!(game.world.get::<MeshInstance>(game.node(root, "board")).is_some());
    assert_eq!(game.world.get::<AnimationPlayer>(bystander).unwrap().events().len(), 1);
}

#[test]
fn a_model_is_loading_until_an_update_spawns_it_and_goes_with_its_component() {
    let mut game = Game::new();
    let sign = game.loader.load_gltf(game.path("sign.gltf"));
    let root = game.world.spawn((ModelInstance::new(&sign), Transform::from_xyz(1.0, 2.0, 3.0))).id();
    assert!(matches!(sign.state(), LoadState::Loading) && sign.get().is_none());
    game.run_until(|| matches!(sign.state(), LoadState::Ready));
    let (arm, board) = (game.node(root, "arm"), game.node(root, "board"));
    assert_eq!((game.place(root), game.world.get(arm)), (Vec3::new(1.0, 2.0, 3.0), Some(&ChildOf(root))));
    assert!(game.world.get::<MeshInstance>(board).is_some() && game.world.get::<AnimationPlayer>(root).is_some());

    let mesh = Arc::downgrade(&game.world.get::<MeshInstance>(board).unwrap().0.get());
    game.world.entity_mut(root).remove::<ModelInstance>();
    drop(sign);
    game.run_until(|| mesh.upgrade().is_none());
    assert!(game.world.get_entity(arm).is_err() && game.world.get::<AnimationPlayer>(root).is_none());
}

#[test]
fn failures_keep_their_type_and_a_missing_file_loads_once_it_appears() {
    let mut game = Game::new();
    let late = game.loader.load_gltf(game.path("later/on/empty.gltf"));
    let malformed = game.loader.load_gltf(game.path("sign.bin"));
    let outside = game.loader.load_gltf_with(game.path("sign.gltf"), &GltfOptions::confined_to(game.path("maps")));
    let no_image = game.loader.load_texture(game.path("sign.gltf"));
    game.loader.wait(&mut game.world);
    assert!(matches!(*failure(&late).unwrap(), Error::Gltf(GltfError::Unreadable { .. })));
    assert!(matches!(*failure(&malformed).unwrap(), Error::Gltf(GltfError::Refused { .. })));
    assert!(failure(&outside).unwrap().to_string().contains("confined"));
    assert!(matches!(*failure(&no_image).unwrap(), Error::Asset(AssetError::Unreadable { .. })));

    game.reload(&late, |game| {
        fs::create_dir_all(game.path("later/on")).unwrap();
        fs::write(game.path("later/on/empty.gltf"), r#"{"asset": {"version": "2.0"}}"#).unwrap();
    });
    assert!(matches!(late.state(), LoadState::Ready));
}

#[test]
fn saved_textures_and_buffers_show_in_the_picture_and_change_only_their_own_handles() {
    let mut game = Game::new();
    let (sign, root) = game.spawn_sign();
    let paint = game.loader.load_texture(game.path("maps/paint.png"));
    game.loader.wait(&mut game.world);
    let (mesh, texture) =
        (game.world.get::<MeshInstance>(game.node(root, "board")).unwrap().0.clone(), paint.get().unwrap());
    let mut rig = Rig::new(Tracer::Compute, Mode::Reflect, [8, 8]).with(|settings| settings.aov = Aov::Albedo);
    assert_near(mean(&rig.frame(&mut game.world)), Vec3::X / 4.0, 1e-3, "at first");

    let first_mesh = mesh.get();
    game.reload(&sign, |game| game.save_paint(Vec3::Y));
    assert_near(mean(&rig.frame(&mut game.world)), Vec3::Y / 4.0, 1e-3, "repainted");
    assert!(Arc::ptr_eq(&mesh.get(), &first_mesh));
    game.run_until(|| texture.get().rgba8() == [0, 255, 0, 255]);

    game.reload(&sign, |game| game.save_square(0.5));
    assert_near(mean(&rig.frame(&mut game.world)), Vec3::Y / 16.0, 1e-3, "shrunk");
    assert_eq!(mesh.get().bounds().max.x, 0.5);
}

#[test]
fn two_saves_by_renaming_are_two_reloads_and_truncating_then_writing_is_one() {
    let mut game = Game::new();
    let (sign, _) = game.spawn_sign();
    for version in [2, 3] {
        game.reload(&sign, |game| game.save_by_renaming(SIGN));
        game.settle();
        assert_eq!(sign.version(), version);
    }
    game.reload(&sign, |game| {
        fs::File::create(game.path("sign.gltf")).unwrap();
        fs::write(game.path("sign.gltf"), SIGN).unwrap();
    });
    fs::read(game.path("sign.gltf")).unwrap();
    fs::write(game.path("notes.txt"), "not the model's").unwrap();
    game.settle();
    assert_eq!(sign.version(), 4);
}

#[test]
fn a_broken_save_keeps_the_last_good_content_until_it_is_fixed() {
    let mut game = Game::new();
    let (sign, root) = game.spawn_sign();
    let material = game.world.get::<Materials>(game.node(root, "board")).unwrap().0[0].clone();
    for name in ["sign.gltf", "sign.bin", "maps/paint.png"] {
        let (good, version) = (fs::read(game.path(name)).unwrap(), sign.version());
        fs::write(game.path(name), &good[..good.len() / 2]).unwrap();
        game.run_until(|| failure(&sign).is_some());
        assert!(failure(&sign).unwrap().to_string().contains(name), "{:?}", sign.state());
        assert_eq!((sign.version(), material.get().textures.len()), (version, 1));
        game.reload(&sign, |game| fs::write(game.path(name), good).unwrap());
        assert!(matches!(sign.state(), LoadState::Ready));
    }
    fs::remove_dir_all(game.path("maps")).unwrap();
    game.run_until(|| failure(&sign).is_some());
    game.reload(&sign, |game| game.save_paint(Vec3::Y));
    game.settle();
    game.reload(&sign, |game| game.save_paint(Vec3::Z));
    assert_eq!(material.get().textures[&TextureSlot::BaseColor].texture.get().rgba8(), [0, 0, 255, 255]);
}

#[test]
fn a_reload_keeps_entities_attachments_edits_and_the_playing_clip() {
    let mut game = Game::new();
    let (sign, root) = game.spawn_sign();
    let (arm, board) = (game.node(root, "arm"), game.node(root, "board"));
    let lamp = game.world.spawn((Light::point(1.0), ChildOf(board))).id();
    game.world.entity_mut(board).insert(Transform::from_xyz(0.0, 0.0, 7.0));
    game.world.get_mut::<AnimationPlayer>(root).unwrap().play("slide").unwrap();
    advance_animations(&mut game.world, 1.0);

    let edited = SIGN.replace("[0, 0, 0]", "[0, 9, 0]").replace(r#""roughnessFactor": 1"#, r#""roughnessFactor": 0.5"#);
    game.reload(&sign, |game| game.save_by_renaming(&edited));
    assert_eq!(game.world.get::<ModelNodes>(root).unwrap().entities(), [arm, board]);
    assert_eq!(game.world.get::<Materials>(board).unwrap().0[0].get().roughness, 0.5);
    assert_eq!((game.place(arm), game.place(board)), (Vec3::X, Vec3::Z * 7.0));
    game.world.get_mut::<AnimationPlayer>(root).unwrap().stop();
    advance_animations(&mut game.world, 0.0);
    assert_eq!(game.place(arm), Vec3::Y * 9.0, "the new rest pose");

    // The arm goes, and the board stays under a new parent.
    game.reload(&sign, |game| game.save_by_renaming(&SIGN.replace("arm", "post")));
    assert!(game.world.get_entity(arm).is_err());
    assert_eq!(game.world.get(board), Some(&ChildOf(game.node(root, "post"))));
    assert_eq!(game.world.get(lamp), Some(&ChildOf(board)));

    // The board goes too, and the game's lamp outlives it.
    game.reload(&sign, |game| game.save_by_renaming(&SIGN.replace("board", "plank")));
    assert_eq!(game.world.get(lamp), Some(&ChildOf(root)));
    let mut names: Vec<&str> = game.world.query::<&Name>().iter(&game.world).map(Name::as_str).collect();
    names.sort_unstable();
    assert_eq!(names, ["arm", "plank"]);
}

#[test]
fn a_node_that_the_game_despawned_stays_away() {
    let mut game = Game::new();
    let (sign, root) = game.spawn_sign();
    game.world.despawn(game.node(root, "arm"));
    game.reload(&sign, |game| game.save_by_renaming(&SIGN.replace("board", "plank")));
    assert_eq!(game.world.query::<&MeshInstance>().iter(&game.world).count(), 0);
}

#[test]
fn the_loader_reads_nothing_outside_until_it_is_allowed() {
    let mut game = Game::new();
    fs::create_dir(game.path("download")).unwrap();
    fs::copy(game.path("sign.bin"), game.path("download/sign.bin")).unwrap();
    fs::write(game.path("download/sign.gltf"), SIGN.replace("maps/", "../maps/")).unwrap();
    let confined = game.loader.load_gltf(game.path("download/sign.gltf"));
    let options = GltfOptions::default().allowing(game.path("maps"));
    let allowed = game.loader.load_gltf_with(game.path("download/sign.gltf"), &options);
    game.loader.wait(&mut game.world);
    let [confined, allowed] = [confined, allowed].map(|asset| asset.get().unwrap().get());
    assert_eq!([&confined, &allowed].map(|model| model.materials()[0].get().textures.len()), [0, 1]);
    assert!(confined.warnings[0].contains("outside"));
}

#[test]
fn a_missing_file_loads_once_it_appears_under_confinement_too() {
    let mut game = Game::new();
    let late = game.loader.load_gltf_with(game.path("late.gltf"), &GltfOptions::confined_to(game.path("")));
    game.loader.wait(&mut game.world);
    game.reload(&late, |game| fs::write(game.path("late.gltf"), SIGN.replace("paint", "late")).unwrap());
    game.reload(&late, |game| _ = fs::copy(game.path("maps/paint.png"), game.path("maps/late.png")).unwrap());
    game.settle();
    assert_eq!(late.get().unwrap().get().warnings, [""; 0]);
}

#[test]
fn an_animated_material_and_extras_follow_a_reload() {
    let pointer =
        r#"{"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": "/materials/0/emissiveFactor"}}}"#;
    let glowing = SIGN.replace(r#"{"node": 0, "path": "translation"}"#, pointer);
    let mut game = Game::new();
    fs::write(game.path("sign.gltf"), &glowing).unwrap();
    let (sign, root) = game.spawn_sign();
    game.settle();
    game.world.get_mut::<AnimationPlayer>(root).unwrap().play("slide").unwrap();
    advance_animations(&mut game.world, 1.0);

    let edited = glowing
        .replace(r#""roughnessFactor": 1"#, r#""roughnessFactor": 0.5"#)
        .replace(r#""name": "board""#, r#""name": "board", "extras": {"price": 3}"#);
    game.reload(&sign, |game| game.save_by_renaming(&edited));
    let board = game.node(root, "board");
    let material = game.world.get::<Materials>(board).unwrap().0[0].get();
    assert_eq!((material.emission, material.roughness), (Vec3::X, 0.5));
    assert_eq!(game.world.get::<sunlit::Extras>(board).unwrap().get("price"), Some(3));
}
