use sunlit_vulkan_core::{Address, Recorder, Result, Table};

/// The slots that have an entry of their own in the TLAS, in no order and with no gaps.
pub(super) struct Listed {
    slots: Table<u32>,
    /// Where each of them is in that list.
    places: Vec<u32>,
}

impl Default for Listed {
    fn default() -> Self {
        Self { slots: Table::new("listed slots"), places: Vec::new() }
    }
}

impl Listed {
    pub fn insert(&mut self, slot: u32) {
        self.places.resize(self.places.len().max(slot as usize + 1), 0);
        self.put(self.count(), slot);
    }

    pub fn remove(&mut self, slot: u32) {
        let last = self.count() as usize - 1;
        self.put(self.places[slot as usize], self.slots.rows()[last]);
        self.slots.truncate(last);
    }

    fn put(&mut self, place: u32, slot: u32) {
        self.slots.set(place, slot);
        self.places[slot as usize] = place;
    }

    pub fn count(&self) -> u32 {
        self.slots.rows().len() as u32
    }

    pub fn flush(&mut self, recorder: &mut Recorder) -> Result<Address> {
        self.slots.flush(recorder)
    }
}
