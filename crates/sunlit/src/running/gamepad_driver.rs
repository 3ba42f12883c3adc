//! Reads real gamepads through gilrs.

use gilrs::{Axis, Button, EventType, Gilrs};

use super::gamepad::GamepadButton;
use super::input::Input;

const BUTTONS: [(Button, GamepadButton); 16] = [
    (Button::South, GamepadButton::South),
    (Button::East, GamepadButton::East),
    (Button::North, GamepadButton::North),
    (Button::West, GamepadButton::West),
    (Button::LeftTrigger, GamepadButton::LeftBumper),
    (Button::RightTrigger, GamepadButton::RightBumper),
    (Button::LeftTrigger2, GamepadButton::LeftTrigger),
    (Button::RightTrigger2, GamepadButton::RightTrigger),
    (Button::Select, GamepadButton::Select),
    (Button::Start, GamepadButton::Start),
    (Button::LeftThumb, GamepadButton::LeftStick),
    (Button::RightThumb, GamepadButton::RightStick),
    (Button::DPadUp, GamepadButton::Up),
    (Button::DPadDown, GamepadButton::Down),
    (Button::DPadLeft, GamepadButton::Left),
    (Button::DPadRight, GamepadButton::Right),
];

pub(super) struct GamepadDriver {
    gilrs: Gilrs,
    players: Players,
}

impl GamepadDriver {
    pub fn new(input: &mut Input) -> Option<Self> {
        let gilrs = Gilrs::new().inspect_err(|error| tracing::warn!("gamepads cannot be read: {error}")).ok()?;
        let mut players = Players::default();
        for (id, _) in gilrs.gamepads() {
            players.handle(id.into(), EventType::Connected, input);
        }
        Some(Self { gilrs, players })
    }

    pub fn poll(&mut self, input: &mut Input) {
        while let Some(event) = self.gilrs.next_event() {
            self.players.handle(event.id.into(), event.event, input);
        }
    }
}

/// Each player's device. A new one takes the first free place, so nobody else's number changes.
#[derive(Default)]
struct Players(Vec<Option<usize>>);

impl Players {
    fn handle(&mut self, device: usize, event: EventType, input: &mut Input) {
        let place_of = |wanted: Option<usize>| self.0.iter().position(|&held| held == wanted);
        let player = match place_of(Some(device)) {
            Some(player) => player,
            None if event == EventType::Connected => place_of(None).unwrap_or(self.0.len()),
            None => return,
        };
        let count = self.0.len().max(player + 1);
        self.0.resize(count, None);
        input.gamepads.resize(count.max(input.gamepads.len()), Default::default());
        let gamepad = &mut input.gamepads[player];
        let ours =
            |button: Button| BUTTONS.into_iter().filter(move |pair| pair.0 == button).map(|pair| (player, pair.1));
        match event {
            EventType::Connected => (self.0[player], gamepad.is_connected) = (Some(device), true),
            EventType::Disconnected => {
                (self.0[player], *gamepad) = (None, Default::default());
                BUTTONS.into_iter().for_each(|(_, button)| input.release((player, button)));
            }
            EventType::ButtonPressed(button, _) => ours(button).for_each(|button| input.press(button)),
            EventType::ButtonReleased(button, _) => ours(button).for_each(|button| input.release(button)),
            EventType::ButtonChanged(Button::LeftTrigger2, value, _) => gamepad.left_trigger = value,
            EventType::ButtonChanged(Button::RightTrigger2, value, _) => gamepad.right_trigger = value,
            EventType::AxisChanged(Axis::LeftStickX, value, _) => gamepad.left_stick.x = value,
            EventType::AxisChanged(Axis::LeftStickY, value, _) => gamepad.left_stick.y = value,
            EventType::AxisChanged(Axis::RightStickX, value, _) => gamepad.right_stick.x = value,
            EventType::AxisChanged(Axis::RightStickY, value, _) => gamepad.right_stick.y = value,
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pad_that_is_pulled_out_lets_go_and_frees_its_place() {
        let (mut players, mut input) = (Players::default(), Input::default());
        let code = Button::South.to_nec().unwrap();
        for (device, event) in [
            (7, EventType::Connected),
            (3, EventType::Connected),
            (7, EventType::ButtonPressed(Button::LeftTrigger, code)),
            (7, EventType::AxisChanged(Axis::LeftStickY, 0.5, code)),
            (3, EventType::ButtonChanged(Button::RightTrigger2, 0.25, code)),
        ] {
            players.handle(device, event, &mut input);
        }
        assert!(input.is_held(GamepadButton::LeftBumper) && !input.is_held((1, GamepadButton::LeftBumper)));
        assert_eq!([input.gamepad(0).left_stick.y, input.gamepad(1).right_trigger], [0.5, 0.25]);

        players.handle(7, EventType::Disconnected, &mut input);
        assert!(input.was_released(GamepadButton::LeftBumper) && input.gamepad(0) == Default::default());
        players.handle(9, EventType::Connected, &mut input);
        assert_eq!(players.0, [Some(9), Some(3)]);
    }
}
