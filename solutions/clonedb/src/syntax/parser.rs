//! The cursor over tokens that the grammar in the sibling modules is written with.

use std::rc::Rc;

use super::ast::{Name, Statement};
use super::lexer::{Kind, Token, tokenize};
use crate::error::{Error, Resolution, Result, fail};

/// Bounds every recursion over a statement, because a stack overflow cannot be caught.
pub const MAX_DEPTH: usize = 1000;

/// Parses one statement, with or without a closing semicolon.
pub fn parse(sql: &str) -> Result<Statement> {
    let lowercase = sql.to_ascii_lowercase();
    let tokens = tokenize(&lowercase)?;
    let mut parser = Parser { sql, tokens, position: 0, depth: 0, height: 0 };
    let statement = parser.statement()?;
    while parser.eat(";") {}
    if parser.peek().kind != Kind::End {
        return parser.unexpected();
    }
    Ok(statement)
}

pub struct Parser<'a> {
    /// As written. Tokens point into a lowercase copy, which has the same offsets.
    sql: &'a str,
    tokens: Vec<Token<'a>>,
    position: usize,
    depth: usize,
    /// The height of the tallest tree finished inside the rule being parsed.
    height: usize,
}

impl<'a> Parser<'a> {
    pub fn peek(&self) -> Token<'a> {
        self.tokens[self.position]
    }

    pub fn text_ahead(&self, distance: usize) -> &'a str {
        self.tokens.get(self.position + distance).map_or("", |token| token.text)
    }

    pub fn advance(&mut self) -> Token<'a> {
        let token = self.peek();
        self.position += usize::from(token.kind != Kind::End);
        token
    }

    #[inline]
    pub fn at(&self, text: &str) -> bool {
        self.peek().text == text
    }

    #[inline]
    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.at(text);
        self.position += usize::from(found);
        found
    }

    /// Consumes all of `words` or none.
    pub fn eat_all(&mut self, words: &[&str]) -> bool {
        let found = words.iter().enumerate().all(|(at, word)| self.text_ahead(at) == *word);
        if found {
            self.position += words.len();
        }
        found
    }

    /// Consumes one of `words`, if there is one.
    pub fn eat_any(&mut self, words: &[&str]) -> bool {
        words.iter().any(|word| self.eat(word))
    }

    /// Consumes the keyword of one of `choices`, and returns what it stands for.
    pub fn choose<T: Copy>(&mut self, choices: &[(&str, T)]) -> Result<T> {
        match choices.iter().find(|(word, _)| self.eat(word)) {
            Some((_, choice)) => Ok(*choice),
            None => self.unexpected(),
        }
    }

    pub fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { self.unexpected() }
    }

    pub fn unexpected<T>(&self) -> Result<T> {
        Err(self.syntax_error())
    }

    fn syntax_error(&self) -> Error {
        let message = match self.peek() {
            Token { kind: Kind::End, .. } => "incomplete input".into(),
            token => format!("near \"{}\": syntax error", self.as_written(token)),
        };
        Error::new(Resolution::Abort, message)
    }

    pub fn as_written(&self, token: Token) -> &'a str {
        &self.sql[token.offset..][..token.text.len()]
    }

    /// Parses `rule` if `keyword` introduces it.
    pub fn after<T>(&mut self, keyword: &str, rule: Rule<'a, T>) -> Result<Option<T>> {
        if self.eat(keyword) { rule(self).map(Some) } else { Ok(None) }
    }

    /// One or more of `rule`, separated by commas.
    pub fn list<T>(&mut self, rule: Rule<'a, T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        loop {
            items.push(rule(self)?);
            if !self.eat(",") {
                return Ok(items);
            }
        }
    }

    pub fn parenthesized<T>(&mut self, rule: Rule<'a, T>) -> Result<T> {
        self.expect("(")?;
        let inner = rule(self)?;
        self.expect(")")?;
        Ok(inner)
    }

    /// Parses a rule that can contain itself.
    pub fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let siblings = std::mem::take(&mut self.height);
        self.depth += 1;
        self.check_depth()?;
        let tree = rule(self)?;
        self.depth -= 1;
        self.height = siblings.max(self.height + 1);
        Ok(tree)
    }

    /// Counts a node put on top of the tree so far: `1 + 1 + ...` grows tall without recursion.
    pub fn grow(&mut self) -> Result<()> {
        self.height += 1;
        self.check_depth()
    }

    fn check_depth(&self) -> Result<()> {
        if self.depth.max(self.height) > MAX_DEPTH {
            return fail("the statement is nested too deeply");
        }
        Ok(())
    }

    pub fn at_name(&self) -> bool {
        let token = self.peek();
        match token.kind {
            Kind::Word => !is_reserved(token.text),
            kind => matches!(kind, Kind::QuotedName | Kind::String),
        }
    }

    pub fn name(&mut self) -> Result<Name> {
        if !self.at_name() {
            return self.unexpected();
        }
        let token = self.advance();
        Ok(if token.kind == Kind::Word { token.text.into() } else { unquote(token.text) })
    }

    /// The name of a table, index, view or trigger. There is one schema, under both its names.
    pub fn object_name(&mut self) -> Result<Name> {
        if self.text_ahead(1) == "." && self.eat_any(&["main", "temp"]) {
            self.advance();
        }
        self.name()
    }

    /// `(a, b, c)`, or nothing.
    pub fn optional_names(&mut self) -> Result<Vec<Name>> {
        if !self.at("(") {
            return Ok(Vec::new());
        }
        self.parenthesized(|parser| parser.list(Self::name))
    }
}

type Rule<'a, T> = fn(&mut Parser<'a>) -> Result<T>;

pub fn unquote(quoted: &str) -> Rc<str> {
    let (quote, inner) = (&quoted[..1], &quoted[1..quoted.len() - 1]);
    if quote != "[" && inner.contains(quote) {
        inner.replace(&quote.repeat(2), quote).into()
    } else {
        inner.into()
    }
}

/// Keywords that can never be bare names. All others can.
#[rustfmt::skip]
fn is_reserved(word: &str) -> bool {
    matches!(
        word,
        "add" | "all" | "alter" | "and" | "as" | "autoincrement" | "between" | "case" | "check"
            | "collate" | "commit" | "constraint" | "create" | "default" | "deferrable" | "delete"
            | "distinct" | "drop" | "else" | "escape" | "except" | "exists" | "foreign" | "from"
            | "group" | "having" | "in" | "index" | "insert" | "intersect" | "into" | "is"
            | "isnull" | "join" | "limit" | "not" | "nothing" | "notnull" | "null" | "on" | "or"
            | "order" | "primary" | "references" | "returning" | "select" | "set" | "table"
            | "then" | "to" | "transaction" | "union" | "unique" | "update" | "using" | "values"
            | "when" | "where"
    )
}
