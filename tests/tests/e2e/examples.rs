//! Runs each example of the `sunlit` crate, with the validation layer forced on from outside.

use std::fs::File;
use std::process::Command;

use image::RgbImage;
use tempfile::TempDir;

struct Run(TempDir);

impl Run {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn command(&self, example: &str) -> Command {
        let program = std::env::current_exe().unwrap().parent().unwrap().with_file_name("examples").join(example);
        assert!(
            program.with_extension(std::env::consts::EXE_EXTENSION).exists(),
            "`cargo xtask test` builds the examples"
        );
        let mut command = Command::new(program);
        let log = File::create(self.0.path().join("log")).unwrap();
        command.current_dir(&self.0).stdout(log.try_clone().unwrap()).stderr(log);
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
        command.env("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation").env("VK_LOADER_DEBUG", "layer");
        command.env("VK_LAYER_REPORT_FLAGS", "error,warn,perf").env("VK_LAYER_VALIDATE_SYNC", "1");
        command.env("VK_LAYER_SYNCVAL_SHADER_ACCESSES_HEURISTIC", "1");
        command
    }

    #[track_caller]
    fn check(&self, status: Option<i32>) {
        let log = std::fs::read_to_string(self.0.path().join("log")).unwrap();
        assert!(log.contains("Insert instance layer \"VK_LAYER_KHRONOS_validation\""), "{log}");
        assert!(status == Some(0) && !log.contains("Validation "), "{status:?}: {log}");
    }

    #[track_caller]
    fn to_its_end(example: &str) -> Self {
        let run = Self::new();
        run.check(run.command(example).status().unwrap().code());
        run
    }

    fn picture(&self, name: &str) -> RgbImage {
        image::open(self.0.path().join(name)).unwrap().into_rgb8()
    }
}

/// Whether this channel stands out at a place that is given as fractions of the picture.
fn is_mostly(picture: &RgbImage, channel: usize, [x, y]: [f32; 2]) -> bool {
    let color = picture[((x * picture.width() as f32) as u32, (y * picture.height() as f32) as u32)].0;
    (0..3).all(|other| other == channel || color[channel].saturating_sub(color[other]) > 30)
}

#[cfg(target_os = "linux")]
#[test]
fn hello_writes_a_png_where_there_is_no_display() {
    assert!(is_mostly(&Run::to_its_end("hello").picture("hello.png"), 0, [0.5, 0.5]));
}

#[test]
fn the_games_triangle_is_depth_tested_against_the_frame_on_its_own_device() {
    let picture = Run::to_its_end("own_device").picture("own_device.png");
    let [behind_the_ball, in_front_of_it, beside_it] = [[0.42, 0.5], [0.62, 0.5], [0.32, 0.5]];
    assert!(is_mostly(&picture, 0, behind_the_ball));
    let paving: Vec<u8> = (0..picture.width()).map(|x| picture[(x, picture.height() - 4)][1]).collect();
    assert!(paving.windows(3).any(|run| run[0].abs_diff(run[2]) > 8), "the streamed texture is missing: {paving:?}");
    assert!(is_mostly(&picture, 1, in_front_of_it) && is_mostly(&picture, 1, beside_it));
}

#[test]
fn headless_films_with_two_cameras() {
    let run = Run::to_its_end("headless");
    let [first, last, side] = ["front-0.png", "front-7.png", "side-7.png"].map(|name| run.picture(name));
    assert!([&first, &last, &side].iter().all(|picture| is_mostly(picture, 0, [0.5, 0.45])));
    assert!(first != last && last != side);
}

#[cfg(target_os = "linux")]
mod in_a_window {
    use sunlit_tests::desktop::Desktop;

    use super::*;

    fn shows(example: &str, is_right: impl Fn(&RgbImage) -> bool) {
        let run = Run::new();
        let mut desktop = Desktop::open(run.command(example));
        for size in [[320, 180], [241, 135]] {
            desktop.resize(size);
            desktop.wait_for_new_frames();
            desktop.wait_for("the scene", |desktop| is_right(&desktop.picture()).then_some(()));
        }
        run.check(desktop.close());
    }

    #[test]
    fn hello_finds_the_gpu_with_the_display_and_turns_its_model_by_the_keyboard() {
        const RIGHT_ARROW: u32 = 0xff53;
        let run = Run::new();
        let mut hello = run.command("hello");
        let manifests = concat!(env!("CARGO_MANIFEST_DIR"), "/layer/linux");
        // The loader searches the second only where the first is not set.
        if let Ok(others) = std::env::var("VK_LAYER_PATH") {
            hello.env("VK_LAYER_PATH", format!("{manifests}:{others}"));
        }
        hello.env("VK_ADD_LAYER_PATH", manifests);
        hello.env("VK_INSTANCE_LAYERS", "VK_LAYER_SUNLIT_test:VK_LAYER_KHRONOS_validation");
        hello.env("SUNLIT_TEST_DEVICE", std::env::var("SUNLIT_TEST_DEVICE").unwrap_or_default() + ",display-elsewhere");
        let mut desktop = Desktop::open(hello);
        desktop.resize([320, 180]);
        let has_visor = |desktop: &Desktop| {
            desktop.picture().pixels().any(|pixel| pixel[2] > 150 && pixel[2].saturating_sub(pixel[0]) > 50)
        };
        desktop.wait_for("the robot's face", |desktop| has_visor(desktop).then_some(()));
        desktop.set_key(RIGHT_ARROW, true);
        desktop.wait_for("its back", |desktop| {
            (!has_visor(desktop) && is_mostly(&desktop.picture(), 0, [0.5, 0.5])).then_some(())
        });
        run.check(desktop.close());
    }

    #[test]
    fn the_games_own_loop_shows_a_view_and_a_minimap() {
        shows("own_loop", |picture| is_mostly(picture, 0, [0.5, 0.45]) && is_mostly(picture, 0, [0.875, 0.15]));
    }

    #[test]
    fn the_plugin_shows_the_scene_and_a_systems_lines() {
        shows("plugin", |picture| {
            is_mostly(picture, 0, [0.5, 0.45]) && picture.pixels().any(|pixel| pixel[1] > 230 && pixel[0] < 60)
        });
    }
}
