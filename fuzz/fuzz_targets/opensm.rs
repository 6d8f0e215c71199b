//! OpenSM lines: whole, and as the text behind a header.
#![no_main]

use hcadiag_fuzz::{around_each_line, diagnose};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    diagnose(data);
    diagnose(&around_each_line(data, "Jun 11 09:41:34 250000 [4F2A1700] 0x01 -> ", ""));
});
