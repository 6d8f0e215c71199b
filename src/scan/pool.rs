//! Runs jobs on several threads, and hands their pieces on in the order of the jobs.
//!
//! No thread is set aside for that. Whichever runs the oldest job hands its pieces on itself, while the others put
//! theirs by, up to a limit. The thread that submits jobs runs them too, so none is busy beyond the count asked for.

use std::cell::{Cell, LazyCell};
use std::collections::{BTreeMap, VecDeque};
use std::num::NonZeroUsize;
use std::sync::{Condvar, Mutex, MutexGuard};
use std::thread::{self, Scope};

use super::piece::Piece;

/// How many bytes of pieces may wait for their turn.
const MOST_PUT_BY: usize = 8 << 20;
const NEVER_POISONED: &str = "a panic ends the process";

pub type Emit<'a> = dyn FnMut(Piece) + 'a;
type Job<'a> = Box<dyn FnOnce(&mut Emit) + Send + 'a>;

struct Shared<'a> {
    state: Mutex<State<'a>>,
    changed: Condvar,
    sink: Mutex<&'a mut (dyn FnMut(Piece) + Send)>,
}

#[derive(Default)]
struct State<'a> {
    queue: VecDeque<(u64, Job<'a>)>,
    tickets: u64,
    /// The ticket of the job whose pieces are handed on now.
    turn: u64,
    unfinished: usize,
    /// The pieces of jobs that ended before their turn, and their size.
    early: BTreeMap<u64, (Vec<Piece>, usize)>,
    put_by: usize,
    sleepers: usize,
    closed: bool,
}

pub struct Pool<'scope, 'env, 'a> {
    shared: &'env Shared<'a>,
    scope: &'scope Scope<'scope, 'env>,
    /// Asked of the system only when there is work to share.
    threads: &'scope dyn Fn() -> usize,
    helpers: Cell<usize>,
}

/// Returns when every job that `submit_jobs` gave the pool has been handed on.
pub fn run<'a>(
    threads: Option<NonZeroUsize>,
    sink: &'a mut (dyn FnMut(Piece) + Send),
    submit_jobs: impl FnOnce(&Pool<'_, '_, 'a>),
) {
    let shared = Shared { state: Mutex::default(), changed: Condvar::new(), sink: Mutex::new(sink) };
    let count = LazyCell::new(|| threads.or_else(|| thread::available_parallelism().ok()).map_or(1, usize::from));
    let threads = || *count;
    thread::scope(|scope| {
        let _guard = ExitOnPanic;
        submit_jobs(&Pool { shared: &shared, scope, threads: &threads, helpers: Cell::new(0) });
        shared.update(|state| state.closed = true);
        shared.work_until(|state| state.queue.is_empty());
    });
}

impl<'a> Pool<'_, '_, 'a> {
    /// Returns when at most `backlog` jobs are unfinished, which bounds what they hold.
    pub fn submit(&self, backlog: usize, job: impl FnOnce(&mut Emit) + Send + 'a) {
        let shared = self.shared;
        if self.helpers.get() + 1 < (self.threads)().min(backlog) {
            let help = move || {
                let _guard = ExitOnPanic;
                shared.work_until(|state| state.closed && state.queue.is_empty());
            };
            // Where the system grants no more threads, the others do the work.
            let started = thread::Builder::new().spawn_scoped(self.scope, help).is_ok();
            self.helpers.set(self.helpers.get() + usize::from(started));
        }
        if self.helpers.get() == 0 {
            return self.run_here(job);
        }
        shared.update(|state| {
            let ticket = state.admit();
            state.queue.push_back((ticket, Box::new(job)));
        });
        shared.work_until(|state| state.unfinished <= backlog);
    }

    /// For a job that is too small to be worth another thread.
    pub fn run_here(&self, job: impl FnOnce(&mut Emit)) {
        let ticket = self.shared.lock().admit();
        self.shared.run(ticket, job);
    }
}

impl State<'_> {
    fn admit(&mut self) -> u64 {
        self.unfinished += 1;
        self.tickets += 1;
        self.tickets - 1
    }
}

impl<'a> Shared<'a> {
    fn lock(&self) -> MutexGuard<'_, State<'a>> {
        self.state.lock().expect(NEVER_POISONED)
    }

    fn update<T>(&self, change: impl FnOnce(&mut State<'a>) -> T) -> T {
        let mut state = self.lock();
        let result = change(&mut state);
        if state.sleepers > 0 {
            self.changed.notify_all();
        }
        result
    }

    fn wait_until(&self, ready: impl Fn(&State) -> bool) -> MutexGuard<'_, State<'a>> {
        let mut state = self.lock();
        state.sleepers += 1;
        state = self.changed.wait_while(state, |state| !ready(state)).expect(NEVER_POISONED);
        state.sleepers -= 1;
        state
    }

    fn work_until(&self, done: impl Fn(&State) -> bool) {
        loop {
            let mut state = self.wait_until(|state| done(state) || !state.queue.is_empty());
            let Some((ticket, job)) = (!done(&state)).then(|| state.queue.pop_front()).flatten() else { return };
            drop(state);
            self.run(ticket, job);
        }
    }

    fn run(&self, ticket: u64, job: impl FnOnce(&mut Emit)) {
        let (mut pieces, mut size) = (Vec::new(), 0);
        job(&mut |piece| {
            let mut state = self.wait_until(|state| state.turn == ticket || state.put_by < MOST_PUT_BY);
            let more = piece.size();
            pieces.push(piece);
            if state.turn == ticket {
                drop(state);
                self.hand_on(&mut pieces, std::mem::take(&mut size));
            } else {
                state.put_by += more;
                size += more;
            }
        });
        let mut next = self.update(|state| {
            state.unfinished -= 1;
            state.early.insert(ticket, (pieces, size));
            (state.turn == ticket).then(|| state.early.remove(&ticket)).flatten()
        });
        while let Some((mut pieces, size)) = next {
            self.hand_on(&mut pieces, size);
            next = self.update(|state| {
                state.turn += 1;
                state.early.remove(&state.turn)
            });
        }
    }

    fn hand_on(&self, pieces: &mut Vec<Piece>, put_by: usize) {
        pieces.drain(..).for_each(&mut **self.sink.lock().expect(NEVER_POISONED));
        if put_by > 0 {
            self.update(|state| state.put_by -= put_by);
        }
    }
}

/// The other threads would wait for ever for a job that has panicked.
struct ExitOnPanic;

impl Drop for ExitOnPanic {
    fn drop(&mut self) {
        if thread::panicking() {
            std::process::exit(101);
        }
    }
}
