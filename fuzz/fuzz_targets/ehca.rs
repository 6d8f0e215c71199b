//! eHCA lines: whole, and as the text behind an envelope.
#![no_main]

use hcadiag_fuzz::{around_each_line, diagnose};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    diagnose(data);
    diagnose(&around_each_line(data, "ehca lhca.0: PU0001 EHCA_ERR:", ""));
});
