//! The bytes of a checkpoint. `docs/checkpoints.md` describes them.

use table_core::persist::{Persist, load_bytes, store_bytes};

use super::outputs::Outputs;
use super::refusal;
use crate::Result;
pub use crate::io::Format;

const MAGIC: &[u8] = b"typed-table checkpoint\n";

impl Format {
    fn of(file: &[u8]) -> Result<Self> {
        let (version, _) = file
            .strip_prefix(MAGIC)
            .and_then(<[u8]>::split_first_chunk)
            .ok_or_else(|| damaged("it does not start as one"))?;
        match u32::from_le_bytes(*version) {
            1 => Ok(Self::One),
            2 => Ok(Self::Two),
            other => Err(refusal(format!(
                "this checkpoint has the format {other}, which needs a later release of typed-table"
            ))),
        }
    }
}

/// `State` is the bytes of a part, owned or borrowed.
#[derive(Default)]
pub struct Contents<State> {
    pub format: Format,
    pub outputs: Outputs,
    pub has_finished: bool,
    /// Files that get their final names once this checkpoint is complete.
    pub renames: Vec<(String, String)>,
    /// The order in which the inputs are read next.
    pub schedule: Vec<u8>,
    /// The reset of the watermarks that the job was started with. Format 1 has none.
    pub watermark_reset: Option<i64>,
    pub parts: Vec<(Heading, State)>,
}

pub struct Heading {
    pub meaning: [u64; 2],
    /// A hash of what its rows are for: its `INSERT`, and its branch there.
    pub place: u64,
    pub description: String,
    /// Whether results are wrong without it.
    pub is_essential: bool,
    /// The table that it works for. `None` for an input.
    pub sink: Option<String>,
}

table_core::persist! {
    [] Heading { meaning, place, description, is_essential, sink }
}

impl Contents<Vec<u8>> {
    /// The file, in pieces, so that no state is copied again.
    pub fn into_pieces(self) -> Vec<Vec<u8>> {
        let mut start = [MAGIC, &(self.format as u32).to_le_bytes()].concat();
        let Outputs { sinks, destinations, job } = self.outputs;
        (destinations, job, sinks, self.has_finished, self.renames).store(&mut start);
        store_bytes(&self.schedule, &mut start);
        (self.parts.len(), self.watermark_reset).store(&mut start);
        let mut pieces = vec![start];
        for (heading, state) in self.parts {
            let before = pieces.last_mut().expect("the first piece is there");
            (heading, state.len()).store(before);
            if state.len() < 1 << 16 {
                before.extend(state)
            } else {
                pieces.extend([state, Vec::new()])
            }
        }
        let mut checksum = crc32fast::Hasher::new();
        pieces.iter().for_each(|piece| checksum.update(piece));
        pieces.push(checksum.finalize().to_le_bytes().to_vec());
        pieces
    }
}

/// Checks the version and the checksum. It takes time for a large checkpoint.
pub fn verify(file: &[u8]) -> Result<()> {
    let (body, checksum) = file.split_last_chunk().ok_or_else(|| damaged("it is cut short"))?;
    if body.starts_with(MAGIC) && crc32fast::hash(body) != u32::from_le_bytes(*checksum) {
        return Err(damaged("its checksum is wrong"));
    }
    Format::of(body).map(drop)
}

/// `file` has been verified.
pub fn read(file: &[u8]) -> Result<Contents<&[u8]>> {
    let format = Format::of(file)?;
    let contents = || {
        let mut rest = file.get(MAGIC.len() + 4..file.len().checked_sub(4)?)?;
        let (destinations, job) = match format {
            Format::One => Default::default(),
            Format::Two => Persist::load(&mut rest)?,
        };
        let (sinks, has_finished, renames, schedule, count) =
            <(_, _, _, _, usize)>::load(&mut rest)?;
        let watermark_reset = if format == Format::One { None } else { Option::load(&mut rest)? };
        let parts = (0..count)
            .map(|_| Heading::load(&mut rest).zip(load_bytes(&mut rest)))
            .collect::<Option<_>>()?;
        let outputs = Outputs { sinks, destinations, job };
        rest.is_empty().then_some(Contents {
            format,
            outputs,
            has_finished,
            renames,
            schedule,
            watermark_reset,
            parts,
        })
    };
    contents().ok_or_else(|| damaged("its parts do not add up"))
}

fn damaged(why: &str) -> crate::Error {
    refusal(format!(
        "this checkpoint is damaged: {why}; an older one would repeat output, so put a whole copy in its place, \
         or remove its directory to start from the beginning"
    ))
}
