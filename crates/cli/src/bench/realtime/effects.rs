//! What each effect adds to a `realtime` frame of the walk, while time runs.

use std::f32::consts::PI;

use anyhow::{Context, Result};
use sunlit::prelude::*;
use sunlit::{
    ColorGrade, Decal, FogNoise, FogVolume, Outline, ParticleEmitter, ParticleShading, ProjectedTexture, RayHit,
};
use sunlit_assets::workloads;

use super::{row, time_walk};
use crate::bench::frames::milliseconds;
use crate::bench::report::median;
use crate::bench::{Bench, Row};
use crate::stage::Stage;

/// The passes that only effects have.
const OWN_PASSES: [(&str, &[&str]); 4] = [
    ("air_ms", &["air light", "fog sums"]),
    ("particles_ms", &["particles", "particle BVH", "particle lamps"]),
    ("deform_ms", &["deform", "refit", "instances", "top level"]),
    ("post_ms", &["lens", "depth", "outline"]),
];

type Add = fn(&Bench<'_>, &mut Stage, &mut Renderer) -> Result<()>;

/// The first of `cases` is what the others are compared with.
fn compare(bench: &Bench<'_>, cases: &[(&str, Add)]) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    for &tracer in &bench.tracers {
        let mut plain = None;
        for (name, add) in cases {
            let mut stage = bench.stage(|options| options.mode = Some(Mode::Realtime))?;
            let mut renderer = bench.renderer(tracer)?;
            add(bench, &mut stage, &mut renderer)?;
            let costs = time_walk(bench, &mut stage, &mut renderer)?;
            let mut row = row(name, tracer, &costs);
            for (figure, passes) in OWN_PASSES {
                let time = median(costs.iter().map(|cost| cost.of_passes(passes)).collect());
                row = if time > 0.0 { row.with(figure, time) } else { row };
            }
            let own = [row.median_ms, median(costs.iter().map(|cost| milliseconds(cost.scene.sync_time)).collect())];
            let [gpu_ms, cpu_ms] = *plain.get_or_insert(own);
            rows.push(row.with("adds_ms", own[0] - gpu_ms).with("adds_cpu_ms", own[1] - cpu_ms));
        }
    }
    Ok(rows)
}

const PLAIN: (&str, Add) = ("no effect", |_, _, _| Ok(()));

fn eye(stage: &Stage) -> Result<Transform> {
    stage.world.get::<Transform>(stage.camera).copied().context("the camera has no transform")
}

/// The points of Roberts's R2 sequence, from -1 to 1.
fn spread(count: usize) -> impl Iterator<Item = Vec2> {
    let step = sunlit::glam::DVec2::new(0.754_877_666_246_692_7, 0.569_840_290_998_053_2);
    (0..count).map(move |index| 2.0 * (0.5 + index as f64 * step).fract().as_vec2() - 1.0)
}

/// From 3 to 15 m ahead, and up to 2 m to each side.
const AISLE: Vec2 = Vec2::new(4.0, 12.0);
const MEADOW: Vec2 = Vec2::new(40.0, 40.0);

/// Places on a floor of this `size`, around a point 9 m ahead. Without a floor, they are 2 m below the camera.
fn floor_ahead(stage: &mut Stage, renderer: &mut Renderer, count: usize, size: Vec2) -> Result<Vec<Vec3>> {
    let eye = eye(stage)?;
    let above = |place: Vec2| {
        let place = 0.5 * size * place;
        eye.transform_point(Vec3::new(place.x, 0.0, place.y - 9.0)).with_y(eye.translation.y)
    };
    let rays: Vec<Ray> = spread(count).map(|place| Ray::new(above(place), Vec3::NEG_Y)).collect();
    let hits = renderer.cast_rays(&mut stage.world, &rays)?.wait()?;
    Ok(rays.iter().zip(hits).map(|(ray, hit)| hit.map_or(ray.origin - 2.0 * Vec3::Y, |hit| hit.position)).collect())
}

