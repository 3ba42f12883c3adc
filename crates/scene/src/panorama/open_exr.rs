//! Finds the picture among the parts and layers of an OpenEXR file, and reads only that.

use std::collections::BTreeMap;
use std::error::Error;
use std::io::{BufRead, Seek};

use exr::block::lines::LineRef;
use exr::block::reader::ChunksReader;
use exr::meta::attribute::{AttributeValue, EnvironmentMap, SampleType, Text};
use exr::meta::header::Header;
use exr::prelude::f16;
use image::Rgb32FImage;

use super::color_space::ColorSpace;
use crate::texture::check_sides;

const GREY_CHANNELS: [&str; 8] = ["y", "v", "l", "r", "g", "b", "gray", "luminance"];

/// Channels that make a picture together.
struct Layer {
    part: usize,
    name: String,
    role: Role,
    /// Red, green and blue. In a grey layer they are the same channel.
    channels: [usize; 3],
}

/// What a layer's name says of it. The likeliest to be the finished picture comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    /// The output of Blender's compositor.
    Composite,
    /// Its channels have no prefix.
    Default,
    /// The sum of a renderer's passes.
    Beauty,
    /// A part with a name of its own, whose channels have no prefix.
    Part,
    Other,
}

impl Layer {
    fn is_grey(&self) -> bool {
        self.channels[0] == self.channels[1]
    }
}

pub(super) fn read(file: impl BufRead + Seek) -> Result<Rgb32FImage, Box<dyn Error>> {
    let reader = exr::block::read(file, false)?;
    let layer = choose_layer(reader.headers())?;
    let header = reader.headers()[layer.part].clone();
    if header.own_attributes.environment_map == Some(EnvironmentMap::Cube) {
        return Err("it is a cube map, and a panorama must be equirectangular".into());
    }
    let display_window = header.shared_attributes.display_window;
    let [width, height] = checked_size(display_window.size)?;
    checked_size(header.layer_size)?;
    let color_space = color_space(&header, &reader.headers()[0]);

    let mut image = Rgb32FImage::new(width, height);
    let left = i64::from(header.own_attributes.layer_position.x()) - i64::from(display_window.position.x());
    let top = i64::from(header.own_attributes.layer_position.y()) - i64::from(display_window.position.y());
    let chunks = reader
        .filter_chunks(false, |_, tile, block| block.layer == layer.part && tile.is_largest_resolution_level())?;
    chunks.decompress_sequential(false, |_, block| {
        if block.index.layer != layer.part {
            return Err(exr::error::Error::Invalid("chunk offset table".into()));
        }
        for line in block.lines(&header.channels) {
            let (channel, start) = (line.location.channel, line.location.position);
            if layer.channels.contains(&channel) {
                let samples = samples(line, header.channels.list[channel].sample_type)?;
                let components = layer.channels.map(|source| source == channel);
                put_line(&mut image, left + start.x() as i64, top + start.y() as i64, &samples, components);
            }
        }
        Ok(())
    })?;
    if let Some(color_space) = color_space
        && !layer.is_grey()
    {
        color_space.convert_to_rec709(&mut image);
    }
    Ok(image)
}

fn checked_size(size: exr::math::Vec2<usize>) -> Result<[u32; 2], Box<dyn Error>> {
    let (width, height) = (size.width().try_into()?, size.height().try_into()?);
    check_sides(width, height)?;
    Ok([width, height])
}

fn samples(line: LineRef<'_>, sample_type: SampleType) -> exr::error::Result<Vec<f32>> {
    let count = line.location.sample_count;
    match sample_type {
        SampleType::F16 => {
            let mut samples = vec![f16::ZERO; count];
            line.read_samples_into_slice(&mut samples)?;
            Ok(samples.into_iter().map(f32::from).collect())
        }
        SampleType::F32 => {
            let mut samples = vec![0.0; count];
            line.read_samples_into_slice(&mut samples)?;
            Ok(samples)
        }
        SampleType::U32 => line.read_samples::<u32>().map(|sample| Ok(sample? as f32)).collect(),
    }
}

