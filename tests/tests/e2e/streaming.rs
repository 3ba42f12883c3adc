//! Frames that stream bring assets in within a budget, and end at the picture that waiting gives.

use sunlit::prelude::*;
use sunlit::{Aov, FrameBudget};
use sunlit_tests::*;

/// It takes one asset a frame, and none at once.
fn streaming_rig(tracer: Tracer) -> Rig {
    let mut rig = Rig::new(tracer, Mode::Reflect, [32, 8])
        .with(|settings| (settings.aov, settings.most_samples) = (Aov::Albedo, 1));
    let mut budget = FrameBudget::default();
    (budget.uploaded_bytes, budget.built_triangles) = (1, 1);
    rig.renderer.set_frame_budget(budget);
    rig.renderer.set_streams(true);
    rig
}

fn painted(color: [u8; 4]) -> Material {
    Material::default().with_texture(TextureSlot::BaseColor, Texture::from_fn(8, 8, |_, _| color).unwrap())
}

/// Returns the mean of each frame.
fn stream_in(rig: &mut Rig, world: &mut World) -> Vec<Vec3> {
    let mut means = vec![mean(&rig.frame(world))];
    while rig.renderer.scene_stats().is_streaming {
        assert!(means.len() < 100_000, "streaming never ends");
        means.push(mean(&rig.frame(world)));
    }
    means
}

#[test]
fn a_scene_arrives_over_several_frames_and_never_without_its_textures() {
    for tracer in tracers() {
        let (mut world, mut rig) = (stage(Camera::perspective(0.5), 6.0 * Vec3::Z, Vec3::ZERO), streaming_rig(tracer));
        rig.frame(&mut world);
        for index in 0..6 {
            let at = Transform::from_xyz(2.0 * index as f32 - 5.0, 0.0, 0.0);
            spawn(&mut world, Geometry::uv_sphere(0.9, 8), painted([255, 0, 0, 255]), at);
        }
        // It needs another kernel, and the driver's turn comes last.
        world.spawn((Sphere::new(0.9), Materials::new(painted([0, 0, 255, 255])), Transform::from_xyz(0.0, 0.0, 1.0)));
        let means = stream_in(&mut rig, &mut world);
        assert!(means.len() >= 13, "{tracer}: 13 assets came in {} frames", means.len());
        assert!(means.iter().all(|mean| mean.y == 0.0), "{tracer}: something showed white");
        let mut waiting = Rig::new(tracer, Mode::Reflect, [32, 8]).with(|settings| settings.aov = Aov::Albedo);
        assert_eq!(difference(&rig.frame(&mut world), &waiting.render(&mut world, 1)), 0.0, "{tracer}");
    }
}

#[test]
fn what_is_swapped_or_edited_stays_in_view_until_its_successor_has_arrived() {
    for tracer in tracers() {
        let (mut world, mut rig) = (stage(Camera::perspective(0.5), 6.0 * Vec3::Z, Vec3::ZERO), streaming_rig(tracer));
        let wall = spawn(&mut world, Geometry::quad(40.0, 40.0), painted([255, 0, 0, 255]), Transform::IDENTITY);
        assert_eq!(mean(&rig.render(&mut world, 1)), Vec3::X);
        let mut assert_turns = |world: &mut World, from: Vec3, to: Vec3| {
            let mut means = stream_in(&mut rig, world);
            means.dedup();
            assert_eq!(means, [from, to], "{tracer}");
        };
        let texture = Handle::new(Texture::from_fn(4, 4, |_, _| [0, 255, 0, 255]).unwrap());
        let mesh = Handle::<Mesh>::from(Geometry::quad(50.0, 50.0).unwrap());
        let material = Material::default().with_texture(TextureSlot::BaseColor, texture.clone());
        world.entity_mut(wall).insert((MeshInstance(mesh.clone()), Materials::new(material)));
        assert_turns(&mut world, Vec3::X, Vec3::Y);
        texture.set(Texture::from_fn(2, 2, |_, _| [0, 0, 255, 255]).unwrap());
        assert_turns(&mut world, Vec3::Y, Vec3::Z);
        mesh.set(Geometry::quad(1e-3, 1e-3).unwrap().into());
        assert_turns(&mut world, Vec3::Z, Vec3::ZERO);
    }
}

#[test]
fn waiting_overtakes_streaming_and_a_despawn_cancels_it() {
    for tracer in tracers() {
        let (mut world, mut rig) = (stage(Camera::perspective(0.5), 6.0 * Vec3::Z, Vec3::ZERO), streaming_rig(tracer));
        let walls = [(0.0, [0, 255, 0, 255]), (1.0, [255; 4]), (2.0, [255; 4])].map(|(z, color)| {
            spawn(&mut world, Geometry::quad(40.0, 40.0), painted(color), Transform::from_xyz(0.0, 0.0, z))
        });
        for wall in &walls[1..] {
            rig.frame(&mut world);
            world.despawn(*wall);
        }
        assert_eq!(mean(&rig.render(&mut world, 1)), Vec3::Y, "{tracer}");
        assert!(!rig.renderer.scene_stats().is_streaming, "{tracer}");
    }
}

/// Some of these are small enough for the frame to upload, and leave their structure to the other thread.
#[test]
fn a_mesh_is_built_after_its_upload_whichever_thread_does_each() {
    for tracer in tracers() {
        let (mut world, mut rig) = (stage(Camera::perspective(0.2), 6.0 * Vec3::Z, Vec3::ZERO), streaming_rig(tracer));
        rig.renderer.set_frame_budget(FrameBudget::default());
        let red = Handle::new(Material::diffuse(Vec3::X));
        for segments in (76..104).step_by(4) {
            let ball = spawn(&mut world, Geometry::uv_sphere(3.0, segments), red.clone(), Transform::IDENTITY);
            assert_eq!(stream_in(&mut rig, &mut world).pop(), Some(Vec3::X), "{tracer}, {segments} segments");
            world.despawn(ball);
        }
    }
}
