//! The benchmarks report what they say. Times depend on the machine, so they are checked only against each other.

use std::ops::RangeInclusive;
use std::time::Instant;

use serde_json::Value;

use crate::sandbox::Sandbox;

struct Report {
    rows: Vec<Value>,
    /// How long the whole command took.
    wall_ms: f64,
}

impl Report {
    fn of(options: &str) -> Self {
        let sandbox = Sandbox::new();
        let started = Instant::now();
        sandbox.run(&format!("bench square.gltf {options} --size=16x16 --rounds=1 --json=bench.json"), 0);
        let wall_ms = 1e3 * started.elapsed().as_secs_f64();
        Self { rows: sandbox.read_json("bench.json")["rows"].as_array().unwrap().clone(), wall_ms }
    }

    /// The row whose workload ends with these words.
    #[track_caller]
    fn row(&self, workload: &str) -> &Value {
        let found = self.rows.iter().find(|row| row["workload"].as_str().unwrap().ends_with(workload));
        found.unwrap_or_else(|| panic!("there is no row for {workload}"))
    }

    #[track_caller]
    fn median_ms(&self, workload: &str) -> f64 {
        self.row(workload)["median_ms"].as_f64().unwrap()
    }

    #[track_caller]
    fn figure(&self, workload: &str, name: &str) -> f64 {
        self.row(workload)["figures"][name].as_f64().unwrap_or_else(|| panic!("{workload} has no {name}"))
    }

    #[track_caller]
    fn assert_within(&self, workload: &str, name: &str, range: RangeInclusive<f64>) {
        let value = self.figure(workload, name);
        assert!(range.contains(&value), "{workload}: {name} is {value}, outside {range:?}");
    }

    /// The figure is the time of a part of the workload.
    #[track_caller]
    fn assert_part(&self, workload: &str, name: &str) {
        let part = self.figure(workload, name);
        let whole = self.median_ms(workload);
        assert!(0.0 < part && part < whole && whole < self.wall_ms, "{workload}: {name} is {part} of {whole}");
    }
}

#[test]
fn the_ray_walk_is_timed_on_every_tracer() {
    let report = Report::of("--only=walk");
    let compute = report.rows.iter().find(|row| row["tracer"] == "compute").unwrap();
    let bytes = compute["figures"]["bytes_per_triangle"].as_f64().unwrap();
    assert!((48.0..200.0).contains(&bytes), "{compute}");
    for row in &report.rows {
        let milliseconds = row["median_ms"].as_f64().unwrap();
        assert!(0.0 < milliseconds && milliseconds < report.wall_ms, "{row}");
        // Every pixel has a camera ray, and those that hit the square have one more, which leaves it.
        let rays_per_pixel = row["figures"]["mrays_per_second"].as_f64().unwrap() * 1e3 * milliseconds / 256.0;
        assert!((1.3..1.9).contains(&rays_per_pixel), "{row}");
    }
}

#[test]
fn loading_is_measured() {
    let report = Report::of("--only=start,growth,streaming --tracer=compute");
    report.assert_part("start to first picture", "load_ms");
    report.assert_part("start to first picture", "first_frame_ms");
    report.assert_within("10000 triangles, loaded", "gpu_megabytes", 0.48..=2.0);
    report.assert_within("100000 triangles, loaded", "memory_ratio", 8.0..=12.0);
    // A model cannot arrive before the first frame, at 60 a second, has ended.
    report.assert_within("streaming, frame grows by", "seconds_to_arrive", 1.0 / 60.0..=report.wall_ms / 1e3);
}

#[test]
fn effects_are_measured_against_a_frame_without_them() {
    let report = Report::of("--only=fog,particles,decals,wind --tracer=compute");
    report.assert_part("lit fog", "air_ms");
    report.assert_part("1000 particles", "particles_ms");
    report.assert_part("in wind", "deform_ms");
    report.assert_within("1000 decals", "adds_ms", -report.wall_ms..=report.median_ms("1000 decals"));
    for (effect, plain) in [("lit fog", "no effect"), ("in wind", "at rest")] {
        let added = report.median_ms(effect) - report.median_ms(plain);
        report.assert_within(effect, "adds_ms", added - 1e-6..=added + 1e-6);
    }
}

#[test]
fn realtime_is_measured() {
    let report = Report::of("--only=realtime,quality,lights --tracer=compute --spp=64");
    report.assert_part("realtime", "cache_ms");
    report.assert_part("realtime", "direct_ms");
    report.assert_part("realtime", "bounce_ms");
    report.assert_part("realtime", "denoise_ms");
    report.assert_within("still, frame 32", "mean_against_path", 0.95..=1.05);
    report.assert_within("light off, frame 8", "share_left", 0.0..=0.1);
    report.assert_within("walking, worst frame", "flip_of_path_16", 0.01..=0.1);
    let ratio = report.median_ms("1000 lights") / report.median_ms("10 lights");
    report.assert_within("1000 lights", "against_10", 0.999 * ratio..=1.001 * ratio);
}

#[test]
fn changing_worlds_are_measured() {
    let report = Report::of("--only=instances,characters,rays --tracer=compute --instances=1000");
    let added =
        report.figure("10000 moving, GPU", "gpu_megabytes") - report.figure("1000 moving, GPU", "gpu_megabytes");
    let bytes_per_instance = 1e6 * added / 9000.0;
    assert!((100.0..1000.0).contains(&bytes_per_instance), "{bytes_per_instance} bytes for each instance");
    report.assert_within("1000 still, CPU", "gpu_ms", 0.0..=0.0);

    let workload = report.row(" characters, GPU")["workload"].as_str().unwrap();
    let characters: f64 = workload.split(' ').next().unwrap().parse().unwrap();
    report.assert_within(workload, "triangles", 9_000.0 * characters..=12_000.0 * characters);
    report.assert_part(workload, "deform_ms");
    // The camera frames the square, which then covers about 2.4% of the sphere of directions.
    report.assert_within(" gameplay rays", "share_that_hit", 0.02..=0.03);
}

#[test]
fn forms_hitches_and_memory_are_measured() {
    let report = Report::of("--only=walk,forms,hitches,memory --tracer=compute");
    let as_saved = report.figure("ray walk", "image_mean");
    for form in ["split", "merged", "turned"] {
        report.assert_within(form, "image_mean", 0.999 * as_saved..=1.001 * as_saved);
    }
    for event in ["a move", "glass", "fog", "a panorama", "a moving sun"] {
        report.assert_within(&format!("{event}, frame grows by"), "usual_ms", 0.01..=report.wall_ms / 70.0);
    }
    // Nearly all of that is the radiance cache.
    report.assert_within("loaded and compressed", "gpu_megabytes", 8.0..=9.5);
}
