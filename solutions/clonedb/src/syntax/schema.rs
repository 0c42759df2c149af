//! The grammar of `CREATE` and `DROP`.

use std::rc::Rc;

use super::ast::{
    ColumnDefinition, Definition, Event, Key, KeyColumn, Name, ObjectKind, Statement, Table,
    Timing, Trigger, View,
};
use super::lexer::Kind;
use super::parser::Parser;
use crate::error::{Resolution, Result};
use crate::value::Affinity;

impl Parser<'_> {
    pub fn create(&mut self) -> Result<Statement> {
        // Every object is temporary here.
        self.eat_any(&["temp", "temporary"]);
        let unique = self.text_ahead(1) == "index" && self.eat("unique");
        let kind = self.object_kind()?;
        let if_not_exists = self.eat_all(&["if", "not", "exists"]);
        let name = self.object_name()?;
        let definition = match kind {
            ObjectKind::Table if self.eat("as") => Definition::TableAs(self.query()?),
            ObjectKind::Table => Definition::Table(Rc::new(self.parenthesized(Self::table)?)),
            ObjectKind::Index => {
                self.expect("on")?;
                Definition::Index { table: self.name()?, unique, columns: self.key_columns()? }
            }
            ObjectKind::View => {
                let columns = self.optional_names()?;
                self.expect("as")?;
                Definition::View(Rc::new(View {
                    name: name.clone(),
                    columns,
                    query: self.query()?,
                }))
            }
            ObjectKind::Trigger => Definition::Trigger(Rc::new(self.trigger(name.clone())?)),
        };
        Ok(Statement::Create { name, if_not_exists, definition })
    }

    pub fn drop(&mut self) -> Result<Statement> {
        let kind = self.object_kind()?;
        let if_exists = self.eat_all(&["if", "exists"]);
        Ok(Statement::Drop { kind, name: self.object_name()?, if_exists })
    }

    fn object_kind(&mut self) -> Result<ObjectKind> {
        self.choose(&[
            ("table", ObjectKind::Table),
            ("index", ObjectKind::Index),
            ("view", ObjectKind::View),
            ("trigger", ObjectKind::Trigger),
        ])
    }

    fn table(&mut self) -> Result<Table> {
        let mut table = Table::default();
        loop {
            if self.at_name() || table.columns.is_empty() {
                self.column_definition(&mut table)?;
            } else {
                self.table_constraint(&mut table)?;
            }
            if !self.eat(",") {
                return Ok(table);
            }
        }
    }

    fn column_definition(&mut self, table: &mut Table) -> Result<()> {
        let (name, type_name) = (self.name()?, self.type_name()?);
        let mut column = ColumnDefinition::plain(name, Affinity::of_type(&type_name));
        column.can_be_rowid = type_name == "integer";
        while !self.at(",") && !self.at(")") {
            self.after("constraint", Self::name)?;
            let primary = self.eat_all(&["primary", "key"]);
            if primary || self.eat("unique") {
                // A quirk that SQLite documents: an inline DESC key is not the rowid.
                column.can_be_rowid &= self.eat("asc") || !self.eat("desc");
                let columns = vec![KeyColumn { name: column.name.clone(), collation: None }];
                table.keys.push(Key { primary, columns, on_conflict: self.on_conflict()? });
            } else if self.eat_all(&["not", "null"]) {
                column.not_null = Some(self.on_conflict()?);
            } else if self.eat("check") {
                table.checks.push(self.parenthesized(Self::expr)?);
            } else if self.eat("default") {
                column.default = Some(self.operand()?);
            } else if self.eat("collate") {
                column.collation = self.collation()?;
            } else if self.at("references") {
                self.references()?;
            } else {
                self.expect("null")?;
            }
        }
        table.columns.push(column);
        Ok(())
    }

    fn table_constraint(&mut self, table: &mut Table) -> Result<()> {
        self.after("constraint", Self::name)?;
        let primary = self.eat_all(&["primary", "key"]);
        if primary || self.eat("unique") {
            let columns = self.key_columns()?;
            table.keys.push(Key { primary, columns, on_conflict: self.on_conflict()? });
        } else if self.eat_all(&["foreign", "key"]) {
            self.optional_names()?;
            self.references()?;
        } else {
            self.expect("check")?;
            table.checks.push(self.parenthesized(Self::expr)?);
        }
        Ok(())
    }

    /// Foreign keys are read and dropped, since SQLite does not enforce them by default.
    fn references(&mut self) -> Result<()> {
        self.expect("references")?;
        self.name()?;
        self.optional_names()?;
        while self.eat("on") {
            self.choose(&[("delete", ()), ("update", ())])?;
            self.eat_any(&["set", "no"]);
            if !self.eat_any(&["null", "default", "cascade", "restrict", "action"]) {
                return self.unexpected();
            }
        }
        if self.eat_all(&["not", "deferrable"]) || self.eat("deferrable") {
            self.after("initially", Self::name)?;
        }
        Ok(())
    }

    /// Any run of words, then perhaps a size, which has no effect.
    pub fn type_name(&mut self) -> Result<String> {
        let mut words = Vec::new();
        while self.at_name() {
            words.push(self.advance().text);
        }
        if !words.is_empty() && self.at("(") {
            self.parenthesized(|parser| parser.list(Self::type_size))?;
            // A sized INTEGER is not the plain one that can be a rowid.
            words.push("()");
        }
        Ok(words.join(" "))
    }

    fn type_size(&mut self) -> Result<()> {
        self.eat_any(&["+", "-"]);
        if self.peek().kind != Kind::Number {
            return self.unexpected();
        }
        self.advance();
        Ok(())
    }

    fn on_conflict(&mut self) -> Result<Resolution> {
        if self.eat_all(&["on", "conflict"]) { self.resolution() } else { Ok(Resolution::Abort) }
    }

    /// Directions are dropped: indexes find rows, and are not used to sort them.
    fn key_columns(&mut self) -> Result<Vec<KeyColumn>> {
        self.parenthesized(|parser| {
            parser.list(|parser| {
                let (name, collation) = (parser.name()?, parser.after("collate", Self::collation)?);
                parser.eat_any(&["asc", "desc"]);
                Ok(KeyColumn { name, collation })
            })
        })
    }

    fn trigger(&mut self, name: Name) -> Result<Trigger> {
        let timing = if self.eat("after") {
            Timing::After
        } else if self.eat_all(&["instead", "of"]) {
            Timing::InsteadOf
        } else {
            self.eat("before");
            Timing::Before
        };
        let event = self.choose(&[
            ("insert", Event::Insert),
            ("update", Event::Update),
            ("delete", Event::Delete),
        ])?;
        let narrowed = event == Event::Update && self.eat("of");
        let columns = if narrowed { self.list(Self::name)? } else { Vec::new() };
        self.expect("on")?;
        let table = self.object_name()?;
        self.eat_all(&["for", "each", "row"]);
        let condition = self.after("when", Self::expr)?;
        self.expect("begin")?;
        let mut body = Vec::new();
        while body.is_empty() || !self.eat("end") {
            body.push(self.row_statement()?);
            self.expect(";")?;
        }
        Ok(Trigger { name, table, timing, event, columns, condition, body })
    }
}
