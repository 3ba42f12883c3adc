//! The file's animations as clips, whose targets are the model's nodes.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::Quat;
use gltf::json::accessor::Type;
use sunlit_scene::{AnimationClip, AssetError, Channel, Interpolation, Node};

use crate::accessor::Accessor;
use crate::buffers::Buffers;
use crate::error::{Fallible, Within, label, lookup};
use crate::geometry::{count_failures, vectors};
use crate::limits::Budget;
use crate::nodes::Placed;
use crate::schema::motion::{self, Animation, Sampler};
use crate::transform::UNIT_TOLERANCE;
use crate::warnings::{Notes, Warnings};

/// About what a clip takes for each node that it moves, beside the keys.
const TRACK_BYTES: u64 = 512;

#[derive(Clone, Copy)]
enum Property {
    Translation,
    Rotation,
    Scale,
    /// With how many there are.
    Weights(usize),
}

/// One clip for each animation, even one that moves nothing in this scene, so that they keep their indices.
pub(crate) fn load(
    buffers: &Buffers,
    nodes: &[Node],
    placed: &[Option<Placed>],
    warnings: &mut Warnings,
) -> Fallible<Vec<AnimationClip>> {
    let mut reader = Reader { buffers, nodes, placed, budget: Budget::motion(), times: BTreeMap::new() };
    let mut clips: Vec<AnimationClip> = Vec::new();
    for (index, animation) in buffers.document.extended.animations.iter().enumerate() {
        let label = label("animation", index, animation.name.as_deref());
        clips.push(reader.clip(animation, &label, warnings).within(&label)?);
    }
    Ok(clips)
}

struct Reader<'a, 'file> {
    buffers: &'a Buffers<'file>,
    nodes: &'a [Node],
    placed: &'a [Option<Placed>],
    budget: Budget,
    /// By accessor. Exporters give all of a clip's channels the same one.
    times: BTreeMap<usize, Arc<[f32]>>,
}

impl Reader<'_, '_> {
    fn clip(&mut self, animation: &Animation, label: &str, warnings: &mut Warnings) -> Fallible<AnimationClip> {
        let mut channels: Vec<Channel> = Vec::new();
        let mut driven: BTreeSet<(usize, &str)> = BTreeSet::new();
        for (index, json) in animation.channels.iter().enumerate() {
            let (Some(node), path @ ("translation" | "rotation" | "scale" | "weights")) =
                (json.target.node, json.target.path.as_str())
            else {
                warnings.add("animations move only nodes and morph weights: pointers to anything else are not played");
                continue;
            };
            if !driven.insert((node, path)) {
                warnings
                    .about(label)
                    .add(format_args!("two channels drive the {path} of node {node}; the last is used"));
            }
            let new = self.channels(animation, json, node, &mut warnings.about(&format!("{label} channel {index}")));
            channels.extend(new.within(format_args!("channel {index}"))?);
        }
        Ok(AnimationClip::new(animation.name.clone().unwrap_or_default(), channels))
    }

    /// None for a node of another scene, and one for each instance when weights are driven.
    fn channels(
        &mut self,
        animation: &Animation,
        json: &motion::Channel,
        node: usize,
        notes: &mut Notes,
    ) -> Fallible<Vec<Channel>> {
        let sampler = lookup(&animation.samplers, "sampler", json.sampler)?;
        let Some(place) = lookup(self.placed, "node", node)? else { return Ok(Vec::new()) };
        let whole_node = place.outer..place.outer + 1;
        let weights = self.nodes[place.drawn.clone()].first().map_or(0, |node| node.morph_weights.len());
        let (property, targets) = match json.target.path.as_str() {
            "translation" => (Property::Translation, whole_node),
            "rotation" => (Property::Rotation, whole_node),
            "scale" => (Property::Scale, whole_node),
            _ if weights > 0 => (Property::Weights(weights), place.drawn.clone()),
            _ => {
                notes.add(format_args!("skipped, because node {node} has no morph targets to weigh"));
                return Ok(Vec::new());
            }
        };
        self.budget.spend(TRACK_BYTES * targets.len() as u64)?;
        let channel = match self.read(sampler, property, notes).within(format_args!("sampler {}", json.sampler))? {
            Ok(channel) => channel,
            Err(fault) => {
                notes.add(format_args!("skipped, because {fault}"));
                return Ok(Vec::new());
            }
        };
        let aim = |target: usize| {
            let mut channel = channel.clone();
            channel.target = target;
            channel
        };
        Ok(targets.map(aim).collect())
    }

    /// Keys that make no sense are an inner error; bytes that cannot be read are the outer one.
    fn read(
        &mut self,
        sampler: &Sampler,
        property: Property,
        notes: &mut Notes,
    ) -> Fallible<Result<Channel, AssetError>> {
        let interpolation = match sampler.interpolation.as_deref() {
            Some("STEP") => Interpolation::Step,
            Some("CUBICSPLINE") => Interpolation::Cubic,
            Some("LINEAR") | None => Interpolation::Linear,
            Some(other) => {
                notes.add(format_args!("the interpolation {other:?} is unknown, so LINEAR is used"));
                Interpolation::Linear
            }
        };
        let (buffers, budget) = (self.buffers, &self.budget);
        let floats = |index: usize, kind: Type, is_fraction: bool| -> Fallible<Vec<f32>> {
            let mut accessor = Accessor::open(buffers.document, index, &[kind])?;
            accessor.normalized |= is_fraction;
            budget.spend(4 * (accessor.count * accessor.width) as u64)?;
            accessor.floats(buffers)
        };
        let times: Arc<[f32]> = match self.times.entry(sampler.input) {
            Entry::Occupied(entry) => entry.get().clone(),
            Entry::Vacant(entry) => {
                entry.insert(floats(sampler.input, Type::Scalar, false).within("input")?.into()).clone()
            }
        };
        let output = |kind: Type, is_fraction: bool| floats(sampler.output, kind, is_fraction).within("output");
        Ok(match property {
            Property::Translation => Channel::translation(0, interpolation, times, vectors(output(Type::Vec3, false)?)),
            Property::Scale => Channel::scale(0, interpolation, times, vectors(output(Type::Vec3, false)?)),
            Property::Weights(count) => {
                Channel::morph_weights(0, interpolation, times, count, output(Type::Scalar, true)?)
            }
            Property::Rotation => {
                let values: Vec<Quat> = vectors(output(Type::Vec4, true)?);
                let is_unit = |rotation: Quat| (rotation.length() - 1.0).abs() <= UNIT_TOLERANCE;
                // A spline's slopes are of any length.
                let per_key = if interpolation == Interpolation::Cubic { 3 } else { 1 };
                let keys: Vec<Quat> = values.iter().copied().skip(per_key / 2).step_by(per_key).collect();
                let channel = Channel::rotation(0, interpolation, times, values);
                if channel.is_ok() && count_failures(&keys, is_unit) > 0 {
                    notes.add("repaired rotations that were not unit quaternions");
                }
                channel
            }
        })
    }
}
