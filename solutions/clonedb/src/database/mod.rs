//! Runs statements against the catalog, each one completely or not at all.

mod constraint;
mod schema;
mod trigger;
mod write;

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::bind::{Binder, Transition};
use crate::error::{Resolution, Result, fail};
use crate::exec::Executor;
use crate::storage::Catalog;
use crate::syntax::ast::{self, Name, Statement};
use crate::syntax::parse;
use crate::value::{Row, Value};

pub enum Outcome {
    Done,
    Rows(Vec<Row>),
}

/// One step of the running statement, in the form needed to take it back.
enum Change {
    Inserted(i64),
    Removed(Row),
}

/// What a statement inherits from the trigger that runs it, if one does.
#[derive(Clone, Copy, Default)]
struct Context<'a> {
    transition: Option<&'a Transition>,
    /// An `OR ...` clause, which overrides those of constraints and of triggered statements.
    on_conflict: Option<Resolution>,
}

#[derive(Default)]
pub struct Database {
    catalog: Catalog,
    /// The catalog as it was at `BEGIN`, while a transaction is open.
    snapshot: Option<Catalog>,
    /// The running statement's changes, each with its table.
    journal: Vec<(Name, Change)>,
    running_triggers: Vec<Name>,
}

impl Database {
    pub fn execute(&mut self, sql: &str) -> Result<Outcome> {
        // A bug in one statement should cost that statement, not the database.
        let attempt = AssertUnwindSafe(|| self.run(&parse(sql)?, Context::default()));
        let outcome = catch_unwind(attempt).unwrap_or_else(|_| fail("internal error"));
        if let Err(error) = &outcome {
            self.recover(error.resolution())?;
        }
        self.journal.clear();
        outcome
    }

    fn run(&mut self, statement: &Statement, context: Context) -> Result<Outcome> {
        match statement {
            Statement::Query(query) => return self.query(query, context).map(Outcome::Rows),
            Statement::Insert(insert) => self.insert(insert, context)?,
            Statement::Update(update) => self.update(update, context)?,
            Statement::Delete(delete) => self.delete(delete, context)?,
            Statement::Create { name, if_not_exists, definition } => {
                self.create(name, *if_not_exists, definition)?;
            }
            Statement::Drop { kind, name, if_exists } => {
                self.drop_object(*kind, name, *if_exists)?
            }
            Statement::Reindex(name) => self.reindex(name.as_deref())?,
            Statement::Begin if self.snapshot.is_some() => {
                return fail("cannot start a transaction within a transaction");
            }
            Statement::Begin => self.snapshot = Some(self.catalog.clone()),
            Statement::Commit => drop(self.end_transaction()?),
            Statement::Rollback => self.catalog = self.end_transaction()?,
            Statement::Empty => {}
        }
        Ok(Outcome::Done)
    }

    fn query(&self, query: &ast::Query, context: Context) -> Result<Vec<Row>> {
        let mut binder = Binder::new(&self.catalog, context.transition);
        let plan = binder.query(query)?;
        Executor::new(binder.slot_count()).query(&plan)
    }

    fn evaluate(&self, expr: &ast::Expr, transition: Option<&Transition>) -> Result<Value> {
        let mut binder = Binder::new(&self.catalog, transition);
        let expr = binder.expr(expr)?;
        Executor::new(binder.slot_count()).value(&expr)
    }

    fn end_transaction(&mut self) -> Result<Catalog> {
        self.snapshot.take().map_or_else(|| fail("no transaction is active"), Ok)
    }

    fn insert_row(&mut self, table: &Name, row: Row) -> Result<()> {
        let stored = self.catalog.table_mut(table)?;
        self.journal.push((table.clone(), Change::Inserted(stored.schema.rowid_of(&row))));
        stored.insert(row);
        Ok(())
    }

    /// Returns whether the row was there.
    fn remove_row(&mut self, table: &Name, rowid: i64) -> Result<bool> {
        let Some(row) = self.catalog.table_mut(table)?.remove(rowid) else {
            return Ok(false);
        };
        self.journal.push((table.clone(), Change::Removed(row)));
        Ok(true)
    }

    /// Takes back as much as a failure calls for.
    fn recover(&mut self, resolution: Resolution) -> Result<()> {
        self.running_triggers.clear();
        if resolution == Resolution::Rollback && self.snapshot.is_some() {
            self.catalog = self.end_transaction()?;
        } else if resolution != Resolution::Fail {
            while let Some((table, change)) = self.journal.pop() {
                let table = self.catalog.table_mut(&table)?;
                match change {
                    Change::Inserted(rowid) => drop(table.remove(rowid)),
                    Change::Removed(row) => table.insert(row),
                }
            }
        }
        Ok(())
    }
}
