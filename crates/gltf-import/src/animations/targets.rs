//! Finds the parts of the model that a [`Pointer`] drives.

use std::collections::BTreeMap;

use sunlit_scene::{Handle, Material, MaterialProperty, Node, NodeProperty};

use super::pointer::{Pointer, TransformPart};
use crate::document::Document;
use crate::error::{Fallible, lookup};
use crate::material::Draft;
use crate::meshes::Meshes;
use crate::nodes::Placed;

/// What one channel of the file drives. The lists of nodes are indices into the model's.
pub(super) enum Target<'a> {
    Transform(usize, TransformPart),
    Weights { nodes: Vec<usize>, count: usize },
    Nodes(Vec<usize>, NodeProperty),
    Material { handles: &'a [Handle<Material>], draft: &'a Draft, property: MaterialProperty },
}

impl Target<'_> {
    /// How many nodes or materials it drives.
    pub fn count(&self) -> usize {
        match self {
            Self::Transform(..) => 1,
            Self::Weights { nodes, .. } | Self::Nodes(nodes, _) => nodes.len(),
            Self::Material { handles, .. } => handles.len(),
        }
    }
}

pub(super) struct Targets<'a> {
    document: &'a Document,
    nodes: &'a [Node],
    placed: &'a [Option<Placed>],
    meshes: &'a Meshes,
    nodes_of_light: BTreeMap<usize, Vec<usize>>,
    nodes_of_camera: BTreeMap<usize, Vec<usize>>,
    /// Without those that have weights of their own.
    nodes_of_mesh: BTreeMap<usize, Vec<usize>>,
}

impl<'a> Targets<'a> {
    pub fn new(document: &'a Document, nodes: &'a [Node], placed: &'a [Option<Placed>], meshes: &'a Meshes) -> Self {
        let mut nodes_of_light: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        let mut nodes_of_camera: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        let mut nodes_of_mesh: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for (index, place) in placed.iter().enumerate() {
            let Some(place) = place else { continue };
            let json = &document.core.nodes[index];
            if let Some(light) = document.extended.nodes[index].extensions.light.light {
                nodes_of_light.entry(light).or_default().push(place.inner);
            }
            if let Some(camera) = json.camera {
                nodes_of_camera.entry(camera.value()).or_default().push(place.inner);
            }
            if let Some(mesh) = json.mesh.filter(|_| json.weights.is_none()) {
                nodes_of_mesh.entry(mesh.value()).or_default().extend(place.drawn.clone());
            }
        }
        Self { document, nodes, placed, meshes, nodes_of_light, nodes_of_camera, nodes_of_mesh }
    }

    /// `None` for something that this scene does not use. An error says why the channel cannot be played.
    pub fn find(&self, pointer: Pointer) -> Fallible<Option<Target<'a>>> {
        let document = self.document;
        let place = |node: usize| lookup(self.placed, "node", node).map(Option::as_ref);
        Ok(match pointer {
            Pointer::Transform(node, part) => place(node)?.map(|place| Target::Transform(place.outer, part)),
            Pointer::NodeWeights(node) => {
                let Some(place) = place(node)? else { return Ok(None) };
                Some(self.weights(place.drawn.clone().collect())?)
            }
            Pointer::MeshWeights(mesh) => {
                lookup(&document.core.meshes, "mesh", mesh)?;
                self.nodes_of_mesh.get(&mesh).map(|nodes| self.weights(nodes.clone())).transpose()?
            }
            Pointer::Node(node, property @ NodeProperty::MorphWeight(weight)) => {
                let Some(place) = place(node)? else { return Ok(None) };
                let nodes: Vec<usize> = place.drawn.clone().collect();
                if weight >= self.weight_count(&nodes) {
                    return Err(format!("its node has no morph target {weight}"));
                }
                Some(Target::Nodes(nodes, property))
            }
            Pointer::Node(node, property) => place(node)?.map(|place| Target::Nodes(vec![place.inner], property)),
            Pointer::Light(light, property) => {
                lookup(document.extended.lights(), "light", light)?;
                self.nodes_of_light.get(&light).map(|nodes| Target::Nodes(nodes.clone(), property))
            }
            Pointer::Camera(camera, property) => {
                lookup(&document.core.cameras, "camera", camera)?;
                self.nodes_of_camera.get(&camera).map(|nodes| Target::Nodes(nodes.clone(), property))
            }
            Pointer::Material { index, property, is_metallic_roughness } => {
                let json = lookup(&document.extended.materials, "material", index)?;
                if is_metallic_roughness && json.extensions.specular_glossiness.is_some() {
                    return Ok(None);
                }
                let Some(handles) = self.meshes.material_handles.get(&index) else { return Ok(None) };
                Some(Target::Material { handles, draft: &self.meshes.drafts[&Some(index)], property })
            }
            Pointer::Ignored => None,
        })
    }

    fn weights(&self, nodes: Vec<usize>) -> Fallible<Target<'a>> {
        match self.weight_count(&nodes) {
            0 => Err("its target has no morph targets".into()),
            count => Ok(Target::Weights { nodes, count }),
        }
    }

    fn weight_count(&self, nodes: &[usize]) -> usize {
        nodes.first().map_or(0, |&node| self.nodes[node].morph_weights.len())
    }
}
