//! Draws the pictures of the `night` and `lake` demos that the README and the manual show. Each is the last of many
//! frames in which time has run, as a player would see it.
//!
//! Usage: `effect-pictures FOLDER [NAME...]`

use std::error::Error;
use std::path::Path;

use image::RgbaImage;
use image::buffer::ConvertBuffer;
use image::codecs::jpeg::JpegEncoder;
use sunlit::prelude::*;
use sunlit::{ColorGrade, Outline};
use sunlit_assets::{DEMOS, animate};

const FRAMES: u32 = 90;
const FRAME_SECONDS: f32 = 1.0 / 60.0;
const SIZE: [u32; 2] = [1920, 1080];

type Outcome = Result<(), Box<dyn Error>>;

struct Shot {
    name: &'static str,
    demo: &'static str,
    seconds: f32,
    /// The eye and the target, if they are not the demo's.
    aim: Option<[[f32; 3]; 2]>,
    /// Gets the world, the view and the camera.
    change: fn(&mut World, &mut View, Entity) -> Outcome,
}

const fn shot(name: &'static str, demo: &'static str, seconds: f32, aim: Option<[[f32; 3]; 2]>) -> Shot {
    Shot { name, demo, seconds, aim, change: |_, _, _| Ok(()) }
}

const SHOTS: [Shot; 14] = [
    shot("night", "night", 2.0, None),
    shot("lake", "lake", 2.0, None),
    shot("lit-fog", "night", 2.0, Some([[-1.8, 1.5, -0.5], [0.0, 1.9, -11.0]])),
    shot("particles", "night", 2.0, Some([[0.3, 1.4, -1.5], [-0.3, 1.8, -7.0]])),
    shot("decals", "night", 2.0, Some([[1.2, 1.7, 1.0], [-2.2, 0.7, -3.0]])),
    shot("projected-texture", "night", 2.0, Some([[-1.6, 1.6, -3.0], [2.9, 2.2, -3.2]])),
    shot("monitor", "night", 2.0, Some([[-1.2, 1.55, 1.6], [-2.3, 1.45, 0.0]])),
    shot("wind", "lake", 2.0, Some([[5.0, 1.3, -1.0], [-1.0, 2.0, -10.0]])),
    shot("water", "lake", 2.0, Some([[-3.0, 1.3, 1.0], [-4.0, -0.4, -3.0]])),
    shot("underwater", "lake", 2.0, Some([[-10.0, -0.9, -0.5], [-6.0, 0.0, -3.2]])),
    shot("dusk", "lake", 12.3, None),
    shot("moonlight", "lake", 37.0, Some([[-30.0, 1.5, 0.0], [10.0, 12.0, 8.0]])),
    Shot { change: hold_and_select, ..shot("selection", "night", 2.0, Some([[-2.3, 1.5, -0.4], [-2.3, 1.0, -4.0]])) },
    Shot { change: open_the_lens, ..shot("lens", "night", 2.0, Some([[-1.9, 2.3, 0.2], [-1.6, 2.3, -4.0]])) },
];

/// A staff in the camera's hand that reaches into the wall, and a crate with an outline.
fn hold_and_select(world: &mut World, _: &mut View, camera: Entity) -> Outcome {
    const HELD: Layers = Layers::only(5);
    world.entity_mut(camera).insert(Camera::perspective(1.0).with_foreground(HELD));
    let pose = Transform::from_xyz(-0.45, -0.2, -0.9)
        .with_rotation(Quat::from_rotation_arc(Vec3::Y, Vec3::new(-0.4, 0.25, -1.0).normalize()));
    let staff = (
        MeshInstance::new(Geometry::cylinder(0.025, 1.7, 16)?),
        Materials::new(Material::plastic([0.7, 0.5, 0.2], 0.4)),
    );
    world.entity_mut(camera).with_child((staff, HELD, pose));
    let chest = (MeshInstance::new(Geometry::cuboid([0.6; 3])?), Materials::new(Material::diffuse([0.5, 0.35, 0.2])));
    world.spawn((chest, Outline::new([1.0, 0.7, 0.05]).with_width(6.0), Transform::from_xyz(-1.4, 0.3, -3.4)));
    Ok(())
}

/// A near focus, and a grade that turns shadows teal.
fn open_the_lens(world: &mut World, view: &mut View, camera: Entity) -> Outcome {
    world.entity_mut(camera).insert(Camera::perspective(0.8).with_depth_of_field(0.012, 1.45));
    view.settings.motion_blur = 0.5;
    view.color_grade = Some(ColorGrade::from_cube("LUT_1D_SIZE 3\n0 0.04 0.06\n0.52 0.5 0.47\n1 0.97 0.88")?.into());
    Ok(())
}

fn draw(gpu: &Gpu, shot: &Shot, folder: &Path) -> Outcome {
    let demo = DEMOS.iter().find(|demo| demo.name == shot.demo).ok_or("no such demo")?;
    let (mut world, mut view, mut renderer) = (World::new(), View::new(SIZE), Renderer::new(gpu)?);
    let start = (demo.spawn)(&mut world)?;
    (demo.configure)(&mut view.settings);
    let [eye, target] = shot.aim.map_or([start.eye, start.target], |aim| aim.map(Vec3::from));
    let camera = world
        .spawn((
            Camera::perspective(start.fov.to_radians()),
            Transform::from_translation(eye).looking_at(target, Vec3::Y),
        ))
        .id();
    (shot.change)(&mut world, &mut view, camera)?;

    let frames = if gpu.info().is_cpu { FRAMES / 8 } else { FRAMES };
    view.settings.size = SIZE.map(|side| if gpu.info().is_cpu { side / 6 } else { side });
    for frames_left in (0..frames).rev() {
        view.settings.time = shot.seconds - frames_left as f32 * FRAME_SECONDS;
        animate(&mut world, view.settings.time);
        renderer.draw(&mut world, &mut view)?;
    }
    let picture = renderer.read(&mut view)?;
    let [width, height] = picture.size();
    let pixels = RgbaImage::from_raw(width, height, picture.srgb().as_flattened().to_vec())
        .ok_or("the picture has another size")?;
    let pixels: image::RgbImage = pixels.convert();
    let file = std::fs::File::create(folder.join(shot.name).with_extension("jpg"))?;
    Ok(JpegEncoder::new_with_quality(std::io::BufWriter::new(file), 92).encode_image(&pixels)?)
}

fn main() -> Outcome {
    let mut arguments = std::env::args().skip(1);
    let folder = arguments.next().ok_or("usage: effect-pictures FOLDER [NAME...]")?;
    let names: Vec<String> = arguments.collect();
    let gpu = Gpu::new(&GpuOptions::default())?;
    let mut wanted = SHOTS.iter().filter(|shot| names.is_empty() || names.iter().any(|name| name == shot.name));
    wanted.try_for_each(|shot| draw(&gpu, shot, Path::new(&folder)))
}
