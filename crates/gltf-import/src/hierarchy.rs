//! Which nodes the scene holds, parents first. The node graph is checked to be a forest, without recursion.

use std::collections::BTreeSet;

use crate::document::Document;
use crate::error::{Fallible, Within, lookup};
use crate::limits::HIERARCHY_DEPTH;
use crate::options::SceneId;
use crate::warnings::Warnings;

pub(crate) struct Placement {
    /// An index that exists.
    pub node: usize,
    /// An earlier placement.
    pub parent: Option<usize>,
    /// False for a joint outside the scene, or its ancestor. It is placed without its contents.
    pub is_in_scene: bool,
}

/// The scene that is `wanted`, else the file's `scene`, else scene 0. `None` if the file has no scenes.
pub(crate) fn choose_scene(document: &Document, wanted: Option<&SceneId>) -> Fallible<Option<usize>> {
    let names = document.scene_names();
    let Some(wanted) = wanted else {
        let index = document.core.scene.map_or(0, |scene| scene.value());
        if names.is_empty() && index == 0 {
            return Ok(None);
        }
        lookup(&names, "scene", index)?;
        return Ok(Some(index));
    };
    match wanted.find(&names) {
        Some(index) => Ok(Some(index)),
        None if names.is_empty() && *wanted == SceneId::Index(0) => Ok(None),
        None => {
            let known: Vec<String> =
                names.iter().enumerate().map(|(index, name)| format!("{index} {name:?}")).collect();
            Err(format!("there is no scene {wanted}; the scenes are [{}]", known.join(", ")))
        }
    }
}

/// Without a `scene`, it places every node that has no parent.
pub(crate) fn place_scene(
    document: &Document,
    scene: Option<usize>,
    warnings: &mut Warnings,
) -> Fallible<Vec<Placement>> {
    let parents = parents(document)?;
    let depths = depths(document, &parents)?;
    let mut roots = scene_roots(document, scene, &depths)?;
    // An ancestor that is listed too must claim its descendants first.
    roots.sort_by_key(|&node| depths[node]);
    let mut placements: Vec<Placement> = Vec::new();
    let mut is_placed = vec![false; depths.len()];
    let mut pending: Vec<(usize, Option<usize>)> = roots.into_iter().rev().map(|node| (node, None)).collect();
    while let Some((node, parent)) = pending.pop() {
        if std::mem::replace(&mut is_placed[node], true) {
            warnings.about(&document.node_label(node)).add("the scene holds it more than once, but it is placed once");
            continue;
        }
        pending.extend(children(document, node).rev().map(|child| (child, Some(placements.len()))));
        placements.push(Placement { node, parent, is_in_scene: true });
    }
    if placements.is_empty() {
        warnings.add("the scene is empty: it has no nodes");
    }
    place_outside_joints(document, &parents, &mut placements, warnings)?;
    Ok(placements)
}

/// A joint that the scene leaves out still has a place, which its ancestors give it.
fn place_outside_joints(
    document: &Document,
    parents: &[Option<usize>],
    placements: &mut Vec<Placement>,
    warnings: &mut Warnings,
) -> Fallible<()> {
    let mut placement_of: Vec<Option<usize>> = vec![None; parents.len()];
    let mut skins: BTreeSet<usize> = BTreeSet::new();
    for (index, &Placement { node, .. }) in placements.iter().enumerate() {
        placement_of[node] = Some(index);
        let json = &document.core.nodes[node];
        if let Some(skin) = json.mesh.and(json.skin) {
            lookup(&document.extended.skins, "skin", skin.value()).within(document.node_label(node))?;
            skins.insert(skin.value());
        }
    }
    for index in skins {
        let (label, placed_before) = (document.skin_label(index), placements.len());
        for &joint in &document.extended.skins[index].joints {
            lookup(parents, "joint node", joint).within(&label)?;
            let ancestry = std::iter::successors(Some(joint), |&node| parents[node]);
            let missing: Vec<usize> = ancestry.take_while(|&node| placement_of[node].is_none()).collect();
            for node in missing.into_iter().rev() {
                placement_of[node] = Some(placements.len());
                let parent = parents[node].and_then(|parent| placement_of[parent]);
                placements.push(Placement { node, parent, is_in_scene: false });
            }
        }
        if placements.len() > placed_before {
            warnings.about(&label).add("it has joints outside the scene, which are added without their contents");
        }
    }
    Ok(())
}

fn scene_roots(document: &Document, scene: Option<usize>, depths: &[usize]) -> Fallible<Vec<usize>> {
    let Some(index) = scene else { return Ok((0..depths.len()).filter(|&node| depths[node] == 1).collect()) };
    let nodes = document.core.scenes[index].nodes.iter().map(|node| node.value());
    let roots = nodes.map(|node| lookup(depths, "node", node).map(|_| node));
    roots.collect::<Fallible<_>>().within(format_args!("scene {index}"))
}

fn children(document: &Document, node: usize) -> impl DoubleEndedIterator<Item = usize> {
    document.core.nodes[node].children.iter().flatten().map(|child| child.value())
}

fn parents(document: &Document) -> Fallible<Vec<Option<usize>>> {
    let mut parents = vec![None; document.core.nodes.len()];
    for node in 0..parents.len() {
        for child in children(document, node) {
            lookup(&parents, "child node", child).map_err(|cause| format!("{}: {cause}", document.node_label(node)))?;
            if let Some(other) = parents[child].replace(node) {
                let child = document.node_label(child);
                return Err(format!(
                    "{child} is a child of node {other} and again of node {node}: a node has one parent, and no cycles"
                ));
            }
        }
    }
    Ok(parents)
}

/// 1 for a node without a parent.
fn depths(document: &Document, parents: &[Option<usize>]) -> Fallible<Vec<usize>> {
    let mut depths = vec![0; parents.len()];
    let mut pending: Vec<_> =
        (0..parents.len()).filter(|&node| parents[node].is_none()).map(|node| (node, 1)).collect();
    while let Some((node, depth)) = pending.pop() {
        if depth > HIERARCHY_DEPTH {
            let node = document.node_label(node);
            return Err(format!("{node}: the hierarchy is too deep: the limit on its depth is {HIERARCHY_DEPTH}"));
        }
        depths[node] = depth;
        pending.extend(children(document, node).map(|child| (child, depth + 1)));
    }
    match depths.iter().position(|&depth| depth == 0) {
        Some(node) => Err(format!("{}: its chain of parents runs in a cycle", document.node_label(node))),
        None => Ok(depths),
    }
}
