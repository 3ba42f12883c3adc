//! Advice for installing by hand what set-up cannot install.

use super::Need;

struct Manager {
    program: &'static str,
    install: &'static str,
    /// In the order of [`Need`]'s variants. Empty where it has none.
    packages: [&'static str; 9],
}

const MANAGERS: [Manager; 5] = [
    Manager {
        program: "apt-get",
        install: "sudo apt-get install",
        packages: [
            "libvulkan1",
            "mesa-vulkan-drivers",
            "vulkan-validationlayers",
            "libshaderc-dev",
            "libx11-xcb1 libxcursor1 libxi6 libxkbcommon-x11-0",
            "xvfb",
            "",
            "libudev-dev pkg-config",
            "ffmpeg",
        ],
    },
    Manager {
        program: "dnf",
        install: "sudo dnf install",
        packages: [
            "vulkan-loader",
            "mesa-vulkan-drivers",
            "vulkan-validation-layers",
            "libshaderc-devel",
            "libX11-xcb libXcursor libXi libxkbcommon-x11",
            "xorg-x11-server-Xvfb",
            "oidn",
            "systemd-devel pkgconf-pkg-config",
            "ffmpeg-free",
        ],
    },
    Manager {
        program: "pacman",
        install: "sudo pacman -S",
        packages: [
            "vulkan-icd-loader",
            "vulkan-swrast",
            "vulkan-validation-layers",
            "shaderc",
            "libx11 libxcursor libxi libxkbcommon-x11",
            "xorg-server-xvfb",
            "openimagedenoise",
            "systemd-libs pkgconf",
            "ffmpeg",
        ],
    },
    Manager {
        program: "brew",
        install: "brew install",
        packages: [
            "vulkan-loader",
            "molten-vk",
            "vulkan-validationlayers",
            "shaderc",
            "",
            "",
            "open-image-denoise",
            "",
            "ffmpeg",
        ],
    },
    Manager {
        program: "winget",
        install: "winget install",
        packages: [
            "KhronosGroup.VulkanRT",
            "",
            "KhronosGroup.VulkanSDK",
            "KhronosGroup.VulkanSDK",
            "",
            "",
            "",
            "",
            "Gyan.FFmpeg",
        ],
    },
];

/// Ends with the one line that installs `missing` on this system.
pub fn advice(missing: &[Need]) -> String {
    let manager = MANAGERS.iter().find(|manager| which::which(manager.program).is_ok());
    let Some(line) = manager.and_then(|manager| manager.line(missing)) else {
        return "Install that from your system's packages, or from your GPU's maker.".into();
    };
    let caveat = if missing.iter().any(|need| matches!(need, Need::Driver | Need::Validation | Need::Shaderc)) {
        " (those of an older system, such as Debian 12, are too old, and it needs micromamba)"
    } else {
        ""
    };
    format!("To use the system's packages{caveat}:\n\n    {line}\n")
}

impl Manager {
    fn line(&self, missing: &[Need]) -> Option<String> {
        let mut packages: Vec<&str> = missing.iter().map(|&need| self.packages[need as usize]).collect();
        packages.retain(|package| !package.is_empty());
        packages.dedup();
        (!packages.is_empty()).then(|| format!("{} {}", self.install, packages.join(" ")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_line_names_what_is_missing_once_and_nothing_else() {
        let [apt, .., winget] = &MANAGERS;
        assert_eq!(apt.line(&[Need::Shaderc, Need::Xvfb]).unwrap(), "sudo apt-get install libshaderc-dev xvfb");
        assert_eq!(winget.line(&[Need::Validation, Need::Shaderc]).unwrap(), "winget install KhronosGroup.VulkanSDK");
        assert_eq!(winget.line(&[Need::Driver]), None);
    }
}
