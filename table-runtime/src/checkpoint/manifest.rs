//! The bytes of a checkpoint's manifest. `docs/checkpoints.md` describes them.

use table_core::persist::Persist;

use super::outputs::Outputs;
use super::transactions::Transaction;
use super::{format_1, refusal};

use crate::{Error, Result};

const MAGIC: &[u8] = b"typed-table checkpoint\n";

const VERSION: u32 = 2;

#[derive(Default, PartialEq)]
pub enum Format {
    /// The format of release 0.1, which is only read.
    One(format_1::PartFiles),
    #[default]
    Two,
}

#[derive(Default)]
pub struct Contents {
    pub format: Format,
    pub outputs: Outputs,
    pub has_finished: bool,
    /// What the sinks have prepared, and commit once this checkpoint is stored.
    pub transactions: Vec<Transaction>,
    /// The order in which the inputs are read next.
    pub schedule: Vec<u8>,
    /// The reset of the watermarks that the job was started with.
    pub watermark_reset: Option<i64>,
    pub parts: Vec<SavedPart>,
}

pub struct SavedPart {
    pub heading: Heading,
    /// A manifest has it empty if it stands in a blob.
    pub state: Vec<u8>,
    pub blob: Option<Blob>,
}

pub struct Heading {
    /// The hashes of its identity, completed by the values of the job's parameters.
    pub identity: [u64; 2],
    /// A hash of what its rows are for: its `INSERT`, and its branch there.
    pub place: u64,
    /// The stable name of its kind of part.
    pub tag: String,
    pub description: String,
    /// Whether results are wrong without it.
    pub is_essential: bool,
    /// The table that it works for. `None` for an input.
    pub sink: Option<String>,
    /// The columns that it stores without reading them: the input that has each, and its identity.
    pub carried: Vec<(usize, u64)>,
}

/// A file beside the manifest, which never changes, and which later manifests can share.
#[derive(Clone, Copy, PartialEq)]
pub struct Blob {
    /// The number of the checkpoint that wrote it, and its number there.
    pub name: (u64, usize),
    pub length: usize,
    pub checksum: u32,
}

table_core::persist! {
    [] Outputs { sinks, destinations, job }
    [] SavedPart { heading, state, blob }
    [] Heading { identity, place, tag, description, is_essential, sink, carried }
    [] Blob { name, length, checksum }
}

impl Contents {
    pub fn manifest(&self) -> Vec<u8> {
        let mut out = [MAGIC, &VERSION.to_le_bytes()].concat();
        self.outputs.store(&mut out);
        self.has_finished.store(&mut out);
        self.transactions.store(&mut out);
        self.schedule.store(&mut out);
        self.watermark_reset.store(&mut out);
        self.parts.store(&mut out);
        let checksum = crc32fast::hash(&out);
        out.extend(checksum.to_le_bytes());
        out
    }

    /// Reads a manifest of any format, and the blobs that it names.
    pub fn read(manifest: &[u8], read_blob: impl Fn(&Blob) -> Result<Vec<u8>>) -> Result<Self> {
        let (checked, checksum) =
            manifest.split_last_chunk().ok_or_else(|| damaged("it is cut short"))?;
        let (version, mut body) = checked
            .strip_prefix(MAGIC)
            .and_then(<[u8]>::split_first_chunk)
            .ok_or_else(|| damaged("it does not start as one"))?;
        if crc32fast::hash(checked) != u32::from_le_bytes(*checksum) {
            return Err(damaged("its checksum is wrong"));
        }
        let contents = match u32::from_le_bytes(*version) {
            VERSION => Self::load(&mut body),
            format_1::VERSION => format_1::load_contents(&mut body),
            other => {
                return Err(refusal(format!(
                    "this checkpoint has the format {other}, which needs a later release of typed-table"
                )));
            }
        };
        let mut contents = contents.filter(|_| body.is_empty()).ok_or_else(malformed)?;
        for part in &mut contents.parts {
            if let Some(blob) = &part.blob {
                part.state = read_blob(blob)?;
            }
        }
        Ok(contents)
    }

    fn load(body: &mut &[u8]) -> Option<Self> {
        let (outputs, has_finished, transactions, schedule, watermark_reset, parts) =
            Persist::load(body)?;
        let format = Format::Two;
        Some(Self { format, outputs, has_finished, transactions, schedule, watermark_reset, parts })
    }

    pub fn blobs(&self) -> Vec<Blob> {
        self.parts.iter().filter_map(|part| part.blob).collect()
    }
}

pub fn malformed() -> Error {
    damaged("its parts do not add up")
}

pub fn damaged(why: &str) -> Error {
    refusal(format!(
        "this checkpoint is damaged: {why}; an older one would repeat output, so put a whole copy in its place, \
         or remove its directory to start from the beginning"
    ))
}
