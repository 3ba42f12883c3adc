use std::collections::HashSet;
use std::fmt::Display;
use std::ops::RangeInclusive;

use crate::error::one_line;

/// What was skipped or repaired, in order, each thing once.
#[derive(Default)]
pub(crate) struct Warnings {
    lines: Vec<String>,
    seen: HashSet<String>,
}

impl Warnings {
    pub fn add(&mut self, line: impl Display) {
        let line = one_line(&line.to_string());
        if self.seen.insert(line.clone()) {
            self.lines.push(line);
        }
    }

    /// For warnings that start with this object's name.
    pub fn about<'a>(&'a mut self, object: &'a str) -> Notes<'a> {
        Notes { warnings: self, object }
    }

    pub fn append(&mut self, other: Self) {
        for line in other.lines {
            self.add(line);
        }
    }

    pub fn into_lines(self) -> Vec<String> {
        self.lines
    }
}

/// Adds warnings about one object.
pub(crate) struct Notes<'a> {
    warnings: &'a mut Warnings,
    object: &'a str,
}

impl Notes<'_> {
    pub fn add(&mut self, what: impl Display) {
        self.warnings.add(format_args!("{}: {what}", self.object));
    }

    pub fn repaired(&mut self, count: usize, what: &str) {
        if count > 0 {
            self.add(format_args!("repaired {count} {what}"));
        }
    }

    /// Brings a property into its range, with a warning if it was outside.
    pub fn clamp(&mut self, property: &str, value: f32, range: RangeInclusive<f32>) -> f32 {
        let clamped = value.clamp(*range.start(), *range.end());
        // Exporters round 1 to 1.0000001, which is not worth a warning.
        if (clamped - value).abs() > 1e-5 {
            self.add(format_args!("{property} is out of range, so {clamped:?} is used instead of {value:?}"));
        }
        clamped
    }

    /// A distance that is infinite when absent, and when it is not beyond `floor`.
    pub fn distance(&mut self, property: &str, value: Option<f32>, floor: f32) -> f32 {
        if let Some(value) = value.filter(|&value| value <= floor) {
            self.add(format_args!("{property} {value} is not above {floor}, so it is taken as infinite"));
        }
        value.filter(|&value| value > floor).unwrap_or(f32::INFINITY)
    }
}

pub(crate) fn count_failures<V: Copy>(values: &[V], is_good: impl Fn(V) -> bool) -> usize {
    values.iter().filter(|&&value| !is_good(value)).count()
}
