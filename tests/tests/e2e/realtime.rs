//! `realtime` is held to converged `path`, and to what `path` makes of a few samples.

use std::time::Duration;

use nv_flip::{FlipImageRgb8, FlipPool};
use sunlit::prelude::*;
use sunlit::{Exposure, Picture, Quality};
use sunlit_tests::*;

const SIZE: [u32; 2] = [96, 64];

struct Room {
    world: World,
    camera: Entity,
    chest: Entity,
    panel: Entity,
}

/// A closed room with a textured floor, a glossy chest and a panel that shines at the ceiling. So all
/// that the camera sees is lit by a bounce, which is the light that needs denoising.
fn room() -> Room {
    let mut world = stage(Camera::perspective(0.9), [0.0, 1.4, 2.8], [0.0, 0.9, 0.0]);
    let camera = world.query::<(Entity, &Camera)>().single(&world).unwrap().0;
    let walls = Material::diffuse([0.7, 0.65, 0.6]).with(|walls| walls.double_sided = true);
    spawn(&mut world, Geometry::cuboid([4.0, 3.0, 7.0]), walls, Transform::from_xyz(0.0, 1.49, 1.0));
    let tiles = Texture::from_fn(64, 64, |x, y| if (x / 8 + y / 8) % 2 == 0 { [220, 90, 60, 255] } else { [230; 4] });
    let floor = Material::diffuse([1.0; 3]).with_texture(TextureSlot::BaseColor, tiles.unwrap());
    spawn(&mut world, Geometry::plane(4.0, 7.0), floor, Transform::from_xyz(0.0, 0.0, 1.0));
    let glossy = Material::plastic([0.1, 0.3, 0.8], 0.35);
    let chest = spawn(&mut world, Geometry::cuboid([0.9; 3]), glossy, Transform::from_xyz(-0.6, 0.45, -0.5));
    let panel = spawn(
        &mut world,
        Geometry::plane(0.3, 0.3),
        Material::emissive([200.0; 3]),
        Transform::from_xyz(0.4, 2.6, 0.3),
    );
    Room { world, camera, chest, panel }
}

fn rig(mode: Mode) -> Rig {
    Rig::new(Tracer::Compute, mode, SIZE)
        .with(|settings| (settings.bounces, settings.exposure) = (3, Exposure::Manual(0.0)))
}

fn path(world: &mut World, samples: u32) -> Picture {
    rig(Mode::Path).with(|settings| settings.seed = samples).render(world, samples)
}

fn flip(picture: &Picture, reference: &Picture) -> f32 {
    let image = |picture: &Picture| {
        let bytes: Vec<u8> = picture.srgb().iter().flat_map(|texel| [texel[0], texel[1], texel[2]]).collect();
        FlipImageRgb8::with_data(picture.size()[0], picture.size()[1], &bytes)
    };
    FlipPool::from_image(&nv_flip::flip(image(reference), image(picture), nv_flip::DEFAULT_PIXELS_PER_DEGREE)).mean()
}

#[test]
fn a_still_picture_at_frame_32_beats_64_samples_and_keeps_its_energy() {
    let mut world = room().world;
    let (reference, picture) = (path(&mut world, 512), rig(Mode::Realtime).render(&mut world, 32));
    let (error, allowed) = (flip(&picture, &reference), flip(&path(&mut world, 64), &reference));
    assert!(error <= allowed, "{error} against {allowed}");
    assert_near(mean(&picture), mean(&reference), 0.05, "the mean");
}

#[test]
fn every_frame_of_a_walk_after_the_eighth_beats_16_samples() {
    let (Room { mut world, camera, chest, .. }, mut realtime) = (room(), rig(Mode::Realtime));
    for frame in 1..=12 {
        let mut eye = world.get_mut::<Transform>(camera).unwrap();
        eye.translation += Vec3::new(0.005, 0.0, -0.02);
        eye.rotate_y(0.003);
        world.get_mut::<Transform>(chest).unwrap().translation.x += 0.02;
        let picture = realtime.frame(&mut world);
        if frame > 8 {
            let reference = path(&mut world, 256);
            let (error, allowed) = (flip(&picture, &reference), flip(&path(&mut world, 16), &reference));
            assert!(error <= allowed, "frame {frame}: {error} against {allowed}");
        }
    }
}

