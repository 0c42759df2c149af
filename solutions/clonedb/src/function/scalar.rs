//! Scalar functions. Those that skip arguments (`coalesce`, `iif`) are expressions instead.

use std::ops::{Range, RangeInclusive};

use super::pattern;
use crate::error::{Result, fail};
use crate::value::{Collation, Value};

type Body = fn(&[Value], Collation) -> Result<Value>;

#[derive(Clone, Copy)]
pub struct Scalar {
    body: Body,
    /// Whether any NULL argument makes the result NULL.
    strict: bool,
}

impl Scalar {
    pub fn call(self, arguments: &[Value], collation: Collation) -> Result<Value> {
        if self.strict && arguments.iter().any(Value::is_null) {
            return Ok(Value::Null);
        }
        (self.body)(arguments, collation)
    }
}

pub fn find_scalar(name: &str, argument_count: usize) -> Option<Scalar> {
    const MANY: usize = usize::MAX;
    let strict = |arity, body: Body| (arity, Scalar { body, strict: true });
    let lenient = |arity, body: Body| (arity, Scalar { body, strict: false });
    let (arity, function): (RangeInclusive<usize>, _) = match name {
        "abs" => strict(1..=1, |args, _| abs(&args[0])),
        "char" => lenient(0..=MANY, |args, _| text(&args.iter().map(to_char).collect::<String>())),
        "concat" => lenient(1..=MANY, |args, _| Ok(concat(args, ""))),
        "concat_ws" => lenient(2..=MANY, |args, _| match &args[0] {
            Value::Null => Ok(Value::Null),
            separator => Ok(concat(&args[1..], &separator.to_text())),
        }),
        "glob" => strict(2..=2, |args, _| Ok(glob(args))),
        "hex" => lenient(1..=1, |args, _| text(&args[0].to_hex())),
        "instr" => strict(2..=2, |args, _| Ok(instr(&args[0], &args[1]))),
        "length" => strict(1..=1, |args, _| Ok(Value::Integer(length(&args[0])))),
        "like" => strict(2..=3, |args, _| like(args)),
        "lower" => strict(1..=1, |args, _| text(&args[0].to_text().to_ascii_lowercase())),
        "ltrim" => strict(1..=2, |args, _| Ok(trim(args, true, false))),
        "max" => strict(2..=MANY, |args, collation| {
            Ok(args
                .iter()
                .rev()
                .max_by(|a, b| collation.compare(a, b))
                .cloned()
                .unwrap_or_default())
        }),
        "min" => strict(2..=MANY, |args, collation| {
            Ok(args
                .iter()
                .rev()
                .min_by(|a, b| collation.compare(a, b))
                .cloned()
                .unwrap_or_default())
        }),
        "nullif" => lenient(2..=2, |args, collation| {
            let same = collation.compare(&args[0], &args[1]).is_eq();
            Ok(if same { Value::Null } else { args[0].clone() })
        }),
        "quote" => lenient(1..=1, |args, _| text(&args[0].to_literal())),
        "replace" => strict(3..=3, |args, _| match &*args[1].to_text() {
            "" => text(&args[0].to_text()),
            from => text(&args[0].to_text().replace(from, &args[2].to_text())),
        }),
        "round" => strict(1..=2, |args, _| Ok(round(args))),
        "rtrim" => strict(1..=2, |args, _| Ok(trim(args, false, true))),
        "sign" => strict(1..=1, |args, _| match args[0].parsed() {
            Value::Text(_) | Value::Blob(_) => Ok(Value::Null),
            number => Ok(Value::Integer(number.cmp(&Value::Integer(0)) as i64)),
        }),
        "substr" | "substring" => strict(2..=3, |args, _| Ok(substr(args))),
        "trim" => strict(1..=2, |args, _| Ok(trim(args, true, true))),
        "typeof" => lenient(1..=1, |args, _| text(type_name(&args[0]))),
        "unicode" => strict(1..=1, |args, _| {
            let first = args[0].to_text().chars().next();
            Ok(first.map_or(Value::Null, |c| Value::Integer(c as i64)))
        }),
        "upper" => strict(1..=1, |args, _| text(&args[0].to_text().to_ascii_uppercase())),
        _ => return None,
    };
    arity.contains(&argument_count).then_some(function)
}

