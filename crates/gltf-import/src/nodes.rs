//! The scene's nodes as a model's. A sheared node becomes two, and each instance a child.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::Affine3A;
use sunlit_scene::{Geometry, Model, Node, Visibility};

use crate::buffers::Buffers;
use crate::document::Document;
use crate::error::{Fallible, Within, label, lookup};
use crate::hierarchy::Placement;
use crate::instancing::Instances;
use crate::limits::Budget;
use crate::meshes::LoadedMesh;
use crate::warnings::Warnings;
use crate::{camera, fog, light, transform};

/// Which of the model's nodes one of the file's became.
#[derive(Clone)]
pub(crate) struct Placed {
    /// The one that has its translation, rotation and scale.
    pub outer: usize,
    /// The one that has its name, its contents and its children.
    pub inner: usize,
    /// Those that draw its mesh: `inner`, or its instances.
    pub drawn: Range<usize>,
}

/// Returns the model's nodes, and where each of the file's went, if anywhere.
pub(crate) fn build(
    buffers: &Buffers,
    placements: &[Placement],
    meshes: &BTreeMap<usize, LoadedMesh>,
    warnings: &mut Warnings,
) -> Fallible<(Vec<Node>, Vec<Option<Placed>>)> {
    let document = buffers.document;
    let budget = Budget::nodes();
    for placement in placements {
        budget.spend(bytes(document, placement, meshes)).within(document.node_label(placement.node))?;
    }
    let mut builder = Builder { document, buffers, meshes, warnings, nodes: Vec::new() };
    let mut placed: Vec<Option<Placed>> = vec![None; document.core.nodes.len()];
    for placement in placements {
        let parent = placement.parent.and_then(|parent| Some(placed[placements[parent].node].as_ref()?.inner));
        let label = document.node_label(placement.node);
        placed[placement.node] = Some(builder.add(placement, parent, &label).within(&label)?);
    }
    Ok((builder.nodes, placed))
}

/// About the memory that one of the file's nodes takes, with the lists that each spawned entity has of its own.
fn bytes(document: &Document, placement: &Placement, meshes: &BTreeMap<usize, LoadedMesh>) -> u64 {
    const NODE_BYTES: u64 = size_of::<Node>() as u64;
    let json = &document.core.nodes[placement.node];
    let camera = json.camera.and_then(|camera| document.core.cameras.get(camera.value()));
    let own_bytes = NODE_BYTES + camera.and_then(|camera| camera.name.as_ref()).map_or(0, String::len) as u64;
    let mesh = json.mesh.and_then(|mesh| meshes.get(&mesh.value())).filter(|_| placement.is_in_scene);
    let Some(mesh) = mesh else { return own_bytes };

    let joints = match (&mesh.shape.kept_joints, json.skin) {
        (_, None) => 0,
        (Some(kept), _) => kept.len(),
        (None, Some(skin)) => document.extended.skins[skin.value()].joints.len(),
    };
    let joint_bytes = (joints * (size_of::<Affine3A>() + size_of::<usize>())) as u64;
    let list_bytes = (size_of_val(mesh.materials.as_slice()) + size_of::<f32>() * mesh.morph_targets) as u64;
    let attributes = &document.extended.nodes[placement.node].extensions.instancing.attributes;
    let instance_counts = attributes.values().filter_map(|&index| Some(document.core.accessors.get(index)?.count.0));
    let instance_bytes = instance_counts.max().unwrap_or(0).saturating_mul(NODE_BYTES + list_bytes);
    instance_bytes.saturating_add(own_bytes + joint_bytes + list_bytes)
}

/// Finite transforms can still have an infinite product.
pub(crate) fn check_placement(model: &Model) -> Fallible<()> {
    match model.model_from_nodes().iter().position(|placed| !placed.is_finite()) {
        Some(node) => {
            let name = &model.nodes[node].name;
            let node = if name.is_empty() { "a node".into() } else { format!("node \"{name}\"") };
            Err(format!("the transform of {node}, multiplied by its parents', is too large to be finite"))
        }
        None => Ok(()),
    }
}

struct Builder<'a, 'file> {
    document: &'a Document,
    buffers: &'a Buffers<'file>,
    meshes: &'a BTreeMap<usize, LoadedMesh>,
    warnings: &'a mut Warnings,
    nodes: Vec<Node>,
}