fn blot() -> Result<Texture> {
    let alpha = |x: u32, y: u32| (8.0 * (64.0 - Vec2::new(x as f32, y as f32).distance(Vec2::splat(63.5)))) as u8;
    Ok(Texture::from_fn(128, 128, |x, y| [200, (2 * x) as u8, (2 * y) as u8, alpha(x, y)])?)
}

/// Ground fog with noise.
pub fn fog(bench: &Bench<'_>) -> Result<Vec<Row>> {
    let add: Add = |_, stage, _| {
        let fog = FogVolume::height(0.03, 4.0).with_anisotropy(0.4).with_noise(FogNoise::default());
        stage.world.spawn((fog, Transform::from_translation(eye(stage)?.translation - 2.0 * Vec3::Y)));
        Ok(())
    };
    compare(bench, &[PLAIN, ("lit fog", add)])
}

/// Ten emitters in view: 90% of the particles are sparks that bounce, 9% are flames, and 1% are puffs of smoke.
pub fn particles(bench: &Bench<'_>) -> Result<Vec<Row>> {
    let add: Add = |bench, stage, renderer| {
        let total = bench.by_device(100_000.0, 1000.0);
        let sparks = ParticleEmitter::sparks().with(|sparks| sparks.shading = ParticleShading::Glow(4.0));
        let kinds = [(sparks, 6, 0.9), (ParticleEmitter::fire(), 2, 0.09), (ParticleEmitter::smoke(), 2, 0.01)];
        let emitters = kinds.into_iter().flat_map(|(mut emitter, count, share)| {
            emitter.rate = total * share / count as f32 / (0.5 * emitter.lifetime.iter().sum::<f32>());
            vec![emitter; count]
        });
        for (seed, (emitter, place)) in (0..).zip(emitters.zip(floor_ahead(stage, renderer, 10, AISLE)?)) {
            stage.world.spawn((
                emitter.with(|emitter| emitter.seed = seed),
                Transform::from_translation(place + 0.3 * Vec3::Y),
            ));
        }
        Ok(())
    };
    compare(bench, &[PLAIN, (&format!("{} particles", bench.by_device(100_000, 1000)), add)])
}

/// Decals of 30 cm with a texture, spread evenly over what the camera sees.
pub fn decals(bench: &Bench<'_>) -> Result<Vec<Row>> {
    let add: Add = |_, stage, renderer| {
        let eye = eye(stage)?;
        let aim = |place: Vec2| Ray::new(eye.translation, eye.rotation * (place * Vec2::new(0.9, 0.5)).extend(-1.0));
        let hits = renderer.cast_rays(&mut stage.world, &spread(4000).map(aim).collect::<Vec<Ray>>())?.wait()?;
        let paint = Material::diffuse(Vec3::ONE).with(|paint| paint.alpha_mode = AlphaMode::Blend);
        let decal = Decal::new(paint.with_texture(TextureSlot::BaseColor, blot()?), [0.3, 0.3, 0.1]);
        for RayHit { position, normal, .. } in hits.into_iter().flatten().take(1000) {
            stage.world.spawn((decal.clone(), Transform::from_translation(position).looking_to(-normal, Vec3::Y)));
        }
        Ok(())
    };
    compare(bench, &[PLAIN, ("1000 decals", add)])
}

/// Tufts of grass in the wind, against the same tufts at rest: packed into the aisle, and spread over a meadow.
pub fn wind(bench: &Bench<'_>) -> Result<Vec<Row>> {
    fn plant(bench: &Bench<'_>, stage: &mut Stage, renderer: &mut Renderer, size: Vec2, has_wind: bool) -> Result<()> {
        let places = floor_ahead(stage, renderer, bench.by_device(50_000, 500), size)?;
        Ok(workloads::grass(&mut stage.world, &places, has_wind)?)
    }
    let pair = |size: Vec2, still: Add, moving: Add| {
        let name = format!("{} tufts on {} m²", bench.by_device(50_000, 500), size.element_product());
        compare(bench, &[(&format!("{name}, at rest"), still), (&format!("{name}, in wind"), moving)])
    };
    let mut rows = pair(
        MEADOW,
        |bench, stage, renderer| plant(bench, stage, renderer, MEADOW, false),
        |bench, stage, renderer| plant(bench, stage, renderer, MEADOW, true),
    )?;
    rows.extend(pair(
        AISLE,
        |bench, stage, renderer| plant(bench, stage, renderer, AISLE, false),
        |bench, stage, renderer| plant(bench, stage, renderer, AISLE, true),
    )?);
    Ok(rows)
}

