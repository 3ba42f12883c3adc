use std::path::{Path, PathBuf};

use clap::builder::{PossibleValue, PossibleValuesParser};
use clap::{ArgAction, Args, Parser, Subcommand, ValueEnum, value_parser};
use sunlit::glam::Vec3;
use sunlit::{Aov, DebugView, Exposure, GltfOptions, Mode, Quality, SceneId, ToneMap, Tracer};
use sunlit_assets::DEMOS;

use crate::values::{self, EnvironmentChoice, named};

pub const MAX_FRAMES: u32 = 100_000;

/// Draws glTF scenes with ray-traced light, on any Vulkan 1.3 device.
#[derive(Parser)]
#[command(name = "sunlit", version, args_override_self = true)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// A device's index, or part of its name [default: the best one]
    #[arg(long, global = true)]
    pub device: Option<String>,
    /// Run under Vulkan's validation layer, and fail on any message from it
    #[arg(long, global = true)]
    pub validate: bool,
    /// Say more, such as why each device was passed over
    #[arg(long, short, global = true)]
    pub verbose: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Draw a scene into a file. It needs no display
    Render {
        /// A .gltf or .glb file
        #[arg(value_name = "SCENE")]
        file: PathBuf,
        /// A .png or .jpg (tone-mapped sRGB), .exr (linear radiance), .mp4 or .webm file. In a sequence, #### is the
        /// number of the frame
        #[arg(long, short, value_parser = values::picture_path)]
        output: PathBuf,
        #[command(flatten)]
        options: Options,
        #[command(flatten)]
        film: FilmOptions,
        /// Write figures about the render to this .json file
        #[arg(long, value_name = "FILE")]
        stats: Option<PathBuf>,
    },
    /// Show a scene in a window
    View {
        /// A .gltf or .glb file. It reloads when saved. Drop another on the window to open it
        #[arg(value_name = "SCENE")]
        file: PathBuf,
        #[command(flatten)]
        options: Options,
    },
    /// Show a demo in a window, or with no display draw it into a file
    Demo {
        #[arg(default_value = DEMOS[0].name, value_parser = demo_names())]
        name: String,
        /// Draw into this file instead of a window, as `render` does
        #[arg(long, short, value_parser = values::picture_path)]
        output: Option<PathBuf>,
        #[command(flatten)]
        options: Options,
        #[command(flatten)]
        film: FilmOptions,
        /// Write figures about the render to this .json file
        #[arg(long, value_name = "FILE", requires = "output")]
        stats: Option<PathBuf>,
    },
    /// Bake a scene's light into a glTF file that any viewer shows lit
    Bake(BakeArguments),
    /// Time the tracers and modes
    Bench(BenchArguments),
    /// Check that this GPU draws right, and print a report for a bug tracker
    SelfTest {
        /// Only this mode [default: all]
        #[arg(long, value_parser = named(&MODES))]
        mode: Option<Mode>,
        /// Only this tracer [default: all that the device has]
        #[arg(long, value_parser = named(&TRACERS))]
        tracer: Option<TracerChoice>,
    },
    /// Compile every pipeline, and print what the driver says of each
    #[command(hide = true)]
    Compile(CompileArguments),
    /// List the devices, or what a scene holds
    Info {
        /// A .gltf or .glb file
        #[arg(value_name = "SCENE")]
        file: Option<PathBuf>,
        #[command(flatten)]
        loading: Loading,
    },
}

/// How a glTF file is loaded.
#[derive(Args, Clone, Default)]
pub struct Loading {
    /// One of the file's scenes [default: the one that it names, or else its first]
    #[arg(long, value_name = "INDEX|NAME")]
    pub scene: Option<String>,
    /// A further folder below which the file may read textures and buffers. Repeat it for several
    #[arg(long, value_name = "DIR", value_parser = values::folder)]
    pub assets: Vec<PathBuf>,
}

impl Loading {
    pub fn gltf_options(&self) -> GltfOptions {
        let mut options = GltfOptions::default();
        for folder in &self.assets {
            options = options.allowing(folder);
        }
        if let Some(scene) = &self.scene {
            let Ok(scene) = scene.parse::<SceneId>();
            options = options.scene(scene);
        }
        options
    }
}

