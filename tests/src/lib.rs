//! What the end-to-end tests share: one device under validation, and ways to draw and compare.

#[cfg(target_os = "linux")]
pub mod desktop;
#[cfg(all(doctest, feature = "shader-compiler"))]
mod manual;

use std::f32::consts::FRAC_1_SQRT_2;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use sunlit::prelude::*;
use sunlit::{Picture, RayHit, Settings, ValidationLog};

/// The modes that accumulate.
pub const MODES: [Mode; 3] = [Mode::Path, Mode::Reflect, Mode::Raster];

static SHARED: LazyLock<(Gpu, ValidationLog)> = LazyLock::new(validated_gpu);

/// A device of its own, with all that validation says of it.
pub fn validated_gpu() -> (Gpu, ValidationLog) {
    let (mut options, log) = (GpuOptions::default(), ValidationLog::default());
    (options.validation, options.cache_folder) = (Some(log.clone()), None);
    (Gpu::new(&options).expect("the tests need a Vulkan device and the validation layer: run `cargo xtask test`"), log)
}

/// The device that the tests share.
pub fn gpu() -> &'static Gpu {
    &SHARED.0
}

/// Every tracer of that device.
pub fn tracers() -> Vec<Tracer> {
    gpu().info().tracers.clone()
}

/// A renderer and a view, whose every picture is checked for validation messages and rejected samples.
pub struct Rig {
    /// The renderer.
    pub renderer: Renderer,
    /// The view.
    pub view: View,
}

impl Rig {
    /// On the shared device.
    pub fn new(tracer: Tracer, mode: Mode, size: [u32; 2]) -> Self {
        let (mut renderer, mut view) = (Renderer::new(gpu()).unwrap(), View::new(size));
        renderer.set_tracer(Some(tracer)).unwrap();
        view.settings.mode = mode;
        Self { renderer, view }
    }

    /// Changes the view's settings.
    pub fn with(mut self, change: impl FnOnce(&mut Settings)) -> Self {
        change(&mut self.view.settings);
        self
    }

    /// Draws afresh.
    pub fn render(&mut self, world: &mut World, samples: u32) -> Picture {
        checked(self.renderer.render(world, &mut self.view, samples).unwrap())
    }

    /// Casts rays, and waits for their hits.
    pub fn cast(&mut self, world: &mut World, rays: &[Ray]) -> Vec<Option<RayHit>> {
        let hits = self.renderer.cast_rays(world, rays).unwrap().wait().unwrap();
        assert_valid();
        hits
    }

    /// Draws one more frame, as a game would.
    pub fn frame(&mut self, world: &mut World) -> Picture {
        self.renderer.draw(world, &mut self.view).unwrap();
        checked(self.renderer.read(&mut self.view).unwrap())
    }

    /// Streams frames until nothing is under way, and returns the last.
    pub fn settle(&mut self, world: &mut World) -> Picture {
        self.renderer.set_streams(true);
        let started = Instant::now();
        loop {
            let (picture, stats) = (self.frame(world), self.renderer.scene_stats());
            if !stats.is_streaming && !stats.is_optimizing {
                return picture;
            }
            assert!(started.elapsed().as_secs() < 600, "it does not come to rest: {stats:?}");
            std::thread::sleep(Duration::from_millis(5));
        }
    }
}

/// Fails if the validation layer has said anything of the shared device.
#[track_caller]
pub fn assert_valid() {
    assert_eq!(SHARED.1.messages(), [""; 0], "validation has complained");
}

fn checked(picture: Picture) -> Picture {
    assert_valid();
    assert_eq!(picture.rejected_samples(), 0);
    picture
}

/// A black world with a camera.
pub fn stage(camera: Camera, eye: impl Into<Vec3>, target: impl Into<Vec3>) -> World {
    let (mut world, eye, target) = (World::new(), eye.into(), target.into());
    let up = if (target - eye).with_y(0.0) == Vec3::ZERO { Vec3::NEG_Z } else { Vec3::Y };
    world.insert_resource(Environment::BLACK);
    world.spawn((camera, Transform::from_translation(eye).looking_at(target, up)));
    world
}

/// Spawns a geometry with a material.
pub fn spawn(
    world: &mut World,
    geometry: Result<Geometry, sunlit::AssetError>,
    material: impl Into<Handle<Material>>,
    at: Transform,
) -> Entity {
    world.spawn((MeshInstance::new(geometry.unwrap()), Materials::new(material), at)).id()
}

/// The mean over the picture.
pub fn mean(picture: &Picture) -> Vec3 {
    (picture.radiance().iter().map(|pixel| pixel.as_dvec3()).sum::<sunlit::glam::DVec3>()
        / picture.radiance().len() as f64)
        .as_vec3()
}

/// One pixel.
pub fn pixel(picture: &Picture, x: u32, y: u32) -> Vec3 {
    picture.radiance()[(y * picture.size()[0] + x) as usize]
}

/// The summed absolute difference, as a share of the second picture's sum.
pub fn difference(picture: &Picture, reference: &Picture) -> f32 {
    let pairs = picture.radiance().iter().zip(reference.radiance());
    let (error, total) = pairs.fold((0.0, 0.0), |(error, total), (a, b)| {
        (error + (a - b).abs().element_sum(), total + b.abs().element_sum())
    });
    assert!(total > 0.0, "the reference is black");
    error / total
}

/// Asserts that no channel is further from `wanted` than this share of its largest channel.
#[track_caller]
pub fn assert_near(got: Vec3, wanted: impl Into<Vec3>, share: f32, what: impl std::fmt::Debug) {
    let wanted = wanted.into();
    assert!(got.abs_diff_eq(wanted, share * wanted.abs().max_element()), "{what:?}: got {got}, wanted {wanted}");
}

/// Points a light straight down.
pub const DOWN: Transform = Transform::from_rotation(Quat::from_xyzw(-FRAC_1_SQRT_2, 0.0, 0.0, FRAC_1_SQRT_2));

/// A tiny patch at the origin of a white floor, seen from just above it.
pub fn floor() -> World {
    let mut world = stage(Camera::orthographic(0.002), [0.0, 0.1, 0.0], Vec3::ZERO);
    spawn(&mut world, Geometry::plane(100.0, 100.0), Material::diffuse([1.0; 3]), Transform::IDENTITY);
    world
}

/// The mean radiance under direct light alone.
pub fn direct(world: &mut World, mode: Mode) -> Vec3 {
    mean(&Rig::new(Tracer::Compute, mode, [8, 8]).with(|settings| settings.bounces = 1).render(world, 256))
}
