//! Holds complete events back for a while, to hand them over host by host. When many hosts flood one log, each one's
//! state is then fetched from memory once for dozens of its events, not for each.

use super::draft::Draft;

/// How many bytes of batches make a round.
const ROUND: usize = 5 << 20;
const PREFETCHED_AHEAD: usize = 3;

/// The order in which events are handed over. Those of one host always keep theirs, as do all that have none.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Order {
    #[default]
    AsLogged,
    ByHost,
}

#[derive(Clone, Default)]
pub struct Round {
    order: Order,
    /// The first is for all events whose order is kept among each other. Then comes one for each scope.
    queues: Vec<Vec<Draft>>,
    /// The size of the batches that they may point into.
    held: usize,
}

impl Round {
    pub fn new(order: Order) -> Self {
        Round { order, ..Round::default() }
    }

    #[inline]
    pub fn add(&mut self, draft: Draft) {
        let place = if self.order == Order::ByHost && draft.host.is_some() { 1 + draft.scope.0 as usize } else { 0 };
        if self.queues.len() <= place {
            self.queues.resize_with(place + 1, Vec::new);
        }
        self.queues[place].push(draft);
    }

    /// Counts a batch that has been read, and tells whether the round is over.
    pub fn ends_with(&mut self, batch_size: usize) -> bool {
        self.held += batch_size;
        self.order == Order::AsLogged || self.held >= ROUND
    }

    pub fn release(&mut self, mut take: impl FnMut(Draft)) {
        for queue in &mut self.queues {
            // A host whose flood is over gives its room back.
            queue.shrink_to(4 * queue.len());
            queue.iter().take(PREFETCHED_AHEAD).for_each(Draft::prefetch);
            let mut drafts = queue.drain(..);
            while let Some(draft) = drafts.next() {
                drafts.as_slice().get(PREFETCHED_AHEAD - 1).inspect(|later| later.prefetch());
                take(draft);
            }
        }
        self.held = 0;
    }
}