/// What is drawn, and how.
#[derive(Args, Clone, Default)]
pub struct Options {
    #[command(flatten)]
    pub loading: Loading,
    /// [default: path; in a window on a GPU, realtime; in a demo, its own]
    #[arg(long, value_parser = named(&MODES))]
    pub mode: Option<Mode>,
    /// [default: auto]
    #[arg(long, value_parser = named(&TRACERS))]
    pub tracer: Option<TracerChoice>,
    /// [default: 1280x720]
    #[arg(long, value_name = "WxH", value_parser = values::size)]
    pub size: Option<[u32; 2]>,
    /// Samples in each pixel, or in realtime the frames that are run [default: 256 in path, 32 in realtime and 16
    /// otherwise; in a window, no limit]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub spp: Option<u32>,
    /// Scattering events: 0 shows only emitters and the environment, 1 is direct light [default: no limit]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(..=1024))]
    pub bounces: Option<u32>,
    /// Picks the noise
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u32,
    /// The camera's position
    #[arg(long, value_name = "X,Y,Z", value_parser = values::vector, allow_hyphen_values = true)]
    pub eye: Option<Vec3>,
    /// What the camera looks at [default: the scene's centre]
    #[arg(long, value_name = "X,Y,Z", value_parser = values::vector, allow_hyphen_values = true)]
    pub target: Option<Vec3>,
    /// The vertical field of view
    #[arg(long, value_name = "DEGREES", value_parser = values::within(1e-4, 179.9))]
    pub fov: Option<f32>,
    /// One of the file's cameras [default: its first, or else a view that frames the scene]
    #[arg(long, value_name = "INDEX|NAME", conflicts_with_all = ["eye", "target"])]
    pub camera: Option<String>,
    /// The lens's radius, for depth of field in path and realtime
    #[arg(long, value_name = "METRES", value_parser = values::within(0.0, 1e9))]
    pub aperture: Option<f32>,
    /// The distance that is sharp [default: that of the target]
    #[arg(long, value_name = "METRES", value_parser = values::within(1e-9, 1e12), requires = "aperture")]
    pub focus: Option<f32>,
    /// The environment [default: daylight, unless the file has lights of its own]
    #[arg(long, value_name = "FILE|R,G,B|sky|gradient", value_parser = values::environment)]
    pub env: Option<EnvironmentChoice>,
    /// The direction to the sun, for --env=sky
    #[arg(long, value_name = "X,Y,Z", value_parser = values::vector, allow_hyphen_values = true, requires = "env")]
    pub sun: Option<Vec3>,
    /// One of the file's material variants
    #[arg(long, value_name = "NAME")]
    pub variant: Option<String>,
    /// One of the file's animations [default: the rest pose; with --time or in a window, the first]
    #[arg(long, value_name = "INDEX|NAME")]
    pub animation: Option<String>,
    /// The moment of the animation or the demo that is drawn, or at which it starts [default: 0]
    #[arg(long, value_name = "SECONDS", value_parser = values::within(-1e9, 1e9), allow_hyphen_values = true)]
    pub time: Option<f32>,
    /// Make every surface opaque, two-sided, flat and Lambertian, with this albedo
    #[arg(long, value_name = "ALBEDO", value_parser = values::within(0.0, 1.0))]
    pub clay: Option<f32>,
    /// Which quantity is drawn. Several, with commas between them, are layers of one EXR [default: color]
    #[arg(long, value_parser = named(&AOVS), value_delimiter = ',', action = ArgAction::Set)]
    pub aov: Vec<Aov>,
    /// For all but EXR: auto, auto with a correction such as auto+1, or fixed stops [default: auto]
    #[arg(long, value_name = "auto|STOPS", value_parser = values::exposure, allow_hyphen_values = true)]
    pub exposure: Option<Exposure>,
    /// For all but EXR [default: agx]
    #[arg(long, value_parser = named(&TONE_MAPS))]
    pub tonemap: Option<ToneMap>,
    /// For all but EXR: the fraction of the light that is spread into glare [default: 0, or a demo's own]
    #[arg(long, value_name = "FRACTION", value_parser = values::within(0.0, 1.0))]
    pub bloom: Option<f32>,
    /// Grades the colours by a .cube file
    #[arg(long, value_name = "FILE")]
    pub grade: Option<PathBuf>,
    /// In realtime, the fraction of the width and the height that is traced [default: 1]
    #[arg(long, value_name = "FRACTION", value_parser = values::within(0.25, 1.0))]
    pub render_scale: Option<f32>,
    /// In realtime, how many rays each traced pixel gets [default: medium]
    #[arg(long, value_parser = named(&QUALITIES))]
    pub quality: Option<Quality>,
    /// In realtime, the GPU time that the render scale and the quality fall to meet [default: none; in a window, 16.7]
    #[arg(long, value_name = "MILLISECONDS", value_parser = values::within(0.1, 1e6))]
    pub frame_time: Option<f32>,
    /// In realtime, what is shown in place of the picture [default: none]
    #[arg(long, value_parser = named(&DEBUG_VIEWS))]
    pub debug_view: Option<DebugChoice>,
}

