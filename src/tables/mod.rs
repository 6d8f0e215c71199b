//! Typed look-ups into the tables, for every stage.

pub mod load;
mod model;

pub use generated::{BUILT_IN, component, key, kind, space};
pub use model::*;

mod generated {
    use super::model::{Aspect::*, Certainty::*, Condition::*, Fixed::*, Form::*, Level::*, Operator::*};
    use super::model::{Part::*, Piece::*, Region::*, Shape::*, Show::*, Side::*, Trend::*, View::*, *};

    include!(concat!(env!("OUT_DIR"), "/tables.rs"));
}

macro_rules! lookups {
    ($($method:ident: $id:ty => $list:ident: $entry:ty,)*) => {
        impl Tables {$(
            pub fn $method(&self, id: $id) -> &'static $entry {
                &self.$list.0[usize::from(id.0)]
            }
        )*}
    };
}

lookups! {
    field: Key => fields: FieldName,
    space: SpaceId => spaces: Space,
    kind: KindId => kinds: Kind,
    component: ComponentId => components: Component,
    sequence: SequenceId => sequences: Sequence,
    message: MessageId => messages: Message,
    rule: RuleId => rules: Rule,
}

impl Tables {
    pub fn call(&self, opcode: i64) -> Option<&'static Call> {
        self.calls.binary_search_by_key(&opcode, |call| call.opcode).ok().map(|index| &self.calls.0[index])
    }

    /// Whether the kernel takes this status from this call as no failure.
    pub fn expects(&self, opcode: i64, status: i64) -> bool {
        self.expected.binary_search(&(opcode, status)).is_ok()
    }

    /// The area of an OpenSM ERR code. A few codes have the letter O for a zero.
    pub fn opensm_area(&self, code: &str) -> Option<&'static Code> {
        let fits = |(wanted, found): (u8, u8)| match (wanted, found.to_ascii_uppercase()) {
            (b'x', found) => found.is_ascii_hexdigit() || found == b'O',
            (wanted, found) => wanted == found || (wanted, found) == (b'0', b'O'),
        };
        let covers = |name: Str| name.len() == code.len() && name.bytes().zip(code.bytes()).all(fits);
        self.space(space::OPENSM_AREA).codes.iter().find(|area| area.names().any(covers))
    }

    pub fn rule_named(&self, id: &str) -> Option<&'static Rule> {
        self.rules.iter().find(|rule| rule.id == id)
    }
}

impl Space {
    /// The name of a value. A set of flags has one only if it is a single flag.
    pub fn code(&self, value: i64) -> Option<&'static Code> {
        let value = if self.absolute { value.wrapping_abs() } else { value };
        self.codes.iter().find(|code| (code.value..=code.through).contains(&value))
    }

    pub fn code_named(&self, name: &str) -> Option<&'static Code> {
        self.codes.iter().find(|code| code.names().any(|known| same_name(known, name)))
    }
}

impl Code {
    pub fn names(&self) -> impl Iterator<Item = Str> {
        std::iter::once(self.name).chain(self.aliases.iter().copied())
    }
}

impl Message {
    pub fn is_for(&self, function: &str) -> bool {
        self.functions.is_empty() || self.functions.contains(&function)
    }

    pub fn is_open_ended(&self) -> bool {
        let ends_in_rest =
            |pattern: &Pattern| matches!(pattern.last(), Some(Piece::Capture(hole)) if hole.form == Form::Rest);
        self.patterns.iter().any(ends_in_rest)
    }
}

impl Step {
    pub fn follows(self, last: Step) -> bool {
        let in_order = last.number < self.number || (last.number == self.number && self.again);
        in_order && last.sequence == self.sequence && !self.opens
    }
}

impl Call {
    pub fn meaning_of(&self, status: &str) -> Option<Str> {
        self.statuses.iter().find(|(name, _)| *name == status).map(|&(_, meaning)| meaning)
    }
}

/// Headers have spelt one name as `H_NoMem` and as `H_NO_MEM`.
pub fn same_name(left: &str, right: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = u8> {
        name.bytes().filter(|&byte| byte != b'_').map(|byte| byte.to_ascii_lowercase())
    }
    letters(left).eq(letters(right))
}
