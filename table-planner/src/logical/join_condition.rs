//! A join's condition, split into what a hash table can answer and the rest.

use super::{Join, ids};
use crate::expr::{ColumnSet, Expr, ExprKind, Label};

/// All its parts must hold for a pair of rows to match.
#[derive(Debug, Default)]
pub struct JoinCondition {
    pub keys: Vec<JoinKey>,
    /// For each side, the parts that read only it, and can be evaluated early without harm.
    pub filters: [Vec<Expr>; 2],
    pub residual: Vec<Expr>,
}

/// An equality between the sides.
#[derive(Debug)]
pub struct JoinKey {
    /// They have one Rust type, apart from nullability, or are two decimals.
    pub values: [Expr; 2],
    pub nulls: NullMatches,
    /// The part of the condition that it stands for.
    pub written: Expr,
}

/// What a NULL in a key matches.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NullMatches {
    /// `=`.
    Nothing,
    /// `IS NOT DISTINCT FROM`.
    Null,
    /// `(a = b) IS NOT FALSE`, of which `NOT IN` is made.
    Everything,
}

impl Join {
    pub fn side_columns(&self) -> [ColumnSet; 2] {
        [ids(&self.left.columns), ids(&self.right.columns)]
    }

    pub fn split_condition(&self) -> JoinCondition {
        let (sides, mut split) = (self.side_columns(), JoinCondition::default());
        for part in self.condition.clone().into_conjuncts() {
            let read = part.columns();
            let side = sides.iter().position(|side| read.is_subset(side));
            match (JoinKey::of(&part, sides.each_ref()), side) {
                (Some(key), _) => split.keys.push(key),
                (_, Some(side)) if !part.can_fail() && !part.is_volatile() => {
                    split.filters[side].push(part);
                }
                _ => split.residual.push(part),
            }
        }
        split
    }
}

impl JoinKey {
    /// `None` unless this part of a condition equates a value of each side.
    pub fn of(part: &Expr, [left, right]: [&ColumnSet; 2]) -> Option<Self> {
        let ((a, b), nulls) = equality(part).filter(|_| !part.is_volatile())?;
        let is_of = |value: &Expr, side| {
            let read = value.columns();
            !read.is_empty() && read.is_subset(side)
        };
        let values =
            [[a, b], [b, a]].into_iter().find(|[a, b]| is_of(a, left) && is_of(b, right))?;
        Some(Self { values: values.map(Expr::clone), nulls, written: part.clone() })
    }
}

impl Expr {
    /// The operands of `=`, if this condition is one.
    pub fn as_equality(&self) -> Option<(&Expr, &Expr)> {
        self.tested_by(" IS TRUE").unwrap_or(self).as_call()?.operands_of("=")
    }

    /// The operand, if this is the given test, such as `" IS NULL"`.
    pub fn tested_by(&self, words: &str) -> Option<&Expr> {
        let is_wanted =
            matches!(&self.as_call()?.kernel.label, Label::Postfix(own) if own == words);
        is_wanted.then(|| self.children()[0])
    }

    /// The operand, if this is a `NOT`.
    pub fn as_negation(&self) -> Option<&Expr> {
        (self.as_call()?.kernel.label == Label::Prefix("NOT ")).then(|| self.children()[0])
    }

    /// The parts of a `NOT NULL` condition of which one must hold.
    pub fn disjuncts(&self) -> Vec<&Expr> {
        match &self.kind {
            ExprKind::Or(operands) => operands.iter().flat_map(Self::disjuncts).collect(),
            _ => vec![self],
        }
    }
}

fn equality(part: &Expr) -> Option<((&Expr, &Expr), NullMatches)> {
    if let Some(operands) = part.as_call().and_then(|call| call.operands_of("IS NOT DISTINCT FROM"))
    {
        return Some((operands, NullMatches::Null));
    }
    if let Some(tested) = part.as_negation().and_then(|inner| inner.tested_by(" IS FALSE")) {
        return Some((tested.as_equality()?, NullMatches::Everything));
    }
    let mut others = part.disjuncts();
    let equal = others.iter().position(|branch| branch.as_equality().is_some())?;
    let (a, b) = others.remove(equal).as_equality()?;
    let nulls = match &others[..] {
        [] => NullMatches::Nothing,
        [Expr { kind: ExprKind::And(tests), .. }]
            if tests.len() == 2 && are_null_tests(&tests.iter().collect::<Vec<_>>(), [a, b]) =>
        {
            NullMatches::Null
        }
        tests if are_null_tests(tests, [a, b]) => NullMatches::Everything,
        _ => return None,
    };
    Some(((a, b), nulls))
}

/// Whether these are `IS NULL` of each value that can be NULL, and nothing else.
fn are_null_tests(tests: &[&Expr], values: [&Expr; 2]) -> bool {
    let tested = tests.iter().map(|test| test.tested_by(" IS NULL").map(uncast));
    let Some(tested) = tested.collect::<Option<Vec<_>>>() else { return false };
    let values = values.map(uncast);
    tested.iter().all(|value| values.contains(value))
        && values
            .iter()
            .all(|value| tested.contains(value) || (tests.len() < 2 && !value.is_nullable()))
}

/// Without the conversions that leave NULL as it is, and make no other value NULL.
fn uncast(value: &Expr) -> &Expr {
    let is_plain = match &value.kind {
        ExprKind::Call(call) => call.kernel.label == Label::Cast && !call.kernel.gives_option(),
        kind => matches!(kind, ExprKind::Nullable(_)),
    };
    match value.children()[..] {
        [inner] if is_plain => uncast(inner),
        _ => value,
    }
}
