//! The bytes of a checkpoint's manifest. `docs/checkpoints.md` describes them.

use table_core::persist::{Persist, load_bytes, store_bytes};

use super::outputs::{OutputDetails, Outputs};
use super::transactions::Transaction;
use super::{format_1, refusal};
use crate::io::source::SavedTally;

use crate::state::saved::{Blob, Chains, damaged};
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
    /// The checkpoint that the job was told to go back to.
    pub went_back_to: Option<String>,
    pub parts: Vec<SavedPart>,
    /// The records of the keyed states, with those of the queries that the job reads.
    pub chains: Chains,
    /// The number of the checkpoint, which is 0 for a snapshot.
    pub number: u64,
}

pub struct SavedPart {
    pub heading: Heading,
    /// A manifest has it empty if it stands in a blob.
    pub state: Vec<u8>,
    pub blob: Option<Blob>,
    /// `None` unless it is an input. Inside are its splits and their positions, in words.
    pub positions: Option<Vec<(String, String)>>,
    /// For an input that can be replayed, what it has given.
    pub tally: Option<SavedTally>,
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
    /// The columns that it stores without reading them: each with the input that has it.
    pub carried: Vec<(usize, Named)>,
    pub aggregates: Vec<Named>,
    /// For each of its inputs, a hash of the filters on inserted rows, with the values of their parameters.
    pub filters: Vec<u64>,
}

/// A column or an aggregate.
#[derive(Clone)]
pub struct Named {
    pub name: String,
    pub identity: u64,
}

table_core::persist! {
    [] Outputs { sinks, details, destinations, job }
    [] OutputDetails { columns, key, updates, timing, filters, rows }
    [] Named { name, identity }
    [] SavedPart { heading, state, blob, positions, tally }
    [] Heading { identity, place, tag, description, is_essential, sink, carried, aggregates, filters }

}

impl Contents {
    /// All but its number, so that two checkpoints of the same state have the same body.
    pub fn body(&self) -> Vec<u8> {
        let mut out = Vec::new();
        self.outputs.store(&mut out);
        self.has_finished.store(&mut out);
        self.transactions.store(&mut out);
        self.schedule.store(&mut out);
        self.watermark_reset.store(&mut out);
        self.went_back_to.store(&mut out);
        self.parts.store(&mut out);
        self.chains.chains.store(&mut out);
        out
    }

    fn load(body: &mut &[u8]) -> Option<Self> {
        let (
            outputs,
            has_finished,
            transactions,
            schedule,
            watermark_reset,
            went_back_to,
            parts,
            chains,
        ) = Persist::load(body)?;
        let (format, chains) = (Format::Two, Chains { chains, ..Chains::default() });
        Some(Self {
            format,
            outputs,
            has_finished,
            transactions,
            schedule,
            watermark_reset,
            went_back_to,
            parts,
            chains,
            number: 0,
        })
    }

    /// Reads a manifest of any format that has one checkpoint.
    pub fn read_snapshot(manifest: &[u8]) -> Result<Self> {
        Self::read(manifest, None)
    }

    /// Reads the last whole checkpoint of a manifest. If a job may have appended to it, `synced` is the
    /// number of the last one that is known to have reached the disk. What follows that may be torn.
    pub fn read(manifest: &[u8], synced: Option<u64>) -> Result<Self> {
        let (checked, checksum) =
            manifest.split_last_chunk().ok_or_else(|| damaged("it is cut short"))?;
        let (version, mut rest) = manifest
            .strip_prefix(MAGIC)
            .and_then(<[u8]>::split_first_chunk)
            .ok_or_else(|| damaged("it does not start as one"))?;
        let (contents, body) = match u32::from_le_bytes(*version) {
            VERSION => {
                let last = std::iter::from_fn(|| take_frame(&mut rest)).last();
                let is_last =
                    |number: u64| synced.map_or(rest.is_empty(), |synced| number >= synced);
                let (number, mut body) =
                    last.filter(|(number, _)| is_last(*number)).ok_or_else(wrong_checksum)?;
                (Self::load(&mut body).map(|contents| Self { number, ..contents }), body)
            }
            _ if crc32fast::hash(checked) != u32::from_le_bytes(*checksum) => {
                return Err(wrong_checksum());
            }
            format_1::VERSION => {
                let mut body = checked.get(MAGIC.len() + version.len()..).unwrap_or_default();
                (format_1::load_contents(&mut body), body)
            }
            other => {
                return Err(refusal(format!(
                    "this checkpoint has the format {other}, which needs a later release of typed-table"
                )));
            }
        };
        contents.filter(|_| body.is_empty()).ok_or_else(malformed)
    }

    pub fn blobs(&self) -> Vec<Blob> {
        self.parts.iter().filter_map(|part| part.blob).chain(self.chains.blobs()).collect()
    }
}

pub fn is_manifest(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC)
}

/// A manifest with one checkpoint.
pub fn manifest(number: u64, body: &[u8]) -> Vec<u8> {
    let mut out = [MAGIC, &VERSION.to_le_bytes()].concat();
    append_frame(number, body, &mut out);
    out
}

pub fn append_frame(number: u64, body: &[u8], out: &mut Vec<u8>) {
    let start = out.len();
    number.store(out);
    store_bytes(body, out);
    let checksum = crc32fast::hash(&out[start..]);
    out.extend(checksum.to_le_bytes());
}

/// `None` unless the bytes start with a whole frame.
fn take_frame<'a>(bytes: &mut &'a [u8]) -> Option<(u64, &'a [u8])> {
    let mut rest = *bytes;
    let (number, body) = (u64::load(&mut rest)?, load_bytes(&mut rest)?);
    let (checksum, after) = rest.split_first_chunk()?;
    let is_whole =
        crc32fast::hash(&bytes[..bytes.len() - rest.len()]) == u32::from_le_bytes(*checksum);
    is_whole.then(|| *bytes = after).map(|()| (number, body))
}

fn wrong_checksum() -> Error {
    damaged("its checksum is wrong")
}

pub fn malformed() -> Error {
    damaged("its parts do not add up")
}
