//! Adds the fields that follow from others, such as what a register means for the call that it was passed to.

mod plan;

pub use plan::Plan;

use crate::condition::holds;
use crate::field::{Field, FieldList, Value};
use crate::tables::{Gate, KindId, Tables, Take, key};

/// `note` is told of each field that is set, with the take that did it unless the field is a constant.
pub fn complete(
    tables: &Tables,
    kind: KindId,
    fields: &mut FieldList,
    text: &str,
    mut note: impl FnMut(Option<&'static Take>),
) {
    settle_radix(fields, text);
    let (call, status) = (fields.over(text).number(key::CALL), fields.over(text).number(key::STATUS));
    if call.zip(status).is_some_and(|(call, status)| tables.expects(call, status)) {
        fields.set(Field::phrase(key::_EXPECTED, &"yes"));
        note(None);
    }
    // Derivations in a row mostly ask about the same field.
    let mut asked = None;
    for derivation in tables.kind(kind).derivations.iter() {
        if let Some(gate) = derivation.gate {
            let (_, bits) = match asked {
                Some(known @ (key, _)) if key == gate.key => known,
                _ => *asked.insert((gate.key, gate_bits(fields.over(text).get(gate.key)))),
            };
            if bits & gate.numbers == 0 {
                continue;
            }
        }
        if holds(&derivation.when, fields.over(text)) {
            for take in derivation.takes.iter() {
                // What a line states outright is not replaced by what a register implies.
                if let Some(&Field { value: Value::Number(number), raw, .. }) = fields.over(text).get(take.from)
                    && (take.key == take.from || fields.position(take.key).is_none())
                {
                    fields.set(Field {
                        key: take.key,
                        space: take.space,
                        raw,
                        value: Value::Number(taken(take, number)),
                    });
                    note(Some(take));
                }
            }
            for constant in derivation.constants.iter() {
                fields.set(constant.into());
                note(None);
            }
            asked = None;
        }
    }
}

/// A missing field passes no gate, and one that is no number passes all.
fn gate_bits(field: Option<&Field>) -> u64 {
    field.map_or(0, |field| field.number().map_or(u64::MAX, Gate::bit_of))
}

/// `h_ret=15` can be read once some other line has shown which radix this driver prints.
fn settle_radix(fields: &mut FieldList, text: &str) {
    let Some(is_hex) = fields.over(text).string(key::_RADIX).map(|radix| radix == "hex") else { return };
    for field in fields.iter_mut() {
        if let Value::Ambiguous(decimal) = field.value {
            field.value = if is_hex { field.as_hex(text) } else { Some(decimal) }.map_or(field.value, Value::Number);
        }
    }
}

#[inline]
fn taken(take: &Take, from: i64) -> i64 {
    ((from.cast_unsigned() >> take.shift) & take.mask).cast_signed().wrapping_add(take.add)
}
