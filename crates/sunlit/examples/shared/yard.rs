//! The scene of the examples that are about something else.

use sunlit::prelude::*;

/// Spawns a red ball beside a waving robot. Returns the camera, which is 5 m in front of the ball.
pub fn spawn(world: &mut World) -> Result<Entity, sunlit::Error> {
    world.insert_resource(Environment::Sky(Sky::with_sun([0.5, 0.7, 0.6])));
    let tiles =
        Texture::from_fn(640, 640, |x, y| if (x / 16 + y / 16) % 2 == 0 { [255; 4] } else { [200, 200, 200, 255] })?;
    let paving = Material::diffuse([0.4; 3]).with_texture(TextureSlot::BaseColor, tiles);
    world.spawn((MeshInstance::new(Geometry::plane(40.0, 40.0)?), Materials::new(paving)));
    world.spawn((
        Sphere::new(1.0),
        Materials::new(Material::diffuse([0.7, 0.02, 0.02])),
        Transform::from_xyz(0.0, 1.0, 0.0),
    ));
    let robot = load_gltf(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/robot.gltf"))?.spawn(world);
    world.entity_mut(robot).insert(Transform::from_xyz(-2.0, 0.0, 0.5));
    world.get_mut::<AnimationPlayer>(robot).expect("the robot has a clip").play("wave")?;
    Ok(world.spawn((Camera::default(), Transform::from_xyz(0.0, 1.0, 5.0))).id())
}
