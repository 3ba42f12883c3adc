//! Creates a device with what wgpu and Sunlit each need.
//!
//! wgpu chains a structure for each extension, and Vulkan forbids those beside the 1.2 and 1.3 structures in which Sunlit
//! states its needs. So each need is set in the structure of the extension that it came from.

use std::any::Any;
use std::ffi::{CStr, c_char};
use std::ptr;

use sunlit::DeviceNeeds;
use sunlit::ash::{self, khr, vk};

/// A `pNext` chain, with the structures that have been added to it.
struct Chain {
    first: *mut vk::BaseOutStructure<'static>,
    added: Vec<Box<dyn Any>>,
}

impl Chain {
    /// The structure of this type, which is added if need be.
    fn entry<T: vk::TaggedStructure + Default + 'static>(&mut self) -> &mut T {
        // SAFETY: each link is a live, writable structure whose type its `s_type` names, and which starts with a header.
        unsafe {
            let mut link = self.first;
            while !link.is_null() && (*link).s_type != T::STRUCTURE_TYPE {
                link = (*link).p_next;
            }
            if link.is_null() {
                self.added.push(Box::<T>::default());
                link = ptr::from_mut(&mut **self.added.last_mut().expect("it was just added")).cast();
                (*link).p_next = std::mem::replace(&mut self.first, link);
            }
            &mut *link.cast()
        }
    }
}

/// Lists, for each field of `DeviceNeeds`, the structures and their fields.
macro_rules! promoted {
    ($($source:ident { $($structure:ident: $($field:ident)+;)+ })+) => {
        fn add_promoted(chain: &mut Chain, needs: &DeviceNeeds) {
            $($($(chain.entry::<vk::$structure<'static>>().$field |= needs.$source.$field;)+)+)+
        }

        #[cfg(test)]
        const PROMOTED: &[&str] = &[$($($(stringify!($field),)+)+)+];
    };
}

promoted! {
    features_1_2 {
        PhysicalDeviceDescriptorIndexingFeatures:
            shader_sampled_image_array_non_uniform_indexing
            runtime_descriptor_array
            descriptor_binding_partially_bound
            descriptor_binding_sampled_image_update_after_bind
            descriptor_binding_storage_image_update_after_bind
            descriptor_binding_update_unused_while_pending;
        PhysicalDeviceScalarBlockLayoutFeatures: scalar_block_layout;
        PhysicalDeviceBufferDeviceAddressFeatures: buffer_device_address;
        PhysicalDeviceTimelineSemaphoreFeatures: timeline_semaphore;
    }
    features_1_3 {
        PhysicalDeviceSynchronization2Features: synchronization2;
        PhysicalDeviceDynamicRenderingFeatures: dynamic_rendering;
        PhysicalDeviceMaintenance4Features: maintenance4;
        PhysicalDeviceShaderDemoteToHelperInvocationFeatures: shader_demote_to_helper_invocation;
    }
}

fn union(first: vk::PhysicalDeviceFeatures, second: vk::PhysicalDeviceFeatures) -> vk::PhysicalDeviceFeatures {
    type Flags = [vk::Bool32; size_of::<vk::PhysicalDeviceFeatures>() / size_of::<vk::Bool32>()];
    // SAFETY: the structure is `repr(C)`, and all its fields are `Bool32`s.
    unsafe {
        let [first, second] = [first, second].map(|features| std::mem::transmute::<_, Flags>(features));
        std::mem::transmute::<Flags, _>(std::array::from_fn(|index| first[index] | second[index]))
    }
}

/// Returns the device, which has one queue, and its extensions.
pub fn create_device(
    adapter: &wgpu::hal::vulkan::Adapter,
    features: wgpu::Features,
    needs: &DeviceNeeds,
) -> Result<(ash::Device, Vec<&'static CStr>), vk::Result> {
    let mut extensions = adapter.required_device_extensions(features);
    let mut of_wgpu = adapter.physical_device_features(&extensions, features);
    let core = union(of_wgpu.get_core(), needs.features);
    let first = of_wgpu.add_to_device_create(vk::DeviceCreateInfo::default()).p_next.cast_mut().cast();
    let mut chain = Chain { first, added: Vec::new() };

    add_promoted(&mut chain, needs);
    if needs.extensions.contains(&khr::acceleration_structure::NAME) {
        chain.entry::<vk::PhysicalDeviceAccelerationStructureFeaturesKHR<'static>>().acceleration_structure = vk::TRUE;
    }
    if needs.extensions.contains(&khr::ray_tracing_pipeline::NAME) {
        chain.entry::<vk::PhysicalDeviceRayTracingPipelineFeaturesKHR<'static>>().ray_tracing_pipeline = vk::TRUE;
    }
    if needs.extensions.contains(&khr::ray_query::NAME) {
        chain.entry::<vk::PhysicalDeviceRayQueryFeaturesKHR<'static>>().ray_query = vk::TRUE;
    }
    extensions.extend(&needs.extensions);
    extensions.sort();
    extensions.dedup();

    let names: Vec<*const c_char> = extensions.iter().map(|name| name.as_ptr()).collect();
    let queues =
        [vk::DeviceQueueCreateInfo::default().queue_family_index(needs.queue_family()).queue_priorities(&[1.0])];
    let info = vk::DeviceCreateInfo { p_next: chain.first.cast(), ..Default::default() }
        .queue_create_infos(&queues)
        .enabled_extension_names(&names)
        .enabled_features(&core);
    // SAFETY: wgpu and Sunlit have each checked that the adapter offers what they ask for.
    let device =
        unsafe { adapter.shared_instance().raw_instance().create_device(adapter.raw_physical_device(), &info, None) }?;
    Ok((device, extensions))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_feature_that_sunlit_needs_is_carried_over() {
        let core = format!("{:?}", vk::PhysicalDeviceFeatures::default()).replace('_', "");
        for name in sunlit::Gpu::requirements().iter().map(|name| name.to_lowercase()) {
            let is_promoted = PROMOTED.iter().any(|field| field.replace('_', "") == name);
            assert!(is_promoted || core.contains(&format!(" {name}:")), "{name}");
        }
    }
}
