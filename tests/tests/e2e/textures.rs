//! Compressed textures, and the opacity maps of cut-outs.

use sunlit::glam::Affine2;
use sunlit::prelude::*;
use sunlit::{Aov, TextureBinding, Wrap};
use sunlit_tests::*;

fn showing(material: Material) -> (World, Entity) {
    let mut world = stage(Camera::orthographic(1.0), Vec3::Z, Vec3::ZERO);
    let card = spawn(&mut world, Geometry::quad(1.0, 1.0), material, Transform::IDENTITY);
    (world, card)
}

fn albedo(tracer: Tracer, mode: Mode, side: u32) -> Rig {
    Rig::new(tracer, mode, [side; 2]).with(|settings| (settings.aov, settings.most_samples) = (Aov::Albedo, 1))
}

#[test]
fn a_game_gets_compressed_textures_and_a_render_the_exact_ones() {
    let ripples = |x: u32, y: u32| [x + y, x + y + 9, x, 0].map(|at| (128.0 + 100.0 * (0.01 * at as f32).sin()) as u8);
    let texture = Texture::from_fn(1024, 1022, ripples).unwrap();
    let (mut world, _) = showing(Material::default().with_texture(TextureSlot::BaseColor, texture));
    // Other tests allocate on the shared device.
    let (gpu, log) = validated_gpu();
    let mut rig = Rig { renderer: Renderer::new(&gpu).unwrap(), view: albedo(Tracer::Compute, Mode::Reflect, 64).view };
    let exact = rig.render(&mut world, 1);
    let settled_bytes = |rig: &mut Rig, world: &mut World| {
        (0..200).for_each(|_| _ = rig.settle(world));
        gpu.allocated_bytes()
    };
    rig.view.settings.mode = Mode::Path;
    let exact_bytes = settled_bytes(&mut rig, &mut world);
    rig.view.settings.mode = Mode::Reflect;
    let saved = exact_bytes.saturating_sub(settled_bytes(&mut rig, &mut world));
    assert!(saved > 3_900_000, "{saved} bytes were saved");
    let error = difference(&rig.frame(&mut world), &exact);
    assert!(0.0 < error && error < 0.03, "{error}");
    assert_eq!(rig.render(&mut world, 1).radiance(), exact.radiance());
    assert_eq!(log.messages(), [""; 0]);
}

#[test]
fn a_dds_file_shows_its_own_mip_levels() {
    let head = [0x2053_4444, 124, 0x2_1007, 8, 8, 0, 0, 4];
    let format = [32, 4, u32::from_le_bytes(*b"DXT1"), 0, 0, 0, 0, 0, 0x1000, 0, 0, 0, 0];
    let (red, green) = ([0xf800, 0], [0x07e0, 0]);
    let words = [&head[..], &[0; 11], &format, &red.repeat(4), &green.repeat(3)].concat();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("levels.dds");
    std::fs::write(&path, words.into_iter().flat_map(u32::to_le_bytes).collect::<Vec<u8>>()).unwrap();
    let (mut world, _) =
        showing(Material::default().with_texture(TextureSlot::BaseColor, Texture::open(path).unwrap()));
    for (side, color) in [(16, Vec3::X), (2, Vec3::Y)] {
        assert_near(mean(&albedo(Tracer::Compute, Mode::Reflect, side).render(&mut world, 1)), color, 1e-3, side);
    }
}

#[test]
fn an_opacity_map_changes_no_pixel_of_a_cut_out() {
    let blob = |x: u32, y: u32| [255, 255, 255, (400.0 - 25.0 * (x as f32 - 20.0).hypot(y as f32 - 9.0)) as u8];
    let leaf = Handle::new(Texture::from_fn(48, 40, blob).unwrap());
    for (tracer, wrap) in tracers().into_iter().cycle().zip([Wrap::Repeat, Wrap::Mirror, Wrap::Clamp]) {
        let slanted = Affine2::from_scale_angle_translation(Vec2::new(1.7, -1.2), 0.4, Vec2::new(-0.6, 0.3));
        let mut binding = TextureBinding::from(leaf.clone()).with_transform(slanted);
        binding.sampler.wrap = [wrap; 2];
        let material = Material::default().with_texture(TextureSlot::BaseColor, binding);
        let (mut world, card) = showing(material.with(|leaf| leaf.alpha_mode = AlphaMode::Mask(0.3)));
        let material = world.get::<Materials>(card).unwrap().0[0].clone();
        let mut rig = albedo(tracer, Mode::Path, 48);
        // The second time, the map is of the texture as it lay before.
        for _ in 0..2 {
            let with_map = rig.render(&mut world, 4);
            // A tinted entity always takes the whole test.
            world.entity_mut(card).insert(Tint::new([1.0, 1.0, 0.5]));
            let reds = |picture: &sunlit::Picture| picture.radiance().iter().map(|pixel| pixel.x).collect::<Vec<_>>();
            assert_eq!(reds(&with_map), reds(&rig.render(&mut world, 4)), "{wrap:?}");
            assert!((0.05..0.95).contains(&mean(&with_map).x));
            world.entity_mut(card).remove::<Tint>();
            material.edit(|leaf| leaf.textures.values_mut().for_each(|own| own.uv_transform.translation.x += 0.3));
        }
    }
}
