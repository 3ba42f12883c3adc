//! Decodes arbitrary bytes as a DDS texture.
#![no_main]

use libfuzzer_sys::fuzz_target;
use sunlit_scene::dds;

fuzz_target!(|bytes: &[u8]| {
    if let Ok(texture) = dds::decode(bytes) {
        assert_eq!(dds::size(bytes).ok(), Some(texture.size()));
    }
});
