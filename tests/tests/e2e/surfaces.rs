//! Textures, normals, sidedness and alpha.

use sunlit::glam::Affine2;
use sunlit::prelude::*;
use sunlit::{Aov, TextureBinding};
use sunlit_tests::*;

fn facing_camera(height: f32) -> World {
    stage(Camera::orthographic(height), Vec3::Z, Vec3::ZERO)
}

fn aov(tracer: Tracer, mode: Mode, size: u32, aov: Aov) -> Rig {
    Rig::new(tracer, mode, [size; 2]).with(|settings| settings.aov = aov)
}

fn flat(texel: [u8; 4]) -> Handle<Texture> {
    Handle::new(Texture::from_fn(1, 1, |_, _| texel).unwrap())
}

#[test]
fn sixteen_thousand_textures_each_show_in_their_own_pixel() {
    const SIDE: u32 = 128;
    let (mut world, quad) = (facing_camera(SIDE as f32), MeshInstance::new(Geometry::quad(1.0, 1.0).unwrap()));
    let texel = |x: u32, y: u32| [2 * x as u8, 2 * y as u8, (x ^ y) as u8, 255];
    for (x, y) in (0..SIDE * SIDE).map(|index| (index % SIDE, index / SIDE)) {
        let material = Material::default().with_texture(TextureSlot::BaseColor, flat(texel(x, y)));
        world.spawn((
            quad.clone(),
            Materials::new(material),
            Transform::from_xyz(x as f32 - 63.5, 63.5 - y as f32, 0.0),
        ));
    }
    let mut rig = aov(Tracer::Compute, Mode::Reflect, SIDE, Aov::Albedo);
    for mode in [Mode::Reflect, Mode::Raster] {
        rig.view.settings.mode = mode;
        for (index, shown) in (0..).zip(rig.render(&mut world, 1).srgb()) {
            let wanted = texel(index % SIDE, index / SIDE);
            assert!(
                shown.iter().zip(wanted).all(|(shown, wanted)| shown.abs_diff(wanted) <= 1),
                "{mode}: {shown:?} for {wanted:?}"
            );
        }
    }
}

#[test]
fn one_image_is_srgb_as_colour_and_linear_as_a_normal_map_on_any_instance() {
    let image = flat([204, 153, 230, 255]);
    let material = Material::default()
        .with_texture(TextureSlot::BaseColor, image.clone())
        .with_texture(TextureSlot::Normal, image);
    let tilt = (Vec3::new(204.0, 153.0, 230.0) / 127.5 - 1.0).normalize();
    let quad = Geometry::quad(4.0, 4.0).unwrap();
    for mode in [Mode::Path, Mode::Raster] {
        let mut rig = aov(Tracer::Compute, mode, 2, Aov::Albedo);
        for geometry in [quad.clone(), quad.clone().with_generated_tangents(0)] {
            for scale in [Vec3::ONE, Vec3::new(-1.0, 1.0, 1.0), Vec3::new(1.0, -2.0, 1.0)] {
                let mut world = facing_camera(1.0);
                spawn(&mut world, Ok(geometry.clone()), material.clone(), Transform::from_scale(scale));
                for (aov, wanted) in
                    [(Aov::Albedo, Vec3::new(0.6038, 0.3185, 0.7913)), (Aov::Normal, tilt * scale.signum())]
                {
                    rig.view.settings.aov = aov;
                    assert_near(mean(&rig.render(&mut world, 1)), wanted, 0.01, (mode, aov, scale));
                }
            }
        }
    }
}

#[test]
fn a_distant_checkerboard_is_grey_in_linear_light_from_one_sample() {
    let checker = Texture::from_fn(64, 64, |x, y| if (x + y) % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] }).unwrap();
    let tiled = TextureBinding::from(checker).with_transform(Affine2::from_scale(Vec2::splat(3.3)));
    let mut world = stage(Camera::perspective(0.2), [0.0, 0.0, 4.0], Vec3::ZERO);
    spawn(
        &mut world,
        Geometry::quad(1.0, 1.0),
        Material::default().with_texture(TextureSlot::BaseColor, tiled),
        Transform::IDENTITY,
    );
    let picture = aov(Tracer::Compute, Mode::Path, 8, Aov::Albedo).render(&mut world, 1);
    picture.radiance().iter().for_each(|&pixel| assert_near(pixel, [0.5; 3], 0.03, "mip level"));
}

