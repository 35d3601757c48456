//! What follows a dot in an expression of a chain: a field, a unit, or a method for one of SQL's
//! operators. Any other method is a function.

use crate::diagnostic::{Diagnostic, Result};
use crate::syntax::ast::*;
use crate::syntax::parser::Parser;
use crate::syntax::parser::literal::interval_in;

const TESTS: &[(&str, (IsTest, bool))] = &[
    ("is_null", (IsTest::Null, false)),
    ("is_not_null", (IsTest::Null, true)),
    ("is_true", (IsTest::True, false)),
    ("is_not_true", (IsTest::True, true)),
    ("is_false", (IsTest::False, false)),
    ("is_not_false", (IsTest::False, true)),
    ("is_json", (IsTest::JsonValue, false)),
];

/// Methods that Java and Python need for want of operators, with what to write instead.
const FOREIGN: &[(&[&str], &str)] = &[
    (&["isequal", "eq"], "a == b"),
    (&["isnotequal", "ne"], "a != b"),
    (&["isgreater", "gt"], "a > b"),
    (&["isgreaterorequal", "ge"], "a >= b"),
    (&["isless", "lt"], "a < b"),
    (&["islessorequal", "le"], "a <= b"),
    (&["plus"], "a + b"),
    (&["minus"], "a - b"),
    (&["times"], "a * b"),
    (&["dividedby"], "a / b"),
    (&["and"], "a && b"),
    (&["or"], "a || b"),
    (&["not"], "!a"),
    (&["as"], "a.alias(name)"),
    (&["isnone"], "a.is_null()"),
    (&["issome"], "a.is_not_null()"),
    (&["unwrapor"], "a.if_null(b)"),
    (&["tostring"], "a.cast(STRING)"),
];

