//! The tricks of art that was made for rasterizers.

use std::f32::consts::PI;

use sunlit::glam::Affine2;
use sunlit::prelude::*;
use sunlit::{Aov, AssetError, TextureBinding};
use sunlit_tests::*;

/// Every tracer in `path`, and every mode on `compute`.
fn tracers_and_modes() -> impl Iterator<Item = (Tracer, Mode)> {
    let modes = [Mode::Realtime, Mode::Reflect, Mode::Raster].map(|mode| (Tracer::Compute, mode));
    tracers().into_iter().map(|tracer| (tracer, Mode::Path)).chain(modes)
}

fn inside_out(geometry: Result<Geometry, AssetError>) -> Result<Geometry, AssetError> {
    let geometry = geometry?;
    Geometry::new(geometry.positions().to_vec(), geometry.triangles().iter().map(|&[a, b, c]| [a, c, b]).collect())
}

fn unlit(color: impl Into<Vec3>) -> Material {
    Material::diffuse(color).with(|material| material.unlit = true)
}

fn blended(material: Material, alpha: f32) -> Material {
    material.with(|material| (material.alpha, material.alpha_mode) = (alpha, AlphaMode::Blend))
}

#[test]
fn an_inverted_hull_is_an_outline_that_shades_nothing_unless_seen_by_says_so() {
    for (tracer, mode) in tracers_and_modes() {
        let mut world = stage(Camera::orthographic(1.6), [0.0, 0.0, 4.0], Vec3::ZERO);
        world.insert_resource(Environment::Constant(Vec3::Z));
        world.spawn(Light::directional(PI).with_color(Vec3::X));
        spawn(&mut world, Geometry::cuboid([1.0; 3]), Material::diffuse(Vec3::X), Transform::IDENTITY);
        let black = Material::diffuse([0.0; 3]);
        let hull = spawn(&mut world, inside_out(Geometry::cuboid([1.1; 3])), black, Transform::IDENTITY);
        let mut rig = Rig::new(tracer, mode, [64, 64]);
        let picture = rig.render(&mut world, 2);
        let middle: Vec3 = (0..256).map(|index| pixel(&picture, 24 + index % 16, 24 + index / 16)).sum();
        assert_near(middle / 256.0, Vec3::X, 0.02, ("the body", tracer, mode));
        assert!(pixel(&picture, 52, 32).z < 0.1 && pixel(&picture, 60, 32).z > 0.9, "no outline in {mode} on {tracer}");

        world.entity_mut(hull).insert(SeenBy::ALL);
        assert_eq!(pixel(&rig.render(&mut world, 2), 32, 32).x, 0.0, "{mode} on {tracer}");
    }
}

#[test]
fn an_unlit_dome_lets_the_sun_in_and_a_one_sided_room_and_an_unlit_crate_do_not() {
    let covers = [
        (inside_out(Geometry::uv_sphere(40.0, 12)), unlit([0.2, 0.4, 0.9]), 0.0, 1.0),
        (inside_out(Geometry::cuboid([6.0; 3])), Material::diffuse([0.0; 3]), 0.0, 0.0),
        (Geometry::cuboid([1.0; 3]), unlit([1.0; 3]), 2.0, 0.0),
    ];
    for (index, (geometry, material, height, passed)) in covers.into_iter().enumerate() {
        let mut world = floor();
        world.spawn((Light::directional(PI), DOWN));
        spawn(&mut world, geometry, material, Transform::from_xyz(0.1, height, 0.2));
        MODES.into_iter().for_each(|mode| assert_near(direct(&mut world, mode), [passed; 3], 0.003, (index, mode)));
    }
}

#[test]
fn marks_lie_on_the_surface_under_them_and_add_up() {
    let mut world = stage(Camera::orthographic(0.5), [0.3, 0.4, 2.0], Vec3::ZERO);
    let slanted = Transform::from_rotation(Quat::from_rotation_y(0.3));
    spawn(&mut world, Geometry::quad(5.0, 5.0), blended(unlit([0.0; 3]), 0.5), slanted);
    spawn(&mut world, Geometry::quad(9.0, 9.0), unlit([1.0; 3]), slanted);
    spawn(&mut world, Geometry::quad(4.0, 3.0), blended(unlit([0.0; 3]), 0.5), slanted);
    for (tracer, mode) in tracers_and_modes() {
        let seen = mean(&Rig::new(tracer, mode, [16, 16]).render(&mut world, 64));
        assert_near(seen, [0.25; 3], 0.08, (tracer, mode));
    }
}

#[test]
fn a_mirror_shows_the_front_of_two_sheets_that_stand_back_to_back() {
    let mut world = stage(Camera::orthographic(0.5), [0.0, 0.0, 1.0], Vec3::ZERO);
    spawn(&mut world, Geometry::quad(9.0, 9.0), Material::metal([1.0; 3], 0.0), Transform::IDENTITY);
    for (turn, color) in [(0.2, Vec3::X), (0.2 + PI, Vec3::Y), (0.2, Vec3::X)] {
        let at = Transform::from_xyz(0.0, 0.0, 3.0).with_rotation(Quat::from_rotation_y(turn));
        spawn(&mut world, Geometry::quad(9.0, 9.0), Material::emissive(color), at);
    }
    for tracer in tracers() {
        assert_near(mean(&Rig::new(tracer, Mode::Path, [8, 8]).render(&mut world, 4)), Vec3::Y, 1e-3, tracer);
    }
}

