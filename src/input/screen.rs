//! Rules out nearly every place in a text, 64 at a time, and leaves the rest to the sieve.

use fearless_simd::prelude::*;
use fearless_simd::{u8x16, u8x64};

use super::sieve::Sieve;
use crate::tables::{BUCKETS, BYTES_TESTED, KEYS, List, Str, TESTS, mean, possible_keys};

const LANES: usize = 64;
/// The bytes that it takes to test that many places.
const BLOCK: usize = LANES + BYTES_TESTED - 1;
/// So many blocks are screened before any place is looked at, since a branch for each would often be mispredicted.
const BLOCKS_AT_ONCE: usize = 32;

pub struct Screen {
    /// For each test and key, the buckets that refuse it.
    refusing: [[u8; KEYS]; TESTS],
}

impl Screen {
    pub fn new(anchors: List<Str>) -> Self {
        let mut refusing = [[u8::MAX; KEYS]; TESTS];
        for (index, anchor) in anchors.iter().enumerate() {
            for (entries, keys) in refusing.iter_mut().zip(possible_keys(anchor.as_bytes())) {
                (0..KEYS).filter(|key| keys >> key & 1 == 1).for_each(|key| entries[key] &= !(1 << (index % BUCKETS)));
            }
        }
        Screen { refusing }
    }

    /// Gives the same result as the sieve alone.
    #[inline(always)]
    pub fn find<S: Simd>(&self, simd: S, sieve: &Sieve, bytes: &[u8]) -> Option<usize> {
        let mut tables = [u8x64::splat(simd, 0); TESTS];
        for (table, entries) in tables.iter_mut().zip(&self.refusing) {
            *table = u8x64::block_splat(u8x16::from_slice(simd, entries));
        }
        let mut rest = bytes;
        while rest.len() >= BLOCK {
            let (stretch, mut places) = (rest, [0; BLOCKS_AT_ONCE]);
            for places in &mut places {
                let Some(block) = rest.first_chunk() else { break };
                *places = passing(&tables, block);
                rest = &rest[LANES..];
            }
            let blocks = (0..BLOCKS_AT_ONCE).fold(0, |blocks, block| blocks | u64::from(places[block] != 0) << block);
            for block in set_bits(blocks) {
                for lane in set_bits(places[block]) {
                    let text = &stretch[block * LANES + lane..];
                    if sieve.starts_anchor(text) {
                        return Some(bytes.len() - text.len());
                    }
                }
            }
        }
        sieve.find(rest).map(|at| bytes.len() - rest.len() + at)
    }
}

/// The places in a block that some bucket accepts in every test, each as a bit.
#[inline(always)]
fn passing<S: Simd>(tables: &[u8x64<S>; TESTS], block: &[u8; BLOCK]) -> u64 {
    // x86 needs no mask. It takes a key's low half, and gives 0 for one past 127, which refuses nothing.
    const MASK: u8 = if cfg!(target_arch = "x86_64") { u8::MAX } else { KEYS as u8 - 1 };
    let simd = tables[0].simd;
    let mut refused = u8x64::splat(simd, 0);
    for place in 0..BYTES_TESTED {
        let own = u8x64::from_slice(simd, &block[place..][..LANES]);
        let next = u8x64::from_slice(simd, &block[(place + 1) % BYTES_TESTED..][..LANES]);
        refused |= tables[place].swizzle_dyn_within_blocks(own & MASK);
        refused |= tables[BYTES_TESTED + place].swizzle_dyn_within_blocks(means(own, next) & MASK);
    }
    !refused.simd_eq(u8::MAX).to_bitmask()
}

#[inline(always)]
fn means<S: Simd>(mut one: u8x64<S>, other: u8x64<S>) -> u8x64<S> {
    // The compiler turns the loop below into vector instructions, but into none wider than 32 bytes.
    #[cfg(target_arch = "x86_64")]
    if let Some(wide) = one.simd.level().as_avx512() {
        let means = wide_means(wide, one.as_slice(), other.as_slice());
        return u8x64::from_slice(one.simd, means.as_slice());
    }
    for lane in 0..LANES {
        one[lane] = mean(one[lane], other[lane]);
    }
    one
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn wide_means(simd: Avx512, one: &[u8], other: &[u8]) -> u8x64<fearless_simd::Avx512> {
        let (one, other) = (u8x64::from_slice(simd, one), u8x64::from_slice(simd, other));
        std::arch::x86_64::_mm512_avg_epu8(one.into(), other.into()).simd_into(simd)
    }
);

#[inline(always)]
fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}
