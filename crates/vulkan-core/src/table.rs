use std::collections::HashMap;
use std::ops::Range;

use bytemuck::Pod;

use crate::{Address, Buffer, Memory, Recorder, Result};

/// A growing GPU array with stable indices. Only rows that changed are uploaded.
///
/// Uploads travel through the queue, so a freed row can be reused at once: frames in flight still see the old one.
pub struct Table<T> {
    name: &'static str,
    rows: Vec<T>,
    /// The starts of freed runs, by length.
    free: HashMap<u32, Vec<u32>>,
    changed: Vec<u32>,
    buffer: Option<Buffer>,
}

impl<T: Pod> Table<T> {
    /// An empty table.
    pub fn new(name: &'static str) -> Self {
        Self { name, rows: Vec::new(), free: HashMap::new(), changed: Vec::new(), buffer: None }
    }

    /// Stores `rows` side by side, and returns where.
    pub fn insert(&mut self, rows: &[T]) -> Range<u32> {
        let count = rows.len() as u32;
        let start = self.free.get_mut(&count).and_then(Vec::pop).unwrap_or(self.rows.len() as u32);
        (start..).zip(rows).for_each(|(index, row)| self.set(index, *row));
        start..start + count
    }

    /// Zeroes a run that [`insert`](Self::insert) returned, and frees it for reuse.
    pub fn remove(&mut self, run: Range<u32>) {
        if !run.is_empty() {
            run.clone().for_each(|index| self.set(index, T::zeroed()));
            self.free.entry(run.len() as u32).or_default().push(run.start);
        }
    }

    /// Replaces one row. Past the end, the table grows with zeroed rows.
    pub fn set(&mut self, index: u32, row: T) {
        if index as usize >= self.rows.len() {
            self.changed.extend(self.rows.len() as u32..index);
            self.rows.resize(index as usize + 1, T::zeroed());
        }
        self.rows[index as usize] = row;
        self.changed.push(index);
    }

    /// Every row. Freed ones are zero.
    pub fn rows(&self) -> &[T] {
        &self.rows
    }

    /// Uploads what changed, and returns the table's address, which moves when it grows.
    pub fn flush(&mut self, recorder: &mut Recorder) -> Result<Address> {
        let needed = size_of_val(self.rows.as_slice());
        let (buffer, is_new) = match self.buffer.take() {
            Some(buffer) if buffer.size() >= needed => (buffer, false),
            _ => (Buffer::new(recorder.device(), self.name, needed + needed / 2, Memory::Gpu)?, true),
        };
        // One copy of everything beats sorting when much has changed.
        if is_new || self.changed.len() > self.rows.len() / 4 {
            recorder.write(&buffer, 0, &self.rows)?;
        } else {
            self.changed.sort_unstable();
            self.changed.dedup();
            let data: Vec<T> = self.changed.iter().map(|&index| self.rows[index as usize]).collect();
            let runs = self.changed.chunk_by(|index, next| index + 1 == *next);
            let ranges: Vec<Range<usize>> = runs.map(|run| run[0] as usize..run[0] as usize + run.len()).collect();
            recorder.scatter(&buffer, &data, &ranges)?;
        }
        self.changed.clear();
        Ok(self.buffer.insert(buffer).address())
    }
}
