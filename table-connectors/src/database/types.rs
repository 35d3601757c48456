//! The type of a server's column, and which declared types go with it.

use table_core::TypeKind;

#[derive(Debug, Clone, PartialEq)]
pub enum ColumnType {
    Boolean,
    /// MySQL's `TINYINT(1)` and `BIT(1)`, which can be declared as either.
    BooleanOrInteger,
    Integer {
        bits: u32,
        is_signed: bool,
    },
    /// Its precision and scale, unless it takes any number.
    Decimal(Option<(i32, i32)>),
    Float,
    Double,
    Text,
    /// A value of an enum. The server orders those by their places, and not as texts.
    Label,
    Bytes,
    Date,
    /// Each with the digits of a second that it keeps.
    Time(u8),
    Timestamp(u8),
    Instant(u8),
    Array(Box<Self>),
    Unsupported,
}

fn bits_of(declared: &TypeKind) -> Option<u32> {
    Some(match declared {
        TypeKind::TinyInt => 8,
        TypeKind::SmallInt => 16,
        TypeKind::Int => 32,
        TypeKind::BigInt => 64,
        _ => return None,
    })
}

impl ColumnType {
    /// Whether `declared` holds each of its values. Those of a decimal that no type holds are checked one by one.
    pub fn is_readable_as(&self, declared: &TypeKind) -> bool {
        match (self, declared) {
            (&Self::Integer { bits, is_signed }, &TypeKind::Decimal { precision, scale }) => {
                u32::from(precision - scale) > (1_u128 << (bits - u32::from(is_signed))).ilog10()
            }
            (&Self::Integer { bits, is_signed }, _) => {
                bits_of(declared) >= Some(bits + u32::from(!is_signed))
            }
            (Self::Decimal(None | Some((39.., _))), TypeKind::Decimal { .. }) => true,
            (&Self::Decimal(Some((digits, places))), &TypeKind::Decimal { precision, scale }) => {
                i32::from(scale) >= places && i32::from(precision - scale) >= digits - places
            }
            (&Self::Decimal(Some((digits, 0))), _) => bits_of(declared)
                .is_some_and(|bits| (1_u64 << (bits - 1)).ilog10().cast_signed() >= digits),
            (Self::Float, TypeKind::Double) => true,
            (Self::Array(own), TypeKind::Array(element)) => {
                own.is_readable_as(innermost(&element.kind))
            }
            _ => self.is_like(declared),
        }
    }

    /// Whether it takes the values of `declared` without rounding them. The server refuses one that is too large.
    pub fn is_writable_from(&self, declared: &TypeKind) -> bool {
        let scale = match declared {
            TypeKind::Decimal { scale, .. } => Some(i32::from(*scale)),
            _ => bits_of(declared).map(|_| 0),
        };
        match (self, declared) {
            (Self::Integer { .. }, _) => scale == Some(0),
            (Self::Decimal(digits), _) => {
                scale.is_some_and(|scale| digits.is_none_or(|(_, places)| places >= scale))
            }
            (Self::Double, TypeKind::Float) => true,
            (Self::Array(own), TypeKind::Array(element)) => {
                own.is_writable_from(innermost(&element.kind))
            }
            _ => self.is_like(declared),
        }
    }

    fn is_like(&self, declared: &TypeKind) -> bool {
        match (self, declared) {
            (Self::Boolean | Self::BooleanOrInteger, TypeKind::Boolean)
            | (Self::Float, TypeKind::Float)
            | (Self::Double, TypeKind::Double)
            | (Self::Date, TypeKind::Date)
            | (Self::Time(_), TypeKind::Time(_))
            | (Self::Timestamp(_), TypeKind::Timestamp(_))
            | (Self::Instant(_), TypeKind::TimestampLtz(_)) => true,
            (Self::BooleanOrInteger, _) => declared.is_integer(),
            (Self::Text | Self::Label, _) => declared.is_text(),
            (Self::Bytes, _) => declared.is_binary(),
            _ => false,
        }
    }

    /// The type to declare for it, if there is one.
    pub fn in_sql(&self) -> Option<String> {
        Some(match *self {
            Self::Boolean | Self::BooleanOrInteger => "BOOLEAN".to_owned(),
            Self::Integer { .. } => {
                let all = [TypeKind::TinyInt, TypeKind::SmallInt, TypeKind::Int, TypeKind::BigInt];
                let narrowest = all.into_iter().find(|kind| self.is_readable_as(kind));
                narrowest.map_or("DECIMAL(20, 0)".to_owned(), |kind| kind.to_string())
            }
            Self::Decimal(Some((digits @ ..=38, places @ 0..))) => {
                format!("DECIMAL({digits}, {places})")
            }
            Self::Decimal(_) => "DECIMAL(38, 18)".to_owned(),
            Self::Float => "FLOAT".to_owned(),
            Self::Double => "DOUBLE".to_owned(),
            Self::Text | Self::Label => "STRING".to_owned(),
            Self::Bytes => "BYTES".to_owned(),
            Self::Date => "DATE".to_owned(),
            Self::Time(digits) => format!("TIME({digits})"),
            Self::Timestamp(digits) => format!("TIMESTAMP({digits})"),
            Self::Instant(digits) => format!("TIMESTAMP_LTZ({digits})"),
            Self::Array(ref element) => format!("ARRAY<{}>", element.in_sql()?),
            Self::Unsupported => return None,
        })
    }
}

/// PostgreSQL's type of an array does not say how many dimensions it has.
fn innermost(declared: &TypeKind) -> &TypeKind {
    if let TypeKind::Array(element) = declared { innermost(&element.kind) } else { declared }
}
