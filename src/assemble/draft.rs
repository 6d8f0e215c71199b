//! An event that is still a record in its batch. It is built when something must be added to it, or else just before
//! it is handed over, so that it is in the processor's cache for as long as it is worked on.

use std::rc::Rc;

use super::join;
use super::spares::Spares;
use crate::event::{Event, ScopeId};
use crate::field::Fields;
use crate::parse::{Batch, Contents, Stored};
use crate::tables::{ComponentId, Key, KindId};
use crate::time::Time;

/// A batch, and where it stands in the inputs.
pub struct Source {
    pub batch: Rc<Batch>,
    pub path: Rc<str>,
    pub first_line: u64,
}

/// The public fields are those of the `Event`.
#[derive(Clone)]
pub struct Draft {
    pub kind: KindId,
    pub component: ComponentId,
    pub scope: ScopeId,
    pub host: Option<Rc<str>>,
    pub serial: u64,
    pub order: u64,
    pub epoch: u32,
    pub time: Time,
    pub count: u32,
    pub body: Body,
}

#[derive(Clone)]
pub enum Body {
    Unbuilt(Rc<Source>, Contents),
    Built(Rc<Event>),
}

impl Draft {
    /// Whether a further line with these fields fits the event, in number and in the values of `keys`.
    pub fn accepts(&self, later: &Fields, keys: &[Key]) -> bool {
        let fits = |fields: Fields, lines: usize| lines < Event::MOST_LINES && fields.agree(later, keys);
        if let Body::Unbuilt(source, contents) = &self.body
            && let Stored::Whole(fields, lines) = source.batch.stored(contents)
        {
            return fits(fields, lines.len());
        }
        let event = self.so_far();
        fits(event.fields(), event.lines.len())
    }

    fn so_far(&self) -> Rc<Event> {
        match &self.body {
            Body::Unbuilt(source, contents) => self.build(source, contents, None).0,
            Body::Built(event) => event.clone(),
        }
    }

    #[inline]
    pub fn prefetch(&self) {
        if let Body::Unbuilt(source, contents) = &self.body {
            source.batch.prefetch(contents);
        }
    }

    pub fn event(&mut self) -> &mut Event {
        self.body = Body::Built(self.so_far());
        let Body::Built(event) = &mut self.body else { unreachable!("it has just been built") };
        Rc::make_mut(event)
    }

    /// With whether it has its derived fields already.
    #[inline]
    pub fn into_event(self, spares: &mut Spares) -> (Rc<Event>, bool) {
        match self.body {
            Body::Unbuilt(ref source, ref contents) => self.build(source, contents, Some(spares)),
            Body::Built(event) => (event, false),
        }
    }

    /// `spares` are given if the event is complete. Only then can it have its derived fields.
    #[inline(always)]
    fn build(&self, source: &Source, contents: &Contents, spares: Option<&mut Spares>) -> (Rc<Event>, bool) {
        let (stored, is_complete) = (source.batch.stored(contents), spares.is_some());
        let lines = match &stored {
            Stored::Whole(_, lines) => lines.len(),
            Stored::Echo(echo) => echo.lines(),
        };
        let mut shared = spares.and_then(|spares| spares.take(lines)).unwrap_or_default();
        let event = Rc::make_mut(&mut shared);
        (event.kind, event.component, event.scope, event.epoch) = (self.kind, self.component, self.scope, self.epoch);
        (event.serial, event.order, event.count) = (self.serial, self.order, self.count.into());
        (event.time, event.last, event.continued) = (self.time, self.time, None);
        event.host.clone_from(&self.host);
        event.path.clone_from(&source.path);
        event.lines.clear();
        event.text.clear();
        event.fields.clear();
        event.differences.clear();
        let is_derived = match stored {
            Stored::Echo(echo) => echo.fill(event, source.first_line, is_complete),
            Stored::Whole(..) => {
                join::append(event, source, contents, None);
                false
            }
        };
        (shared, is_derived)
    }
}
