//! Tells whether an anchor starts at a place, nearly always from a hash of the four bytes there.

use crate::tables::{BYTES_TESTED, List, Str};

const HASH_BITS: u32 = 15;

pub struct Sieve {
    /// For each hash, whether some anchor starts with it.
    taken: Box<[bool; 1 << HASH_BITS]>,
    /// Sorted by that hash.
    long: Vec<(usize, Str)>,
    /// Only a site's anchor can be too short to hash.
    short: Vec<Str>,
}

impl Sieve {
    pub fn new(anchors: List<Str>) -> Self {
        let mut sieve = Sieve { taken: Box::new([false; _]), long: Vec::new(), short: Vec::new() };
        for &anchor in anchors.iter() {
            match anchor.as_bytes().first_chunk() {
                Some(head) => {
                    sieve.taken[hash(head)] = true;
                    sieve.long.push((hash(head), anchor));
                }
                None => sieve.short.push(anchor),
            }
        }
        sieve.long.sort_unstable();
        sieve
    }

    /// Tries each place in turn.
    pub fn find(&self, bytes: &[u8]) -> Option<usize> {
        if !self.short.is_empty() {
            return (0..bytes.len()).find(|&at| self.starts_anchor(&bytes[at..]));
        }
        let may_start = |head: &[u8]| head.try_into().is_ok_and(|head| self.taken[hash(head)]);
        let mut at = 0;
        loop {
            at += bytes[at..].windows(BYTES_TESTED).position(may_start)?;
            if self.starts_anchor(&bytes[at..]) {
                return Some(at);
            }
            at += 1;
        }
    }

    #[inline(always)]
    pub fn starts_anchor(&self, text: &[u8]) -> bool {
        text.first_chunk().map(hash).is_some_and(|hash| self.taken[hash] && self.starts_long(hash, text))
            || self.short.iter().any(|anchor| text.starts_with(anchor.as_bytes()))
    }

    #[cold]
    fn starts_long(&self, hash: usize, text: &[u8]) -> bool {
        let first = self.long.partition_point(|&(own, _)| own < hash);
        let mut alike = self.long[first..].iter().take_while(|&&(own, _)| own == hash);
        alike.any(|(_, anchor)| text.starts_with(anchor.as_bytes()))
    }
}

#[inline(always)]
fn hash(head: &[u8; BYTES_TESTED]) -> usize {
    const GOLDEN_RATIO: u32 = 0x9e37_79b1;
    (u32::from_ne_bytes(*head).wrapping_mul(GOLDEN_RATIO) >> (u32::BITS - HASH_BITS)) as usize
}