/// Writes the chosen components of the pixels from `left` on. Samples outside the image are overscan.
fn put_line(image: &mut Rgb32FImage, left: i64, y: i64, samples: &[f32], components: [bool; 3]) {
    for (x, &sample) in (left..).zip(samples) {
        if let (Ok(x), Ok(y)) = (x.try_into(), y.try_into())
            && let Some(pixel) = image.get_pixel_mut_checked(x, y)
        {
            for (value, is_chosen) in pixel.0.iter_mut().zip(components) {
                if is_chosen {
                    *value = sample;
                }
            }
        }
    }
}

/// What the first part says holds for a part that says nothing.
fn color_space(header: &Header, first: &Header) -> Option<ColorSpace> {
    for header in [header, first] {
        if let Some(xy) = header.shared_attributes.chromaticities {
            let primaries = [xy.red, xy.green, xy.blue].map(|primary| [primary.x(), primary.y()]);
            return Some(ColorSpace::new(primaries, [xy.white.x(), xy.white.y()]));
        }
        if let Some(AttributeValue::Text(id)) = header.own_attributes.other.get(&Text::from("colorInteropID")) {
            return ColorSpace::named(&id.to_string());
        }
    }
    None
}

fn choose_layer(headers: &[Header]) -> Result<Layer, String> {
    let mut layers = Vec::new();
    for (part, header) in headers.iter().enumerate() {
        if !header.deep {
            layers.extend(layers_of(part, header));
        }
    }
    let rank = |layer: &Layer| (layer.role, layer.is_grey());
    let Some(best) = layers.iter().map(rank).min() else {
        let channels = headers.iter().flat_map(|header| &header.channels.list);
        let names: Vec<String> = channels.map(|channel| channel.name.to_string()).collect();
        return Err(format!("it has no flat RGB or grey layer; its channels are {names:?}"));
    };
    layers.retain(|layer| rank(layer) == best);
    // By OpenEXR's convention the first of several parts, such as the two of a stereo pair, is the main one.
    if layers.len() > 1 && !matches!(layers[0].role, Role::Default | Role::Part) {
        let names: Vec<&String> = layers.iter().map(|layer| &layer.name).collect();
        return Err(format!("any of its layers {names:?} could be the panorama; save it with only one of them"));
    }
    Ok(layers.swap_remove(0))
}

/// A channel is named `layer.component`, as in `ViewLayer.Combined.R`, or by its component alone.
fn layers_of(part: usize, header: &Header) -> Vec<Layer> {
    let mut groups = BTreeMap::<String, BTreeMap<String, usize>>::new();
    for (index, channel) in header.channels.list.iter().enumerate() {
        let name = channel.name.to_string();
        let (prefix, component) = name.rsplit_once('.').unwrap_or(("", &name));
        groups.entry(prefix.into()).or_default().insert(component.to_lowercase(), index);
    }
    let part_name = header.own_attributes.layer_name.as_ref().map(Text::to_string).unwrap_or_default();
    let mut layers = Vec::new();
    for (prefix, components) in groups {
        if let Some(channels) = rgb_channels(&components).or_else(|| grey_channels(&components)) {
            let role = role(&part_name, &prefix);
            let name = if prefix.is_empty() { part_name.clone() } else { prefix };
            layers.push(Layer { part, name, role, channels });
        }
    }
    layers
}

fn role(part_name: &str, prefix: &str) -> Role {
    let name = if prefix.is_empty() { part_name } else { prefix }.to_lowercase();
    let pass = name.rsplit('.').next().unwrap_or_default();
    if name == "composite.combined" {
        Role::Composite
    } else if name.is_empty() {
        Role::Default
    } else if ["combined", "beauty", "image", "rgb", "rgba"].contains(&pass) {
        Role::Beauty
    } else if prefix.is_empty() {
        Role::Part
    } else {
        Role::Other
    }
}

fn rgb_channels(components: &BTreeMap<String, usize>) -> Option<[usize; 3]> {
    let find = |short: &str, long: &str| components.get(short).or(components.get(long)).copied();
    Some([find("r", "red")?, find("g", "green")?, find("b", "blue")?])
}

/// One channel, besides alpha and depth. The Y of a vector or of luminance and chroma does not count.
fn grey_channels(components: &BTreeMap<String, usize>) -> Option<[usize; 3]> {
    let mut values = components.iter().filter(|(name, _)| !["a", "alpha", "z"].contains(&name.as_str()));
    match (values.next(), values.next()) {
        (Some((name, &channel)), None) if GREY_CHANNELS.contains(&name.as_str()) => Some([channel; 3]),
        _ => None,
    }
}
