//! Reads a sampler's keys. Channels that read the same accessors share them.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use glam::{Quat, Vec4};
use sunlit_scene::{AssetError, Channel, Interpolation, PropertyKeys};

use super::pointer::TransformPart;
use crate::accessor::{Accessor, AccessorId, vectors};
use crate::buffers::Buffers;
use crate::error::{Fallible, Within};
use crate::transform::UNIT_TOLERANCE;
use crate::warnings::{Notes, count_failures};

/// What a sampler's values become.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Values {
    Transform(TransformPart),
    /// With the number of morph targets.
    Weights(usize),
    Property,
    /// A camera's `ymag`, which is half of its height.
    HalfHeight,
}

/// A sampler whose accessors have the right types.
pub(super) struct Sampler<'a> {
    pub input: Accessor<'a>,
    pub output: Accessor<'a>,
    pub interpolation: Interpolation,
    pub values: Values,
}

/// Samplers with equal ids give equal keys.
type SamplerId = (AccessorId, AccessorId, Interpolation, Values);

impl Sampler<'_> {
    fn id(&self) -> SamplerId {
        (self.input.id(), self.output.id(), self.interpolation, self.values)
    }
}

#[derive(Clone)]
pub(super) enum Keys {
    /// Its target is still to be set.
    Channel(Channel),
    Property(PropertyKeys),
}

/// The memory that the keys of these samplers take.
pub(super) fn bytes<'a>(samplers: impl Iterator<Item = &'a Sampler<'a>>) -> u64 {
    let mut inputs = HashSet::new();
    let mut outputs = HashSet::new();
    let mut floats = 0;
    for sampler in samplers {
        if inputs.insert(sampler.input.id()) {
            floats += sampler.input.count as u64;
        }
        if outputs.insert(sampler.id()) {
            let is_padded = matches!(sampler.values, Values::Property | Values::HalfHeight);
            floats += sampler.output.count as u64 * if is_padded { 4 } else { sampler.output.width as u64 };
        }
    }
    4 * floats
}

#[derive(Default)]
pub(super) struct KeyCache {
    times: HashMap<AccessorId, Arc<[f32]>>,
    keys: HashMap<SamplerId, Result<Keys, String>>,
}

impl KeyCache {
    /// `None`, with a warning, for keys that make no sense. Bytes that cannot be read are an error.
    pub fn read(&mut self, buffers: &Buffers, sampler: &Sampler, notes: &mut Notes) -> Fallible<Option<Keys>> {
        let keys = match self.keys.entry(sampler.id()) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let times = match self.times.entry(sampler.input.id()) {
                    Entry::Occupied(entry) => entry.into_mut(),
                    Entry::Vacant(entry) => entry.insert(sampler.input.floats(buffers).within("input")?.into()),
                };
                let output = sampler.output.floats(buffers).within("output")?;
                entry.insert(convert(sampler, times.clone(), output, notes).map_err(|error| error.to_string()))
            }
        };
        if let Err(cause) = keys {
            notes.add(format_args!("skipped, because {cause}"));
        }
        Ok(keys.as_ref().ok().cloned())
    }
}

fn convert(sampler: &Sampler, times: Arc<[f32]>, output: Vec<f32>, notes: &mut Notes) -> Result<Keys, AssetError> {
    let interpolation = sampler.interpolation;
    let channel = match sampler.values {
        Values::Transform(TransformPart::Translation) => {
            Channel::translation(0, interpolation, times, vectors(output))?
        }
        Values::Transform(TransformPart::Scale) => Channel::scale(0, interpolation, times, vectors(output))?,
        Values::Transform(TransformPart::Rotation) => rotations(interpolation, times, vectors(output), notes)?,
        Values::Weights(count) => Channel::morph_weights(0, interpolation, times, count, output)?,
        Values::Property | Values::HalfHeight => {
            let factor = if sampler.values == Values::HalfHeight { 2.0 } else { 1.0 };
            let values = output.chunks_exact(sampler.output.width).map(|numbers| factor * padded(numbers)).collect();
            return PropertyKeys::new(interpolation, times, values).map(Keys::Property);
        }
    };
    Ok(Keys::Channel(channel))
}

fn rotations(
    interpolation: Interpolation,
    times: Arc<[f32]>,
    values: Vec<Quat>,
    notes: &mut Notes,
) -> Result<Channel, AssetError> {
    // A spline's slopes are of any length.
    let per_key = if interpolation == Interpolation::Cubic { 3 } else { 1 };
    let keys: Vec<Quat> = values.iter().copied().skip(per_key / 2).step_by(per_key).collect();
    let channel = Channel::rotation(0, interpolation, times, values)?;
    if count_failures(&keys, |rotation| (rotation.length() - 1.0).abs() <= UNIT_TOLERANCE) > 0 {
        notes.add("repaired rotations that were not unit quaternions");
    }
    Ok(channel)
}

fn padded(numbers: &[f32]) -> Vec4 {
    let mut padded = [0.0; 4];
    padded[..numbers.len()].copy_from_slice(numbers);
    padded.into()
}
