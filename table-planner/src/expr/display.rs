//! Expressions as SQL, for `.explain()`.

use std::fmt;

use table_core::{IntervalMillis, IntervalMonths, TypeKind};

use super::{Expr, ExprKind, Label, Literal, Test};

impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&show(self, "").text)
    }
}

struct Shown {
    text: String,
    is_compound: bool,
}

impl Shown {
    fn parenthesized(self) -> String {
        if self.is_compound { format!("({})", self.text) } else { self.text }
    }
}

/// `operand` is the text of the innermost [`ExprKind::With`].
fn show(expr: &Expr, operand: &str) -> Shown {
    let parts = || expr.children().into_iter().map(|child| show(child, operand));
    let listed = || parts().map(|part| part.text).collect::<Vec<_>>().join(", ");
    let between = |op: &str| parts().map(Shown::parenthesized).collect::<Vec<_>>().join(op);
    let (text, is_compound) = match &expr.kind {
        ExprKind::Column(id) => (id.name.to_string(), false),
        ExprKind::Literal(literal) => (show_literal(literal, expr.sql_type()), false),
        ExprKind::Parameter(_, name) => (format!(":{name}"), false),
        ExprKind::Operand => (operand.to_owned(), false),
        ExprKind::Constant(inner) | ExprKind::Nullable(inner) => return show(inner, operand),
        ExprKind::With(value, body) => {
            let value = show(value, operand).parenthesized();
            return show(body, if value.len() > 60 { "…" } else { &value });
        }
        ExprKind::And(_) => (between(" AND "), true),
        ExprKind::Or(_) => (between(" OR "), true),
        ExprKind::Case(..) => (format!("CASE({})", listed()), false),
        ExprKind::Coalesce(only) if only.len() == 1 => return show(&only[0], operand),
        ExprKind::Coalesce(_) => (format!("COALESCE({})", listed()), false),
        ExprKind::Record(_) => (format!("ROW({})", listed()), false),
        ExprKind::Call(call) => {
            let first =
                || parts().next().unwrap_or(Shown { text: "…".into(), is_compound: false });
            let test = |words: &str| (format!("{} IS {words}", first().parenthesized()), true);
            match &call.kernel.label {
                Label::Hidden | Label::Test(Test::True) => return first(),
                Label::Function(name) => (format!("{name}({})", listed()), false),
                Label::Infix(op) => (between(&format!(" {op} ")), true),
                Label::Prefix(op) => (format!("{op}{}", first().parenthesized()), true),
                Label::Postfix(op) => {
                    (format!("{}{op}", first().parenthesized()), op.starts_with(' '))
                }
                Label::Comparison(comparison) => {
                    (between(&format!(" {} ", comparison.symbol())), true)
                }
                Label::Test(Test::False) => test("FALSE"),
                Label::Test(Test::Null) => test("NULL"),
                Label::Test(Test::NotNull) => test("NOT NULL"),
                Label::Not => (format!("NOT {}", first().parenthesized()), true),
                Label::Cast => (format!("CAST({} AS {})", first().text, expr.sql_type()), false),
            }
        }
    };
    Shown { text, is_compound }
}

fn show_literal(literal: &Literal, kind: &TypeKind) -> String {
    match (literal, kind) {
        (Literal::Null, _) => "NULL".to_owned(),
        (Literal::Boolean(value), _) => value.to_string().to_uppercase(),
        (Literal::Integer(value), _) => value.to_string(),
        (Literal::Float(value), _) => format!("{value:?}"),
        (
            Literal::Decimal(digits),
            &(TypeKind::Decimal { scale: scale @ 1.., .. }
            | TypeKind::PlainDecimal { scale: scale @ 1.., .. }),
        ) => {
            let width = usize::from(scale) + 1 + usize::from(*digits < 0);
            let mut text = format!("{digits:0width$}");
            text.insert(text.len() - usize::from(scale), '.');
            text
        }
        (Literal::Decimal(digits), _) => digits.to_string(),
        (Literal::Text(text), _) => format!("'{}'", text.replace('\'', "''").replace('\n', "\\n")),
        (Literal::Bytes(bytes), _) => format!("{bytes:?}"),
        (Literal::Date(date), _) => date.to_string(),
        (Literal::Time(time), _) => time.to_string(),
        (Literal::Timestamp(at), _) => at.to_string(),
        (Literal::Months(months), _) => IntervalMonths(*months).to_string(),
        (Literal::Millis(millis), _) => IntervalMillis(*millis).to_string(),
    }
}
