//! Where the fields of a management datagram lie.

use super::*;

/// Where the fields lie in one part of a management datagram.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub region: Region,
    /// On the fields that have been read so far.
    pub when: Condition,
    /// The offset of the attribute in the datagram.
    pub data_at: Option<u8>,
    pub slots: List<Slot>,
}

/// What a layout's offsets count from.
#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Region {
    Umad,
    Header,
    Attribute,
}

#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub key: Key,
    pub space: Option<SpaceId>,
    pub first_bit: u32,
    pub bits: u32,
    pub shape: Shape,
    /// Its bit in the component mask of an SA request.
    pub mask_bit: Option<u8>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Shape {
    #[default]
    #[serde(rename = "number")]
    Unsigned,
    #[serde(rename = "text")]
    Characters,
    #[serde(rename = "gid")]
    Ipv6,
    #[serde(rename = "route")]
    Ports,
    Version,
    Date,
}
