//! Gives skinned nodes their joints, once every node has been placed.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Arc;

use glam::{Affine3A, Mat4};
use gltf::json::accessor::Type;
use sunlit_scene::Node;
use sunlit_scene::watch::AssetId;

use crate::accessor::Accessor;
use crate::buffers::Buffers;
use crate::document::Document;
use crate::error::{Fallible, Within};
use crate::meshes::{LoadedMesh, Shape};
use crate::nodes::Placed;
use crate::warnings::{Notes, Warnings};

#[derive(Clone)]
struct Skin {
    /// Indices of the model's nodes. There is at least one.
    joints: Arc<[usize]>,
    inverse_binds: Arc<[Affine3A]>,
}

impl Skin {
    /// A skin of only these joints. Joint 0 stands in for one that does not exist.
    fn select(&self, kept: &[u16]) -> Self {
        let kept = kept.iter().map(|&joint| if usize::from(joint) < self.joints.len() { joint.into() } else { 0 });
        Self {
            joints: kept.clone().map(|joint: usize| self.joints[joint]).collect(),
            inverse_binds: kept.map(|joint| self.inverse_binds.get(joint).copied().unwrap_or_default()).collect(),
        }
    }
}

/// The hierarchy has checked the indices of the skins in use and of their joints, and has placed the joints.
pub(crate) fn attach(
    buffers: &Buffers,
    meshes: &BTreeMap<usize, LoadedMesh>,
    placed: &[Option<Placed>],
    nodes: &mut [Node],
    warnings: &mut Warnings,
) -> Fallible<()> {
    let document = buffers.document;
    let mut whole_skins: BTreeMap<usize, Skin> = BTreeMap::new();
    let mut partial_skins: BTreeMap<(usize, AssetId), Skin> = BTreeMap::new();
    for (node, (json, place)) in document.core.nodes.iter().zip(placed).enumerate() {
        let Some(place) = place.as_ref().filter(|place| !place.drawn.is_empty()) else { continue };
        let Some(LoadedMesh { shape, .. }) = json.mesh.and_then(|mesh| meshes.get(&mesh.value())) else { continue };
        let skin = json.skin.map(|skin| skin.value());
        let Some(index) = usable_skin(document, skin, shape, place, &mut warnings.about(&document.node_label(node)))
        else {
            continue;
        };
        let mut skin: &Skin = match whole_skins.entry(index) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(read(buffers, index, placed, warnings)?),
        };
        if let Some(kept) = &shape.kept_joints {
            skin = partial_skins.entry((index, AssetId::of(&shape.mesh))).or_insert_with(|| skin.select(kept));
        }
        let node = &mut nodes[place.inner];
        node.joints = skin.joints.clone();
        node.inverse_binds = skin.inverse_binds.clone();
        node.skin_id = Some(index);
    }
    Ok(())
}

fn usable_skin(
    document: &Document,
    skin: Option<usize>,
    shape: &Shape,
    place: &Placed,
    notes: &mut Notes,
) -> Option<usize> {
    let obstacle = match (skin, shape.joints_needed) {
        (None, None) => return None,
        (None, Some(_)) => "its mesh has joints, but it has no skin",
        (Some(_), None) => "it has a skin, but its mesh has no joints",
        (Some(_), _) if place.drawn.start != place.inner => "instances cannot be skinned",
        (Some(skin), _) if document.extended.skins[skin].joints.is_empty() => "its skin has no joints",
        (Some(skin), Some(joints_needed)) => {
            let count = document.extended.skins[skin].joints.len();
            if joints_needed > count {
                let label = document.skin_label(skin);
                notes.add(format_args!("its mesh uses joints past the {count} of {label}; joint 0 stands in for them"));
            }
            return Some(skin);
        }
    };
    notes.add(format_args!("{obstacle}, so it is drawn rigid, under its own transform"));
    None
}

fn read(buffers: &Buffers, skin: usize, placed: &[Option<Placed>], warnings: &mut Warnings) -> Fallible<Skin> {
    let label = buffers.document.skin_label(skin);
    let inverse_binds = inverse_binds(buffers, skin, &mut warnings.about(&label));
    let joints = buffers.document.extended.skins[skin].joints.iter();
    Ok(Skin {
        joints: joints.filter_map(|&joint| Some(placed[joint].as_ref()?.inner)).collect(),
        inverse_binds: inverse_binds.within("inverseBindMatrices").within(&label)?,
    })
}

fn inverse_binds(buffers: &Buffers, skin: usize, notes: &mut Notes) -> Fallible<Arc<[Affine3A]>> {
    let json = &buffers.document.extended.skins[skin];
    let Some(index) = json.inverse_bind_matrices else { return Ok(Arc::default()) };
    let accessor = Accessor::open(buffers.document, index, &[Type::Mat4])?;
    let (count, joints) = (accessor.count, json.joints.len());
    if count < joints {
        notes.add(format_args!("it has {count} inverse bind matrices for {joints} joints; the rest are the identity"));
    }
    let convert = |(joint, columns): (usize, &[f32; 16])| {
        let matrix = Some(Mat4::from_cols_array(columns)).filter(Mat4::is_finite);
        matrix.map(Affine3A::from_mat4).ok_or_else(|| format!("matrix {joint} is not finite"))
    };
    let used = Vec::from_iter(0..count.min(joints) as u32);
    accessor.floats_at(buffers, Some(&used))?.as_chunks().0.iter().enumerate().map(convert).collect()
}
