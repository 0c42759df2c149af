//! Tables, indexes and the catalog that names them. Constraints are enforced by the caller.

mod index;
mod table;

use std::collections::BTreeMap;
use std::rc::Rc;

pub use index::Index;
pub use table::{Column, Schema, Table, is_rowid_name};

use crate::error::{Result, fail};
use crate::syntax::ast::{Name, Trigger, View};

/// Cheap to clone: a table is copied only when it is written to while shared.
#[derive(Clone, Default)]
pub struct Catalog {
    pub tables: BTreeMap<Name, Rc<Table>>,
    pub views: BTreeMap<Name, Rc<View>>,
    /// Oldest first.
    pub triggers: Vec<Rc<Trigger>>,
}

impl Catalog {
    pub fn table(&self, name: &str) -> Result<&Rc<Table>> {
        self.tables.get(name).map_or_else(|| no_such_table(name), Ok)
    }

    pub fn table_mut(&mut self, name: &str) -> Result<&mut Table> {
        self.tables
            .get_mut(name)
            .map_or_else(|| no_such_table(name), |table| Ok(Rc::make_mut(table)))
    }

    /// The table that has the index called `name`, and the index's position in it.
    pub fn find_index(&self, name: &str) -> Option<(Name, usize)> {
        self.tables.iter().find_map(|(table_name, table)| {
            let position =
                table.indexes.iter().position(|index| index.name.as_deref() == Some(name));
            Some((table_name.clone(), position?))
        })
    }
}

fn no_such_table<T>(name: &str) -> Result<T> {
    fail(format!("no such table: {name}"))
}
