mod cameras;
mod open_file;
mod subject;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use cameras::{PlacedCamera, file_camera, look_at, place_file_camera, place_own_camera};
use open_file::OpenFile;
use sunlit::prelude::*;
use sunlit::{AnimationPlayer, Bounds, ColorGrade, EnvironmentMap, Model, Settings};
use sunlit_assets::{Demo, Viewpoint};

use crate::args::Options;
use crate::clay;
use crate::values::EnvironmentChoice;

/// A world with its camera, ready to draw.
pub struct Stage {
    pub name: String,
    pub world: World,
    pub camera: Entity,
    /// From the camera to what it orbits.
    pub target_distance: f32,
    pub settings: Settings,
    pub color_grade: Option<Handle<ColorGrade>>,
    pub demo: Option<&'static Demo>,
    pub file: Option<OpenFile>,
    pub load_time: Duration,
    /// The camera as it starts.
    placed: PlacedCamera,
    /// Around the file's model, all through its animation.
    bounds: Bounds,
    /// The light that a file without any gets.
    shoulder_light: Option<Entity>,
    filming: Filming,
}

/// How a stage is going to move.
#[derive(Clone, Copy, Default)]
pub struct Filming {
    /// Whether the file's first animation plays, if no other is asked for.
    pub plays: bool,
    /// Whether the camera goes around it. The animation then loops.
    pub turns: bool,
}

impl Stage {
    pub fn from_file(path: &Path, options: &Options) -> Result<Self> {
        Self::for_filming(path, options, Filming::default())
    }

    pub fn for_filming(path: &Path, options: &Options, filming: Filming) -> Result<Self> {
        let started = Instant::now();
        let mut world = World::new();
        let file = OpenFile::new(path, options, &mut world)?;
        let has_animations = world.get::<AnimationPlayer>(file.root).is_some();
        if let Some(wanted) = &options.animation {
            file.choose_animation(&mut world, wanted)?;
        } else if has_animations && (options.time.is_some() || filming.plays) {
            file.choose_animation(&mut world, "0")?;
        } else if options.time.is_some() {
            tracing::warn!("--time has no effect: the scene has no animations");
        }
        let mut bounds = file.bounds_in_motion(&mut world, options)?;
        if bounds.is_empty() || !bounds.radius().is_normal() {
            bounds = Bounds { min: Vec3::NEG_ONE, max: Vec3::ONE };
        }
        file.hold_pose(&mut world, options.time.unwrap_or(0.0));
        let model = file.as_posed(&world, options)?;
        let placed = match file_camera(&model, options)? {
            Some((camera, placement)) => place_file_camera(camera, placement, bounds, options),
            None => place_own_camera(bounds, filming.turns, options)?,
        };
        let stage = Self::new(path.display().to_string(), world, placed, None, options, started)?;
        let mut stage = Self { file: Some(file), bounds, filming, ..stage };
        stage.light(&model, options);
        Ok(stage)
    }

    /// Without an environment among the options, the model decides on the light.
    fn light(&mut self, model: &Model, options: &Options) {
        if options.env.is_some() {
            return;
        }
        let is_dark = options.clay.is_none() && lights_itself(model);
        self.world.insert_resource(if is_dark { Environment::BLACK } else { Environment::Gradient });
        if let Some(old) = self.shoulder_light.take() {
            self.world.despawn(old);
        }
        // A light over the camera's shoulder makes the model stand out from the gradient.
        let light = (Light::directional(8.0).with_size(0.05), self.placed.shoulder());
        self.shoulder_light = (!is_dark).then(|| self.world.spawn(light).id());
    }

    /// Applies a saved version of the file, if there is one.
    pub fn reload(&mut self, options: &Options) -> Result<()> {
        let Some(file) = &mut self.file else { return Ok(()) };
        if let Some(model) = file.reload(&mut self.world, options)? {
            self.light(&model, options);
        }
        Ok(())
    }

    pub fn from_demo(demo: &'static Demo, options: &Options) -> Result<Self> {
        Self::from_code(demo, demo.spawn, options)
    }

    /// What `spawn` makes, with the settings of `demo`.
    pub fn from_code(
        demo: &'static Demo,
        spawn: impl FnOnce(&mut World) -> Result<Viewpoint, sunlit::Error>,
        options: &Options,
    ) -> Result<Self> {
        ensure!(
            options.camera.is_none()
                && options.variant.is_none()
                && options.animation.is_none()
                && options.loading.scene.is_none(),
            "a demo has no scenes, cameras, variants or animations to choose from"
        );
        let started = Instant::now();
        let mut world = World::new();
        let start = spawn(&mut world)?;
        sunlit_assets::animate(&mut world, options.time.unwrap_or(0.0));
        let placed = look_at(
            options.eye.unwrap_or(start.eye),
            options.target.unwrap_or(start.target),
            options.fov.unwrap_or(start.fov),
        )?;
        Self::new(demo.name.into(), world, placed, Some(demo), options, started)
    }

