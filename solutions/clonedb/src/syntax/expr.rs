//! The grammar of expressions, by precedence climbing.

use super::ast::{Binary, Call, Case, Expr, FromItem, Query, Source, Unary};
use super::lexer::Kind;
use super::parser::{Parser, unquote};
use crate::error::{Resolution, Result, fail};
use crate::value::{Affinity, Collation, Operator, Relation, Value};

/// Loosest first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Precedence {
    Lowest,
    Or,
    And,
    Not,
    Equality,
    Order,
    Bits,
    Sum,
    Product,
    Concat,
    Collate,
    Prefix,
}

/// The precedence of a token that follows an operand, and its operator if it is a plain one.
fn infix(text: &str) -> Option<(Precedence, Option<Binary>)> {
    let compare = |precedence, relation| (precedence, Some(Binary::Compare(relation)));
    let compute = |precedence, operator| (precedence, Some(Binary::Compute(operator)));
    Some(match text {
        "or" => (Precedence::Or, Some(Binary::Or)),
        "and" => (Precedence::And, Some(Binary::And)),
        "=" | "==" => compare(Precedence::Equality, Relation::Equal),
        "<>" | "!=" => compare(Precedence::Equality, Relation::NotEqual),
        "<" => compare(Precedence::Order, Relation::Less),
        "<=" => compare(Precedence::Order, Relation::LessOrEqual),
        ">" => compare(Precedence::Order, Relation::Greater),
        ">=" => compare(Precedence::Order, Relation::GreaterOrEqual),
        "&" => compute(Precedence::Bits, Operator::BitAnd),
        "|" => compute(Precedence::Bits, Operator::BitOr),
        "<<" => compute(Precedence::Bits, Operator::ShiftLeft),
        ">>" => compute(Precedence::Bits, Operator::ShiftRight),
        "+" => compute(Precedence::Sum, Operator::Add),
        "-" => compute(Precedence::Sum, Operator::Subtract),
        "*" => compute(Precedence::Product, Operator::Multiply),
        "/" => compute(Precedence::Product, Operator::Divide),
        "%" => compute(Precedence::Product, Operator::Remainder),
        "||" => compute(Precedence::Concat, Operator::Concat),
        "collate" => (Precedence::Collate, None),
        "is" | "isnull" | "notnull" | "not" | "in" | "between" | "like" | "glob" => {
            (Precedence::Equality, None)
        }
        _ => return None,
    })
}

const NULL: Expr = Expr::Literal(Value::Null);

fn unary(operator: Unary, operand: Expr) -> Expr {
    Expr::Unary(operator, Box::new(operand))
}

fn is(left: Expr, right: Expr) -> Expr {
    Expr::Binary(Binary::Compare(Relation::Is), Box::new(left), Box::new(right))
}

