//! Adds the fields that follow from a multicast group's address or from a route.

use std::net::Ipv6Addr;

use crate::event::Event;
use crate::field::{Field, Span, Value};
use crate::route;
use crate::tables::{Key, SpaceId, key, space};

pub fn complete(event: &mut Event) {
    read_group(event);
    if let Some((start, port)) = event.fields().string(key::NODE_ROUTE).zip(event.fields().number(key::_ONWARD_PORT)) {
        event.set_text(key::ROUTE, Some(space::ROUTE), &format!("{start},{port}"));
        add_number(event, key::HOPS, None, event.fields().string(key::ROUTE).map_or(0, route::hops) as i64);
    }
}

/// IPoIB's groups carry the IP version and the partition in their address (RFC 4391).
fn read_group(event: &mut Event) {
    let fields = event.fields();
    // OpenSM up to 3.2.2 prints the address as two numbers.
    if let Some((high, low)) = fields.number(key::_MGID_HIGH).zip(fields.number(key::_MGID_LOW)) {
        let address = u128::from(high.cast_unsigned()) << 64 | u128::from(low.cast_unsigned());
        event.set_text(key::MGID, None, &Ipv6Addr::from_bits(address).to_string());
    }
    let Some(address) = event.fields().string(key::MGID).and_then(|text| text.parse::<Ipv6Addr>().ok()) else { return };
    let (sort, pkey) = match address.segments() {
        [_, 0x401b, pkey, 0, 0, 0, 0xffff, 0xffff] => (&"broadcast", pkey),
        [_, 0x401b, pkey, ..] => (&"IPv4", pkey),
        [_, 0x601b, pkey, ..] => (&"IPv6", pkey),
        _ => return,
    };
    event.fields.set(Field::phrase(key::GROUP_TYPE, sort));
    if event.fields().get(key::PKEY).is_none() {
        add_number(event, key::PKEY, Some(space::HEX), pkey.into());
    }
}

fn add_number(event: &mut Event, key: Key, space: Option<SpaceId>, number: i64) {
    event.fields.set(Field { key, space, raw: Span::default(), value: Value::Number(number) });
}
