//! `EXT_mesh_gpu_instancing`.

use bevy_transform::components::Transform;
use glam::{Vec3, Vec4};
use gltf::json::accessor::Type;

use crate::accessor::Accessor;
use crate::buffers::Buffers;
use crate::document::Document;
use crate::error::{Fallible, Within};
use crate::schema::Attributes;
use crate::transform;
use crate::warnings::Notes;

const PARTS: [(&str, Type); 3] = [("TRANSLATION", Type::Vec3), ("ROTATION", Type::Vec4), ("SCALE", Type::Vec3)];

pub(crate) struct Instances<'a> {
    pub count: usize,
    /// In the order of [`PARTS`].
    accessors: [Option<Accessor<'a>>; 3],
}

impl<'a> Instances<'a> {
    /// `None` for a node that has no instance transforms.
    pub fn open(document: &'a Document, attributes: &Attributes, notes: &mut Notes) -> Fallible<Option<Self>> {
        let mut accessors = [None; 3];
        for (name, &index) in attributes {
            match PARTS.iter().position(|(part, _)| part == name) {
                Some(part) => accessors[part] = Some(Accessor::open(document, index, &[PARTS[part].1]).within(name)?),
                None => notes.add(format_args!("the instance attribute {name} is not used")),
            }
        }
        let counts: Vec<usize> = accessors.iter().flatten().map(|accessor| accessor.count).collect();
        if counts.iter().any(|&count| count != counts[0]) {
            return Err(format!("their accessors have different counts: {counts:?}"));
        }
        Ok(counts.first().map(|&count| Self { count, accessors }))
    }

    /// Relative to the node.
    pub fn transforms(&self, buffers: &Buffers, notes: &mut Notes) -> Fallible<Vec<Transform>> {
        let read = |part: usize| {
            self.accessors[part].map_or(Ok(Vec::new()), |accessor| accessor.floats(buffers)).within(PARTS[part].0)
        };
        let (translations, rotations, scales) = (read(0)?, read(1)?, read(2)?);
        let transform = |index: usize| {
            let translation = translations.as_chunks().0.get(index).copied().map_or(Vec3::ZERO, Vec3::from_array);
            let rotation = rotations.as_chunks().0.get(index).copied().map_or(Vec4::W, Vec4::from_array);
            let scale = scales.as_chunks().0.get(index).copied().map_or(Vec3::ONE, Vec3::from_array);
            transform::from_parts(translation, rotation, scale, notes).within(format_args!("instance {index}"))
        };
        (0..self.count).map(transform).collect()
    }
}
