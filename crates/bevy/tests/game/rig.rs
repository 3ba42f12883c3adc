//! A game that draws into an image, and the log that it writes.

use std::fmt::Write as _;
use std::sync::{Mutex, MutexGuard, Once, PoisonError};
use std::time::{Duration, Instant};

use bevy::app::PluginGroupBuilder;
use bevy::camera::RenderTarget;
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::log::LogPlugin;
use bevy::log::tracing::{Event, Level, Subscriber, field::Field};
use bevy::log::tracing_subscriber::layer::{Context, Layer};
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::render_resource::TextureFormat;
use bevy::render::settings::{InstanceFlags, WgpuSettings};
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy::window::ExitCondition;
use bevy::winit::WinitPlugin;
use sunlit_bevy::prelude::*;

pub const SIDE: u32 = 32;

static LOG: Mutex<Vec<(Level, String)>> = Mutex::new(Vec::new());

struct Recorder;

impl<S: Subscriber> Layer<S> for Recorder {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        let mut text = String::new();
        event.record(&mut |_: &Field, value: &dyn std::fmt::Debug| write!(text, "{value:?} ").unwrap());
        LOG.lock().unwrap().push((*event.metadata().level(), text));
    }
}

/// The log is the process's, so tests take turns.
pub fn take_turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    static LOGGING: Once = Once::new();
    let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    LOGGING.call_once(|| {
        let filter = "wgpu=warn,naga=warn".to_owned();
        App::new().add_plugins(LogPlugin { filter, custom_layer: |_| Some(Recorder.boxed()), ..default() });
    });
    LOG.lock().unwrap().clear();
    turn
}

pub fn warnings_with(words: &str) -> usize {
    LOG.lock().unwrap().iter().filter(|(level, text)| *level == Level::WARN && text.contains(words)).count()
}

/// wgpu logs what the validation layer finds.
pub fn assert_no_errors() {
    let log = LOG.lock().unwrap().clone();
    let is_fault = |(level, text): &&(Level, String)| *level == Level::ERROR || text.contains("VALIDATION");
    let faults: Vec<_> = log.iter().filter(is_fault).collect();
    assert!(faults.is_empty(), "{faults:#?}");
}

pub fn plugins() -> PluginGroupBuilder {
    // Without the layer, wgpu would go on unchecked.
    // SAFETY: this only loads the system's Vulkan loader, and asks it.
    let layers = unsafe { sunlit::ash::Entry::load().unwrap().enumerate_instance_layer_properties() }.unwrap();
    assert!(layers.iter().any(|layer| layer.layer_name_as_c_str() == Ok(c"VK_LAYER_KHRONOS_validation")));
    let render_creation = WgpuSettings { instance_flags: InstanceFlags::debugging(), ..default() }.into();
    let renderer = RenderPlugin { render_creation, synchronous_pipeline_compilation: true, ..default() };
    DefaultPlugins.set(renderer).disable::<LogPlugin>()
}

pub fn headless() -> PluginGroupBuilder {
    let no_window = WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() };
    plugins().set(no_window).disable::<WinitPlugin>()
}

pub struct Game {
    pub app: App,
    pub camera: Entity,
    pub target: Handle<Image>,
    _turn: MutexGuard<'static, ()>,
}

impl Game {
    /// Black, with a camera 4 m from the origin that sees 2 m to each side there, and maps no tones.
    pub fn new() -> Self {
        Self::with(|app| app.add_plugins((headless(), SunlitPlugin)))
    }

    pub fn with(add_plugins: impl FnOnce(&mut App) -> &mut App) -> Self {
        let (turn, mut app) = (take_turn(), App::new());
        add_plugins(&mut app);
        app.insert_resource(ClearColor(Color::BLACK)).insert_resource(GlobalAmbientLight::NONE);
        app.finish();
        app.cleanup();
        let world = app.world_mut();
        let target = world.add_asset(Image::new_target_texture(SIDE, SIDE, TextureFormat::Rgba8UnormSrgb, None));
        let camera = world.spawn((camera(), RenderTarget::from(target.clone()), IsDefaultUiCamera)).id();
        Self { app, camera, target, _turn: turn }
    }

    pub fn world(&mut self) -> &mut World {
        self.app.world_mut()
    }

