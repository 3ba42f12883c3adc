//! The one checked reader of accessors: any component type, normalised or not, strided or sparse.

use std::slice::ChunksExact;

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

/// Accessors with equal ids hold equal values.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum AccessorId {
    InView {
        view: usize,
        offset: u64,
        count: usize,
        width: usize,
        component: u32,
        normalized: bool,
    },
    /// A sparse accessor, or one without a buffer view.
    Other {
        index: usize,
        normalized: bool,
    },
}

impl<'a> Accessor<'a> {
    /// `types` are those that the caller can use. MAT2 and MAT3, whose columns may be padded, are not supported.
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

    pub fn id(&self) -> AccessorId {
        let Self { index, count, width, normalized, .. } = *self;
        match self.json.buffer_view {
            Some(view) if self.json.sparse.is_none() => {
                let offset = self.json.byte_offset.unwrap_or_default().0;
                let component = self.component.as_gl_enum();
                AccessorId::InView { view: view.value(), offset, count, width, component, normalized }
            }
            _ => AccessorId::Other { index, normalized },
        }
    }

    /// Whether it has values other than zeros.
    pub fn has_data(&self) -> bool {
        self.json.buffer_view.is_some() || self.json.sparse.is_some()
    }

    /// How many elements it lists, if all the others are zeros.
    pub fn sparse_count(&self) -> Option<u64> {
        Some(self.sparse_over_zeros()?.count.0)
    }

    /// The indices of those elements, in the file's order.
    pub fn sparse_indices(&self, buffers: &Buffers) -> Fallible<Option<Vec<u32>>> {
        let indices = self.sparse_over_zeros().map(|sparse| self.read_sparse_indices(buffers, sparse));
        indices.transpose().within(format_args!("accessor {}: sparse", self.index))
    }

    /// Checks its bytes without reading its elements.
    pub fn check(&self, buffers: &Buffers) -> Fallible<()> {
        self.floats_at(buffers, Some(&[])).map(drop)
    }

    pub fn is_integer(&self) -> bool {
        self.component != ComponentType::F32
    }

    /// `width` numbers for each element.
    pub fn floats(&self, buffers: &Buffers) -> Fallible<Vec<f32>> {
        self.floats_at(buffers, None)
    }

    /// With a `selection` of increasing indices below the count, it reads only those elements.
    pub fn floats_at(&self, buffers: &Buffers, selection: Option<&[u32]>) -> Fallible<Vec<f32>> {
        let mut values = match self.component {
            ComponentType::I8 => self.read(buffers, selection, |bytes| f32::from(i8::from_le_bytes(bytes))),
            ComponentType::U8 => self.read(buffers, selection, |bytes| f32::from(u8::from_le_bytes(bytes))),
            ComponentType::I16 => self.read(buffers, selection, |bytes| f32::from(i16::from_le_bytes(bytes))),
            ComponentType::U16 => self.read(buffers, selection, |bytes| f32::from(u16::from_le_bytes(bytes))),
            ComponentType::U32 => self.read(buffers, selection, |bytes| u32::from_le_bytes(bytes) as f32),
            ComponentType::F32 => self.read(buffers, selection, f32::from_le_bytes),
        }?;
        self.normalize(&mut values);
        Ok(values)
    }

    /// `width` numbers for each element.
    pub fn integers(&self, buffers: &Buffers) -> Fallible<Vec<u32>> {
        match self.component {
            ComponentType::U8 => self.read(buffers, None, |bytes: [u8; 1]| unsigned(&bytes)),
            ComponentType::U16 => self.read(buffers, None, |bytes: [u8; 2]| unsigned(&bytes)),
            ComponentType::U32 => self.read(buffers, None, u32::from_le_bytes),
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
            for value in values {
                *value = (*value / one).max(-1.0);
            }
        }
    }

