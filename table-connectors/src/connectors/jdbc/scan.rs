//! Reads a table once, in the order of its key.

use std::task::{Context, Poll, ready};
use std::vec::IntoIter;

use table_core::connector::{Direction, Options};
use table_core::persist::Persist;
use table_core::{ChangeKind, Datum};
use table_runtime::flow::late::Origin;
use table_runtime::io::background::{Handover, Worker};
use table_runtime::io::source::describe::{counted, only_split};
use table_runtime::io::source::{
    Checkpointed, JobStart, OnlySplit, Positions, Properties, ReadStatus, ReaderOutput, Saved,
    Scan, Single, SplitReader, SplitSource,
};
use table_runtime::{Error, ErrorKind, RecordPlace, Result};

use super::{Address, Presence};
use crate::codec::FromRecord;
use crate::connectors::FromOptions;
use crate::database::{Failure, Selection};

const PIECE_ROWS: usize = 1024;
const PIECE_BYTES: usize = 1 << 20;

/// How many rows have been read, and the key of the last if the table has one.
type Position = (u64, Option<String>);

pub type JdbcSource<R> = SplitSource<Single<OnlySplit<Position>>, ScanReader<R>>;

pub struct ScanReader<R> {
    address: Address,
    scan: Scan,
    row: R,
    pieces: Option<Worker<Piece>>,
    /// What is left of the piece under way, and its last key.
    rows: IntoIter<Vec<Datum>>,
    last_key: Option<String>,
    /// Whether a restart could not go on from here: within a piece, or within a table that has no key.
    is_unsettled: bool,
    takes_checkpoints: bool,
    presence: Presence,
}

#[derive(Default)]
struct Piece {
    rows: Vec<Vec<Datum>>,
    bytes: usize,
    last_key: Option<String>,
}

impl<R: FromRecord> FromOptions for JdbcSource<R> {
    fn new(options: Options, scan: Scan) -> Result<Self> {
        let (row, pieces, rows, last_key, is_unsettled, takes_checkpoints, presence) =
            Default::default();
        let address = Address::of(&options)?;
        let reader = ScanReader {
            address,
            scan,
            row,
            pieces,
            rows,
            last_key,
            is_unsettled,
            takes_checkpoints,
            presence,
        };
        Ok(SplitSource::single(OnlySplit((0, None)), reader, Properties::STORED))
    }
}

fn start(
    address: &Address,
    scan: &Scan,
    mut last_key: Option<String>,
    presence: &Presence,
) -> Worker<Piece> {
    let mut link = address.link((ErrorKind::Input, format!("reading `{}`", scan.table)), presence);
    let (Address { server, name }, scan) = (address.clone(), scan.clone());
    Worker::new(4, move |handover| {
        let give = |piece: Piece, handover: &mut Handover<Piece>| {
            handover.give(piece).then_some(()).ok_or(Failure::Abandoned)
        };
        let mut has_given = false;
        link.retrying(|link| {
            if has_given && last_key.is_none() {
                return Err(Failure::fatal("the connection is lost, and without a primary key there is no place to go on from"));
            }
            let table = name.describe(link.session()?)?;
            table.refuse(&table.differences(&scan, Direction::Read))?;
            let selection = Selection::new(server.dialect, &table, &scan, table.primary_key().unwrap_or_default());
            let (mut piece, start) = (Piece::default(), last_key.clone());
            let read = selection.scan(link.session()?, &table.quoted, start.as_deref(), &mut |cells| {
                piece.rows.push(selection.values(cells)?);
                piece.bytes += cells.iter().flatten().map(|text| text.len()).sum::<usize>();
                piece.last_key = (!selection.key.is_empty()).then(|| selection.key_of(|at| cells[at]));
                if piece.rows.len() < PIECE_ROWS && piece.bytes < PIECE_BYTES {
                    return Ok(());
                }
                (has_given, last_key) = (true, piece.last_key.clone());
                give(std::mem::take(&mut piece), handover)
            });
            if last_key != start {
                link.note_progress();
            }
            read.and_then(|()| if piece.rows.is_empty() { Ok(()) } else { give(piece, handover) })
        })
    })
}

impl<R: FromRecord> SplitReader for ScanReader<R> {
    type Split = OnlySplit<Position>;
    type Row = R;

    fn poll_rows(
        &mut self,
        splits: &mut [Self::Split],
        cx: &mut Context<'_>,
        output: &mut impl ReaderOutput<R>,
    ) -> Poll<Result<ReadStatus>> {
        let (count, last_key) = &mut splits[0].0;
        while output.wants_more() {
            let Some(values) = self.rows.next() else {
                let pieces = self.pieces.get_or_insert_with(|| {
                    start(&self.address, &self.scan, last_key.clone(), &self.presence)
                });
                let Some(piece) = ready!(pieces.poll_next(cx))? else {
                    self.is_unsettled = false;
                    return Poll::Ready(Ok(ReadStatus::Finished));
                };
                (self.rows, self.last_key) = (piece.rows.into_iter(), piece.last_key);
                continue;
            };
            *count += 1;
            self.is_unsettled = self.rows.len() > 0 || self.last_key.is_none();
            if !self.is_unsettled {
                *last_key = self.last_key.take();
            }
            let place = || RecordPlace::Input { table: self.scan.table, row: *count };
            let misfit = || Error::new(ErrorKind::Data, "a value does not fit its column");
            let assigned =
                self.row.assign_data(&mut values.into_iter().map(Some)).ok_or_else(misfit);
            assigned
                .and_then(|()| output.push(ChangeKind::Insert, self.row.lend()))
                .map_err(|error| error.at(place()))?;
            output.end_record(|| Origin::Record { place: place(), text: String::new() });
        }
        Poll::Ready(Ok(ReadStatus::MoreAvailable))
    }
}

impl<R> Checkpointed for ScanReader<R> {
    fn open(&mut self, job: &JobStart) -> Result<()> {
        self.takes_checkpoints = job.takes_checkpoints;
        Ok(())
    }

    fn restore(&mut self, saved: Saved<'_>, _: &mut Positions) -> Result<()> {
        let (old, new) = (saved.load::<String>()?, self.address.in_words());
        if old == new {
            Ok(())
        } else {
            Err(Error::new(
                ErrorKind::Checkpoint,
                format!("it has read {old}, and now reads {new}"),
            ))
        }
    }

    fn is_settled(&self) -> bool {
        !(self.takes_checkpoints && self.is_unsettled)
    }

    fn save(&mut self, out: &mut Vec<u8>) -> Result<()> {
        self.address.in_words().store(out);
        Ok(())
    }

    fn describe_positions(&self, positions: &Positions) -> Vec<(String, String)> {
        positions
            .with_ids()
            .flat_map(|(_, (rows, _)): (_, Position)| only_split(counted(rows, "row")))
            .collect()
    }
}
