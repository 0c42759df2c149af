//! The syntax tree. It owns its text, because views and triggers outlive their statements.

use std::rc::Rc;

use crate::error::Resolution;
use crate::value::{Affinity, Collation, Operator, Relation, Value};

/// An identifier, unquoted and in lowercase.
pub type Name = Rc<str>;

pub enum Statement {
    Query(Box<Query>),
    Insert(Insert),
    Update(Update),
    Delete(Delete),
    Create { name: Name, if_not_exists: bool, definition: Definition },
    Drop { kind: ObjectKind, name: Name, if_exists: bool },
    Reindex(Option<Name>),
    Begin,
    Commit,
    Rollback,
    Empty,
}

pub enum Expr {
    Literal(Value),
    /// Kept apart from 1 and 0, because `x IS TRUE` is not `x IS 1`.
    Boolean(bool),
    Column {
        table: Option<Name>,
        name: Name,
    },
    /// `"text"`: a column if one has that name, and otherwise a string.
    DoubleQuoted(Name, Value),
    Unary(Unary, Box<Expr>),
    Binary(Binary, Box<Expr>, Box<Expr>),
    /// The value, the low bound and the high bound.
    Between(Box<[Expr; 3]>),
    InList(Box<Expr>, Vec<Expr>),
    InQuery(Box<Expr>, Box<Query>),
    Exists(Box<Query>),
    Scalar(Box<Query>),
    Case(Box<Case>),
    Call(Box<Call>),
    Raise(Resolution, Box<Expr>),
}

#[derive(Clone, Copy)]
pub enum Unary {
    Plus,
    Minus,
    Not,
    BitNot,
    Cast(Affinity),
    Collate(Collation),
}

#[derive(Clone, Copy)]
pub enum Binary {
    And,
    Or,
    Compare(Relation),
    Compute(Operator),
}

pub struct Case {
    pub subject: Option<Expr>,
    pub arms: Vec<(Expr, Expr)>,
    pub otherwise: Expr,
}

pub struct Call {
    pub name: Name,
    pub distinct: bool,
    pub arguments: Vec<Expr>,
    pub filter: Option<Expr>,
}

pub struct Query {
    pub with: Vec<Rc<View>>,
    pub first: Core,
    pub rest: Vec<(SetOperator, Core)>,
    pub order_by: Vec<OrderTerm>,
    pub limit: Option<Expr>,
    pub offset: Option<Expr>,
}

impl Query {
    pub fn of(first: Core) -> Box<Self> {
        let (with, rest, order_by) = Default::default();
        Box::new(Self { with, first, rest, order_by, limit: None, offset: None })
    }

    /// `SELECT * FROM from`
    pub fn everything(from: Vec<FromItem>) -> Box<Self> {
        let columns = vec![ResultColumn::All(None)];
        Self::of(Core::Select(Select { columns, from, ..Select::default() }))
    }
}

pub enum Core {
    Select(Select),
    Values(Vec<Vec<Expr>>),
}

#[derive(Default)]
pub struct Select {
    pub distinct: bool,
    pub columns: Vec<ResultColumn>,
    pub from: Vec<FromItem>,
    pub filter: Option<Expr>,
    pub group_by: Vec<Expr>,
    pub having: Option<Expr>,
}

pub enum ResultColumn {
    /// `*` or `table.*`
    All(Option<Name>),
    Expr(Expr, Option<Name>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum SetOperator {
    UnionAll,
    Union,
    Intersect,
    Except,
}

pub struct OrderTerm {
    pub expr: Expr,
    pub descending: bool,
    pub nulls_first: bool,
}

/// One source of rows, and how it is joined to those before it.
pub struct FromItem {
    pub source: Source,
    pub alias: Option<Name>,
    pub left_join: bool,
    pub condition: JoinCondition,
}

impl FromItem {
    pub fn of(source: Source) -> Self {
        Self { source, alias: None, left_join: false, condition: JoinCondition::None }
    }
}

pub enum Source {
    Named(Name),
    Query(Box<Query>),
}

pub enum JoinCondition {
    None,
    On(Expr),
    Using(Vec<Name>),
    Natural,
}

pub struct Insert {
    pub table: Name,
    pub on_conflict: Option<Resolution>,
    pub columns: Vec<Name>,
    /// `None` for `DEFAULT VALUES`.
    pub rows: Option<Box<Query>>,
}

pub struct Update {
    pub table: Name,
    pub on_conflict: Option<Resolution>,
    pub columns: Vec<Name>,
    pub values: Vec<Expr>,
    pub filter: Option<Expr>,
}

pub struct Delete {
    pub table: Name,
    pub filter: Option<Expr>,
}

#[derive(Clone, Copy)]
pub enum ObjectKind {
    Table,
    Index,
    View,
    Trigger,
}

pub enum Definition {
    Table(Rc<Table>),
    TableAs(Box<Query>),
    Index { table: Name, unique: bool, columns: Vec<KeyColumn> },
    View(Rc<View>),
    Trigger(Rc<Trigger>),
}

#[derive(Default)]
pub struct Table {
    pub columns: Vec<ColumnDefinition>,
    pub keys: Vec<Key>,
    pub checks: Vec<Expr>,
}

pub struct ColumnDefinition {
    pub name: Name,
    pub affinity: Affinity,
    /// Whether the type is exactly `INTEGER`, the one that lets a primary key be the rowid.
    pub can_be_rowid: bool,
    pub collation: Collation,
    pub not_null: Option<Resolution>,
    pub default: Option<Expr>,
}

impl ColumnDefinition {
    pub fn plain(name: Name, affinity: Affinity) -> Self {
        let collation = Collation::Binary;
        Self { name, affinity, can_be_rowid: false, collation, not_null: None, default: None }
    }
}

/// A `PRIMARY KEY` or `UNIQUE` constraint.
pub struct Key {
    pub primary: bool,
    pub columns: Vec<KeyColumn>,
    pub on_conflict: Resolution,
}

pub struct KeyColumn {
    pub name: Name,
    pub collation: Option<Collation>,
}

/// A named query, from `CREATE VIEW` or `WITH`.
pub struct View {
    pub name: Name,
    pub columns: Vec<Name>,
    pub query: Box<Query>,
}

pub struct Trigger {
    pub name: Name,
    pub table: Name,
    pub timing: Timing,
    pub event: Event,
    /// The columns of `UPDATE OF`; empty for any.
    pub columns: Vec<Name>,
    pub condition: Option<Expr>,
    pub body: Vec<Statement>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Timing {
    Before,
    After,
    InsteadOf,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Event {
    Insert,
    Update,
    Delete,
}
