use std::collections::HashSet;

use bevy_ecs::resource::Resource;
use egui::{Event, Key, MouseWheelUnit, PointerButton};
use glam::Vec2;
use winit::event::KeyEvent;
use winit::keyboard::{Key as LogicalKey, PhysicalKey};

use super::gamepad::{Gamepad, GamepadButton};

/// A touchpad scrolls in points.
const POINTS_PER_LINE: f32 = 40.0;

/// A key or a button. Wherever one is asked for, pass a [`Key`], a [`PointerButton`] or a [`GamepadButton`].
///
/// ```
/// # use sunlit::{Button, prelude::*};
/// let fire: [Button; 2] = [Key::Space.into(), PointerButton::Primary.into()];
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Button {
    /// By its place on a US keyboard, whatever the layout.
    Key(Key),
    /// On the mouse.
    Pointer(PointerButton),
    /// On the gamepad of this index.
    Gamepad(usize, GamepadButton),
}

impl std::hash::Hash for Button {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        match *self {
            Self::Key(key) => key.hash(state),
            Self::Pointer(button) => (button as u8).hash(state),
            Self::Gamepad(index, button) => (index, button).hash(state),
        }
    }
}

impl From<Key> for Button {
    fn from(key: Key) -> Self {
        Self::Key(key)
    }
}

impl From<PointerButton> for Button {
    fn from(button: PointerButton) -> Self {
        Self::Pointer(button)
    }
}

impl From<GamepadButton> for Button {
    fn from(button: GamepadButton) -> Self {
        Self::Gamepad(0, button)
    }
}

impl From<(usize, GamepadButton)> for Button {
    fn from((index, button): (usize, GamepadButton)) -> Self {
        Self::Gamepad(index, button)
    }
}

/// The buttons that have gone down or come up.
#[derive(Clone, Debug, Default)]
pub(super) struct Edges {
    pressed: HashSet<Button>,
    released: HashSet<Button>,
}

impl Edges {
    pub fn add(&mut self, other: &Self) {
        self.pressed.extend(&other.pressed);
        self.released.extend(&other.released);
    }
}

/// The keyboard, the mouse and the gamepads on this frame, without the presses that the [`Ui`](crate::Ui) takes.
///
/// A script can play the game through [`press`](Self::press), [`release`](Self::release) and the fields.
///
/// ```
/// # use sunlit::prelude::*;
/// let mut input = Input::default();
/// input.press(Key::D);
/// assert!(input.is_held(Key::D) && input.axis(Key::A, Key::D) == 1.0);
/// ```
#[derive(Resource, Clone, Debug, Default)]
pub struct Input {
    /// Where the cursor is, in pixels from the window's top left, unless it is outside.
    pub cursor: Option<Vec2>,
    /// How far the mouse has moved right and down since the last frame, in its own counts, even if it is grabbed.
    pub motion: Vec2,
    /// The lines that the wheel has scrolled since the last frame. Away from the player is +Y.
    pub scroll: Vec2,
    /// Each keeps its index while it is connected. Real ones need the feature `gamepad`.
    pub gamepads: Vec<Gamepad>,
    held: HashSet<Button>,
    pub(super) edges: Edges,
}

impl Input {
    /// The gamepad of this index, or one at rest.
    pub fn gamepad(&self, index: usize) -> Gamepad {
        self.gamepads.get(index).copied().unwrap_or_default()
    }

    /// Whether it is down.
    pub fn is_held(&self, button: impl Into<Button>) -> bool {
        self.held.contains(&button.into())
    }

    /// Whether it went down since the last frame, or in a fixed schedule since the last step.
    pub fn was_pressed(&self, button: impl Into<Button>) -> bool {
        self.edges.pressed.contains(&button.into())
    }

    /// Whether it came up since then.
    pub fn was_released(&self, button: impl Into<Button>) -> bool {
        self.edges.released.contains(&button.into())
    }

    /// −1 while only `less` is held, 1 while only `more` is, and otherwise 0.
    pub fn axis(&self, less: impl Into<Button>, more: impl Into<Button>) -> f32 {
        f32::from(self.is_held(more)) - f32::from(self.is_held(less))
    }

    /// Presses it.
    pub fn press(&mut self, button: impl Into<Button>) {
        let button = button.into();
        if self.held.insert(button) {
            self.edges.pressed.insert(button);
        }
    }

    /// Releases it.
    pub fn release(&mut self, button: impl Into<Button>) {
        let button = button.into();
        if self.held.remove(&button) {
            self.edges.released.insert(button);
        }
    }

    /// Keys come from winit, because egui turns some of them into clipboard commands.
    pub(super) fn handle_key(&mut self, event: &KeyEvent, ui: &egui::Context) {
        let Some(key) = key_of(event) else { return };
        if !event.state.is_pressed() {
            self.release(key);
        } else if !ui.text_edit_focused() {
            self.press(key);
        }
    }

    pub(super) fn release_keys(&mut self) {
        self.edges.released.extend(self.held.extract_if(|button| matches!(button, Button::Key(_))));
    }

    pub(super) fn handle_pointer(&mut self, event: &Event, ui: &egui::Context, is_cursor_free: bool) {
        let ui_has_pointer = is_cursor_free && ui.egui_wants_pointer_input();
        match *event {
            Event::PointerButton { button, pressed: false, .. } => self.release(button),
            Event::PointerButton { button, .. } if !ui_has_pointer => self.press(button),
            Event::PointerMoved(place) => self.cursor = Some(Vec2::new(place.x, place.y) * ui.pixels_per_point()),
            Event::PointerGone => self.cursor = None,
            Event::MouseWheel { unit, delta, .. } if !ui_has_pointer => {
                let units_per_line = if unit == MouseWheelUnit::Point { POINTS_PER_LINE } else { 1.0 };
                self.scroll += Vec2::new(delta.x, delta.y) / units_per_line;
            }
            // The window does not hear of buttons that are released elsewhere.
            Event::WindowFocused(false) => {
                self.edges.released.extend(self.held.extract_if(|button| matches!(button, Button::Pointer(_))));
            }
            _ => {}
        }
    }

    pub(super) fn end_frame(&mut self) {
        (self.motion, self.scroll, self.edges) = Default::default();
    }
}

/// The key in that place, or else the one that the layout has put there, such as Escape on Caps Lock.
fn key_of(event: &KeyEvent) -> Option<Key> {
    // winit names its keys as the W3C does, and egui reads those names.
    if let PhysicalKey::Code(code) = event.physical_key
        && let Some(key) = Key::from_name(&format!("{code:?}"))
    {
        return Some(key);
    }
    match &event.logical_key {
        LogicalKey::Named(name) => Key::from_name(&format!("{name:?}")),
        LogicalKey::Character(text) => Key::from_name(text),
        _ => None,
    }
}
