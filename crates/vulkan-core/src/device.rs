use std::ffi::CString;
use std::mem::ManuallyDrop;
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use ash::{ext, khr, vk};

use crate::adapter::{self, Adapter, AdapterInfo};
use crate::bindless::{Bindless, SamplerDesc};
use crate::command_slot::CommandSlot;
use crate::instance::{Instance, ValidationLog};
use crate::pipeline_cache::PipelineCache;
use crate::retirement::Retirement;
use crate::surface::Surface;
use crate::sync::{lock, opening_or_closing};
use crate::{DeviceNeeds, Result, VkContext};

/// A GPU that takes longer over one submission counts as lost. A CPU device gets longer, as it also compiles shaders.
const WAIT_LIMIT: Duration = Duration::from_secs(60);
const CPU_WAIT_LIMIT: Duration = Duration::from_secs(600);
/// A burst of recordings leaves at most this many command buffers behind.
const SLOTS_KEPT: usize = 4;

/// How to open a device.
#[derive(Clone, Debug, Default)]
pub struct DeviceOptions {
    /// An index or part of a name. By default, the best device.
    pub device: Option<String>,
    /// Turns on the validation layer with its synchronization checks, and collects what it says.
    pub validation: Option<ValidationLog>,
    /// Where compiled pipelines are kept between runs.
    pub cache_folder: Option<PathBuf>,
    /// Keeps what the driver's compiler says of each pipeline.
    pub statistics: bool,
}

/// A Vulkan device with one queue. Clones share it, and it may be used from several threads.
#[derive(Clone)]
pub struct Device(pub(crate) Arc<Shared>);

impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

type Destructor = Box<dyn FnOnce(&Shared) + Send>;

pub(crate) struct Shared {
    pub raw: ash::Device,
    pub adapter: Adapter,
    /// 1 if anisotropic filtering is not enabled.
    max_anisotropy: f32,
    pub has_statistics: bool,
    /// Whether an allocation has failed that would have exceeded the memory budget.
    pub has_overrun: AtomicBool,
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
    /// Recordings of other threads that wait for a frame's thread to submit them.
    pub deferred_submits: Mutex<Vec<Box<dyn FnOnce() + Send>>>,
    pub instance: Arc<Instance>,
    /// What a borrowed device belongs to. It comes last, so that it is dropped last.
    owners: Mutex<Vec<Box<dyn Send>>>,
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

    pub(crate) fn open(instance: Arc<Instance>, options: &DeviceOptions, surface: Option<&Surface>) -> Result<Self> {
        let mut needs = DeviceNeeds::for_adapter(adapter::choose(&instance, options.device.as_deref(), surface)?);
        if instance.has(khr::surface::NAME) && needs.adapter.has(khr::swapchain::NAME) {
            needs.extensions.push(khr::swapchain::NAME);
        }
        if options.statistics && needs.adapter.has(khr::pipeline_executable_properties::NAME) {
            needs.extensions.push(khr::pipeline_executable_properties::NAME);
        }
        let raw = match needs.create_device(&instance.raw) {
            Err(error) if needs.adapter.info.ray_tracing.any() => {
                tracing::warn!("{}: {error}; trying again without the driver's ray tracing", needs.adapter.info.name);
                needs = needs.without_ray_tracing();
                needs.create_device(&instance.raw)?
            }
            other => other?,
        };
        // SAFETY: the device was created with this queue.
        let queue = unsafe { raw.get_device_queue(needs.queue_family(), 0) };
        Self::adopt(instance, &needs, raw, queue, options)
    }

    /// Works on the game's device, which it neither idles nor destroys.
    ///
    /// # Safety
    ///
    /// As for `sunlit::Gpu::from_vulkan`.
    pub unsafe fn borrow(
        (entry, instance): (&ash::Entry, &ash::Instance),
        (device, queue): (&ash::Device, vk::Queue),
        needs: &DeviceNeeds,
        options: &DeviceOptions,
    ) -> Result<Self> {
        Self::adopt(Instance::borrowed(entry, instance), needs, device.clone(), queue, options)
    }

