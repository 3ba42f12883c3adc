use std::path::PathBuf;
use std::sync::Arc;

use ash::vk;
use sunlit_pipelines::SharedPipelines;
use sunlit_vulkan_core::{AdapterInfo, Device, DeviceNeeds, DeviceOptions, ValidationLog, list_adapters};

use crate::{Error, Tracer};

/// How to open a [`Gpu`].
///
/// ```
/// # use sunlit::{prelude::*, *};
/// let mut options = GpuOptions::default();
/// options.device = Some("Radeon".into());
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GpuOptions {
    /// A device's index, or part of its name. By default, the best one.
    pub device: Option<String>,
    /// Turns on Vulkan's validation layer, with its synchronization checks, and collects what it says.
    pub validation: Option<ValidationLog>,
    /// Where compiled pipelines are kept between runs. By default, `sunlit` in the user's cache folder.
    pub cache_folder: Option<PathBuf>,
}

impl Default for GpuOptions {
    fn default() -> Self {
        Self { device: None, validation: None, cache_folder: dirs::cache_dir().map(|folder| folder.join("sunlit")) }
    }
}

impl GpuOptions {
    pub(crate) fn for_device(&self) -> DeviceOptions {
        let Self { device, validation, cache_folder } = self.clone();
        DeviceOptions { device, validation, cache_folder, statistics: false }
    }
}

/// A Vulkan device, as the driver describes it.
///
/// ```no_run
/// # use sunlit::{prelude::*, *};
/// for device in Gpu::list()? {
///     println!("{}: {:?}", device.name, device.tracers);
/// }
/// # Ok::<(), sunlit::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// Its name.
    pub name: String,
    /// The driver's name and version.
    pub driver: String,
    /// Whether it runs on the CPU, as lavapipe does.
    pub is_cpu: bool,
    /// The tracers that it has.
    pub tracers: Vec<Tracer>,
    /// Why Sunlit cannot use it, if it cannot.
    pub unusable: Option<String>,
}

impl DeviceInfo {
    fn new(adapter: &AdapterInfo) -> Self {
        let offered = [
            (Tracer::Pipeline, adapter.ray_tracing.pipelines),
            (Tracer::Query, adapter.ray_tracing.queries),
            (Tracer::Compute, true),
        ];
        Self {
            name: adapter.name.clone(),
            driver: adapter.driver.clone(),
            is_cpu: adapter.kind == vk::PhysicalDeviceType::CPU,
            tracers: offered.into_iter().filter_map(|(tracer, has)| has.then_some(tracer)).collect(),
            unusable: adapter.unusable.clone(),
        }
    }

    /// The tracer that is used unless another is asked for.
    ///
    /// Only a GPU with ray queries has ray tracing hardware. Elsewhere the driver emulates it, and `compute` is faster.
    /// A `pipeline` kernel keeps all its state across each trace, for which RADV spills hundreds of registers.
    pub fn default_tracer(&self) -> Tracer {
        if !self.is_cpu && self.tracers.contains(&Tracer::Query) { Tracer::Query } else { Tracer::Compute }
    }
}

/// An open device. Clones share it, so several renderers can use it, on any threads. They share its compiled pipelines.
///
/// ```no_run
/// # use sunlit::{prelude::*, *};
/// let gpu = Gpu::new(&GpuOptions::default())?;
/// println!("Drawing on {}", gpu.info().name);
/// # Ok::<(), sunlit::Error>(())
/// ```
#[derive(Clone)]
pub struct Gpu {
    pub(crate) device: Device,
    pub(crate) pipelines: SharedPipelines,
    info: Arc<DeviceInfo>,
}

impl Gpu {
    /// Opens a device. It needs no display.
    pub fn new(options: &GpuOptions) -> Result<Self, Error> {
        Ok(Self::adopt(Device::new(&options.for_device())?))
    }

    /// Works on the game's own device, and submits to its queue. Of `options`, only the cache folder applies.
    ///
    /// Sunlit uses the queue only during calls to a [`Renderer`](crate::Renderer), on the calling thread. It never waits
    /// for the device to be idle, and destroys only what it has made.
    ///
    /// # Safety
    ///
    /// - `needs` came from this `instance`, `device` was created with all that it lists, and `queue` is of its family.
    /// - No other thread uses `queue` during a call to a renderer.
    /// - The game destroys the device only after dropping this `Gpu` and its clones, and every `Renderer`, `View` and
    ///   `Pending` that has used it.
    pub unsafe fn from_vulkan(
        options: &GpuOptions,
        entry: &ash::Entry,
        instance: &ash::Instance,
        device: &ash::Device,
        queue: vk::Queue,
        needs: &DeviceNeeds,
    ) -> Result<Self, Error> {
        // SAFETY: the caller's promises.
        Ok(Self::adopt(unsafe { Device::borrow((entry, instance), (device, queue), needs, &options.for_device()) }?))
    }

    /// Drops `owner` only after all that Sunlit has made on the device.
    #[doc(hidden)]
    pub fn keep_alive(&self, owner: impl Send + 'static) {
        self.device.keep_alive(Box::new(owner));
    }

    pub(crate) fn adopt(device: Device) -> Self {
        Self { info: Arc::new(DeviceInfo::new(device.info())), pipelines: SharedPipelines::new(&device), device }
    }

    /// Every device of this machine, by the index that [`GpuOptions::device`] takes.
    pub fn list() -> Result<Vec<DeviceInfo>, Error> {
        Ok(list_adapters()?.iter().map(DeviceInfo::new).collect())
    }

    /// The features that Sunlit needs beside Vulkan 1.3, by their names in the specification.
    pub fn requirements() -> Vec<&'static str> {
        sunlit_vulkan_core::requirements().collect()
    }

    /// What the device is.
    pub fn info(&self) -> &DeviceInfo {
        &self.info
    }

    /// How many textures can be in use at once. One that serves both as colour and as data counts twice.
    pub fn texture_capacity(&self) -> u32 {
        self.device.texture_capacity()
    }

    /// The memory that is allocated on it now, by all its renderers and views.
    pub fn allocated_bytes(&self) -> u64 {
        self.device.allocated_bytes()
    }

    /// The GPU memory that the system lets Sunlit have at present. A frame that needs more gives up detail.
    pub fn memory_budget(&self) -> u64 {
        self.device.memory_use().budget
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_tracer_is_the_drivers_only_on_ray_tracing_hardware() {
        use Tracer::*;
        let defaults = |is_cpu, tracers: &[Tracer]| {
            let info =
                DeviceInfo { name: "".into(), driver: "".into(), is_cpu, tracers: tracers.to_vec(), unusable: None };
            info.default_tracer()
        };
        assert_eq!(defaults(false, &[Pipeline, Query, Compute]), Query);
        assert_eq!(defaults(false, &[Query, Compute]), Query);
        assert_eq!(defaults(false, &[Pipeline, Compute]), Compute);
        assert_eq!(defaults(true, &[Pipeline, Query, Compute]), Compute);
    }
}