    fn new(
        name: String,
        mut world: World,
        placed: PlacedCamera,
        demo: Option<&'static Demo>,
        options: &Options,
        started: Instant,
    ) -> Result<Self> {
        if let Some(choice) = &options.env {
            world.insert_resource(environment(choice, options.sun)?);
        }
        if let Some(albedo) = options.clay {
            clay::apply(&mut world, albedo)?;
        }
        let camera = world.spawn(placed.components(options)).id();

        let mut settings = Settings::default();
        if let Some(demo) = demo {
            (demo.configure)(&mut settings);
        }
        settings.camera = Some(camera);
        settings.time = options.time.unwrap_or(0.0);
        settings.seed = options.seed;
        settings.mode = options.mode.unwrap_or(settings.mode);
        settings.size = options.size.unwrap_or(settings.size);
        settings.bounces = options.bounces.unwrap_or(settings.bounces);
        settings.aov = options.aov.first().copied().unwrap_or(settings.aov);
        settings.exposure = options.exposure.unwrap_or(settings.exposure);
        settings.tone_map = options.tonemap.unwrap_or(settings.tone_map);
        settings.bloom = options.bloom.unwrap_or(settings.bloom);
        settings.render_scale = options.render_scale.unwrap_or(settings.render_scale);
        settings.quality = options.quality.unwrap_or(settings.quality);
        settings.target_frame_time = options.frame_time.map(|milliseconds| Duration::from_secs_f32(milliseconds / 1e3));
        settings.debug_view = options.debug_view.flatten();
        let color_grade =
            options.grade.as_ref().map(ColorGrade::open).transpose().context("the colour grade")?.map(Handle::new);
        Ok(Self {
            name,
            world,
            camera,
            target_distance: placed.target_distance,
            settings,
            color_grade,
            demo,
            file: None,
            load_time: started.elapsed(),
            placed,
            bounds: Bounds::EMPTY,
            shoulder_light: None,
            filming: Filming::default(),
        })
    }

    /// Poses it as at this time, with the camera this many turns around its target.
    pub fn go_to(&mut self, seconds: f32, turns: f32, options: &Options) -> Result<()> {
        let mut placed = self.placed;
        if let Some(file) = &self.file {
            let period = self.loop_seconds();
            file.hold_pose(&mut self.world, period.map_or(seconds, |period| seconds.rem_euclid(period)));
            if let Some((camera, placement)) = file_camera(&file.as_posed(&self.world, options)?, options)? {
                placed = place_file_camera(camera, placement, self.bounds, options);
            }
        } else {
            sunlit_assets::animate(&mut self.world, seconds);
        }
        let placed = placed.turned(turns);
        self.world.entity_mut(self.camera).insert(placed.components(options));
        if let Some(light) = self.shoulder_light {
            self.world.entity_mut(light).insert(placed.shoulder());
        }
        Ok(())
    }

    /// Of the file's animation, if it loops.
    pub fn loop_seconds(&self) -> Option<f32> {
        self.file.as_ref()?.duration(&self.world).filter(|&seconds| self.filming.turns && seconds > 0.0)
    }

    /// Of the file's animation, if one is chosen and has not ended.
    pub fn seconds_left(&self) -> Option<f32> {
        Some(self.file.as_ref()?.duration(&self.world)? - self.settings.time).filter(|&seconds| seconds > 0.0)
    }

    /// The tracer that was asked for, or else the demo's own if `gpu` has it.
    pub fn tracer(&self, gpu: &Gpu, options: &Options) -> Option<Tracer> {
        options.tracer.unwrap_or_else(|| self.demo?.tracer.filter(|tracer| gpu.info().tracers.contains(tracer)))
    }

    /// The glTF file, and the buffers and images that it names.
    pub fn files(&self) -> Vec<PathBuf> {
        let model = self.file.as_ref().and_then(|file| file.model.get());
        model.map(|model| model.get().files.clone()).unwrap_or_default()
    }

    /// The player of the file's animations, if it has any.
    pub fn player(&mut self) -> Option<&mut AnimationPlayer> {
        self.world.get_mut::<AnimationPlayer>(self.file.as_ref()?.root).map(|player| player.into_inner())
    }

    pub fn view(&self) -> View {
        let mut view = View::default();
        view.settings = self.settings;
        view.color_grade = self.color_grade.clone();
        view
    }
}

fn environment(choice: &EnvironmentChoice, sun: Option<Vec3>) -> Result<Environment> {
    ensure!(sun.is_none() || *choice == EnvironmentChoice::Sky, "--sun needs --env=sky");
    Ok(match choice {
        EnvironmentChoice::Sky => Environment::Sky(sun.map(Sky::with_sun).unwrap_or_default()),
        EnvironmentChoice::Gradient => Environment::Gradient,
        EnvironmentChoice::Constant(radiance) => Environment::Constant(*radiance),
        EnvironmentChoice::File(path) => Environment::map(EnvironmentMap::open(path).context("the environment")?),
    })
}

/// A prop's glowing parts are not meant to light it, but those of a scene with its own camera are.
fn lights_itself(model: &Model) -> bool {
    let visible = || model.visible_nodes().into_iter().map(|index| &model.nodes[index]);
    let has_emitters =
        || visible().flat_map(|node| &node.materials).any(|material| material.get().emission != Vec3::ZERO);
    visible().any(|node| node.light.is_some_and(|light| light.intensity > 0.0))
        || (model.nodes.iter().any(|node| node.camera.is_some()) && has_emitters())
}
