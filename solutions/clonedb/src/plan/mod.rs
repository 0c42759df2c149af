//! What the executor runs: a query with its names resolved and its joins ordered.
//!
//! Every source of rows in a statement has a [`Slot`], which holds its current row. A column is a
//! slot and a position, so a correlated subquery reads outer rows just as it reads its own.

mod expr;
mod join;
mod seek;

use std::cell::OnceCell;
use std::rc::Rc;

pub use expr::{Case, Comparison, Expr};
pub use join::{Input, Join, Level, MAX_INPUTS, Source, plan_join};
pub use seek::{Seek, Span};

use crate::function::Aggregate;
use crate::syntax::ast::SetOperator;
use crate::value::{Collation, Row, ValueSet};

pub type Slot = usize;

pub struct Query {
    pub first: Core,
    pub rest: Vec<(SetOperator, Core)>,
    /// One for each result column. Rows may carry further cells, which only sorting reads.
    pub collations: Vec<Collation>,
    pub order_by: Vec<SortKey>,
    pub limit: Option<Expr>,
    pub offset: Option<Expr>,
}

pub enum Core {
    Select(Select),
    Values(Vec<Vec<Expr>>),
}

pub struct Select {
    pub join: Join,
    pub grouping: Option<Grouping>,
    pub outputs: Vec<Expr>,
    /// For `DISTINCT`, the collation of each result column.
    pub distinct: Option<Vec<Collation>>,
}

pub struct Grouping {
    pub keys: Vec<(Expr, Collation)>,
    pub calls: Vec<AggregateCall>,
    /// Holds the results of `calls` for the current group.
    pub slot: Slot,
    pub having: Option<Expr>,
}

pub struct AggregateCall {
    pub function: Aggregate,
    pub argument: Expr,
    pub separator: Option<Expr>,
    pub filter: Option<Expr>,
    pub distinct: bool,
    pub collation: Collation,
}

pub struct SortKey {
    pub position: usize,
    pub collation: Collation,
    pub descending: bool,
    pub nulls_first: bool,
}

pub struct Subquery {
    pub query: Query,
    /// The enclosing queries' slots that it reads. With none, it runs once and is cached below.
    pub outer_slots: Vec<Slot>,
    pub rows: OnceCell<Rc<[Row]>>,
    pub set: OnceCell<Rc<ValueSet>>,
}
