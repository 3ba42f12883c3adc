use std::collections::HashMap;
use std::ops::Range;

use bytemuck::Pod;

use crate::staging_ring::StagingRing;
use crate::{Address, Buffer, Memory, Recorder, Result};

/// Each copy region has a fixed cost, so changed rows with fewer than this many bytes between them are merged.
const MIN_GAP_BYTES: usize = 1024;

/// A growing GPU array with stable indices. Only rows that changed are uploaded.
///
/// Uploads travel through the queue, so a freed row can be reused at once: frames in flight still see the old one.
pub struct Table<T> {
    name: &'static str,
    rows: Vec<T>,
    /// The starts of freed runs, by length.
    free: HashMap<u32, Vec<u32>>,
    changed: Vec<u32>,
    has_changed_all: bool,
    buffer: Option<Buffer>,
    staging: StagingRing,
    flushed_rows: usize,
}

impl<T: Pod> Table<T> {
    /// An empty table.
    pub fn new(name: &'static str) -> Self {
        Self {
            name,
            rows: Vec::new(),
            free: HashMap::new(),
            changed: Vec::new(),
            has_changed_all: false,
            buffer: None,
            staging: StagingRing::default(),
            flushed_rows: 0,
        }
    }

    /// Stores `rows` side by side, and returns where.
    pub fn insert(&mut self, rows: &[T]) -> Range<u32> {
        let count = rows.len() as u32;
        let start = self.free.get_mut(&count).and_then(Vec::pop).unwrap_or(self.rows.len() as u32);
        for (index, row) in (start..).zip(rows) {
            self.set(index, *row);
        }
        start..start + count
    }

    /// Zeroes a run that [`insert`](Self::insert) returned, and frees it for reuse.
    pub fn remove(&mut self, run: Range<u32>) {
        if !run.is_empty() {
            for index in run.clone() {
                self.set(index, T::zeroed());
            }
            self.free.entry(run.len() as u32).or_default().push(run.start);
        }
    }

    /// Replaces one row. Past the end, the table grows with zeroed rows.
    #[inline]
    pub fn set(&mut self, index: u32, row: T) {
        if index as usize >= self.rows.len() {
            self.changed.extend(self.rows.len() as u32..index);
            self.rows.resize(index as usize + 1, T::zeroed());
        }
        self.rows[index as usize] = row;
        self.changed.push(index);
        // A table that is seldom flushed must not remember every change.
        if self.changed.len() > self.rows.len() {
            self.changed.clear();
            self.has_changed_all = true;
        }
    }

    /// Drops the rows from `length` on, in a table that is filled by [`set`](Self::set) alone.
    pub fn truncate(&mut self, length: usize) {
        self.rows.truncate(length);
        if self.rows.capacity() > 4 * length {
            self.rows.shrink_to(2 * length);
        }
    }

    /// Copies the rows as they were last flushed into `copy`, which it makes or resizes, and returns their number.
    pub fn snapshot(&self, recorder: &mut Recorder, copy: &mut Option<Buffer>) -> Result<u32> {
        let Some(buffer) = &self.buffer else { return Ok(0) };
        let target = match copy.take().filter(|copy| copy.size() == buffer.size()) {
            Some(copy) => copy,
            None => Buffer::new(recorder.device(), self.name, buffer.size(), Memory::Gpu)?,
        };
        recorder.copy(buffer, copy.insert(target)).barrier();
        Ok(self.flushed_rows as u32)
    }

    /// Every row. Freed ones are zero.
    pub fn rows(&self) -> &[T] {
        &self.rows
    }

    /// Every row, to be changed at will. All of them are uploaded again.
    pub fn rows_mut(&mut self) -> &mut [T] {
        self.has_changed_all = true;
        &mut self.rows
    }

    /// Uploads what changed, and returns the table's address, which moves when it grows or shrinks.
    pub fn flush(&mut self, recorder: &mut Recorder) -> Result<Address> {
        let needed = size_of_val(self.rows.as_slice());
        let (buffer, is_new) = match self.buffer.take() {
            Some(buffer) if (needed..=4 * needed).contains(&buffer.size()) => (buffer, false),
            _ => (Buffer::new(recorder.device(), self.name, needed + needed / 2, Memory::Gpu)?, true),
        };
        // One copy of everything beats sorting when much has changed.
        if std::mem::take(&mut self.has_changed_all) || is_new || self.changed.len() > self.rows.len() / 4 {
            self.staging.write(recorder, &buffer, bytemuck::cast_slice(&self.rows))?;
        } else {
            self.staging.rest();
            self.changed.retain(|&index| (index as usize) < self.rows.len());
            self.changed.sort_unstable();
            let runs = self.changed.chunk_by(|index, next| (next - index) as usize * size_of::<T>() < MIN_GAP_BYTES);
            let ranges: Vec<Range<usize>> = runs.map(|run| run[0] as usize..run[run.len() - 1] as usize + 1).collect();
            let data: Vec<T> = ranges.iter().flat_map(|range| &self.rows[range.clone()]).copied().collect();
            recorder.scatter(&buffer, &data, &ranges)?;
        }
        self.changed.clear();
        self.changed.shrink_to(2 * self.rows.len());
        self.flushed_rows = self.rows.len();
        Ok(self.buffer.insert(buffer).address())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_that_is_never_flushed_stays_small() {
        let mut table = Table::new("test");
        for turn in 0..1000 {
            table.set(turn % 4, turn);
        }
        assert!(table.has_changed_all && table.changed.len() <= 4);
    }
}
