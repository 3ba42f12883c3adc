//! The two loops that run a game for its author: `GameLoop` and the Bevy plugin.

#[cfg(feature = "window")]
mod desktop;
#[cfg(feature = "window")]
mod fixed_step;
#[cfg(feature = "window")]
mod game_loop;
#[cfg(feature = "window")]
mod gamepad;
#[cfg(feature = "gamepad")]
mod gamepad_driver;
#[cfg(feature = "window")]
mod input;
#[cfg(feature = "window")]
mod interpolation;
#[cfg(feature = "bevy")]
mod plugin;
mod steps;
mod time;

#[cfg(feature = "window")]
pub use game_loop::{GameLoop, Ui, Window};
#[cfg(feature = "window")]
pub use gamepad::{Gamepad, GamepadButton};
#[cfg(feature = "window")]
pub use input::{Button, Input};
#[cfg(feature = "window")]
pub use interpolation::Interpolated;
#[cfg(feature = "bevy")]
pub use plugin::SunlitPlugin;
pub use time::Time;
