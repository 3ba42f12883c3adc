use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use bevy_transform::components::Transform;
use glam::Affine3A;

use crate::watch::AssetId;
use crate::{
    AnimationClip, AssetError, Bounds, Camera, Extras, FogVolume, Handle, Light, Material, Mesh, VariantMaterials,
    Visibility,
};

/// A loaded scene, ready to be spawned any number of times. Copies share meshes, materials and textures.
///
/// ```no_run
/// # use sunlit::{prelude::*, *};
/// # let mut world = World::new();
/// let tree = load_gltf("tree.glb")?;
/// let root = tree.spawn(&mut world);
/// world.entity_mut(root).insert(Transform::from_xyz(4.0, 0.0, 0.0));
/// # Ok::<(), sunlit::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Model {
    /// Parents come before their children.
    pub nodes: Vec<Node>,
    /// The clips, whose targets are indices into `nodes`.
    pub animations: Vec<AnimationClip>,
    /// The names of the file's material variants.
    pub variants: Vec<String>,
    /// The names of the file's scenes, in order. A name may be empty.
    pub scenes: Vec<String>,
    /// The index of the scene that was loaded, if the file has any.
    pub scene: Option<usize>,
    /// That scene's custom properties. They become a component of the root, unless there are none.
    pub extras: Extras,
    /// The glTF file, and then every file that it names, even one that is missing, refused or used by another scene.
    pub files: Vec<PathBuf>,
    /// The extensions that the file says it uses.
    pub extensions: Vec<String>,
    /// Everything that was skipped or repaired on the way in, and why.
    pub warnings: Vec<String>,
}

/// One future entity of a [`Model`].
///
/// ```no_run
/// # use sunlit::{prelude::*, *};
/// let level = load_gltf("level.glb")?;
/// let start = level.nodes.iter().find(|node| node.name == "Start").map(|node| node.transform);
/// # Ok::<(), sunlit::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Node {
    /// Becomes a `Name` component, unless it is empty.
    pub name: String,
    /// The index of an earlier node, or none at the top.
    pub parent: Option<usize>,
    /// Relative to the parent.
    pub transform: Transform,
    /// What is drawn here.
    pub mesh: Option<Handle<Mesh>>,
    /// One for each geometry of the mesh.
    pub materials: Vec<Handle<Material>>,
    /// What replaces `materials` under each of the model's variants. Empty if no variant changes this node.
    pub variant_materials: VariantMaterials,
    /// The nodes that are the joints of the mesh's [`Skin`](crate::Skin). Empty if it has none.
    pub joints: Arc<[usize]>,
    /// That skin's [`inverse_binds`](crate::Skin::inverse_binds).
    pub inverse_binds: Arc<[Affine3A]>,
    /// That skin's index in the file.
    pub skin_id: Option<usize>,
    /// Become [`MorphWeights`](crate::MorphWeights), unless there are none.
    pub morph_weights: Vec<f32>,
    /// Whether it and its descendants are drawn.
    pub visibility: Visibility,
    /// A camera placed here.
    pub camera: Option<Camera>,
    /// That camera's index and name in the file.
    pub camera_id: Option<(usize, String)>,
    /// A light placed here.
    pub light: Option<Light>,
    /// The fog that its custom properties describe.
    pub fog: Option<FogVolume>,
    /// Its custom properties. They become a component, unless there are none.
    pub extras: Extras,
    /// Its mesh's. They become [`MeshExtras`](crate::MeshExtras), unless there are none.
    pub mesh_extras: Extras,
}

impl Model {
    /// A copy with the materials of the named variant.
    pub fn with_variant(&self, name: &str) -> Result<Self, AssetError> {
        let variant = self.variants.iter().position(|variant| variant == name).ok_or_else(|| {
            AssetError::Invalid(format!("there is no material variant {name:?}; the model has {:?}", self.variants))
        })?;
        let mut model = self.clone();
        for node in &mut model.nodes {
            if let Some(materials) = node.variant_materials.get(variant) {
                node.materials = materials.clone();
            }
        }
        Ok(model)
    }

