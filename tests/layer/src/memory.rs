//! Makes every heap small, with `256-mb`. An allocation past its end fails, unless `overcommits` is asked for too.

use std::collections::BTreeMap;
use std::ffi::CStr;
use std::sync::{Mutex, MutexGuard};

use ash::vk;

use crate::chain::{next_of_instance, typed};
use crate::weakening::is_asked;
use crate::{faults, intercept};

const HEAP_BYTES: u64 = 256 << 20;

/// The size of each live allocation, in whichever heap.
fn allocations() -> MutexGuard<'static, BTreeMap<vk::DeviceMemory, u64>> {
    static ALLOCATIONS: Mutex<BTreeMap<vk::DeviceMemory, u64>> = Mutex::new(BTreeMap::new());
    ALLOCATIONS.lock().expect("no call panics")
}

pub unsafe fn function(name: &CStr) -> vk::PFN_vkVoidFunction {
    if is_asked("256-mb") {
        intercept!(name, {
            c"vkGetPhysicalDeviceMemoryProperties" => properties,
            c"vkGetPhysicalDeviceMemoryProperties2" => chained_properties,
            c"vkAllocateMemory" => allocate,
            c"vkFreeMemory" => free,
        });
    }
    None
}

unsafe extern "system" fn properties(device: vk::PhysicalDevice, properties: *mut vk::PhysicalDeviceMemoryProperties) {
    let next: vk::PFN_vkGetPhysicalDeviceMemoryProperties =
        typed(next_of_instance(device, c"vkGetPhysicalDeviceMemoryProperties"));
    next(device, properties);
    shrink(&mut *properties);
}

unsafe extern "system" fn chained_properties(
    device: vk::PhysicalDevice,
    properties: *mut vk::PhysicalDeviceMemoryProperties2<'_>,
) {
    let next: vk::PFN_vkGetPhysicalDeviceMemoryProperties2 =
        typed(next_of_instance(device, c"vkGetPhysicalDeviceMemoryProperties2"));
    next(device, properties);
    shrink(&mut (*properties).memory_properties);
    // It is the only structure that extends these.
    if let Some(budget) = (*properties).p_next.cast::<vk::PhysicalDeviceMemoryBudgetPropertiesEXT<'_>>().as_mut() {
        budget.heap_budget.fill(HEAP_BYTES);
        budget.heap_usage.fill(allocations().values().sum());
    }
}

fn shrink(properties: &mut vk::PhysicalDeviceMemoryProperties) {
    for heap in &mut properties.memory_heaps {
        heap.size = heap.size.min(HEAP_BYTES);
    }
}

unsafe extern "system" fn allocate(
    device: vk::Device,
    info: *const vk::MemoryAllocateInfo<'_>,
    host: *const vk::AllocationCallbacks<'_>,
    memory: *mut vk::DeviceMemory,
) -> vk::Result {
    let mut allocations = allocations();
    if allocations.values().sum::<u64>() + (*info).allocation_size > HEAP_BYTES && !is_asked("overcommits") {
        return vk::Result::ERROR_OUT_OF_DEVICE_MEMORY;
    }
    let result = typed::<vk::PFN_vkAllocateMemory>(faults::function(c"vkAllocateMemory"))(device, info, host, memory);
    if result == vk::Result::SUCCESS {
        allocations.insert(*memory, (*info).allocation_size);
    }
    result
}

unsafe extern "system" fn free(device: vk::Device, memory: vk::DeviceMemory, host: *const vk::AllocationCallbacks<'_>) {
    allocations().remove(&memory);
    typed::<vk::PFN_vkFreeMemory>(faults::function(c"vkFreeMemory"))(device, memory, host);
}
