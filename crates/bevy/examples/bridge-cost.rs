//! Measures what the plugin adds to a frame of Sunlit's, with no window.
//!
//! Usage: `bridge-cost [--gizmo] [--height=1080] [--picture=FILE] [SCENE.gltf EYE TARGET]`, where a place is `X,Y,Z`. Without a scene,
//! it draws 10,000 cubes that stand still. With a gizmo, Bevy needs Sunlit's depth.

use std::collections::BTreeMap;
use std::path::PathBuf;

use bevy::asset::UnapprovedPathMode;
use bevy::camera::RenderTarget;
use bevy::diagnostic::DiagnosticsStore;
use bevy::prelude::*;
use bevy::render::diagnostic::RenderDiagnosticsPlugin;
use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
use bevy::render::render_resource::{PollType, TextureFormat};
use bevy::render::renderer::RenderDevice;
use bevy::render::view::screenshot::{Screenshot, save_to_disk};
use bevy::window::ExitCondition;
use bevy::winit::WinitPlugin;
use sunlit_bevy::prelude::*;

const WARM_UP_FRAMES: usize = 20;
const TIMED_FRAMES: usize = 20;
/// Batches of light meters, which keep a GPU from lowering its clock while it waits for an unoptimised Bevy.
const BALLAST: usize = 12;

fn main() -> Result {
    let (options, arguments): (Vec<String>, Vec<String>) =
        std::env::args().skip(1).partition(|text| text.starts_with("--"));
    let option = |name: &str| options.iter().find_map(|option| option.strip_prefix(name));
    let plugins = DefaultPlugins
        .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
        .set(AssetPlugin { unapproved_path_mode: UnapprovedPathMode::Allow, ..default() });
    let mut app = App::new();
    // One frame at a time, so that no figure holds a wait.
    app.add_plugins(plugins.disable::<WinitPlugin>().disable::<PipelinedRenderingPlugin>());
    app.add_plugins((SunlitPlugin, RenderDiagnosticsPlugin));
    if option("--gizmo").is_some() {
        app.add_systems(Update, |mut gizmos: Gizmos| gizmos.line(Vec3::ZERO, Vec3::Y, Color::WHITE));
    }
    app.finish();
    app.cleanup();
    if let Some(cause) = app.world().resource::<SunlitStatus>().failure() {
        return Err(cause.into());
    }

    let eye = match arguments.as_slice() {
        [] => spawn_cubes(app.world_mut()),
        [path, eye, target] => load(&mut app, path)
            .and(Ok(Transform::from_translation(place(eye)?).looking_at(place(target)?, Vec3::Y)))?,
        _ => return Err("name a scene, an eye and a target, or nothing".into()),
    };
    let world = app.world_mut();
    let height: u32 = option("--height=").map_or(Ok(1080), str::parse)?;
    let image =
        world.add_asset(Image::new_target_texture(height * 16 / 9, height, TextureFormat::Rgba8UnormSrgb, None));
    let lens = Projection::Perspective(PerspectiveProjection { fov: 60f32.to_radians(), ..default() });
    let sunlit = SunlitCamera { target_frame_time: None, ..default() };
    let camera = world.spawn((sunlit, RenderTarget::from(image.clone()), lens, eye)).id();
    let sun = DirectionalLight { shadow_maps_enabled: true, ..default() };
    world.spawn((sun, Transform::from_xyz(1.0, 5.0, 0.6).looking_at(Vec3::ZERO, Vec3::Y)));

    report(&mut app, camera, "CPU")?;
    report(&mut app, camera, "GPU")?;
    if let Some(path) = option("--picture=") {
        app.world_mut().spawn(Screenshot::image(image)).observe(save_to_disk(PathBuf::from(path)));
        (0..5).try_for_each(|_| frame(&mut app))?;
    }
    Ok(())
}

fn place(text: &str) -> Result<Vec3> {
    let numbers: Vec<f32> = text.split(',').map(str::parse).collect::<Result<_, _>>()?;
    Ok(Vec3::from_array(numbers.try_into().map_err(|_| format!("{text} is not X,Y,Z"))?))
}

/// Returns a place for the camera.
fn spawn_cubes(world: &mut World) -> Transform {
    let cube = (
        Mesh3d(world.add_asset(Cuboid::from_length(0.7))),
        MeshMaterial3d::<StandardMaterial>(world.add_asset(Color::WHITE)),
    );
    for index in 0..10_000 {
        let place = Vec3::new((index % 100) as f32 - 50.0, 0.15 * (index * 7 % 11) as f32, (index / 100) as f32 - 50.0);
        world.spawn((cube.clone(), Transform::from_translation(place)));
    }
    Transform::from_xyz(0.0, 35.0, 70.0).looking_at(Vec3::ZERO, Vec3::Y)
}

fn load(app: &mut App, path: &str) -> Result {
    let server = app.world().resource::<AssetServer>().clone();
    let scene = server.load(GltfAssetLabel::Scene(0).from_asset(std::path::absolute(path)?));
    while !server.is_loaded_with_dependencies(&scene) {
        if server.load_state(&scene).is_failed() || server.recursive_dependency_load_state(&scene).is_failed() {
            return Err(format!("{path} cannot be loaded").into());
        }
        frame(app)?;
    }
    app.world_mut().spawn(WorldAssetRoot(scene));
    (0..3).try_for_each(|_| frame(app))
}

fn frame(app: &mut App) -> Result {
    app.update();
    app.world().resource::<RenderDevice>().poll(PollType::wait_indefinitely())?;
    Ok(())
}

/// Prints the median milliseconds on one `processor`, while the camera turns a little.
fn report(app: &mut App, camera: Entity, processor: &str) -> Result {
    let mut times: BTreeMap<String, Vec<f64>> = BTreeMap::new();
    for number in 0..WARM_UP_FRAMES + TIMED_FRAMES {
        let mut eye = app.world_mut().get_mut::<Transform>(camera).ok_or("the camera is gone")?;
        eye.rotate_y(0.0005);
        let meters = vec![LightMeter::at(eye.translation); 4096];
        if processor == "GPU" {
            (0..BALLAST).for_each(|_| _ = app.world_mut().resource_mut::<SunlitRays>().measure_light(meters.clone()));
            app.update();
        } else {
            frame(app)?;
        }
        let status = app.world().resource::<SunlitStatus>();
        let mut own = BTreeMap::from([
            ("CPU, following the world".to_owned(), 1e3 * status.follow_time().as_secs_f64()),
            ("CPU, Sunlit's frame".to_owned(), 1e3 * status.draw_time().as_secs_f64()),
        ]);
        for pass in status.pass_times() {
            *own.entry(format!("GPU, Sunlit, {}", pass.name)).or_default() += pass.milliseconds;
        }
        for diagnostic in app.world().resource::<DiagnosticsStore>().iter() {
            let name = diagnostic.path().as_str().strip_suffix("/elapsed_gpu");
            own.extend(name.zip(diagnostic.value()).map(|(name, time)| (format!("GPU, Bevy, {name}"), time)));
        }
        for (name, time) in own.into_iter().filter(|(name, _)| number >= WARM_UP_FRAMES && name.starts_with(processor))
        {
            times.entry(name).or_default().push(time);
        }
    }
    for (name, mut times) in times {
        times.sort_by(f64::total_cmp);
        println!("{:8.3} ms  {name}", times[times.len() / 2]);
    }
    Ok(())
}
