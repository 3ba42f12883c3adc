//! Meshes, materials and what Bevy draws along with them.

use bevy::asset::{RenderAssetUsages, uuid_handle};
use bevy::camera::visibility::VisibilityRange;
use bevy::mesh::VertexAttributeValues;
use bevy::mesh::morph::{MeshMorphWeights, MorphAttributes};
use bevy::mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy::prelude::*;
use bevy::render::render_resource::{AsBindGroup, Extent3d, TextureDimension, TextureFormat};
use bevy::shader::ShaderRef;
use sunlit_bevy::prelude::*;

use crate::rig::*;

/// Bevy has not been asked to, so whatever shows of it is Sunlit's.
fn assert_sunlit_draws(game: &mut Game, entity: Entity) {
    let visible = game.app.world().get::<bevy::camera::visibility::VisibleEntities>(game.camera).unwrap();
    assert!(!visible.get(std::any::TypeId::of::<Mesh3d>()).contains(&entity));
}

#[test]
fn ui_and_gizmos_lie_over_the_picture_and_the_background_under_it() {
    let mut game = Game::new();
    game.world().insert_resource(ClearColor(Color::linear_rgb(0.0, 0.0, 0.4)));
    let square = game.spawn(Rectangle::from_length(2.0), glowing([0.6, 0.0, 0.0]), [0.0; 3]);
    let veil = StandardMaterial {
        alpha_mode: AlphaMode::Blend,
        base_color: Color::BLACK.with_alpha(0.75),
        ..matte(Vec3::ZERO)
    };
    game.spawn(Rectangle::from_length(0.8), veil, [1.5, -1.5, 0.0]);
    game.world().spawn((Node { width: px(6), height: px(6), ..default() }, BackgroundColor(Color::WHITE)));
    game.world().resource_mut::<GizmoConfigStore>().config_mut::<DefaultGizmoConfigGroup>().0.line.width = 4.0;
    game.app.add_systems(Update, |mut gizmos: Gizmos| {
        gizmos.line(Vec3::new(-3.0, 0.5, 0.1), Vec3::new(3.0, 0.5, 0.1), LinearRgba::GREEN);
        gizmos.line(Vec3::new(-3.0, -0.5, -0.1), Vec3::new(3.0, -0.5, -0.1), LinearRgba::GREEN);
    });

    let picture = game.picture();
    assert_sunlit_draws(&mut game, square);
    for (x, y, wanted, what) in [
        (0.0, 0.0, [0.6, 0.0, 0.0], "the mesh"),
        (0.75, 0.75, [0.0, 0.0, 0.4], "the clear colour"),
        (0.75, -0.75, [0.0, 0.0, 0.1], "the same through a blended mesh"),
        (-0.9, 0.9, [1.0; 3], "UI"),
        (0.0, 0.25, [0.0, 1.0, 0.0], "a gizmo in front"),
        (0.0, -0.25, [0.6, 0.0, 0.0], "a gizmo behind"),
        (0.75, -0.25, [0.0, 1.0, 0.0], "the same beside the mesh"),
    ] {
        assert_near(picture.at(x, y), wanted, 0.04, what);
    }
}

#[test]
fn edits_to_assets_and_entities_show() {
    let mut game = Game::new();
    let texel = |color: [u8; 4]| {
        Image::new_fill(
            Extent3d::default(),
            TextureDimension::D2,
            &color,
            TextureFormat::Rgba8Unorm,
            RenderAssetUsages::RENDER_WORLD,
        )
    };
    let image = game.world().add_asset(texel([255, 51, 0, 255]));
    let mut only_rendered = Mesh::from(Rectangle::from_length(1.0));
    only_rendered.asset_usage = RenderAssetUsages::RENDER_WORLD;
    let mesh = game.world().add_asset::<Mesh>(only_rendered);
    // Bevy has taken the data of both by the time that they are used.
    game.picture();
    let material = StandardMaterial { base_color_texture: Some(image.clone()), ..matte(Vec3::ONE) };
    let material = game.world().add_asset::<StandardMaterial>(material);
    game.world().spawn(sun());
    let parent = game.world().spawn((Transform::IDENTITY, Visibility::default())).id();
    let square = game.world().spawn((Mesh3d(mesh.clone()), MeshMaterial3d(material.clone()), ChildOf(parent))).id();
    let check = |game: &mut Game, middle: [f32; 3], right: [f32; 3], what: &str| {
        let picture = game.picture();
        assert_near(picture.at(0.0, 0.0), middle, 0.04, what);
        assert_near(picture.at(0.6, 0.0), right, 0.04, what);
        assert_sunlit_draws(game, square);
    };
    let (black, blue) = ([0.0; 3], [0.0, 0.0, 0.25]);
    check(&mut game, [0.5, 0.1, 0.0], black, "at first");

    game.world().resource_mut::<Assets<Image>>().insert(&image, texel([0, 255, 255, 255])).unwrap();
    check(&mut game, [0.0, 0.5, 0.5], black, "a new image");
    game.world().resource_mut::<Assets<StandardMaterial>>().get_mut(&material).unwrap().base_color =
        Color::linear_rgb(1.0, 0.0, 0.5);
    check(&mut game, blue, black, "an edited material");
    game.world().resource_mut::<Assets<Mesh>>().insert(&mesh, Rectangle::new(3.0, 1.0).into()).unwrap();
    check(&mut game, blue, blue, "a new mesh");
    game.world().resource_mut::<Assets<Mesh>>().get_mut(&mesh).unwrap().translate_by(2.0 * Vec3::X);
    check(&mut game, black, blue, "an edited mesh");
    game.world().entity_mut(parent).insert(Transform::from_xyz(-3.0, 0.0, 0.0));
    check(&mut game, blue, black, "a moved parent");
    game.world().entity_mut(parent).insert(Visibility::Hidden);
    check(&mut game, black, black, "a hidden parent");
    game.world().entity_mut(square).insert(Visibility::Visible);
    check(&mut game, blue, black, "a child that stays visible");
    game.world().entity_mut(square).insert(VisibilityRange::abrupt(0.0, 2.0));
    check(&mut game, black, black, "out of its range");
    game.world().entity_mut(square).remove::<VisibilityRange>();
    check(&mut game, blue, black, "without a range");
    game.world().entity_mut(square).remove::<Mesh3d>();
    assert_eq!(game.picture().mean(), Vec3::ZERO);
}

