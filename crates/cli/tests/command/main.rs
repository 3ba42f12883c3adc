//! Runs the built `sunlit` command as a user would, on a real device and under the validation layer.

mod headless;
mod sandbox;
#[cfg(target_os = "linux")]
mod window;
