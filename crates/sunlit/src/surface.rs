use bevy_ecs::resource::Resource;
use bevy_ecs::world::World;
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};
use sunlit_vulkan_core::{Device, Swapchain};

use crate::screen::Screen;
use crate::{Error, Gpu, GpuError, GpuOptions, Renderer, View};

/// Shows views in a window of any toolkit that has `raw-window-handle`. `W` is the window, or a pointer to it.
///
/// ```no_run
/// # use sunlit::{Surface, prelude::*, raw_window_handle::{HasDisplayHandle, HasWindowHandle}};
/// # fn show(window: impl HasWindowHandle + HasDisplayHandle, mut world: World) -> Result<(), sunlit::Error> {
/// let (gpu, mut surface) = Gpu::with_window(&GpuOptions::default(), &window, [1280, 720])?;
/// let (mut renderer, mut view) = (Renderer::new(&gpu)?, View::realtime());
/// // Each frame:
/// renderer.present(&mut world, [&mut view], &mut surface)?;
/// world.clear_trackers();
/// # Ok(())
/// # }
/// ```
#[derive(Resource)]
pub struct Surface<W> {
    swapchain: Swapchain,
    pub(crate) screen: Screen,
    size: [u32; 2],
    pre_present: fn(&W),
    // Last, so that it is dropped after the swapchain.
    window: W,
}

impl<W: HasWindowHandle + HasDisplayHandle> Surface<W> {
    /// Attaches a window of this `size` in pixels to a device that is already open.
    pub fn new(gpu: &Gpu, window: W, size: [u32; 2]) -> Result<Self, Error> {
        // SAFETY: `self` keeps the window until the swapchain is gone.
        let swapchain = unsafe { Swapchain::new(&gpu.device, &window) }?;
        Ok(Self { swapchain, screen: Screen::default(), size, pre_present: |_| {}, window })
    }
}

impl<W> Surface<W> {
    /// The window.
    pub fn window(&self) -> &W {
        &self.window
    }

    /// Tells it the window's size in pixels. Call it whenever that changes, or on every frame.
    pub fn resize(&mut self, size: [u32; 2]) {
        self.size = size;
    }

    /// Whether frames wait for the display, as they do by default. Some windows cannot turn this off.
    pub fn set_vsync(&mut self, vsync: bool) {
        self.swapchain.set_vsync(vsync);
    }

    /// Has `notify` called just before a frame is presented with vsync. With winit, call `pre_present_notify` in it.
    ///
    /// On Wayland, presenting to a hidden window can block. winit then holds its redraw requests back instead.
    pub fn set_pre_present(&mut self, notify: fn(&W)) {
        self.pre_present = notify;
    }

    /// Paints egui's `output` over every frame from now on. The game must handle its platform output.
    #[cfg(feature = "egui")]
    pub fn set_overlay(&mut self, context: &egui::Context, output: egui::FullOutput) {
        self.screen.overlay.set(context, output);
    }
}

impl Gpu {
    /// Opens the best device that can present to `window`, which has this `size` in pixels.
    pub fn with_window<W>(options: &GpuOptions, window: W, size: [u32; 2]) -> Result<(Self, Surface<W>), Error>
    where
        W: HasWindowHandle + HasDisplayHandle,
    {
        // SAFETY: the surface keeps the window until the swapchain is gone.
        let (device, swapchain) = unsafe { Device::with_window(&options.for_device(), &window) }?;
        Ok((Self::adopt(device), Surface { swapchain, screen: Screen::default(), size, pre_present: |_| {}, window }))
    }
}

impl Renderer {
    /// Draws a frame of each view into its [`area`](crate::Settings::area), later ones on top, and shows them.
    ///
    /// It streams: a new entity appears once its mesh and textures have arrived. It returns false if nothing could be
    /// presented, as when the window is minimised. The scene is still updated then, but nothing paces the game's loop,
    /// so the loop should sleep.
    pub fn present<'a, W>(
        &mut self,
        world: &mut World,
        views: impl IntoIterator<Item = &'a mut View>,
        surface: &mut Surface<W>,
    ) -> Result<bool, Error> {
        if self.gpu().device != *surface.swapchain.device() {
            return Err(GpuError::Unsupported("this window is attached to another device".into()).into());
        }
        if surface.size.contains(&0) {
            return self.frame(world, &mut [], true).map(|()| false);
        }
        surface.screen.compose((self, world), views, (surface.size, true), |recorder, image| {
            surface.swapchain.present(recorder, image, || (surface.pre_present)(&surface.window))
        })
    }
}
