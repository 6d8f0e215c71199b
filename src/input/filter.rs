//! Skips what is not ours. Nearly every line of an archive is not, so this decides the speed.

use std::sync::OnceLock;

use aho_corasick::{AhoCorasick, MatchKind, packed};

use crate::tables::{List, Str};

pub struct Filter {
    anchors: List<Str>,
    /// Built on first use: a small input is read without it, and in less time than building takes.
    searcher: OnceLock<Searcher>,
}

enum Searcher {
    Vector(packed::Searcher),
    /// For POWER, which has no vector path, and for more anchors than that path takes.
    Automaton(AhoCorasick),
}

impl Filter {
    pub fn new(anchors: List<Str>) -> Self {
        Filter { anchors, searcher: OnceLock::new() }
    }

    /// The offset of the first anchor in `bytes`.
    pub fn find(&self, bytes: &[u8]) -> Option<usize> {
        match self.searcher.get_or_init(|| self.build()) {
            Searcher::Vector(searcher) => searcher.find(bytes).map(|found| found.start()),
            Searcher::Automaton(automaton) => automaton.find(bytes).map(|found| found.start()),
        }
    }

    fn build(&self) -> Searcher {
        match packed::Config::new().heuristic_pattern_limits(false).builder().extend(self.anchors.iter()).build() {
            Some(searcher) => Searcher::Vector(searcher),
            None => {
                let automaton = AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(self.anchors.iter());
                Searcher::Automaton(automaton.expect("the anchors are far too few to overflow an automaton"))
            }
        }
    }
}
