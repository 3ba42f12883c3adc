//! A game's materials, compiled ahead of time.

use std::f32::consts::PI;
use std::fs;

use sunlit::prelude::*;
use sunlit::{Error, PackError};
use sunlit_shader_compiler::{Sources, write_pack};
use sunlit_tests::*;

/// Two materials with the same helper names, one of them saved as Windows editors do.
const FILES: [(&str, &str); 2] = [
    (
        "half \"open\".glsl",
        "\u{feff}// café\r\nconst float PI = 0.0;\r\nfloat hash(float x) { return x; }\r\n\
         float cutout(MaterialHit hit) { float frame = hash(hit.object_position.x); return float(frame < PI); }\r\n\
         void material(MaterialHit hit, inout Surface surface) { surface.emission = hit.params[1].rgb * hit.time; }",
    ),
    (
        "textured.glsl",
        "#define PI 2.0\nvec3 hash(vec3 x) { return PI * x; }\nvoid material(MaterialHit hit, inout Surface surface) {\n\
         surface.emission = hash(data_texture(hit, 1, hit.uv).rgb) * color_texture(hit, 0, hit.uv).rgb; }",
    ),
];

fn pack() -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in FILES {
        // Windows has no quotes in names.
        fs::write(folder.path().join(name.replace('"', if cfg!(windows) { "" } else { "\"" })), text).unwrap();
    }
    let file = folder.path().join("materials.pack");
    write_pack(&Sources::new(None, Some(folder.path().to_owned())), &file).unwrap();
    fs::read(file).unwrap()
}

#[test]
fn a_games_materials_and_cutouts_show_everywhere_and_a_stale_pack_is_named() {
    let name = if cfg!(windows) { "half open" } else { "half \"open\"" };
    let black = Material::diffuse([0.0; 3]);
    let front = black.clone().with_custom(CustomMaterial::new(name, [Vec4::ZERO, Vec4::X, Vec4::ZERO, Vec4::ZERO]));
    let data = Texture::from_fn(1, 1, |_, _| [0, 51, 0, 255]).unwrap();
    let back = black
        .with_custom(CustomMaterial::new("textured", [Vec4::ZERO; 4]))
        .with_texture(TextureSlot::CustomData(1), data);
    let mut world = stage(Camera::orthographic(1.0), Vec3::Z, Vec3::ZERO);
    spawn(&mut world, Geometry::quad(4.0, 4.0), front, Transform::IDENTITY);
    spawn(&mut world, Geometry::quad(4.0, 4.0), back, Transform::from_xyz(0.0, 0.0, -1.0));

    let mut pack = pack();
    let cases = tracers()
        .into_iter()
        .map(|tracer| (tracer, Mode::Path))
        .chain([Mode::Reflect, Mode::Raster].map(|mode| (Tracer::Compute, mode)));
    for (tracer, mode) in cases {
        let mut rig = Rig::new(tracer, mode, [2, 1]).with(|settings| settings.time = 3.0);
        rig.renderer.load_materials(&pack).unwrap();
        let picture = rig.render(&mut world, 2);
        assert_near(pixel(&picture, 0, 0), [3.0, 0.0, 0.0], 1e-4, (tracer, mode));
        assert_near(pixel(&picture, 1, 0), [0.0, 0.4, 0.0], 1e-3, (tracer, mode));
    }
    pack[8] ^= 1;
    assert!(matches!(Renderer::new(gpu()).unwrap().load_materials(&pack), Err(Error::Pack(PackError::Stale))));
}

