//! Bounds the rows that are kept by dropping the biggest replies.
//!
//! What is left is the smallest replies that fit, whatever order they came in. So a flood costs
//! the records that flooded, and not those that happened to follow.

use std::collections::BinaryHeap;

use crate::reply::{Outcome, Reply};

pub struct Quota<K> {
    limit: u64,
    used: u64,
    kept: BinaryHeap<(usize, K)>,
}

impl<K: Ord> Quota<K> {
    pub fn new(limit: u64) -> Self {
        Self {
            limit,
            used: 0,
            kept: BinaryHeap::new(),
        }
    }

    pub fn add(&mut self, key: K, reply: &Reply) {
        if reply.outcome == Outcome::Rows && !reply.text.is_empty() {
            self.used += reply.text.len() as u64;
            self.kept.push((reply.text.len(), key));
        }
    }

    /// A reply that must go, and what takes its place. `scope` says whose quota this is.
    pub fn evict(&mut self, scope: &str) -> Option<(K, Reply)> {
        if self.used <= self.limit {
            return None;
        }
        let (size, key) = self.kept.pop()?;
        self.used -= size as u64;
        let why = format!(
            "the {scope}'s rows passed {} bytes, and this reply was among the biggest",
            self.limit
        );
        Some((key, Reply::new(Outcome::Flood, &why)))
    }
}
