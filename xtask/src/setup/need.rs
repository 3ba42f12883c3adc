/// Something beyond Rust and a C++ compiler that a command depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    Loader,
    Driver,
    Validation,
    Shaderc,
    /// What winit loads at run time to open an X11 window.
    X11Libraries,
    Xvfb,
    Denoiser,
    /// What gilrs links on Linux, and the pkg-config that finds it.
    Udev,
    Ffmpeg,
}

impl Need {
    pub fn for_tests() -> Vec<Self> {
        let linux = [Self::X11Libraries, Self::Xvfb, Self::Udev].into_iter().filter(|_| cfg!(target_os = "linux"));
        [Self::Loader, Self::Driver, Self::Validation, Self::Shaderc, Self::Denoiser, Self::Ffmpeg]
            .into_iter()
            .chain(linux)
            .collect()
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Loader => "the Vulkan loader",
            Self::Driver => "a Vulkan 1.3 driver",
            Self::Validation => "the validation layer",
            Self::Shaderc => "shaderc",
            Self::X11Libraries => "the X11 libraries",
            Self::Xvfb => "Xvfb",
            Self::Denoiser => "Open Image Denoise",
            Self::Udev => "libudev",
            Self::Ffmpeg => "ffmpeg",
        }
    }

    pub fn list(needs: &[Self]) -> String {
        needs.iter().map(|need| need.name()).collect::<Vec<_>>().join(", ")
    }

    pub fn conda_packages(self) -> &'static [&'static str] {
        match self {
            Self::Loader => &["libvulkan-loader"],
            Self::Driver => &["mesa-lavapipe"],
            Self::Validation => &["vulkan-validation-layers"],
            Self::Shaderc => &["shaderc"],
            Self::X11Libraries => &["libxkbcommon", "xorg-libx11", "xorg-libxcursor", "xorg-libxi"],
            Self::Xvfb => &["xorg-xvfb-server"],
            Self::Denoiser => &["openimagedenoise"],
            Self::Udev => &["libudev", "pkg-config"],
            Self::Ffmpeg => &["ffmpeg"],
        }
    }
}
