//! Churn for many frames, after which memory and object counts must be where they were.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use sunlit::prelude::*;
use sunlit::{HotReload, Loader, ModelInstance, PostEffect};
use sunlit_tests::*;

use crate::{Turn, scene};

/// Every combination of mode and tracer is drawn within this many frames.
const ROUND: u32 = 96;
const MODES: [Mode; 4] = [Mode::Path, Mode::Realtime, Mode::Reflect, Mode::Raster];

struct Counting(AtomicI64);

#[global_allocator]
static HOST: Counting = Counting(AtomicI64::new(0));

// SAFETY: it only passes calls on.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        self.0.fetch_add(layout.size() as i64, Relaxed);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        self.0.fetch_sub(layout.size() as i64, Relaxed);
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[test]
fn memory_and_objects_stay_flat_under_churn() {
    let frames: u32 = std::env::var("SUNLIT_SOAK_FRAMES").map_or(5 * ROUND, |frames| frames.parse().unwrap());
    let (turn, folder) = (Turn::on(""), tempfile::tempdir().unwrap());
    let (gpu, log) = validated_gpu();
    let save_effect = |round: u32| {
        let text = format!("vec3 effect(EffectPixel at) {{ return vec3({}.0, 0.0, 0.0); }}", round % 2);
        std::fs::write(folder.path().join("soak.glsl"), text).unwrap();
    };
    save_effect(1);
    let (mut renderer, mut world, mut loader) = (Renderer::new(&gpu).unwrap(), scene::furnished(), Loader::new());
    renderer.watch_shaders(&HotReload::materials(folder.path())).unwrap();
    let mut view = scene::view(Mode::Path, [8, 6]);
    view.post_effects.push(PostEffect::new("soak", [Vec4::ZERO; 4]));
    // The robot's features are then in the scene throughout, which keeps the number of kernels down.
    world.spawn((Sphere::new(0.1), Materials::new(Material::metal([0.5; 3], 0.5))));

    let (mut levels, started) = (Vec::<[i64; 3]>::with_capacity(frames as usize), Instant::now());
    for round in 0..frames.div_ceil(ROUND) {
        save_effect(round);
        let mut visitors = std::collections::VecDeque::new();
        for frame in 0..ROUND {
            let tracers = &gpu.info().tracers;
            renderer.set_tracer(Some(tracers[(frame / 32) as usize % tracers.len()])).unwrap();
            renderer.set_streams((frame + round) % 16 < 12);
            (view.settings.mode, view.settings.size) = (MODES[frame as usize / 8 % 4], [8 + frame / 5 % 7, 6]);
            visitors.push_back(match frame % 3 {
                0 => scene::furnish(&mut world),
                1 => world.spawn(ModelInstance::new(&loader.load_gltf("../crates/sunlit/examples/robot.gltf"))).id(),
                _ => world
                    .spawn((MeshInstance::new(Geometry::uv_sphere(0.3, 8 + frame).unwrap()), Billboard::FACING))
                    .id(),
            });
            visitors.drain(..visitors.len().saturating_sub(6)).for_each(|visitor| _ = world.despawn(visitor));
            world.get_mut::<Transform>(visitors[0]).unwrap().translation.x += 0.1;
            loader.update(&mut world);
            renderer.draw(&mut world, &mut view).unwrap();
            world.clear_trackers();
        }
        visitors.into_iter().for_each(|visitor| _ = world.despawn(visitor));
        loader.wait(&mut world);
        for waited in 0.. {
            world.insert_resource(Environment::Constant(Vec3::splat(0.5 + 0.01 * (waited % 2) as f32)));
            let picture = renderer.render(&mut world, &mut view, 1).unwrap();
            assert!(picture.rejected_samples() == 0 && waited < 10_000, "{:?}", renderer.shader_error());
            if picture.srgb()[0][0] != [0, 255][round as usize % 2] {
                std::thread::sleep(Duration::from_millis(10));
            } else if waited >= 8 {
                break;
            }
        }
        levels.push(level(&turn, &gpu));
        assert_eq!(log.messages(), [""; 0]);
        if round % 20 == 0 {
            println!("frame {}, {:.0?}: {:?}", (round + 1) * ROUND, started.elapsed(), levels[round as usize]);
        }
    }
    assert_flat(&levels);
}

#[test]
fn they_stay_flat_while_effects_come_and_go() {
    const FRAMES: u32 = 24;
    let frames: u32 = std::env::var("SUNLIT_SOAK_FRAMES").map_or(5 * FRAMES, |frames| frames.parse().unwrap());
    let turn = Turn::on("");
    let (gpu, log) = validated_gpu();
    let (mut renderer, mut world, mut view) =
        (Renderer::new(&gpu).unwrap(), scene::empty(), scene::view(Mode::Realtime, [8, 6]));
    // One set stays, so that one set of kernels serves throughout.
    scene::add_effects(&mut world);
    let mut levels = Vec::with_capacity(frames as usize);
    for _ in 0..frames.div_ceil(FRAMES) {
        let mut visitors = std::collections::VecDeque::new();
        for frame in 0..FRAMES {
            renderer.set_streams((4..16).contains(&frame));
            if frame < 16 && frame % 2 == 0 {
                visitors.push_back(scene::add_effects(&mut world));
                scene::add_lens(&mut world, &mut view);
                world.insert_resource(Environment::Sky(Sky::at_hour(1.5 * frame as f32).with_clouds(0.4)));
            }
            let kept = if frame < 16 { 2 } else { 0 };
            visitors.drain(..visitors.len().saturating_sub(kept)).for_each(|visitor| _ = world.despawn(visitor));
            view.settings.time += 0.05;
            renderer.draw(&mut world, &mut view).unwrap();
            world.clear_trackers();
        }
        assert_eq!(renderer.read(&mut view).unwrap().rejected_samples(), 0);
        levels.push(level(&turn, &gpu));
        assert_eq!(log.messages(), [""; 0]);
    }
    assert_flat(&levels);
}

/// Host bytes, GPU bytes and objects.
fn level(turn: &Turn, gpu: &Gpu) -> [i64; 3] {
    [HOST.0.load(Relaxed), gpu.allocated_bytes() as i64, turn.objects()]
}

fn assert_flat(levels: &[[i64; 3]]) {
    // The first rounds compile kernels and grow tables. The minimum is compared, since a busy worker adds to a level.
    let (early, late) = levels[1..].split_at(levels.len() / 2);
    let least = |levels: &[[i64; 3]], kind: usize| levels.iter().map(|level| level[kind]).min().unwrap();
    let grown = [0, 1, 2].map(|kind| least(late, kind) - least(early, kind));
    println!("host bytes, GPU bytes and objects: {:?} at first, and {grown:?} more in the second half", levels[1]);
    assert!(grown[0] < 64 << 10 && grown[1] < 16 << 10 && grown[2] <= 4, "{grown:?} in {levels:?}");
}
