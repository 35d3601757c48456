//! What the expressions around an aggregate need.

use super::Fault;

/// The conditions as bits, the first one lowest.
#[inline(always)]
pub fn bits(conditions: &[bool]) -> i64 {
    conditions.iter().rev().fold(0, |bits, &holds| bits << 1 | i64::from(holds))
}

/// Whether a grouping set has a key. `absent` has a bit for each key that the set lacks.
#[inline(always)]
pub fn is_grouped(absent: i64, key: i64) -> bool {
    absent & key == 0
}

/// `GROUPING`: a bit for each of the keys that the set lacks, the first one highest.
#[inline]
pub fn grouping(absent: i64, keys: &[i64]) -> i64 {
    keys.iter().fold(0, |bits, &key| bits << 1 | i64::from(!is_grouped(absent, key)))
}

/// For `PERCENTILE`.
pub fn percentage(value: f64) -> Result<f64, Fault> {
    if (0.0..=1.0).contains(&value) {
        Ok(value)
    } else {
        Err(Fault::new(format!("the percentage {value} is not between 0 and 1")))
    }
}

pub fn percentages(values: &[f64]) -> Result<&[f64], Fault> {
    values.iter().try_for_each(|value| percentage(*value).map(drop)).map(|()| values)
}

/// Whether a group that may have only one row has it.
#[inline]
pub fn has_single_row(rows: i64) -> Result<bool, Fault> {
    match rows {
        ..=1 => Ok(rows == 1),
        _ => Err(Fault::new(format!("a single value is wanted, and there are {rows} rows"))),
    }
}
