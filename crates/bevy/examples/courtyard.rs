//! A small Bevy game. Roll the ball into the crystals with the arrow keys or WASD, and press Tab to switch renderers.

use std::f32::consts::TAU;

use bevy::post_process::bloom::Bloom;
use bevy::prelude::*;
use sunlit_bevy::prelude::*;

const HALF_SIDE: f32 = 6.0;
const BALL_RADIUS: f32 = 0.45;
const CRYSTALS: usize = 6;

#[derive(Component, Default)]
struct Ball {
    velocity: Vec3,
}

#[derive(Component)]
struct Crystal;

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, SunlitPlugin))
        .insert_resource(ClearColor(Color::srgb(0.35, 0.5, 0.75)))
        .insert_resource(GlobalAmbientLight { color: Color::srgb(0.6, 0.75, 1.0), brightness: 250.0, ..default() })
        .add_systems(Startup, (build_courtyard, place_pieces))
        .add_systems(Update, (switch_renderer, roll, collect, show_score))
        .run()
}

fn build_courtyard(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let mut block = |size: [f32; 3], place: Transform, material: StandardMaterial| {
        commands.spawn((
            Mesh3d(meshes.add(Cuboid::from_size(size.into()))),
            MeshMaterial3d(materials.add(material)),
            place,
        ));
    };
    let matte = |color: Color| StandardMaterial { perceptual_roughness: 0.9, ..color.into() };
    let (side, at) = (2.0 * HALF_SIDE, Transform::from_xyz);
    let stone = Color::srgb(0.8, 0.76, 0.68);
    block(
        [side + 1.0, 0.2, side + 1.0],
        at(0.0, -0.1, 0.0),
        StandardMaterial { perceptual_roughness: 0.35, ..stone.into() },
    );
    block([side, 4.0, 0.4], at(0.0, 2.0, -HALF_SIDE - 0.2), matte(stone));
    block([0.4, 4.0, side], at(-HALF_SIDE - 0.2, 2.0, 0.0), matte(Color::srgb(0.8, 0.25, 0.15)));
    block([0.4, 4.0, side], at(HALF_SIDE + 0.2, 2.0, 0.0), matte(Color::srgb(0.15, 0.55, 0.5)));
    block([side, 0.3, 3.0], at(0.0, 3.4, 1.5 - HALF_SIDE), matte(stone));
    for column in -2..=2 {
        block([0.35, 3.3, 0.35], at(2.4 * column as f32, 1.65, 2.8 - HALF_SIDE), matte(stone));
    }
    block(
        [4.0, 2.2, 0.05],
        at(-3.0, 1.4, 0.05 - HALF_SIDE),
        StandardMaterial { metallic: 1.0, perceptual_roughness: 0.0, ..default() },
    );

    commands.spawn((
        DirectionalLight {
            illuminance: 4000.0,
            color: Color::srgb(1.0, 0.92, 0.8),
            shadow_maps_enabled: true,
            ..default()
        },
        at(-5.0, 6.0, 2.5).looking_at(Vec3::ZERO, Vec3::Y),
    ));
    commands.spawn((
        ParticleEmitter::fire(),
        at(3.6, 0.1, -4.6),
        children![(ParticleEmitter::smoke(), at(0.0, 0.5, 0.0))],
    ));
    let eye = at(0.0, 3.2, 9.0).looking_at(Vec3::new(0.0, 0.8, -1.0), Vec3::Y);
    commands.spawn((Camera3d::default(), SunlitCamera::default(), Bloom::NATURAL, eye));
    commands.spawn((Text::default(), Node { margin: UiRect::all(px(12)), ..default() }));
}

