//! Runs jobs on several threads, and hands their pieces on in the order of the jobs.
//!
//! The thread that submits jobs is the one that hands pieces on, since moving the state of the later stages from core
//! to core costs as much as a second core gains. When no piece is ready it runs jobs too, so no thread is busy beyond
//! the count asked for.

use std::cell::{Cell, LazyCell, RefCell};
use std::collections::VecDeque;
use std::num::NonZeroUsize;
use std::sync::{Condvar, Mutex, MutexGuard};
use std::thread::{self, Scope};

use super::piece::Piece;

/// How many bytes of pieces may wait for their turn.
const MOST_PUT_BY: usize = 8 << 20;
const NEVER_POISONED: &str = "a panic ends the process";

pub type Emit<'a> = dyn FnMut(Piece) + 'a;
type Job<'a> = Box<dyn FnOnce(&mut Emit) + Send + 'a>;

#[derive(Default)]
struct Shared<'a> {
    state: Mutex<State<'a>>,
    changed: Condvar,
}

#[derive(Default)]
struct State<'a> {
    queue: VecDeque<(u64, Job<'a>)>,
    /// One for each job whose pieces have not all been handed on, oldest first.
    outputs: VecDeque<Output>,
    /// The ticket of the oldest of those.
    turn: u64,
    unfinished: usize,
    put_by: usize,
    sleepers: usize,
    closed: bool,
}

#[derive(Default)]
struct Output {
    pieces: VecDeque<Piece>,
    finished: bool,
}

pub struct Pool<'scope, 'env, 'a> {
    shared: &'env Shared<'a>,
    scope: &'scope Scope<'scope, 'env>,
    sink: RefCell<&'a mut Emit<'a>>,
    /// Asked of the system only when there is work to share.
    threads: &'scope dyn Fn() -> usize,
    helpers: Cell<usize>,
}

/// Returns when every job that `submit_jobs` gave the pool has been handed on.
pub fn run<'a>(threads: Option<NonZeroUsize>, sink: &'a mut Emit<'a>, submit_jobs: impl FnOnce(&Pool<'_, '_, 'a>)) {
    let shared = Shared::default();
    let count = LazyCell::new(|| threads.or_else(|| thread::available_parallelism().ok()).map_or(1, usize::from));
    let threads = || *count;
    thread::scope(|scope| {
        let _guard = ExitOnPanic;
        let pool = Pool { shared: &shared, scope, sink: sink.into(), threads: &threads, helpers: Cell::new(0) };
        submit_jobs(&pool);
        shared.update(|state| state.closed = true);
        pool.work_until(|state| state.outputs.is_empty());
    });
}

impl<'a> Pool<'_, '_, 'a> {
    /// Returns when at most `backlog` jobs are unfinished, which bounds what they hold.
    pub fn submit(&self, backlog: usize, job: impl FnOnce(&mut Emit) + Send + 'a) {
        let shared = self.shared;
        if self.helpers.get() + 1 < (self.threads)().min(backlog) {
            // Where the system grants no more threads, the others do the work.
            let started = thread::Builder::new().spawn_scoped(self.scope, move || shared.help()).is_ok();
            self.helpers.set(self.helpers.get() + usize::from(started));
        }
        if self.helpers.get() == 0 {
            return self.run_here(job);
        }
        shared.update(|state| {
            let ticket = state.admit();
            state.queue.push_back((ticket, Box::new(job)));
        });
        self.work_until(|state| state.unfinished <= backlog);
    }

    /// For a job that is too small to be worth another thread.
    pub fn run_here(&self, job: impl FnOnce(&mut Emit)) {
        let ticket = self.shared.lock().admit();
        self.run(ticket, job);
    }

    fn run(&self, ticket: u64, job: impl FnOnce(&mut Emit)) {
        job(&mut |piece| {
            self.shared.update(|state| state.put(ticket, piece));
            self.hand_on_until(|state| state.has_room_for(ticket));
        });
        self.shared.update(|state| state.finish(ticket));
    }

    fn work_until(&self, done: impl Fn(&State) -> bool) {
        loop {
            self.hand_on_until(|state| done(state) || !state.queue.is_empty());
            let mut state = self.shared.lock();
            if done(&state) {
                return;
            }
            if let Some((ticket, job)) = state.queue.pop_front() {
                drop(state);
                self.run(ticket, job);
            }
        }
    }

    /// Hands on whatever is ready, and waits for more while `done` does not hold.
    fn hand_on_until(&self, done: impl Fn(&State) -> bool) {
        loop {
            let mut state = self.shared.wait_until(|state| state.is_ready() || done(state));
            if !state.is_ready() {
                return;
            }
            let piece = state.take();
            self.shared.release(state);
            piece.into_iter().for_each(&mut **self.sink.borrow_mut());
        }
    }
}

impl State<'_> {
    fn admit(&mut self) -> u64 {
        self.unfinished += 1;
        self.outputs.push_back(Output::default());
        self.turn + self.outputs.len() as u64 - 1
    }

    fn output(&mut self, ticket: u64) -> &mut Output {
        &mut self.outputs[(ticket - self.turn) as usize]
    }

    fn put(&mut self, ticket: u64, piece: Piece) {
        self.put_by += piece.size();
        self.output(ticket).pieces.push_back(piece);
    }

    fn finish(&mut self, ticket: u64) {
        self.unfinished -= 1;
        self.output(ticket).finished = true;
    }

    /// The oldest job may always go on once its pieces are taken, or nothing would ever make room.
    fn has_room_for(&self, ticket: u64) -> bool {
        self.put_by < MOST_PUT_BY || (ticket == self.turn && !self.is_ready())
    }

    fn is_ready(&self) -> bool {
        self.outputs.front().is_some_and(|oldest| oldest.finished || !oldest.pieces.is_empty())
    }

    /// The next piece, or else the end of the oldest job's turn.
    fn take(&mut self) -> Option<Piece> {
        let piece = self.output(self.turn).pieces.pop_front();
        match &piece {
            Some(piece) => self.put_by -= piece.size(),
            None => {
                self.outputs.pop_front();
                self.turn += 1;
            }
        }
        piece
    }
}

impl<'a> Shared<'a> {
    fn help(&self) {
        let _guard = ExitOnPanic;
        loop {
            let next = self.wait_until(|state| state.closed || !state.queue.is_empty()).queue.pop_front();
            let Some((ticket, job)) = next else { return };
            job(&mut |piece| {
                self.update(|state| state.put(ticket, piece));
                drop(self.wait_until(|state| state.has_room_for(ticket)));
            });
            self.update(|state| state.finish(ticket));
        }
    }

    fn lock(&self) -> MutexGuard<'_, State<'a>> {
        self.state.lock().expect(NEVER_POISONED)
    }

    fn release(&self, state: MutexGuard<State>) {
        let any_asleep = state.sleepers > 0;
        drop(state);
        if any_asleep {
            self.changed.notify_all();
        }
    }

    fn update(&self, change: impl FnOnce(&mut State<'a>)) {
        let mut state = self.lock();
        change(&mut state);
        self.release(state);
    }

    fn wait_until(&self, ready: impl Fn(&State) -> bool) -> MutexGuard<'_, State<'a>> {
        let mut state = self.lock();
        state.sleepers += 1;
        state = self.changed.wait_while(state, |state| !ready(state)).expect(NEVER_POISONED);
        state.sleepers -= 1;
        state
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
