//! What was derived for one record, kept to be replayed on others that differ from it only in some numbers.

use super::{complete, taken};
use crate::field::{Field, FieldList, Value};
use crate::tables::{Key, Message, Tables, Take, key};

pub struct Plan {
    /// The record's own, and then those that were derived.
    pub fields: FieldList,
    /// With the places of the field that each reads, and of the one that it writes.
    takes: Vec<(&'static Take, usize, usize)>,
    /// The fields whose values decided what was derived.
    premises: Vec<Key>,
}

impl Plan {
    /// `None` if deriving does more than add fields, or could depend on what the host has logged before.
    pub fn new(tables: &Tables, message: &Message, own: &[Field], text: &str) -> Option<Plan> {
        let (mut named, mut premises) = (Vec::new(), vec![key::CALL, key::STATUS]);
        for derivation in tables.kind(message.kind).derivations.iter() {
            derivation
                .when
                .visit_keys(&mut |key, is_compared| if is_compared { &mut premises } else { &mut named }.push(key));
            named.extend(derivation.takes.iter().flat_map(|take| [take.from, take.key]));
            named.extend(derivation.constants.iter().map(|constant| constant.key));
        }
        if tables.component(message.component).remember.iter().any(|key| named.contains(key) || premises.contains(key))
            || own.iter().any(|field| matches!(field.value, Value::Ambiguous(_)))
        {
            return None;
        }
        let (mut fields, mut steps) = (FieldList::default(), Vec::new());
        fields.extend_from_slice(own);
        complete(tables, message.kind, &mut fields, text, |take| steps.push(take));
        let placed = |take: &'static Take| Some((take, fields.position(take.from)?, fields.position(take.key)?));
        let takes = steps.iter().copied().flatten().map(placed).collect::<Option<_>>()?;
        (fields.len() == own.len() + steps.len()).then_some(Plan { fields, takes, premises })
    }

    /// Whether another number in this field could lead to other derivations.
    pub fn depends_on(&self, key: Key) -> bool {
        self.premises.contains(&key)
            || self.takes.iter().any(|(take, ..)| take.from == key && self.depends_on(take.key))
    }

    /// `fields` are the plan's, with other numbers in some on which it does not depend.
    #[inline]
    pub fn replay(&self, fields: &mut FieldList) {
        for &(take, from, to) in &self.takes {
            if let Some(number) = fields[from].number() {
                fields.set_number_at(to, taken(take, number));
            }
        }
    }
}
