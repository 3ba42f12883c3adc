use std::time::Duration;

use ash::{khr, vk};
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};

use crate::image_transfer::BlitRegion;
use crate::instance::Instance;
use crate::surface::Surface;
use crate::sync::lock;
use crate::{Device, DeviceOptions, GpuError, Image, Recorder, Result, VkContext};

/// A covered window may never get an image, and its frames are skipped.
const ACQUIRE_LIMIT: Duration = Duration::from_secs(1);

/// Shows images in a window, whatever happens to its size.
pub struct Swapchain {
    device: Device,
    functions: khr::swapchain::Device,
    raw: vk::SwapchainKHR,
    /// Each image with the semaphore that its presentation waits on.
    images: Vec<(vk::Image, vk::Semaphore)>,
    extent: vk::Extent2D,
    /// The size that the chain was made for. `None` once it is out of date.
    made_for: Option<[u32; 2]>,
    has_vsync: bool,
    surface: Surface,
}

impl Device {
    /// Opens a device that can present to `window`.
    ///
    /// # Safety
    ///
    /// The window must outlive the swapchain.
    pub unsafe fn with_window(
        options: &DeviceOptions,
        window: &(impl HasWindowHandle + HasDisplayHandle),
    ) -> Result<(Self, Swapchain)> {
        let instance = Instance::new(options.validation.as_ref())?;
        // SAFETY: the caller's promise.
        let surface = unsafe { Surface::new(&instance, window) }?;
        let device = Self::open(instance, options, Some(&surface))?;
        Ok((device.clone(), Swapchain::on(device, surface)))
    }
}

impl Swapchain {
    /// For a further window of an open device.
    ///
    /// # Safety
    ///
    /// The window must outlive it.
    pub unsafe fn new(device: &Device, window: &(impl HasWindowHandle + HasDisplayHandle)) -> Result<Self> {
        let instance = &device.0.instance;
        let adapter = &device.0.adapter;
        if instance.is_borrowed {
            return Err(GpuError::Unsupported("a game that owns its device must own its swapchain too".into()));
        }
        // SAFETY: the caller's promise.
        let surface = unsafe { Surface::new(instance, window) }?;
        if !adapter.has(khr::swapchain::NAME) || !surface.is_supported(adapter.raw, adapter.queue_family) {
            return Err(GpuError::Unsupported(format!("{} cannot present to this window", adapter.info.name)));
        }
        Ok(Self::on(device.clone(), surface))
    }

    fn on(device: Device, surface: Surface) -> Self {
        let functions = khr::swapchain::Device::new(&device.0.instance.raw, device.raw());
        Self {
            device,
            functions,
            raw: vk::SwapchainKHR::null(),
            images: Vec::new(),
            extent: vk::Extent2D::default(),
            made_for: None,
            has_vsync: true,
            surface,
        }
    }

    /// Whether frames wait for the display. Without, they may tear.
    pub fn set_vsync(&mut self, has_vsync: bool) {
        if std::mem::replace(&mut self.has_vsync, has_vsync) != has_vsync {
            self.made_for = None;
        }
    }

    /// The device that it presents from.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Submits `recorder` and shows `picture`, which holds sRGB-encoded values and has the window's size.
    ///
    /// Returns false if the window could not take it, as when it is minimised. `before_vsync` is called only once it is
    /// certain that an image will be presented and wait for the display.
    pub fn present(&mut self, mut recorder: Recorder, picture: &Image, before_vsync: impl FnOnce()) -> Result<bool> {
        let acquired = self.semaphore()?;
        let index = self.acquire(picture.size(), acquired);
        // SAFETY: the open recording is the only one that can wait on it, and retirement outlasts that recording.
        self.device.0.retire(move |shared| unsafe { shared.raw.destroy_semaphore(acquired, None) });
        let Some(index) = index? else { return recorder.submit().map(|_| false) };
        let (image, drawn) = self.images[index as usize];
        let color = vk::ImageAspectFlags::COLOR;
        recorder.pass("present").change_layout(image, color, vk::ImageLayout::UNDEFINED, vk::ImageLayout::GENERAL);
        recorder.blit(BlitRegion::of(picture, 0), BlitRegion { image, level: 0, extent: self.extent.into() });
        recorder.change_layout(image, color, vk::ImageLayout::GENERAL, vk::ImageLayout::PRESENT_SRC_KHR);
        // An image that is never presented stays acquired, so after a failure the swapchain must be recreated.
        recorder.submit_between(Some(acquired), Some(drawn)).inspect_err(|_| self.made_for = None)?;

        if self.has_vsync {
            before_vsync();
        }
        let waits = [drawn];
        let chains = [self.raw];
        let indices = [index];
        let info = vk::PresentInfoKHR::default().wait_semaphores(&waits).swapchains(&chains).image_indices(&indices);
        // SAFETY: the image is acquired, and the lock gives this thread the queue.
        match unsafe { self.functions.queue_present(lock(&self.device.0.queue).raw, &info) } {
            Ok(false) => {}
            Ok(true) | Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => self.made_for = None,
            Err(code) => return Err(code).or_fail_to("present"),
        }
        Ok(true)
    }

