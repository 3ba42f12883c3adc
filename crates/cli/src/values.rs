//! Parsers for the values of options.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use sunlit::glam::Vec3;
use sunlit::{Exposure, Video};

#[derive(Clone, Debug, PartialEq)]
pub enum EnvironmentChoice {
    Sky,
    Gradient,
    Constant(Vec3),
    File(PathBuf),
}

pub fn named<T: Copy + Send + Sync>(choices: &'static [(&'static str, T)]) -> impl TypedValueParser<Value = T> {
    let find = |name: String| match choices.iter().find(|(known, _)| *known == name) {
        Some(&(_, value)) => Ok(value),
        None => Err("unknown value"),
    };
    PossibleValuesParser::new(choices.iter().map(|&(name, _)| name)).try_map(find)
}

fn number(text: &str) -> Result<f32, String> {
    match text.trim().parse::<f32>() {
        Ok(value) if value.is_finite() => Ok(value),
        _ => Err(format!("{text:?} is not a number")),
    }
}

pub fn within(min: f32, max: f32) -> impl Fn(&str) -> Result<f32, String> + Clone {
    move |text| {
        let value = number(text)?;
        if (min..=max).contains(&value) { Ok(value) } else { Err(format!("it must be from {min} to {max}")) }
    }
}

pub fn vector(text: &str) -> Result<Vec3, String> {
    match text.split(',').map(number).collect::<Result<Vec<f32>, String>>()?[..] {
        [x, y, z] => Ok(Vec3::new(x, y, z)),
        _ => Err("it must be three numbers with commas between them".into()),
    }
}

pub fn size(text: &str) -> Result<[u32; 2], String> {
    let side = |side: &str| side.trim().parse::<u32>().ok().filter(|&side| side > 0);
    let sides = text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or_else(|| "it must be a width and a height above 0, such as 1280x720".into())
}

/// One side, or two that are equal.
pub fn square_size(text: &str) -> Result<u32, String> {
    match size(text).or_else(|_| size(&format!("{text}x{text}"))) {
        Ok([width, height]) if width == height => Ok(width),
        _ => Err("it must be the side of a square, such as 2048".into()),
    }
}

pub fn environment(text: &str) -> Result<EnvironmentChoice, String> {
    let is_numeric = text.split(',').all(|part| part.trim().parse::<f32>().is_ok());
    Ok(match text {
        "sky" => EnvironmentChoice::Sky,
        "gradient" => EnvironmentChoice::Gradient,
        _ if is_numeric => {
            let radiance = vector(text)?;
            if radiance.min_element() < 0.0 {
                return Err("radiance cannot be negative".into());
            }
            EnvironmentChoice::Constant(radiance)
        }
        _ => EnvironmentChoice::File(text.into()),
    })
}

pub fn exposure(text: &str) -> Result<Exposure, String> {
    match text.strip_prefix("auto") {
        Some("") => Ok(Exposure::Auto(0.0)),
        Some(correction) => number(correction).map(Exposure::Auto),
        None => number(text).map(Exposure::Manual),
    }
}

pub fn picture_path(text: &str) -> Result<PathBuf, String> {
    let path = PathBuf::from(text);
    let is_picture = has_extension(&path, &["png", "jpg", "jpeg", "exr"]) || Video::is_named(&path);
    if is_picture { Ok(path) } else { Err("the name must end in .png, .jpg, .exr, .mp4 or .webm".into()) }
}

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|found| extensions.iter().any(|known| found.eq_ignore_ascii_case(known)))
}

pub fn folder(text: &str) -> Result<PathBuf, String> {
    let path = PathBuf::from(text);
    if path.is_dir() { Ok(path) } else { Err("there is no such folder".into()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_read_or_refused() {
        assert_eq!(vector("-9, 2,0"), Ok(Vec3::new(-9.0, 2.0, 0.0)));
        assert_eq!(environment("a,b.hdr"), Ok(EnvironmentChoice::File("a,b.hdr".into())));
        assert_eq!([exposure("auto-1"), exposure("-2")], [Ok(Exposure::Auto(-1.0)), Ok(Exposure::Manual(-2.0))]);
        assert!(vector("1,2").is_err() && vector("1,nan,2").is_err() && size("0x4").is_err());
        assert!(environment("1,1").is_err() && environment("-1,0,0").is_err() && picture_path("a.gif").is_err());
    }
}
