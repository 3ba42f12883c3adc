use glam::Vec3;

use super::Address;

shared_structs! {
    Drawable {
        center: Vec3,
        draw: u32,
        reach: Vec3,
        padding: u32,
    }
    DrawCommand {
        vertex_count: u32,
        instance_count: u32,
        first_vertex: u32,
        first_instance: u32,
    }
    CullJob {
        drawables: Address,
        commands: Address,
        drawn: Address,
        instance_count: u32,
        row_length: u32,
    }
}
