//! The loader's layer interface: how a call gets to the next layer down.

use std::collections::BTreeMap;
use std::ffi::CStr;
use std::sync::Mutex;

use ash::vk::{self, Handle};

const LAYER_LINK_INFO: u32 = 0;

/// `VkLayerInstanceCreateInfo` and `VkLayerDeviceCreateInfo`.
#[repr(C)]
struct LoaderInfo {
    base: vk::BaseOutStructure<'static>,
    function: u32,
    link: *const Link,
}

/// `VkLayerInstanceLink` and `VkLayerDeviceLink`. Only the second has a device function.
#[repr(C)]
struct Link {
    next: *const Link,
    instance_function: vk::PFN_vkGetInstanceProcAddr,
    device_function: Option<vk::PFN_vkGetDeviceProcAddr>,
}

// By dispatch table, which an instance shares with its physical devices, and a device with its queues.
static INSTANCES: Mutex<BTreeMap<usize, (vk::Instance, vk::PFN_vkGetInstanceProcAddr)>> = Mutex::new(BTreeMap::new());
static DEVICES: Mutex<BTreeMap<usize, (vk::Device, vk::PFN_vkGetDeviceProcAddr)>> = Mutex::new(BTreeMap::new());

unsafe fn table(object: impl Handle) -> usize {
    (object.as_raw() as *const usize).as_ref().copied().unwrap_or(0)
}

pub unsafe fn next_of_instance(object: impl Handle, name: &CStr) -> vk::PFN_vkVoidFunction {
    let (instance, find) = *INSTANCES.lock().ok()?.get(&table(object))?;
    find(instance, name.as_ptr())
}

pub unsafe fn next_of_device(object: impl Handle, name: &CStr) -> vk::PFN_vkVoidFunction {
    let (device, find) = *DEVICES.lock().ok()?.get(&table(object))?;
    find(device, name.as_ptr())
}

pub unsafe fn device_of(queue: vk::Queue) -> vk::Device {
    DEVICES.lock().expect("no call panics")[&table(queue)].0
}

/// Gives a function its type.
pub unsafe fn typed<F: Copy>(function: vk::PFN_vkVoidFunction) -> F {
    std::mem::transmute_copy(&function.expect("the next layer has what this one offered"))
}

/// Takes this layer's link out of a chain of structures.
unsafe fn take_link<'a>(mut chain: *mut LoaderInfo, kind: vk::StructureType) -> &'a Link {
    while (*chain).base.s_type != kind || (*chain).function != LAYER_LINK_INFO {
        chain = (*chain).base.p_next.cast();
    }
    let link = &*(*chain).link;
    (*chain).link = link.next;
    link
}

pub unsafe extern "system" fn create_instance(
    info: *const vk::InstanceCreateInfo<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    instance: *mut vk::Instance,
) -> vk::Result {
    let find =
        take_link((*info).p_next.cast_mut().cast(), vk::StructureType::LOADER_INSTANCE_CREATE_INFO).instance_function;
    let create: vk::PFN_vkCreateInstance = typed(find(vk::Instance::null(), c"vkCreateInstance".as_ptr()));
    let result = create(info, allocator, instance);
    if result == vk::Result::SUCCESS {
        INSTANCES.lock().expect("no call panics").insert(table(*instance), (*instance, find));
    }
    result
}

pub unsafe extern "system" fn create_device(
    physical: vk::PhysicalDevice,
    info: *const vk::DeviceCreateInfo<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    device: *mut vk::Device,
) -> vk::Result {
    if crate::faults::fails() {
        return vk::Result::ERROR_OUT_OF_DEVICE_MEMORY;
    }
    let link = take_link((*info).p_next.cast_mut().cast(), vk::StructureType::LOADER_DEVICE_CREATE_INFO);
    let find = link.device_function.expect("a device's link has its function");
    let result = typed::<vk::PFN_vkCreateDevice>(next_of_instance(physical, c"vkCreateDevice"))(
        physical, info, allocator, device,
    );
    if result == vk::Result::SUCCESS {
        DEVICES.lock().expect("no call panics").insert(table(*device), (*device, find));
    }
    result
}
