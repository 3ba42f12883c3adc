//! Hides extensions and tightens limits, as the comma-separated list in `SUNLIT_TEST_DEVICE` asks.

use std::ffi::{CStr, c_char};
use std::sync::atomic::{AtomicBool, Ordering};

use ash::{khr, vk};

use crate::chain::{next_of_instance, typed};
use crate::intercept;

pub fn is_asked(word: &str) -> bool {
    std::env::var("SUNLIT_TEST_DEVICE").is_ok_and(|words| words.split(',').any(|asked| asked == word))
}

pub unsafe fn function(name: &CStr) -> vk::PFN_vkVoidFunction {
    intercept!(name, {
        c"vkEnumerateDeviceExtensionProperties" => extensions,
        c"vkGetPhysicalDeviceProperties" => properties,
        c"vkGetPhysicalDeviceProperties2" => chained_properties,
        c"vkGetPhysicalDeviceSurfaceSupportKHR" => surface_support,
    });
    None
}

/// With `display-elsewhere`, the first device that is asked cannot present.
unsafe extern "system" fn surface_support(
    device: vk::PhysicalDevice,
    family: u32,
    surface: vk::SurfaceKHR,
    is_supported: *mut vk::Bool32,
) -> vk::Result {
    static HAS_REFUSED: AtomicBool = AtomicBool::new(false);
    let next: vk::PFN_vkGetPhysicalDeviceSurfaceSupportKHR =
        typed(next_of_instance(device, c"vkGetPhysicalDeviceSurfaceSupportKHR"));
    let result = next(device, family, surface, is_supported);
    if is_asked("display-elsewhere") && !HAS_REFUSED.swap(true, Ordering::SeqCst) {
        *is_supported = vk::FALSE;
    }
    result
}

unsafe extern "system" fn extensions(
    device: vk::PhysicalDevice,
    layer: *const c_char,
    count: *mut u32,
    list: *mut vk::ExtensionProperties,
) -> vk::Result {
    let next: vk::PFN_vkEnumerateDeviceExtensionProperties =
        typed(next_of_instance(device, c"vkEnumerateDeviceExtensionProperties"));
    let result = next(device, layer, count, list);
    // A count that is too high does no harm.
    if !list.is_null() {
        let hidden = [("no-pipelines", khr::ray_tracing_pipeline::NAME), ("no-queries", khr::ray_query::NAME)];
        let is_hidden = |name: &CStr| hidden.iter().any(|&(word, hidden)| name == hidden && is_asked(word));
        let mut kept = std::slice::from_raw_parts(list, *count as usize).to_vec();
        kept.retain(|extension| !extension.extension_name_as_c_str().is_ok_and(is_hidden));
        list.copy_from(kept.as_ptr(), kept.len());
        *count = kept.len() as u32;
    }
    result
}

unsafe extern "system" fn properties(device: vk::PhysicalDevice, properties: *mut vk::PhysicalDeviceProperties) {
    typed::<vk::PFN_vkGetPhysicalDeviceProperties>(next_of_instance(device, c"vkGetPhysicalDeviceProperties"))(
        device, properties,
    );
    weaken(&mut *properties);
}

unsafe extern "system" fn chained_properties(
    device: vk::PhysicalDevice,
    properties: *mut vk::PhysicalDeviceProperties2<'_>,
) {
    typed::<vk::PFN_vkGetPhysicalDeviceProperties2>(next_of_instance(device, c"vkGetPhysicalDeviceProperties2"))(
        device, properties,
    );
    weaken(&mut (*properties).properties);
    let mut link: *mut vk::BaseOutStructure<'_> = (*properties).p_next.cast();
    while !link.is_null() {
        match (*link).s_type {
            vk::StructureType::PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES if is_asked("few-textures") => {
                (*link.cast::<vk::PhysicalDeviceVulkan12Properties<'_>>())
                    .max_descriptor_set_update_after_bind_sampled_images = 4;
            }
            vk::StructureType::PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES if is_asked("small-buffers") => {
                (*link.cast::<vk::PhysicalDeviceVulkan13Properties<'_>>()).max_buffer_size = 2 << 20;
            }
            vk::StructureType::PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_PROPERTIES_KHR if is_asked("least-limits") => {
                let limits = &mut *link.cast::<vk::PhysicalDeviceAccelerationStructurePropertiesKHR<'_>>();
                limits.min_acceleration_structure_scratch_offset_alignment = 256;
            }
            vk::StructureType::PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_PROPERTIES_KHR if is_asked("least-limits") => {
                let limits = &mut *link.cast::<vk::PhysicalDeviceRayTracingPipelinePropertiesKHR<'_>>();
                (limits.shader_group_base_alignment, limits.shader_group_handle_alignment) = (64, 32);
                (limits.max_ray_recursion_depth, limits.max_ray_hit_attribute_size) = (1, 32);
            }
            vk::StructureType::PHYSICAL_DEVICE_DRIVER_PROPERTIES if is_asked("moltenvk") => {
                (*link.cast::<vk::PhysicalDeviceDriverProperties<'_>>()).driver_id = vk::DriverId::MOLTENVK;
            }
            _ => {}
        }
        link = (*link).p_next;
    }
}

/// Lowers the limits that a renderer can run into to the minimums of Vulkan 1.3.
fn weaken(properties: &mut vk::PhysicalDeviceProperties) {
    if is_asked("old-driver") {
        properties.api_version = vk::API_VERSION_1_2;
    }
    if is_asked("least-limits") {
        properties.limits = vk::PhysicalDeviceLimits {
            max_image_dimension2_d: 4096,
            max_framebuffer_width: 4096,
            max_framebuffer_height: 4096,
            max_viewport_dimensions: [4096; 2],
            max_push_constants_size: 128,
            max_uniform_buffer_range: 16_384,
            max_storage_buffer_range: 1 << 27,
            max_memory_allocation_count: 4096,
            max_sampler_allocation_count: 4000,
            buffer_image_granularity: 131_072,
            non_coherent_atom_size: 256,
            min_uniform_buffer_offset_alignment: 256,
            min_storage_buffer_offset_alignment: 256,
            max_bound_descriptor_sets: 4,
            max_color_attachments: 4,
            max_vertex_output_components: 64,
            max_fragment_input_components: 64,
            max_compute_shared_memory_size: 16_384,
            max_compute_work_group_count: [65_535; 3],
            max_compute_work_group_invocations: 128,
            max_compute_work_group_size: [128, 128, 64],
            max_draw_indirect_count: 65_535,
            ..properties.limits
        };
    }
}
