//! An in-memory SQL engine with SQLite's semantics, served over stdin and stdout.
//!
//! A statement passes through [`syntax`], [`bind`], [`plan`] and [`exec`], in that order.
//! [`database`] drives them and is the only module that changes [`storage`].

mod bind;
mod database;
mod error;
mod exec;
mod function;
mod plan;
mod protocol;
mod storage;
mod syntax;
#[cfg(test)]
mod tests;
mod value;

fn main() -> std::io::Result<()> {
    protocol::serve(std::io::stdin().lock(), std::io::stdout().lock())
}
