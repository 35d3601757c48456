//! The functions that Flink has and we lack.

pub const UNSUPPORTED: &[&str] = &[
    "BITMAP_AND",
    "BITMAP_ANDNOT",
    "BITMAP_BUILD",
    "BITMAP_CARDINALITY",
    "BITMAP_FROM_BYTES",
    "BITMAP_OR",
    "BITMAP_TO_ARRAY",
    "BITMAP_TO_BYTES",
    "BITMAP_TO_STRING",
    "BITMAP_XOR",
    "OBJECT_OF",
    "OBJECT_UPDATE",
    "PARSE_JSON",
    "PERCENTILE",
    "TRY_PARSE_JSON",
];

pub fn is_unsupported(name: &str) -> bool {
    UNSUPPORTED.contains(&name)
}
