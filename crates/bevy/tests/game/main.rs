//! Whole Bevy apps with the plugin, on a Vulkan device, under the validation layer.

mod cameras;
mod content;
mod effects;
mod fallback;
mod light;
mod rig;
mod window;
