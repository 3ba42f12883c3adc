//! Finds the physical devices, and chooses one.

use std::ffi::CStr;

use ash::{khr, vk};

use crate::features::{Features, RayTracing};
use crate::instance::Instance;
use crate::surface::Surface;
use crate::{GpuError, Result, VkContext};

/// A physical device.
#[derive(Clone, Debug)]
pub struct AdapterInfo {
    /// Its place in the loader's list.
    pub index: usize,
    /// As the driver gives it.
    pub name: String,
    /// The driver's name and version.
    pub driver: String,
    /// Discrete, integrated, virtual or CPU.
    pub kind: vk::PhysicalDeviceType,
    /// What the driver can trace.
    pub ray_tracing: RayTracing,
    /// Why Sunlit cannot use it, if it cannot.
    pub unusable: Option<String>,
}

#[derive(Clone)]
pub(crate) struct Adapter {
    pub raw: vk::PhysicalDevice,
    pub info: AdapterInfo,
    pub properties: vk::PhysicalDeviceProperties,
    pub extensions: Vec<vk::ExtensionProperties>,
    /// The Vulkan 1.0 features that it offers.
    pub features: vk::PhysicalDeviceFeatures,
    pub queue_family: u32,
    pub timestamp_bits: u32,
    pub max_buffer_bytes: u64,
    pub is_moltenvk: bool,
}

/// Every physical device, usable or not.
pub fn list_adapters() -> Result<Vec<AdapterInfo>> {
    Ok(enumerate(&*Instance::new(None)?, None)?.into_iter().map(|adapter| adapter.info).collect())
}

pub(crate) fn choose(instance: &Instance, wanted: Option<&str>, surface: Option<&Surface>) -> Result<Adapter> {
    let mut adapters = enumerate(instance, surface)?;
    let infos: Vec<AdapterInfo> = adapters.iter().map(|adapter| adapter.info.clone()).collect();
    let (chosen, passed_over) = pick(&infos, wanted);
    for reason in &passed_over {
        tracing::debug!("passed over {reason}");
    }
    match chosen {
        Some(index) => Ok(adapters.swap_remove(index)),
        None if infos.is_empty() => Err(GpuError::NoVulkan("the driver lists no device".into())),
        None => Err(GpuError::NoDevice(passed_over.iter().map(|reason| format!("\n  {reason}")).collect())),
    }
}

/// The best device, and a reason for each of the others. `wanted` is an index or part of a name.
fn pick(adapters: &[AdapterInfo], wanted: Option<&str>) -> (Option<usize>, Vec<String>) {
    let objection = |adapter: &AdapterInfo| match wanted {
        Some(wanted) if !matches(adapter, wanted, adapters.len()) => Some(format!("does not match {wanted:?}")),
        _ => adapter.unusable.clone(),
    };
    let best = adapters.iter().rev().filter(|adapter| objection(adapter).is_none()).max_by_key(|adapter| rank(adapter));
    let chosen = best.map(|adapter| adapter.index);
    let reason = |adapter: &AdapterInfo| {
        let why = objection(adapter).unwrap_or_else(|| "another device ranks at least as high".into());
        format!("device {}, {}: {why}", adapter.index, adapter.name)
    };
    (chosen, adapters.iter().filter(|adapter| Some(adapter.index) != chosen).map(reason).collect())
}

fn matches(adapter: &AdapterInfo, wanted: &str, count: usize) -> bool {
    // A number past the list, such as 4090, is part of a name.
    match wanted.parse::<usize>() {
        Ok(index) if index < count.max(10) => index == adapter.index,
        _ => adapter.name.to_lowercase().contains(&wanted.to_lowercase()),
    }
}

/// The device type ranks first, because lavapipe advertises every feature.
fn rank(adapter: &AdapterInfo) -> (u8, bool) {
    let kind = match adapter.kind {
        vk::PhysicalDeviceType::DISCRETE_GPU => 3,
        vk::PhysicalDeviceType::INTEGRATED_GPU => 2,
        vk::PhysicalDeviceType::CPU => 0,
        _ => 1,
    };
    (kind, adapter.ray_tracing.queries)
}

fn enumerate(instance: &Instance, surface: Option<&Surface>) -> Result<Vec<Adapter>> {
    // SAFETY: the instance is valid.
    let devices = match unsafe { instance.raw.enumerate_physical_devices() } {
        Err(vk::Result::ERROR_INITIALIZATION_FAILED) => Vec::new(),
        other => other.or_fail_to("list devices")?,
    };
    devices.into_iter().enumerate().map(|(index, raw)| inspect(&instance.raw, index, raw, surface)).collect()
}

