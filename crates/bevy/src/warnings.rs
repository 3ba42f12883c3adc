use std::collections::HashSet;
use std::fmt::Display;

use bevy::prelude::*;

/// A game that makes new assets on every frame must not fill the log, or memory.
const MAX_WARNINGS: usize = 256;

/// Gives each warning once.
#[derive(Resource, Default)]
pub struct Warnings(HashSet<String>);

impl Warnings {
    pub fn give(&mut self, message: String) {
        if self.is_new(&message) {
            warn!("{message}");
        }
    }

    /// Names only the first mesh that Bevy draws for this `cause`.
    pub fn give_for(&mut self, cause: &str, mesh: &impl Display) {
        if self.is_new(cause) {
            warn!("Bevy draws the mesh {mesh} and any like it, because {cause}");
        }
    }

    fn is_new(&mut self, message: &str) -> bool {
        self.0.len() < MAX_WARNINGS && !self.0.contains(message) && self.0.insert(message.to_owned())
    }
}
