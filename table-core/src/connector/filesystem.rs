//! The options and the metadata of the `filesystem` connector.

use super::{FORMAT, Key, Kind, SINK_PARALLELISM};
use crate::{DataType, TypeKind};

pub const PATH: Key = Key::required("path", Kind::Text);
pub const MONITOR_INTERVAL: Key = Key::optional("source.monitor-interval", Kind::Duration);
pub const PATH_PATTERN: Key = Key::optional("source.path.regex-pattern", Kind::Pattern);
pub const CHARSET: Key = Key::optional("source.charset", Kind::Choice(CHARSETS));
pub const FILE_SIZE: Key = Key::with_default("sink.rolling-policy.file-size", Kind::Size, "128 MB");
pub const ROLLOVER: Key =
    Key::with_default("sink.rolling-policy.rollover-interval", Kind::Duration, "30 min");
pub const INACTIVITY: Key =
    Key::with_default("sink.rolling-policy.inactivity-interval", Kind::Duration, "30 min");

/// The character sets that a file can be read in. Each is a label of the WHATWG Encoding Standard.
const CHARSETS: &[&str] = &[
    "UTF-8",
    "UTF-16LE",
    "UTF-16BE",
    "windows-874",
    "windows-1250",
    "windows-1251",
    "windows-1252",
    "windows-1253",
    "windows-1254",
    "windows-1255",
    "windows-1256",
    "windows-1257",
    "windows-1258",
    "ISO-8859-1",
    "ISO-8859-2",
    "ISO-8859-3",
    "ISO-8859-4",
    "ISO-8859-5",
    "ISO-8859-6",
    "ISO-8859-7",
    "ISO-8859-8",
    "ISO-8859-9",
    "ISO-8859-10",
    "ISO-8859-13",
    "ISO-8859-14",
    "ISO-8859-15",
    "ISO-8859-16",
    "IBM866",
    "KOI8-R",
    "KOI8-U",
    "macintosh",
    "Big5",
    "EUC-JP",
    "EUC-KR",
    "GB18030",
    "GBK",
    "ISO-2022-JP",
    "Shift_JIS",
];

pub const KEYS: &[Key] = &[
    PATH,
    FORMAT,
    MONITOR_INTERVAL,
    PATH_PATTERN,
    CHARSET,
    FILE_SIZE,
    ROLLOVER,
    INACTIVITY,
    SINK_PARALLELISM,
    // Not read: a part file is closed when it is due, and plans use no statistics.
    Key::optional("sink.rolling-policy.check-interval", Kind::Duration),
    Key::optional("source.report-statistics", Kind::Choice(&["NONE", "ALL"])),
];

/// Flink has these, or options that start with them, and we do not.
pub const UNSUPPORTED: &[&str] = &[
    "auto-compaction",
    "compaction.",
    "partition.",
    "sink.partition-commit.",
    "sink.shuffle-by-partition.",
];

/// What a metadata column can say of a row's file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Metadata {
    Path,
    Name,
    Size,
    ModificationTime,
}

impl Metadata {
    pub const ALL: [(&str, Self); 4] = [
        ("file.path", Self::Path),
        ("file.name", Self::Name),
        ("file.size", Self::Size),
        ("file.modification-time", Self::ModificationTime),
    ];

    pub fn named(key: &str) -> Option<Self> {
        Self::ALL.into_iter().find_map(|(name, metadata)| (name == key).then_some(metadata))
    }

    pub fn data_type(self) -> DataType {
        match self {
            Self::Path | Self::Name => TypeKind::STRING.not_null(),
            Self::Size => TypeKind::BigInt.not_null(),
            Self::ModificationTime => TypeKind::TimestampLtz(3).not_null(),
        }
    }
}
