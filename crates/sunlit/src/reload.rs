//! Hot reload. A thread watches, compiles and builds pipelines, and the frame only swaps them in.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, RwLock};
use std::thread::JoinHandle;

use crossbeam::channel::{Receiver, Sender, unbounded};
use sunlit_pipelines::{Built, Variant};
use sunlit_shader_compiler::{Compiler, Sources};
use sunlit_shaders::{Module, SOURCE_FOLDER, ShaderSet};
use sunlit_vulkan_core::Device;

use crate::Error;
use crate::shader_watch::{Watcher, WatcherStop};

/// A kernel that has not been used for this many frames is no longer rebuilt in the background. Kernels take the driver
/// long to compile, and a game that changes its mode or its scene leaves many behind.
const KERNEL_IDLE_FRAMES: u64 = 60;

/// Which shaders [`Renderer::watch_shaders`](crate::Renderer::watch_shaders) follows.
///
/// ```no_run
/// # use sunlit::{prelude::*, *};
/// # let mut renderer = Renderer::new(&Gpu::new(&GpuOptions::default())?)?;
/// renderer.watch_shaders(&HotReload::materials("materials"))?;
/// # Ok::<(), sunlit::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct HotReload {
    /// The game's custom materials and post effects: every `.glsl` file directly in this folder.
    pub materials: Option<PathBuf>,
    /// Sunlit's own GLSL. By default, the folder that it was built from if that is still there.
    pub engine: Option<PathBuf>,
}

impl Default for HotReload {
    fn default() -> Self {
        Self { materials: None, engine: Path::new(SOURCE_FOLDER).is_dir().then(|| SOURCE_FOLDER.into()) }
    }
}

impl HotReload {
    /// The default, with this folder of materials.
    pub fn materials(folder: impl Into<PathBuf>) -> Self {
        Self { materials: Some(folder.into()), ..Self::default() }
    }
}

/// New shaders, with pipelines for what is being drawn.
pub(crate) struct Update {
    pub shaders: Arc<ShaderSet>,
    pub prepared: Vec<(Variant, Built)>,
    /// False for the second update of an edit, which follows the one for the shaders on screen.
    pub is_new_edit: bool,
}

enum Report {
    Update(Update),
    /// The error, if the compile ended in one.
    Finished(Option<String>),
}

/// The render thread's side of hot reload.
pub(crate) struct Reloader {
    pub error: Option<String>,
    pub reloads: u64,
    #[cfg(feature = "window")]
    pub options: HotReload,
    frame: u64,
    /// Each variant with the last frame that used it.
    in_use: Arc<RwLock<HashMap<Variant, u64>>>,
    reports: Receiver<Report>,
    thread: Option<(WatcherStop, JoinHandle<()>)>,
}

impl Reloader {
    /// The first compile happens here, so that the first frame already has the game's materials.
    pub fn start(device: &Device, shaders: Arc<ShaderSet>, options: &HotReload) -> Result<Self, Error> {
        let sources = Sources::new(options.engine.clone(), options.materials.clone());
        let (mut watcher, stop) = Watcher::new(&sources)?;
        let (sender, reports) = unbounded();
        let in_use = Arc::default();
        let mut worker =
            Worker { device: device.clone(), sources, shaders, in_use: Arc::clone(&in_use), reports: sender };
        worker.catch_up(&mut watcher);
        let thread = std::thread::spawn(move || {
            while watcher.wait() {
                worker.catch_up(&mut watcher);
            }
        });
        Ok(Self {
            error: None,
            reloads: 0,
            #[cfg(feature = "window")]
            options: options.clone(),
            frame: 0,
            in_use,
            reports,
            thread: Some((stop, thread)),
        })
    }

    /// Tells the thread what the last frame `used`, and returns what it has finished. It never waits for a compile.
    pub fn poll(&mut self, used: HashSet<Variant>) -> Vec<Update> {
        self.frame += 1;
        if let Ok(mut in_use) = self.in_use.write() {
            in_use.extend(used.into_iter().map(|variant| (variant, self.frame)));
            in_use
                .retain(|variant, last| variant.program.tracer().is_none() || self.frame - *last < KERNEL_IDLE_FRAMES);
        }
        let mut updates = Vec::new();
        for report in self.reports.try_iter() {
            match report {
                Report::Update(update) => {
                    self.reloads += u64::from(update.is_new_edit);
                    self.error = None;
                    updates.push(update);
                }
                Report::Finished(error) => {
                    if let Some(message) = &error
                        && error != self.error
                    {
                        tracing::error!("{message}");
                    }
                    self.error = error;
                }
            }
        }
        updates
    }
}

impl Drop for Reloader {
    fn drop(&mut self) {
        // The thread holds the device, which must not be in use while the process exits.
        if let Some((stop, thread)) = self.thread.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}

struct Worker {
    device: Device,
    sources: Sources,
    shaders: Arc<ShaderSet>,
    in_use: Arc<RwLock<HashMap<Variant, u64>>>,
    reports: Sender<Report>,
}

impl Worker {
    fn catch_up(&mut self, watcher: &mut Watcher) {
        loop {
            let error = self.reload().err().map(|error| error.to_string());
            let _ = self.reports.send(Report::Finished(error));
            // An edit in a folder that was not yet watched would otherwise be missed.
            if !watcher.follow(&self.sources) {
                return;
            }
        }
    }

    /// Compiles and sends the shaders that are on screen first, and then the rest.
    fn reload(&mut self) -> Result<(), Box<dyn std::error::Error>> {
        let compiler = Compiler::new(&self.sources)?;
        let mut stages = vec![compiler.modules()];
        // Modules that number the materials differently cannot be mixed.
        let is_numbered_alike = compiler.numbers_like(&self.shaders);
        if is_numbered_alike {
            let on_screen = self.in_use().into_iter().flat_map(|variant| variant.modules(&self.shaders));
            let urgent: HashSet<Module> = on_screen.filter(|&module| self.shaders.get(module).is_some()).collect();
            stages.insert(0, urgent.into_iter().collect());
        }
        let mut is_new_edit = true;
        for modules in stages {
            let mut shaders = ShaderSet::clone(&self.shaders);
            if compiler.update(&mut shaders, &modules)? == 0 && is_numbered_alike {
                continue;
            }
            let is_touched = |&variant: &Variant| {
                let hashes = Built::source_hashes(&shaders, variant);
                hashes.is_some() && hashes != Built::source_hashes(&self.shaders, variant)
            };
            let device = &self.device;
            let touched = self.in_use().into_iter().filter(is_touched);
            let prepared = Built::side_by_side(touched, |variant| Built::new(device, &shaders, variant))?;
            self.shaders = Arc::new(shaders);
            let update =
                Update { shaders: self.shaders.clone(), prepared, is_new_edit: std::mem::take(&mut is_new_edit) };
            let _ = self.reports.send(Report::Update(update));
        }
        Ok(())
    }

    fn in_use(&self) -> HashSet<Variant> {
        self.in_use.read().map(|in_use| in_use.keys().copied().collect()).unwrap_or_default()
    }
}
