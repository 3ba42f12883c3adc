//! GPU memory follows what is alive. These tests count bytes, so each has a device of its own.

use sunlit::Aov;
use sunlit::prelude::*;
use sunlit_tests::*;

#[test]
fn assets_churn_with_frames_in_flight_and_leave_nothing_behind() {
    let (gpu, log) = validated_gpu();
    for &tracer in &gpu.info().tracers {
        let (mut renderer, mut view) = (Renderer::new(&gpu).unwrap(), View::new([4, 4]));
        renderer.set_tracer(Some(tracer)).unwrap();
        view.settings.aov = Aov::Albedo;
        let mut world = stage(Camera::default(), [0.0, 0.0, 3.0], Vec3::ZERO);
        let mut bytes_after = |rounds: u8| {
            for round in 0..rounds {
                let texture = Texture::from_fn(128, 128, |_, _| [round * 8, 0, 0, 255]).unwrap();
                let ball = Material::default().with_texture(TextureSlot::BaseColor, texture);
                let ball = spawn(&mut world, Geometry::uv_sphere(2.5, 32), ball, Transform::IDENTITY);
                // Enough frames for compaction to happen in some rounds, and to be overtaken in others.
                (0..=round % 5).for_each(|_| renderer.draw(&mut world, &mut view).unwrap());
                if round % 3 == 0 {
                    assert!(renderer.read(&mut view).unwrap().srgb()[5][0].abs_diff(round * 8) <= 1, "{tracer}");
                }
                world.entity_mut(ball).insert(sunlit::MorphWeights(vec![1.0]));
                let swarm = (0..100 * u32::from(round))
                    .map(|index| (Sphere::new(0.1), Transform::from_xyz(index as f32, 9.0, 0.0)));
                let swarm: Vec<Entity> = world.spawn_batch(swarm).collect();
                renderer.draw(&mut world, &mut view).unwrap();
                swarm.into_iter().chain([ball]).for_each(|entity| _ = world.despawn(entity));
            }
            // The copy that motion is measured against goes once nothing has moved for a while.
            (0..130).for_each(|_| renderer.draw(&mut world, &mut view).unwrap());
            world.insert_resource(Environment::Constant(Vec3::splat(rounds.into())));
            (0..3).for_each(|_| _ = renderer.render(&mut world, &mut view, 1).unwrap());
            gpu.allocated_bytes()
        };
        assert_eq!(bytes_after(2), bytes_after(20), "{tracer}");
    }
    drop(gpu);
    assert_eq!(log.messages(), [""; 0]);
}

#[test]
fn the_pipeline_cache_is_kept_on_disk_and_a_damaged_one_is_ignored() {
    let (folder, log) = (tempfile::tempdir().unwrap(), sunlit::ValidationLog::default());
    let mut options = GpuOptions::default();
    (options.cache_folder, options.validation) = (Some(folder.path().to_owned()), Some(log.clone()));
    for _ in 0..2 {
        let mut world = stage(Camera::default(), Vec3::Z, Vec3::ZERO);
        world.insert_resource(Environment::Constant(Vec3::ONE));
        let picture =
            Renderer::new(&Gpu::new(&options).unwrap()).unwrap().render(&mut world, &mut View::new([2, 2]), 1).unwrap();
        assert_eq!(mean(&picture), Vec3::ONE);
        let files: Vec<_> = std::fs::read_dir(folder.path()).unwrap().map(|entry| entry.unwrap().path()).collect();
        assert!(files.len() == 1 && std::fs::read(&files[0]).unwrap().len() >= 32);
        std::fs::write(&files[0], b"not a cache at all").unwrap();
    }
    assert_eq!(log.messages(), [""; 0]);
}

#[test]
fn the_pipeline_cache_is_saved_while_the_device_is_still_open() {
    let (folder, mut options) = (tempfile::tempdir().unwrap(), GpuOptions::default());
    options.cache_folder = Some(folder.path().into());
    let mut renderer = Renderer::new(&Gpu::new(&options).unwrap()).unwrap();
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 0);
    renderer.cast_rays(&mut floor(), &[Ray::new(Vec3::Y, Vec3::NEG_Y)]).unwrap().wait().unwrap();
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 1);
}
