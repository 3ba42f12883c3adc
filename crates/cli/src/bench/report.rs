//! What a benchmark found, as a table and as JSON.

use std::collections::BTreeMap;

use serde::Serialize;
use sunlit::Tracer;

/// One workload on one tracer.
#[derive(Serialize)]
pub struct Row {
    workload: String,
    tracer: String,
    pub median_ms: f64,
    least_ms: f64,
    most_ms: f64,
    figures: BTreeMap<&'static str, f64>,
}

impl Row {
    pub fn new(workload: &str, tracer: Tracer, milliseconds: Vec<f64>) -> Self {
        Self {
            workload: workload.into(),
            tracer: tracer.to_string(),
            least_ms: milliseconds.iter().copied().fold(f64::INFINITY, f64::min),
            most_ms: milliseconds.iter().copied().fold(0.0, f64::max),
            median_ms: median(milliseconds),
            figures: BTreeMap::new(),
        }
    }

    /// Adds a further figure.
    pub fn with(mut self, name: &'static str, value: f64) -> Self {
        self.figures.insert(name, value);
        self
    }

    pub fn print_heading() {
        println!("{:<32}{:<10}{:>10}  min to max", "workload", "tracer", "ms");
    }

    pub fn print(&self) {
        let figures: Vec<String> = self.figures.iter().map(|(name, value)| format!("{name} {value:.4}")).collect();
        let spread = format!("{:.2} to {:.2}", self.least_ms, self.most_ms);
        println!(
            "{:<32}{:<10}{:>10.2}  {spread:<19} {}",
            self.workload,
            self.tracer,
            self.median_ms,
            figures.join(", ")
        );
    }
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
