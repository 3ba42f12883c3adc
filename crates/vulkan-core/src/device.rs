use std::ffi::{CString, c_char};
use std::mem::ManuallyDrop;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ash::{ext, khr, vk};

use crate::adapter::{self, Adapter, AdapterInfo};
use crate::bindless::Bindless;
use crate::features::{Features, RayTracing};
use crate::instance::{Instance, ValidationLog};
use crate::pipeline_cache::PipelineCache;
use crate::retirement::Retirement;
use crate::submission::CommandSlot;
use crate::swapchain::{Surface, Swapchain, Window};
use crate::{Result, VkContext};

/// How to open a device.
#[derive(Clone, Debug, Default)]
pub struct DeviceOptions {
    /// An index or part of a name. By default, the best device.
    pub device: Option<String>,
    /// Turns on the validation layer with its synchronization checks, and collects what it says.
    pub validation: Option<ValidationLog>,
    /// Where compiled pipelines are kept between runs.
    pub cache_folder: Option<PathBuf>,
}

/// A Vulkan device with one queue. Clones share it, and it may be used from several threads.
#[derive(Clone)]
pub struct Device(pub(crate) Arc<Shared>);

type Destructor = Box<dyn FnOnce(&Shared) + Send>;

pub(crate) struct Shared {
    pub raw: ash::Device,
    pub adapter: Adapter,
    pub allocator: ManuallyDrop<vk_mem::Allocator>,
    pub bindless: Bindless,
    pub pipeline_cache: PipelineCache,
    pub structures: khr::acceleration_structure::Device,
    pub ray_pipelines: khr::ray_tracing_pipeline::Device,
    pub debug: Option<ext::debug_utils::Device>,
    pub queue: Mutex<Queue>,
    pub timeline: vk::Semaphore,
    pub retirement: Mutex<Retirement<Destructor>>,
    pub idle_slots: Mutex<Vec<CommandSlot>>,
    pub instance: Arc<Instance>,
}

pub(crate) struct Queue {
    pub raw: vk::Queue,
    pub last_submitted: u64,
}

impl Device {
    /// Opens a device that needs no display.
    pub fn new(options: &DeviceOptions) -> Result<Self> {
        Self::open(Instance::new(options.validation.as_ref())?, options, None)
    }

    /// Opens a device that can present to `window`.
    pub fn with_window(options: &DeviceOptions, window: Arc<dyn Window>) -> Result<(Self, Swapchain)> {
        let instance = Instance::new(options.validation.as_ref())?;
        let surface = Surface::new(&instance, window)?;
        let device = Self::open(instance, options, Some(&surface))?;
        Ok((device.clone(), Swapchain::new(device, surface)))
    }

    fn open(instance: Arc<Instance>, options: &DeviceOptions, surface: Option<&Surface>) -> Result<Self> {
        let mut adapter = adapter::choose(&instance, options.device.as_deref(), surface)?;
        let raw = match create_device(&instance, &adapter, surface.is_some()) {
            Err(error) if adapter.info.ray_tracing.any() => {
                tracing::warn!("{}: {error}; trying again without the driver's ray tracing", adapter.info.name);
                adapter.info.ray_tracing = RayTracing::default();
                create_device(&instance, &adapter, surface.is_some())?
            }
            other => other?,
        };
        let allocator = create_allocator(&instance, &raw, &adapter).inspect_err(|_| {
            // SAFETY: nothing has been made from the device.
            unsafe { raw.destroy_device(None) }
        })?;
        // From here `Drop` cleans up after a failure, since destroying a null handle does nothing.
        let mut shared = Shared {
            allocator: ManuallyDrop::new(allocator),
            bindless: Bindless::default(),
            pipeline_cache: PipelineCache::default(),
            structures: khr::acceleration_structure::Device::new(&instance.raw, &raw),
            ray_pipelines: khr::ray_tracing_pipeline::Device::new(&instance.raw, &raw),
            debug: instance.has(ext::debug_utils::NAME).then(|| ext::debug_utils::Device::new(&instance.raw, &raw)),
            queue: Mutex::new(Queue {
                // SAFETY: the device was created with this queue.
                raw: unsafe { raw.get_device_queue(adapter.queue_family, 0) },
                last_submitted: 0,
            }),
            timeline: vk::Semaphore::null(),
            retirement: Mutex::new(Retirement::new()),
            idle_slots: Mutex::default(),
            raw,
            adapter,
            instance,
        };
        let mut timeline = vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
        let info = vk::SemaphoreCreateInfo::default().push_next(&mut timeline);
        // SAFETY: timeline semaphores are enabled.
        shared.timeline = unsafe { shared.raw.create_semaphore(&info, None) }.or_fail_to("create a semaphore")?;
        let limits = adapter::properties_of(&shared.instance.raw, shared.adapter.raw);
        shared.bindless.create(&shared.raw, &shared.allocator, &limits)?;
        shared.pipeline_cache = PipelineCache::load(&shared.raw, &shared.adapter, options.cache_folder.as_deref())?;
        Ok(Self(Arc::new(shared)))
    }