#[test]
fn nine_tenths_of_a_light_are_gone_eight_frames_after_it() {
    let Room { mut world, panel, .. } = room();
    world.spawn((Light::point(1.5), Transform::from_xyz(1.0, 1.5, 1.5)));
    let mut realtime = rig(Mode::Realtime);
    let lit = mean(&realtime.render(&mut world, 40)).x;
    world.despawn(panel);
    let after = (0..8).map(|_| mean(&realtime.frame(&mut world)).x).last().unwrap();
    let unlit = mean(&path(&mut world, 64)).x;
    assert!(lit > 1.5 * unlit && (after - unlit).abs() < 0.1 * (lit - unlit), "from {lit} to {after}, for {unlit}");
}

#[test]
fn a_thousand_lights_keep_their_energy_and_beat_as_many_samples_of_path() {
    let Room { mut world, panel, .. } = room();
    world.despawn(panel);
    for index in 0..1000 {
        let place = Vec3::new((index % 10) as f32, (index / 10 % 5) as f32, (index / 50) as f32);
        let light = Light::point(0.006).with_color(place / Vec3::new(9.0, 4.0, 19.0));
        world.spawn((
            light,
            Transform::from_translation(Vec3::new(-1.4, 1.6, -2.0) + place * Vec3::new(0.3, 0.25, 0.3)),
        ));
    }
    let (reference, picture) = (path(&mut world, 512), rig(Mode::Realtime).render(&mut world, 32));
    let (error, allowed) = (flip(&picture, &reference), flip(&path(&mut world, 32), &reference));
    assert!(error <= allowed, "{error} against {allowed}");
    assert_near(mean(&picture), mean(&reference), 0.05, "the mean");
}

#[test]
fn a_texture_stays_as_sharp_in_a_mirror_and_behind_glass_as_in_path() {
    let stripes = Texture::from_fn(32, 1, |x, _| if x % 2 == 0 { [255; 4] } else { [20, 20, 20, 255] }).unwrap();
    let wall = Handle::new(Material::diffuse([1.0; 3]).with_texture(TextureSlot::BaseColor, stripes));
    let behind_the_camera =
        Transform::from_xyz(0.0, 0.0, 2.5).with_rotation(Quat::from_rotation_y(std::f32::consts::PI));
    // `realtime` does not count the two faces of the glass as bounces.
    for (screen, place, bounces) in [
        (Material::metal([0.9; 3], 0.0), behind_the_camera, 3),
        (Material::glass(1.5), Transform::from_xyz(0.0, 0.0, -2.5), 5),
    ] {
        let mut world = stage(Camera::perspective(0.6), [0.0, 0.0, 2.0], Vec3::ZERO);
        world.insert_resource(Environment::Gradient);
        spawn(&mut world, Geometry::cuboid([2.5, 2.5, 0.05]), screen, Transform::IDENTITY);
        spawn(&mut world, Geometry::quad(6.0, 6.0), wall.clone(), place);
        let contrast = |picture: &Picture| {
            let columns: Vec<f32> = (0..SIZE[0]).map(|x| (0..SIZE[1]).map(|y| pixel(picture, x, y).x).sum()).collect();
            columns.windows(2).map(|pair| (pair[0] - pair[1]).abs()).sum::<f32>() / columns.iter().sum::<f32>()
        };
        let reference = rig(Mode::Path).with(|settings| settings.bounces = bounces).render(&mut world, 64);
        let (got, wanted) = (contrast(&rig(Mode::Realtime).render(&mut world, 32)), contrast(&reference));
        assert!(wanted > 0.2 && (got / wanted - 1.0).abs() < 0.1, "{got} against {wanted}");
    }
}

