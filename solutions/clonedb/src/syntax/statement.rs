//! The grammar of statements, and of the three that change rows.

use super::ast::{Delete, Insert, Statement, Update};
use super::parser::Parser;
use crate::error::{Resolution, Result};

impl Parser<'_> {
    pub fn statement(&mut self) -> Result<Statement> {
        let rule: fn(&mut Self) -> Result<Statement> = match self.peek().text {
            "" | ";" => return Ok(Statement::Empty),
            "create" => Self::create,
            "drop" => Self::drop,
            "reindex" => |parser| {
                let name = parser.at_name().then(|| parser.object_name());
                name.transpose().map(Statement::Reindex)
            },
            "begin" => |parser| {
                parser.eat_any(&["deferred", "immediate", "exclusive"]);
                parser.transaction(Statement::Begin)
            },
            "commit" | "end" => |parser| parser.transaction(Statement::Commit),
            "rollback" => |parser| parser.transaction(Statement::Rollback),
            _ => return self.row_statement(),
        };
        self.advance();
        rule(self)
    }

    fn transaction(&mut self, statement: Statement) -> Result<Statement> {
        self.eat("transaction");
        Ok(statement)
    }

    /// A statement that reads or writes rows: the kinds that a trigger may contain.
    pub fn row_statement(&mut self) -> Result<Statement> {
        if self.eat("insert") {
            let on_conflict = self.after("or", Self::resolution)?;
            self.insert(on_conflict)
        } else if self.eat("replace") {
            self.insert(Some(Resolution::Replace))
        } else if self.eat("update") {
            self.update()
        } else if self.eat_all(&["delete", "from"]) {
            let table = self.object_name()?;
            self.index_hint()?;
            Ok(Statement::Delete(Delete { table, filter: self.after("where", Self::expr)? }))
        } else {
            self.query().map(Statement::Query)
        }
    }

    fn insert(&mut self, on_conflict: Option<Resolution>) -> Result<Statement> {
        self.expect("into")?;
        let (table, columns) = (self.object_name()?, self.optional_names()?);
        let rows = if self.eat_all(&["default", "values"]) { None } else { Some(self.query()?) };
        Ok(Statement::Insert(Insert { table, on_conflict, columns, rows }))
    }

    fn update(&mut self) -> Result<Statement> {
        let on_conflict = self.after("or", Self::resolution)?;
        let table = self.object_name()?;
        self.index_hint()?;
        self.expect("set")?;
        let assignments = self.list(|parser| {
            let column = parser.name()?;
            parser.expect("=")?;
            Ok((column, parser.expr()?))
        })?;
        let (columns, values) = assignments.into_iter().unzip();
        let filter = self.after("where", Self::expr)?;
        Ok(Statement::Update(Update { table, on_conflict, columns, values, filter }))
    }

    pub fn resolution(&mut self) -> Result<Resolution> {
        self.choose(&[
            ("rollback", Resolution::Rollback),
            ("abort", Resolution::Abort),
            ("fail", Resolution::Fail),
            ("ignore", Resolution::Ignore),
            ("replace", Resolution::Replace),
        ])
    }
}
