use glam::Vec2;

/// A gamepad's button, by its place. On its own it is the first gamepad's, and `(1, button)` is the second's.
///
/// ```
/// # use sunlit::{GamepadButton, prelude::*};
/// fn jumps(input: &Input, player: usize) -> bool {
///     input.was_pressed((player, GamepadButton::South))
/// }
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names say it")]
pub enum GamepadButton {
    /// A on an Xbox pad, and the cross on a PlayStation's.
    South,
    East,
    North,
    West,
    LeftBumper,
    RightBumper,
    LeftTrigger,
    RightTrigger,
    Select,
    Start,
    LeftStick,
    RightStick,
    Up,
    Down,
    Left,
    Right,
}

/// A gamepad's sticks and triggers. All is 0 while it is not connected.
///
/// ```
/// # use sunlit::prelude::*;
/// fn wanted_walk(input: &Input) -> Vec3 {
///     let stick = input.gamepad(0).left_stick;
///     Vec3::new(stick.x, 0.0, -stick.y)
/// }
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Gamepad {
    /// Whether it is there.
    pub is_connected: bool,
    /// From −1 to 1, with +Y away from the player, and a dead zone.
    pub left_stick: Vec2,
    /// Likewise.
    pub right_stick: Vec2,
    /// From 0 to 1.
    pub left_trigger: f32,
    /// Likewise.
    pub right_trigger: f32,
}
