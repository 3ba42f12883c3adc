use std::ffi::{CStr, c_char};

use ash::{khr, vk};

use crate::adapter::{self, Adapter};
use crate::features::{Features, RayTracing};
use crate::sync::opening_or_closing;
use crate::{GpuError, Result, VkContext};

/// What Sunlit needs of a Vulkan device that the game creates. Add the game's own needs to its fields.
///
/// ```no_run
/// # use sunlit::{DeviceNeeds, ash};
/// # fn create(instance: &ash::Instance, physical: ash::vk::PhysicalDevice) -> Result<(), sunlit::Error> {
/// // SAFETY: the instance is for Vulkan 1.3, and lists this physical device.
/// let mut needs = unsafe { DeviceNeeds::of(instance, physical) }?;
/// needs.extensions.push(ash::khr::swapchain::NAME);
/// needs.features.sampler_anisotropy = ash::vk::TRUE;
/// # Ok(())
/// # }
/// ```
#[derive(Clone)]
pub struct DeviceNeeds {
    /// The device extensions to enable.
    pub extensions: Vec<&'static CStr>,
    /// The features of Vulkan 1.0 to enable.
    pub features: vk::PhysicalDeviceFeatures,
    /// Those of Vulkan 1.2.
    pub features_1_2: vk::PhysicalDeviceVulkan12Features<'static>,
    /// Those of Vulkan 1.3.
    pub features_1_3: vk::PhysicalDeviceVulkan13Features<'static>,
    pub(crate) adapter: Adapter,
}

impl DeviceNeeds {
    /// Asks for the driver's ray tracing where `device` has it. Fails, and says why, if Sunlit cannot use it at all.
    ///
    /// # Safety
    ///
    /// `instance` is valid, was created for Vulkan 1.3 or later, and lists `device`.
    pub unsafe fn of(instance: &ash::Instance, device: vk::PhysicalDevice) -> Result<Self> {
        let adapter = adapter::inspect(instance, 0, device, None)?;
        match &adapter.info.unusable {
            Some(why) => Err(GpuError::NoDevice(format!(" {}: {why}", adapter.info.name))),
            None => Ok(Self::for_adapter(adapter)),
        }
    }

    pub(crate) fn for_adapter(adapter: Adapter) -> Self {
        let Features { v10: mut features, v12: features_1_2, v13: features_1_3, .. } =
            Features::wanted(RayTracing::default());
        // Optional features.
        features.sampler_anisotropy = adapter.features.sampler_anisotropy;
        features.texture_compression_bc = adapter.features.texture_compression_bc;
        features.texture_compression_astc_ldr = adapter.features.texture_compression_astc_ldr;
        let portability = adapter.has(khr::portability_subset::NAME).then_some(khr::portability_subset::NAME);
        let extensions = adapter.info.ray_tracing.extensions().chain(portability).collect();
        Self { extensions, features, features_1_2, features_1_3, adapter }
    }

    /// Leaves the driver's ray tracing out, so that Sunlit has only its `compute` tracer.
    pub fn without_ray_tracing(mut self) -> Self {
        let dropped = std::mem::take(&mut self.adapter.info.ray_tracing);
        self.extensions.retain(|&name| dropped.extensions().all(|dropped| dropped != name));
        self
    }

    /// The family of the queue to hand over. It has graphics and compute.
    pub fn queue_family(&self) -> u32 {
        self.adapter.queue_family
    }

    /// Calls `create` with these extensions and features filled in. `create` adds the queues and calls
    /// `vkCreateDevice`.
    ///
    /// It may chain further structures, but none that repeats one of these fields or is about ray tracing.
    pub fn with_create_info<T>(&self, create: impl FnOnce(vk::DeviceCreateInfo<'_>) -> T) -> T {
        let ray_tracing = self.adapter.info.ray_tracing;
        let mut features = Features::wanted(ray_tracing);
        features.v10 = self.features;
        features.v12 = self.features_1_2;
        features.v13 = self.features_1_3;
        // Chaining follows these pointers, which safe code can set.
        features.v12.p_next = std::ptr::null_mut();
        features.v13.p_next = std::ptr::null_mut();
        let names: Vec<*const c_char> = self.extensions.iter().map(|name| name.as_ptr()).collect();
        create(
            vk::DeviceCreateInfo::default().enabled_extension_names(&names).push_next(&mut features.chain(ray_tracing)),
        )
    }

    pub(crate) fn has_statistics(&self) -> bool {
        self.extensions.contains(&khr::pipeline_executable_properties::NAME)
    }

    pub(crate) fn create_device(&self, instance: &ash::Instance) -> Result<ash::Device> {
        let queues =
            [vk::DeviceQueueCreateInfo::default().queue_family_index(self.queue_family()).queue_priorities(&[1.0])];
        let _alone = opening_or_closing();
        // SAFETY: the adapter offers every extension and feature named here.
        self.with_create_info(|info| unsafe {
            let mut statistics =
                vk::PhysicalDevicePipelineExecutablePropertiesFeaturesKHR::default().pipeline_executable_info(true);
            let info = if self.has_statistics() { info.push_next(&mut statistics) } else { info };
            instance.create_device(self.adapter.raw, &info.queue_create_infos(&queues), None)
        })
        .or_fail_to("create the device")
    }
}
