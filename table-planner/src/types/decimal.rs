//! The precision and scale of exact numbers, and of what is computed from them.

use table_core::TypeKind;

/// How many digits stand before and after the point. It may be more than a `DECIMAL` holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Digits {
    pub whole: u8,
    pub scale: u8,
}

const MOST: u8 = TypeKind::MAX_PRECISION;

impl Digits {
    /// `None` unless the type is an integer or a `DECIMAL`.
    pub fn of(kind: &TypeKind) -> Option<Self> {
        let (precision, scale) = match *kind {
            TypeKind::TinyInt => (3, 0),
            TypeKind::SmallInt => (5, 0),
            TypeKind::Int => (10, 0),
            TypeKind::BigInt => (19, 0),
            TypeKind::Decimal { precision, scale }
            | TypeKind::PlainDecimal { precision, scale, .. } => (precision, scale),
            _ => return None,
        };
        Some(Self { whole: precision - scale, scale })
    }

    pub fn precision(self) -> u8 {
        self.whole + self.scale
    }

    pub fn holds(self, other: Self) -> bool {
        self.whole >= other.whole && self.scale >= other.scale
    }

    /// Past 38 digits, the scale gives way, but not below `least_scale`.
    pub fn decimal(self, least_scale: u8) -> TypeKind {
        let scale = self.scale.min(MOST.saturating_sub(self.whole).max(least_scale));
        TypeKind::Decimal { precision: (self.whole + scale).clamp(1, MOST), scale }
    }

    /// The digits that hold both.
    pub fn union(self, other: Self) -> Self {
        Self { whole: self.whole.max(other.whole), scale: self.scale.max(other.scale) }
    }

    pub fn common(self, other: Self) -> TypeKind {
        self.union(other).decimal(0)
    }

    pub fn sum(self, other: Self) -> Self {
        Self { whole: self.whole.max(other.whole) + 1, scale: self.scale.max(other.scale) }
    }

    pub fn product(self, other: Self) -> Self {
        Self { whole: self.whole + other.whole + 1, scale: self.scale + other.scale }
    }

    pub fn quotient(self, divisor: Self) -> Self {
        let scale = (self.scale + divisor.precision() + 1).max(6);
        Self { whole: self.whole + divisor.scale, scale }
    }

    pub fn remainder(self, divisor: Self) -> Self {
        Self { whole: self.whole.min(divisor.whole), scale: self.scale.max(divisor.scale) }
    }
}