#[test]
fn a_small_lamp_that_moves_in_a_mirror_keeps_its_light() {
    let mut world = stage(Camera::perspective(0.6), [0.0, 0.0, 2.0], Vec3::ZERO);
    spawn(&mut world, Geometry::quad(4.0, 4.0), Material::metal([0.9; 3], 0.0), Transform::IDENTITY);
    let start = Transform::from_xyz(-0.5, 0.0, 3.0);
    let lamp = world.spawn((Light::point(0.01).with_size(0.03), start)).id();
    let wanted = mean(&path(&mut world, 256));
    assert!(wanted.x > 0.0);
    for scale in [1.0, 0.5] {
        let mut realtime = rig(Mode::Realtime).with(|settings| settings.render_scale = scale);
        let frames = (0..16).map(|frame| {
            world.get_mut::<Transform>(lamp).unwrap().translation.x = -0.5 + 0.07 * frame as f32;
            mean(&realtime.frame(&mut world))
        });
        assert_near(frames.skip(4).sum::<Vec3>() / 12.0, wanted, 0.1, scale);
    }
}

#[test]
fn the_tracers_draw_the_same_frames() {
    let mut world = room().world;
    let reference = rig(Mode::Realtime).render(&mut world, 4);
    for tracer in tracers() {
        let mut rig = rig(Mode::Realtime);
        rig.renderer.set_tracer(Some(tracer)).unwrap();
        let error = difference(&rig.render(&mut world, 4), &reference);
        assert!(error < 0.005, "{tracer}: {error}");
    }
}

#[test]
fn half_the_render_scale_converges_on_the_detail_of_the_full_size() {
    let mut world = room().world;
    let reference = path(&mut world, 256);
    let mut upscaled = rig(Mode::Realtime).with(|settings| settings.render_scale = 0.5);
    let [first, last] = [1, 128].map(|frames| flip(&upscaled.render(&mut world, frames), &reference));
    let allowed = flip(&path(&mut world, 16), &reference);
    assert!(last < allowed && last < 0.6 * first, "from {first} to {last}, against {allowed}");
    assert_eq!(upscaled.view.render_scale(), 0.5);
}

#[test]
fn the_scale_and_the_quality_fall_for_a_time_out_of_reach_and_return_for_an_easy_one() {
    let (mut world, mut realtime) = (room().world, rig(Mode::Realtime));
    for (target, scale, quality) in
        [(Duration::from_nanos(1), 0.25, Quality::Low), (Duration::from_secs(1000), 1.0, Quality::Medium)]
    {
        realtime.view.settings.target_frame_time = Some(target);
        let picture = (0..12).map(|_| realtime.frame(&mut world)).last().unwrap();
        assert_eq!((realtime.view.render_scale(), realtime.view.quality(), picture.size()), (scale, quality, SIZE));
    }
}

#[test]
fn every_pixel_of_an_odd_size_is_drawn() {
    let (mut world, mut realtime) = (room().world, rig(Mode::Realtime));
    for (size, scale, quality) in [
        ([1, 1], 1.0, Quality::Medium),
        ([1, 1], 0.25, Quality::Low),
        ([13, 7], 1.0, Quality::Low),
        ([33, 19], 0.37, Quality::High),
        ([641, 361], 0.25, Quality::Low),
    ] {
        let settings = &mut realtime.view.settings;
        (settings.size, settings.render_scale, settings.quality) = (size, scale, quality);
        let picture = realtime.render(&mut world, if size[0] > 100 { 2 } else { 16 });
        assert!(picture.radiance().iter().all(|pixel| pixel.is_finite() && pixel.x > 0.0), "{size:?} at {scale}");
    }
}

#[test]
fn many_layers_of_smoke_have_no_grain_in_the_first_frame() {
    let mut world = stage(Camera::orthographic(1.0), 3.0 * Vec3::Z, Vec3::ZERO);
    world.spawn((Light::directional(std::f32::consts::PI), Transform::IDENTITY));
    let mut wanted = Vec3::splat(0.5);
    spawn(&mut world, Geometry::quad(9.0, 9.0), Material::diffuse(wanted), Transform::IDENTITY);
    for layer in 0..12 {
        let (color, alpha) = ([Vec3::X, Vec3::Y, Vec3::Z][layer % 3], 0.04 + 0.01 * layer as f32);
        let mut smoke = Material::diffuse(color);
        (smoke.alpha_mode, smoke.alpha, smoke.unlit) = (AlphaMode::Blend, alpha, layer % 4 == 0);
        let at = Transform::from_xyz(0.0, 0.0, 0.1 + 0.1 * layer as f32);
        let smoke = spawn(&mut world, Geometry::quad(9.0, 9.0), smoke, at);
        world.entity_mut(smoke).insert(SeenBy::ALL.without_shadows());
        wanted = wanted.lerp(color, alpha);
    }
    for tracer in tracers() {
        let picture =
            Rig::new(tracer, Mode::Realtime, [8, 8]).with(|settings| settings.bounces = 1).render(&mut world, 1);
        picture.radiance().iter().for_each(|&pixel| assert_near(pixel, wanted, 0.01, tracer));
    }
}

