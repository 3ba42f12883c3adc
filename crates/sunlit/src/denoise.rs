//! Clean stills through Open Image Denoise (OIDN), which is loaded at run time.

use std::ffi::{CStr, c_char, c_int, c_void};

use bevy_ecs::world::World;
use glam::{Vec3, Vec4};
use libloading::Library;
use sunlit_shaders::Features;
use sunlit_vulkan_core::{Image, Recorder};

use crate::{Aov, Error, Mode, Picture, Renderer, Settings, View};

const LIBRARY: &str = cfg_select! {
    windows => "OpenImageDenoise.dll",
    target_os = "macos" => "libOpenImageDenoise.2.dylib",
    _ => "libOpenImageDenoise.so.2",
};
const ADVICE: &str = "Install conda-forge's `openimagedenoise`, or a build from openimagedenoise.org, and put the folder \
                      with its libraries on the library path. In Sunlit's repository, `cargo xtask env` installs it and \
                      prints those variables";
/// The guides take as many samples as the picture has, within these.
const MIN_GUIDE_SAMPLES: u32 = 16;
const MAX_GUIDE_SAMPLES: u32 = 64;

const DEVICE_TYPE_CPU: c_int = 1;
const FORMAT_FLOAT3: c_int = 3;

type Object = *mut c_void;

/// The functions of `oidn.h`.
struct Api {
    new_device: unsafe extern "C" fn(c_int) -> Object,
    commit_device: unsafe extern "C" fn(Object),
    get_device_error: unsafe extern "C" fn(Object, *mut *const c_char) -> c_int,
    release_device: unsafe extern "C" fn(Object),
    new_filter: unsafe extern "C" fn(Object, *const c_char) -> Object,
    set_image: unsafe extern "C" fn(Object, *const c_char, *mut c_void, c_int, usize, usize, usize, usize, usize),
    set_bool: unsafe extern "C" fn(Object, *const c_char, bool),
    commit_filter: unsafe extern "C" fn(Object),
    execute_filter: unsafe extern "C" fn(Object),
    release_filter: unsafe extern "C" fn(Object),
}

impl Api {
    fn load() -> Result<Self, libloading::Error> {
        // SAFETY: its initialisers ask nothing of the caller, and each function has this type in version 2.
        unsafe {
            // Its worker threads outlive every device, so it is never unloaded.
            let library: &Library = Box::leak(Box::new(Library::new(LIBRARY)?));
            Ok(Self {
                new_device: *library.get(b"oidnNewDevice")?,
                commit_device: *library.get(b"oidnCommitDevice")?,
                get_device_error: *library.get(b"oidnGetDeviceError")?,
                release_device: *library.get(b"oidnReleaseDevice")?,
                new_filter: *library.get(b"oidnNewFilter")?,
                set_image: *library.get(b"oidnSetSharedFilterImage")?,
                set_bool: *library.get(b"oidnSetFilterBool")?,
                commit_filter: *library.get(b"oidnCommitFilter")?,
                execute_filter: *library.get(b"oidnExecuteFilter")?,
                release_filter: *library.get(b"oidnReleaseFilter")?,
            })
        }
    }
}

/// Open Image Denoise, on the CPU.
///
/// ```no_run
/// # use sunlit::{prelude::*, *};
/// # let (mut world, mut view) = (World::new(), View::default());
/// # let mut renderer = Renderer::new(&Gpu::new(&GpuOptions::default())?)?;
/// let denoiser = Denoiser::load()?;
/// renderer.render(&mut world, &mut view, 16)?;
/// renderer.denoise(&mut world, &mut view, &denoiser)?.save("clean.png")?;
/// # Ok::<(), sunlit::Error>(())
/// ```
pub struct Denoiser {
    api: Api,
    device: Object,
}

/// What tells edges from noise.
#[derive(Clone, Copy)]
pub(crate) struct Guides<'a> {
    pub albedo: &'a [Vec3],
    pub normal: &'a [Vec3],
    /// Whether they have no noise themselves.
    pub are_clean: bool,
}

impl Denoiser {
    /// Finds version 2 on the system's library path. If it is not there, the error says how to get it.
    pub fn load() -> Result<Self, Error> {
        let missing = |cause: libloading::Error| format!("denoising needs Open Image Denoise 2 ({cause}). {ADVICE}");
        let api = Api::load().map_err(|cause| Error::Denoiser(missing(cause)))?;
        // SAFETY: it takes no pointer. A failure gives null, which every call answers with an error.
        let denoiser = Self { device: unsafe { (api.new_device)(DEVICE_TYPE_CPU) }, api };
        denoiser.check()?;
        // SAFETY: the device is valid.
        unsafe { (denoiser.api.commit_device)(denoiser.device) };
        denoiser.check()?;
        Ok(denoiser)
    }

