//! The functions that Flink has and we lack.

pub const UNSUPPORTED: &[&str] = &["PERCENTILE"];

pub fn is_unsupported(name: &str) -> bool {
    UNSUPPORTED.contains(&name)
}
