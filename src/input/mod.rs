//! Paths and standard input become chunks of bytes, and the filter finds the lines in them that may be ours.

mod chunk;
mod filter;

pub use chunk::{Chunk, Chunker};
pub use filter::Filter;

/// Drops a byte-order mark, and turns the UTF-16 that one announces into UTF-8. Other bytes pass untouched.
pub fn decode(reader: impl std::io::Read) -> impl std::io::Read {
    encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(reader)
}
