//! Finds what can be loaded. That takes a child process, because the library path is read once, at start-up.

use std::ffi::CStr;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};
use ash::{ext, khr, vk};

use super::{Environment, Need};

/// The hidden xtask command that calls [`report`].
pub const COMMAND: &str = "probe";

const X11_LIBRARIES: [&str; 5] =
    ["libX11.so.6", "libX11-xcb.so.1", "libXcursor.so.1", "libXi.so.6", "libxkbcommon-x11.so.0"];

const DENOISER: &str = cfg_select! {
    windows => "OpenImageDenoise.dll",
    target_os = "macos" => "libOpenImageDenoise.2.dylib",
    _ => "libOpenImageDenoise.so.2",
};

/// The needs that `environment` meets, but for shaderc.
pub fn run(environment: &Environment) -> Result<Vec<Need>> {
    let probe = environment.command(std::env::current_exe()?)?.arg(COMMAND).output().context("cannot probe Vulkan")?;
    let report = String::from_utf8_lossy(&probe.stdout);
    let needs = [
        Need::Xvfb,
        Need::Ffmpeg,
        Need::Udev,
        Need::Denoiser,
        Need::X11Libraries,
        Need::Loader,
        Need::Validation,
        Need::Driver,
    ];
    Ok(needs.into_iter().filter(|need| report.lines().any(|line| line == need.name())).collect())
}

/// Prints each need as it is found to be met, so that a driver which crashes counts as missing, and nothing else does.
pub fn report() -> ExitCode {
    let say = |need: Need, is_met: bool| {
        if is_met {
            println!("{}", need.name());
        }
    };
    say(Need::Xvfb, which::which("Xvfb").is_ok());
    say(Need::Ffmpeg, which::which("ffmpeg").is_ok());
    let mut pkg_config = Command::new(std::env::var_os("PKG_CONFIG").unwrap_or_else(|| "pkg-config".into()));
    say(Need::Udev, pkg_config.args(["--exists", "libudev"]).status().is_ok_and(|status| status.success()));
    // SAFETY: these libraries' initialisers ask nothing of the caller.
    say(Need::X11Libraries, X11_LIBRARIES.iter().all(|name| unsafe { libloading::Library::new(name) }.is_ok()));
    // SAFETY: nor do its.
    say(Need::Denoiser, unsafe { libloading::Library::new(DENOISER) }.map(std::mem::forget).is_ok());
    // SAFETY: nor do the Vulkan loader's.
    if let Ok(entry) = unsafe { ash::Entry::load() } {
        say(Need::Loader, true);
        say(Need::Validation, has_validation(&entry));
        say(Need::Driver, has_driver(&entry).unwrap_or(false));
    }
    ExitCode::SUCCESS
}

/// Sunlit turns on the synchronization checks through layer settings, which older layers lack.
fn has_validation(entry: &ash::Entry) -> bool {
    // SAFETY: the entry is valid.
    unsafe { entry.enumerate_instance_extension_properties(Some(c"VK_LAYER_KHRONOS_validation")) }
        .is_ok_and(|offered| offers(&offered, ext::layer_settings::NAME))
}

fn has_driver(entry: &ash::Entry) -> ash::prelude::VkResult<bool> {
    let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
    let mut info = vk::InstanceCreateInfo::default().application_info(&application);
    let portability = [khr::portability_enumeration::NAME.as_ptr()];
    // SAFETY: `info` outlives the call that reads it, and the devices are used before their instance is destroyed.
    unsafe {
        if offers(&entry.enumerate_instance_extension_properties(None)?, khr::portability_enumeration::NAME) {
            info = info.flags(vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR).enabled_extension_names(&portability);
        }
        let instance = entry.create_instance(&info, None)?;
        let found = instance.enumerate_physical_devices().unwrap_or_default().into_iter().any(|device| {
            let extensions = instance.enumerate_device_extension_properties(device).unwrap_or_default();
            is_suitable(&instance.get_physical_device_properties(device), &extensions)
        });
        instance.destroy_instance(None);
        Ok(found)
    }
}

/// A CPU driver without ray tracing is an old lavapipe, and a new one is easy to install.
fn is_suitable(device: &vk::PhysicalDeviceProperties, extensions: &[vk::ExtensionProperties]) -> bool {
    let traces = offers(extensions, khr::ray_query::NAME) && offers(extensions, khr::ray_tracing_pipeline::NAME);
    device.api_version >= vk::API_VERSION_1_3 && (device.device_type != vk::PhysicalDeviceType::CPU || traces)
}

fn offers(extensions: &[vk::ExtensionProperties], name: &CStr) -> bool {
    extensions.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name))
}

#[cfg(test)]
mod tests {
    use vk::PhysicalDeviceType as Kind;

    use super::*;

    #[test]
    fn a_gpu_needs_only_vulkan_1_3_and_a_cpu_needs_both_kinds_of_ray_tracing() {
        let device =
            |device_type, api_version| vk::PhysicalDeviceProperties { device_type, api_version, ..Default::default() };
        let tracing = [khr::ray_query::NAME, khr::ray_tracing_pipeline::NAME]
            .map(|name| vk::ExtensionProperties::default().extension_name(name).unwrap());
        assert!(is_suitable(&device(Kind::INTEGRATED_GPU, vk::API_VERSION_1_3), &[]));
        assert!(!is_suitable(&device(Kind::DISCRETE_GPU, vk::API_VERSION_1_2), &tracing));
        assert!(is_suitable(&device(Kind::CPU, vk::API_VERSION_1_3), &tracing));
        assert!(!is_suitable(&device(Kind::CPU, vk::API_VERSION_1_3), &tracing[..1]));
    }
}
