//! Runs the built `sunlit` command as a user would, on a real device and under the validation layer.

mod bench;
mod headless;
mod outputs;
mod sandbox;
#[cfg(unix)]
mod signals;
#[cfg(target_os = "linux")]
mod window;
