//! Frames that are read back without waiting, with their depth and motion.

use sunlit::prelude::*;
use sunlit::{Exposure, PixelFormat, ToneMap};
use sunlit_tests::*;

fn read<T: bytemuck::Pod>(rig: &mut Rig, format: PixelFormat) -> Vec<T> {
    let bytes = rig.renderer.read_pixels(&rig.view, format).unwrap().wait().unwrap();
    assert_valid();
    bytemuck::pod_collect_to_vec(&bytes)
}

pub fn from_half(bits: u16) -> f32 {
    let magnitude = f32::from_bits(u32::from(bits & 0x7fff) << 13) * 2f32.powi(112);
    if bits & 0x8000 == 0 { magnitude } else { -magnitude }
}

#[test]
fn each_read_holds_its_own_frame_in_its_own_format() {
    let mut world = stage(Camera::default(), Vec3::Z, Vec3::ZERO);
    let mut rig = Rig::new(Tracer::Compute, Mode::Path, [5, 3]);
    (rig.view.settings.exposure, rig.view.settings.tone_map) = (Exposure::Manual(0.0), ToneMap::None);
    assert!(rig.renderer.read_pixels(&rig.view, PixelFormat::Rgba8).is_err());
    let frames = [(Vec3::X, PixelFormat::Rgba8), (Vec3::X, PixelFormat::Bgra8), (Vec3::Y * 0.5, PixelFormat::Rgba8)];
    let pending = frames.map(|(color, format)| {
        world.insert_resource(Environment::Constant(color));
        rig.renderer.draw(&mut world, &mut rig.view).unwrap();
        rig.renderer.read_pixels(&rig.view, format).unwrap()
    });
    let wanted = [[255, 0, 0, 255], [0, 0, 255, 255], [0, 188, 0, 255]].map(|pixel| pixel.repeat(15));
    assert_eq!(pending.map(|pending| pending.wait().unwrap()), wanted);
    assert_eq!(read::<[u16; 4]>(&mut rig, PixelFormat::Radiance16)[14].map(from_half), [0.0, 0.5, 0.0, 1.0]);
    let no_depth = rig.renderer.read_pixels(&rig.view, PixelFormat::Depth32).err().unwrap();
    assert!(no_depth.to_string().contains("Settings::depth"));
}

#[test]
fn depth_agrees_with_the_views_matrix_and_looks_through_glass() {
    let cameras = [Camera::default(), Camera::default().with_clipping(0.5, 50.0), Camera::orthographic(4.0)];
    for ((camera, mode), tracer) in
        cameras.into_iter().zip([Mode::Realtime, Mode::Path, Mode::Raster]).zip(tracers().into_iter().cycle())
    {
        let mut world = stage(camera, [1.0, 2.0, 5.0], Vec3::ZERO);
        spawn(&mut world, Geometry::quad(2.0, 2.0), Material::default(), Transform::IDENTITY);
        spawn(&mut world, Geometry::quad(9.0, 9.0), Material::glass(1.5), Transform::from_xyz(0.0, 0.0, 1.0));
        let mut rig =
            Rig::new(tracer, mode, [24, 16]).with(|settings| (settings.depth, settings.render_scale) = (true, 0.5));
        rig.frame(&mut world);
        let (depths, world_from_clip) =
            (read::<f32>(&mut rig, PixelFormat::Depth32), rig.view.clip_from_world().unwrap().inverse());
        let hits: Vec<Vec3> = (0..24 * 16)
            .filter(|&index| depths[index] > 0.0)
            .map(|index| {
                let film = (Vec2::new((index % 24) as f32, (index / 24) as f32) + 0.5) / Vec2::new(24.0, 16.0);
                world_from_clip.project_point3((2.0 * film - 1.0).extend(depths[index]))
            })
            .collect();
        assert!((30..80).contains(&hits.len()), "{camera:?}: {}", hits.len());
        assert!(hits.iter().all(|hit| hit.z.abs() < 2e-3 && hit.abs().max_element() < 1.002), "{camera:?}: {hits:?}");
    }
}

#[test]
fn motion_is_in_pixels_since_the_last_frame() {
    let mut world = stage(Camera::orthographic(8.0), Vec3::Z, Vec3::ZERO);
    let card = spawn(&mut world, Geometry::quad(6.0, 6.0), Material::default(), Transform::IDENTITY);
    let camera = world.query_filtered::<Entity, With<Camera>>().single(&world).unwrap();
    let mut rig = Rig::new(Tracer::Compute, Mode::Reflect, [16, 16]).with(|settings| settings.depth = true);
    for (mover, step, wanted) in [
        (card, Vec3::ZERO, [0.0, 0.0]),
        (card, Vec3::new(1.0, 0.5, 0.0), [2.0, -1.0]),
        (card, Vec3::ZERO, [0.0, 0.0]),
        (camera, Vec3::X, [-2.0, 0.0]),
    ] {
        if step != Vec3::ZERO {
            world.get_mut::<Transform>(mover).unwrap().translation += step;
        }
        rig.frame(&mut world);
        let got = Vec2::from(read::<[u16; 2]>(&mut rig, PixelFormat::Motion16)[8 * 16 + 8].map(from_half));
        assert!(got.abs_diff_eq(wanted.into(), 0.01), "{got} after {step}");
    }
}
