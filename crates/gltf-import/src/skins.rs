//! Gives skinned nodes their joints, once every node has its place.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Arc;

use glam::{Affine3A, Mat4};
use gltf::json::accessor::Type;
use sunlit_scene::Node;

use crate::accessor::Accessor;
use crate::buffers::Buffers;
use crate::error::{Fallible, Within};
use crate::limits::Budget;
use crate::meshes::DressedMesh;
use crate::nodes::Placed;
use crate::warnings::{Notes, Warnings};

/// The hierarchy has checked the indices of the skins in use and of their joints, and has placed the joints.
pub(crate) fn attach(
    buffers: &Buffers,
    meshes: &BTreeMap<usize, DressedMesh>,
    placed: &[Option<Placed>],
    nodes: &mut [Node],
    budget: &Budget,
    warnings: &mut Warnings,
) -> Fallible<()> {
    let document = buffers.document;
    let mut first_users: BTreeMap<usize, usize> = BTreeMap::new();
    for (index, (json, place)) in document.core.nodes.iter().zip(placed).enumerate() {
        let Some(place) = place.as_ref().filter(|place| !place.drawn.is_empty()) else { continue };
        let Some(mesh) = json.mesh.and_then(|mesh| meshes.get(&mesh.value())) else { continue };
        let mut warn = |what: &str| warnings.about(&document.node_label(index)).add(what);
        let usable = match (json.skin.map(|skin| skin.value()), mesh.joints_needed) {
            (None, None) => continue,
            (None, Some(_)) => Err("its mesh has joints, but it has no skin"),
            (Some(_), None) => Err("it has a skin, but its mesh has no joints"),
            (Some(_), _) if place.drawn.start != place.inner => Err("instances cannot be skinned"),
            (Some(skin), _) if document.extended.skins[skin].joints.is_empty() => Err("its skin has no joints"),
            (Some(skin), Some(joints_needed)) => Ok((skin, joints_needed)),
        };
        let usable = usable.map_err(|why| warn(&format!("{why}, so it is drawn rigid, under its own transform")));
        let Ok((skin, joints_needed)) = usable else { continue };
        let (label, joints) = (document.skin_label(skin), &document.extended.skins[skin].joints);
        if joints_needed > joints.len() {
            warn(&format!("its mesh uses joints past the {} of {label}; joint 0 stands in for them", joints.len()));
        }
        // Every spawned node has a list of its own, though the model's are shared.
        budget.spend((size_of::<Affine3A>() + size_of::<usize>()) as u64 * joints.len() as u64).within(&label)?;
        (nodes[place.inner].joints, nodes[place.inner].inverse_binds) = match first_users.entry(skin) {
            Entry::Occupied(user) => (nodes[*user.get()].joints.clone(), nodes[*user.get()].inverse_binds.clone()),
            Entry::Vacant(user) => {
                user.insert(place.inner);
                let binds = inverse_binds(buffers, skin, budget, &mut warnings.about(&label));
                let joints = joints.iter().filter_map(|&joint| Some(placed[joint].as_ref()?.inner));
                (joints.collect(), binds.within("inverseBindMatrices").within(&label)?)
            }
        };
    }
    Ok(())
}

fn inverse_binds(buffers: &Buffers, skin: usize, budget: &Budget, notes: &mut Notes) -> Fallible<Arc<[Affine3A]>> {
    let json = &buffers.document.extended.skins[skin];
    let Some(index) = json.inverse_bind_matrices else { return Ok(Arc::default()) };
    let (accessor, joints) = (Accessor::open(buffers.document, index, &[Type::Mat4])?, json.joints.len());
    if accessor.count < joints {
        let count = accessor.count;
        notes.add(format_args!("it has {count} inverse bind matrices for {joints} joints; the rest are the identity"));
    }
    budget.spend(size_of::<Mat4>() as u64 * accessor.count as u64)?;
    let convert = |(joint, columns): (usize, &[f32; 16])| {
        let matrix = Some(Mat4::from_cols_array(columns)).filter(Mat4::is_finite);
        matrix.map(Affine3A::from_mat4).ok_or_else(|| format!("matrix {joint} is not finite"))
    };
    accessor.floats(buffers)?.as_chunks().0.iter().take(joints).enumerate().map(convert).collect()
}
