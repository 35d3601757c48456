//! The ways in which people and spreadsheets write numbers and dates. Where a spelling can mean two
//! things, both are given, and the column's [conventions](super::conventions) choose.

pub mod date;
pub mod number;
