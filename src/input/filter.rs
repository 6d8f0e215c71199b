//! Skips what is not ours. Nearly every line of an archive is not, so this decides the speed.

use std::sync::OnceLock;

use fearless_simd::{Level, dispatch};

use super::screen::Screen;
use super::sieve::Sieve;
use crate::tables::{List, Str};

pub struct Filter {
    anchors: List<Str>,
    /// Built on first use, since a small input is read without them.
    stages: OnceLock<(Screen, Sieve)>,
}

impl Filter {
    pub fn new(anchors: List<Str>) -> Self {
        Filter { anchors, stages: OnceLock::new() }
    }

    /// The offset of the first anchor in `bytes`.
    pub fn find(&self, bytes: &[u8]) -> Option<usize> {
        let (screen, sieve) = self.stages.get_or_init(|| (Screen::new(self.anchors), Sieve::new(self.anchors)));
        match Level::new() {
            level if has_vector_look_up(level) => dispatch!(level, simd => screen.find(simd, sieve, bytes)),
            _ => sieve.find(bytes),
        }
    }
}

/// Without one, as on POWER, the screen would cost more than it saves.
fn has_vector_look_up(level: Level) -> bool {
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    return level.as_sse4_2().is_some();
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    return !level.is_fallback();
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::string::string_regex;

    use super::*;

    proptest! {
        #![proptest_config(crate::tests::seeded(2000))]

        #[test]
        fn it_finds_the_first_anchor(
            anchors in (2..=4).prop_flat_map(|least| vec(string_regex(&format!("[a-fé]{{{least},7}}")).unwrap(), 1..40)),
            filler in prop_oneof![0..1_usize, 0..5000_usize],
            text in prop_oneof!["[a-zé]{0,300}", "[a-gé]{0,300}"],
        ) {
            let anchors: List<Str> = anchors.into_iter().map(|anchor| &*anchor.leak()).collect();
            let text = "-".repeat(filler) + &text;
            let (screen, sieve, bytes) = (Screen::new(anchors), Sieve::new(anchors), text.as_bytes());
            let first = anchors.iter().filter_map(|anchor| text.find(anchor)).min();
            prop_assert_eq!(sieve.find(bytes), first);
            for level in [Level::baseline(), Level::new()] {
                prop_assert_eq!(dispatch!(level, simd => screen.find(simd, &sieve, bytes)), first);
            }
        }
    }
}
