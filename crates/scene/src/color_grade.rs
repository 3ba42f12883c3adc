//! Reads `.cube` files, as Adobe's Cube LUT Specification 1.0 and DaVinci Resolve define them.

use std::ops::RangeInclusive;
use std::path::Path;

use glam::Vec3;

use crate::AssetError;

const CURVE_SIZES: RangeInclusive<f32> = 2.0..=65_536.0;
const CUBE_SIZES: RangeInclusive<f32> = 2.0..=256.0;

/// A look-up table from a `.cube` file, for a view's `color_grade`. It takes and gives encoded sRGB.
///
/// ```no_run
/// # use sunlit::{ColorGrade, prelude::*};
/// let mut view = View::realtime();
/// view.color_grade = Some(ColorGrade::open("teal.cube")?.into());
/// # Ok::<(), sunlit::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct ColorGrade {
    tables: [GradeTable; 2],
}

/// The curves or the cube of a [`ColorGrade`].
#[derive(Clone, Debug, PartialEq)]
pub struct GradeTable {
    /// The entries along a side, or 0 if the file has no such table.
    pub size: u32,
    /// The inputs of the first and of the last entry.
    pub domain: [Vec3; 2],
    /// In a cube, red changes fastest.
    pub entries: Vec<Vec3>,
}

impl ColorGrade {
    /// Reads a `.cube` file with a 3D table, a 1D table, or both.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, AssetError> {
        let path = path.as_ref();
        let unreadable = |cause: String| AssetError::Unreadable { path: path.to_owned(), cause };
        let bytes = std::fs::read(path).map_err(|error| unreadable(error.to_string()))?;
        parse(&encoding_rs::UTF_8.decode(&bytes).0).map_err(unreadable)
    }

    /// Takes the text of such a file.
    pub fn from_cube(text: &str) -> Result<Self, AssetError> {
        parse(text.trim_start_matches('\u{feff}'))
            .map_err(|cause| AssetError::Invalid(format!("the .cube text: {cause}")))
    }

    /// The curves, and then the cube.
    #[doc(hidden)]
    pub fn tables(&self) -> &[GradeTable; 2] {
        &self.tables
    }
}

fn parse(text: &str) -> Result<ColorGrade, String> {
    let mut tables = [(); 2].map(|()| GradeTable { size: 0, domain: [Vec3::ZERO, Vec3::ONE], entries: Vec::new() });
    let mut domain = [None; 2];
    let mut entries = Vec::new();
    for (index, line) in text.lines().flat_map(|line| line.split('\r')).enumerate() {
        let words: Vec<&str> = line.split('#').next().unwrap_or_default().split_whitespace().collect();
        let Some((keyword, rest)) = words.split_first() else { continue };
        let keyword = keyword.to_ascii_uppercase();
        let table = &mut tables[usize::from(keyword.starts_with("LUT_3D"))];
        let read = match keyword.as_str() {
            "LUT_1D_SIZE" => size(rest, CURVE_SIZES).map(|size| table.size = size),
            "LUT_3D_SIZE" => size(rest, CUBE_SIZES).map(|size| table.size = size),
            "LUT_1D_INPUT_RANGE" | "LUT_3D_INPUT_RANGE" => {
                numbers(rest).map(|range: [f32; 2]| table.domain = range.map(Vec3::splat))
            }
            "DOMAIN_MIN" => numbers(rest).map(|low| domain[0] = Some(Vec3::from(low))),
            "DOMAIN_MAX" => numbers(rest).map(|high| domain[1] = Some(Vec3::from(high))),
            // Resolve notes the video range that it would convert from or to. A view's picture has the full range.
            "TITLE" | "LUT_IN_VIDEO_RANGE" | "LUT_OUT_VIDEO_RANGE" => Ok(()),
            _ => numbers(&words).map(|entry| entries.push(Vec3::from(entry))),
        };
        read.map_err(|fault| format!("line {} {fault}", index + 1))?;
    }

    let [curves, cube] = &mut tables;
    let counts = [curves.size as usize, (cube.size as usize).pow(3)];
    if counts == [0; 2] {
        return Err("it has no LUT_3D_SIZE and no LUT_1D_SIZE".into());
    }
    if entries.len() != counts[0] + counts[1] {
        return Err(format!("its size calls for {} entries, but it has {}", counts[0] + counts[1], entries.len()));
    }
    cube.entries = entries.split_off(counts[0]);
    curves.entries = entries;
    let first = if curves.size > 0 { curves } else { cube };
    first.domain = [0, 1].map(|end| domain[end].unwrap_or(first.domain[end]));
    if tables.iter().any(|table| !table.domain[0].cmplt(table.domain[1]).all()) {
        return Err("its domain does not start below its end".into());
    }
    Ok(ColorGrade { tables })
}

