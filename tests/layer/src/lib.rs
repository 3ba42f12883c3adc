//! A Vulkan layer that weakens the device and injects faults. `docs/development.md` says how to use it.
//!
//! Every `unsafe` here rests on one thing: the loader calls each function as Vulkan and its layer interface specify.
#![allow(unsafe_op_in_unsafe_fn)]

mod chain;
mod faults;
mod memory;
mod weakening;

use std::ffi::{CStr, c_char};

use ash::vk;
pub use faults::Faults;

/// Returns the function that is listed under `name`, if there is one.
macro_rules! intercept {
    ($name:expr, { $($known:literal => $function:expr,)* }) => {
        $(if $name == $known {
            return Some(std::mem::transmute::<*const (), unsafe extern "system" fn()>($function as *const ()));
        })*
    };
}
use intercept;

#[unsafe(no_mangle)]
unsafe extern "system" fn sunlit_instance_function(
    instance: vk::Instance,
    name: *const c_char,
) -> vk::PFN_vkVoidFunction {
    let name = CStr::from_ptr(name);
    intercept!(name, {
        c"vkGetInstanceProcAddr" => sunlit_instance_function,
        c"vkGetDeviceProcAddr" => sunlit_device_function,
        c"vkCreateInstance" => chain::create_instance,
        c"vkCreateDevice" => chain::create_device,
    });
    let next = chain::next_of_instance(instance, name)?;
    weakening::function(name).or(memory::function(name)).or(Some(next))
}

#[unsafe(no_mangle)]
unsafe extern "system" fn sunlit_device_function(device: vk::Device, name: *const c_char) -> vk::PFN_vkVoidFunction {
    let name = CStr::from_ptr(name);
    intercept!(name, { c"vkGetDeviceProcAddr" => sunlit_device_function, });
    let next = chain::next_of_device(device, name)?;
    memory::function(name).or(faults::function(name)).or(Some(next))
}
