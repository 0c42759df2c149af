//! Runs plans. It only reads: the changes that a statement makes are applied by its caller.

mod expr;
mod group;
mod join;
mod query;

use crate::error::Result;
use crate::plan::{Expr, Join, Slot};
use crate::value::{Row, Value};

/// Whether the consumer of rows wants another.
#[derive(Clone, Copy, PartialEq)]
enum Flow {
    Continue,
    Stop,
}

/// Called for each row, which it finds in the executor's slots.
type Visit<'a> = &'a mut dyn FnMut(&mut Executor) -> Result<Flow>;

pub struct Executor {
    /// The current row of each source.
    slots: Vec<Row>,
    /// Cells of rows under construction, so that each row takes one allocation.
    cells: Vec<Value>,
}

impl Executor {
    pub fn new(slot_count: usize) -> Self {
        Self { slots: vec![Row::default(); slot_count], cells: Vec::new() }
    }

    pub fn set_row(&mut self, slot: Slot, row: Row) {
        self.slots[slot] = row;
    }

    /// Each row that a one-source join yields, paired with `values` as computed from it.
    pub fn target_rows(&mut self, join: &Join, values: &[Expr]) -> Result<Vec<(Row, Row)>> {
        let mut found = Vec::new();
        self.join(join, &mut |executor| {
            found.push((executor.slots[join.slots.start].clone(), executor.row(values)?));
            Ok(Flow::Continue)
        })?;
        Ok(found)
    }

    fn row(&mut self, exprs: &[Expr]) -> Result<Row> {
        let start = self.cells.len();
        for expr in exprs {
            let value = self.value(expr)?;
            self.cells.push(value);
        }
        Ok(self.cells.drain(start..).collect())
    }

    fn set_nulls(&mut self, slot: Slot, width: usize) {
        self.slots[slot] = std::iter::repeat_n(Value::Null, width).collect();
    }
}
