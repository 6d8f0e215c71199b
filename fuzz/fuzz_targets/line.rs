//! Prefixes, times and wrapping: the bytes as a log, and as the prefixes of a known message.
#![no_main]

use hcadiag_fuzz::{around_each_line, diagnose};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    diagnose(data);
    diagnose(&around_each_line(data, "", "PU0001 EHCA_INFO:parse_ec port 1 is inactive."));
});
