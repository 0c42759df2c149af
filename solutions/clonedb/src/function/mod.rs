//! The built-in SQL functions.

mod aggregate;
mod pattern;
mod scalar;

pub use aggregate::{Accumulator, Aggregate};
pub use scalar::{Scalar, find_scalar};