impl Parser<'_> {
    /// `operand.name`, with its arguments if it has any.
    pub(super) fn member(&mut self, operand: Expr, name: Ident) -> Result<ExprKind> {
        if let Some(length) = self.length(&operand, &name)? {
            return Ok(length);
        }
        if !self.is_at("(") {
            return Ok(field(operand, name));
        }
        if let Some((_, cure)) = FOREIGN
            .iter()
            .find(|(names, _)| names.contains(&super::function::squashed(&name.name).as_str()))
        {
            return Err(Diagnostic::new(name.span, format!("`table!` has no `{}`", name.name))
                .help(format!("write `{cure}`")));
        }
        if matches!(name.name.as_str(), "as_str" | "clone" | "to_owned") {
            return Err(Diagnostic::new(name.span, format!("`table!` has no `{}`", name.name))
                .help("leave it out, since a column is neither owned nor borrowed"));
        }
        if let Some(&(_, (test, negated))) = TESTS.iter().find(|(known, _)| *known == name.name) {
            self.expect("( )")?;
            return Ok(ExprKind::Is { operand: operand.into(), test, negated });
        }
        let (negated, operand) = (name.name.starts_with("not_"), Box::new(operand));
        let binary = |op, right: Expr| ExprKind::Binary {
            op,
            op_span: name.span,
            left: operand.clone(),
            right: right.into(),
        };
        Ok(match name.name.as_str() {
            "get" => field(*operand, self.only(Self::name_or_text)?),
            "at" => ExprKind::Index { base: operand, index: self.only(Self::value)?.into() },
            "cast" | "try_cast" => ExprKind::Cast {
                operand,
                target: self.only(Self::type_name)?.into(),
                is_try: name.name != "cast",
            },
            "is_distinct_from" => binary(BinaryOp::IsDistinctFrom, self.only(Self::value)?),
            "is_not_distinct_from" => binary(BinaryOp::IsNotDistinctFrom, self.only(Self::value)?),
            "overlaps" => binary(BinaryOp::Overlaps, self.only(Self::value)?),
            "between" | "not_between" => {
                let [low, high] = self.two_values(&name)?.map(Box::new);
                ExprKind::Between { operand, low, high, negated, symmetric: false }
            }
            "then" => {
                let [then, otherwise] = self.two_values(&name)?;
                let arms = vec![CaseArm { when: vec![*operand], then }];
                ExprKind::Case(Case { operand: None, arms, otherwise: Some(otherwise) }.into())
            }
            "in" | "not_in" => self.membership_in(operand, negated)?,
            "like" | "not_like" => self.matching(PatternLanguage::Like, *operand, negated)?,
            "similar" | "not_similar" => {
                self.matching(PatternLanguage::Similar, *operand, negated)?
            }
            "distinct" | "filter" | "over" => self.with_clause(*operand, &name)?,
            _ => self.call_of(name, Some(*operand))?,
        })
    }

    /// `10.seconds()` or `5.rows()`. After any other value than a literal, the unit is a plural.
    fn length(&mut self, count: &Expr, unit: &Ident) -> Result<Option<ExprKind>> {
        let written = match &count.kind {
            ExprKind::Literal(Literal::Exact(digits)) => Some(digits.as_str()),
            _ if unit.name.ends_with('s') && self.is_at("( )") => None,
            _ => return Ok(None),
        };
        let literal = match unit.name.strip_suffix('s').unwrap_or(&unit.name) {
            "row" => Some(written.unwrap_or("1").parse().ok().map(Literal::Rows)),
            "milli" => interval_in("millisecond", written.unwrap_or("1")),
            name => interval_in(name, written.unwrap_or("1")),
        };
        let Some(literal) = literal else { return Ok(None) };
        self.eat("( )");
        let length = literal.map(ExprKind::Literal).ok_or_else(|| {
            Diagnostic::new(count.span, format!("this is no number of {}", unit.name))
                .help("write a whole number, of a smaller unit if need be")
        })?;
        Ok(Some(match written {
            Some(_) => length,
            None => ExprKind::Binary {
                op: BinaryOp::Multiply,
                op_span: unit.span,
                left: count.clone().into(),
                right: Expr { kind: length, span: unit.span }.into(),
            },
        }))
    }

    fn two_values(&mut self, method: &Ident) -> Result<[Expr; 2]> {
        self.each_of(Self::value)?.try_into().map_err(|_| {
            Diagnostic::new(method.span, format!("`{}` takes two arguments", method.name))
        })
    }

    fn membership_in(&mut self, operand: Box<Expr>, negated: bool) -> Result<ExprKind> {
        if self.is_table_chain_ahead(1) {
            return Ok(ExprKind::InQuery {
                operand,
                query: self.only(Self::subquery)?.into(),
                negated,
            });
        }
        Ok(ExprKind::InList { operand, list: self.some_of("a value", Self::value)?, negated })
    }

    /// A chain within an expression, which does not see the window of the chain around it.
    pub(super) fn subquery(&mut self) -> Result<Query> {
        let outer = self.window.take();
        let query = self.table_chain();
        self.window = outer;
        query
    }

    fn matching(
        &mut self,
        language: PatternLanguage,
        operand: Expr,
        negated: bool,
    ) -> Result<ExprKind> {
        let mut arguments = self.some_of("a pattern", Self::value)?;
        if let Some(extra) = arguments.get(2) {
            return Err(Diagnostic::new(
                extra.span,
                "only the escape character can follow a pattern",
            ));
        }
        let pattern = arguments.remove(0);
        Ok(ExprKind::Match(
            Match { language, operand, pattern, escape: arguments.pop(), negated }.into(),
        ))
    }

    fn with_clause(&mut self, operand: Expr, clause: &Ident) -> Result<ExprKind> {
        let ExprKind::Call(mut call) = operand.kind else {
            return Err(Diagnostic::new(
                clause.span,
                format!("`{}` belongs after an aggregate function", clause.name),
            )
            .help(format!("write it like `price.sum().{}(…)`", clause.name)));
        };
        match clause.name.as_str() {
            "distinct" => call.distinct = Some(self.expect("( )").map(|()| clause.span)?),
            "filter" => call.filter = Some(self.only(Self::value)?),
            _ => {
                let name = self.only(Self::name_or_text)?;
                let (partition_by, order_by) = (Vec::new(), Vec::new());
                call.over = Some(WindowSpec {
                    span: name.span,
                    base: Some(name),
                    partition_by,
                    order_by,
                    frame: None,
                });
            }
        }
        Ok(ExprKind::Call(call))
    }
}

/// Only the binder can tell whether the first part of a name is a table or a `ROW`.
fn field(operand: Expr, name: Ident) -> ExprKind {
    match operand.kind {
        ExprKind::Name(parts) => ExprKind::Name(parts.into_iter().chain([name]).collect()),
        _ => ExprKind::Field { base: operand.into(), field: name },
    }
}
