//! The pictures of the materials guide: for each parameter of a material, a strip of cells in which it rises.

mod stage;
mod strips;

use sunlit::prelude::*;
use sunlit::{Error, Exposure, Settings};

pub use self::strips::strips;

/// One parameter's picture.
pub struct Strip {
    /// The name of its file, without the extension.
    pub name: &'static str,
    /// The material of each cell, from the left.
    pub cells: Vec<Material>,
    subject: stage::Subject,
    mode: Mode,
}

impl Strip {
    /// Sets the mode, and an exposure that is the same for every cell.
    pub fn configure(&self, settings: &mut Settings) {
        settings.mode = self.mode;
        settings.bounces = 12;
        settings.exposure = Exposure::Manual(0.0);
    }

    /// A world, with a camera, that shows this material on the strip's subject.
    pub fn stage(&self, material: &Handle<Material>) -> Result<World, Error> {
        Ok(stage::build(self.subject, material)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_guide_shows_every_strip_and_no_other() {
        let guide = include_str!("../../../docs/materials.md");
        let strips = strips().unwrap();
        for Strip { name, .. } in &strips {
            assert!(guide.contains(&format!("(images/materials/{name}.jpg)")), "{name}");
        }
        assert_eq!(guide.matches(".jpg)").count(), strips.len());
    }
}
