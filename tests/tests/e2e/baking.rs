//! Baked scenes, drawn again.

use sunlit::prelude::*;
use sunlit::{BakeOptions, Denoiser, Picture};
use sunlit_tests::*;

const SIZE: [u32; 2] = [48, 36];

fn options<'a>(size: u32, samples: u32) -> BakeOptions<'a> {
    let mut options = BakeOptions::default();
    (options.size, options.samples, options.exposure) = (size, samples, Some(0.0));
    options
}

/// The baked copy, through the camera that it keeps, and the plain lightmap.
fn baked(world: &mut World, tracer: Tracer, options: BakeOptions<'_>) -> (Picture, image::Rgb32FImage) {
    let folder = tempfile::tempdir().unwrap();
    let scene = Rig::new(tracer, Mode::Path, SIZE).renderer.bake(world, &options, |_| {}).unwrap();
    scene.save(folder.path().join("lit.glb")).unwrap();
    let mut copy = World::new();
    copy.insert_resource(Environment::BLACK);
    load_gltf(folder.path().join("lit.glb")).unwrap().spawn(&mut copy);
    let lightmap = image::open(folder.path().join("lit.lightmap.exr")).unwrap().into_rgb32f();
    (Rig::new(Tracer::Compute, Mode::Path, SIZE).render(&mut copy, 8), lightmap)
}

/// A double-sided box that cuts through a wider floor at an angle, with a crate in it and the sun outside.
fn hut(camera: Camera, eye: [f32; 3], target: [f32; 3]) -> World {
    let mut world = stage(camera, eye, target);
    let matte = |color: [f32; 3]| Material::diffuse(color).with(|matte| matte.double_sided = true);
    let turned = |y: f32| Transform::from_xyz(0.0, y, 0.0).with_rotation(Quat::from_rotation_y(0.5));
    spawn(&mut world, Geometry::plane(6.0, 6.0), Material::diffuse([0.6; 3]), Transform::IDENTITY);
    spawn(&mut world, Geometry::cuboid([3.0, 2.2, 3.0]), matte([0.7, 0.5, 0.4]), turned(1.0));
    spawn(
        &mut world,
        Geometry::cuboid([0.7; 3]),
        matte([0.2, 0.4, 0.7]),
        turned(0.3).with_scale(Vec3::new(-1.0, 1.0, 1.0)),
    );
    world.insert_resource(Environment::Constant(Vec3::splat(20.0)));
    world.spawn((Light::point(1.2).with_size(0.2), Transform::from_xyz(0.5, 1.3, 0.5)));
    world
}

#[test]
fn a_baked_room_looks_as_it_does_in_path_with_and_without_denoising() {
    let mut world = hut(Camera::perspective(1.2), [0.9, 1.5, 0.9], [-0.5, 0.3, -0.5]);
    let reference = Rig::new(Tracer::Compute, Mode::Path, SIZE).render(&mut world, 256);
    let (picture, _) = baked(&mut world, Tracer::Compute, options(128, 64));
    assert_near(mean(&picture), mean(&reference), 0.02, "the mean");
    assert!(difference(&picture, &reference) < 0.05, "{}", difference(&picture, &reference));

    let (denoiser, mut draft) = (Denoiser::load().unwrap(), options(128, 4));
    let noisy = difference(&baked(&mut world, Tracer::Compute, draft).0, &reference);
    draft.denoiser = Some(&denoiser);
    let clean = difference(&baked(&mut world, Tracer::Compute, draft).0, &reference);
    assert!(clean < 0.6 * noisy, "{clean} against {noisy}");
}

#[test]
fn a_shadow_survives_a_sky_dome_a_collapsed_uv_set_and_a_distant_camera() {
    let mut camera = Camera::orthographic(3.0);
    camera.far = 5000.0;
    let mut world = stage(camera, [0.0, 1500.0, 0.0], Vec3::ZERO);
    let floor = Geometry::grid(4.0, 4.0, [2, 2]).unwrap();
    // Only one half of the floor has room in its second UV set.
    let uvs: Vec<Vec2> = floor.positions().iter().map(|at| Vec2::new(0.5 * at.x.max(0.0), 0.5 + 0.25 * at.z)).collect();
    spawn(&mut world, floor.with_uvs(uvs), Material::diffuse([0.5; 3]), Transform::IDENTITY);
    spawn(&mut world, Geometry::cuboid([0.8; 3]), Material::diffuse([0.5; 3]), Transform::from_xyz(-1.0, 0.4, 0.0));
    let sky = Material::diffuse([0.0; 3]).with(|sky| (sky.unlit, sky.double_sided) = (true, true));
    spawn(&mut world, Geometry::uv_sphere(2000.0, 8), sky, Transform::IDENTITY);
    world.spawn((Light::point(6.0), Transform::from_xyz(-1.0, 2.0, 1.5)));
    let reference = Rig::new(Tracer::Compute, Mode::Path, SIZE).render(&mut world, 32);
    let (picture, _) = baked(&mut world, Tracer::Compute, options(128, 16));
    assert!(difference(&picture, &reference) < 0.08, "{}", difference(&picture, &reference));
}

