//! Runs the built `sunlit` command as a user would, on a real device and under the validation layer.

mod bake;
mod bench;
mod data;
mod headless;
mod outputs;
mod sandbox;
mod sequences;
#[cfg(unix)]
mod signals;
mod videos;
#[cfg(target_os = "linux")]
mod window;
