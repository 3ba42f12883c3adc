use std::ops::{Add, Mul};

/// A value that changes over a particle's life, in straight lines between keys. A plain value converts into one.
///
/// ```
/// # use sunlit::LifeCurve;
/// let swelling = LifeCurve::new([(0.0, 0.1), (0.25, 0.5), (1.0, 0.8)]);
/// assert_eq!(swelling.at(0.125), 0.3);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct LifeCurve<T> {
    keys: Vec<(f32, T)>,
}

impl<T: Copy + Default + Add<Output = T> + Mul<f32, Output = T>> LifeCurve<T> {
    /// Each key has its place in the life, from 0 to 1, and its value.
    pub fn new(keys: impl IntoIterator<Item = (f32, T)>) -> Self {
        let mut keys: Vec<(f32, T)> = keys.into_iter().collect();
        keys.sort_by(|first, second| first.0.total_cmp(&second.0));
        Self { keys }
    }

    /// From one value at birth to another at death.
    pub fn between(first: T, last: T) -> Self {
        Self::new([(0.0, first), (1.0, last)])
    }

    /// The value at this place in the life. The first and last keys hold beyond their places.
    pub fn at(&self, place: f32) -> T {
        let next = self.keys.partition_point(|key| key.0 <= place);
        match (self.keys[..next].last(), self.keys.get(next)) {
            (Some(&(start, from)), Some(&(end, to))) => {
                let blend = (place - start) / (end - start);
                from * (1.0 - blend) + to * blend
            }
            (before, after) => before.or(after).map(|key| key.1).unwrap_or_default(),
        }
    }
}

impl<T> From<T> for LifeCurve<T> {
    fn from(value: T) -> Self {
        Self { keys: vec![(0.0, value)] }
    }
}
