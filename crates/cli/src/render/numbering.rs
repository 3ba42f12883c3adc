use std::path::{Path, PathBuf};

/// A file's name with a run of `#` in it, which stands for a frame's number.
pub struct Numbering {
    path: PathBuf,
    before: String,
    digits: usize,
    after: String,
}

impl Numbering {
    /// By the last run in the name. One in a folder's name is only text.
    pub fn of(path: &Path) -> Option<Self> {
        let (through, after) = path.file_name()?.to_str()?.rsplit_once('#')?;
        let before = through.trim_end_matches('#');
        Some(Self {
            path: path.into(),
            before: before.into(),
            digits: through.len() - before.len() + 1,
            after: after.into(),
        })
    }

    pub fn path(&self, frame: u32) -> PathBuf {
        let Self { before, digits, after, .. } = self;
        self.path.with_file_name(format!("{before}{frame:0digits$}{after}"))
    }

    /// For a file that belongs to all frames.
    pub fn without_number(&self) -> PathBuf {
        let before = self.before.trim_end_matches(['-', '_', '.', ' ']);
        self.path.with_file_name(format!("{}{}", if before.is_empty() { "frames" } else { before }, self.after))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_last_run_in_the_name_is_a_number() {
        let numbering = Numbering::of("c#/take#2 %d-###.png".as_ref()).unwrap();
        assert_eq!(
            [numbering.path(7), numbering.path(1234)],
            ["c#/take#2 %d-007.png", "c#/take#2 %d-1234.png"].map(Path::new)
        );
        assert_eq!(numbering.without_number(), Path::new("c#/take#2 %d.png"));
        assert!(Numbering::of("c#/shot.png".as_ref()).is_none());
    }
}