    /// Drops `owner` after everything else.
    pub fn keep_alive(&self, owner: Box<dyn Send>) {
        lock(&self.0.owners).push(owner);
    }

    fn adopt(
        instance: Arc<Instance>,
        needs: &DeviceNeeds,
        raw: ash::Device,
        queue: vk::Queue,
        options: &DeviceOptions,
    ) -> Result<Self> {
        let adapter = needs.adapter.clone();
        let allocator = create_allocator(&instance, &raw, &adapter).inspect_err(|_| {
            if !instance.is_borrowed {
                let _alone = opening_or_closing();
                // SAFETY: nothing has been made from the device.
                unsafe { raw.destroy_device(None) }
            }
        })?;
        // From here `Drop` cleans up after a failure, since destroying a null handle does nothing.
        let mut shared = Shared {
            allocator: ManuallyDrop::new(allocator),
            bindless: Bindless::default(),
            pipeline_cache: PipelineCache::default(),
            structures: khr::acceleration_structure::Device::new(&instance.raw, &raw),
            ray_pipelines: khr::ray_tracing_pipeline::Device::new(&instance.raw, &raw),
            debug: instance.has(ext::debug_utils::NAME).then(|| ext::debug_utils::Device::new(&instance.raw, &raw)),
            queue: Mutex::new(Queue { raw: queue, last_submitted: 0 }),
            timeline: vk::Semaphore::null(),
            retirement: Mutex::new(Retirement::new()),
            idle_slots: Mutex::default(),
            deferred_submits: Mutex::default(),
            owners: Mutex::default(),
            has_statistics: options.statistics && needs.has_statistics(),
            has_overrun: AtomicBool::new(false),
            max_anisotropy: match needs.features.sampler_anisotropy {
                vk::FALSE => 1.0,
                // Lavapipe's filter smears a texture wherever neighbouring threads read far apart.
                _ if adapter.info.kind == vk::PhysicalDeviceType::CPU => 1.0,
                _ => adapter.properties.limits.max_sampler_anisotropy.min(16.0),
            },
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

    /// Whether NVIDIA made it.
    pub fn is_nvidia(&self) -> bool {
        self.0.adapter.properties.vendor_id == 0x10de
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

    /// How many textures can be alive at once.
    pub fn texture_capacity(&self) -> u32 {
        self.0.bindless.texture_capacity()
    }

    /// The index of this sampler in the shaders' array.
    pub fn sampler(&self, desc: SamplerDesc) -> Result<u32> {
        self.0.bindless.sampler(self.raw(), desc, self.0.max_anisotropy)
    }

    /// Whether samplers can filter anisotropically.
    pub fn has_anisotropy(&self) -> bool {
        self.0.max_anisotropy > 1.0
    }

    /// Whether images of this format can have this usage. Compressed formats are optional.
    pub fn supports(&self, format: vk::Format, usage: vk::ImageUsageFlags) -> bool {
        use vk::{FormatFeatureFlags as Feature, ImageUsageFlags as Usage};
        // SAFETY: the adapter came from this instance.
        let offered = unsafe { self.0.instance.raw.get_physical_device_format_properties(self.0.adapter.raw, format) };
        let needs = [
            (Usage::SAMPLED, Feature::SAMPLED_IMAGE),
            (Usage::STORAGE, Feature::STORAGE_IMAGE),
            (Usage::COLOR_ATTACHMENT, Feature::COLOR_ATTACHMENT),
            (Usage::DEPTH_STENCIL_ATTACHMENT, Feature::DEPTH_STENCIL_ATTACHMENT),
        ];
        needs.iter().all(|&(used, feature)| !usage.contains(used) || offered.optimal_tiling_features.contains(feature))
    }

    /// Writes the pipeline cache if it has grown, so that a crash or a kill does not lose it.
    pub fn save_pipeline_cache(&self) {
        self.0.pipeline_cache.save(self.raw());
    }

    /// Waits for all that has been submitted, and frees what has been dropped.
    pub fn finish(&self) -> Result<()> {
        let last_submitted = lock(&self.0.queue).last_submitted;
        self.0.wait_for(last_submitted)?;
        self.0.collect().map(drop)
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

    /// Blocks until the timeline has reached `value`, which a submitted batch signals.
    pub fn wait_for(&self, value: u64) -> Result<()> {
        self.wait_with_limit(value).or_fail_to("wait for a frame")
    }

    fn wait_with_limit(&self, value: u64) -> ash::prelude::VkResult<()> {
        if value == 0 {
            return Ok(());
        }
        let limit = if self.adapter.info.kind == vk::PhysicalDeviceType::CPU { CPU_WAIT_LIMIT } else { WAIT_LIMIT };
        let semaphores = [self.timeline];
        let values = [value];
        let wait = vk::SemaphoreWaitInfo::default().semaphores(&semaphores).values(&values);
        // SAFETY: the timeline belongs to this device.
        unsafe { self.raw.wait_semaphores(&wait, limit.as_nanos() as u64) }
    }

    /// Destroys what the GPU has finished with, and returns how far the timeline has come.
    pub fn collect(&self) -> Result<u64> {
        // SAFETY: the timeline belongs to this device.
        let finished =
            unsafe { self.raw.get_semaphore_counter_value(self.timeline) }.or_fail_to("read the timeline")?;
        let safe = lock(&self.retirement).collect(finished);
        for destroy in safe {
            destroy(self);
        }
        if lock(&self.retirement).is_idle() {
            let mut slots = lock(&self.idle_slots);
            let kept = slots.len().min(SLOTS_KEPT);
            for slot in slots.extract_if(kept.., |slot| slot.timeline_value <= finished) {
                // SAFETY: the GPU has finished with it.
                unsafe { slot.destroy(&self.raw) };
            }
        }
        Ok(finished)
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        // A lost device counts as finished. One that does not answer may still be using everything.
        if !matches!(
            self.wait_with_limit(lock(&self.queue).last_submitted),
            Ok(()) | Err(vk::Result::ERROR_DEVICE_LOST)
        ) {
            tracing::warn!("{} does not answer, so its memory is not freed", self.adapter.info.name);
            std::mem::forget((self.instance.clone(), std::mem::take(&mut self.owners)));
            return;
        }
        self.pipeline_cache.save(&self.raw);
        let remaining = lock(&self.retirement).collect(u64::MAX);
        for destroy in remaining {
            destroy(self);
        }
        // SAFETY: the GPU has finished, and no other object of this device is left, since each keeps it alive.
        unsafe {
            lock(&self.idle_slots).drain(..).for_each(|slot| slot.destroy(&self.raw));
            self.raw.destroy_pipeline_cache(self.pipeline_cache.raw, None);
            self.bindless.destroy(&self.raw, &self.allocator);
            self.raw.destroy_semaphore(self.timeline, None);
            ManuallyDrop::drop(&mut self.allocator);
            if !self.instance.is_borrowed {
                let _alone = opening_or_closing();
                self.raw.destroy_device(None);
            }
        }
    }
}

fn create_allocator(instance: &Instance, device: &ash::Device, adapter: &Adapter) -> Result<vk_mem::Allocator> {
    let mut info = vk_mem::AllocatorCreateInfo::new(&instance.raw, device, adapter.raw);
    info.vulkan_api_version = vk::API_VERSION_1_3;
    info.flags = vk_mem::AllocatorCreateFlags::BUFFER_DEVICE_ADDRESS;
    // It only queries the physical device, so the extension need not be enabled.
    info.flags.set(vk_mem::AllocatorCreateFlags::EXT_MEMORY_BUDGET, adapter.has(ext::memory_budget::NAME));
    // SAFETY: `Shared` drops the allocator before the device and the instance.
    unsafe { vk_mem::Allocator::new(info) }.or_fail_to("create the allocator")
}