#[test]
fn a_normal_map_shows_under_sky_light_that_only_one_pixel_in_four_gathers() {
    let ridges = Texture::from_fn(32, 1, |x, _| [if x % 2 == 0 { 60 } else { 195 }, 128, 235, 255]).unwrap();
    let mut world = stage(Camera::orthographic(1.0), [0.0, 0.0, 2.0], Vec3::ZERO);
    world.insert_resource(Environment::Constant(Vec3::ONE));
    let bumpy = Material::diffuse([0.8; 3]).with_texture(TextureSlot::Normal, ridges);
    spawn(&mut world, Geometry::quad(1.5, 1.5), bumpy, Transform::IDENTITY);
    // It hides the sky on one side.
    spawn(
        &mut world,
        Geometry::cuboid([0.1, 50.0, 50.0]),
        Material::diffuse([0.0; 3]),
        Transform::from_xyz(0.9, 0.0, 0.0),
    );
    let contrast = |picture: &Picture| {
        let columns: Vec<f32> = (0..SIZE[0]).map(|x| (0..SIZE[1]).map(|y| pixel(picture, x, y).x).sum()).collect();
        columns.windows(2).map(|pair| (pair[0] - pair[1]).abs()).sum::<f32>() / columns.iter().sum::<f32>()
    };
    let reference = path(&mut world, 64);
    let picture = rig(Mode::Realtime).with(|settings| settings.quality = Quality::Low).render(&mut world, 32);
    let (got, wanted) = (contrast(&picture), contrast(&reference));
    assert!(wanted > 0.1 && (got / wanted - 1.0).abs() < 0.3, "{got} against {wanted}");
    assert_near(mean(&picture), mean(&reference), 0.03, "the mean");
}

#[test]
fn at_a_quarter_scale_an_edge_has_no_dots_in_the_first_frames() {
    let mut world = stage(Camera::orthographic(2.0), 3.0 * Vec3::Z, Vec3::ZERO);
    spawn(&mut world, Geometry::quad(0.9, 9.0), Material::emissive(Vec3::ONE), Transform::IDENTITY);
    let mut rig = Rig::new(Tracer::Compute, Mode::Realtime, [32, 32]).with(|settings| settings.render_scale = 0.25);
    rig.view.settings.samples_per_frame = 1;
    for frame in 0..4 {
        let picture = rig.frame(&mut world);
        let step = |x, y| (pixel(&picture, x, y).x - pixel(&picture, x, y + 1).x).abs();
        let largest = (0..32).flat_map(|x| (8..24).map(move |y| step(x, y))).fold(0.0, f32::max);
        assert!(largest < 0.25, "frame {frame}: {largest}");
    }
}

#[test]
fn a_thin_beam_leaves_no_ghost_in_a_still_world() {
    let mut world = stage(Camera::orthographic(2.0), 3.0 * Vec3::Z, Vec3::ZERO);
    world.insert_resource(Environment::Constant(Vec3::splat(0.05)));
    let tilted = Transform::from_rotation(Quat::from_rotation_z(0.1));
    let beam = spawn(&mut world, Geometry::quad(3.0, 0.04), Material::emissive([20.0; 3]), tilted);
    let mut rig = Rig::new(Tracer::Compute, Mode::Realtime, [32, 32]);
    assert!(mean(&rig.render(&mut world, 40)).x > 0.3);
    world.despawn(beam);
    let later = (0..6).map(|_| rig.frame(&mut world)).last().unwrap();
    assert_near(mean(&later), [0.05; 3], 0.02, "six frames later");
}
