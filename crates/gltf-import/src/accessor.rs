//! The one checked reader of accessors: any component type, normalised or not, strided or sparse.

use gltf::json::accessor::{ComponentType, Type, sparse::Sparse};
use gltf::json::validation::Checked;

use crate::buffers::{Buffers, slice};
use crate::document::Document;
use crate::error::{Fallible, Within, lookup};
use crate::limits::{ACCESSOR_ELEMENTS, UNBACKED_ACCESSOR_ELEMENTS};

/// An accessor whose type and count are known to be acceptable. Reading it checks its bytes.
#[derive(Clone, Copy)]
pub(crate) struct Accessor<'a> {
    index: usize,
    json: &'a gltf::json::Accessor,
    component: ComponentType,
    /// Whether integers stand for fractions.
    pub normalized: bool,
    /// Components in each element.
    pub width: usize,
    pub count: usize,
}

impl<'a> Accessor<'a> {
    /// `types` are those that the caller can use. MAT2 and MAT3, whose columns may be padded, are not catered for.
    pub fn open(document: &'a Document, index: usize, types: &[Type]) -> Fallible<Self> {
        let json = lookup(&document.core.accessors, "accessor", index)?;
        let fault = |cause: String| Err(format!("accessor {index}: {cause}"));
        let Checked::Valid(component) = json.component_type else {
            return fault("its componentType is not one of glTF's".into());
        };
        let width = match json.type_ {
            Checked::Valid(found) if types.contains(&found) => found.multiplicity(),
            Checked::Valid(found) => return fault(format!("its type is {}, not {}", spell(&[found]), spell(types))),
            Checked::Invalid => return fault(format!("its type is unknown, not {}", spell(types))),
        };
        if json.count.0 > ACCESSOR_ELEMENTS {
            return fault(format!("its count, {}, is too large: the limit is {ACCESSOR_ELEMENTS}", json.count.0));
        }
        let (component, count) = (component.0, json.count.0 as usize);
        Ok(Self { index, json, component, normalized: json.normalized, width, count })
    }

    /// Whether it has values other than zeros.
    pub fn has_data(&self) -> bool {
        self.json.buffer_view.is_some() || self.json.sparse.is_some()
    }

    pub fn is_integer(&self) -> bool {
        self.component != ComponentType::F32
    }

    /// `width` numbers for each element.
    pub fn floats(&self, buffers: &Buffers) -> Fallible<Vec<f32>> {
        let mut values = match self.component {
            ComponentType::I8 => self.read(buffers, |bytes| f32::from(i8::from_le_bytes(bytes))),
            ComponentType::U8 => self.read(buffers, |bytes| f32::from(u8::from_le_bytes(bytes))),
            ComponentType::I16 => self.read(buffers, |bytes| f32::from(i16::from_le_bytes(bytes))),
            ComponentType::U16 => self.read(buffers, |bytes| f32::from(u16::from_le_bytes(bytes))),
            ComponentType::U32 => self.read(buffers, |bytes| u32::from_le_bytes(bytes) as f32),
            ComponentType::F32 => self.read(buffers, f32::from_le_bytes),
        }?;
        self.normalize(&mut values);
        Ok(values)
    }

    /// `width` numbers for each element.
    pub fn integers(&self, buffers: &Buffers) -> Fallible<Vec<u32>> {
        match self.component {
            ComponentType::U8 => self.read(buffers, |bytes: [u8; 1]| unsigned(&bytes)),
            ComponentType::U16 => self.read(buffers, |bytes: [u8; 2]| unsigned(&bytes)),
            ComponentType::U32 => self.read(buffers, u32::from_le_bytes),
            other => Err(format!("accessor {}: its componentType is {other:?}, not an unsigned integer", self.index)),
        }
    }

    /// Turns stored integers into the fractions that they stand for, if they do.
    pub fn normalize(&self, values: &mut [f32]) {
        let one = match self.component {
            ComponentType::I8 => f32::from(i8::MAX),
            ComponentType::U8 => f32::from(u8::MAX),
            ComponentType::I16 => f32::from(i16::MAX),
            ComponentType::U16 => f32::from(u16::MAX),
            ComponentType::U32 => u32::MAX as f32,
            ComponentType::F32 => return,
        };
        if self.normalized {
            values.iter_mut().for_each(|value| *value = (*value / one).max(-1.0));
        }
    }

