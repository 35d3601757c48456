//! Lines of a file that a worker decodes.

use std::marker::PhantomData;
use std::path::PathBuf;
use std::sync::Arc;

use table_core::ChangeKind;
use table_core::connector::Options;
use table_core::persist::Persist;
use table_runtime::io::source::{Scan, WorkerReader};
use table_runtime::{Error, ErrorKind, LossKind, RecordPlace, Result, Summary};

use super::ReadAhead;
use super::ranges::FileRange;
use crate::codec::{Decoded, Decoder, FromRecord, Typed};
use crate::framing::{Place, Sequel, Window};

/// A range's lines are counted from here, since its true first line is known only once the earlier
/// ranges are decoded. Line 1 would be taken for the start of a file.
const RANGE_START: u64 = 2;

pub struct TextSubsplit {
    pub path: String,
    /// The decoder's state before the first line.
    pub decoder: Vec<u8>,
    pub text: Text,
}

pub enum Text {
    Read {
        lines: Vec<u8>,
        first_line: u64,
    },
    /// The worker reads the lines itself.
    Unread(FileRange),
}

impl Persist for TextSubsplit {
    fn store(&self, out: &mut Vec<u8>) {
        let Text::Read { lines, first_line } = &self.text else {
            unreachable!("a range of an open file stays in its process")
        };
        self.path.store(out);
        self.decoder.store(out);
        lines.store(out);
        first_line.store(out);
    }

    fn load(saved: &mut &[u8]) -> Option<Self> {
        let (path, decoder, lines, first_line) = Persist::load(saved)?;
        Some(Self { path, decoder, text: Text::Read { lines, first_line } })
    }
}

pub struct SubsplitReader<R, D> {
    /// The table's path, for the summary.
    name: String,
    files: Arc<ReadAhead>,
    options: Options,
    scan: Scan,
    /// The memory of the last range that it has read.
    spare: Vec<u8>,
    /// Those of all its subsplits, in the order in which the decoder gives them.
    losses: Vec<(LossKind, u64)>,
    types: PhantomData<fn() -> (R, D)>,
}

impl<R, D> SubsplitReader<R, D> {
    pub fn new(name: String, files: Arc<ReadAhead>, (options, scan): (Options, Scan)) -> Self {
        let (spare, losses) = Default::default();
        Self { name, files, options, scan, spare, losses, types: PhantomData }
    }
}

impl<R: FromRecord, D: Decoder> WorkerReader<R> for SubsplitReader<R, D> {
    type Subsplit = TextSubsplit;

    fn read(
        &mut self,
        mut subsplit: TextSubsplit,
        push: impl FnMut(ChangeKind, R::Ref<'_>) -> Result<()>,
    ) -> Result<()> {
        let TextSubsplit { path, decoder: state, text } = &mut subsplit;
        let mut decoder = D::new(&self.options, self.scan.clone())?;
        decoder.restore(&mut &state[..]).ok_or_else(|| {
            Error::new(ErrorKind::Worker, "a worker cannot read the chunk that it has been sent")
        })?;
        let (lines, line) = match text {
            Text::Read { lines, first_line } => (std::mem::take(lines), *first_line),
            Text::Unread(range) => {
                if !range.fetch(&mut self.spare, |lines| decoder.can_hand_over(lines)) {
                    return Ok(());
                }
                (std::mem::take(&mut self.spare), RANGE_START)
            }
        };
        let (mut window, lost_before) = (Window::new(D::FRAMING), decoder.losses());
        window.start_at(Place { offset: 1, line, ..Place::UNHASHED_START });
        window.append(lines);
        decode_all::<R>(&mut decoder, &mut window, push).map_err(|(line, error)| {
            let line = match text {
                Text::Read { .. } => line,
                Text::Unread(range) => line - RANGE_START + range.first_line(),
            };
            error.at(RecordPlace::File { path: PathBuf::from(&path), line: Some(line) })
        })?;
        let spare = window.lines.replace(String::new()).into_bytes();
        match text {
            Text::Read { .. } => self.files.put_spare(spare),
            Text::Unread(range) => {
                (range.lines, self.spare) = (window.lines.number - RANGE_START, spare)
            }
        }
        for (at, ((kind, rows), (_, before))) in
            decoder.losses().into_iter().zip(lost_before).enumerate()
        {
            match self.losses.get_mut(at) {
                Some((_, total)) => *total += rows - before,
                None => self.losses.push((kind, rows - before)),
            }
        }
        Ok(())
    }

    fn report(&self, summary: &mut Summary) {
        self.losses.iter().for_each(|(kind, rows)| summary.add_loss(*kind, &self.name, *rows));
    }
}

/// An error comes with its line.
#[inline(never)]
pub fn decode_all<R: FromRecord>(
    decoder: &mut impl Decoder,
    window: &mut Window,
    mut push: impl FnMut(ChangeKind, R::Ref<'_>) -> Result<()>,
) -> Result<(), (u64, Error)> {
    let mut row = Typed::<R>::new(Vec::new());
    loop {
        let line = window.lines.number;
        let decoded = decoder.decode(
            window,
            &mut row.rows(
                #[inline(always)]
                |kind, row| push(kind, row),
            ),
        );
        match decoded.map_err(|error| (line, error))? {
            Decoded::Record => {}
            Decoded::NeedsMore if window.lines.sequel == Sequel::Other => {
                let (line, record) = window.take_other();
                let push: &mut dyn FnMut(ChangeKind, R::Ref<'_>) -> Result<()> = &mut push;
                decoder
                    .decode_other(&record, &mut row.rows(push))
                    .map_err(|error| (line, error))?;
            }
            Decoded::NeedsMore => return Ok(()),
        }
    }
}
