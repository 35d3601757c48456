//! The rules for decimals whose type nobody wrote.
//!
//! Where a result would need more than 38 digits, Flink gives up all but six of its places. A plain
//! decimal keeps 18 or more, and so overflows where Flink's would round.

use table_core::TypeKind;

use super::decimal::Digits;
use super::{map_parts, parts};

const LEAST_SCALE: u8 = 18;

/// What the operands of a result have in common, if one of them is a plain decimal.
#[derive(Debug, Clone, Copy)]
pub struct Plain {
    /// Whether no operand has been rounded by a division.
    pub is_exact: bool,
    least_scale: u8,
}

impl Plain {
    pub fn among(operands: &[&TypeKind]) -> Option<Self> {
        let is_exact = operands.iter().filter_map(|kind| exactness(kind)).reduce(|a, b| a && b)?;
        let scales = operands.iter().filter_map(|kind| Some(Digits::of(kind)?.scale));
        Some(Self { is_exact, least_scale: scales.fold(LEAST_SCALE, u8::max) })
    }

    /// For a quotient.
    pub fn rounded(self) -> Self {
        Self { is_exact: false, least_scale: LEAST_SCALE }
    }

    /// The type of a result that could have these digits.
    pub fn decimal(self, digits: Digits) -> TypeKind {
        with_exactness(digits.decimal(self.least_scale), Some(self.is_exact))
    }
}

/// `result`, as a plain decimal if `operand` is one.
pub fn like(operand: &TypeKind, result: TypeKind) -> TypeKind {
    with_exactness(result, exactness(operand))
}

/// As [`like`], for a result that a division has rounded.
pub fn rounded_like(operand: &TypeKind, result: TypeKind) -> TypeKind {
    with_exactness(result, exactness(operand).map(|_| false))
}

/// `None` unless it is a plain decimal.
fn exactness(kind: &TypeKind) -> Option<bool> {
    if let TypeKind::PlainDecimal { is_exact, .. } = kind { Some(*is_exact) } else { None }
}

fn with_exactness(kind: TypeKind, is_exact: Option<bool>) -> TypeKind {
    match (kind, is_exact) {
        (TypeKind::Decimal { precision, scale }, Some(is_exact)) => {
            TypeKind::PlainDecimal { precision, scale, is_exact }
        }
        (kind, _) => kind,
    }
}

/// The type as its text would be read, in which no decimal is plain.
pub fn as_written(kind: &TypeKind) -> TypeKind {
    match *kind {
        TypeKind::PlainDecimal { precision, scale, .. } => TypeKind::Decimal { precision, scale },
        _ => map_parts(kind, as_written),
    }
}

/// Whether it is or holds a plain decimal.
pub fn has_plain(kind: &TypeKind) -> bool {
    marks(kind).iter().any(Option::is_some)
}

/// For each decimal within the type, whether it is exact if it is plain.
pub fn marks(kind: &TypeKind) -> Vec<Option<bool>> {
    match kind.is_decimal() {
        true => vec![exactness(kind)],
        false => parts(kind).into_iter().flat_map(|part| marks(&part.kind)).collect(),
    }
}

/// The type that had these [`marks`] before it was written.
pub fn marked(kind: &TypeKind, marks: &mut impl Iterator<Item = Option<bool>>) -> TypeKind {
    match kind.is_decimal() {
        true => with_exactness(kind.clone(), marks.next().flatten()),
        false => map_parts(kind, |part| marked(part, marks)),
    }
}