    pub(crate) fn filter(&self, size: [u32; 2], color: &mut [Vec3], guides: Guides<'_>) -> Result<(), Error> {
        let (Self { api, device }, [width, height]) = (self, size.map(|side| side as usize));
        assert_eq!([color.len(), guides.albedo.len(), guides.normal.len()], [width * height; 3]);
        let color = color.as_mut_ptr();
        let [albedo, normal] = [guides.albedo, guides.normal].map(|guide| guide.as_ptr().cast_mut());
        // SAFETY: each image has that size, and outlives the filter. It writes only the output, which may be an input.
        unsafe {
            let filter = (api.new_filter)(*device, c"RT".as_ptr());
            self.check()?;
            for (name, pixels) in [(c"color", color), (c"albedo", albedo), (c"normal", normal), (c"output", color)] {
                (api.set_image)(filter, name.as_ptr(), pixels.cast(), FORMAT_FLOAT3, width, height, 0, 0, 0);
            }
            (api.set_bool)(filter, c"hdr".as_ptr(), true);
            (api.set_bool)(filter, c"cleanAux".as_ptr(), guides.are_clean);
            (api.commit_filter)(filter);
            (api.execute_filter)(filter);
            (api.release_filter)(filter);
        }
        self.check()
    }

    fn check(&self) -> Result<(), Error> {
        let mut message: *const c_char = std::ptr::null();
        // SAFETY: the device is valid or null, and a message lasts until the next call.
        let cause = unsafe {
            let has_failed = (self.api.get_device_error)(self.device, &mut message) != 0;
            has_failed.then(|| if message.is_null() { c"" } else { CStr::from_ptr(message) }.to_string_lossy())
        };
        cause.map_or(Ok(()), |cause| Err(Error::Denoiser(format!("Open Image Denoise failed: {cause}"))))
    }
}

impl Drop for Denoiser {
    fn drop(&mut self) {
        // SAFETY: nothing else holds the device.
        unsafe { (self.api.release_device)(self.device) };
    }
}

impl Renderer {
    /// The samples that a `path` view has gathered, without their noise. The view then starts over.
    pub fn denoise(&mut self, world: &mut World, view: &mut View, denoiser: &Denoiser) -> Result<Picture, Error> {
        let (settings, samples) = (view.settings, view.samples());
        let targets = view.targets_on(self.gpu())?;
        let film = targets.technique.film();
        if settings.mode != Mode::Path || settings.aov != Aov::Color || samples == 0 || film.size() != settings.size {
            return Err(Error::InvalidView(
                "only the colour of a view that has just been drawn in `path` can be denoised".into(),
            ));
        }
        let (is_sharp, features) = (targets.camera.aperture == 0.0, self.scene_features());
        // `path` picks a layer at random, which is noise in the guides, and in what covers a pixel. `reflect` adds them up.
        let mode = if is_sharp && features.has(Features::BLENDING) { Mode::Reflect } else { Mode::Path };
        let has_layers =
            [Features::BLENDING, Features::PARTICLES, Features::FOG].into_iter().any(|any| features.has(any));
        let mut guide = |aov: Aov| {
            let mut view = View { settings: Settings { aov, mode, ..settings }, ..View::default() };
            self.render(world, &mut view, samples.clamp(MIN_GUIDE_SAMPLES, MAX_GUIDE_SAMPLES))
        };
        let (albedo, normal) = (guide(Aov::Albedo)?, guide(Aov::Normal)?);
        let guides = Guides { albedo: albedo.radiance(), normal: normal.radiance(), are_clean: is_sharp };

        let filtered = |image: &Image, is_coverage: bool| -> Result<Vec<Vec4>, Error> {
            let noisy = read_back(image)?;
            let mut clean = noisy.clone();
            denoiser.filter(settings.size, &mut clean, guides)?;
            if is_coverage {
                restore_flat_areas(&mut clean, &noisy, settings.size[0] as usize);
            }
            Ok(clean.iter().map(|pixel| pixel.extend(1.0)).collect())
        };
        let coverage = |image: &Option<Image>| {
            image.as_ref().filter(|_| has_layers || !is_sharp).map(|image| filtered(image, true)).transpose()
        };
        // A frame with no new samples exposes and tone maps it.
        view.denoised = [Some(filtered(&film.radiance, false)?), coverage(&film.unlit)?, coverage(&film.alpha)?];
        view.settings.most_samples = samples;
        let drawn = self.frame(world, &mut [&mut *view], false);
        (view.settings, view.denoised) = (settings, Default::default());
        view.reset();
        drawn.and_then(|()| self.read(view))
    }
}

fn read_back(image: &Image) -> Result<Vec<Vec3>, Error> {
    let mut recorder = Recorder::new(image.device())?;
    let texels = recorder.pass("read back").read_image(image, 0)?;
    recorder.submit()?.wait()?;
    Ok(texels.read()?.into_iter().map(Vec4::truncate).collect())
}

/// A pixel that equals all its neighbours had no noise. This keeps what is opaque or empty exactly so.
fn restore_flat_areas(clean: &mut [Vec3], noisy: &[Vec3], width: usize) {
    let around = |place: usize, end: usize| place.saturating_sub(1)..end.min(place + 2);
    for (index, pixel) in clean.iter_mut().enumerate() {
        let is_flat =
            |row: usize| around(index % width, width).all(|column| noisy[row * width + column] == noisy[index]);
        if around(index / width, noisy.len() / width).all(is_flat) {
            *pixel = noisy[index];
        }
    }
}
