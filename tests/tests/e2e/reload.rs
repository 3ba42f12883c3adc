//! Shaders are edited while frames run.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use sunlit::prelude::*;
use sunlit::{Aov, HotReload};
use sunlit_tests::*;

/// Only there so that a fault fails the test instead of hanging it.
const PATIENCE: Duration = Duration::from_secs(240);

struct Running {
    rig: Rig,
    world: World,
}

impl Running {
    fn start(tracer: Tracer, watched: &HotReload) -> Self {
        let mut world = stage(Camera::default(), Vec3::Z, Vec3::ZERO);
        let paint = Material::default().with_custom(CustomMaterial::new("paint", [Vec4::ZERO; 4]));
        spawn(&mut world, Geometry::quad(9.0, 9.0), paint, Transform::IDENTITY);
        let mut rig = Rig::new(tracer, Mode::Path, [2, 2]).with(|settings| settings.aov = Aov::Albedo);
        rig.renderer.watch_shaders(watched).unwrap();
        Self { rig, world }
    }

    fn color(&mut self) -> Vec3 {
        mean(&self.rig.frame(&mut self.world))
    }

    #[track_caller]
    fn until(&mut self, is_done: impl Fn(Vec3, Option<&str>) -> bool) {
        let started = Instant::now();
        while !is_done(self.color(), self.rig.renderer.shader_error()) {
            assert!(started.elapsed() < PATIENCE, "still {} and {:?}", self.color(), self.rig.renderer.shader_error());
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    /// Accumulation must have restarted, or the mean would never be exactly the new colour.
    #[track_caller]
    fn reloads_once_to(&mut self, wanted: Vec3, edit: impl FnOnce()) {
        let before = self.rig.renderer.shader_reloads();
        edit();
        self.until(|color, error| color == wanted && error.is_none());
        assert_eq!(self.rig.renderer.shader_reloads(), before + 1);
    }

    #[track_caller]
    fn keeps_drawing_and_says(&mut self, words: &[&str], edit: impl FnOnce()) {
        let before = self.color();
        edit();
        self.until(|_, error| error.is_some_and(|error| words.iter().all(|word| error.contains(word))));
        assert_eq!(self.color(), before);
    }
}

fn paint(includes: &str, color: &str) -> String {
    format!(
        "{includes}\nvoid material(MaterialHit hit, inout Surface surface) {{\n    surface.base_color = {color};\n}}\n"
    )
}

fn write(path: &Path, text: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

fn save_by_rename(path: &Path, text: &str) {
    write(&path.with_extension("tmp"), text);
    fs::rename(path.with_extension("tmp"), path).unwrap();
}

#[cfg(unix)]
#[test]
fn a_linked_material_reloads_and_so_does_a_folder_that_was_made_anew() {
    let folder = tempfile::tempdir().unwrap();
    let [materials, shared] = ["materials", "shared/paint.glsl"].map(|name| folder.path().join(name));
    let file = materials.join("paint.glsl");
    write(&shared, paint("", "vec3(1, 0, 0)"));
    fs::create_dir(&materials).unwrap();
    std::os::unix::fs::symlink(&shared, &file).unwrap();
    let mut running = Running::start(Tracer::Compute, &HotReload::materials(&materials));
    running.reloads_once_to(Vec3::Y, || write(&shared, paint("", "vec3(0, 1, 0)")));

    running.keeps_drawing_and_says(&["materials"], || fs::remove_dir_all(&materials).unwrap());
    for (wanted, color) in [(Vec3::Z, "vec3(0, 0, 1)"), (Vec3::X, "vec3(1, 0, 0)")] {
        write(&file, paint("", color));
        running.until(|color, error| color == wanted && error.is_none());
    }
}

#[test]
fn a_material_and_its_includes_reload_however_they_are_saved_and_survive_errors() {
    let folder = tempfile::tempdir().unwrap();
    let materials = folder.path().join("materials");
    let (file, include, outside) =
        (materials.join("paint.glsl"), materials.join("lib/colors.glsl"), folder.path().join("common/new.glsl"));
    write(&include, "const vec3 COLOR = vec3(0.25);");
    write(&file, paint("", "vec3(1, 0, 0)"));
    // On `pipeline`, where the device has it, the binding table must change together with the pipeline.
    let mut running = Running::start(tracers()[0], &HotReload::materials(&materials));
    assert_eq!(running.color(), Vec3::X);

    running.reloads_once_to(Vec3::Y, || save_by_rename(&file, &paint("", "vec3(0, 1, 0)")));
    running.reloads_once_to(Vec3::Z, || save_by_rename(&file, &paint("", "vec3(0, 0, 1)")));
    running.reloads_once_to(Vec3::splat(0.25), || {
        write(&file, "");
        write(&file, paint("#include \"lib/colors.glsl\"", "COLOR"));
    });
    running.reloads_once_to(Vec3::splat(0.5), || write(&include, "const vec3 COLOR = vec3(0.5);"));

    running.keeps_drawing_and_says(&["paint.glsl:3", "'mistake'"], || write(&file, paint("", "mistake")));
    running.keeps_drawing_and_says(&["paint.glsl:2", "NUL"], || write(&file, "\n\0"));
    running.keeps_drawing_and_says(&["paint.glsl:1", "new.glsl"], || {
        write(&file, paint("#include \"../common/new.glsl\"", "NEW"))
    });
    running.keeps_drawing_and_says(&["new.glsl:2", "syntax"], || write(&outside, "\nconst vec3 NEW = = 1;"));
    running.reloads_once_to(Vec3::splat(0.75), || write(&outside, "const vec3 NEW = vec3(0.75);"));

    // The tracer that was not in use has the edit too.
    running.rig.renderer.set_tracer(Some(Tracer::Compute)).unwrap();
    running.until(|color, _| color == Vec3::splat(0.75));
    running.reloads_once_to(Vec3::X, || write(&outside, "const vec3 NEW = vec3(1, 0, 0);"));
}

#[test]
fn the_engines_own_shaders_reload() {
    let folder = tempfile::tempdir().unwrap();
    sunlit_shaders::SOURCES.iter().for_each(|(name, text)| write(&folder.path().join(name), text));
    let mut watched = HotReload::default();
    watched.engine = Some(folder.path().to_owned());
    let mut running = Running::start(Tracer::Compute, &watched);
    assert_eq!(running.color(), Vec3::ONE);

    let file = folder.path().join("kernels/visible.glsl");
    let text = fs::read_to_string(&file).unwrap();
    running.reloads_once_to(Vec3::splat(0.5), || {
        write(&file, text.replace("? surface.base_color", "? 0.5 * surface.base_color"))
    });
    running.keeps_drawing_and_says(&["kernels/visible.glsl:1:"], || {
        write(&file, format!("broken {text}").replacen("//", "!;//", 1))
    });
}