#[test]
fn no_daylight_leaks_under_a_wall() {
    let mut world = hut(Camera::perspective(2.0), [0.0, 1.9, 0.0], [0.0; 3]);
    *world.query::<&mut Light>().single_mut(&mut world).unwrap() = Light::point(0.05);
    let brightest = |picture: &Picture| picture.radiance().iter().map(|pixel| pixel.max_element()).fold(0.0, f32::max);
    let reference = brightest(&Rig::new(Tracer::Compute, Mode::Path, SIZE).render(&mut world, 16));
    for size in [47, 64, 101] {
        let got = brightest(&baked(&mut world, Tracer::Compute, options(size, 16)).0);
        assert!(got < 1.5 * reference, "{got} against {reference} with {size} texels");
    }
}

#[test]
fn a_second_uv_set_is_the_layout_of_the_lightmap_on_every_tracer() {
    let mut world = stage(Camera::orthographic(1.0), [0.0, 3.0, 0.0], Vec3::ZERO);
    let plane = Geometry::plane(2.0, 2.0).unwrap();
    let uvs = plane.positions().iter().map(|corner| 0.5 + 0.5 * Vec2::new(-corner.z, corner.x)).collect();
    spawn(&mut world, plane.with_uvs(uvs), Material::diffuse([0.5; 3]), Transform::IDENTITY);
    let lamp = Vec3::new(0.5, 1.0, 0.25);
    world.spawn((Light::point(2.0), Transform::from_translation(lamp)));
    for tracer in tracers() {
        let (_, lightmap) = baked(&mut world, tracer, options(16, 8));
        for (x, y) in [(2, 3), (6, 12), (13, 8)] {
            let place = Vec3::new(y as f32 - 7.5, 0.0, 7.5 - x as f32) / 8.0;
            let wanted = 2.0 / std::f32::consts::PI / place.distance(lamp).powi(3);
            assert_near(lightmap[(x, y)].0.into(), [wanted; 3], 0.02, (tracer, x, y));
        }
    }
}

#[test]
fn a_ball_has_no_seams_though_its_texels_are_noisy() {
    let mut world = stage(Camera::orthographic(0.9), [1.0, 1.0, 1.0], Vec3::ZERO);
    spawn(&mut world, Geometry::uv_sphere(1.0, 32), Material::diffuse([0.5; 3]), Transform::IDENTITY);
    world.insert_resource(Environment::Constant(Vec3::splat(0.3)));
    world.spawn((Light::directional(2.0).with_size(0.6), DOWN));
    let folder = tempfile::tempdir().unwrap();
    let scene = Rig::new(Tracer::Compute, Mode::Path, SIZE).renderer.bake(&mut world, &options(48, 8), |_| {}).unwrap();
    scene.save(folder.path().join("ball.glb")).unwrap();
    let lightmap = image::open(folder.path().join("ball.lightmap.exr")).unwrap().into_rgb32f();
    let mesh = load_gltf(folder.path().join("ball.glb")).unwrap().nodes[0].mesh.clone().unwrap().get();
    let (positions, uvs) = (mesh.geometries[0].positions(), &mesh.geometries[0].uv_sets()[0]);
    let light = |vertex: usize| image::imageops::sample_bilinear(&lightmap, uvs[vertex].x, uvs[vertex].y).unwrap()[0];
    let pairs = (0..uvs.len()).flat_map(|first| (0..first).map(move |second| (first, second)));
    let twins = pairs.filter(|&(first, second)| positions[first] == positions[second] && uvs[first] != uvs[second]);
    let jumps: Vec<f32> = twins.map(|(first, second)| (light(first) / light(second)).ln().abs()).collect();
    let mean_jump = jumps.iter().sum::<f32>() / jumps.len() as f32;
    assert!(jumps.len() > 50 && mean_jump < 0.02, "{mean_jump} over {} vertices", jumps.len());
}
