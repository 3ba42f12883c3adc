use std::ffi::{CStr, c_char, c_void};
use std::sync::{Arc, Mutex};

use ash::{ext, khr, vk};

use crate::sync::{lock, opening_or_closing};
use crate::{GpuError, Result, VkContext};

const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

/// Enabled where offered, so that any window can be attached later.
const OPTIONAL_EXTENSIONS: [&CStr; 9] = [
    ext::debug_utils::NAME,
    khr::portability_enumeration::NAME,
    khr::surface::NAME,
    khr::win32_surface::NAME,
    khr::wayland_surface::NAME,
    khr::xlib_surface::NAME,
    khr::xcb_surface::NAME,
    khr::android_surface::NAME,
    ext::metal_surface::NAME,
];

/// Collects the validation layer's warnings and errors. It outlives the device, so it also gets reports of leaks.
///
/// ```no_run
/// # use sunlit::{prelude::*, *};
/// let (mut options, log) = (GpuOptions::default(), ValidationLog::default());
/// options.validation = Some(log.clone());
/// drop(Gpu::new(&options)?);
/// assert!(log.messages().is_empty());
/// # Ok::<(), sunlit::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct ValidationLog(Arc<Mutex<Vec<String>>>);

impl ValidationLog {
    /// Every message so far.
    pub fn messages(&self) -> Vec<String> {
        lock(&self.0).clone()
    }
}

pub(crate) struct Instance {
    pub entry: ash::Entry,
    pub raw: ash::Instance,
    extensions: Vec<&'static CStr>,
    /// Whether it, and any device made from it, belongs to the game.
    pub is_borrowed: bool,
    messenger: vk::DebugUtilsMessengerEXT,
    /// The messenger points into this.
    _log: Option<ValidationLog>,
}

impl Instance {
    pub fn new(validation: Option<&ValidationLog>) -> Result<Arc<Self>> {
        let alone = opening_or_closing();
        let entry = crate::loader::load()?;
        // SAFETY: the entry is valid and no layer is named.
        let offered = unsafe { entry.enumerate_instance_extension_properties(None) }.or_fail_to("list extensions")?;
        let extensions: Vec<&CStr> =
            OPTIONAL_EXTENSIONS.into_iter().filter(|name| has_extension(&offered, name)).collect();
        let application = vk::ApplicationInfo::default().engine_name(c"Sunlit").api_version(vk::API_VERSION_1_3);
        let mut info = vk::InstanceCreateInfo::default().application_info(&application);
        if extensions.contains(&khr::portability_enumeration::NAME) {
            info = info.flags(vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR);
        }

        let layers = [VALIDATION_LAYER.as_ptr()];
        let settings = [c"validate_sync", c"syncval_shader_accesses_heuristic"].map(switch_on);
        let mut settings_info = vk::LayerSettingsCreateInfoEXT::default().settings(&settings);
        // The layer reads its settings without `VK_EXT_layer_settings` being enabled, which older loaders refuse.
        if validation.is_some() {
            info = info.enabled_layer_names(&layers).push_next(&mut settings_info);
        }
        let names: Vec<*const c_char> = extensions.iter().map(|name| name.as_ptr()).collect();
        // SAFETY: everything that `info` points at lives until the call returns.
        let raw = match unsafe { entry.create_instance(&info.enabled_extension_names(&names), None) } {
            Err(vk::Result::ERROR_LAYER_NOT_PRESENT) => {
                return Err(GpuError::Unsupported("validation was asked for, but its layer is not installed".into()));
            }
            Err(vk::Result::ERROR_INCOMPATIBLE_DRIVER) => return Err(GpuError::NoVulkan("no driver was found".into())),
            other => other.or_fail_to("create an instance")?,
        };
        drop(alone);
        let mut instance = Self {
            entry,
            raw,
            extensions,
            is_borrowed: false,
            messenger: vk::DebugUtilsMessengerEXT::null(),
            _log: validation.cloned(),
        };
        if let Some(log) = validation {
            instance.listen(log)?;
        }
        Ok(Arc::new(instance))
    }

    /// Wraps the game's instance, and assumes no extensions.
    pub fn borrowed(entry: &ash::Entry, raw: &ash::Instance) -> Arc<Self> {
        Arc::new(Self {
            entry: entry.clone(),
            raw: raw.clone(),
            extensions: Vec::new(),
            is_borrowed: true,
            messenger: vk::DebugUtilsMessengerEXT::null(),
            _log: None,
        })
    }

    pub fn has(&self, extension: &CStr) -> bool {
        self.extensions.contains(&extension)
    }

    fn listen(&mut self, log: &ValidationLog) -> Result<()> {
        use vk::{DebugUtilsMessageSeverityFlagsEXT as Severity, DebugUtilsMessageTypeFlagsEXT as Kind};
        let info = vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(Severity::WARNING | Severity::ERROR)
            .message_type(Kind::VALIDATION | Kind::PERFORMANCE)
            .pfn_user_callback(Some(record_message))
            .user_data(Arc::as_ptr(&log.0).cast_mut().cast());
        let debug = ext::debug_utils::Instance::new(&self.entry, &self.raw);
        // SAFETY: `self` holds the log for as long as the messenger exists.
        self.messenger = unsafe { debug.create_debug_utils_messenger(&info, None) }.or_fail_to("start validation")?;
        Ok(())
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        if self.is_borrowed {
            return;
        }
        let _alone = opening_or_closing();
        // SAFETY: every device and surface holds this instance, so none is left.
        unsafe {
            if self.messenger != vk::DebugUtilsMessengerEXT::null() {
                let debug = ext::debug_utils::Instance::new(&self.entry, &self.raw);
                debug.destroy_debug_utils_messenger(self.messenger, None);
            }
            self.raw.destroy_instance(None);
        }
    }
}

pub(crate) fn has_extension(offered: &[vk::ExtensionProperties], name: &CStr) -> bool {
    offered.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name))
}

fn switch_on(name: &'static CStr) -> vk::LayerSettingEXT<'static> {
    static ON: vk::Bool32 = vk::TRUE;
    // ash's `values` counts bytes, where Vulkan counts values.
    let setting = vk::LayerSettingEXT { value_count: 1, p_values: (&raw const ON).cast(), ..Default::default() };
    setting.layer_name(VALIDATION_LAYER).setting_name(name).ty(vk::LayerSettingTypeEXT::BOOL32)
}

unsafe extern "system" fn record_message(
    _severity: vk::DebugUtilsMessageSeverityFlagsEXT,
    _kind: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    log: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: Vulkan passes valid data, and `log` is the pointer that `listen` registered.
    let (message, log) = unsafe { ((*data).message_as_c_str(), &*log.cast::<Mutex<Vec<String>>>()) };
    let message = message.unwrap_or_default().to_string_lossy().into_owned();
    tracing::error!("Vulkan validation: {message}");
    lock(log).push(message);
    vk::FALSE
}
