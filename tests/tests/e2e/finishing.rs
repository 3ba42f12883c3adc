//! What is drawn over a finished picture: post effects and debug lines.

use sunlit::prelude::*;
use sunlit::{Exposure, Picture, PostEffect, ToneMap};
use sunlit_tests::*;

/// A blue card, 2 m from the camera, fills the right half of a white picture.
fn scene(camera: Camera) -> (Rig, World) {
    let mut world = stage(camera, 2.0 * Vec3::Z, Vec3::ZERO);
    world.insert_resource(Environment::Constant(Vec3::ONE));
    spawn(&mut world, Geometry::quad(8.0, 8.0), Material::emissive(Vec3::Z), Transform::from_xyz(4.0, 0.0, 0.0));
    let rig = Rig::new(Tracer::Compute, Mode::Reflect, [33, 33]);
    (rig.with(|settings| (settings.exposure, settings.tone_map) = (Exposure::Manual(0.0), ToneMap::None)), world)
}

fn shown(picture: &Picture, x: usize, y: usize) -> [u8; 3] {
    let [red, green, blue, _] = picture.srgb()[33 * y + x];
    [red, green, blue]
}

#[test]
fn debug_lines_are_hidden_by_what_is_in_front_and_leave_the_samples_alone() {
    for camera in [Camera::perspective(1.5), Camera::orthographic(4.0)] {
        let (mut rig, mut world) = scene(camera);
        rig.frame(&mut world);
        // Behind the card, on it, in front of it, and from behind the camera.
        for (frame, (z, end_z, is_hidden)) in
            (2..).zip([(-0.5, -0.5, true), (0.0, 0.0, false), (0.5, 0.5, false), (0.0, 2.5, false)])
        {
            let mut lines = DebugLines::default();
            lines.line([-9.0, 0.0, z], [9.0, 0.0, end_z], Vec3::X);
            lines.line(Vec3::NAN, Vec3::ZERO, Vec3::Y);
            world.insert_resource(lines);
            let picture = rig.frame(&mut world);
            let wanted = [[255, 0, 0], if is_hidden { [0, 0, 255] } else { [255, 0, 0] }, [255; 3]];
            assert_eq!(
                [shown(&picture, 4, 16), shown(&picture, 28, 16), shown(&picture, 4, 13)],
                wanted,
                "{camera:?}, {z}"
            );
            assert_eq!((pixel(&picture, 4, 16), rig.view.samples()), (Vec3::ONE, frame));
        }
    }
}

#[test]
fn the_vignette_is_built_in_and_an_unknown_effect_is_left_out() {
    let (mut rig, mut world) = scene(Camera::default());
    rig.view.post_effects = vec![PostEffect::new("unknown", [Vec4::ZERO; 4]), PostEffect::vignette(1.0)];
    let pictures = [(); 2].map(|()| rig.frame(&mut world));
    assert!(shown(&pictures[0], 14, 16) == [255; 3] && shown(&pictures[0], 0, 0)[0] < 50);
    assert_eq!(shown(&pictures[0], 2, 5), shown(&pictures[1], 2, 5), "effects must not pile up over frames");
}

#[cfg(feature = "shader-compiler")]
#[test]
fn a_games_effects_run_in_order_read_depth_and_reload() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, color: &str| {
        std::fs::write(folder.path().join(name), format!("vec3 effect(EffectPixel at) {{\n    return {color};\n}}\n"))
            .unwrap()
    };
    write("near.glsl", "depth_at(at.pixel) < at.params[1].x ? vec3(1, 0, 0) : radiance_at(at.pixel)");
    write("flip.glsl", "color_at(at.size - 1 - at.pixel)");
    let (mut rig, mut world) = scene(Camera::default());
    rig.renderer.watch_shaders(&sunlit::HotReload::materials(folder.path())).unwrap();
    rig.view.post_effects = ["near", "flip"].map(|name| PostEffect::new(name, [Vec4::splat(2.1); 4])).into();
    let mut until = |rig: &mut Rig, wanted: [[u8; 3]; 2], error: Option<&str>| {
        let started = std::time::Instant::now();
        loop {
            let picture = rig.frame(&mut world);
            let (got, said) = ([4, 28].map(|x| shown(&picture, x, 16)), rig.renderer.shader_error());
            if got == wanted && said.is_some() == error.is_some() && said.unwrap_or("").contains(error.unwrap_or("")) {
                return;
            }
            assert!(started.elapsed().as_secs() < 240, "still {got:?} and {said:?}");
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
    };
    until(&mut rig, [[255, 0, 0], [255; 3]], None);
    write("flip.glsl", "mistake");
    until(&mut rig, [[255, 0, 0], [255; 3]], Some("flip.glsl:2"));
    write("flip.glsl", "1.0 - at.color");
    until(&mut rig, [[0; 3], [0, 255, 255]], None);
    std::fs::remove_file(folder.path().join("flip.glsl")).unwrap();
    until(&mut rig, [[255; 3], [255, 0, 0]], None);
}
