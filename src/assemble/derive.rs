//! Adds the fields that follow from others, such as what a register means for the call that it was passed to.

use crate::condition::holds;
use crate::event::Event;
use crate::field::{Field, Value};
use crate::tables::{Tables, Take, key, space};

pub fn complete(tables: &Tables, event: &mut Event) {
    settle_radix(event);
    mark_expected(tables, event);
    for derivation in tables.kind(event.kind).derivations.iter() {
        if holds(&derivation.when, event.fields()) {
            derivation.takes.iter().for_each(|take| apply(take, event));
            derivation.constants.iter().for_each(|constant| event.set(constant.into()));
        }
    }
}

/// `h_ret=15` can be read once some other line has shown which radix this driver prints.
fn settle_radix(event: &mut Event) {
    for position in 0..event.fields.len() {
        let field = event.fields[position];
        if let Value::Ambiguous { decimal, hex } = field.value
            && let Some(radix) = event.fields().string(key::_RADIX)
        {
            let value = Value::Number(if radix == "hex" { hex } else { decimal });
            event.fields.replace(position, Field { value, ..field });
        }
    }
}

fn mark_expected(tables: &Tables, event: &mut Event) {
    let fields = event.fields();
    let is_expected = || {
        let call = tables.call(fields.number(key::CALL)?).filter(|call| !call.expected.is_empty())?;
        let status = tables.space(space::HCALL_STATUS).code(fields.number(key::STATUS)?)?;
        Some(call.expected.contains(&status.name))
    };
    if is_expected() == Some(true) {
        event.set(Field::phrase(key::_EXPECTED, "yes"));
    }
}

/// What a line states outright is not replaced by what a register implies.
fn apply(take: &Take, event: &mut Event) {
    let fields = event.fields();
    if let Some(&Field { value: Value::Number(number), raw, .. }) = fields.get(take.from)
        && (take.key == take.from || fields.get(take.key).is_none())
    {
        let value = ((number.cast_unsigned() >> take.shift) & take.mask).cast_signed().wrapping_add(take.add);
        event.set(Field { key: take.key, space: take.space, raw, value: Value::Number(value) });
    }
}
