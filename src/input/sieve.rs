//! Finds anchors by their first four bytes: a byte at a time on any machine, and 64 at a time with AVX-512.
//!
//! The anchors are dealt in turn into 16 buckets. A place passes if one bucket accepts each of its four bytes.

use fearless_simd::prelude::*;
use fearless_simd::u8x64;

use crate::byte_set::common_length;
use crate::tables::{BUCKETS, BYTES_TESTED, List, Str};

const LANES: usize = 64;

pub struct Sieve {
    anchors: List<Str>,
    /// For each byte, the buckets that refuse it: as the first in the lowest 16 bits, as the second in the next 16.
    refusing: [u64; 256],
    /// Those that accept it, as one table for each eight bits. A vector look-up ignores a byte's top bit.
    planes: [[u8; 2 * LANES]; 2 * BYTES_TESTED],
}

impl Sieve {
    pub fn new(anchors: List<Str>) -> Self {
        let mut accepting = [0_u64; 256];
        for (index, anchor) in anchors.iter().enumerate() {
            for place in 0..BYTES_TESTED {
                let bit = 1 << (place * BUCKETS + index % BUCKETS);
                match anchor.as_bytes().get(place) {
                    Some(&byte) => accepting[usize::from(byte)] |= bit,
                    None => accepting.iter_mut().for_each(|buckets| *buckets |= bit),
                }
            }
        }
        let entry = |plane: usize, byte: usize| (accepting[byte] | accepting[byte | 0x80]).to_le_bytes()[plane];
        Sieve {
            anchors,
            refusing: accepting.map(|buckets| !buckets),
            planes: std::array::from_fn(|plane| std::array::from_fn(|byte| entry(plane, byte))),
        }
    }

    pub fn find(&self, bytes: &[u8]) -> Option<usize> {
        let mut refused = u64::MAX;
        for (end, &byte) in (1_usize..).zip(bytes) {
            refused = self.step(refused, byte);
            if passed(refused) != 0 && self.starts_anchor(passed(refused), &bytes[end - BYTES_TESTED..]) {
                return Some(end - BYTES_TESTED);
            }
        }
        // A site's anchor can be shorter than the test.
        (bytes.len().saturating_sub(BYTES_TESTED - 1)..bytes.len())
            .find(|&at| self.starts_anchor(u16::MAX, &bytes[at..]))
    }

    /// Gives the same result as `find`. It is quick only where one instruction looks a byte up among 128.
    #[cfg_attr(not(any(test, target_arch = "x86_64")), expect(dead_code))]
    #[inline(always)]
    pub fn find_by_vectors<S: Simd>(&self, simd: S, bytes: &[u8]) -> Option<usize> {
        let load = |bytes: &[u8]| u8x64::from_slice(simd, &bytes[..LANES]);
        let planes: [_; 2 * BYTES_TESTED] =
            std::array::from_fn(|plane| (load(&self.planes[plane]), load(&self.planes[plane][LANES..])));
        let mut start = 0;
        while let Some(block) = bytes.get(start..start + LANES + BYTES_TESTED - 1) {
            let mut halves = [u8x64::splat(simd, u8::MAX); 2];
            for (index, (low, high)) in planes.iter().enumerate() {
                halves[index % 2] &= low.concat_swizzle_dyn(*high, load(&block[index / 2..]));
            }
            let mut lanes = !(halves[0] | halves[1]).simd_eq(0).to_bitmask();
            while lanes != 0 {
                let at = start + lanes.trailing_zeros() as usize;
                let refused = bytes[at..at + BYTES_TESTED].iter().fold(0, |refused, &byte| self.step(refused, byte));
                if self.starts_anchor(passed(refused), &bytes[at..]) {
                    return Some(at);
                }
                lanes &= lanes - 1;
            }
            start += LANES;
        }
        self.find(&bytes[start..]).map(|at| start + at)
    }

    fn step(&self, refused: u64, byte: u8) -> u64 {
        refused << BUCKETS | self.refusing[usize::from(byte)]
    }

    /// A call would push the vectors out of their registers.
    #[inline(always)]
    fn starts_anchor(&self, mut buckets: u16, text: &[u8]) -> bool {
        while buckets != 0 {
            let mut index = buckets.trailing_zeros() as usize;
            while let Some(anchor) = self.anchors.get(index) {
                if common_length(anchor.as_bytes(), text) == anchor.len() {
                    return true;
                }
                index += BUCKETS;
            }
            buckets &= buckets - 1;
        }
        false
    }
}

/// The buckets that have accepted all of the last four bytes.
fn passed(refused: u64) -> u16 {
    !(refused >> ((BYTES_TESTED - 1) * BUCKETS)) as u16
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::tests::seeded(2000))]

        #[test]
        fn it_finds_the_first_anchor(anchors in prop::collection::vec("[a-fé]{2,7}", 1..40), text in "[a-zé]{0,300}") {
            let anchors: List<Str> = anchors.into_iter().map(|anchor| &*anchor.leak()).collect();
            let (sieve, bytes) = (Sieve::new(anchors), text.as_bytes());
            let first = anchors.iter().filter_map(|anchor| text.find(anchor)).min();
            prop_assert_eq!(sieve.find(bytes), first);
            prop_assert_eq!(dispatch!(Level::new(), simd => sieve.find_by_vectors(simd, bytes)), first);
        }
    }
}