    fn read<T: Copy + Default, const SIZE: usize>(
        &self,
        buffers: &Buffers,
        decode: impl Fn([u8; SIZE]) -> T,
    ) -> Fallible<Vec<T>> {
        let read = || -> Fallible<Vec<T>> {
            let mut values = self.read_dense(buffers, &decode)?;
            if let Some(sparse) = &self.json.sparse {
                self.apply_sparse(buffers, sparse, &mut values, &decode).within("sparse")?;
            }
            Ok(values)
        };
        read().within(format_args!("accessor {}", self.index))
    }

    fn read_dense<T: Copy + Default, const SIZE: usize>(
        &self,
        buffers: &Buffers,
        decode: impl Fn([u8; SIZE]) -> T,
    ) -> Fallible<Vec<T>> {
        let Some(view) = self.json.buffer_view.map(|view| view.value()) else {
            if self.count as u64 > UNBACKED_ACCESSOR_ELEMENTS {
                let (count, limit) = (self.count, UNBACKED_ACCESSOR_ELEMENTS);
                return Err(format!("its count, {count}, is too large: the limit without a buffer view is {limit}"));
            }
            return Ok(vec![T::default(); self.count * self.width]);
        };
        let bytes = buffers.view(view)?;
        let size = SIZE * self.width;
        // Old exporters write a stride of 0 for packed elements.
        let stride = buffers.document.core.buffer_views[view].byte_stride.map(|stride| stride.0);
        let stride = stride.filter(|&stride| stride > 0).unwrap_or(size);
        if stride < size {
            return Err(format!("buffer view {view} has a byteStride of {stride}, but elements take {size} bytes"));
        }
        let span = (self.count as u64).checked_sub(1).map_or(0, |last| last * stride as u64 + size as u64);
        let bytes =
            slice(bytes, self.json.byte_offset.unwrap_or_default().0, span, format_args!("buffer view {view}"))?;
        let mut values = Vec::with_capacity(self.count * self.width);
        for element in bytes.chunks(stride) {
            values.extend(element[..size].as_chunks().0.iter().map(|&component| decode(component)));
        }
        Ok(values)
    }

    fn apply_sparse<T, const SIZE: usize>(
        &self,
        buffers: &Buffers,
        sparse: &Sparse,
        values: &mut [T],
        decode: impl Fn([u8; SIZE]) -> T,
    ) -> Fallible<()> {
        let count = sparse.count.0;
        if count > self.count as u64 {
            return Err(format!("its count, {count}, is above the accessor's, {}", self.count));
        }
        let index_size = match sparse.indices.component_type {
            Checked::Valid(kind) if matches!(kind.0, ComponentType::U8 | ComponentType::U16 | ComponentType::U32) => {
                kind.0.size()
            }
            _ => return Err("the componentType of its indices is not an unsigned integer".into()),
        };
        let packed = |view: usize, offset: u64, size: usize| {
            let bytes = slice(buffers.view(view)?, offset, count * size as u64, format_args!("buffer view {view}"))?;
            Fallible::Ok(bytes.chunks_exact(size))
        };
        let (indices, elements) = (&sparse.indices, &sparse.values);
        let indices = packed(indices.buffer_view.value(), indices.byte_offset.0, index_size).within("indices")?;
        let elements =
            packed(elements.buffer_view.value(), elements.byte_offset.0, SIZE * self.width).within("values")?;
        for (index, element) in indices.map(|bytes| unsigned(bytes) as usize).zip(elements) {
            if index >= self.count {
                return Err(format!("index {index} is out of range: there are {} elements", self.count));
            }
            for (value, &component) in values[index * self.width..].iter_mut().zip(element.as_chunks().0) {
                *value = decode(component);
            }
        }
        Ok(())
    }
}

fn unsigned(little_endian: &[u8]) -> u32 {
    little_endian.iter().rev().fold(0, |value, &byte| value << 8 | u32::from(byte))
}

fn spell(types: &[Type]) -> String {
    types.iter().map(|kind| format!("{kind:?}").to_uppercase()).collect::<Vec<_>>().join(" or ")
}
