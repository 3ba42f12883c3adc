//! A GPU with 256 MB of memory.

use sunlit::prelude::*;
use sunlit::{Error, GpuError};
use sunlit_tests::*;

use crate::{Turn, warnings};

/// A row of glowing tiles, each with a texture of 21 MB whose left half is red and whose right half is green.
fn gallery(tiles: usize) -> World {
    let mut world = stage(Camera::orthographic(1.0), Vec3::Z, Vec3::ZERO);
    let texels = [[255, 0, 0, 255].repeat(1024), [0, 255, 0, 255].repeat(1024)].concat().repeat(2048);
    for index in 0..tiles {
        let texture = Texture::from_rgba8(2048, 2048, texels.clone()).unwrap();
        let tile = Material::emissive([1.0; 3]).with_texture(TextureSlot::Emission, texture);
        let x = index as f32 + 0.5 - 0.5 * tiles as f32;
        spawn(&mut world, Geometry::quad(1.0, 1.0), tile, Transform::from_xyz(x, 0.0, 0.0));
    }
    world
}

#[test]
fn textures_lose_levels_with_one_warning_whether_or_not_the_driver_refuses_memory() {
    for (words, streams) in [("256-mb", false), ("256-mb", true), ("256-mb,overcommits", true)] {
        let _turn = Turn::on(words);
        let (gpu, log) = validated_gpu();
        let (mut renderer, mut world, mut view) = (Renderer::new(&gpu).unwrap(), gallery(16), View::new([128, 8]));
        view.settings.bounces = 0;
        renderer.set_streams(streams);
        let said = warnings(|| {
            let mut settled_frames = 0;
            while settled_frames < 40 {
                renderer.draw(&mut world, &mut view).unwrap();
                view.wait().unwrap();
                settled_frames = if renderer.scene_stats().is_streaming { 0 } else { settled_frames + 1 };
            }
        });
        assert!(said.len() == 1 && said[0].contains("256 MB"), "{words}: {said:?}");
        // One level is enough.
        assert!((85..160).contains(&(gpu.allocated_bytes() >> 20)), "{words}: {}", gpu.allocated_bytes());
        let picture = renderer.render(&mut world, &mut view, 1).unwrap();
        for tile in 0..16 {
            assert_near(pixel(&picture, 8 * tile + 1, 4), Vec3::X, 1e-3, words);
            assert_near(pixel(&picture, 8 * tile + 6, 4), Vec3::Y, 1e-3, words);
        }
        assert_eq!(log.messages(), [""; 0]);
    }
}

#[test]
fn realtime_lowers_its_scale_and_a_view_that_cannot_fit_is_an_error() {
    let _turn = Turn::on("256-mb");
    let (gpu, log) = validated_gpu();
    let (mut renderer, mut view) = (Renderer::new(&gpu).unwrap(), View::new([1920, 1080]));
    let mut world = stage(Camera::default(), Vec3::Z, Vec3::ZERO);
    world.insert_resource(Environment::Constant(Vec3::splat(0.5)));
    view.settings.mode = Mode::Realtime;
    let said =
        warnings(|| assert_near(mean(&renderer.render(&mut world, &mut view, 1).unwrap()), [0.5; 3], 0.01, "sky"));
    assert!(said.len() == 1 && (0.5..1.0).contains(&view.render_scale()), "{}: {said:?}", view.render_scale());

    view.settings.size = [4096, 4096];
    assert!(matches!(renderer.draw(&mut world, &mut view), Err(Error::Gpu(GpuError::OutOfMemory(_)))));
    view.settings.size = [64, 64];
    renderer.draw(&mut world, &mut view).unwrap();
    assert_eq!(log.messages(), [""; 0]);
}
