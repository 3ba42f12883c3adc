//! The game loop's fixed schedule.

use sunlit::bevy_ecs::message::{Message, MessageReader, MessageRegistry};
use sunlit::prelude::*;
use sunlit::{GamepadButton, Interpolated};
use sunlit_tests::*;

#[derive(Resource, Default)]
struct Log {
    steps: Vec<(f32, f32)>,
    presses: u32,
    pings: usize,
}

#[derive(Message)]
struct Ping;

/// Its steps take 1/16 s, and move a ball at 16 m/s.
fn game() -> (GameLoop, Entity) {
    let mut game = GameLoop::on(gpu(), "Test").unwrap();
    game.world.resource_mut::<Window>().size = [1, 1];
    game.world.init_resource::<Log>();
    MessageRegistry::register_message::<Ping>(&mut game.world);
    game.fixed_step = 1.0 / 16.0;
    game.fixed_schedule.add_systems(
        |(time, input): (Res<Time>, Res<Input>),
         mut pings: MessageReader<Ping>,
         mut log: ResMut<Log>,
         mut ball: Single<&mut Transform>| {
            log.steps.push((time.elapsed(), ball.translation.x));
            log.presses += u32::from(input.was_pressed(GamepadButton::South));
            log.pings += pings.read().count();
            ball.translation.x += 16.0 * time.delta();
        },
    );
    let ball = game.world.spawn(Interpolated::default()).id();
    (game, ball)
}

#[test]
fn fixed_systems_take_the_same_steps_at_any_frame_rate_and_miss_nothing() {
    for (frames, seconds) in [(24, 1.0 / 64.0), (4, 3.0 / 32.0)] {
        let (mut game, _) = game();
        game.world.resource_mut::<Input>().press(GamepadButton::South);
        game.world.write_message(Ping);
        (0..frames).for_each(|_| game.step(seconds).unwrap());
        let log = game.world.resource::<Log>();
        assert_eq!(log.steps, [1.0, 2.0, 3.0, 4.0, 5.0, 6.0].map(|step| (step / 16.0, step - 1.0)));
        assert_eq!((log.presses, log.pings, game.world.resource::<Time>().delta()), (1, 1, seconds));
    }
}

#[test]
fn an_interpolated_entity_moves_evenly_one_step_behind_and_jumps_when_it_is_put_elsewhere() {
    let (mut game, ball) = game();
    let next_places = |game: &mut GameLoop| {
        [(); 6].map(|()| {
            game.step(1.0 / 64.0).unwrap();
            game.world.get::<GlobalTransform>(ball).unwrap().translation().x
        })
    };
    assert_eq!(next_places(&mut game), [0.0, 0.0, 0.0, 0.0, 0.25, 0.5]);
    game.world.get_mut::<Transform>(ball).unwrap().rotate_y(1.0);
    assert_eq!(next_places(&mut game), [0.75, 1.0, 1.25, 1.5, 1.75, 2.0]);
    game.world.get_mut::<Transform>(ball).unwrap().translation.x = 50.0;
    assert_eq!(next_places(&mut game), [50.0, 50.0, 50.0, 50.0, 50.25, 50.5]);
    assert!(game.world.get::<Transform>(ball).unwrap().rotation.abs_diff_eq(Quat::from_rotation_y(1.0), 1e-6));
}
