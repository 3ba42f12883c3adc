use glam::Vec3;

use super::Address;

pub const QUESTION_COLUMNS: u32 = 64;

pub const ASKS_FOR_HIT: u32 = 0;
pub const ASKS_FOR_PICK: u32 = 1;
pub const ASKS_FOR_SIGHT: u32 = 2;

shared_structs! {
    Question {
        origin: Vec3,
        reach: f32,
        direction: Vec3,
        layers: u32,
    }
    QuestionJob {
        questions: Address,
        answers: Address,
        entities: Address,
        threads: u32,
        samples: u32,
        kind: u32,
        padding: u32,
    }
    RayAnswer {
        entity: u64,
        geometry: u32,
        triangle: u32,
        position: Vec3,
        distance: f32,
        normal: Vec3,
        is_front: u32,
    }
}
