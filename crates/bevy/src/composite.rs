//! The pass in Bevy's frame that takes in Sunlit's picture. It comes after Bevy's opaque meshes and sky box, and before
//! anything that blends.

use bevy::asset::{embedded_asset, load_embedded_asset};
use bevy::core_pipeline::core_3d::{
    AlphaMask3d, CORE_3D_DEPTH_FORMAT, Opaque3d, Transparent3d, main_opaque_pass_3d, main_transparent_pass_3d,
};
use bevy::core_pipeline::prepass::{MOTION_VECTOR_PREPASS_FORMAT, ViewPrepassTextures};
use bevy::core_pipeline::tonemapping::{
    DebandDither, Tonemapping, TonemappingLuts, get_lut_bind_group_layout_entries, get_lut_bindings,
};
use bevy::core_pipeline::{Core3d, Core3dSystems, FullscreenShader};
use bevy::ecs::system::SystemParam;
use bevy::pbr::{Transmissive3d, main_transmissive_pass_3d};
use bevy::prelude::*;
use bevy::render::camera::ExtractedCamera;
use bevy::render::diagnostic::RecordDiagnostics;
use bevy::render::render_asset::RenderAssets;
use bevy::render::render_phase::{ViewBinnedRenderPhases, ViewSortedRenderPhases};
use bevy::render::render_resource::binding_types::{storage_buffer_read_only_sized, uniform_buffer};
use bevy::render::render_resource::*;
use bevy::render::renderer::{RenderContext, RenderDevice, RenderQueue, ViewQuery};
use bevy::render::sync_world::MainEntity;
use bevy::render::texture::{FallbackImage, GpuImage};
use bevy::render::view::{
    ExtractedView, RetainedViewEntity, ViewDepthStencilTexture, ViewTarget, ViewUniform, ViewUniformOffset,
    ViewUniforms,
};
use bevy::render::{GpuResourceAppExt, Render, RenderApp, RenderStartup, RenderSystems};
use bevy::shader::ShaderDefVal;

use crate::frame::Bridge;

const LUT_BINDING: u32 = 5;

pub fn install(app: &mut App) {
    embedded_asset!(app, "composite.wesl");
    let pass = composite.after(main_opaque_pass_3d).before(main_transmissive_pass_3d).before(main_transparent_pass_3d);
    app.sub_app_mut(RenderApp)
        .init_gpu_resource::<SpecializedRenderPipelines<CompositePipeline>>()
        .add_systems(RenderStartup, add_pipeline)
        .add_systems(Render, prepare.in_set(RenderSystems::PrepareBindGroups).run_if(resource_exists::<Bridge>))
        .add_systems(Core3d, pass.in_set(Core3dSystems::MainPass).run_if(resource_exists::<Bridge>));
}

#[derive(ShaderType, Default)]
struct Params {
    width: u32,
    has_depth: u32,
}

#[derive(Resource)]
struct CompositePipeline {
    layout: BindGroupLayoutDescriptor,
    vertex: VertexState,
    fragment: Handle<Shader>,
}

fn add_pipeline(mut commands: Commands, fullscreen: Res<FullscreenShader>, server: Res<AssetServer>) {
    let pixels = storage_buffer_read_only_sized(false, None);
    let [lut, lut_sampler] = get_lut_bind_group_layout_entries();
    let (view, params) = (uniform_buffer::<ViewUniform>(true), uniform_buffer::<Params>(false));
    let entries = (view, params, pixels, pixels, pixels, lut, lut_sampler);
    commands.insert_resource(CompositePipeline {
        layout: BindGroupLayoutDescriptor::new(
            "sunlit",
            &BindGroupLayoutEntries::sequential(ShaderStages::FRAGMENT, entries),
        ),
        vertex: fullscreen.to_vertex_state(),
        fragment: load_embedded_asset!(server.as_ref(), "composite.wesl"),
    });
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct CompositeKey {
    format: TextureFormat,
    samples: u32,
    has_depth: bool,
    has_motion: bool,
    tone_map: Vec<&'static str>,
}

impl SpecializedRenderPipeline for CompositePipeline {
    type Key = CompositeKey;

    fn specialize(&self, key: CompositeKey) -> RenderPipelineDescriptor {
        let outputs = [key.has_depth.then_some("DEPTH"), key.has_motion.then_some("MOTION")];
        let switches = key.tone_map.into_iter().chain(outputs.into_iter().flatten()).map(ShaderDefVal::from);
        let bindings = [
            ShaderDefVal::UInt("TONEMAPPING_LUT_TEXTURE_BINDING_INDEX".into(), LUT_BINDING),
            ShaderDefVal::UInt("TONEMAPPING_LUT_SAMPLER_BINDING_INDEX".into(), LUT_BINDING + 1),
        ];
        let color = ColorTargetState { blend: Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING), ..key.format.into() };
        RenderPipelineDescriptor {
            label: Some("sunlit".into()),
            layout: vec![self.layout.clone()],
            vertex: self.vertex.clone(),
            fragment: Some(FragmentState {
                shader: self.fragment.clone(),
                shader_defs: switches.chain(bindings).collect(),
                targets: vec![Some(color), key.has_motion.then(|| MOTION_VECTOR_PREPASS_FORMAT.into())],
                ..default()
            }),
            depth_stencil: key.has_depth.then(|| DepthStencilState {
                format: CORE_3D_DEPTH_FORMAT,
                depth_write_enabled: Some(true),
                depth_compare: Some(CompareFunction::GreaterEqual),
                stencil: default(),
                bias: default(),
            }),
            multisample: MultisampleState { count: key.samples, ..default() },
            ..default()
        }
    }
}