    fn acquire(&mut self, size: [u32; 2], semaphore: vk::Semaphore) -> Result<Option<u32>> {
        if self.made_for != Some(size) && !self.rebuild(size)? {
            return Ok(None);
        }
        let limit = ACQUIRE_LIMIT.as_nanos() as u64;
        // SAFETY: the chain is current and the semaphore is unsignalled.
        match unsafe { self.functions.acquire_next_image(self.raw, limit, semaphore, vk::Fence::null()) } {
            Ok((index, _)) => Ok(Some(index)),
            Err(vk::Result::TIMEOUT | vk::Result::NOT_READY) => Ok(None),
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => {
                self.made_for = None;
                Ok(None)
            }
            Err(code) => Err(code).or_fail_to("acquire a window image"),
        }
    }

    /// Returns false, with no chain, while the window has no area.
    fn rebuild(&mut self, size: [u32; 2]) -> Result<bool> {
        self.destroy();
        let surface = &self.surface;
        let adapter = self.device.0.adapter.raw;
        // SAFETY: the device was chosen for this surface.
        let (capabilities, formats, modes) = unsafe {
            let capabilities = surface.functions.get_physical_device_surface_capabilities(adapter, surface.raw);
            let formats = surface.functions.get_physical_device_surface_formats(adapter, surface.raw);
            let modes = surface.functions.get_physical_device_surface_present_modes(adapter, surface.raw);
            capabilities.and_then(|capabilities| Ok((capabilities, formats?, modes?))).or_fail_to("query the window")?
        };
        let unpaced = [vk::PresentModeKHR::IMMEDIATE, vk::PresentModeKHR::MAILBOX];
        let mode = unpaced.into_iter().find(|mode| !self.has_vsync && modes.contains(mode));
        let Some(extent) = choose_extent(&capabilities, size) else { return Ok(false) };
        // The picture is already encoded, so an sRGB format would encode it twice.
        let plain = [vk::Format::B8G8R8A8_UNORM, vk::Format::R8G8B8A8_UNORM];
        let format = (formats.iter())
            .find(|format| plain.contains(&format.format) && format.color_space == vk::ColorSpaceKHR::SRGB_NONLINEAR)
            .filter(|_| capabilities.supported_usage_flags.contains(vk::ImageUsageFlags::TRANSFER_DST))
            .ok_or_else(|| GpuError::Unsupported("the window takes no copy of an 8-bit RGBA image".into()))?;
        let max_images = if capabilities.max_image_count == 0 { u32::MAX } else { capabilities.max_image_count };
        // The lowest bit is opaque, where that is offered.
        let alpha = 1 << capabilities.supported_composite_alpha.as_raw().trailing_zeros();
        let upright = capabilities.supported_transforms.contains(vk::SurfaceTransformFlagsKHR::IDENTITY);
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(surface.raw)
            .min_image_count((capabilities.min_image_count + 1).min(max_images))
            .image_format(format.format)
            .image_color_space(format.color_space)
            .image_extent(extent)
            .image_array_layers(1)
            .image_usage(vk::ImageUsageFlags::TRANSFER_DST)
            .pre_transform(if upright {
                vk::SurfaceTransformFlagsKHR::IDENTITY
            } else {
                capabilities.current_transform
            })
            .composite_alpha(vk::CompositeAlphaFlagsKHR::from_raw(alpha))
            .present_mode(mode.unwrap_or(vk::PresentModeKHR::FIFO))
            .clipped(true);
        // SAFETY: every value comes from the surface's capabilities, and it has no other chain.
        let images = unsafe {
            self.raw = self.functions.create_swapchain(&info, None).or_fail_to("create a swapchain")?;
            self.functions.get_swapchain_images(self.raw).or_fail_to("list a swapchain's images")?
        };
        for image in images {
            let semaphore = self.semaphore()?;
            self.images.push((image, semaphore));
        }
        self.extent = extent;
        self.made_for = Some(size);
        Ok(true)
    }

    fn semaphore(&self) -> Result<vk::Semaphore> {
        // SAFETY: the description is the default.
        unsafe { self.device.raw().create_semaphore(&Default::default(), None) }.or_fail_to("create a semaphore")
    }

    fn destroy(&mut self) {
        self.made_for = None;
        if self.raw == vk::SwapchainKHR::null() {
            return;
        }
        // SAFETY: core Vulkan has no fence for presentation, so only an idle queue shows that it is over.
        unsafe {
            let _ = self.device.raw().queue_wait_idle(lock(&self.device.0.queue).raw);
            self.functions.destroy_swapchain(std::mem::take(&mut self.raw), None);
            for (_, semaphore) in self.images.drain(..) {
                self.device.raw().destroy_semaphore(semaphore, None);
            }
        }
    }
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        self.destroy();
    }
}

fn choose_extent(capabilities: &vk::SurfaceCapabilitiesKHR, [width, height]: [u32; 2]) -> Option<vk::Extent2D> {
    let (min, max) = (capabilities.min_image_extent, capabilities.max_image_extent);
    let extent = match capabilities.current_extent {
        vk::Extent2D { width: u32::MAX, .. } => {
            vk::Extent2D { width: width.max(min.width).min(max.width), height: height.max(min.height).min(max.height) }
        }
        fixed => fixed,
    };
    (extent.width > 0 && extent.height > 0).then_some(extent)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_minimised_window_gets_no_swapchain_and_a_free_one_takes_the_picture_size() {
        let mut capabilities = vk::SurfaceCapabilitiesKHR::default();
        assert_eq!(choose_extent(&capabilities, [801, 599]), None);
        capabilities.current_extent = vk::Extent2D { width: u32::MAX, height: u32::MAX };
        capabilities.max_image_extent = vk::Extent2D { width: 800, height: 800 };
        assert_eq!(choose_extent(&capabilities, [801, 599]), Some(vk::Extent2D { width: 800, height: 599 }));
    }
}
