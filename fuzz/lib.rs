//! What the targets share. Each wraps the fuzzer's bytes so that they reach one family's parser.

/// Runs the whole pipeline, which must give a report for any bytes.
pub fn diagnose(log: &[u8]) {
    assert!(hcadiag::diagnose(log).contains("\"schema_version\""));
}

/// Each line of `data` between `before` and `after`.
pub fn around_each_line(data: &[u8], before: &str, after: &str) -> Vec<u8> {
    data.split(|&byte| byte == b'\n')
        .flat_map(|line| [before.as_bytes(), line, after.as_bytes(), b"\n"].concat())
        .collect()
}
