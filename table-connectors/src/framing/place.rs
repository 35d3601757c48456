//! A place in the text of a file, and what is known of the bytes before it.

use crc32fast::Hasher;

#[derive(Debug, Clone, Copy)]
pub struct Place {
    /// In the text that the file has once it is unpacked and turned into UTF-8.
    pub offset: u64,
    /// The number of the next line.
    pub line: u64,
    /// The CRC-32 of all the text before it. `None` if nothing will come back to this place.
    pub checksum: Option<u32>,
    pub ending: Ending,
}

/// How the last line before a place ends, if that line was taken as its file's last.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Whole,
    /// With a carriage return, to which a line feed would still belong.
    Return,
    Missing,
}

table_core::persist! {
    [] Place { offset, line, checksum, ending }
}
table_core::persist_variants! { Ending { Whole, Return, Missing } }

impl Place {
    pub const START: Self = Self { offset: 0, line: 1, checksum: Some(0), ending: Ending::Whole };
    pub const UNHASHED_START: Self = Self { checksum: None, ..Self::START };

    /// Moves past these bytes, without counting their lines.
    pub fn pass(&mut self, bytes: &[u8]) {
        self.offset += bytes.len() as u64;
        self.checksum = self.checksum.map(|checksum| {
            let mut hasher = Hasher::new_with_initial(checksum);
            hasher.update(bytes);
            hasher.finalize()
        });
    }

    /// As [`Place::pass`], for bytes that another thread has hashed.
    pub fn pass_hashed(&mut self, length: u64, checksum: Option<u32>) {
        self.offset += length;
        self.checksum = self.checksum.zip(checksum).map(|(before, added)| {
            let mut hasher = Hasher::new_with_initial(before);
            hasher.combine(&Hasher::new_with_initial_len(added, length));
            hasher.finalize()
        });
    }

    /// Whether both have the same text before them.
    pub fn follows_same_text(&self, other: &Self) -> bool {
        self.offset == other.offset && self.checksum.is_some() && self.checksum == other.checksum
    }
}

impl Ending {
    /// That of a text with this last byte, in a format whose lines end with one of `line_ends`.
    pub fn of(last: u8, line_ends: [u8; 2]) -> Self {
        match last {
            b'\n' => Self::Whole,
            _ if line_ends.contains(&last) => Self::Return,
            _ => Self::Missing,
        }
    }
}