/// The switches that make the shader map tones as Bevy's mesh shaders do.
fn tone_map_switches(tonemapping: Tonemapping, dither: Option<&DebandDither>) -> Vec<&'static str> {
    let method = match tonemapping {
        Tonemapping::None => return Vec::new(),
        Tonemapping::Linear => "TONEMAP_METHOD_LINEAR",
        Tonemapping::Reinhard => "TONEMAP_METHOD_REINHARD",
        Tonemapping::ReinhardLuminance => "TONEMAP_METHOD_REINHARD_LUMINANCE",
        Tonemapping::AcesFitted => "TONEMAP_METHOD_ACES_FITTED",
        Tonemapping::AgX => "TONEMAP_METHOD_AGX",
        Tonemapping::SomewhatBoringDisplayTransform => "TONEMAP_METHOD_SOMEWHAT_BORING_DISPLAY_TRANSFORM",
        Tonemapping::TonyMcMapface => "TONEMAP_METHOD_TONY_MC_MAPFACE",
        Tonemapping::BlenderFilmic => "TONEMAP_METHOD_BLENDER_FILMIC",
        Tonemapping::KhronosPbrNeutral => "TONEMAP_METHOD_PBR_NEUTRAL",
    };
    ["TONE_MAP", method].into_iter().chain((dither == Some(&DebandDither::Enabled)).then_some("DITHER")).collect()
}

#[derive(Component)]
struct CompositeBindings {
    pipeline: CachedRenderPipelineId,
    bind_group: BindGroup,
    key: CompositeKey,
    params: UniformBuffer<Params>,
}

/// What Bevy has queued for its cameras.
#[derive(SystemParam)]
struct Phases<'w> {
    opaque: Res<'w, ViewBinnedRenderPhases<Opaque3d>>,
    masked: Res<'w, ViewBinnedRenderPhases<AlphaMask3d>>,
    transmissive: Option<Res<'w, ViewSortedRenderPhases<Transmissive3d>>>,
    transparent: Res<'w, ViewSortedRenderPhases<Transparent3d>>,
}

impl Phases<'_> {
    fn have_anything(&self, view: &RetainedViewEntity) -> bool {
        self.opaque.get(view).is_some_and(|phase| !phase.is_empty())
            || self.masked.get(view).is_some_and(|phase| !phase.is_empty())
            || self.transmissive.as_ref().and_then(|all| all.get(view)).is_some_and(|phase| !phase.items.is_empty())
            || self.transparent.get(view).is_some_and(|phase| !phase.items.is_empty())
    }
}

