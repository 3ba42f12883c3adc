//! Images that are both written and sampled, with mip views, in 3D and compressed.

use sunlit::ValidationLog;
use sunlit::ash::vk;
use sunlit_shader_compiler::{Compiler, Sources};
use sunlit_vulkan_core::*;

const PROBE: &str = r#"#version 460
#include "lib/extensions.glsl"
#include "lib/bindless.glsl"
layout(local_size_x_id = 1, local_size_y_id = 2) in;
WRITABLE_ARRAY(Results, vec4, 16);
layout(push_constant, scalar) uniform Job { Results results; uint image; uint sampler_index; };
void main() { ivec2 pixel = ivec2(gl_GlobalInvocationID.xy); BODY }"#;

struct Bench {
    recorder: Recorder,
    results: Buffer,
    log: ValidationLog,
}

impl Bench {
    fn new() -> Self {
        let log = ValidationLog::default();
        let device = Device::new(&DeviceOptions { validation: Some(log.clone()), ..Default::default() }).unwrap();
        let results = Buffer::new(&device, "results", 16, Memory::Readback).unwrap();
        Self { recorder: Recorder::new(&device).unwrap(), results, log }
    }

    fn image(&mut self, desc: ImageDesc) -> Result<Image> {
        Image::new(&mut self.recorder, desc)
    }

    fn run(&mut self, body: &str, image: u32, threads: [u32; 2]) {
        let sources = Sources::new(None, None);
        let spirv = Compiler::new(&sources).unwrap().compile_compute(&PROBE.replace("BODY", body)).unwrap();
        let device = self.recorder.device();
        let pipeline = Pipeline::compute(device, "probe", &spirv, 0, [1, 1]).unwrap();
        let linear = SamplerDesc {
            magnify: vk::Filter::LINEAR,
            minify: vk::Filter::LINEAR,
            mipmaps: Some(vk::SamplerMipmapMode::LINEAR),
            wrap: [vk::SamplerAddressMode::CLAMP_TO_EDGE; 2],
            anisotropic: false,
        };
        let job = [self.results.address(), u64::from(image) | u64::from(device.sampler(linear).unwrap()) << 32];
        self.recorder.pass("probe").launch(&pipeline, &job, threads);
    }

    fn finish(self) -> [f32; 4] {
        self.recorder.submit().unwrap().wait().unwrap();
        assert_eq!(self.log.messages(), [""; 0]);
        self.results.read().unwrap()[0]
    }
}

const BOTH: ImageUsage = ImageUsage::from_raw(ImageUsage::SAMPLED.as_raw() | ImageUsage::STORAGE.as_raw());

#[test]
fn levels_are_written_one_by_one_and_sampled_together() {
    let mut bench = Bench::new();
    let image = bench.image(ImageDesc::new("chain", [8, 5], Format::R16G16B16A16_SFLOAT, BOTH).with_mips()).unwrap();
    assert_eq!((image.levels(), image.level_size(2)), (4, [2, 1]));
    for level in 0..image.levels() {
        let body = "imageStore(half_images[image], pixel, vec4(imageSize(half_images[image]), 0.0, 1.0));";
        bench.run(body, image.level_storage_index(level), image.level_size(level));
    }
    bench.run("results.at[0] = sample_bindless(image, sampler_index, vec2(0.5), 1.5);", image.texture_index(), [1, 1]);
    let last = bench.recorder.barrier().read_image(&image, 3).unwrap();
    let [width, height, ..] = bench.finish();
    assert!((width - 3.0).abs() < 0.05 && (height - 1.5).abs() < 0.05, "{width} by {height}");
    assert_eq!(last.read::<u16>().unwrap(), [0x3c00, 0x3c00, 0, 0x3c00]);
}

#[test]
fn a_volume_is_written_and_filtered_in_depth() {
    let mut bench = Bench::new();
    let image = bench.image(ImageDesc::new("volume", [2, 2], Format::R16G16B16A16_SFLOAT, BOTH).with_depth(4)).unwrap();
    let fill = "for (int z = 0; z < 4; z++) imageStore(half_volumes[image], ivec3(pixel, z), vec4(pixel, z, 1.0));";
    bench.run(fill, image.storage_index(), [2, 2]);
    let read =
        "results.at[0] = textureLod(sampler3D(all_volumes[image], all_samplers[sampler_index]), vec3(0.5), 0.0);";
    bench.run(read, image.texture_index(), [1, 1]);
    assert_eq!(bench.finish(), [0.5, 0.5, 1.5, 1.0]);
}

#[test]
fn compressed_levels_are_uploaded_and_sampled() {
    let mut bench = Bench::new();
    // Each is one block of pure green. A device has at least one of the two families.
    let bc1 = vec![0xe0, 0x07, 0, 0, 0, 0, 0, 0];
    let astc = [[0xfc, 0xfd, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff], [0, 0, 0xff, 0xff, 0, 0, 0xff, 0xff]].concat();
    let has_bc = bench.recorder.device().supports(Format::BC1_RGBA_UNORM_BLOCK, ImageUsage::SAMPLED);
    let (format, block) =
        if has_bc { (Format::BC1_RGBA_UNORM_BLOCK, bc1) } else { (Format::ASTC_4X4_UNORM_BLOCK, astc) };

    let image = bench.image(ImageDesc::new("blocks", [6, 6], format, ImageUsage::SAMPLED).with_levels(2)).unwrap();
    bench.recorder.write_image(&image, 0, &vec![0; 4 * block.len()]).unwrap();
    bench.recorder.write_image(&image, 1, &block).unwrap();
    bench.run("results.at[0] = sample_bindless(image, sampler_index, vec2(0.5), 1.0);", image.texture_index(), [1, 1]);
    let writable = bench.image(ImageDesc::new("blocks", [4, 4], format, ImageUsage::STORAGE));
    assert!(matches!(writable, Err(GpuError::Unsupported(_))));
    assert_eq!(bench.finish(), [0.0, 1.0, 0.0, 1.0]);
}
