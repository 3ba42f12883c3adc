//! Reads arbitrary text as a `.cube` file.
#![no_main]

use libfuzzer_sys::fuzz_target;
use sunlit_scene::ColorGrade;

fuzz_target!(|bytes: &[u8]| {
    if let Err(error) = ColorGrade::from_cube(&String::from_utf8_lossy(bytes)) {
        assert!(!error.to_string().contains('\n'));
    }
});
