//! The GPU time of gameplay rays.

use std::f32::consts::PI;
use std::time::Instant;

use anyhow::{Context, Result};
use sunlit::prelude::*;

use super::{Bench, Row, WARM_UP};

/// Rays go from the camera in all directions, and neighbours in the batch go far apart.
pub fn closest_hits(bench: &Bench<'_>) -> Result<Vec<Row>> {
    let (mut stage, count) = (bench.stage(|_| {})?, bench.by_device(100_000, 10_000));
    let eye = stage.world.get::<Transform>(stage.camera).context("the camera has no transform")?.translation;
    let rays: Vec<Ray> = (0..count).map(|index| Ray::new(eye, scattered_direction(index))).collect();
    let on_tracer = |&tracer: &Tracer| {
        let mut renderer = bench.renderer(tracer)?;
        let hits = renderer.cast_rays(&mut stage.world, &rays)?.wait()?.iter().flatten().count();
        let mut round = || -> Result<f64> {
            Ok(renderer.cast_rays(&mut stage.world, &rays)?.pass_times()?.iter().map(|pass| pass.milliseconds).sum())
        };
        let warm = Instant::now() + WARM_UP;
        while Instant::now() < warm {
            round()?;
        }
        let times = (0..bench.rounds).map(|_| round()).collect::<Result<_>>()?;
        Ok(Row::new(&format!("{count} gameplay rays"), tracer, times)
            .with("share_that_hit", hits as f64 / count as f64))
    };
    bench.tracers.iter().map(on_tracer).collect()
}

/// Roberts's R2 sequence, on the sphere.
fn scattered_direction(index: usize) -> Vec3 {
    let [height, turn] =
        [0.754_877_666_246_692_7, 0.569_840_290_998_053_2].map(|step| (step * index as f64).fract() as f32);
    let height = 1.0 - 2.0 * height;
    (Vec2::from_angle(2.0 * PI * turn) * (1.0 - height * height).sqrt()).extend(height)
}