    pub fn camera(&mut self) -> EntityWorldMut<'_> {
        self.app.world_mut().entity_mut(self.camera)
    }

    pub fn spawn(&mut self, mesh: impl Into<Mesh>, material: impl Into<StandardMaterial>, place: [f32; 3]) -> Entity {
        let mesh = Mesh3d(self.world().add_asset(mesh));
        let material = MeshMaterial3d::<StandardMaterial>(self.world().add_asset(material));
        self.world().spawn((mesh, material, Transform::from_translation(place.into()))).id()
    }

    pub fn run_until(&mut self, is_done: impl Fn(&mut World) -> bool) {
        let started = Instant::now();
        while !is_done(self.world()) {
            assert!(started.elapsed() < Duration::from_secs(600) && self.app.should_exit().is_none());
            assert_no_errors();
            self.app.update();
        }
    }

    /// Lets everything arrive and the light settle, and takes a screenshot.
    pub fn picture(&mut self) -> Picture {
        (0..3).for_each(|_| self.app.update());
        self.run_until(|world| !world.resource::<SunlitStatus>().is_streaming());
        (0..16).for_each(|_| self.app.update());
        let shot = Screenshot::image(self.target.clone());
        self.world().spawn(shot).observe(keep_picture);
        self.run_until(|world| world.contains_resource::<Picture>());
        assert_no_errors();
        self.world().remove_resource().unwrap()
    }

    /// Bevy's own picture, and then Sunlit's.
    pub fn both_pictures(&mut self) -> [Picture; 2] {
        let sunlit = self.camera().take::<SunlitCamera>().unwrap();
        let own = self.picture();
        self.camera().insert(sunlit);
        let pictures = [own, self.picture()];
        let has_drawn = !self.world().resource::<SunlitStatus>().pass_times().is_empty();
        assert_eq!(has_drawn, warnings_with("Bevy draws the camera") == 0);
        pictures
    }
}

pub fn camera() -> impl Bundle {
    let lens = Projection::Perspective(PerspectiveProjection { fov: 2.0 * 0.5f32.atan(), ..default() });
    let sunlit = SunlitCamera { target_frame_time: None, ..default() };
    (sunlit, lens, Tonemapping::None, DebandDither::Disabled, Transform::from_xyz(0.0, 0.0, 4.0))
}

pub fn keep_picture(captured: On<ScreenshotCaptured>, mut commands: Commands) {
    commands.insert_resource(Picture(captured.image.clone()));
}

#[derive(Resource)]
pub struct Picture(pub Image);

impl Picture {
    /// The linear colour at a place from -1 to 1, with y up.
    pub fn at(&self, x: f32, y: f32) -> Vec3 {
        let pixel = ((0.5 + 0.5 * Vec2::new(x, -y)) * self.0.size_f32()).as_uvec2();
        self.0.get_color_at(pixel.x, pixel.y).unwrap().to_linear().to_vec3()
    }

    pub fn pixels(&self) -> impl Iterator<Item = Vec3> {
        let width = self.0.width();
        (0..width * self.0.height())
            .map(move |index| self.0.get_color_at(index % width, index / width).unwrap().to_linear().to_vec3())
    }

    pub fn mean(&self) -> Vec3 {
        self.pixels().sum::<Vec3>() / self.pixels().count() as f32
    }
}

/// `share` is of the largest channel, or of a tenth if that is more.
#[track_caller]
pub fn assert_near(got: Vec3, wanted: impl Into<Vec3>, share: f32, what: &str) {
    let wanted: Vec3 = wanted.into();
    assert!(got.abs_diff_eq(wanted, share * wanted.max_element().max(0.1)), "{what}: got {got}, wanted {wanted}");
}

pub fn matte(color: impl Into<Vec3>) -> StandardMaterial {
    StandardMaterial { reflectance: 0.0, ..Color::from(LinearRgba::from_vec3(color.into())).into() }
}

pub fn glowing(color: impl Into<Vec3>) -> StandardMaterial {
    StandardMaterial { emissive: LinearRgba::from_vec3(color.into()), ..matte(Vec3::ZERO) }
}

/// It shines from the camera's right, and gives a white wall through the origin a brightness of 0.5.
pub fn sun() -> impl Bundle {
    let lux = 0.5 * std::f32::consts::PI * std::f32::consts::SQRT_2 / bevy::camera::Exposure::default().exposure();
    (
        DirectionalLight { illuminance: lux, ..default() },
        Transform::from_xyz(1.0, 0.0, 1.0).looking_at(Vec3::ZERO, Vec3::Y),
    )
}