fn place_pieces(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let gold = StandardMaterial { metallic: 1.0, perceptual_roughness: 0.12, ..Color::srgb(1.0, 0.8, 0.45).into() };
    let ball = (Mesh3d(meshes.add(Sphere::new(BALL_RADIUS))), MeshMaterial3d(materials.add(gold)));
    commands.spawn((Ball::default(), ball, Transform::from_xyz(0.0, BALL_RADIUS, 2.0)));

    let shape = meshes.add(Tetrahedron::default());
    for index in 0..CRYSTALS {
        let turn = index as f32 / CRYSTALS as f32;
        let glow =
            StandardMaterial { emissive: 6.0 * Color::hsl(360.0 * turn, 0.9, 0.6).to_linear(), ..Color::BLACK.into() };
        let place = Quat::from_rotation_y(TAU * (turn + 0.04)) * Vec3::new(0.0, 0.5, -4.0) - Vec3::Z;
        let place = Transform::from_translation(place).with_scale(Vec3::splat(0.35));
        commands.spawn((Crystal, Mesh3d(shape.clone()), MeshMaterial3d(materials.add(glow)), place));
    }
}

fn switch_renderer(
    mut commands: Commands,
    keys: Res<ButtonInput<KeyCode>>,
    camera: Single<(Entity, Has<SunlitCamera>), With<Camera3d>>,
) {
    let (entity, is_sunlit) = *camera;
    if keys.just_pressed(KeyCode::Tab) && is_sunlit {
        commands.entity(entity).remove::<SunlitCamera>();
    } else if keys.just_pressed(KeyCode::Tab) {
        commands.entity(entity).insert(SunlitCamera::default());
    }
}

fn roll(keys: Res<ButtonInput<KeyCode>>, time: Res<Time>, ball: Single<(&mut Ball, &mut Transform)>) {
    use KeyCode::*;
    let (mut ball, mut place) = ball.into_inner();
    let pushes = [
        ([ArrowUp, KeyW], Vec3::NEG_Z),
        ([ArrowDown, KeyS], Vec3::Z),
        ([ArrowLeft, KeyA], Vec3::NEG_X),
        ([ArrowRight, KeyD], Vec3::X),
    ];
    let push: Vec3 = pushes.into_iter().filter(|(held, _)| keys.any_pressed(*held)).map(|(_, way)| way).sum();
    ball.velocity = (ball.velocity + 12.0 * time.delta_secs() * push) * (-2.0 * time.delta_secs()).exp();
    if ball.velocity.length() > 0.01 {
        let (free, limit) =
            (place.translation + time.delta_secs() * ball.velocity, Vec3::splat(HALF_SIDE - BALL_RADIUS));
        place.translation = free.clamp(-limit, limit);
        ball.velocity = Vec3::select(free.cmpeq(place.translation), ball.velocity, -0.6 * ball.velocity);
    }
}

fn collect(
    mut commands: Commands,
    time: Res<Time>,
    ball: Single<&Transform, With<Ball>>,
    mut crystals: Query<(Entity, &mut Transform), (With<Crystal>, Without<Ball>)>,
) {
    for (entity, mut place) in &mut crystals {
        place.rotate_y(time.delta_secs());
        if place.translation.distance(ball.translation) < 1.6 * BALL_RADIUS {
            let sparks =
                ParticleEmitter::sparks().with(|sparks| (sparks.rate, sparks.bursts) = (0.0, vec![(0.0, 200)]));
            commands.spawn((sparks, Transform::from_translation(place.translation)));
            commands.entity(entity).despawn();
        }
    }
}

fn show_score(
    mut text: Single<&mut Text>,
    crystals: Query<(), With<Crystal>>,
    cameras: Query<(), With<SunlitCamera>>,
    status: Res<SunlitStatus>,
) {
    let renderer = match status.failure() {
        Some(cause) => format!("Bevy. Sunlit is off: {cause}"),
        None if cameras.is_empty() => "Bevy. Tab switches to Sunlit".to_owned(),
        None => "Sunlit. Tab switches to Bevy".to_owned(),
    };
    text.set_if_neq(Text(format!("Drawn by {renderer}\nCrystals: {} of {CRYSTALS}", CRYSTALS - crystals.count())));
}
