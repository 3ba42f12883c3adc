//! Finds the Vulkan loader.

use std::path::{Path, PathBuf};

use crate::{GpuError, Result};

pub(crate) fn load() -> Result<ash::Entry> {
    // SAFETY: loading a Vulkan loader or driver runs only its own initialisers.
    unsafe { ash::Entry::load() }.or_else(|error| {
        let sdk = std::env::var_os("VULKAN_SDK").map(PathBuf::from);
        let places = if cfg!(target_os = "macos") { macos_libraries(sdk.as_deref()) } else { Vec::new() };
        // SAFETY: as above.
        let found = places.into_iter().find_map(|library| unsafe { ash::Entry::load_from(library) }.ok());
        found.ok_or_else(|| GpuError::NoVulkan(error.to_string()))
    })
}

/// dyld searches neither Homebrew nor the SDK. MoltenVK comes last, since it has no layers without a loader.
fn macos_libraries(sdk: Option<&Path>) -> Vec<PathBuf> {
    // The empty folder leaves the search to dyld.
    let usual = ["", "/opt/homebrew/lib", "/usr/local/lib"].map(PathBuf::from);
    let folders: Vec<PathBuf> = sdk.map(|sdk| sdk.join("lib")).into_iter().chain(usual).collect();
    let names = ["libvulkan.1.dylib", "libMoltenVK.dylib"];
    names.iter().flat_map(|name| folders.iter().map(move |folder| folder.join(name))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_loader_is_tried_before_moltenvk_and_the_sdk_first() {
        let libraries = macos_libraries(Some(Path::new("/sdk")));
        let place = |path: &str| libraries.iter().position(|library| library == Path::new(path)).unwrap();
        assert_eq!(place("/sdk/lib/libvulkan.1.dylib"), 0);
        assert!(place("/usr/local/lib/libvulkan.1.dylib") < place("/opt/homebrew/lib/libMoltenVK.dylib"));
    }
}
