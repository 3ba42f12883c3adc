use std::collections::BTreeSet;

use bevy_ecs::entity::Entity;
use sunlit_shaders::layout::NONE;
use sunlit_vulkan_core::{Address, Recorder, Result, Table};

/// Which entity has which slot. The lowest free slot is taken first, so that the tables can shrink.
pub(super) struct Slots {
    /// By entity index.
    of_entities: Vec<u32>,
    /// The bits of each slot's entity, or 0.
    owners: Table<u64>,
    free: BTreeSet<u32>,
}

impl Default for Slots {
    fn default() -> Self {
        Self { of_entities: Vec::new(), owners: Table::new("entities"), free: BTreeSet::new() }
    }
}

impl Slots {
    /// The slot of an entity that is known to be alive. A despawned entity's index may have been reused.
    #[inline]
    pub fn of_living(&self, entity: Entity) -> Option<u32> {
        self.of_entities.get(entity.index_u32() as usize).copied().filter(|&slot| slot != NONE)
    }

    pub fn of(&self, entity: Entity) -> Option<u32> {
        self.of_living(entity).filter(|&slot| self.owner(slot) == Some(entity))
    }

    pub fn owner(&self, slot: u32) -> Option<Entity> {
        Entity::try_from_bits(self.owners.rows()[slot as usize])
    }

    pub fn take(&mut self, entity: Entity) -> u32 {
        let slot = self.free.pop_first().unwrap_or(self.count());
        let index = entity.index_u32() as usize;
        self.of_entities.resize(self.of_entities.len().max(index + 1), NONE);
        self.of_entities[index] = slot;
        self.owners.set(slot, entity.to_bits());
        slot
    }

    pub fn release(&mut self, entity: Entity, slot: u32) {
        self.of_entities[entity.index_u32() as usize] = NONE;
        self.owners.set(slot, 0);
        self.free.insert(slot);
    }

    /// Drops the free slots at the end.
    pub fn trim(&mut self) {
        let mut count = self.count();
        while count > 0 && self.free.remove(&(count - 1)) {
            count -= 1;
        }
        self.owners.truncate(count as usize);
    }

    /// The number of slots, free ones included.
    pub fn count(&self) -> u32 {
        self.owners.rows().len() as u32
    }

    pub fn flush(&mut self, recorder: &mut Recorder) -> Result<Address> {
        self.owners.flush(recorder)
    }
}