#[test]
fn a_skinned_and_morphed_mesh_is_in_its_pose() {
    let mut game = Game::new();
    let mut mesh = Mesh::from(Rectangle::from_length(1.0));
    mesh.insert_attribute(Mesh::ATTRIBUTE_JOINT_INDEX, VertexAttributeValues::Uint16x4(vec![[1, 0, 0, 0]; 4]));
    mesh.insert_attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT, vec![Vec4::X; 4]);
    mesh.set_morph_targets(vec![MorphAttributes::new(2.0 * Vec3::Y, Vec3::ZERO, Vec3::ZERO); 4]);
    let figure = game.spawn(mesh, glowing([0.0, 0.7, 0.0]), [0.0; 3]);
    let joints = [0.0, 0.2].map(|x| game.world().spawn(Transform::from_xyz(x, 0.0, 0.0)).id());
    let binds = SkinnedMeshInverseBindposes::from(vec![Mat4::IDENTITY, Mat4::from_translation(Vec3::NEG_X)]);
    let skin = SkinnedMesh { inverse_bindposes: game.world().add_asset(binds), joints: joints.into() };
    let owner = game.world().spawn(MorphWeights::new(vec![0.0], None).unwrap()).id();
    game.world().entity_mut(figure).insert((skin, MeshMorphWeights::Reference(owner)));
    assert_near(game.picture().at(-0.4, 0.0), [0.0, 0.7, 0.0], 0.04, "the first pose");

    game.world().get_mut::<Transform>(joints[1]).unwrap().translation.x = 2.0;
    game.world().get_mut::<MorphWeights>(owner).unwrap().weights_mut()[0] = 0.5;
    let moved = game.picture();
    assert_sunlit_draws(&mut game, figure);
    assert_near(moved.at(0.5, 0.5), [0.0, 0.7, 0.0], 0.04, "the second pose");
    assert_near(moved.mean() * 16.0, game.both_pictures()[0].mean() * 16.0, 0.05, "nothing is left of the first");
}

#[derive(Asset, TypePath, AsBindGroup, Clone)]
struct Hologram {}

const HOLOGRAM: Handle<Shader> = uuid_handle!("5e1ab0c4-7d39-4b6e-9a51-0c3f6d2e8b17");

impl Material for Hologram {
    fn fragment_shader() -> ShaderRef {
        HOLOGRAM.into()
    }
}

#[test]
fn bevy_draws_a_custom_material_against_sunlits_depth_with_one_warning() {
    // The plugin comes first here.
    let mut game = Game::with(|app| app.add_plugins((SunlitPlugin, headless(), MaterialPlugin::<Hologram>::default())));
    let source = "@fragment fn fragment() -> @location(0) vec4<f32> { return vec4(0.0, 1.0, 1.0, 1.0); }";
    game.world()
        .resource_mut::<Assets<Shader>>()
        .insert(&HOLOGRAM, Shader::from_wgsl(source, "hologram.wgsl"))
        .unwrap();
    game.world().spawn(sun());
    let wall = game.spawn(Rectangle::new(9.0, 2.0), matte(Vec3::ONE), [0.0; 3]);
    let hologram = MeshMaterial3d::<Hologram>(game.world().add_asset(Hologram {}));
    let strip = Mesh3d(game.world().add_asset(Rectangle::new(0.6, 9.0)));
    for place in [[0.0, 0.0, 1.0], [1.4, 0.0, -0.1]] {
        game.world().spawn((strip.clone(), hologram.clone(), Transform::from_translation(place.into())));
    }
    let multiplies = StandardMaterial { alpha_mode: AlphaMode::Multiply, unlit: true, ..matte([1.0, 0.0, 0.0]) };
    game.spawn(Rectangle::from_length(0.5), multiplies, [-1.7, 0.0, 0.01]);
    // As a game does that keeps the time in a material.
    game.world().resource_mut::<Schedules>().add_systems(Update, move |mut materials: ResMut<Assets<Hologram>>| {
        *materials.get_mut(&hologram.0).unwrap() = Hologram {};
    });

    let picture = game.picture();
    assert_sunlit_draws(&mut game, wall);
    assert_near(picture.at(0.0, 0.0), [0.0, 1.0, 1.0], 0.02, "in front");
    assert_near(picture.at(0.7, 0.0), [0.5; 3], 0.04, "behind");
    assert_near(picture.at(0.7, 0.8), [0.0, 1.0, 1.0], 0.02, "beside");
    assert_near(picture.at(-0.5, 0.0), [0.0; 3], 0.1, "its shadow");
    assert_near(picture.at(-0.85, 0.0), [0.5, 0.0, 0.0], 0.04, "a blend mode that Sunlit lacks");
    assert_eq!((warnings_with("Hologram"), warnings_with("AlphaMode::Multiply")), (1, 1));
}
