use std::collections::BTreeMap;

use bevy_ecs::entity::{Entity, EntityHashMap};
use glam::Affine3A;

/// The components of one kind, with their entities' transforms, in the order in which they came.
pub(in crate::gpu_scene) struct Placed<T> {
    serials: EntityHashMap<u64>,
    items: BTreeMap<u64, Item<T>>,
    next_serial: u64,
    has_changed: bool,
}

pub(super) struct Item<T> {
    pub entity: Entity,
    pub component: T,
    pub transform: Affine3A,
    has_warned: bool,
}

impl<T> Default for Placed<T> {
    fn default() -> Self {
        Self { serials: EntityHashMap::default(), items: BTreeMap::new(), next_serial: 0, has_changed: false }
    }
}

impl<T: PartialEq> Placed<T> {
    pub(super) fn replace(&mut self, entity: Entity, component: Option<T>, transform: Affine3A) {
        let Some(component) = component else {
            self.has_changed |= self.serials.remove(&entity).and_then(|serial| self.items.remove(&serial)).is_some();
            return;
        };
        if let Some(item) = self.serials.get(&entity).and_then(|serial| self.items.get_mut(serial)) {
            self.has_changed |= item.component != component || item.transform != transform;
            (item.component, item.transform) = (component, transform);
            return;
        }
        self.serials.insert(entity, self.next_serial);
        self.items.insert(self.next_serial, Item { entity, component, transform, has_warned: false });
        self.next_serial += 1;
        self.has_changed = true;
    }

    pub(super) fn move_to(&mut self, entity: Entity, transform: Affine3A) {
        if let Some(item) = self.serials.get(&entity).and_then(|serial| self.items.get_mut(serial)) {
            self.has_changed |= std::mem::replace(&mut item.transform, transform) != transform;
        }
    }

    pub(super) fn has_had_any(&self) -> bool {
        self.next_serial > 0
    }

    /// Whether anything has changed since the last call.
    pub(super) fn take_change(&mut self) -> bool {
        std::mem::take(&mut self.has_changed)
    }

    pub(super) fn items(&self) -> impl Iterator<Item = &Item<T>> {
        self.items.values()
    }

    /// What `encode` makes of each. One that it refuses is left out, with one warning that calls it `name`.
    pub(super) fn encode<R>(&mut self, name: &str, mut encode: impl FnMut(&Item<T>) -> Result<R, Fault>) -> Vec<R> {
        let mut encoded = Vec::with_capacity(self.items.len());
        for item in self.items.values_mut() {
            match encode(item) {
                Ok(value) => encoded.push(value),
                Err(fault) if !std::mem::replace(&mut item.has_warned, true) => {
                    tracing::warn!("the {name} of entity {} is left out while {fault}", item.entity);
                }
                Err(_) => {}
            }
        }
        encoded
    }
}

/// Why a component cannot be drawn. It completes "left out while".
pub(super) type Fault = String;

/// Checks that every one of a field's `values` is from `min` to `max`.
pub(super) fn check_range(field: &str, values: impl IntoIterator<Item = f32>, min: f32, max: f32) -> Result<(), Fault> {
    match values.into_iter().find(|value| !(min..=max).contains(value)) {
        Some(value) => Err(format!("its `{field}` has {value}, and not a number from {min} to {max}")),
        None => Ok(()),
    }
}
