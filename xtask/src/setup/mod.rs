//! Uses what the system has, and installs the rest from conda-forge into a cache folder.

mod environment;
mod need;
mod prefix;
pub mod probe;
mod shaderc;
mod system_packages;

use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
pub use environment::Environment;
pub use need::Need;
pub use prefix::Prefix;
use system_packages::advice;

/// Extends `base` until it meets `needs`. An error ends with the line that installs what is missing.
pub fn provide(base: &Environment, needs: &[Need]) -> Result<Environment> {
    let mut environment = base.clone();
    if cfg!(target_os = "macos") {
        // dyld searches none of these by itself.
        let sdk = std::env::var_os("VULKAN_SDK").map(|sdk| PathBuf::from(sdk).join("lib"));
        for folder in ["/usr/local/lib", "/opt/homebrew/lib"].map(PathBuf::from).into_iter().chain(sdk) {
            environment.load_libraries_from(folder);
        }
    }
    let missing = find_missing(&mut environment, needs)?;
    if !missing.is_empty() {
        install(&mut environment, needs, missing.clone())
            .map_err(|error| anyhow!("missing {}: {error:#}. {}", Need::list(&missing), advice(&missing)))?;
    }
    Ok(environment)
}

fn find_missing(environment: &mut Environment, needs: &[Need]) -> Result<Vec<Need>> {
    let mut met = probe::run(environment)?;
    if needs.contains(&Need::Shaderc) && shaderc::find(environment)? {
        met.push(Need::Shaderc);
    }
    Ok(needs.iter().copied().filter(|need| !met.contains(need)).collect())
}

fn install(environment: &mut Environment, needs: &[Need], mut missing: Vec<Need>) -> Result<()> {
    let prefix = Prefix::in_cache()?;
    // Only a loader can tell whether the system has a driver and a layer.
    if missing.contains(&Need::Loader) {
        prefix.supply(&[Need::Loader], environment)?;
        missing = find_missing(environment, needs)?;
    }
    ensure!(
        !(cfg!(target_os = "macos") && missing.contains(&Need::Driver)),
        "a Mac's GPU needs MoltenVK 1.3 or later, from Homebrew or the Vulkan SDK"
    );
    prefix.supply(&missing, environment)?;
    let broken = find_missing(environment, needs)?;
    ensure!(broken.is_empty(), "{} cannot be used with the packages in {prefix}", Need::list(&broken));
    Ok(())
}
