//! The game's own Vulkan device. Sunlit fills its colour and depth images, and it draws a depth-tested triangle on top.

mod frame;
mod triangle;
#[path = "../shared/yard.rs"]
mod yard;

use sunlit::ash::{self, vk};
use sunlit::prelude::*;
use sunlit::{DeviceNeeds, PixelFormat, Target};

const SIZE: [u32; 2] = [320, 180];
const FRAMES: u32 = 8;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

fn main() -> Outcome {
    // SAFETY: the device is created as `needs` says, only this thread uses its queue, and `play` drops all of Sunlit.
    unsafe {
        let entry = ash::Entry::load()?;
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        let instance =
            entry.create_instance(&vk::InstanceCreateInfo::default().application_info(&application), None)?;
        let usable = |physical: vk::PhysicalDevice| Some((physical, DeviceNeeds::of(&instance, physical).ok()?));
        let (physical, needs) =
            instance.enumerate_physical_devices()?.into_iter().find_map(usable).ok_or("no device is suitable")?;

        let queues =
            [vk::DeviceQueueCreateInfo::default().queue_family_index(needs.queue_family()).queue_priorities(&[1.0])];
        let device =
            needs.with_create_info(|info| instance.create_device(physical, &info.queue_create_infos(&queues), None))?;
        let queue = device.get_device_queue(needs.queue_family(), 0);

        let memory = instance.get_physical_device_memory_properties(physical);
        let frame = frame::Frame::new(&device, &memory, needs.queue_family())?;
        play(
            Gpu::from_vulkan(&GpuOptions::default(), &entry, &instance, &device, queue, &needs)?,
            &device,
            queue,
            frame,
        )?;
        device.destroy_device(None);
        instance.destroy_instance(None);
    }
    Ok(())
}

fn play(gpu: Gpu, device: &ash::Device, queue: vk::Queue, frame: frame::Frame<'_>) -> Outcome {
    let mut renderer = Renderer::new(&gpu)?;
    let mut world = World::new();
    let mut view = View::new(SIZE);
    view.settings.mode = Mode::Realtime;
    view.settings.bounces = 3;
    yard::spawn(&mut world)?;
    let triangle = triangle::Triangle::new(device)?;
    let targets = [
        Target::new(frame.color.image, PixelFormat::Rgba8, vk::ImageLayout::ATTACHMENT_OPTIMAL),
        Target::new(frame.depth.image, PixelFormat::Depth32, vk::ImageLayout::ATTACHMENT_OPTIMAL),
    ];

    renderer.set_streams(true);
    let mut pixels = Vec::new();
    let mut whole_frames = 0;
    while whole_frames < FRAMES {
        sunlit::advance_animations(&mut world, 1.0 / 60.0);
        let commands = frame.begin()?;
        // SAFETY: the images suit their targets, and `finish` submits the commands and waits for them.
        unsafe {
            renderer.record(&mut world, &mut view, commands, &targets)?;
            triangle.draw(commands, &frame, view.clip_from_world().expect("the view has been drawn"));
            pixels = frame.finish(queue)?;
        }
        whole_frames += u32::from(!renderer.scene_stats().is_streaming);
    }
    image::save_buffer("own_device.png", &pixels, SIZE[0], SIZE[1], image::ColorType::Rgba8)?;
    println!("own_device.png");
    Ok(())
}