impl Options {
    /// The files that the options name to be read.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let panorama = if let Some(EnvironmentChoice::File(path)) = &self.env { Some(path.as_path()) } else { None };
        panorama.into_iter().chain(self.grade.as_deref())
    }
}

/// What only a file can hold.
#[derive(Args, Clone, Default)]
pub struct FilmOptions {
    /// Draw a sequence of this many frames, from --time on [default: the animation's length, or else 5 seconds]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(MAX_FRAMES)), requires = "output")]
    pub frames: Option<u32>,
    /// Frames in each second, of a sequence and of --aov=motion [default: 30]
    #[arg(long, value_name = "N", value_parser = values::within(1e-3, 1e3), requires = "output")]
    pub fps: Option<f32>,
    /// Draw a sequence in which the camera goes once around what it looks at
    #[arg(long, requires = "output")]
    pub turntable: bool,
    /// Keep the frames of a sequence that exist, and draw the rest
    #[arg(long, requires = "output")]
    pub resume: bool,
    /// Remove the noise of path mode, with Open Image Denoise
    #[arg(long, requires = "output")]
    pub denoise: bool,
    /// Leave out the environment where the camera sees it, in PNG, EXR and WebM
    #[arg(long, requires = "output")]
    pub transparent: bool,
}

#[derive(Args)]
pub struct BakeArguments {
    /// A .gltf or .glb file
    #[arg(value_name = "SCENE")]
    pub file: PathBuf,
    /// A .glb file. The plain lightmap goes beside it, as NAME.lightmap.exr
    #[arg(long, short)]
    pub output: PathBuf,
    /// The lightmap's width and height
    #[arg(long, value_name = "TEXELS", default_value_t = 2048, value_parser = values::square_size)]
    pub size: u32,
    /// Samples in each texel
    #[arg(long, value_name = "N", default_value_t = 256, value_parser = value_parser!(u32).range(1..))]
    pub spp: u32,
    /// Scattering events: 1 is direct light [default: no limit]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=1024))]
    pub bounces: Option<u32>,
    /// Picks the noise
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u32,
    /// Remove the noise, with Open Image Denoise
    #[arg(long)]
    pub denoise: bool,
    /// The stops by which light is scaled to fit the texture [default: 0, unless that is far too dark or bright]
    #[arg(long, value_name = "STOPS", value_parser = values::within(-60.0, 60.0), allow_hyphen_values = true)]
    pub exposure: Option<f32>,
    /// The environment [default: daylight, unless the file has lights of its own]
    #[arg(long, value_name = "FILE|R,G,B|sky|gradient", value_parser = values::environment)]
    pub env: Option<EnvironmentChoice>,
    /// The direction to the sun, for --env=sky
    #[arg(long, value_name = "X,Y,Z", value_parser = values::vector, allow_hyphen_values = true, requires = "env")]
    pub sun: Option<Vec3>,
    /// One of the file's material variants
    #[arg(long, value_name = "NAME")]
    pub variant: Option<String>,
    /// [default: auto]
    #[arg(long, value_parser = named(&TRACERS))]
    pub tracer: Option<TracerChoice>,
    #[command(flatten)]
    pub loading: Loading,
}

#[derive(Args)]
pub struct CompileArguments {
    /// Only this tracer [default: all that the device has]
    #[arg(long, value_parser = named(&TRACERS))]
    pub tracer: Option<TracerChoice>,
    /// Leave out the scene with every feature
    #[arg(long)]
    pub plain: bool,
    /// Instead, write the shaders that need no ray tracing into this folder
    #[arg(long, value_name = "DIR", value_parser = values::folder)]
    pub spirv: Option<PathBuf>,
}

