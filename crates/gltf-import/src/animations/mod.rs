//! The file's animations as clips, whose targets are the model's nodes and materials.

mod keys;
mod pointer;
mod targets;

use std::collections::BTreeSet;

use gltf::json::accessor::Type;
use keys::{KeyCache, Keys, Sampler, Values};
use pointer::{Pointer, TransformPart};
use sunlit_scene::{AnimationClip, Channel, Interpolation, Node, NodeProperty, PropertyKeys};
use targets::{Target, Targets};

use crate::accessor::Accessor;
use crate::buffers::Buffers;
use crate::document::Document;
use crate::error::{Fallible, Within, label, lookup};
use crate::limits::Budget;
use crate::meshes::Meshes;
use crate::nodes::Placed;
use crate::schema::motion::{self, Animation};
use crate::warnings::{Notes, Warnings};

/// About what a clip takes for each node or material that it drives, apart from the keys.
const TRACK_BYTES: u64 = 512;

/// A channel that drives something in this scene.
struct PlannedChannel<'a> {
    label: String,
    target: Target<'a>,
    sampler: Sampler<'a>,
}

/// One clip for each animation, even one that drives nothing in this scene, so that they keep their indices.
pub(crate) fn load(
    buffers: &Buffers,
    nodes: &[Node],
    placed: &[Option<Placed>],
    meshes: &Meshes,
    warnings: &mut Warnings,
) -> Fallible<Vec<AnimationClip>> {
    let document = buffers.document;
    let animations = &document.extended.animations;
    let targets = Targets::new(document, nodes, placed, meshes);
    let budget = Budget::motion();
    let mut plans = Vec::new();
    for (index, animation) in animations.iter().enumerate() {
        let label = label("animation", index, animation.name.as_deref());
        plans.push(plan(document, &targets, animation, &label, &budget, warnings)?);
    }
    budget.spend(keys::bytes(plans.iter().flatten().map(|channel| &channel.sampler)))?;

    let mut cache = KeyCache::default();
    let mut clips = Vec::new();
    for (animation, plan) in animations.iter().zip(plans) {
        let mut constants = Vec::new();
        let mut channels = Vec::new();
        for PlannedChannel { label, target, sampler } in plan {
            if let Some(keys) = cache.read(buffers, &sampler, &mut warnings.about(&label)).within(&label)? {
                constants.extend(constant_channels(&target));
                channels.extend(bind(keys, target));
            }
        }
        // Of two channels for one property, the later is used.
        clips.push(AnimationClip::new(
            animation.name.clone().unwrap_or_default(),
            constants.into_iter().chain(channels),
        ));
    }
    Ok(clips)
}

/// Checks everything that the JSON alone can tell, before any key is read.
fn plan<'a>(
    document: &'a Document,
    targets: &Targets<'a>,
    animation: &Animation,
    animation_label: &str,
    budget: &Budget,
    warnings: &mut Warnings,
) -> Fallible<Vec<PlannedChannel<'a>>> {
    let mut planned = Vec::new();
    let mut driven = BTreeSet::new();
    for (index, json) in animation.channels.iter().enumerate() {
        let label = format!("{animation_label} channel {index}");
        let mut notes = warnings.about(&label);
        let find = || -> Fallible<_> {
            let pointer = parse_target(&json.target)?;
            let sampler = lookup(&animation.samplers, "sampler", json.sampler.ok_or("it has no sampler")?)?;
            Ok(targets.find(pointer)?.map(|target| (pointer, target, sampler)))
        };
        // Optimisers remove nodes and materials, and leave the channels for them behind.
        let found = find().inspect_err(|cause| notes.add(format_args!("skipped, because {cause}")));
        let Ok(Some((pointer, target, sampler))) = found else { continue };
        if !driven.insert(pointer) {
            notes.add("an earlier channel drives the same property, and this one replaces it");
        }
        budget.spend(TRACK_BYTES * target.count() as u64).within(&label)?;
        let sampler = open_sampler(document, sampler, pointer.value_type(), &target, &mut notes).within(&label)?;
        planned.push(PlannedChannel { label, target, sampler });
    }
    Ok(planned)
}

fn parse_target(json: &motion::Target) -> Fallible<Pointer> {
    let unsupported = |what: &str| format!("\"{what:.200}\" is not a property that Sunlit animates");
    match (json.extensions.pointer.pointer.as_deref(), json.node) {
        (Some(pointer), _) => Pointer::parse(pointer).ok_or_else(|| unsupported(pointer)),
        (None, Some(node)) => Pointer::of_node(node, &json.path).ok_or_else(|| unsupported(&json.path)),
        (None, None) => Err("it has neither a node nor a pointer".into()),
    }
}

fn open_sampler<'a>(
    document: &'a Document,
    json: &motion::Sampler,
    value_type: Type,
    target: &Target,
    notes: &mut Notes,
) -> Fallible<Sampler<'a>> {
    let interpolation = match json.interpolation.as_deref() {
        Some("STEP") => Interpolation::Step,
        Some("CUBICSPLINE") => Interpolation::Cubic,
        Some("LINEAR") | None => Interpolation::Linear,
        Some(other) => {
            notes.add(format_args!("the interpolation {other:?} is unknown, so LINEAR is used"));
            Interpolation::Linear
        }
    };
    let values = match *target {
        Target::Transform(_, part) => Values::Transform(part),
        Target::Weights { count, .. } => Values::Weights(count),
        Target::Nodes(_, NodeProperty::OrthographicHeight) => Values::HalfHeight,
        Target::Nodes(..) | Target::Material { .. } => Values::Property,
    };
    let input = Accessor::open(document, json.input, &[Type::Scalar]).within("input")?;
    let mut output = Accessor::open(document, json.output, &[value_type]).within("output")?;
    match target {
        Target::Transform(_, TransformPart::Rotation) | Target::Weights { .. } => output.normalized = true,
        // Any value but 0 is true.
        Target::Nodes(_, NodeProperty::Visible) => output.normalized = false,
        _ => {}
    }
    Ok(Sampler { input, output, interpolation, values })
}

/// A channel for each node or material of the target.
fn bind(keys: Keys, target: Target) -> Vec<Channel> {
    let retarget = |channel: &Channel, node: usize| {
        let mut channel = channel.clone();
        channel.target = node;
        channel
    };
    match (keys, target) {
        (Keys::Channel(channel), Target::Transform(node, _)) => vec![retarget(&channel, node)],
        (Keys::Channel(channel), Target::Weights { nodes, .. }) => {
            nodes.into_iter().map(|node| retarget(&channel, node)).collect()
        }
        (Keys::Property(keys), Target::Nodes(nodes, property)) => {
            nodes.into_iter().map(|node| Channel::node_property(node, property, keys.clone())).collect()
        }
        (Keys::Property(keys), Target::Material { handles, property, .. }) => {
            handles.iter().map(|handle| Channel::material_property(handle.clone(), property, keys.clone())).collect()
        }
        _ => unreachable!("the target decides how its keys are read"),
    }
}

/// Channels that hold the other factors of a product at the file's values.
fn constant_channels(target: &Target) -> Vec<Channel> {
    let &Target::Material { handles, draft, property } = target else { return Vec::new() };
    let Some((property, value)) = draft.other_factor(property) else { return Vec::new() };
    // Only a value past 10¹² fails, and no picture depends on that.
    let Ok(keys) = PropertyKeys::new(Interpolation::Step, [0.0].into(), vec![value]) else { return Vec::new() };
    bind(Keys::Property(keys), Target::Material { handles, draft, property })
}
