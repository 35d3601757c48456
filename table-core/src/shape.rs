//! What the stored bytes of a type consist of, so that code which does not know the type can read them.

use std::fmt;

/// The layout of a [`Persist`](crate::persist::Persist) type. It has no Rust names, so renaming a
/// struct or a field leaves it as it is. Its text is stored in checkpoints, and must not change.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// One LEB128 number, with the name of what it stands for.
    Integer(&'static str),
    /// This many bytes.
    Float(usize),
    /// The digits, as an integer, of a decimal with this precision and scale.
    Decimal(u8, u8),
    Text,
    Bytes,
    Option(&'static Shape),
    List(&'static Shape),
    /// The columns of a row or a key, or the accumulators of a group.
    Tuple(&'static [Shape]),
    Struct(&'static [Shape]),
    /// What a join holds of its left and of its right input.
    Sides(&'static [Shape; 2]),
    /// The accumulators of one group, of which a later version of the job may have others.
    Aggregates(&'static Shape),
    /// The number of one of these, and then that one.
    Variants(&'static [Shape]),
    /// A type that is no part of any operator's state.
    Opaque,
}

impl Shape {
    /// The shapes that stand directly within this one.
    pub fn parts(self) -> &'static [Shape] {
        match self {
            Self::Option(part) | Self::List(part) | Self::Aggregates(part) => {
                std::slice::from_ref(part)
            }
            Self::Tuple(parts) | Self::Struct(parts) | Self::Variants(parts) => parts,
            Self::Sides(sides) => sides,
            _ => &[],
        }
    }

    /// Whether no part of it is [`Shape::Opaque`].
    pub fn is_known(self) -> bool {
        self != Self::Opaque && self.parts().iter().all(|part| part.is_known())
    }
}

/// For example `(text,option[i64])`.
impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (open, close) = match self {
            Self::Integer(name) => return f.write_str(name),
            Self::Float(bytes) => return write!(f, "f{}", bytes * 8),
            Self::Decimal(precision, scale) => return write!(f, "decimal{precision}.{scale}"),
            Self::Text => return f.write_str("text"),
            Self::Bytes => return f.write_str("bytes"),
            Self::Opaque => return f.write_str("opaque"),
            Self::Tuple(_) => ("(", ")"),
            Self::Struct(_) => ("{", "}"),
            Self::Option(_) => ("option[", "]"),
            Self::List(_) => ("list[", "]"),
            Self::Aggregates(_) => ("aggregates[", "]"),
            Self::Sides(_) => ("sides[", "]"),
            Self::Variants(_) => ("variants[", "]"),
        };
        f.write_str(open)?;
        for (at, part) in self.parts().iter().enumerate() {
            write!(f, "{}{part}", if at == 0 { "" } else { "," })?;
        }
        f.write_str(close)
    }
}
