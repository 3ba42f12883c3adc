//! Decals, and the textures that lights project.

use std::f32::consts::{FRAC_1_SQRT_2, PI, SQRT_2};

use sunlit::prelude::*;
use sunlit::{Aov, Decal, ProjectedTexture};
use sunlit_tests::*;

use crate::lines_of_sight::*;

/// Red above, and green below.
fn flag() -> Texture {
    Texture::from_fn(64, 64, |_, y| if y < 32 { [255, 0, 0, 255] } else { [0, 255, 0, 255] }).unwrap()
}

#[test]
fn decals_paint_glow_and_tilt_a_surface_in_their_order_and_on_their_layers() {
    in_every_case(|rig, world, case| {
        wall(world);
        world.spawn(aimed(Light::directional(PI * SQRT_2), [0.0, 2.0, 2.0]));
        let decal = |material: Material| Decal::new(material, [1.0, 1.0, 0.2]);
        let painted = decal(Material::diffuse(Vec3::ONE).with_texture(TextureSlot::BaseColor, flag()));
        let lowest = world.spawn((painted.with(|decal| decal.order = -1), Transform::from_xyz(0.0, -0.25, 0.0))).id();
        assert_near(seen(rig, world), Vec3::X, 0.03, case);
        world.entity_mut(lowest).insert(Transform::from_xyz(0.0, 0.25, 0.0));
        assert_near(seen(rig, world), Vec3::Y, 0.03, case);

        // More than one round of them, each of which lets half through.
        let veil = |color: Vec3| decal(Material::diffuse(color).with(|veil| veil.alpha = 0.5));
        let topmost = world.spawn(veil(Vec3::Z).with(|decal| decal.order = 1)).id();
        let mut veils: Vec<Entity> = (0..4).map(|_| world.spawn(veil(Vec3::ZERO)).id()).collect();
        veils.extend([topmost, world.spawn(veil(Vec3::X)).id()]);
        world.spawn(
            decal(Material::diffuse(Vec3::ONE)).with(|decal| (decal.order, decal.layers) = (9, Layers::only(3))),
        );
        world.spawn((decal(Material::diffuse(Vec3::ONE)), Transform::from_xyz(0.0, 0.0, 0.11)));
        world.spawn((decal(Material::diffuse(Vec3::ONE)), Transform::default().looking_to(Vec3::Z, Vec3::Y)));
        assert_near(seen(rig, world), [0.25, 1.0 / 64.0, 0.5], 0.015, case);
        veils.into_iter().for_each(|veil| _ = world.despawn(veil));

        // A normal that points at the sun.
        let tilted =
            Material::emissive([0.3, 0.0, 0.0]).with_texture(TextureSlot::Normal, plain_texture([128, 218, 218, 255]));
        world.spawn(decal(tilted).with(|decal| decal.color_opacity = 0.0));
        assert_near(seen(rig, world), [0.3, SQRT_2, 0.0], 0.03, case);
    });
}

#[test]
fn a_smooth_metal_decal_is_a_mirror_and_shows_in_the_albedo() {
    let mut world = telescope(false);
    world.insert_resource(Environment::Constant(Vec3::ONE));
    spawn(&mut world, Geometry::quad(8.0, 8.0), Material::diffuse(Vec3::ZERO), Transform::IDENTITY);
    spawn(
        &mut world,
        Geometry::quad(1.0, 1.0),
        Material::emissive(Vec3::X).with(|lamp| lamp.double_sided = true),
        Transform::from_xyz(0.0, 0.0, 3.1),
    );
    world.spawn(Decal::new(Material::metal([0.5; 3], 0.0), [1.0; 3]));
    let mut rig = Rig::new(Tracer::Compute, Mode::Path, [8, 8]);
    assert_near(seen(&mut rig, &mut world), 0.5 * Vec3::X, 0.01, "");
    rig.view.settings.aov = Aov::Albedo;
    assert_near(seen(&mut rig, &mut world), [0.5; 3], 0.001, "");
}

#[test]
fn a_ray_hit_has_its_uv_and_barycentrics() {
    for tracer in tracers() {
        let (mut world, quad) = (World::new(), Geometry::quad(2.0, 2.0).unwrap());
        spawn(&mut world, Ok(quad.clone()), Material::default(), Transform::IDENTITY);
        let hit = Rig::new(tracer, Mode::Path, [1, 1])
            .cast(&mut world, &[Ray::new(Vec3::new(0.5, 0.8, 1.0), Vec3::NEG_Z)])[0]
            .unwrap();
        assert!(hit.uv.abs_diff_eq(Vec2::new(0.75, 0.1), 1e-5), "{tracer}: {hit:?}");
        let corners = quad.triangles()[hit.triangle as usize].map(|vertex| quad.positions()[vertex as usize]);
        assert_near(
            sunlit::glam::Mat3::from_cols(corners[0], corners[1], corners[2]) * hit.barycentrics,
            [0.5, 0.8, 0.0],
            1e-5,
            tracer,
        );
    }
}

#[test]
fn a_spot_and_a_sun_project_their_textures_upright() {
    in_every_case(|rig, world, case| {
        wall(world);
        let light = world.spawn(ProjectedTexture::new(flag()).with_tile_size(2.0)).id();
        let mut lit_by = |kind: Light, aim: f32| {
            let place = Transform::from_xyz(2.0, 0.0, 2.0).looking_at(aim * Vec3::Y, Vec3::Y);
            world.entity_mut(light).insert((
                kind,
                if kind.range.is_finite() {
                    place
                } else {
                    place.looking_at(Vec3::ZERO, Vec3::Y).with_translation(aim * Vec3::Y)
                },
            ));
            seen(rig, world) * PI
        };
        let spot = Light::spot(8.0, 0.5, 0.6).with_size(0.05).with_range(1e3);
        assert_near(lit_by(spot, -0.5), FRAC_1_SQRT_2 * Vec3::X, 0.03, case);
        assert_near(lit_by(spot, 0.5), FRAC_1_SQRT_2 * Vec3::Y, 0.03, case);
        assert_near(lit_by(Light::directional(1.0).with_size(0.05), -0.5), FRAC_1_SQRT_2 * Vec3::X, 0.03, case);
        assert_near(lit_by(Light::directional(1.0), 4.5), FRAC_1_SQRT_2 * Vec3::Y, 0.03, case);
    });
}
