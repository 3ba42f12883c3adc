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
fn a_sun_that_keeps_moving_does_not_hold_up_a_loading_screen() {
    let (mut world, mut rig) = (stage(Camera::default(), Vec3::Z, Vec3::ZERO), streaming_rig(Tracer::Compute));
    world.insert_resource(Environment::Sky(Sky::default()));
    rig.settle(&mut world);
    for step in 0..5 {
        let mut sky = Sky::default();
        sky.to_sun = Vec3::new(0.1 * step as f32, 1.0, 0.0);
        world.insert_resource(Environment::Sky(sky));
        rig.frame(&mut world);
        assert!(!rig.renderer.scene_stats().is_streaming);
    }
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

#[test]
fn an_edited_voxel_chunk_shows_on_the_next_frame() {
    let chunk = |depth: f32| {
        let voxel = |index: u32| {
            let at = Vec3::new((index % 32) as f32 - 16.0, (index / 32) as f32 - 16.0, depth);
            Geometry::cuboid([1.0; 3]).unwrap().transformed(sunlit::glam::Affine3A::from_translation(at)).unwrap()
        };
        let (mut positions, mut triangles) = (Vec::new(), Vec::new());
        for voxel in (0..1024).map(voxel) {
            triangles.extend(voxel.triangles().iter().map(|triangle| triangle.map(|at| at + positions.len() as u32)));
            positions.extend(voxel.positions());
        }
        Mesh::from(Geometry::new(positions, triangles).unwrap())
    };
    for tracer in tracers() {
        let (mut world, mesh) = (stage(Camera::orthographic(8.0), Vec3::Z * 20.0, Vec3::ZERO), Handle::new(chunk(0.0)));
        world.spawn(MeshInstance(mesh.clone()));
        let mut rig = Rig::new(tracer, Mode::Path, [4, 4]).with(|settings| settings.aov = sunlit::Aov::Position);
        rig.settle(&mut world);
        for depth in [1.0, 2.0, 3.0] {
            mesh.set(chunk(depth));
            assert!((mean(&rig.frame(&mut world)).z - depth - 0.5).abs() < 1e-3, "{tracer} at {depth}");
        }
    }
}

#[test]
fn frames_go_on_as_before_while_glass_fog_and_a_panorama_are_made_ready() {
    let mut world = stage(Camera::orthographic(1.0), Vec3::Z, Vec3::ZERO);
    world.insert_resource(Environment::Constant(Vec3::X));
    let pane = Handle::new(Material::diffuse([1.0; 3]));
    spawn(&mut world, Geometry::quad(4.0, 4.0), pane.clone(), Transform::IDENTITY);
    spawn(&mut world, Geometry::quad(4.0, 4.0), Material::diffuse([0.0; 3]), Transform::from_xyz(0.0, 0.0, -1.0));
    let mut rig = Rig::new(Tracer::Compute, Mode::Reflect, [4, 4]);
    // On the shared device, another test may have compiled these kernels.
    let (gpu, log) = validated_gpu();
    rig.renderer = Renderer::new(&gpu).unwrap();
    assert_near(mean(&rig.settle(&mut world)), Vec3::X, 1e-3, "at first");

    let green = sunlit::EnvironmentMap::new(256, 128, vec![Vec3::Y; 256 * 128]).unwrap();
    world.insert_resource(Environment::Map { map: green.into(), intensity: 1.0, rotation: 0.0 });
    assert_near(mean(&rig.frame(&mut world)), Vec3::X, 1e-3, "before the panorama");
    assert_near(mean(&rig.settle(&mut world)), Vec3::Y, 0.02, "with the panorama");

    pane.set(Material::glass(1.5).with(|glass| glass.volume = false));
    rig.frame(&mut world);
    assert!(rig.renderer.scene_stats().is_streaming);
    assert!(mean(&rig.settle(&mut world)).y < 0.1);

    rig.view.settings.fog = Some(sunlit::Fog::new(Vec3::Z, 0.01));
    assert_eq!(mean(&rig.frame(&mut world)).z, 0.0);
    let started = std::time::Instant::now();
    while mean(&rig.frame(&mut world)).z < 0.99 {
        assert!(started.elapsed().as_secs() < 600, "the fog does not come");
        std::thread::sleep(std::time::Duration::from_millis(20));
    }

    let mut second = Rig::new(Tracer::Compute, Mode::Reflect, [4, 4]);
    second.renderer = Renderer::new(&gpu).unwrap();
    second.settle(&mut world);
    second.view.settings.fog = rig.view.settings.fog;
    assert!(mean(&second.frame(&mut world)).z > 0.99, "the device's second renderer has compiled the fog again");
    assert_eq!(log.messages(), [""; 0]);
}
