//! How much of the GPU's memory is in use, and how much the system lets Sunlit have.

use std::sync::atomic::Ordering::Relaxed;

use ash::prelude::VkResult;
use ash::vk;

use crate::{Device, Result, VkContext};

/// The largest device-local heap, in bytes.
#[derive(Clone, Copy, Debug, Default)]
pub struct MemoryUse {
    /// What Sunlit has allocated.
    pub used: u64,
    /// The driver's budget for the process, less what others use of it. Without `VK_EXT_memory_budget`, 80% of the heap.
    pub budget: u64,
}

impl Device {
    /// The bytes in live allocations, in all heaps.
    pub fn allocated_bytes(&self) -> u64 {
        let budgets = self.0.allocator.get_heap_budgets().unwrap_or_default();
        budgets.iter().map(|heap| heap.statistics.allocationBytes).sum()
    }

    /// Asks the driver, which takes a system call.
    pub fn memory_use(&self) -> MemoryUse {
        let allocator = &self.0.allocator;
        // SAFETY: the index has no other use. Setting it makes the allocator read the budget again.
        unsafe { allocator.set_current_frame_index(0) };
        // SAFETY: the allocator is alive.
        let heaps = unsafe { allocator.get_memory_properties() }.memory_heaps_as_slice();
        let local = (heaps.iter().zip(allocator.get_heap_budgets().unwrap_or_default()))
            .max_by_key(|(heap, _)| (heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL), heap.size));
        local.map_or_else(MemoryUse::default, |(_, heap)| {
            let of_others = heap.usage.saturating_sub(heap.statistics.blockBytes);
            MemoryUse { used: heap.statistics.allocationBytes, budget: heap.budget.saturating_sub(of_others) }
        })
    }

    /// Whether, since the last call, an allocation has failed because the budget was spent.
    pub fn take_overrun(&self) -> bool {
        self.0.has_overrun.swap(false, Relaxed)
    }

    /// Passes on the result of allocating this many `bytes`.
    pub(crate) fn check_allocation<T>(&self, result: VkResult<T>, bytes: u64, action: &'static str) -> Result<T> {
        if result.is_err() {
            let MemoryUse { used, budget } = self.memory_use();
            // The gaps between allocations fill a heap long before their sizes add up to it.
            self.0.has_overrun.fetch_or(used + bytes > budget / 2, Relaxed);
        }
        result.or_fail_to(action)
    }
}
