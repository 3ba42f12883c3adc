use std::sync::Arc;

use ash::{khr, vk};
use raw_window_handle::{HandleError, HasDisplayHandle, HasWindowHandle};

use crate::instance::Instance;
use crate::{GpuError, Result, VkContext};

pub(crate) struct Surface {
    pub raw: vk::SurfaceKHR,
    pub functions: khr::surface::Instance,
    _instance: Arc<Instance>,
}

impl Surface {
    /// # Safety
    /// The window must outlive it.
    pub unsafe fn new(instance: &Arc<Instance>, window: &(impl HasWindowHandle + HasDisplayHandle)) -> Result<Self> {
        let no_handle = |error: HandleError| GpuError::Unsupported(format!("the window has no handle: {error}"));
        let display = window.display_handle().map_err(no_handle)?.as_raw();
        let handle = window.window_handle().map_err(no_handle)?.as_raw();
        for &name in ash_window::enumerate_required_extensions(display).or_fail_to("recognise the window system")? {
            // SAFETY: ash-window returns static C strings.
            let name = unsafe { std::ffi::CStr::from_ptr(name) };
            if !instance.has(name) {
                return Err(GpuError::Unsupported(format!("no Vulkan driver has {name:?}, which this window needs")));
            }
        }
        // SAFETY: the extensions are enabled, and the caller keeps the window alive.
        let raw = unsafe { ash_window::create_surface(&instance.entry, &instance.raw, display, handle, None) }
            .or_fail_to("create a surface")?;
        let functions = khr::surface::Instance::new(&instance.entry, &instance.raw);
        Ok(Self { raw, functions, _instance: instance.clone() })
    }

    pub fn is_supported(&self, device: vk::PhysicalDevice, queue_family: u32) -> bool {
        // SAFETY: the device and the surface come from one instance.
        unsafe { self.functions.get_physical_device_surface_support(device, queue_family, self.raw) }.unwrap_or(false)
    }
}

impl Drop for Surface {
    fn drop(&mut self) {
        // SAFETY: `Swapchain` destroys its chain before its surface.
        unsafe { self.functions.destroy_surface(self.raw, None) };
    }
}
