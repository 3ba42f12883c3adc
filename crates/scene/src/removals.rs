//! Removed components, reported by hooks so that none is missed however many frames go undrawn.

use bevy_ecs::entity::Entity;
use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::resource::Resource;
use bevy_ecs::world::DeferredWorld;
use crossbeam::channel::{Receiver, Sender, unbounded};

/// The renderers that follow a world.
#[derive(Resource, Default)]
pub struct RemovalListeners(Vec<Sender<Entity>>);

impl RemovalListeners {
    /// From now on, the receiver gets every entity that loses a component which affects the picture.
    pub fn listen(&mut self) -> Receiver<Entity> {
        let (sender, receiver) = unbounded();
        self.0.push(sender);
        receiver
    }

    /// Tells every listener to look at `entity` again.
    pub fn report(&mut self, entity: Entity) {
        self.0.retain(|listener| listener.send(entity).is_ok());
    }
}

pub(crate) fn report_removal(mut world: DeferredWorld<'_>, context: HookContext) {
    if let Some(mut listeners) = world.get_resource_mut::<RemovalListeners>() {
        listeners.report(context.entity);
    }
}
