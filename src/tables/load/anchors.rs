//! Orders the filter's anchors so that its vector search is seldom misled.
//!
//! That search deals the anchors in turn into 16 buckets, and tests the first four bytes of a bucket's anchors all at
//! once, a half-byte at a time. Unlike anchors in one bucket let through every mixture of their letters. In a poor
//! order ordinary text passes so often that a scan takes twenty times as long. No order changes a result.

use super::super::model::Str;

const BUCKETS: usize = 16;
const BYTES_TESTED: usize = 4;

/// Swaps anchors between buckets for as long as that helps.
pub(super) fn arrange(anchors: &mut [Str]) {
    let mut costs: Vec<f64> = (0..BUCKETS).map(|bucket| cost(anchors, bucket)).collect();
    let mut improved = true;
    while std::mem::take(&mut improved) {
        for first in 0..anchors.len() {
            for second in (0..first).filter(|second| second % BUCKETS != first % BUCKETS) {
                let (left, right) = (first % BUCKETS, second % BUCKETS);
                anchors.swap(first, second);
                let swapped = (cost(anchors, left), cost(anchors, right));
                if swapped.0 + swapped.1 < 0.999 * (costs[left] + costs[right]) {
                    (costs[left], costs[right]) = swapped;
                    improved = true;
                } else {
                    anchors.swap(first, second);
                }
            }
        }
    }
}

/// The chance that a place in an ordinary log passes the bucket's test.
fn cost(anchors: &[Str], bucket: usize) -> f64 {
    let chance_at = |place: usize| {
        let bytes = anchors.iter().skip(bucket).step_by(BUCKETS).filter_map(|anchor| anchor.as_bytes().get(place));
        let (high, low) =
            bytes.fold((0_u16, 0_u16), |(high, low), byte| (high | 1 << (byte >> 4), low | 1 << (byte & 15)));
        let members = |bits: u16| (0..16_u8).filter(move |half| bits >> half & 1 == 1);
        members(high).flat_map(|high| members(low).map(move |low| frequency(high << 4 | low))).sum::<f64>()
    };
    (0..BYTES_TESTED).map(chance_at).product()
}

/// A rough guess at how much of a log each byte is.
fn frequency(byte: u8) -> f64 {
    match byte {
        b' ' => 0.13,
        b'0' => 0.08,
        b'e' => 0.06,
        b':' | b'1' | b'2' | b'a' | b'd' | b'i' | b'l' | b'n' | b'o' | b'r' | b's' | b't' => 0.03,
        b'.' | b'3'..=b'9' | b'c' | b'f' | b'k' | b'm' | b'p' | b'u' => 0.015,
        b'[' | b']' | b'-' | b'=' | b'a'..=b'z' => 0.007,
        _ => 0.002,
    }
}
