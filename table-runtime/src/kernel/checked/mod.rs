//! The kernels that fail where Flink's would wrap, saturate or give NULL. Each takes the arguments
//! of the kernel that it replaces.

pub mod cast;
pub mod decimal;
pub mod float;
pub mod integer;
pub mod temporal;

use std::fmt::Display;

use table_core::Decimal;

use super::Fault;

/// A type of number, as an error speaks of it.
pub trait Number {
    fn name() -> String;

    /// What to do about a result that does not fit. `operand` says what to change: "its argument".
    fn cure(operand: &str) -> String;
}

macro_rules! numbers {
    ($($number:ty: $name:literal, $cure:literal;)*) => {$(
        impl Number for $number {
            fn name() -> String {
                $name.to_owned()
            }

            fn cure(operand: &str) -> String {
                format!($cure, operand)
            }
        }
    )*};
}
numbers! {
    i8: "TINYINT", "widen {} with `CAST(… AS INT)`";
    i16: "SMALLINT", "widen {} with `CAST(… AS INT)`";
    i32: "INT", "widen {} with `CAST(… AS BIGINT)`";
    i64: "BIGINT", "widen {} with `CAST(… AS DECIMAL(38, 0))`";
    f32: "FLOAT", "widen {} with `CAST(… AS DOUBLE)`";
    f64: "DOUBLE", "no type is wider, so scale {} down";
}

impl<const P: u8, const S: u8> Number for Decimal<P, S> {
    fn name() -> String {
        format!("DECIMAL({P}, {S})")
    }

    fn cure(operand: &str) -> String {
        match (P, S) {
            (38, 0) => format!("widen {operand} with `CAST(… AS DOUBLE)`"),
            (38, _) => format!("`CAST` {operand} to a DECIMAL with fewer places, or to DOUBLE"),
            _ => format!("`CAST` {operand} to a wider DECIMAL"),
        }
    }
}

#[cold]
#[inline(never)]
fn overflow<T: Number>() -> Fault {
    Fault::new(format!("the result overflows {} ({})", T::name(), T::cure("an operand")))
}

/// For the aggregate function of this name.
#[cold]
#[inline(never)]
pub(crate) fn overflow_of<T: Number>(function: &str) -> Fault {
    Fault::new(format!("{function} overflows {} ({})", T::name(), T::cure("its argument")))
}

/// For a cast of `value`.
#[cold]
#[inline(never)]
pub(super) fn misfit(value: impl Display, target: &str) -> Fault {
    let cure = "`CAST` it to a wider type, or take NULL with `TRY_CAST`";
    Fault(
        Fault::new(format!("{value} overflows {target} ({cure})")).0.with_value(value.to_string()),
    )
}
