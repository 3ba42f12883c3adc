// Lays Sunlit's picture over Bevy's background and opaque meshes, and writes its depth.
import bevy_render::{view::View, maths::powsafe};
import bevy_core_pipeline::tonemapping::{tone_mapping, screen_space_dither};

struct Params {
    width: u32,
    has_depth: u32,
}

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var<uniform> params: Params;
@group(0) @binding(2) var<storage, read> colors: array<vec2<u32>>;
@group(0) @binding(3) var<storage, read> depths: array<f32>;
@group(0) @binding(4) var<storage, read> motions: array<u32>;

struct Output {
    @if(DEPTH) @builtin(frag_depth) depth: f32,
    @location(0) color: vec4<f32>,
    @if(MOTION) @location(1) motion: vec2<f32>,
}

@fragment
fn fragment(@builtin(position) position: vec4<f32>) -> Output {
    let pixel = position.xy - view.viewport.xy;
    let index = u32(pixel.y) * params.width + u32(pixel.x);
    let bits = colors[index];
    var output: Output;
    var color = vec4(unpack2x16float(bits.x), unpack2x16float(bits.y));
    @if(DEPTH) {
        // In the frame in which Bevy first draws something, there is no depth yet, and that is covered.
        output.depth = select(1.0, depths[index], params.has_depth != 0u);
    }

    // Without `Hdr`, each of Bevy's shaders maps its own colour. A glow has no alpha to divide by.
    @if(TONE_MAP) {
        let covered = clamp(max(max(color.r, color.g), max(color.b, color.a)), 1e-6, 1.0);
        var mapped = tone_mapping(vec4(color.rgb / covered, 1.0), view.color_grading).rgb;
        @if(DITHER) {
            mapped = powsafe(max(powsafe(mapped, 1.0 / 2.2) + screen_space_dither(position.xy), vec3(0.0)), 2.2);
        }
        color = vec4(mapped * covered, color.a);
    }
    output.color = color;
    @if(MOTION) {
        output.motion = unpack2x16float(motions[index]) / view.viewport.zw;
    }
    return output;
}
