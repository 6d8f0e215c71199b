//! How the filter screens for anchors, which the loader must know to put them in a good order.

/// The anchors are dealt in turn into this many buckets.
pub const BUCKETS: usize = 8;
/// How many of an anchor's first bytes are tested.
pub const BYTES_TESTED: usize = 4;
/// Each byte is tested alone, and then with the next, the last with the first.
pub const TESTS: usize = 2 * BYTES_TESTED;
/// A test looks up the low half of a byte.
pub const KEYS: usize = 16;

/// For each test, the keys that a text which starts so can have, each as a bit.
pub fn possible_keys(start: &[u8]) -> [u16; TESTS] {
    let byte = |place: usize| start.get(place % BYTES_TESTED).copied();
    std::array::from_fn(|test| {
        let partner = if test < BYTES_TESTED { test } else { test + 1 };
        byte(test).zip(byte(partner)).map_or(u16::MAX, |(one, other)| 1 << (usize::from(mean(one, other)) % KEYS))
    })
}

/// In text, the mean of two bytes tells more than the high half of one. Written so, it is one vector instruction.
#[inline(always)]
pub fn mean(one: u8, other: u8) -> u8 {
    ((u16::from(one) + u16::from(other) + 1) >> 1) as u8
}
