//! Adds the fields that follow from others, such as what a register means for the call that it was passed to.

use crate::condition::holds;
use crate::event::Event;
use crate::field::{Field, Value};
use crate::tables::{Gate, Tables, Take, key};

pub fn complete(tables: &Tables, event: &mut Event) {
    settle_radix(event);
    mark_expected(tables, event);
    // Derivations in a row mostly ask about the same field.
    let mut asked = None;
    for derivation in tables.kind(event.kind).derivations.iter() {
        if let Some(gate) = derivation.gate {
            let (_, bits) = match asked {
                Some(known @ (key, _)) if key == gate.key => known,
                _ => *asked.insert((gate.key, gate_bits(event.fields().get(gate.key)))),
            };
            if bits & gate.numbers == 0 {
                continue;
            }
        }
        if holds(&derivation.when, event.fields()) {
            derivation.takes.iter().for_each(|take| apply(take, event));
            derivation.constants.iter().for_each(|constant| event.fields.set(constant.into()));
            asked = None;
        }
    }
}

/// A missing field passes no gate, and one that is no number passes all.
fn gate_bits(field: Option<&Field>) -> u64 {
    field.map_or(0, |field| field.number().map_or(u64::MAX, Gate::bit_of))
}

/// `h_ret=15` can be read once some other line has shown which radix this driver prints.
fn settle_radix(event: &mut Event) {
    let Some(is_hex) = event.fields().string(key::_RADIX).map(|radix| radix == "hex") else { return };
    for field in event.fields.iter_mut() {
        if let Value::Ambiguous(decimal) = field.value {
            field.value =
                if is_hex { field.as_hex(&event.text) } else { Some(decimal) }.map_or(field.value, Value::Number);
        }
    }
}

fn mark_expected(tables: &Tables, event: &mut Event) {
    let fields = event.fields();
    if fields
        .number(key::CALL)
        .zip(fields.number(key::STATUS))
        .is_some_and(|(call, status)| tables.expects(call, status))
    {
        event.fields.set(Field::phrase(key::_EXPECTED, &"yes"));
    }
}

/// What a line states outright is not replaced by what a register implies.
fn apply(take: &Take, event: &mut Event) {
    let fields = event.fields();
    if let Some(&Field { value: Value::Number(number), raw, .. }) = fields.get(take.from)
        && (take.key == take.from || fields.get(take.key).is_none())
    {
        let value = ((number.cast_unsigned() >> take.shift) & take.mask).cast_signed().wrapping_add(take.add);
        event.fields.set(Field { key: take.key, space: take.space, raw, value: Value::Number(value) });
    }
}