    /// What the device is, and the ray tracing that is enabled on it.
    pub fn info(&self) -> &AdapterInfo {
        &self.0.adapter.info
    }

    /// Its maker's PCI number.
    pub fn vendor(&self) -> u32 {
        self.0.adapter.properties.vendor_id
    }

    /// The device's limits.
    pub fn limits(&self) -> &vk::PhysicalDeviceLimits {
        &self.0.adapter.properties.limits
    }

    /// A structure of properties, from a version or an extension that the device has.
    pub fn properties<T: vk::ExtendsPhysicalDeviceProperties2 + Default>(&self) -> T {
        adapter::properties_of(&self.0.instance.raw, self.0.adapter.raw)
    }

    /// For calls that this crate does not wrap.
    pub fn raw(&self) -> &ash::Device {
        &self.0.raw
    }

    /// The acceleration structure functions. They panic on a device without the driver's ray tracing.
    pub fn structures(&self) -> &khr::acceleration_structure::Device {
        &self.0.structures
    }

    /// The bytes in live allocations.
    pub fn allocated_bytes(&self) -> u64 {
        let budgets = self.0.allocator.get_heap_budgets().unwrap_or_default();
        budgets.iter().map(|heap| heap.statistics.allocationBytes).sum()
    }

    /// Runs `destroy` once every recording that has begun so far has finished on the GPU.
    pub fn retire(&self, destroy: impl FnOnce(&ash::Device, &khr::acceleration_structure::Device) + Send + 'static) {
        self.0.retire(move |shared| destroy(&shared.raw, &shared.structures));
    }

    /// Names an object for validation messages and graphics debuggers.
    pub fn name(&self, object: impl vk::Handle, name: &str) {
        if let (Some(debug), Ok(name)) = (&self.0.debug, CString::new(name)) {
            let info = vk::DebugUtilsObjectNameInfoEXT::default().object_handle(object).object_name(&name);
            // SAFETY: the object was just made on this device, and no other thread has it. A name is optional.
            let _ = unsafe { debug.set_debug_utils_object_name(&info) };
        }
    }
}

impl Shared {
    pub fn retire(&self, destroy: impl FnOnce(&Shared) + Send + 'static) {
        lock(&self.retirement).retire(Box::new(destroy));
    }

    /// Destroys what the GPU has finished with, and returns how far the timeline has come.
    pub fn collect(&self) -> Result<u64> {
        // SAFETY: the timeline belongs to this device.
        let finished =
            unsafe { self.raw.get_semaphore_counter_value(self.timeline) }.or_fail_to("read the timeline")?;
        let safe = lock(&self.retirement).collect(finished);
        safe.into_iter().for_each(|destroy| destroy(self));
        Ok(finished)
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        // SAFETY: this is the last reference, so no other thread uses the queue. A lost device counts as idle.
        let _ = unsafe { self.raw.device_wait_idle() };
        let remaining = lock(&self.retirement).collect(u64::MAX);
        remaining.into_iter().for_each(|destroy| destroy(self));
        // SAFETY: the device is idle, and everything else that was made from it held it alive.
        unsafe {
            lock(&self.idle_slots).drain(..).for_each(|slot| slot.destroy(&self.raw));
            self.pipeline_cache.save_and_destroy(&self.raw);
            self.bindless.destroy(&self.raw, &self.allocator);
            self.raw.destroy_semaphore(self.timeline, None);
            ManuallyDrop::drop(&mut self.allocator);
            self.raw.destroy_device(None);
        }
    }
}

fn create_device(instance: &Instance, adapter: &Adapter, presents: bool) -> Result<ash::Device> {
    let ray_tracing = adapter.info.ray_tracing;
    let extensions: Vec<*const c_char> = (ray_tracing.extensions())
        .chain(presents.then_some(khr::swapchain::NAME))
        .chain(adapter.has(khr::portability_subset::NAME).then_some(khr::portability_subset::NAME))
        .map(|name| name.as_ptr())
        .collect();
    let queues =
        [vk::DeviceQueueCreateInfo::default().queue_family_index(adapter.queue_family).queue_priorities(&[1.0])];
    let mut features = Features::wanted(ray_tracing);
    let mut chain = features.chain(ray_tracing);
    let info = vk::DeviceCreateInfo::default()
        .queue_create_infos(&queues)
        .enabled_extension_names(&extensions)
        .push_next(&mut chain);
    // SAFETY: the adapter offers every extension and feature named here.
    unsafe { instance.raw.create_device(adapter.raw, &info, None) }.or_fail_to("create the device")
}

fn create_allocator(instance: &Instance, device: &ash::Device, adapter: &Adapter) -> Result<vk_mem::Allocator> {
    let mut info = vk_mem::AllocatorCreateInfo::new(&instance.raw, device, adapter.raw);
    info.vulkan_api_version = vk::API_VERSION_1_3;
    info.flags = vk_mem::AllocatorCreateFlags::BUFFER_DEVICE_ADDRESS;
    // SAFETY: `Shared` drops the allocator before the device and the instance.
    unsafe { vk_mem::Allocator::new(info) }.or_fail_to("create the allocator")
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
