//! A spiral of exact spheres around three large ones. Nothing moves, so the picture converges.

use sunlit::prelude::*;
use sunlit::{Error, Exposure, Settings};

use crate::craft::noise::Random;
use crate::craft::{at, object, paint};
use crate::{Demo, Viewpoint};

pub(super) const DEMO: Demo = Demo {
    name: "spheres",
    about: "Analytic diffuse, metal and glass spheres under the gradient sky, converging",
    tracer: None,
    configure,
    spawn,
};

const GOLDEN_ANGLE: f32 = 2.399_963;

fn configure(settings: &mut Settings) {
    settings.mode = Mode::Path;
    settings.bounces = 16;
    settings.samples_per_frame = 4;
    settings.exposure = Exposure::Manual(0.2);
}

fn spawn(world: &mut World) -> Result<Viewpoint, Error> {
    world.insert_resource(Environment::Gradient);
    world.spawn(object(Geometry::plane(2000.0, 2000.0)?, Material::diffuse([0.55, 0.5, 0.44])));
    let mut place = |spot: Vec2, radius: f32, material: Material| {
        world.spawn((Sphere::new(radius), Materials::new(material), at(spot.x, radius, spot.y)));
    };

    let large = [
        (Vec2::new(-2.1, -0.3), Material::diffuse([0.7, 0.14, 0.06])),
        (Vec2::new(0.0, 0.3), Material::glass(1.5)),
        (Vec2::new(2.1, -0.3), Material::metal([0.9, 0.8, 0.62], 0.0)),
    ];
    let mut random = Random(7);
    for index in 0..420 {
        let spot = Vec2::from_angle(GOLDEN_ANGLE * index as f32) * 0.42 * (index as f32).sqrt();
        let radius = random.between(0.1, 0.26);
        let color = paint::hue(random.between(-0.45, 0.17)).lerp(Vec3::splat(0.5), 0.15);
        let material = match index % 5 {
            0 => Material::glass(1.5),
            1 => Material::metal(color.lerp(Vec3::ONE, 0.5), random.between(0.0, 0.35)),
            _ => Material::diffuse(color),
        };
        if large.iter().all(|(centre, _)| centre.distance(spot) > 1.0 + radius) {
            place(spot, radius, material);
        }
    }
    for (centre, material) in large {
        place(centre, 1.0, material);
    }
    Ok(Viewpoint { eye: Vec3::new(3.0, 2.4, 10.5), target: Vec3::new(0.0, 0.7, 0.0), fov: 26.0 })
}