fn numbers<const COUNT: usize>(words: &[&str]) -> Result<[f32; COUNT], String> {
    let number = |word: &&str| {
        let shown: String = word.chars().take(24).collect();
        word.parse::<f32>()
            .ok()
            .filter(|value| value.abs() <= 1e18)
            .ok_or(format!("has {shown:?}, which is not a finite number"))
    };
    let all: Vec<f32> = words.iter().map(number).collect::<Result<_, _>>()?;
    all.try_into().map_err(|all: Vec<f32>| format!("has {} numbers, and needs {COUNT}", all.len()))
}

fn size(words: &[&str], allowed: RangeInclusive<f32>) -> Result<u32, String> {
    match numbers(words)? {
        [size] if allowed.contains(&size) && size.fract() == 0.0 => Ok(size as u32),
        [size] => Err(format!("has the size {size}, which is not a whole number from 2 to {}", allowed.end())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLEAN: &str = "TITLE \"Négatif\"\nLUT_1D_SIZE 2\nDOMAIN_MAX 2 2 2\n1 1 1\n0 0 0\n";

    #[test]
    fn a_file_as_editors_save_it_reads_as_a_clean_one() {
        let (clean, file) = (ColorGrade::from_cube(CLEAN).unwrap(), tempfile::NamedTempFile::new().unwrap());
        assert_eq!(
            clean.tables[0],
            GradeTable { size: 2, domain: [Vec3::ZERO, Vec3::splat(2.0)], entries: vec![Vec3::ONE, Vec3::ZERO] }
        );
        let spaced = format!(
            "\u{feff}# graded\r\n\r\n{}",
            CLEAN.replace('\n', " \r\n").replace("1 1 1", "\t1.0\t1e0 1 # white")
        );
        let utf16 = spaced.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let latin1 = CLEAN.chars().map(|letter| letter as u8).collect();
        for bytes in [spaced.into_bytes(), utf16, latin1, CLEAN.replace('\n', "\r").into_bytes()] {
            std::fs::write(&file, bytes).unwrap();
            assert_eq!(ColorGrade::open(&file).unwrap(), clean);
        }
    }

    #[test]
    fn a_broken_file_gets_a_message_that_names_the_fault() {
        for (from, to, says) in [
            ("0 0 0\n", "", "2 entries, but it has 1"),
            ("0 0 0", "0,5 0 0", "line 5 has \"0,5\""),
            ("0 0 0", "0 NaN 0", "not a finite number"),
            ("0 0 0", "0 0", "has 2 numbers"),
            ("LUT_1D_SIZE 2", "LUT_3D_SIZE 4000000000", "from 2 to 256"),
            ("LUT_1D_SIZE 2", "", "no LUT_3D_SIZE"),
            ("2 2 2", "2 0 2", "domain"),
        ] {
            let message = ColorGrade::from_cube(&CLEAN.replace(from, to)).unwrap_err().to_string();
            assert!(message.contains(says), "{message}");
        }
    }
}
