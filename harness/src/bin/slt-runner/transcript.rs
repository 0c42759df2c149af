//! What a pass has learnt so far: one reply for each record, in order.

use std::collections::BTreeMap;

use crate::quota::Quota;
use crate::reply::Reply;

pub struct Transcript {
    pub replies: Vec<Reply>,
    /// The first few faults, and why the pass stopped early if it did.
    pub notes: Vec<String>,
    /// What the engine wrote to stderr, by record. Kept only for a person to read.
    pub stderr: BTreeMap<usize, String>,
    quota: Quota<usize>,
}

impl Transcript {
    pub fn new(row_bytes: u64) -> Self {
        Self {
            replies: Vec::new(),
            notes: Vec::new(),
            stderr: BTreeMap::new(),
            quota: Quota::new(row_bytes),
        }
    }

    pub fn push(&mut self, reply: Reply) {
        self.quota.add(self.replies.len(), &reply);
        self.replies.push(reply);
        while let Some((index, flood)) = self.quota.evict("file") {
            self.replies[index] = flood;
        }
    }
}
