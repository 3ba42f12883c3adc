use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use sunlit::prelude::*;
use sunlit::{
    AnimationPlayer, Asset, Bounds, ClipId, LoadState, Loader, Model, ModelInstance, ModelNodes, MorphWeights,
};

use super::subject::subject_bounds;
use crate::args::Options;
use crate::clay;

const FRAMED_MOMENTS: u8 = 24;

/// The glTF file on a stage.
pub struct OpenFile {
    pub loader: Loader,
    pub model: Asset<Model>,
    pub root: Entity,
}

impl OpenFile {
    pub(super) fn new(path: &Path, options: &Options, world: &mut World) -> Result<Self> {
        let mut loader = Loader::new();
        let model = loader.load_gltf_with(path, &options.loading.gltf_options());
        loader.wait(world);
        if let LoadState::Failed(error) = model.state() {
            return Err(error.into());
        }
        let mut instance = ModelInstance::new(&model);
        if let Some((variant, model)) = options.variant.as_ref().zip(model.get()) {
            model.get().with_variant(variant)?;
            instance = instance.with_variant(variant);
        }
        let root = world.spawn(instance).id();
        loader.update(world);
        Ok(Self { loader, model, root })
    }

    pub(super) fn choose_animation(&self, world: &mut World, wanted: &str) -> Result<()> {
        let player = world.get_mut::<AnimationPlayer>(self.root);
        let mut player = player.with_context(|| format!("there is no animation {wanted:?}; the scene has none"))?;
        // As with cameras, a number is an index if it can be.
        let index = wanted.parse().ok().filter(|&index: &usize| index < player.clips().len());
        player.play(index.map_or(ClipId::Name(wanted), ClipId::Index))?;
        player.looping = false;
        Ok(())
    }

    /// Of the chosen animation.
    pub(super) fn duration(&self, world: &World) -> Option<f32> {
        let player = world.get::<AnimationPlayer>(self.root)?;
        Some(player.clips()[player.current()?].duration())
    }

    pub(super) fn hold_pose(&self, world: &mut World, seconds: f32) {
        if let Some(mut player) = world.get_mut::<AnimationPlayer>(self.root) {
            player.seek(seconds);
            sunlit::advance_animations(world, 0.0);
        }
    }

    /// Around the model all through the chosen animation, so that framing does not depend on the moment.
    pub(super) fn bounds_in_motion(&self, world: &mut World, options: &Options) -> Result<Bounds> {
        let duration = self.duration(world);
        (0..=duration.map_or(0, |_| FRAMED_MOMENTS)).try_fold(Bounds::EMPTY, |bounds, moment| {
            self.hold_pose(world, duration.unwrap_or(0.0) * f32::from(moment) / f32::from(FRAMED_MOMENTS));
            Ok(bounds.union(subject_bounds(self.as_posed(world, options)?)))
        })
    }

    /// The model as the animation has left its entities, so that cameras, lights and framing follow it.
    pub(super) fn as_posed(&self, world: &World, options: &Options) -> Result<Model> {
        let (model, nodes) = self.model.get().zip(world.get::<ModelNodes>(self.root)).context("nothing was loaded")?;
        let mut model = match &options.variant {
            Some(variant) => model.get().with_variant(variant)?,
            None => Model::clone(&model.get()),
        };
        for (node, &entity) in model.nodes.iter_mut().zip(nodes.entities()) {
            node.transform = world.get(entity).copied().unwrap_or(node.transform);
            node.morph_weights = world.get::<MorphWeights>(entity).cloned().unwrap_or_default().0;
            node.visibility = world.get(entity).copied().unwrap_or_default();
            node.camera = world.get(entity).copied();
            node.light = world.get(entity).copied();
            node.materials = world.get::<Materials>(entity).cloned().unwrap_or_default().0;
        }
        Ok(model)
    }

    /// Returns the saved version of the file that it has applied, if there is one.
    pub(super) fn reload(&mut self, world: &mut World, options: &Options) -> Result<Option<Arc<Model>>> {
        let version = self.model.version();
        self.loader.update(world);
        if self.model.version() == version {
            return Ok(None);
        }
        let (model, nodes) = self.model.get().zip(world.get::<ModelNodes>(self.root)).context("nothing was loaded")?;
        if let Some(albedo) = options.clay {
            // The entities hold stripped copies of the meshes, which a reload does not reach.
            for (entity, node) in nodes.entities().to_vec().into_iter().zip(&model.get().nodes) {
                if let Some(mesh) = &node.mesh {
                    world.entity_mut(entity).insert(MeshInstance(mesh.clone()));
                }
            }
            clay::apply(world, albedo)?;
        }
        // The save may have removed the variant.
        Ok(Some(self.as_posed(world, options).map_or_else(|_| model.get(), Arc::new)))
    }
}
