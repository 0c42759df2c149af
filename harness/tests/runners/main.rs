//! Both runners, driven through their command lines against programs that really misbehave.

mod cases;
mod decoding;
mod faults;
mod files;
mod jail;
mod limits;
mod stage;
