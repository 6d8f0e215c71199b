//! Takes the pieces in order. A lone file goes straight to the assembler. The files of an archive or bundle come in
//! any order, so their records are held until the last has been seen.

use std::rc::Rc;

use super::account::{Account, Gap, Tally};
use super::bundle;
use super::facts::Facts;
use super::piece::{Origin, Piece};
use crate::assemble::{Assembler, Order, Place};
use crate::event::Event;
use crate::input::names::{Bundles, history, sort_rotations};
use crate::parse::Batch;
use crate::report::Input;
use crate::tables::Tables;

/// How much memory the held records may take. Past it they are released, and holding starts afresh.
const MOST_HELD_MIB: usize = 256;

pub struct Intake<C> {
    tables: &'static Tables,
    assembler: Assembler,
    assumed_host: Option<String>,
    consume: C,
    account: Account,
    /// The input being read, unless it is held.
    passing: Option<Tally>,
    group: Option<Group>,
}

#[derive(Default)]
struct Group {
    path: String,
    held: Vec<Held>,
    size: usize,
    overflowed: bool,
    /// The files that have been released.
    tallies: Vec<Tally>,
}

pub struct Held {
    pub tally: Tally,
    /// The batches of each section. Most files have one.
    pub sections: Vec<Vec<Rc<Batch>>>,
    pub facts: Option<Box<Facts>>,
}

impl<C: FnMut(Rc<Event>)> Intake<C> {
    pub fn new(tables: &'static Tables, assumed_host: Option<String>, order: Order, consume: C) -> Self {
        let (assembler, account) = (Assembler::new(tables, order), Account::default());
        Intake { tables, assembler, assumed_host, consume, account, passing: None, group: None }
    }

    pub fn take(&mut self, piece: Piece) {
        let held = self.group.as_mut().and_then(|group| group.held.last_mut());
        match (piece, &mut self.passing, held) {
            (Piece::Begin(origin), ..) => self.begin(origin),
            (Piece::Skipped(path, skip), ..) => self.account.note(Gap::Skipped(skip), 1, &path),
            (Piece::Lines(batch, long_lines), Some(tally), _) => {
                tally.add(&batch, long_lines);
                self.assembler.push(&batch.into(), &mut self.consume);
            }
            (Piece::Lines(batch, long_lines), None, Some(held)) => {
                held.tally.add(&batch, long_lines);
                let size = batch.size() + batch.saved_by_echoes;
                held.sections.last_mut().expect("a file begins with a section").push(batch.into());
                self.count_held(size);
            }
            (Piece::Failed(error), Some(tally), _) | (Piece::Failed(error), None, Some(Held { tally, .. })) => {
                tally.input.error.get_or_insert(error);
            }
            (Piece::Section, None, Some(held)) => held.sections.push(Vec::new()),
            (Piece::Facts(facts), None, Some(held)) => held.facts = Some(facts),
            _ => {}
        }
    }

    pub fn finish(mut self) -> Account {
        self.end_input();
        self.end_group();
        self.assembler.flush(&mut self.consume);
        self.account
    }

    fn begin(&mut self, origin: Origin) {
        self.end_input();
        if self.group.as_ref().map(|group| &group.path) != origin.group.as_ref() {
            self.end_group();
            self.group = origin.group.map(|path| Group { path, ..Group::default() });
        }
        let tally = Tally::new(&origin.path);
        match &mut self.group {
            Some(group) => group.held.push(Held { tally, sections: vec![Vec::new()], facts: None }),
            None => self.pass(Held { tally, sections: Vec::new(), facts: None }),
        }
    }

    /// Makes a file the one that the assembler reads, and gives it what has been held of it.
    fn pass(&mut self, file: Held) {
        let path = file.tally.input.path.as_str();
        let host = self.assumed_host.as_deref().map(Into::into);
        self.assembler.begin_input(Place {
            path: path.into(),
            history: history(path).into(),
            host,
            ..Place::default()
        });
        file.sections.iter().flatten().for_each(|batch| self.assembler.push(batch, &mut self.consume));
        self.passing = Some(file.tally);
    }

    fn end_input(&mut self) {
        match (self.passing.take(), &mut self.group) {
            (Some(tally), Some(group)) => group.tallies.push(tally),
            (Some(tally), None) => self.account.list(tally),
            (None, _) => {}
        }
    }

    fn count_held(&mut self, size: usize) {
        let Some(group) = &mut self.group else { return };
        group.size += size;
        if let Some(unfinished) = group.held.pop_if(|_| group.size > MOST_HELD_MIB << 20) {
            group.overflowed = true;
            self.release();
            self.pass(unfinished);
        }
    }

    fn release(&mut self) {
        let Some(group) = &mut self.group else { return };
        let mut files = std::mem::take(&mut group.held);
        group.size = 0;
        files.sort_by(|left, right| left.path().cmp(right.path()));
        sort_rotations(&mut files, Held::path);
        let bundles = Bundles::among(files.iter().map(Held::path));
        files.sort_by_cached_key(|file| bundles.root_of(file.path()));
        let mut files = files.into_iter().peekable();
        while let Some(file) = files.next() {
            let Some(root) = bundles.root_of(file.path()) else {
                self.pass(file);
                self.end_input();
                continue;
            };
            let rest = std::iter::from_fn(|| files.next_if(|file| bundles.root_of(file.path()) == Some(root)));
            let members: Vec<Held> = std::iter::once(file).chain(rest).collect();
            let bundle = bundle::read(self.tables, root, &members, self.assumed_host.as_deref());
            for events in bundle.timelines {
                self.assembler.adopt(root, events, &mut self.consume);
            }
            self.account.systems.extend(bundle.system);
            if let Some(group) = &mut self.group {
                group.tallies.extend(members.into_iter().map(|member| member.tally));
            }
        }
    }

    fn end_group(&mut self) {
        self.release();
        let Some(group) = self.group.take() else { return };
        let before = self.account.inputs.len();
        let is_alone = group.tallies.len() == 1;
        let (listed, quiet): (Vec<_>, _) =
            group.tallies.into_iter().partition(|tally| is_alone || tally.has_records || tally.input.error.is_some());
        let may_be_misread = group.overflowed && listed.len() > 1;
        self.account.note(Gap::TooMuchToHold(MOST_HELD_MIB), may_be_misread.into(), &group.path);
        listed.into_iter().for_each(|tally| self.account.list(tally));
        self.account.list_together(&group.path, quiet);
        if self.account.inputs.len() == before {
            self.account.inputs.push(Input::new(&group.path));
        }
    }
}

impl Held {
    pub fn path(&self) -> &str {
        &self.tally.input.path
    }
}
