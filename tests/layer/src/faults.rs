//! Counts objects, fails the creation of one, and loses the device.

use std::ffi::{CStr, c_void};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicI64};

use ash::vk;

use crate::chain::{device_of, next_of_device, typed};
use crate::intercept;

/// What a test sets and reads, for every device of its process. The library exports it as `SUNLIT_FAULTS`.
#[repr(C)]
pub struct Faults {
    /// Counts down with each allocation or submission. The call that finds it at 0 fails.
    pub until_failure: AtomicI64,
    /// The objects that have been created and not destroyed.
    pub objects: AtomicI64,
    /// While it is set, submitting and waiting report a lost device.
    pub is_lost: AtomicBool,
    /// While it is set, waiting times out.
    pub is_hung: AtomicBool,
}

#[unsafe(no_mangle)]
static SUNLIT_FAULTS: Faults = Faults {
    until_failure: AtomicI64::new(-1),
    objects: AtomicI64::new(0),
    is_lost: AtomicBool::new(false),
    is_hung: AtomicBool::new(false),
};

type Pointer = *const c_void;

pub fn fails() -> bool {
    SUNLIT_FAULTS.until_failure.fetch_sub(1, SeqCst) == 0
}

/// A function that makes one object, whose handle its last argument receives.
macro_rules! creator {
    ($name:literal $(, $argument:ident: $kind:ty)*) => {{
        unsafe extern "system" fn create(device: vk::Device, $($argument: $kind,)* info: Pointer, host: Pointer, made: *mut u64) -> vk::Result {
            if fails() {
                *made = 0;
                return vk::Result::ERROR_OUT_OF_DEVICE_MEMORY;
            }
            type Next = unsafe extern "system" fn(vk::Device, $($kind,)* Pointer, Pointer, *mut u64) -> vk::Result;
            let result = typed::<Next>(next_of_device(device, $name))(device, $($argument,)* info, host, made);
            SUNLIT_FAULTS.objects.fetch_add((result == vk::Result::SUCCESS).into(), SeqCst);
            result
        }
        create
    }};
}

macro_rules! destroyer {
    ($name:literal) => {{
        unsafe extern "system" fn destroy(device: vk::Device, object: u64, host: Pointer) {
            SUNLIT_FAULTS.objects.fetch_sub((object != 0).into(), SeqCst);
            typed::<unsafe extern "system" fn(vk::Device, u64, Pointer)>(next_of_device(device, $name))(
                device, object, host,
            );
        }
        destroy
    }};
}

macro_rules! objects {
    ($name:expr, { $($create:literal $destroy:literal,)* }) => {
        intercept!($name, { $($create => creator!($create), $destroy => destroyer!($destroy),)* })
    };
}

pub unsafe fn function(name: &CStr) -> vk::PFN_vkVoidFunction {
    objects!(name, {
        c"vkAllocateMemory" c"vkFreeMemory",
        c"vkCreateAccelerationStructureKHR" c"vkDestroyAccelerationStructureKHR",
        c"vkCreateBuffer" c"vkDestroyBuffer",
        c"vkCreateCommandPool" c"vkDestroyCommandPool",
        c"vkCreateDescriptorPool" c"vkDestroyDescriptorPool",
        c"vkCreateDescriptorSetLayout" c"vkDestroyDescriptorSetLayout",
        c"vkCreateImage" c"vkDestroyImage",
        c"vkCreateImageView" c"vkDestroyImageView",
        c"vkCreatePipelineCache" c"vkDestroyPipelineCache",
        c"vkCreatePipelineLayout" c"vkDestroyPipelineLayout",
        c"vkCreateQueryPool" c"vkDestroyQueryPool",
        c"vkCreateSampler" c"vkDestroySampler",
        c"vkCreateSemaphore" c"vkDestroySemaphore",
        c"vkCreateShaderModule" c"vkDestroyShaderModule",
    });
    // Sunlit creates its pipelines one at a time.
    intercept!(name, {
        c"vkCreateComputePipelines" => creator!(c"vkCreateComputePipelines", cache: u64, count: u32),
        c"vkCreateGraphicsPipelines" => creator!(c"vkCreateGraphicsPipelines", cache: u64, count: u32),
        c"vkCreateRayTracingPipelinesKHR" => creator!(c"vkCreateRayTracingPipelinesKHR", deferred: u64, cache: u64, count: u32),
        c"vkDestroyPipeline" => destroyer!(c"vkDestroyPipeline"),
        c"vkQueueSubmit2" => submit,
        c"vkWaitSemaphores" => wait,
        c"vkGetSemaphoreCounterValue" => read_counter,
    });
    None
}

/// A device that is really lost has stopped working, so this waits for idle before it reports the loss.
unsafe fn is_lost(device: vk::Device) -> bool {
    let is_lost = SUNLIT_FAULTS.is_lost.load(SeqCst);
    if is_lost {
        let _ = typed::<vk::PFN_vkDeviceWaitIdle>(next_of_device(device, c"vkDeviceWaitIdle"))(device);
    }
    is_lost
}

unsafe extern "system" fn submit(
    queue: vk::Queue,
    count: u32,
    batches: *const vk::SubmitInfo2<'_>,
    fence: vk::Fence,
) -> vk::Result {
    match () {
        () if is_lost(device_of(queue)) => vk::Result::ERROR_DEVICE_LOST,
        () if fails() => vk::Result::ERROR_OUT_OF_DEVICE_MEMORY,
        () => typed::<vk::PFN_vkQueueSubmit2>(next_of_device(queue, c"vkQueueSubmit2"))(queue, count, batches, fence),
    }
}

unsafe extern "system" fn wait(device: vk::Device, info: *const vk::SemaphoreWaitInfo<'_>, limit: u64) -> vk::Result {
    let next: vk::PFN_vkWaitSemaphores = typed(next_of_device(device, c"vkWaitSemaphores"));
    match () {
        () if is_lost(device) => vk::Result::ERROR_DEVICE_LOST,
        () if SUNLIT_FAULTS.is_hung.load(SeqCst) => vk::Result::TIMEOUT,
        () => next(device, info, limit),
    }
}

unsafe extern "system" fn read_counter(device: vk::Device, semaphore: vk::Semaphore, value: *mut u64) -> vk::Result {
    let next: vk::PFN_vkGetSemaphoreCounterValue = typed(next_of_device(device, c"vkGetSemaphoreCounterValue"));
    if is_lost(device) { vk::Result::ERROR_DEVICE_LOST } else { next(device, semaphore, value) }
}
