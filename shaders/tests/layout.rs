//! Holds each shared struct to the offsets and strides in the committed SPIR-V.

use std::collections::{BTreeMap, HashMap, HashSet};

use sunlit_shaders::ShaderSet;
use sunlit_shaders::layout::layouts;

const OP_NAME: u32 = 5;
const OP_MEMBER_NAME: u32 = 6;
const OP_TYPE_RUNTIME_ARRAY: u32 = 29;
const OP_DECORATE: u32 = 71;
const OP_MEMBER_DECORATE: u32 = 72;
const ARRAY_STRIDE: u32 = 6;
const OFFSET: u32 = 35;

#[derive(Default)]
struct Type {
    name: String,
    member_names: HashMap<u32, String>,
    offsets: BTreeMap<u32, usize>,
    element: Option<u32>,
    stride: Option<usize>,
}

fn text(words: &[u32]) -> String {
    std::ffi::CStr::from_bytes_until_nul(bytemuck::cast_slice(words)).unwrap().to_str().unwrap().to_owned()
}

fn types(spirv: &[u32]) -> HashMap<u32, Type> {
    let mut types: HashMap<u32, Type> = HashMap::new();
    let mut words = &spirv[5..];
    while let Some(head) = words.first() {
        let (instruction, rest) = words.split_at((head >> 16) as usize);
        words = rest;
        let Some((&id, operands)) = instruction[1..].split_first() else { continue };
        let found = types.entry(id).or_default();
        match (head & 0xffff, operands) {
            (OP_NAME, name) => found.name = text(name),
            (OP_MEMBER_NAME, [member, name @ ..]) => _ = found.member_names.insert(*member, text(name)),
            (OP_MEMBER_DECORATE, &[member, OFFSET, offset]) => _ = found.offsets.insert(member, offset as usize),
            (OP_TYPE_RUNTIME_ARRAY, &[element]) => found.element = Some(element),
            (OP_DECORATE, &[ARRAY_STRIDE, stride]) => found.stride = Some(stride as usize),
            _ => {}
        }
    }
    types
}

#[test]
fn rust_and_glsl_lay_out_every_shared_struct_alike() {
    let (layouts, mut checked) = (layouts(), HashSet::new());
    for module in ShaderSet::builtin().unwrap().modules.values() {
        let types = types(&module.spirv());
        for (id, found) in types.iter().filter(|(_, found)| !found.offsets.is_empty()) {
            let Some(&(name, size, fields)) = layouts.iter().find(|layout| layout.0 == found.name) else { continue };
            let in_glsl: Vec<_> =
                found.offsets.iter().map(|(member, &at)| (found.member_names[member].as_str(), at)).collect();
            assert_eq!(in_glsl, fields, "{name}");
            for array in types.values().filter(|array| array.element == Some(*id)) {
                assert_eq!(array.stride, Some(size), "{name}");
            }
            checked.insert(name);
        }
    }
    let missing: Vec<_> = layouts.iter().map(|layout| layout.0).filter(|name| !checked.contains(name)).collect();
    assert!(missing.is_empty(), "not in any module: {missing:?}");
}
