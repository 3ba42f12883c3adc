use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, ensure};

use crate::cargo;
use crate::setup::{self, Environment, Need};

const WEAKENINGS: [&str; 4] = ["no-pipelines", "no-queries", "least-limits", "moltenvk"];

pub fn environment(needs: &[Need]) -> Result<Environment> {
    let mut environment = setup::provide(&Environment::default(), needs)?;
    // Tests draw few pixels, so lavapipe would spend far longer optimising a kernel than running it.
    if environment.get("GALLIVM_PERF")?.is_none() {
        environment.set("GALLIVM_PERF", "nopt".into());
    }
    // glibc keeps an arena for each thread that has run lavapipe's compiler, at its peak size of up to a gigabyte.
    if environment.get("GLIBC_TUNABLES")?.is_none() {
        environment.set("GLIBC_TUNABLES", "glibc.malloc.arena_max=2:glibc.malloc.hugetlb=1".into());
    }
    Ok(environment)
}

pub fn run(arguments: &[OsString]) -> Result<ExitCode> {
    let mut environment = environment(&Need::for_tests())?;
    let words = arguments.first().and_then(|first| first.to_str()?.strip_prefix("--weaken="));
    if let Some(words) = words {
        ensure!(
            words.split(',').all(|word| WEAKENINGS.contains(&word)),
            "--weaken takes some of {}",
            WEAKENINGS.join(",")
        );
        ensure!(cfg!(target_os = "linux"), "the layer that weakens the device has a manifest only for Linux");
        // The loader searches the second only where the first is not set.
        let search = if environment.get("VK_LAYER_PATH")?.is_some() { "VK_LAYER_PATH" } else { "VK_ADD_LAYER_PATH" };
        environment.prepend(search, Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/layer/linux"));
        environment.set("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation:VK_LAYER_SUNLIT_test".into());
        environment.set("SUNLIT_TEST_DEVICE", words.into());
    }
    let rest = if words.is_some() { &arguments[1..] } else { arguments };
    cargo::finish(cargo::command(&environment)?.args(["test", "--workspace", "--all-features"]).args(rest))
}
