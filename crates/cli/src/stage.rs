mod open_file;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use open_file::OpenFile;
use sunlit::glam::Affine3A;
use sunlit::prelude::*;
use sunlit::{AnimationPlayer, Bounds, ColorGrade, EnvironmentMap, GlobalTransform, Model, Projection, Settings};
use sunlit_assets::{Demo, Viewpoint};

use crate::args::Options;
use crate::clay;
use crate::values::EnvironmentChoice;

const DEFAULT_FOV_DEGREES: f32 = 40.0;
/// From a scene's centre to the camera that frames it: glTF's front is +Z.
const FRAMING_DIRECTION: Vec3 = Vec3::new(0.3, 0.25, 1.0);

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
}

/// A camera before it is spawned.
struct PlacedCamera {
    camera: Camera,
    transform: Transform,
    target_distance: f32,
}

impl Stage {
    pub fn from_file(path: &Path, options: &Options) -> Result<Self> {
        let started = Instant::now();
        let mut world = World::new();
        let file = OpenFile::new(path, options, &mut world)?;
        if let Some(wanted) = &options.animation {
            file.hold_pose(&mut world, wanted, options.time.unwrap_or(0.0))?;
        } else if let Some(seconds) = options.time {
            if world.get::<AnimationPlayer>(file.root).is_some() {
                file.hold_pose(&mut world, "0", seconds)?;
            } else {
                tracing::warn!("--time has no effect: the scene has no animations");
            }
        }
        let model = file.as_posed(&world, options)?;
        let mut bounds = model.bounds();
        if bounds.is_empty() || !bounds.radius().is_normal() {
            bounds = Bounds { min: Vec3::NEG_ONE, max: Vec3::ONE };
        }
        let placed = match file_camera(&model, options)? {
            Some((camera, placement)) => place_file_camera(camera, placement, bounds, options),
            None => {
                let fov = options.fov.unwrap_or(DEFAULT_FOV_DEGREES);
                let target = options.target.unwrap_or(bounds.center());
                look_at(options.eye.unwrap_or_else(|| framing_eye(bounds, target, fov, options)), target, fov)?
            }
        };
        if options.env.is_none() && options.clay.is_none() && lights_itself(&model) {
            world.insert_resource(Environment::BLACK);
        } else if options.env.is_none() {
            // The gradient is the default, and a light over the camera's shoulder makes the model stand out from it.
            let aim = placed.transform * Transform::default().looking_to(Vec3::new(0.5, -0.7, -0.5), Vec3::Y);
            world.spawn((Light::directional(8.0).with_size(0.05), aim));
        }
        Ok(Self { file: Some(file), ..Self::new(path.display().to_string(), world, placed, None, options, started)? })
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
        let PlacedCamera { camera, transform, target_distance } = placed;
        let camera =
            camera.with_depth_of_field(options.aperture.unwrap_or(0.0), options.focus.unwrap_or(target_distance));
        let camera = world.spawn((camera, transform)).id();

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
        settings.aov = options.aov.unwrap_or(settings.aov);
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
            target_distance,
            settings,
            color_grade,
            demo,
            file: None,
            load_time: started.elapsed(),
        })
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

/// A camera of the glTF file, on one of the nodes that have it.
struct FileCamera<'a> {
    index: usize,
    name: &'a str,
    node_name: &'a str,
    camera: Camera,
    placement: Affine3A,
}

/// The camera that was asked for. Without any option for one, it is the file's first.
fn file_camera(model: &Model, options: &Options) -> Result<Option<(Camera, Affine3A)>> {
    let mut cameras = Vec::new();
    for (node, placement) in model.nodes.iter().zip(model.model_from_nodes()) {
        if let (Some((index, name)), Some(camera)) = (&node.camera_id, node.camera) {
            cameras.push(FileCamera { index: *index, name, node_name: &node.name, camera, placement });
        }
    }
    cameras.sort_by_key(|camera| camera.index);
    let found = match &options.camera {
        None if options.eye.is_some() || options.target.is_some() => None,
        None => cameras.first(),
        Some(wanted) => {
            let by_index = cameras.iter().find(|camera| wanted.parse() == Ok(camera.index));
            let by_name = cameras.iter().find(|camera| camera.name == wanted || camera.node_name == wanted);
            let known: Vec<String> =
                cameras.iter().map(|camera| format!("{} {:?}", camera.index, camera.name)).collect();
            let missing = || anyhow!("there is no camera {wanted:?}; the scene has [{}]", known.join(", "));
            Some(by_index.or(by_name).ok_or_else(missing)?)
        }
    };
    Ok(found.map(|found| (found.camera, found.placement)))
}

fn place_file_camera(mut camera: Camera, placement: Affine3A, bounds: Bounds, options: &Options) -> PlacedCamera {
    if let Some(fov) = options.fov {
        camera.projection = Projection::Perspective { vertical_fov: fov.to_radians() };
    }
    let placement = GlobalTransform::from(placement);
    let [forward, up] = [Vec3::NEG_Z, Vec3::Y].map(|axis| placement.affine().transform_vector3(axis));
    let transform = Transform::from_translation(placement.translation()).looking_to(forward, up);
    let to_center = (bounds.center() - transform.translation).dot(*transform.forward());
    PlacedCamera { camera, transform, target_distance: to_center.max(0.25 * bounds.radius()) }
}

fn look_at(eye: Vec3, target: Vec3, fov_degrees: f32) -> Result<PlacedCamera> {
    let forward = (target - eye).try_normalize().context("the eye and the target are the same point")?;
    // Straight up or down, +Y cannot be up, so the front of the scene is at the bottom.
    let up = if forward.x.abs().max(forward.z.abs()) < 1e-6 { Vec3::Z * forward.y } else { Vec3::Y };
    let transform = Transform::from_translation(eye).looking_to(forward, up);
    Ok(PlacedCamera {
        camera: Camera::perspective(fov_degrees.to_radians()),
        transform,
        target_distance: eye.distance(target),
    })
}

/// The nearest place from which every corner of the box is in view, with a margin.
fn framing_eye(bounds: Bounds, target: Vec3, fov_degrees: f32, options: &Options) -> Vec3 {
    let [width, height] = options.size.unwrap_or(Settings::default().size).map(|side| side as f32);
    let slope = 0.9 * (0.5 * fov_degrees.to_radians()).tan() * Vec2::new(width / height, 1.0);
    let view_from_world = Transform::default().looking_to(-FRAMING_DIRECTION, Vec3::Y).rotation.inverse();
    let distance_for = |corner: u8| {
        let is_high = sunlit::glam::BVec3::new(corner & 1 != 0, corner & 2 != 0, corner & 4 != 0);
        let seen = view_from_world * (Vec3::select(is_high, bounds.max, bounds.min) - target);
        seen.z + (seen.truncate().abs() / slope).max_element()
    };
    target + FRAMING_DIRECTION.normalize() * (0..8).map(distance_for).fold(0.0, f32::max)
}
