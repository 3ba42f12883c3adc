//! A window, a model, and a lamp that circles it. The arrow keys turn the model. With no display, it writes a PNG.

use sunlit::prelude::*;

#[derive(Component)]
struct Robot;

fn main() -> Result<(), sunlit::Error> {
    let mut game = GameLoop::new("Hello")?;
    let world = &mut game.world;
    world.insert_resource(Environment::Constant(Vec3::new(0.02, 0.03, 0.06)));
    world.spawn((MeshInstance::new(Geometry::plane(40.0, 40.0)?), Materials::new(Material::plastic([0.4; 3], 0.3))));
    world.spawn(Light::point(12.0).with_color([1.0, 0.85, 0.6]).with_size(0.1));
    world.spawn((Camera::default(), Transform::from_xyz(1.5, 1.8, 4.0).looking_at(0.9 * Vec3::Y, Vec3::Y)));

    let robot = load_gltf(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/robot.gltf"))?.spawn(world);
    world.entity_mut(robot).insert(Robot);
    world.get_mut::<AnimationPlayer>(robot).expect("the robot has a clip").play("wave")?;

    game.schedule.add_systems((circle, turn));
    game.run()
}

fn circle(time: Res<Time>, mut lamp: Single<&mut Transform, With<Light>>) {
    lamp.translation = Quat::from_rotation_y(time.elapsed()) * Vec3::new(-1.5, 2.5, 1.5);
}

fn turn(time: Res<Time>, input: Res<Input>, mut robot: Single<&mut Transform, With<Robot>>) {
    robot.rotate_y(3.0 * time.delta() * input.axis(Key::ArrowLeft, Key::ArrowRight));
}
