//! The wall time from saving a shader until a frame drawn with it has finished.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result, bail, ensure};
use sunlit::HotReload;
use sunlit::prelude::*;
use sunlit_shaders::SOURCES;

use super::{Bench, Row};
use crate::signals;
use crate::stage::Stage;

const MAX_ROUNDS: u32 = 3;
const TIMEOUT: Duration = Duration::from_secs(300);
/// Lets the shaders that are not on screen finish compiling, as they would between a person's edits.
const SETTLE: Duration = Duration::from_secs(2);
const POST_SHADER: &str = "post/tone_map.comp";
const POST_OUTPUT: &str = "vec4(color, alpha)";

fn material(factor: f64) -> String {
    format!("void material(MaterialHit hit, inout Surface surface) {{ surface.base_color *= {factor:.7}; }}")
}

pub fn save_to_picture(bench: &Bench<'_>) -> Result<Vec<Row>> {
    let folder = tempfile::tempdir()?;
    let engine = folder.path().join("engine");
    let materials = folder.path().join("materials");
    for (name, text) in SOURCES {
        save(&engine.join(name), text)?;
    }
    let post_file = engine.join(POST_SHADER);
    let material_file = materials.join("edited.glsl");
    let post = fs::read_to_string(&post_file)?;
    save(&material_file, &material(1.0))?;
    let mut watched = HotReload::materials(&materials);
    watched.engine = Some(engine);

    let mut stage = bench.stage(|_| {})?;
    let edited = Material::default().with_custom(CustomMaterial::new("edited", [Vec4::ZERO; 4]));
    let in_view = Transform::from_xyz(0.0, 0.0, -0.5 * stage.target_distance);
    stage.world.spawn((
        Sphere::new(0.05 * stage.target_distance),
        Materials::new(edited),
        in_view,
        ChildOf(stage.camera),
    ));

    let edit_post = |factor: f64| post.replace(POST_OUTPUT, &format!("vec4(color * {factor:.7}, alpha)"));
    let edits = [
        ("reload post shader", &post_file, &edit_post as &dyn Fn(f64) -> String),
        ("reload material", &material_file, &material),
    ];
    let mut rows = Vec::new();
    for &tracer in &bench.tracers {
        let mut renderer = bench.renderer(tracer)?;
        let view = stage.view();
        renderer.watch_shaders(&watched)?;
        let mut running = Running { renderer, view, stage: &mut stage };
        for (workload, file, edit) in edits {
            let mut times = Vec::new();
            let mut usual = 0f64;
            let mut longest = 0f64;
            for _ in 0..bench.rounds.min(MAX_ROUNDS) {
                running.frame()?;
                let settled = Instant::now() + SETTLE;
                running.frames_until(|_| Instant::now() > settled)?;
                usual = running.frame()?;
                // A number that no run has used, so that no driver has the shader cached.
                let factor = 0.5 + f64::from(SystemTime::UNIX_EPOCH.elapsed()?.subsec_micros()) * 4e-7;
                let before = running.renderer.shader_reloads();
                let saved = Instant::now();
                save(file, &edit(factor))?;
                longest = longest.max(running.frames_until(|renderer| renderer.shader_reloads() > before)?);
                times.push(saved.elapsed().as_secs_f64() * 1e3);
            }
            let row = Row::new(workload, tracer, times).with("usual_frame_ms", usual).with("longest_frame_ms", longest);
            rows.push(row);
        }
    }
    Ok(rows)
}

fn save(path: &Path, text: &str) -> Result<()> {
    fs::create_dir_all(path.parent().context("a shader has no folder")?)?;
    Ok(fs::write(path, text)?)
}

struct Running<'a> {
    renderer: Renderer,
    view: View,
    stage: &'a mut Stage,
}

impl Running<'_> {
    /// Draws a frame, waits for it, and returns its milliseconds.
    fn frame(&mut self) -> Result<f64> {
        let started = Instant::now();
        self.renderer.draw(&mut self.stage.world, &mut self.view)?;
        self.view.wait()?;
        Ok(started.elapsed().as_secs_f64() * 1e3)
    }

    /// Returns the milliseconds of the longest frame.
    fn frames_until(&mut self, is_done: impl Fn(&Renderer) -> bool) -> Result<f64> {
        let started = Instant::now();
        let mut longest = 0f64;
        while !is_done(&self.renderer) {
            ensure!(!signals::has_arrived(), "interrupted");
            longest = longest.max(self.frame()?);
            if let Some(error) = self.renderer.shader_error() {
                bail!("{error}");
            }
            ensure!(started.elapsed() < TIMEOUT, "the edit never arrived");
        }
        Ok(longest)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_post_shader_has_the_line_that_is_edited() {
        assert!(SOURCES.iter().any(|&(name, text)| name == POST_SHADER && text.contains(POST_OUTPUT)));
    }
}
