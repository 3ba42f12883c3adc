//! Each allocation fails in turn, and the device is lost.

use std::sync::atomic::Ordering::SeqCst;

use sunlit::prelude::*;
use sunlit::{Error, GpuError, PixelFormat, egui};
use sunlit_tests::*;

use crate::{Turn, scene};

impl Turn {
    /// Runs `work` with the allocation of this `number` failing. Returns false if `work` made fewer allocations.
    #[track_caller]
    fn fail<T>(&self, number: i64, work: impl FnOnce() -> Result<T, Error>) -> bool {
        self.faults.until_failure.store(number, SeqCst);
        let result = work().map(drop);
        let has_failed = self.faults.until_failure.swap(-1, SeqCst) < 0;
        // Success is allowed: the allocator retries with a smaller block, and device creation without ray tracing.
        assert!(
            matches!((&result, has_failed), (Ok(()), _) | (Err(Error::Gpu(GpuError::OutOfMemory(_))), true)),
            "{number}: {result:?}"
        );
        has_failed
    }
}

#[test]
fn a_failure_at_start_up_leaves_nothing_behind() {
    let (turn, log, mut options) = (Turn::on(""), sunlit::ValidationLog::default(), GpuOptions::default());
    (options.validation, options.cache_folder) = (Some(log.clone()), None);
    let before = turn.objects();
    let failures = (0..).take_while(|&number| turn.fail(number, || Renderer::new(&Gpu::new(&options)?))).count();
    assert!(failures >= 8, "{failures}");
    assert_eq!((turn.objects(), log.messages()), (before, vec![]));
}

/// Fails each allocation of the frame after `change` in turn, and checks that the next frame matches a clean run.
fn fail_each(turn: &Turn, renderer: &mut Renderer, mode: Mode, change: impl Fn(&mut World, &mut View)) -> usize {
    let changed = |renderer: &mut Renderer| {
        let (mut world, mut view) = (scene::empty(), scene::view(mode, [8, 6]));
        renderer.draw(&mut world, &mut view).unwrap();
        change(&mut world, &mut view);
        (world, view)
    };
    let (mut wanted, mut pictures) = (None, Vec::new());
    for number in 0.. {
        let (mut world, mut view) = changed(renderer);
        let has_failed = turn.fail(number, || {
            renderer.draw(&mut world, &mut view)?;
            renderer.read_pixels(&view, PixelFormat::Rgba8)?.wait()?;
            renderer.cast_rays(&mut world, &[Ray::new(Vec3::Y, Vec3::NEG_Y)])?.wait()
        });
        let picture = renderer.render(&mut world, &mut view, 2).unwrap();
        if !has_failed {
            wanted = Some(picture);
            break;
        }
        pictures.push(picture);
    }
    let wanted = wanted.unwrap();
    for (number, picture) in pictures.iter().enumerate() {
        assert!(
            picture.radiance() == wanted.radiance() && picture.srgb() == wanted.srgb(),
            "{mode}, after failure {number}"
        );
    }
    pictures.len()
}

#[test]
fn after_a_failure_in_a_load_or_a_resize_the_next_frame_is_right_and_nothing_leaks() {
    let turn = Turn::on("");
    let (before, (gpu, log)) = (turn.objects(), validated_gpu());
    let tracers = &gpu.info().tracers;
    for (tracer, mode) in [(tracers[0], Mode::Raster), (Tracer::Compute, Mode::Realtime)] {
        let mut renderer = Renderer::new(&gpu).unwrap();
        renderer.set_tracer(Some(tracer)).unwrap();
        let loading = fail_each(&turn, &mut renderer, mode, |world, _| _ = scene::furnish(world));
        let resizing = fail_each(&turn, &mut renderer, mode, |world, view| {
            (view.settings.size, view.post_effects) = ([9, 7], vec![sunlit::PostEffect::vignette(0.5)]);
            world.get_resource_or_init::<DebugLines>().line(Vec3::ZERO, Vec3::X, Vec3::Y);
            let context = egui::Context::default();
            let label = context.run_ui(Default::default(), |ui| _ = ui.label("#"));
            view.set_overlay(&context, label);
        });
        assert!(loading > 20 && resizing > 20, "{loading} and {resizing}");
        if mode == Mode::Realtime {
            let effects = fail_each(&turn, &mut renderer, mode, |world, view| {
                scene::add_effects(world);
                scene::add_lens(world, view);
            });
            assert!(effects > loading, "{effects}");
        }
        assert_eq!(log.messages(), [""; 0]);
    }
    drop(gpu);
    assert_eq!((turn.objects(), log.messages()), (before, vec![]));
}

#[test]
fn a_lost_device_is_an_error_and_a_new_one_draws_the_same_world_into_the_same_view() {
    let turn = Turn::on("");
    let (before, mut world, mut view) = (turn.objects(), scene::furnished(), scene::view(Mode::Path, [8, 6]));
    let mut lost = Renderer::new(&validated_gpu().0).unwrap();
    let wanted = lost.render(&mut world, &mut view, 4).unwrap();
    lost.draw(&mut world, &mut view).unwrap();
    let pending = lost.cast_rays(&mut world, &[Ray::new(Vec3::Y, Vec3::NEG_Y)]).unwrap();

    turn.faults.is_lost.store(true, SeqCst);
    let errors = [lost.draw(&mut world, &mut view).err(), pending.wait().err(), pending.poll().err()];
    drop((lost, pending));
    turn.faults.is_lost.store(false, SeqCst);
    assert!(errors.iter().all(|error| matches!(error, Some(Error::Gpu(GpuError::DeviceLost(_))))), "{errors:?}");

    let (gpu, log) = validated_gpu();
    assert_eq!(Renderer::new(&gpu).unwrap().render(&mut world, &mut view, 4).unwrap().radiance(), wanted.radiance());
    drop((gpu, view));
    assert_eq!((turn.objects(), log.messages()), (before, vec![]));
}

#[test]
fn a_device_that_does_not_answer_keeps_its_memory() {
    let turn = Turn::on("");
    let (before, (gpu, _)) = (turn.objects(), validated_gpu());
    let mut renderer = Renderer::new(&gpu).unwrap();
    renderer.draw_views(&mut scene::empty(), []).unwrap();
    drop(renderer);
    let held = turn.objects();
    turn.faults.is_hung.store(true, SeqCst);
    let said = crate::warnings(|| drop(gpu));
    turn.faults.is_hung.store(false, SeqCst);
    assert!(said.len() == 1 && said[0].contains("does not answer"), "{said:?}");
    assert!(held > before && turn.objects() == held);
}
