//! SQL text to a syntax tree. Nothing here knows which tables exist.

pub mod ast;
mod expr;
mod lexer;
mod parser;
mod query;
mod schema;
mod statement;

pub use parser::{MAX_DEPTH, parse};
