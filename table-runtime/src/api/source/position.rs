//! The types that can be the position of a resumable stream.

use std::collections::BTreeMap;

use table_core::for_each_tuple;
use table_core::persist::Persist;

use crate::io::source::describe::{bytes_literal, text_literal};

/// Where a [`Resumable`](super::Resumable) stream stands: an integer of 32 or 64 bits, a `usize`, a `String` or a
/// `Vec<u8>`, or an `Option`, a tuple, a `Vec` or a `BTreeMap` of positions.
///
/// Their bytes are part of the checkpoints' format, so no other type can implement it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be saved as the position of a stream",
    note = "use a `u64`, an `i64`, a `String` or a `Vec<u8>`, or a tuple, a `Vec` or a `BTreeMap` of those"
)]
pub trait Position: Persist + Clone {
    /// As a SQL value.
    #[doc(hidden)]
    fn describe_position(&self) -> String {
        let mut bytes = Vec::new();
        self.store(&mut bytes);
        bytes_literal(&bytes)
    }
}

macro_rules! integer_positions {
    ($($integer:ty),*) => {$(
        impl Position for $integer {
            fn describe_position(&self) -> String {
                self.to_string()
            }
        }
    )*};
}
integer_positions!(i32, i64, u32, u64, usize);

impl Position for String {
    fn describe_position(&self) -> String {
        text_literal(self)
    }
}

impl Position for Vec<u8> {
    fn describe_position(&self) -> String {
        bytes_literal(self)
    }
}

impl<P: Position> Position for Option<P> {
    fn describe_position(&self) -> String {
        self.as_ref().map_or_else(|| "NULL".to_owned(), P::describe_position)
    }
}

impl<P: Position> Position for Vec<P> {
    fn describe_position(&self) -> String {
        format!("[{}]", list(&mut self.iter().map(P::describe_position)))
    }
}

impl<K: Position + Ord, P: Position> Position for BTreeMap<K, P> {
    fn describe_position(&self) -> String {
        let entry = |(key, value): (&K, &P)| {
            format!("{}={}", key.describe_position(), value.describe_position())
        };
        format!("{{{}}}", list(&mut self.iter().map(entry)))
    }
}

macro_rules! tuple_position {
    ($($P:ident $i:tt),*) => {
        impl<$($P: Position),*> Position for ($($P,)*) {
            fn describe_position(&self) -> String {
                format!("({})", list(&mut [$(self.$i.describe_position()),*].into_iter()))
            }
        }
    };
}
for_each_tuple!(tuple_position);

const MOST_LISTED: usize = 32;

fn list(items: &mut dyn Iterator<Item = String>) -> String {
    let mut listed: Vec<_> = items.take(MOST_LISTED).collect();
    listed.extend(items.next().map(|_| "…".to_owned()));
    listed.join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_position_reads_as_a_sql_value() {
        let offsets = BTreeMap::from([("it's".to_owned(), 7u64), ("z".to_owned(), 0)]);
        let position = (-1i64, offsets, vec![Some(vec![0u8, 255]), None]);
        assert_eq!(position.describe_position(), "(-1, {'it''s'=7, 'z'=0}, [x'00ff', NULL])");
    }

    #[test]
    fn a_long_list_is_cut() {
        assert!((0..1000).collect::<Vec<u32>>().describe_position().ends_with(", 30, 31, …]"));
    }
}