fn text(text: &str) -> Result<Value> {
    Ok(Value::text(text))
}

fn abs(value: &Value) -> Result<Value> {
    match value {
        Value::Integer(i64::MIN) => fail("integer overflow"),
        Value::Integer(integer) => Ok(Value::Integer(integer.abs())),
        _ => Ok(Value::Real(value.to_real().abs())),
    }
}

fn round(args: &[Value]) -> Value {
    let real = args[0].to_real();
    let places = args.get(1).map_or(0, Value::to_integer).clamp(0, 30) as usize;
    if places == 0 {
        // Adding zero turns -0.0 into 0.0.
        return Value::Real(real.round() + 0.0);
    }
    // Formatting rounds an exact half to even; SQL rounds it away from zero.
    let exact_half = (real * 2f64.powi(places as i32)).fract().abs() == 0.5;
    let scale = 10f64.powi(places as i32);
    if exact_half && real.abs() * scale < 1e15 {
        return Value::Real((real * scale).round() / scale);
    }
    Value::Real(format!("{real:.places$}").parse().unwrap_or(real))
}

fn to_char(code: &Value) -> char {
    let code = u32::try_from(code.to_integer()).ok();
    code.and_then(char::from_u32).unwrap_or(char::REPLACEMENT_CHARACTER)
}

fn concat(args: &[Value], separator: &str) -> Value {
    let parts: Vec<_> = args.iter().filter(|arg| !arg.is_null()).map(Value::to_text).collect();
    Value::text(&parts.join(separator))
}

fn length(value: &Value) -> i64 {
    match value {
        Value::Blob(bytes) => bytes.len() as i64,
        _ => value.to_text().chars().take_while(|c| *c != '\0').count() as i64,
    }
}

fn instr(haystack: &Value, needle: &Value) -> Value {
    let found = if let (Value::Blob(haystack), Value::Blob(needle)) = (haystack, needle) {
        (0..=haystack.len()).find(|at| haystack[*at..].starts_with(needle))
    } else {
        let haystack = haystack.to_text();
        haystack.find(&*needle.to_text()).map(|at| haystack[..at].chars().count())
    };
    Value::Integer(found.map_or(0, |at| at as i64 + 1))
}

fn substr(args: &[Value]) -> Value {
    let span = span(length(&args[0]), args[1].to_integer(), args.get(2).map(Value::to_integer));
    match &args[0] {
        Value::Blob(bytes) => Value::Blob(bytes[span].into()),
        value => Value::text(
            &value.to_text().chars().take(span.end).skip(span.start).collect::<String>(),
        ),
    }
}

/// Positions count from 1, or back from the end. A negative count reaches leftwards.
fn span(length: i64, start: i64, count: Option<i64>) -> Range<usize> {
    let from = if start < 0 { length + start } else { start - 1 };
    let to = count.map_or(i64::MAX, |count| from.saturating_add(count));
    from.min(to).clamp(0, length) as usize..from.max(to).clamp(0, length) as usize
}

fn trim(args: &[Value], start: bool, end: bool) -> Value {
    let unwanted = args.get(1).map_or(" ".into(), Value::to_text);
    let text = args[0].to_text();
    let text = text.trim_start_matches(|c| start && unwanted.contains(c));
    Value::text(text.trim_end_matches(|c| end && unwanted.contains(c)))
}

fn like(args: &[Value]) -> Result<Value> {
    let Ok(escape) = args.get(2).map(|escape| escape.to_text().parse()).transpose() else {
        return fail("ESCAPE expression must be a single character");
    };
    let found = !has_blob(args) && pattern::like(&args[0].to_text(), &args[1].to_text(), escape);
    Ok(Value::Integer(found.into()))
}

fn glob(args: &[Value]) -> Value {
    let found = !has_blob(args) && pattern::glob(&args[0].to_text(), &args[1].to_text());
    Value::Integer(found.into())
}

fn has_blob(args: &[Value]) -> bool {
    args.iter().any(|arg| matches!(arg, Value::Blob(_)))
}

fn type_name(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Integer(_) => "integer",
        Value::Real(_) => "real",
        Value::Text(_) => "text",
        Value::Blob(_) => "blob",
    }
}
