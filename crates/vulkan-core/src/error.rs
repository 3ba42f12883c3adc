use ash::vk;

/// The result of talking to the GPU.
pub type Result<T> = std::result::Result<T, GpuError>;

const HOW_TO_GET_VULKAN: &str = cfg_select! {
    target_os = "macos" => "Install MoltenVK 1.3 or later: `brew install molten-vk`, or the Vulkan SDK",
    _ => "Install your GPU's Vulkan driver, or Mesa's lavapipe to render on the CPU",
};

/// Why the GPU could not do what was asked.
///
/// ```no_run
/// # use sunlit::{prelude::*, *};
/// if let Err(Error::Gpu(GpuError::NoVulkan(_))) = Gpu::new(&GpuOptions::default()) {
///     eprintln!("Please install a graphics driver.");
/// }
/// ```
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum GpuError {
    /// There is no Vulkan loader or driver.
    #[error("Vulkan is not available: {0}. {HOW_TO_GET_VULKAN}")]
    NoVulkan(String),
    /// No device is usable. The text says why each was passed over.
    #[error("no usable Vulkan device:{0}")]
    NoDevice(String),
    /// The device or the system lacks something that was asked for.
    #[error("{0}")]
    Unsupported(String),
    /// A limit of the device or of Sunlit was reached. The text names it.
    #[error("{0}")]
    Limit(String),
    /// An allocation failed.
    #[error("out of memory while trying to {0}")]
    OutOfMemory(&'static str),
    /// The device was reset or removed, or stopped answering. A new one can draw the same world.
    #[error("the GPU was lost while trying to {0}")]
    DeviceLost(&'static str),
    /// Any other failure of a Vulkan call.
    #[error("Vulkan failed to {action}: {code:?}")]
    #[non_exhaustive]
    Vulkan {
        /// What was being done.
        action: &'static str,
        /// What the driver answered.
        code: vk::Result,
    },
}

/// Says what a failed Vulkan call was for.
pub trait VkContext<T> {
    /// `action` completes "failed to …".
    fn or_fail_to(self, action: &'static str) -> Result<T>;
}

impl<T> VkContext<T> for std::result::Result<T, vk::Result> {
    fn or_fail_to(self, action: &'static str) -> Result<T> {
        self.map_err(|code| match code {
            vk::Result::ERROR_OUT_OF_HOST_MEMORY | vk::Result::ERROR_OUT_OF_DEVICE_MEMORY => {
                GpuError::OutOfMemory(action)
            }
            vk::Result::ERROR_DEVICE_LOST | vk::Result::TIMEOUT => GpuError::DeviceLost(action),
            code => GpuError::Vulkan { action, code },
        })
    }
}