fn prepare(
    mut commands: Commands,
    mut views: Query<(
        (Entity, &MainEntity, &ExtractedCamera, &ExtractedView, &Msaa, &ViewDepthStencilTexture),
        (Option<&Tonemapping>, Option<&DebandDither>, Option<&ViewPrepassTextures>, Option<&mut CompositeBindings>),
    )>,
    mut pipelines: ResMut<SpecializedRenderPipelines<CompositePipeline>>,
    (mut bridge, base, cache, uniforms): (
        ResMut<Bridge>,
        Res<CompositePipeline>,
        Res<PipelineCache>,
        Res<ViewUniforms>,
    ),
    (images, luts, fallback): (Res<RenderAssets<GpuImage>>, Res<TonemappingLuts>, Res<FallbackImage>),
    (device, queue, phases): (Res<RenderDevice>, Res<RenderQueue>, Phases),
) {
    for ((entity, main_entity, camera, view, msaa, depth), (tonemapping, dither, prepass, old)) in &mut views {
        let Some((picture, view_uniforms)) =
            bridge.pictures.get_mut(&main_entity.id()).zip(uniforms.uniforms.binding())
        else {
            if old.is_some() {
                commands.entity(entity).remove::<CompositeBindings>();
            }
            continue;
        };
        let tonemapping = tonemapping.copied().filter(|_| !camera.hdr).unwrap_or(Tonemapping::None);
        let is_depth_read =
            depth.texture().usage().intersects(TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC);
        picture.needs_depth |= is_depth_read || prepass.is_some() || phases.have_anything(&view.retained_view_entity);
        let alone = CompositeKey {
            format: view.target_format,
            samples: msaa.samples(),
            has_depth: false,
            has_motion: false,
            tone_map: tone_map_switches(tonemapping, dither),
        };
        let has_motion = picture.buffers.len() > 2 && prepass.is_some_and(|prepass| prepass.motion_vectors.is_some());
        let with_depth = CompositeKey { has_depth: true, has_motion, ..alone.clone() };
        // It is asked for in any case, so that it has been compiled when the first gizmo appears.
        let mut chosen = (pipelines.specialize(&cache, &base, with_depth.clone()), with_depth);
        if !picture.needs_depth {
            chosen = (pipelines.specialize(&cache, &base, alone.clone()), alone);
        }

        let mut params = old.map(|mut old| std::mem::take(&mut old.params)).unwrap_or_default();
        params.set(Params { width: picture.width, has_depth: (picture.buffers.len() > 1).into() });
        params.write_buffer(&device, &queue);
        // Every binding needs a buffer, even if it is not read.
        let pixels = |index: usize| picture.buffers[index.min(picture.buffers.len() - 1)].1.as_entire_binding();
        let (lut, lut_sampler) = get_lut_bindings(&images, &luts, &tonemapping, &fallback);
        let entries = (view_uniforms, &params, pixels(0), pixels(1), pixels(2), lut, lut_sampler);
        let layout = cache.get_bind_group_layout(&base.layout);
        let bind_group = device.create_bind_group("sunlit", &layout, &BindGroupEntries::sequential(entries));
        let (pipeline, key) = chosen;
        commands.entity(entity).insert(CompositeBindings { pipeline, bind_group, key, params });
    }
}

fn composite(
    view: ViewQuery<(
        (&CompositeBindings, &ExtractedCamera, &ViewUniformOffset),
        (&ViewTarget, &ViewDepthStencilTexture, Option<&ViewPrepassTextures>),
    )>,
    cache: Res<PipelineCache>,
    mut context: RenderContext,
) {
    let ((bindings, camera, offset), (target, depth, prepass)) = view.into_inner();
    let Some(pipeline) = cache.get_render_pipeline(bindings.pipeline) else { return };
    let motion = prepass.and_then(|prepass| prepass.motion_vectors.as_ref()).filter(|_| bindings.key.has_motion);
    let diagnostics = context.diagnostic_recorder();
    let diagnostics = diagnostics.as_deref();

    let mut pass = context.begin_tracked_render_pass(RenderPassDescriptor {
        label: Some("sunlit"),
        color_attachments: &[Some(target.get_color_attachment()), motion.map(|motion| motion.get_attachment())],
        depth_stencil_attachment: bindings.key.has_depth.then(|| depth.get_attachment(StoreOp::Store)),
        ..default()
    });
    let span = diagnostics.pass_span(&mut pass, "sunlit");
    if let Some(viewport) = &camera.viewport {
        pass.set_camera_viewport(viewport);
    }
    pass.set_render_pipeline(pipeline);
    pass.set_bind_group(0, &bindings.bind_group, &[offset.offset]);
    pass.draw(0..3, 0..1);
    span.end(&mut pass);
    drop(pass);

    // Water, soft particles and TAA read the prepass's depth.
    if let Some((copy, size)) = prepass.and_then(|prepass| Some((prepass.depth.as_ref()?, prepass.size))) {
        let (source, copy) = (depth.texture().as_image_copy(), copy.texture.texture.as_image_copy());
        context.command_encoder().copy_texture_to_texture(source, copy, size);
    }
}