#[test]
fn a_hundred_layers_of_thin_smoke_cast_the_shadow_of_their_product() {
    let mut world = floor();
    world.spawn((Light::directional(PI), DOWN));
    for layer in 0..100 {
        let at = Transform::from_xyz(0.3, 1.0 + 0.01 * layer as f32, 0.1);
        spawn(&mut world, Geometry::plane(4.0, 4.0), blended(Material::diffuse([0.0; 3]), 0.01), at);
    }
    for mode in MODES {
        // Only `path` takes the layers at random.
        let samples = if mode == Mode::Path { 256 } else { 1 };
        let mut rig = Rig::new(Tracer::Compute, mode, [8, 8]).with(|settings| settings.bounces = 1);
        assert_near(mean(&rig.render(&mut world, samples)), [0.99f32.powi(100); 3], 0.03, mode);
    }
}

#[test]
fn an_unlit_colour_shows_in_rough_metal_and_lights_no_matte_surface() {
    for (material, seen) in [(Material::metal([1.0; 3], 0.4), Vec3::Y), (Material::diffuse([1.0; 3]), Vec3::ZERO)] {
        let mut world = stage(Camera::orthographic(0.1), [0.0, 0.5, 0.0], Vec3::ZERO);
        spawn(&mut world, Geometry::plane(9.0, 9.0), material, Transform::IDENTITY);
        spawn(&mut world, inside_out(Geometry::cuboid([20.0; 3])), unlit(Vec3::Y), Transform::IDENTITY);
        assert_near(mean(&Rig::new(Tracer::Compute, Mode::Path, [8, 8]).render(&mut world, 64)), seen, 0.02, seen);
    }
}

#[test]
fn a_grass_card_with_upward_normals_is_lit_like_the_ground() {
    let mut world = stage(Camera::orthographic(0.2), [0.0, 0.0, 1.0], Vec3::ZERO);
    world.spawn((Light::directional(PI), Transform::IDENTITY.looking_to(Vec3::new(0.0, -0.8, -0.6), Vec3::Y)));
    let card = Geometry::quad(1.0, 1.0).and_then(|card| card.with_normals(vec![Vec3::Y; 4]));
    spawn(&mut world, card, Material::diffuse([1.0; 3]), Transform::IDENTITY);
    MODES.into_iter().for_each(|mode| assert_near(direct(&mut world, mode), [0.8; 3], 0.01, mode));
}

#[test]
fn a_coarse_ball_fades_into_its_shadow_as_its_normals_do() {
    let mut world = stage(Camera::orthographic(1.2), [0.0, 0.0, 4.0], Vec3::ZERO);
    let to_sun = Vec3::new(1.0, 0.2, 0.25).normalize();
    world.spawn((Light::directional(PI), Transform::IDENTITY.looking_to(-to_sun, Vec3::Y)));
    spawn(&mut world, Geometry::uv_sphere(1.0, 10), Material::diffuse([1.0; 3]), Transform::IDENTITY);
    for mode in MODES {
        let mut rig = Rig::new(Tracer::Compute, mode, [24, 24]).with(|settings| settings.bounces = 1);
        let lit = rig.render(&mut world, 4);
        let normals = rig.with(|settings| settings.aov = Aov::Normal).render(&mut world, 4);
        for (lit, normal) in lit.radiance().iter().zip(normals.radiance()) {
            let wanted = normal.dot(to_sun).max(0.0);
            assert!((lit.x - wanted).abs() < 0.05, "{mode}: {lit} where the normal asks for {wanted}");
        }
    }
}

#[test]
fn a_leaf_glows_with_the_light_behind_it() {
    let mut world = stage(Camera::orthographic(0.2), [0.0, 0.0, 1.0], Vec3::ZERO);
    world.spawn((Light::directional(PI), Transform::IDENTITY.looking_to(Vec3::Z, Vec3::Y)));
    let green = Vec3::new(0.2, 0.8, 0.1);
    let leaf = Material::diffuse([1.0; 3])
        .with(|leaf| (leaf.diffuse_transmission, leaf.diffuse_transmission_color) = (0.5, green));
    spawn(&mut world, Geometry::quad(1.0, 1.0), leaf, Transform::IDENTITY);
    MODES.into_iter().for_each(|mode| assert_near(direct(&mut world, mode), 0.5 * green, 0.01, mode));
}

#[test]
fn stripes_that_run_into_the_distance_stay_apart_on_slanted_ground() {
    let stripes = Texture::from_fn(64, 64, |x, _| if x < 32 { [255; 4] } else { [0, 0, 0, 255] }).unwrap();
    let tiled = TextureBinding::from(stripes).with_transform(Affine2::from_scale(Vec2::splat(40.0)));
    // A stripe is four pixels wide, and a pixel covers sixteen times as much ground along it as across.
    let mut world = stage(Camera::orthographic(1.0), [0.0, 0.625, 10.0], Vec3::ZERO);
    let ground = Material::default().with_texture(TextureSlot::BaseColor, tiled);
    spawn(&mut world, Geometry::plane(20.0, 20.0), ground, Transform::IDENTITY);
    for mode in MODES {
        let mut rig = Rig::new(Tracer::Compute, mode, [16, 16]).with(|settings| settings.aov = Aov::Albedo);
        let picture = rig.render(&mut world, 16);
        let contrast = (pixel(&picture, 2, 8).x - pixel(&picture, 6, 8).x).abs();
        assert!(contrast > 0.5, "{mode}: {contrast}");
    }
}