/// Water over the floor, clouds, and a flashlight with a texture.
pub fn scenery(bench: &Bench<'_>) -> Result<Vec<Row>> {
    let water: Add = |_, stage, renderer| {
        let middle = floor_ahead(stage, renderer, 1, AISLE)?[0] + 0.4 * Vec3::Y;
        let surface = MeshInstance::new(Geometry::grid(30.0, 30.0, [128, 128])?);
        stage.world.spawn((surface, Materials::new(Material::water()), Transform::from_translation(middle)));
        Ok(())
    };
    let clouds: Add = |_, stage, _| {
        stage.world.insert_resource(Environment::Sky(Sky::default().with_clouds(0.4)));
        Ok(())
    };
    let flashlight: Add = |_, stage, _| {
        let light = (Light::spot(30.0, 0.3, 0.4), ProjectedTexture::new(blot()?), Transform::from_xyz(0.2, -0.2, 0.0));
        stage.world.entity_mut(stage.camera).with_child(light);
        Ok(())
    };
    compare(bench, &[PLAIN, ("water", water), ("clouds", clouds), ("a textured flashlight", flashlight)])
}

/// What belongs to a camera or a view.
pub fn camera(bench: &Bench<'_>) -> Result<Vec<Row>> {
    fn hold(stage: &mut Stage, components: impl bevy_ecs::bundle::Bundle) -> Result<()> {
        let stick = (MeshInstance::new(Geometry::cuboid([0.05, 0.05, 0.6])?), Transform::from_xyz(0.2, -0.2, -0.6));
        stage.world.entity_mut(stage.camera).with_child((stick, components));
        Ok(())
    }
    fn change_camera(stage: &mut Stage, change: impl FnOnce(Camera) -> Camera) -> Result<()> {
        let mut camera = stage.world.get_mut::<Camera>(stage.camera).context("the stage has no camera")?;
        *camera = change(*camera);
        Ok(())
    }
    let monitor: Add = |bench, stage, _| {
        let (view, picture) = View::monitor(bench.size.map(|side| side.div_ceil(4)));
        stage.world.spawn((
            view,
            Camera::default(),
            eye(stage)? * Transform::from_rotation(Quat::from_rotation_y(0.2 * PI)),
        ));
        hold(stage, (Materials::new(Material::default().with_texture(TextureSlot::BaseColor, picture)), Layers::NONE))
    };
    let held: Add = |_, stage, _| {
        hold(stage, Layers::only(1)).and(change_camera(stage, |camera| camera.with_foreground(Layers::only(1))))
    };
    let blur: Add = |_, stage, _| {
        stage.settings.motion_blur = 0.5;
        Ok(())
    };
    let grade: Add = |_, stage, _| {
        let entries: String =
            (0..33 * 33 * 33).map(|index| format!("{0} {0} {0}\n", (index % 33) as f32 / 32.0)).collect();
        stage.color_grade = Some(ColorGrade::from_cube(&format!("LUT_3D_SIZE 33\n{entries}"))?.into());
        Ok(())
    };
    let cases: [(&str, Add); 7] = [
        PLAIN,
        ("a monitor of a quarter the size", monitor),
        ("a held weapon", held),
        ("an outline", |_, stage, _| hold(stage, Outline::new(Vec3::X))),
        ("depth of field", |_, stage, _| change_camera(stage, |camera| camera.with_depth_of_field(0.03, 2.4))),
        ("motion blur", blur),
        ("a colour grade", grade),
    ];
    compare(bench, &cases)
}
