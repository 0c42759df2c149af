//! Strict decoders for DEFLATE, gzip and bzip2, and a size-optimising DEFLATE encoder.

mod alphabet;
pub mod bzip2;
mod crc;
pub mod deflate;
mod error;
pub mod gzip;
pub mod inflate;

pub use error::Error;