#[test]
fn the_camera_skips_a_back_face_even_where_a_front_face_coincides() {
    let turned = Transform::from_scale(Vec3::new(-1.0, 1.0, -1.0));
    let mut world = facing_camera(1.0);
    spawn(
        &mut world,
        Geometry::quad(4.0, 4.0),
        Material::diffuse([1.0, 0.0, 0.0]),
        turned.with_translation(Vec3::Z * 0.5),
    );
    spawn(&mut world, Geometry::quad(4.0, 4.0), Material::diffuse([1.0, 0.0, 0.0]), turned);
    spawn(&mut world, Geometry::quad(4.0, 4.0), Material::diffuse([0.0, 1.0, 0.0]), Transform::IDENTITY);
    for (tracer, mode) in
        tracers().into_iter().map(|tracer| (tracer, Mode::Path)).chain([(Tracer::Compute, Mode::Raster)])
    {
        assert_eq!(mean(&aov(tracer, mode, 4, Aov::Albedo).render(&mut world, 2)), Vec3::Y, "{mode} on {tracer}");
    }
}

#[test]
fn a_material_that_turns_masked_opens_for_camera_shadow_and_bounce_rays() {
    for tracer in tracers() {
        let (lid, solid) = (
            Handle::new(Material::diffuse([0.0; 3]).with(|lid| lid.alpha = 0.2)),
            Handle::new(Material::diffuse([0.0; 3])),
        );
        let mut world = facing_camera(0.1);
        world.insert_resource(Environment::Constant(Vec3::X));
        world.spawn(Light::directional(std::f32::consts::PI).with_color(Vec3::Y));
        spawn(&mut world, Geometry::quad(9.0, 9.0), Material::diffuse([1.0; 3]), Transform::IDENTITY);
        // The second geometry stays opaque, so the instance cannot be flagged as a whole.
        let mesh = Mesh::new([Geometry::quad(900.0, 900.0).unwrap(), Geometry::quad(0.0, 0.0).unwrap()]);
        world.spawn((MeshInstance::new(mesh), Materials(vec![lid.clone(), solid]), Transform::from_xyz(0.0, 0.0, 0.5)));
        let mut rig = Rig::new(tracer, Mode::Path, [8, 8]);
        assert_eq!(mean(&rig.render(&mut world, 4)), Vec3::ZERO, "{tracer}");
        lid.edit(|lid| lid.alpha_mode = AlphaMode::Mask(0.5));
        assert_near(mean(&rig.render(&mut world, 128)), [1.0, 1.0, 0.0], 0.02, tracer);
    }
}

#[test]
fn blended_layers_composite_and_unlit_ones_keep_their_colour() {
    let unlit = |color: Vec3, alpha| {
        Material::diffuse(color)
            .with(|layer| (layer.unlit, layer.alpha, layer.alpha_mode) = (true, alpha, AlphaMode::Blend))
    };
    let mut world = facing_camera(1.0);
    world.insert_resource(Environment::Constant(Vec3::Z));
    spawn(&mut world, Geometry::quad(4.0, 4.0), unlit(Vec3::X, 0.25), Transform::from_xyz(0.0, 0.0, 0.5));
    spawn(&mut world, Geometry::quad(4.0, 4.0), unlit(Vec3::Y, 0.5), Transform::IDENTITY);
    for (mode, samples, share) in [(Mode::Path, 256, 0.03), (Mode::Reflect, 1, 1e-5), (Mode::Raster, 1, 1e-5)] {
        assert_near(
            mean(&Rig::new(Tracer::Compute, mode, [8, 8]).render(&mut world, samples)),
            [0.25, 0.375, 0.375],
            share,
            mode,
        );
    }
}

#[test]
fn each_geometry_of_one_mesh_runs_its_own_built_in_material() {
    let column = |x: f32| {
        Geometry::quad(2.0, 2.0).unwrap().transformed(sunlit::glam::Affine3A::from_translation(Vec3::X * x)).unwrap()
    };
    let customs = [
        CustomMaterial::checker(Vec3::X, Vec3::Y, 1.0),
        CustomMaterial::stripes(Vec3::Z, Vec3::ONE, Vec3::X),
        CustomMaterial::solid([0.5; 3]),
    ];
    let mut world = facing_camera(2.0);
    let materials = customs.map(|custom| Handle::new(Material::default().with_custom(custom)));
    world.spawn((MeshInstance::new(Mesh::new([-2.0, 0.0, 2.0].map(column))), Materials(materials.to_vec())));
    let (grey, white) = (Vec3::splat(0.5), Vec3::ONE);
    let wanted = [Vec3::X, Vec3::Y, white, Vec3::Z, grey, grey, Vec3::Y, Vec3::X, white, Vec3::Z, grey, grey];
    for tracer in tracers() {
        let picture =
            Rig::new(tracer, Mode::Reflect, [6, 2]).with(|settings| settings.aov = Aov::Albedo).render(&mut world, 1);
        assert_eq!(picture.radiance(), wanted, "{tracer}");
    }
}
