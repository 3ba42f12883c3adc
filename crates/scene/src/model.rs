use bevy_ecs::entity::Entity;
use bevy_ecs::hierarchy::ChildOf;
use bevy_ecs::name::Name;
use bevy_ecs::world::World;
use bevy_transform::components::Transform;
use glam::Affine3A;

use crate::{AssetError, Bounds, Camera, Handle, Light, Material, Materials, Mesh, MeshInstance};

/// A loaded scene, ready to be spawned any number of times. Copies share meshes, materials and textures.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Model {
    /// Parents come before their children.
    pub nodes: Vec<Node>,
    /// The names of the file's material variants.
    pub variants: Vec<String>,
    /// The extensions that the file says it uses.
    pub extensions: Vec<String>,
    /// Everything that was skipped or repaired on the way in, and why.
    pub warnings: Vec<String>,
}

/// One future entity of a [`Model`].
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
    pub variant_materials: Vec<Vec<Handle<Material>>>,
    /// A camera placed here.
    pub camera: Option<Camera>,
    /// That camera's index and name in the file.
    pub camera_id: Option<(usize, String)>,
    /// A light placed here.
    pub light: Option<Light>,
}

impl Model {
    /// Spawns an entity for each node under one new root, and returns the root. Move that to place the model.
    pub fn spawn(&self, world: &mut World) -> Entity {
        let root = world.spawn(Transform::IDENTITY).id();
        let mut entities: Vec<Entity> = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            let parent = node.parent.and_then(|index| entities.get(index).copied()).unwrap_or(root);
            let mut entity = world.spawn((node.transform, ChildOf(parent)));
            if !node.name.is_empty() {
                entity.insert(Name::new(node.name.clone()));
            }
            if let Some(mesh) = &node.mesh {
                entity.insert((MeshInstance(mesh.clone()), Materials(node.materials.clone())));
            }
            if let Some(camera) = node.camera {
                entity.insert(camera);
            }
            if let Some(light) = node.light {
                entity.insert(light);
            }
            entities.push(entity.id());
        }
        root
    }

    /// A copy that wears the materials of the named variant.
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

    /// Where each node stands relative to the model's root.
    pub fn model_from_nodes(&self) -> Vec<Affine3A> {
        let mut placed: Vec<Affine3A> = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            let parent = node.parent.and_then(|index| placed.get(index).copied()).unwrap_or_default();
            placed.push(parent * node.transform.compute_affine());
        }
        placed
    }

    /// The box around every mesh, relative to the model's root.
    pub fn bounds(&self) -> Bounds {
        let placed = self.nodes.iter().zip(self.model_from_nodes());
        placed
            .filter_map(|(node, transform)| Some(node.mesh.as_ref()?.get().bounds().transformed(transform)))
            .fold(Bounds::EMPTY, Bounds::union)
    }
}
