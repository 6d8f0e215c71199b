//! Skips what is not ours. Nearly every line of an archive is not, so this decides the speed.

use std::sync::OnceLock;

use aho_corasick::packed;

use super::sieve::Sieve;
use crate::tables::{List, Str};

/// The offset of the first anchor.
type Search = Box<dyn Fn(&[u8]) -> Option<usize> + Send + Sync>;

pub struct Filter {
    anchors: List<Str>,
    /// Built on first use: a small input is read without it, and in less time than building takes.
    search: OnceLock<Search>,
}

impl Filter {
    pub fn new(anchors: List<Str>) -> Self {
        Filter { anchors, search: OnceLock::new() }
    }

    /// The offset of the first anchor in `bytes`.
    pub fn find(&self, bytes: &[u8]) -> Option<usize> {
        self.search.get_or_init(|| self.quickest_search())(bytes)
    }

    fn quickest_search(&self) -> Search {
        let sieve = Sieve::new(self.anchors);
        #[cfg(target_arch = "x86_64")]
        if let Some(simd) = fearless_simd::Level::new().as_avx512() {
            use fearless_simd::Simd;
            return Box::new(move |bytes| {
                simd.vectorize(
                    #[inline(always)]
                    || sieve.find_by_vectors(simd, bytes),
                )
            });
        }
        // This one has no path for POWER, and takes at most 128 anchors.
        match packed::Config::new().heuristic_pattern_limits(false).builder().extend(self.anchors.iter()).build() {
            Some(searcher) => Box::new(move |bytes| searcher.find(bytes).map(|found| found.start())),
            None => Box::new(move |bytes| sieve.find(bytes)),
        }
    }
}