    /// Every material of its nodes and variants, each once, in the order of first use.
    pub fn materials(&self) -> Vec<Handle<Material>> {
        let mut materials = Vec::new();
        let mut seen_materials = HashSet::new();
        let mut seen_variants = HashSet::new();
        for node in &self.nodes {
            let variants = seen_variants.insert(node.variant_materials.id()).then_some(&node.variant_materials);
            for material in node.materials.iter().chain(variants.into_iter().flat_map(VariantMaterials::materials)) {
                if seen_materials.insert(AssetId::of(material)) {
                    materials.push(material.clone());
                }
            }
        }
        materials
    }

    /// Replaces each material wherever the model refers to it: in nodes, variants and clips.
    pub fn replace_materials(&mut self, replace: impl Fn(&Handle<Material>) -> Handle<Material>) {
        // Nodes that share their variants go on sharing them. The old table is kept, so that its id is not reused.
        let mut replaced: HashMap<usize, (VariantMaterials, VariantMaterials)> = HashMap::new();
        for node in &mut self.nodes {
            node.materials = node.materials.iter().map(&replace).collect();
            let old = &node.variant_materials;
            let (_, new) = replaced.entry(old.id()).or_insert_with(|| (old.clone(), old.map(&replace)));
            node.variant_materials = new.clone();
        }
        for clip in &mut self.animations {
            clip.replace_materials(&replace);
        }
    }

    /// Each node's transform relative to the model's root.
    pub fn model_from_nodes(&self) -> Vec<Affine3A> {
        let mut placed: Vec<Affine3A> = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            let parent = node.parent.and_then(|index| placed.get(index).copied()).unwrap_or_default();
            placed.push(parent * node.transform.compute_affine());
        }
        placed
    }

    /// The indices of the nodes that are neither hidden nor under a hidden one.
    pub fn visible_nodes(&self) -> Vec<usize> {
        let mut is_visible: Vec<bool> = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            let has_visible_parent = node.parent.and_then(|index| is_visible.get(index).copied()).unwrap_or(true);
            is_visible.push(has_visible_parent && node.visibility != Visibility::Hidden);
        }
        (0..self.nodes.len()).filter(|&index| is_visible[index]).collect()
    }

    /// The box around every visible mesh, morphed and skinned in the nodes' pose, relative to the model's root.
    pub fn bounds(&self) -> Bounds {
        let placed = self.model_from_nodes();
        let bounds = |index: usize| self.nodes[index].bounds(placed[index], &placed);
        self.visible_nodes().into_iter().map(bounds).fold(Bounds::EMPTY, Bounds::union)
    }
}

impl Node {
    fn bounds(&self, model_from_node: Affine3A, model_from_nodes: &[Affine3A]) -> Bounds {
        let Some(mesh) = self.mesh.as_ref().map(Handle::get) else { return Bounds::EMPTY };
        if self.joints.is_empty() && self.morph_weights.iter().all(|&weight| weight == 0.0) {
            return mesh.bounds().transformed(model_from_node);
        }
        let joint_matrix = |(joint, &node): (usize, &usize)| {
            let inverse_bind = self.inverse_binds.get(joint).copied().unwrap_or_default();
            model_from_nodes.get(node).copied().unwrap_or_default() * inverse_bind
        };
        let joint_matrices: Vec<Affine3A> = self.joints.iter().enumerate().map(joint_matrix).collect();
        let deformed = mesh.geometries.iter().map(|geometry| {
            let positions = geometry.deformed_positions(&self.morph_weights, &joint_matrices);
            Bounds::around(geometry.triangles().as_flattened().iter().map(|&vertex| positions[vertex as usize]))
        });
        let bounds = deformed.fold(Bounds::EMPTY, Bounds::union);
        if self.joints.is_empty() { bounds.transformed(model_from_node) } else { bounds }
    }
}