impl Parser<'_> {
    pub fn expr(&mut self) -> Result<Expr> {
        self.tighter_than(Precedence::Lowest)
    }

    fn tighter_than(&mut self, floor: Precedence) -> Result<Expr> {
        self.nested(|parser| {
            let mut left = parser.operand()?;
            while let Some((precedence, operator)) = infix(parser.peek().text)
                && precedence > floor
            {
                left = if let Some(operator) = operator {
                    parser.advance();
                    let right = parser.tighter_than(precedence)?;
                    Expr::Binary(operator, Box::new(left), Box::new(right))
                } else if parser.eat("collate") {
                    unary(Unary::Collate(parser.collation()?), left)
                } else {
                    parser.predicate(left)?
                };
                parser.grow()?;
            }
            Ok(left)
        })
    }

    /// `IS`, `IN`, `BETWEEN`, `LIKE` and the like, which all have a negated form.
    fn predicate(&mut self, left: Expr) -> Result<Expr> {
        let mut negated = self.at("notnull") || self.eat("not");
        let expr = if !negated && self.eat("is") {
            negated = self.eat("not") ^ self.eat_all(&["distinct", "from"]);
            is(left, self.tighter_than(Precedence::Equality)?)
        } else if self.eat("between") {
            let low = self.tighter_than(Precedence::And)?;
            self.expect("and")?;
            Expr::Between(Box::new([left, low, self.tighter_than(Precedence::Equality)?]))
        } else if self.eat("in") {
            self.membership(Box::new(left))?
        } else if self.eat_any(&["null", "isnull", "notnull"]) {
            is(left, NULL)
        } else if self.at("like") || self.at("glob") {
            let name = self.name()?;
            let mut arguments = vec![self.tighter_than(Precedence::Equality)?, left];
            if self.eat("escape") {
                arguments.push(self.tighter_than(Precedence::Equality)?);
            }
            Expr::Call(Box::new(Call { name, distinct: false, arguments, filter: None }))
        } else {
            return self.unexpected();
        };
        Ok(if negated { unary(Unary::Not, expr) } else { expr })
    }

    fn membership(&mut self, left: Box<Expr>) -> Result<Expr> {
        if !self.eat("(") {
            let table = FromItem::of(Source::Named(self.object_name()?));
            return Ok(Expr::InQuery(left, Query::everything(vec![table])));
        }
        let expr = if self.at_query() {
            Expr::InQuery(left, self.query()?)
        } else if self.at(")") {
            Expr::InList(left, Vec::new())
        } else {
            Expr::InList(left, self.list(Self::expr)?)
        };
        self.expect(")")?;
        Ok(expr)
    }

    pub fn operand(&mut self) -> Result<Expr> {
        let token = self.peek();
        match token.kind {
            Kind::Number => return self.number(false),
            Kind::String => return Ok(Expr::Literal(self.string())),
            Kind::Blob => return self.blob(),
            _ => {}
        }
        let rule: fn(&mut Self) -> Result<Expr> = match token.text {
            "(" => Self::group,
            "+" => |parser| parser.prefixed(Unary::Plus, Precedence::Prefix),
            "~" => |parser| parser.prefixed(Unary::BitNot, Precedence::Prefix),
            "not" => |parser| parser.prefixed(Unary::Not, Precedence::Not),
            "-" => |parser| match parser.peek().kind {
                Kind::Number => parser.number(true),
                _ => parser.prefixed(Unary::Minus, Precedence::Prefix),
            },
            "null" => |_| Ok(NULL),
            "true" => |_| Ok(Expr::Boolean(true)),
            "false" => |_| Ok(Expr::Boolean(false)),
            "exists" => |parser| parser.parenthesized(Self::query).map(Expr::Exists),
            "case" => Self::case,
            "cast" => |parser| parser.parenthesized(Self::cast),
            "raise" => |parser| parser.parenthesized(Self::raise),
            _ => return self.column_or_call(),
        };
        self.advance();
        rule(self)
    }

    fn prefixed(&mut self, operator: Unary, precedence: Precedence) -> Result<Expr> {
        Ok(unary(operator, self.tighter_than(precedence)?))
    }

    fn group(&mut self) -> Result<Expr> {
        let expr = if self.at_query() { Expr::Scalar(self.query()?) } else { self.expr()? };
        self.expect(")")?;
        Ok(expr)
    }

    /// Takes the sign too, since the most negative integer has no positive counterpart.
    fn number(&mut self, negative: bool) -> Result<Expr> {
        let text = self.advance().text;
        let whole = match text.strip_prefix("0x") {
            Some(digits) => u64::from_str_radix(digits, 16).map(|bits| i128::from(bits as i64)),
            None => text.parse::<u64>().map(i128::from),
        };
        let sign = if negative { -1 } else { 1 };
        if let Some(integer) = whole.ok().and_then(|whole| (whole * sign).try_into().ok()) {
            return Ok(Expr::Literal(Value::Integer(integer)));
        }
        match text.parse::<f64>() {
            Ok(real) => Ok(Expr::Literal(Value::Real(real * sign as f64))),
            Err(_) => fail(format!("unrecognized token: {text}")),
        }
    }

    fn string(&mut self) -> Value {
        let token = self.advance();
        Value::Text(unquote(self.as_written(token)))
    }

    fn blob(&mut self) -> Result<Expr> {
        let text = self.advance().text;
        let digit = |byte: &u8| char::from(*byte).to_digit(16);
        let byte = |pair: &[u8]| Some((digit(&pair[0])? * 16 + digit(pair.get(1)?)?) as u8);
        match text.as_bytes()[2..text.len() - 1].chunks(2).map(byte).collect() {
            Some(bytes) => Ok(Expr::Literal(Value::Blob(bytes))),
            None => fail(format!("unrecognized token: {text}")),
        }
    }

    fn column_or_call(&mut self) -> Result<Expr> {
        let token = self.peek();
        let name = self.name()?;
        if self.eat("(") {
            let distinct = !self.eat("all") && self.eat("distinct");
            let empty = self.at(")") || (!distinct && self.eat("*"));
            let arguments = if empty { Vec::new() } else { self.list(Self::expr)? };
            self.expect(")")?;
            let mut filter = None;
            if self.eat_all(&["filter", "(", "where"]) {
                filter = Some(self.expr()?);
                self.expect(")")?;
            }
            Ok(Expr::Call(Box::new(Call { name, distinct, arguments, filter })))
        } else if self.eat(".") {
            Ok(Expr::Column { table: Some(name), name: self.name()? })
        } else if token.text.starts_with('"') {
            Ok(Expr::DoubleQuoted(name, Value::Text(unquote(self.as_written(token)))))
        } else {
            Ok(Expr::Column { table: None, name })
        }
    }

    fn case(&mut self) -> Result<Expr> {
        let subject = if self.at("when") { None } else { Some(self.expr()?) };
        let mut arms = Vec::new();
        while arms.is_empty() || self.at("when") {
            self.expect("when")?;
            let condition = self.expr()?;
            self.expect("then")?;
            arms.push((condition, self.expr()?));
        }
        let otherwise = self.after("else", Self::expr)?.unwrap_or(NULL);
        self.expect("end")?;
        Ok(Expr::Case(Box::new(Case { subject, arms, otherwise })))
    }

    fn cast(&mut self) -> Result<Expr> {
        let operand = self.expr()?;
        self.expect("as")?;
        Ok(unary(Unary::Cast(Affinity::of_type(&self.type_name()?)), operand))
    }

    fn raise(&mut self) -> Result<Expr> {
        let resolution = self.resolution()?;
        let message = match resolution {
            Resolution::Ignore => NULL,
            Resolution::Replace => return self.unexpected(),
            _ => self.expect(",").and_then(|()| self.expr())?,
        };
        Ok(Expr::Raise(resolution, Box::new(message)))
    }

    pub fn collation(&mut self) -> Result<Collation> {
        let name = self.name()?;
        Collation::named(&name).map_or_else(|| fail(format!("no such collation: {name}")), Ok)
    }
}
