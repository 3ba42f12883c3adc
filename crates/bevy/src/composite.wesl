// Lays Sunlit's picture over Bevy's background and opaque meshes, and writes its depth.
import bevy_render::{view::View, maths::powsafe};
import bevy_core_pipeline::tonemapping::{tone_mapping, screen_space_dither};

struct Params {
    fog_color: vec4<f32>,
    // The fog's optical depth per metre. For `Linear`, x and y are its start and its end.
    extinction: vec3<f32>,
    falloff: u32,
    inscattering: vec3<f32>,
    width: u32,
    has_depth: u32,
}

const FALLOFF_LINEAR: u32 = 1u;
const FALLOFF_EXPONENTIAL: u32 = 2u;
const FALLOFF_SQUARED: u32 = 3u;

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

// A `DistanceFog`, for premultiplied colour.
fn fogged(color: vec4<f32>, pixel: vec2<f32>, depth: f32) -> vec3<f32> {
    let place = view.view_from_clip * vec4((2.0 * pixel / view.viewport.zw - 1.0) * vec2(1.0, -1.0), depth, 1.0);
    let metres = length(place.xyz / place.w);
    var lost = vec3(saturate((metres - params.extinction.x) / (params.extinction.y - params.extinction.x)));
    var gained = lost;
    if params.falloff != FALLOFF_LINEAR {
        let power = select(1.0, 2.0, params.falloff == FALLOFF_SQUARED);
        lost = 1.0 - exp(-powsafe(metres * params.extinction, power));
        gained = 1.0 - exp(-powsafe(metres * params.inscattering, power));
    }
    return color.rgb * (1.0 - lost * params.fog_color.a) + params.fog_color.rgb * gained * (params.fog_color.a * color.a);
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
        if params.falloff != 0u && output.depth > 0.0 {
            color = vec4(fogged(color, pixel, output.depth), color.a);
        }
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
