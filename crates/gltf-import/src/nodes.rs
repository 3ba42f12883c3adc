//! The scene's nodes as a model's. A sheared node becomes two, and each instance a child.

use std::collections::BTreeMap;
use std::ops::Range;

use sunlit_scene::{Geometry, Handle, Material, Model, Node, Visibility};

use crate::buffers::Buffers;
use crate::document::Document;
use crate::error::{Fallible, Within, label, lookup};
use crate::hierarchy::Placement;
use crate::instancing::Instances;
use crate::limits::Budget;
use crate::meshes::DressedMesh;
use crate::warnings::Warnings;
use crate::{camera, light, skins, transform};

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
    document: &Document,
    buffers: &Buffers,
    placements: &[Placement],
    meshes: &BTreeMap<usize, DressedMesh>,
    warnings: &mut Warnings,
) -> Fallible<(Vec<Node>, Vec<Option<Placed>>)> {
    let mut builder = Builder { document, buffers, meshes, warnings, budget: Budget::nodes(), nodes: Vec::new() };
    let mut placed: Vec<Option<Placed>> = vec![None; document.core.nodes.len()];
    for placement in placements {
        let parent = placement.parent.and_then(|parent| Some(placed[placements[parent].node].as_ref()?.inner));
        let label = document.node_label(placement.node);
        placed[placement.node] = Some(builder.add(placement, parent, &label).within(&label)?);
    }
    let Builder { mut nodes, budget, .. } = builder;
    skins::attach(buffers, meshes, &placed, &mut nodes, &budget, warnings)?;
    Ok((nodes, placed))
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
    meshes: &'a BTreeMap<usize, DressedMesh>,
    warnings: &'a mut Warnings,
    budget: Budget,
    nodes: Vec<Node>,
}

impl Builder<'_, '_> {
    fn add(&mut self, placement: &Placement, mut parent: Option<usize>, label: &str) -> Fallible<Placed> {
        let json = &self.document.core.nodes[placement.node];
        let extensions = &self.document.extended.nodes[placement.node].extensions;
        let outer = self.nodes.len();
        for transform in transform::of_node(json, &mut self.warnings.about(label))? {
            self.budget.spend(size_of::<Node>() as u64)?;
            let mut node = Node::default();
            (node.parent, node.transform) = (parent, transform);
            parent = Some(self.nodes.len());
            self.nodes.push(node);
        }
        let index = self.nodes.len() - 1;
        self.nodes[index].name = json.name.clone().unwrap_or_default();
        let mut placed = Placed { outer, inner: index, drawn: index..index };
        if !placement.is_in_scene {
            return Ok(placed);
        }
        if extensions.visibility.visible == Some(false) {
            self.nodes[index].visibility = Visibility::Hidden;
        }
        if let Some(camera) = json.camera {
            self.attach_camera(index, camera.value())?;
        }
        if let Some(light) = extensions.light.light {
            self.attach_light(index, light)?;
        }
        if let Some(mesh) = json.mesh.and_then(|mesh| self.meshes.get(&mesh.value())) {
            let attributes = &extensions.instancing.attributes;
            match Instances::open(self.document, attributes, &mut self.warnings.about(label)).within("instances")? {
                Some(instances) => {
                    self.add_instances(index, mesh, &instances, label).within("instances")?;
                    placed.drawn = index + 1..self.nodes.len();
                }
                None => {
                    self.budget.spend(self.material_list_bytes(mesh))?;
                    self.attach_mesh(index, mesh);
                    placed.drawn = index..index + 1;
                }
            }
            self.attach_morph_weights(json, mesh, placed.drawn.clone(), label)?;
        }
        Ok(placed)
    }

    /// The node's own weights, else its mesh's, else zeros.
    fn attach_morph_weights(
        &mut self,
        json: &gltf::json::Node,
        mesh: &DressedMesh,
        drawn: Range<usize>,
        label: &str,
    ) -> Fallible<()> {
        let of_mesh = json.mesh.and_then(|mesh| self.document.core.meshes[mesh.value()].weights.as_deref());
        let given: &[f32] = json.weights.as_deref().or(of_mesh).unwrap_or_default();
        let (mut notes, count) = (self.warnings.about(label), mesh.morph_targets);
        if !given.is_empty() && given.len() != count {
            notes.add(format_args!("it has {} weights for {count} morph targets", given.len()));
        }
        self.budget.spend(4 * count as u64 * drawn.len().max(1) as u64)?;
        let limit = Geometry::MAX_COORDINATE;
        let weight =
            |index: usize| given.get(index).map_or(0.0, |&weight| notes.clamp("a weight", weight, -limit..=limit));
        let weights: Vec<f32> = (0..count).map(weight).collect();
        self.nodes[drawn].iter_mut().for_each(|node| node.morph_weights = weights.clone());
        Ok(())
    }

    fn add_instances(&mut self, parent: usize, mesh: &DressedMesh, instances: &Instances, label: &str) -> Fallible<()> {
        let each = size_of::<Node>() as u64 + self.material_list_bytes(mesh);
        self.budget.spend(each.saturating_mul(instances.count as u64))?;
        for transform in instances.transforms(self.buffers, &mut self.warnings.about(label))? {
            let mut node = Node::default();
            (node.parent, node.transform) = (Some(parent), transform);
            self.nodes.push(node);
            self.attach_mesh(self.nodes.len() - 1, mesh);
        }
        Ok(())
    }

    fn attach_camera(&mut self, node: usize, index: usize) -> Fallible<()> {
        let json = lookup(&self.document.core.cameras, "camera", index)?;
        let name = json.name.as_deref().unwrap_or_default();
        self.budget.spend(name.len() as u64)?;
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

    fn attach_mesh(&mut self, node: usize, mesh: &DressedMesh) {
        let under_variant = |variant: usize| {
            let choices = mesh.variants.iter().zip(&mesh.materials);
            choices.map(|(variants, default)| variants.get(&variant).unwrap_or(default).clone()).collect()
        };
        let variant_materials = (0..self.variant_count(mesh)).map(under_variant).collect();
        let node = &mut self.nodes[node];
        node.mesh = Some(mesh.mesh.clone());
        node.materials = mesh.materials.clone();
        node.variant_materials = variant_materials;
    }

    /// 0 for a mesh that no variant changes.
    fn variant_count(&self, mesh: &DressedMesh) -> usize {
        if mesh.variants.iter().all(BTreeMap::is_empty) { 0 } else { self.document.extended.variants().len() }
    }

    /// The size of one node's lists of materials.
    fn material_list_bytes(&self, mesh: &DressedMesh) -> u64 {
        let list = size_of::<Vec<Handle<Material>>>() + size_of_val(mesh.materials.as_slice());
        list as u64 * (1 + self.variant_count(mesh) as u64)
    }
}