    fn sparse_over_zeros(&self) -> Option<&'a Sparse> {
        self.json.sparse.as_ref().filter(|_| self.json.buffer_view.is_none())
    }

    fn read<T: Copy + Default, const SIZE: usize>(
        &self,
        buffers: &Buffers,
        selection: Option<&[u32]>,
        decode: impl Fn([u8; SIZE]) -> T,
    ) -> Fallible<Vec<T>> {
        let read = || -> Fallible<Vec<T>> {
            let mut values = self.read_dense(buffers, selection, &decode)?;
            if let Some(sparse) = &self.json.sparse {
                self.apply_sparse(buffers, sparse, selection, &mut values, &decode).within("sparse")?;
            }
            Ok(values)
        };
        read().within(format_args!("accessor {}", self.index))
    }

    fn read_dense<T: Copy + Default, const SIZE: usize>(
        &self,
        buffers: &Buffers,
        selection: Option<&[u32]>,
        decode: impl Fn([u8; SIZE]) -> T,
    ) -> Fallible<Vec<T>> {
        // The view of an empty accessor is often empty or dangling too.
        if self.count == 0 {
            return Ok(Vec::new());
        }
        let selected = selection.map_or(self.count, <[u32]>::len);
        let Some(view) = self.json.buffer_view.map(|view| view.value()) else {
            if self.count as u64 > UNBACKED_ACCESSOR_ELEMENTS {
                let (count, limit) = (self.count, UNBACKED_ACCESSOR_ELEMENTS);
                return Err(format!("its count, {count}, is too large: the limit without a buffer view is {limit}"));
            }
            return Ok(vec![T::default(); selected * self.width]);
        };
        let bytes = buffers.view(view)?;
        let size = SIZE * self.width;
        // Old exporters write a stride of 0 for packed elements.
        let stride = buffers.document.core.buffer_views[view].byte_stride.map(|stride| stride.0);
        let stride = stride.filter(|&stride| stride > 0).unwrap_or(size);
        if stride < size {
            return Err(format!("buffer view {view} has a byteStride of {stride}, but elements take {size} bytes"));
        }
        let span = (self.count as u64 - 1) * stride as u64 + size as u64;
        let bytes =
            slice(bytes, self.json.byte_offset.unwrap_or_default().0, span, format_args!("buffer view {view}"))?;
        let mut values = Vec::with_capacity(selected * self.width);
        for row in 0..selected {
            let element = selection.map_or(row, |selection| selection[row] as usize);
            values.extend(bytes[element * stride..][..size].as_chunks().0.iter().map(|&component| decode(component)));
        }
        Ok(values)
    }

    fn apply_sparse<T, const SIZE: usize>(
        &self,
        buffers: &Buffers,
        sparse: &Sparse,
        selection: Option<&[u32]>,
        values: &mut [T],
        decode: impl Fn([u8; SIZE]) -> T,
    ) -> Fallible<()> {
        let indices = self.read_sparse_indices(buffers, sparse)?;
        let (view, offset) = (sparse.values.buffer_view.value(), sparse.values.byte_offset.0);
        let elements = packed(buffers, view, offset, indices.len(), SIZE * self.width).within("values")?;
        for (index, element) in indices.into_iter().zip(elements) {
            let row = selection.map_or(Ok(index as usize), |selection| selection.binary_search(&index));
            let Ok(row) = row else { continue };
            for (value, &component) in values[row * self.width..].iter_mut().zip(element.as_chunks().0) {
                *value = decode(component);
            }
        }
        Ok(())
    }

    fn read_sparse_indices(&self, buffers: &Buffers, sparse: &Sparse) -> Fallible<Vec<u32>> {
        let count = sparse.count.0;
        if count > self.count as u64 {
            return Err(format!("its count, {count}, is above the accessor's, {}", self.count));
        }
        let size = match sparse.indices.component_type {
            Checked::Valid(kind) if matches!(kind.0, ComponentType::U8 | ComponentType::U16 | ComponentType::U32) => {
                kind.0.size()
            }
            _ => return Err("the componentType of its indices is not an unsigned integer".into()),
        };
        let (view, offset) = (sparse.indices.buffer_view.value(), sparse.indices.byte_offset.0);
        let indices: Vec<u32> =
            packed(buffers, view, offset, count as usize, size).within("indices")?.map(unsigned).collect();
        match indices.iter().find(|&&index| index as usize >= self.count) {
            Some(index) => Err(format!("index {index} is out of range: there are {} elements", self.count)),
            None => Ok(indices),
        }
    }
}

pub(crate) fn vectors<V: bytemuck::Pod>(values: Vec<f32>) -> Vec<V> {
    bytemuck::pod_collect_to_vec(&values)
}

/// `count` elements of `size` bytes each.
fn packed<'a>(
    buffers: &'a Buffers,
    view: usize,
    offset: u64,
    count: usize,
    size: usize,
) -> Fallible<ChunksExact<'a, u8>> {
    let bytes = match count {
        0 => &[],
        _ => slice(buffers.view(view)?, offset, count as u64 * size as u64, format_args!("buffer view {view}"))?,
    };
    Ok(bytes.chunks_exact(size))
}

fn unsigned(little_endian: &[u8]) -> u32 {
    little_endian.iter().rev().fold(0, |value, &byte| value << 8 | u32::from(byte))
}

fn spell(types: &[Type]) -> String {
    types.iter().map(|kind| format!("{kind:?}").to_uppercase()).collect::<Vec<_>>().join(" or ")
}