#[test]
fn a_custom_material_shows_in_mirrors_and_in_bounce_light() {
    let red = Material::diffuse([1.0; 3]).with_custom(CustomMaterial::solid(Vec3::X));
    for (surface, modes) in [(Material::metal([1.0; 3], 0.0), &MODES[..2]), (Material::diffuse([1.0; 3]), &MODES[..1])]
    {
        // The camera sees only the floor, and only the ceiling is lit.
        let mut world = stage(Camera::orthographic(0.1), [0.0, 0.5, 0.0], Vec3::ZERO);
        spawn(&mut world, Geometry::plane(9.0, 9.0), surface, Transform::IDENTITY);
        spawn(&mut world, Geometry::plane(9.0, 9.0), red.clone(), Transform::from_xyz(0.0, 1.0, 0.0));
        world.spawn((Light::spot(1.0, 0.5, 0.6), Transform::from_xyz(0.0, 0.6, 0.0).looking_to(Vec3::Y, Vec3::X)));
        for &mode in modes {
            let seen = mean(&Rig::new(tracers()[0], mode, [8, 8]).render(&mut world, 16));
            assert!(seen.x > 0.01 && seen.y == 0.0, "{mode}: {seen}");
        }
    }
}

#[test]
fn a_custom_materials_emission_lights_the_scene_in_every_mode() {
    let glow = CustomMaterial::new("textured", [Vec4::ZERO; 4]);
    let mut world = floor();
    let facing_down = Transform::from_xyz(0.0, 2.0, 0.0).with_rotation(Quat::from_rotation_x(PI));
    spawn(&mut world, Geometry::plane(0.1, 0.1), Material::diffuse([0.0; 3]).with_custom(glow), facing_down);
    let pack = pack();
    for mode in MODES {
        let mut rig = Rig::new(Tracer::Compute, mode, [8, 8]);
        rig.renderer.load_materials(&pack).unwrap();
        assert_near(mean(&rig.render(&mut world, 4)), [2.0 * 0.01 / (4.0 * PI); 3], 0.01, mode);
    }
}

#[test]
fn a_vertex_function_keeps_to_its_reach_turns_the_normals_and_effects_read_normals_and_entities() {
    let folder = tempfile::tempdir().unwrap();
    let ramp = "void vertex(inout MaterialVertex at) {\n\
                at.position.z += at.params[0].x * at.position.x * data_texture(at, 0, at.uv).r + at.params[0].y; }";
    let surfaces = "vec3 effect(EffectPixel at) {\n\
                    return vec3(abs(normal_at(at.pixel).x), entity_at(at.pixel) == uint(at.params[0].x), entity_at(at.pixel) == ~0u); }";
    for (name, text) in [("ramp.glsl", ramp), ("surfaces.glsl", surfaces)] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let file = folder.path().join("materials.pack");
    write_pack(&Sources::new(None, Some(folder.path().to_owned())), &file).unwrap();

    for tracer in tracers() {
        let mut rig = Rig::new(tracer, Mode::Path, [3, 3]).with(|settings| settings.aov = sunlit::Aov::Position);
        rig.renderer.load_materials(&fs::read(&file).unwrap()).unwrap();
        let mut world = stage(Camera::orthographic(3.0), 5.0 * Vec3::Z, Vec3::ZERO);
        let moved = |slope: f32, lift: f32| {
            let custom = CustomMaterial::new("ramp", [Vec4::new(slope, lift, 0.0, 0.0); 4]).with_reach(2.0);
            Material::default()
                .with_custom(custom)
                .with_texture(TextureSlot::CustomData(0), Texture::from_fn(1, 1, |_, _| [51; 4]).unwrap())
        };
        let material = Handle::new(moved(5.0, 0.5));
        let entity = spawn(&mut world, Geometry::quad(1.2, 1.2), material.clone(), Transform::IDENTITY);
        rig.view.post_effects = vec![sunlit::PostEffect::new("surfaces", [Vec4::splat(entity.index_u32() as f32); 4])];
        let picture = rig.render(&mut world, 64);
        assert_near(pixel(&picture, 1, 1), 0.5 * Vec3::Z, 0.02, tracer);
        // In sRGB, √½ is 219.
        assert_eq!([picture.srgb()[4], picture.srgb()[0]], [[219, 255, 0, 255], [0, 0, 255, 255]], "{tracer}");
        for (lift, wanted) in [(100.0, 2.0), (f32::NAN, 0.0)] {
            material.set(moved(0.0, lift));
            assert!((pixel(&rig.render(&mut world, 4), 1, 1).z - wanted).abs() < 1e-4, "{tracer}, {lift}");
        }
    }
}