#[derive(Args)]
pub struct BenchArguments {
    /// A .gltf or .glb file [default: a demo]
    #[arg(value_name = "SCENE")]
    pub file: Option<PathBuf>,
    /// The demo that stands in for a file
    #[arg(long, default_value = DEMOS[0].name, value_parser = demo_names(), conflicts_with = "file")]
    pub demo: String,
    /// Run only these [default: all]
    #[arg(long, value_delimiter = ',')]
    pub only: Vec<Benchmark>,
    /// Timed rounds, after the warm-up [default: 15, or 3 on a CPU device]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub rounds: Option<u32>,
    /// The smaller of the two worlds of `instances` [default: 100000, or 1000 on a CPU device]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=1_000_000))]
    pub instances: Option<u32>,
    /// Also write the results to this .json file
    #[arg(long, value_name = "FILE")]
    pub json: Option<PathBuf>,
    #[command(flatten)]
    pub options: Options,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Benchmark {
    /// The ray walk: closest-hit rays alone
    Walk,
    /// The ray walk, with the scene split, merged and turned
    Forms,
    /// One sample of path, reflect and raster
    Modes,
    /// The ray walk and path, on 12,000 overlapping trees
    Forest,
    /// From the start of the process to its first picture
    Start,
    /// The time and memory that ten times the triangles take to load
    Growth,
    /// A whole frame of realtime
    Realtime,
    /// The error of realtime, against converged path
    Quality,
    /// 1,000 moving lights against 10
    Lights,
    /// What lit fog adds to a realtime frame of the scene
    Fog,
    /// The same for 100,000 particles
    Particles,
    /// The same for 1,000 decals
    Decals,
    /// The same for wind on 50,000 tufts of grass
    Wind,
    /// The same for water, clouds and a projected texture
    Scenery,
    /// The same for a monitor, a held weapon, an outline and the lens
    Camera,
    /// 100,000 and 1,000,000 instances, moving and still
    Instances,
    /// 200 skinned characters
    Characters,
    /// Streaming the scene into a running one
    Streaming,
    /// The longest frame when glass, fog or a panorama first appears
    Hitches,
    /// The scene's GPU memory in a real-time mode
    Memory,
    /// 100,000 gameplay rays
    Rays,
    /// From saving a shader to seeing it
    Reload,
}

/// `None` lets the device decide.
pub type TracerChoice = Option<Tracer>;

/// `None` is the picture itself.
pub type DebugChoice = Option<DebugView>;

pub const MODES: [(&str, Mode); 4] =
    [("path", Mode::Path), ("realtime", Mode::Realtime), ("reflect", Mode::Reflect), ("raster", Mode::Raster)];
pub const TRACERS: [(&str, TracerChoice); 4] = [
    ("auto", None),
    ("pipeline", Some(Tracer::Pipeline)),
    ("query", Some(Tracer::Query)),
    ("compute", Some(Tracer::Compute)),
];
pub const AOVS: [(&str, Aov); 7] = [
    ("color", Aov::Color),
    ("albedo", Aov::Albedo),
    ("normal", Aov::Normal),
    ("position", Aov::Position),
    ("depth", Aov::Depth),
    ("entity", Aov::Entity),
    ("motion", Aov::Motion),
];
pub const DEBUG_VIEWS: [(&str, DebugChoice); 5] = [
    ("none", None),
    ("noisy", Some(DebugView::Noisy)),
    ("motion", Some(DebugView::Motion)),
    ("history", Some(DebugView::HistoryLength)),
    ("cost", Some(DebugView::TraversalCost)),
];
pub const QUALITIES: [(&str, Quality); 3] =
    [("low", Quality::Low), ("medium", Quality::Medium), ("high", Quality::High)];
pub const TONE_MAPS: [(&str, ToneMap); 3] =
    [("neutral", ToneMap::Neutral), ("agx", ToneMap::Agx), ("none", ToneMap::None)];

fn demo_names() -> PossibleValuesParser {
    PossibleValuesParser::new(DEMOS.iter().map(|demo| PossibleValue::new(demo.name).help(demo.about)))
}
