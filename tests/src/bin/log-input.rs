//! A game that prints what its `Input` holds, for the tests that type into its window. G grabs and frees the cursor.

use sunlit::prelude::*;

fn main() -> Result<(), sunlit::Error> {
    let mut game = GameLoop::new("Input")?;
    game.world.resource_mut::<Window>().size = [200, 200];
    game.schedule.add_systems(log);
    game.run()
}

fn log(input: Res<Input>, mut window: ResMut<Window>) {
    for &key in Key::ALL {
        if input.was_pressed(key) {
            println!("pressed {key:?}");
        }
        if input.was_released(key) {
            println!("released {key:?}");
        }
    }
    if input.motion != Vec2::ZERO {
        println!("moved {}", input.motion.x);
    }
    if input.was_pressed(Key::G) {
        window.grabs_cursor = !window.grabs_cursor;
    }
}