pub(crate) fn inspect(
    instance: &ash::Instance,
    index: usize,
    raw: vk::PhysicalDevice,
    surface: Option<&Surface>,
) -> Result<Adapter> {
    // SAFETY: `raw` came from this instance.
    let (properties, families, extensions) = unsafe {
        (
            instance.get_physical_device_properties(raw),
            instance.get_physical_device_queue_family_properties(raw),
            instance.enumerate_device_extension_properties(raw).or_fail_to("list a device's extensions")?,
        )
    };
    let info = AdapterInfo {
        index,
        name: text(properties.device_name_as_c_str().ok()),
        driver: String::new(),
        kind: properties.device_type,
        ray_tracing: RayTracing::default(),
        unusable: None,
    };
    let mut adapter = Adapter {
        raw,
        info,
        properties,
        extensions,
        features: Default::default(),
        queue_family: 0,
        timestamp_bits: 0,
        max_buffer_bytes: 0,
        is_moltenvk: false,
    };
    adapter.info.unusable = adapter.qualify(instance, &families, surface).err();
    Ok(adapter)
}

impl Adapter {
    /// Fills in what a Vulkan 1.3 device can tell, or says what this one lacks.
    fn qualify(
        &mut self,
        instance: &ash::Instance,
        families: &[vk::QueueFamilyProperties],
        surface: Option<&Surface>,
    ) -> std::result::Result<(), String> {
        let version = self.properties.api_version;
        if version < vk::API_VERSION_1_3 {
            let (major, minor) = (vk::api_version_major(version), vk::api_version_minor(version));
            return Err(format!("it has Vulkan {major}.{minor}, and 1.3 is needed; update its driver"));
        }
        let driver: vk::PhysicalDeviceDriverProperties<'_> = properties_of(instance, self.raw);
        self.info.driver =
            format!("{} {}", text(driver.driver_name_as_c_str().ok()), text(driver.driver_info_as_c_str().ok()));
        self.is_moltenvk = driver.driver_id == vk::DriverId::MOLTENVK;
        let memory: vk::PhysicalDeviceVulkan11Properties<'_> = properties_of(instance, self.raw);
        let buffers: vk::PhysicalDeviceVulkan13Properties<'_> = properties_of(instance, self.raw);
        self.max_buffer_bytes = buffers.max_buffer_size.min(memory.max_memory_allocation_size);
        let mut features = Features::query(instance, self.raw, &self.extensions);
        self.features = features.v10;
        self.info.ray_tracing = features.ray_tracing();
        let missing = features.missing();
        if !missing.is_empty() {
            return Err(format!("it lacks {}", missing.join(", ")));
        }
        let presents = |family: u32| {
            surface.is_none_or(|surface| self.has(khr::swapchain::NAME) && surface.is_supported(self.raw, family))
        };
        let draws = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
        let found = (0..).zip(families).find(|(index, family)| family.queue_flags.contains(draws) && presents(*index));
        let (index, family) = found.ok_or(match surface {
            Some(_) => "it cannot present to this window",
            None => "it has no queue for both graphics and compute",
        })?;
        self.queue_family = index;
        self.timestamp_bits = family.timestamp_valid_bits;
        Ok(())
    }

    pub fn has(&self, extension: &CStr) -> bool {
        crate::instance::has_extension(&self.extensions, extension)
    }
}

/// One structure of properties. The device must have the version or extension that defines it.
pub(crate) fn properties_of<T>(instance: &ash::Instance, device: vk::PhysicalDevice) -> T
where
    T: vk::ExtendsPhysicalDeviceProperties2 + Default,
{
    let mut properties = T::default();
    let mut chain = vk::PhysicalDeviceProperties2::default().push_next(&mut properties);
    // SAFETY: the chain is two valid structures.
    unsafe { instance.get_physical_device_properties2(device, &mut chain) };
    properties
}

fn text(name: Option<&CStr>) -> String {
    name.unwrap_or_default().to_string_lossy().into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn adapters() -> Vec<AdapterInfo> {
        let adapter = |index, name: &str, kind, queries, unusable: Option<&str>| AdapterInfo {
            index,
            name: name.into(),
            driver: String::new(),
            kind,
            ray_tracing: RayTracing { pipelines: queries, queries },
            unusable: unusable.map(Into::into),
        };
        vec![
            adapter(0, "llvmpipe", vk::PhysicalDeviceType::CPU, true, None),
            adapter(1, "Old 480", vk::PhysicalDeviceType::DISCRETE_GPU, false, Some("it lacks scalarBlockLayout")),
            adapter(2, "Laptop 780", vk::PhysicalDeviceType::INTEGRATED_GPU, false, None),
        ]
    }

    #[test]
    fn a_plain_gpu_beats_a_cpu_with_every_feature_and_the_rest_get_reasons() {
        let (chosen, reasons) = pick(&adapters(), None);
        assert_eq!(chosen, Some(2));
        assert!(reasons[0].contains("llvmpipe") && reasons[1].contains("scalarBlockLayout"), "{reasons:?}");
    }

    #[test]
    fn a_device_is_asked_for_by_index_or_name() {
        let chosen = |wanted| pick(&adapters(), Some(wanted)).0;
        assert_eq!(["0", "LLVM", "780", "1", "7"].map(chosen), [Some(0), Some(0), Some(2), None, None]);
    }
}
