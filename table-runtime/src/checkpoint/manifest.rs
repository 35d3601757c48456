//! The bytes of a checkpoint's manifest. `docs/checkpoints.md` describes them.

use table_core::persist::{Persist, load_bytes, store_bytes};

use super::outputs::Outputs;
use super::transactions::Transaction;
use super::{format_1, refusal};
pub use crate::io::Format;
use crate::{Error, Result};

const MAGIC: &[u8] = b"typed-table checkpoint\n";

const VERSION: u32 = 2;

/// `State` is the bytes of a part, owned or borrowed.
#[derive(Default)]
pub struct Contents<State> {
    pub format: Format,
    pub outputs: Outputs,
    pub has_finished: bool,
    /// What the sinks have prepared, and commit once this checkpoint is stored.
    pub transactions: Vec<Transaction>,
    /// The order in which the inputs are read next.
    pub schedule: Vec<u8>,
    /// The reset of the watermarks that the job was started with.
    pub watermark_reset: Option<i64>,
    pub parts: Vec<(Heading, State)>,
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
    [] Heading { identity, place, tag, description, is_essential, sink, carried }
    [] Blob { name, length, checksum }
}

impl Contents<Vec<u8>> {
    /// `blobs` has an entry for each part. One without a blob has its state in the manifest.
    pub fn manifest(&self, blobs: &[Option<Blob>]) -> Vec<u8> {
        let mut out = [MAGIC, &VERSION.to_le_bytes()].concat();
        blobs.iter().flatten().copied().collect::<Vec<_>>().store(&mut out);
        let Outputs { sinks, destinations, job } = &self.outputs;
        sinks.store(&mut out);
        destinations.store(&mut out);
        self.transactions.store(&mut out);
        self.schedule.store(&mut out);
        (*job, self.has_finished, self.watermark_reset, self.parts.len()).store(&mut out);
        for ((heading, state), blob) in self.parts.iter().zip(blobs) {
            heading.store(&mut out);
            blob.is_some().store(&mut out);
            if blob.is_none() {
                store_bytes(state, &mut out);
            }
        }
        let checksum = crc32fast::hash(&out);
        out.extend(checksum.to_le_bytes());
        out
    }
}

/// A checkpoint as it was read, with all checksums verified.
pub struct Stored {
    pub manifest: Manifest,
    /// In the order of [`Manifest::blobs`].
    pub blobs: Vec<Vec<u8>>,
}

/// The bytes of a manifest whose checksum is right.
pub struct Manifest {
    file: Vec<u8>,
    pub version: u32,
}

impl Manifest {
    pub fn verify(file: Vec<u8>) -> Result<Self> {
        let (body, checksum) = file.split_last_chunk().ok_or_else(|| damaged("it is cut short"))?;
        let (version, _) = body
            .strip_prefix(MAGIC)
            .and_then(<[u8]>::split_first_chunk)
            .ok_or_else(|| damaged("it does not start as one"))?;
        if crc32fast::hash(body) != u32::from_le_bytes(*checksum) {
            return Err(damaged("its checksum is wrong"));
        }
        match u32::from_le_bytes(*version) {
            version @ (format_1::VERSION | VERSION) => Ok(Self { file, version }),
            other => Err(refusal(format!(
                "this checkpoint has the format {other}, which needs a later release of typed-table"
            ))),
        }
    }

    /// What stands between the version and the checksum.
    pub fn body(&self) -> &[u8] {
        &self.file[MAGIC.len() + 4..self.file.len() - 4]
    }

    pub fn blobs(&self) -> Result<Vec<Blob>> {
        match self.version {
            VERSION => Vec::load(&mut self.body()).ok_or_else(malformed),
            _ => Ok(Vec::new()),
        }
    }
}

impl Stored {
    pub fn contents(&self) -> Result<Contents<&[u8]>> {
        match self.manifest.version {
            VERSION => self.read(),
            _ => format_1::contents(self.manifest.body()),
        }
        .ok_or_else(malformed)
    }

    fn read(&self) -> Option<Contents<&[u8]>> {
        let (rest, mut blobs) = (&mut self.manifest.body(), self.blobs.iter());
        let (_, sinks, destinations, transactions, schedule) =
            <(Vec<Blob>, _, _, _, _)>::load(rest)?;
        let (job, has_finished, watermark_reset, count) = <(_, _, _, usize)>::load(rest)?;
        let part = |_| {
            let (heading, is_in_blob) = Persist::load(rest)?;
            Some((heading, if is_in_blob { &blobs.next()?[..] } else { load_bytes(rest)? }))
        };
        let parts = (0..count).map(part).collect::<Option<_>>()?;
        rest.is_empty().then_some(Contents {
            format: Format::Two,
            outputs: Outputs { sinks, destinations, job },
            has_finished,
            transactions,
            schedule,
            watermark_reset,
            parts,
        })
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