impl Builder<'_, '_> {
    fn add(&mut self, placement: &Placement, mut parent: Option<usize>, label: &str) -> Fallible<Placed> {
        let json = &self.document.core.nodes[placement.node];
        let extensions = &self.document.extended.nodes[placement.node].extensions;
        let outer = self.nodes.len();
        for transform in transform::of_node(json, &mut self.warnings.about(label))? {
            let mut node = Node::default();
            node.parent = parent;
            node.transform = transform;
            parent = Some(self.nodes.len());
            self.nodes.push(node);
        }
        let index = self.nodes.len() - 1;
        self.nodes[index].name = json.name.clone().unwrap_or_default();
        self.nodes[index].extras = self.document.extras.nodes[placement.node].clone();
        let mut placed = Placed { outer, inner: index, drawn: index..index };
        if !placement.is_in_scene {
            return Ok(placed);
        }
        if extensions.visibility.visible == Some(false) {
            self.nodes[index].visibility = Visibility::Hidden;
        }
        self.nodes[index].fog = fog::from_extras(&self.nodes[index].extras, &mut self.warnings.about(label));
        if let Some(camera) = json.camera {
            self.attach_camera(index, camera.value())?;
        }
        if let Some(light) = extensions.light.light {
            self.attach_light(index, light)?;
        }
        let Some(mesh_index) = json.mesh.map(|mesh| mesh.value()) else { return Ok(placed) };
        let Some(mesh) = self.meshes.get(&mesh_index) else { return Ok(placed) };
        let attributes = &extensions.instancing.attributes;
        placed.drawn =
            match Instances::open(self.document, attributes, &mut self.warnings.about(label)).within("instances")? {
                Some(instances) => self.add_instances(index, &instances, label).within("instances")?,
                None => index..index + 1,
            };
        let weights = self.morph_weights(json, mesh_index, mesh.morph_targets, label);
        for node in &mut self.nodes[placed.drawn.clone()] {
            node.mesh = Some(mesh.shape.mesh.clone());
            node.materials = mesh.materials.clone();
            node.variant_materials = mesh.variants.clone();
            node.morph_weights = weights.clone();
            node.mesh_extras = self.document.extras.meshes[mesh_index].clone();
        }
        Ok(placed)
    }

    /// The node's own weights, else its mesh's, else zeros.
    fn morph_weights(&mut self, json: &gltf::json::Node, mesh: usize, count: usize, label: &str) -> Vec<f32> {
        let of_mesh = self.document.core.meshes[mesh].weights.as_deref();
        let given: &[f32] = json.weights.as_deref().or(of_mesh).unwrap_or_default();
        let mut notes = self.warnings.about(label);
        if !given.is_empty() && given.len() != count {
            notes.add(format_args!("it has {} weights for {count} morph targets", given.len()));
        }
        let limit = Geometry::MAX_COORDINATE;
        let weight =
            |index: usize| given.get(index).map_or(0.0, |&weight| notes.clamp("a weight", weight, -limit..=limit));
        (0..count).map(weight).collect()
    }

    /// Returns the new nodes.
    fn add_instances(&mut self, parent: usize, instances: &Instances, label: &str) -> Fallible<Range<usize>> {
        let first = self.nodes.len();
        for transform in instances.transforms(self.buffers, &mut self.warnings.about(label))? {
            let mut node = Node::default();
            node.parent = Some(parent);
            node.transform = transform;
            self.nodes.push(node);
        }
        Ok(first..self.nodes.len())
    }

    fn attach_camera(&mut self, node: usize, index: usize) -> Fallible<()> {
        let json = lookup(&self.document.core.cameras, "camera", index)?;
        let name = json.name.as_deref().unwrap_or_default();
        let node = &mut self.nodes[node];
        node.camera = camera::convert(json, &mut self.warnings.about(&label("camera", index, Some(name))));
        node.camera_id = node.camera.map(|_| (index, name.to_owned()));
        Ok(())
    }

    fn attach_light(&mut self, node: usize, index: usize) -> Fallible<()> {
        let json = lookup(self.document.extended.lights(), "light", index)?;
        let label = label("light", index, json.name.as_deref());
        self.nodes[node].light = light::convert(json, &mut self.warnings.about(&label));
        Ok(())
    }
}
