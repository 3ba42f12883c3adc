use std::collections::{BTreeMap, VecDeque};

/// Holds dropped objects until every recording that could have used them has finished on the GPU.
pub(crate) struct Retirement<T> {
    /// Unfinished recordings by serial number, each with its timeline value once it is submitted.
    recordings: BTreeMap<u64, Option<u64>>,
    last_serial: u64,
    /// Dropped objects, each with the serial number of the newest recording that had begun by then.
    waiting: VecDeque<(u64, T)>,
    /// Dropped objects that only one recording could use, each with its serial number.
    private: Vec<(u64, T)>,
}

impl<T> Retirement<T> {
    pub fn new() -> Self {
        Self { recordings: BTreeMap::new(), last_serial: 0, waiting: VecDeque::new(), private: Vec::new() }
    }

    pub fn begin(&mut self) -> u64 {
        self.last_serial += 1;
        self.recordings.insert(self.last_serial, None);
        self.last_serial
    }

    pub fn submit(&mut self, serial: u64, timeline_value: u64) {
        self.recordings.insert(serial, Some(timeline_value));
    }

    pub fn abandon(&mut self, serial: u64) {
        self.recordings.remove(&serial);
    }

    pub fn is_idle(&self) -> bool {
        self.recordings.is_empty()
    }

    pub fn retire(&mut self, object: T) {
        self.waiting.push_back((self.last_serial, object));
    }

    /// The object waits for this recording alone, so that it does not pile up behind a long upload.
    pub fn retire_after(&mut self, serial: u64, object: T) {
        self.private.push((serial, object));
    }

    /// The objects that are safe to destroy, now that the timeline has reached `finished`.
    pub fn collect(&mut self, finished: u64) -> Vec<T> {
        self.recordings.retain(|_, value| value.is_none_or(|value| value > finished));
        let oldest_unfinished = self.recordings.keys().next().copied().unwrap_or(u64::MAX);
        let safe = self.waiting.partition_point(|(serial, _)| *serial < oldest_unfinished);
        let private = self.private.extract_if(.., |(serial, _)| !self.recordings.contains_key(serial));
        self.waiting.drain(..safe).chain(private).map(|(_, object)| object).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_private_object_waits_only_for_its_own_recording() {
        let mut retirement = Retirement::new();
        let (_upload, frame) = (retirement.begin(), retirement.begin());
        retirement.retire_after(frame, "staging");
        retirement.submit(frame, 1);
        assert!(retirement.collect(0).is_empty());
        assert_eq!(retirement.collect(1), ["staging"]);
    }

    #[test]
    fn an_object_waits_for_recordings_that_began_before_its_drop_in_any_submission_order() {
        let mut retirement = Retirement::new();
        let (first, second) = (retirement.begin(), retirement.begin());
        retirement.retire("texture");
        let later = retirement.begin();
        retirement.submit(second, 1);
        assert!(retirement.collect(1).is_empty());
        retirement.submit(first, 2);
        assert!(retirement.collect(1).is_empty());
        assert_eq!(retirement.collect(2), ["texture"]);
        retirement.retire("buffer");
        retirement.abandon(later);
        assert_eq!(retirement.collect(2), ["buffer"]);
    }
}
