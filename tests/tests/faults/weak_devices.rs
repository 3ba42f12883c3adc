//! Devices with fewer features and lower limits. `cargo xtask test --weaken` runs the whole suite on them.

use sunlit::prelude::*;
use sunlit_tests::*;

use crate::{Turn, scene, warnings};

#[test]
fn every_mode_draws_the_same_with_either_kind_of_ray_tracing_or_neither_at_the_minimum_limits() {
    let mut references = Vec::new();
    for (words, hidden) in [
        ("no-pipelines,no-queries", &[Tracer::Pipeline, Tracer::Query][..]),
        ("no-pipelines", &[Tracer::Pipeline]),
        ("no-queries", &[Tracer::Query]),
    ] {
        let _turn = Turn::on(&format!("least-limits,{words}"));
        let (gpu, log) = validated_gpu();
        let (mut renderer, mut world) = (Renderer::new(&gpu).unwrap(), scene::furnished());
        assert!(hidden.iter().all(|&tracer| renderer.set_tracer(Some(tracer)).is_err()), "{words}");
        renderer.set_tracer(Some(gpu.info().tracers[0])).unwrap();
        for (index, mode) in [Mode::Path, Mode::Realtime, Mode::Reflect, Mode::Raster].into_iter().enumerate() {
            let picture = renderer.render(&mut world, &mut scene::view(mode, [16, 12]), 4).unwrap();
            references.extend((references.len() == index).then(|| picture.clone()));
            assert!(difference(&picture, &references[index]) < 0.01, "{words}, {mode}");
        }
        let too_wide = renderer.draw(&mut world, &mut View::new([4097, 1]));
        assert!(too_wide.unwrap_err().to_string().contains("4096"));
        assert_eq!(log.messages(), [""; 0], "{words}");
    }
}

#[test]
fn what_is_too_large_for_one_buffer_is_named_with_the_limit() {
    let _turn = Turn::on("small-buffers");
    let (gpu, log) = validated_gpu();
    let (mut renderer, mut world) = (Renderer::new(&gpu).unwrap(), scene::furnished());
    let mut view = scene::view(Mode::Path, [8, 6]);
    renderer.set_tracer(Some(Tracer::Compute)).unwrap();
    let before = renderer.render(&mut world, &mut view, 1).unwrap();
    // The second mesh's vertices fit in a buffer, but its BVH does not.
    for segments in [300, 244] {
        world.spawn(MeshInstance::new(Geometry::uv_sphere(1.0, segments).unwrap()));
        let said =
            warnings(|| assert_eq!(renderer.render(&mut world, &mut view, 1).unwrap().radiance(), before.radiance()));
        assert!(said.len() == 1 && said[0].contains("is left out") && said[0].contains("at most 2097152"), "{said:?}");
        assert_eq!(said[0].contains("BVH"), segments == 244, "{said:?}");
    }
    view.settings.size = [400, 400];
    let message = renderer.render(&mut world, &mut view, 1).err().unwrap().to_string();
    assert!(message.contains("read-back") && message.contains("at most 2097152"), "{message}");
    assert_eq!(log.messages(), [""; 0]);
}

#[test]
fn an_old_driver_is_refused_with_advice() {
    let _turn = Turn::on("old-driver");
    let message = Gpu::new(&GpuOptions::default()).err().unwrap().to_string();
    assert!(message.contains("has Vulkan 1.2") && message.contains("update its driver"), "{message}");
}

#[test]
fn the_triangle_test_that_moltenvk_gets_is_watertight() {
    let _turn = Turn::on("moltenvk");
    let (gpu, log) = validated_gpu();
    let (mut renderer, mut view) = (Renderer::new(&gpu).unwrap(), scene::view(Mode::Path, [64, 64]));
    renderer.set_tracer(Some(Tracer::Compute)).unwrap();
    let turn = Quat::from_rotation_z(0.3);
    // The narrow view aims its rays at the pole, where 200 triangles meet.
    for (fov, target) in [(2.8, Vec3::X), (1e-5, Vec3::Y)] {
        let mut world = stage(Camera::perspective(fov), Vec3::ZERO, turn * target);
        world.insert_resource(Environment::Constant(Vec3::splat(1e6)));
        let black = Material::diffuse([0.0; 3]).with(|black| black.double_sided = true);
        spawn(&mut world, Geometry::uv_sphere(3.0, 200), black, Transform::from_rotation(turn));
        assert_eq!(mean(&renderer.render(&mut world, &mut view, 16).unwrap()), Vec3::ZERO);
    }
    assert_eq!(log.messages(), [""; 0]);
}
