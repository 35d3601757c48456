//! Decodes each input as a file and as a message. See the README.
#![no_main]

mod tables;

use std::future::poll_fn;
use std::sync::LazyLock;

use table_connectors::format::{Decoder, FromRecord, Typed};
use table_connectors::text::{Piece, Supply, TextSource};
use table_connectors::{CsvDecoder, DebeziumDecoder, JsonDecoder, RawDecoder};
use table_core::connector::{FormatKind, Options, csv, json, spelling};
use table_core::{ChangeKind, Value};
use table_runtime::io::background::Worker;
use table_runtime::flow::Watermark;
use table_runtime::flow::late::Origin;
use table_runtime::io::portion::{Portion, Reach};
use table_runtime::io::source::{Feed, Scan, Source, TimeSettings};
use table_runtime::{RecordPlace, Result};
use tables::{Columns, Flat, Nested, Short};

static FORMAT: LazyLock<FormatKind> = LazyLock::new(|| {
    std::env::var("FUZZ_FORMAT")
        .ok()
        .and_then(|name| FormatKind::named(&name))
        .expect("`run` names the format")
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let &[low, high, piece, table, ref bytes @ ..] = input else { return };
    let case = Case {
        options: tables::options(*FORMAT, u16::from_le_bytes([low, high])),
        piece: usize::from(piece) + 1,
        bytes,
    };
    match (*FORMAT, table % 4) {
        (FormatKind::Csv, 0) => case.check::<Short, CsvDecoder>(),
        (FormatKind::Csv, _) => case.check::<Flat, CsvDecoder>(),
        (FormatKind::Json, 0) => case.check::<Short, JsonDecoder>(),
        (FormatKind::Json, 1) => case.check::<Flat, JsonDecoder>(),
        (FormatKind::Json, _) => case.check::<Nested, JsonDecoder>(),
        (FormatKind::Debezium, 0) => case.check::<Short, DebeziumDecoder>(),
        (FormatKind::Debezium, _) => case.check::<Nested, DebeziumDecoder>(),
        (FormatKind::Raw, 0) => case.check::<(String,), RawDecoder>(),
        (FormatKind::Raw, 1) => case.check::<(Vec<u8>,), RawDecoder>(),
        (FormatKind::Raw, 2) => case.check::<(i16,), RawDecoder>(),
        (FormatKind::Raw, _) => case.check::<(f32,), RawDecoder>(),
    }
});

struct Case<'a> {
    options: Options,
    piece: usize,
    bytes: &'a [u8],
}

impl Case<'_> {
    fn check<R: FromRecord + Columns, D: Decoder>(&self) {
        let scan = R::scan();
        let _ = D::new(&self.options, scan.clone())
            .decode_message(Some(self.bytes), &mut Typed::<R>::new(Vec::new()).rows(|_, _| Ok(())));
        self.read::<R, D>(self.piece, &scan);
        // What a column shows is sampled from the lines that have arrived, so here it is stated.
        let stated = [
            (csv::DECIMAL_MARK, spelling::POINT),
            (csv::DATE_ORDER, spelling::DAY_FIRST),
            (json::DECIMAL_MARK, spelling::POINT),
            (json::DATE_ORDER, spelling::DAY_FIRST),
        ];
        let options =
            stated.into_iter().fold(self.options.clone(), |all, (key, value)| all.with(key, value));
        let case = Case { options, ..*self };
        let [whole, pieces] = [usize::MAX, self.piece].map(|piece| case.read::<R, D>(piece, &scan));
        // The search for a header takes the best of the lines that have arrived.
        assert!(whole == pieces || self.options.flag(csv::HEADER), "{whole:#?}\n{pieces:#?}");
    }

    /// The rows, and then whether the file failed.
    fn read<R: FromRecord, D: Decoder>(&self, piece: usize, scan: &Scan) -> (Vec<String>, bool) {
        let start =
            Piece::Start(RecordPlace::File { path: "input".into(), line: None }, Vec::new(), None);
        let pieces: Vec<_> = [start]
            .into_iter()
            .chain(self.bytes.chunks(piece).map(|bytes| Piece::Bytes(bytes.to_vec())))
            .chain([Piece::End])
            .collect();
        let pieces = Worker::new(pieces.len(), |handover| {
            pieces.into_iter().all(|piece| handover.give(piece));
            Ok(())
        });
        let (supply, mut printed) = (
            Supply { pieces, name: String::new(), is_live: false, shelf: None },
            Printed(Vec::new()),
        );
        let mut source = TextSource::<R, D, ()>::with_supply(supply, &self.options, scan);
        let outcome = pollster::block_on(poll_fn(|cx| source.poll_rows(cx, &mut printed)));
        (printed.0, outcome.is_err())
    }
}

struct Printed(Vec<String>);

impl<R: Value> Feed<R> for Printed {
    fn push(&mut self, kind: ChangeKind, row: R::Ref<'_>) -> Result<()> {
        R::print(row, self.0.push_mut(kind.as_str().to_owned())).expect("a string takes any text");
        Ok(())
    }

    fn wants_more(&self) -> bool {
        true
    }

    fn takes_portions(&self) -> Option<Reach> {
        None
    }

    fn push_portion(&mut self, _: Portion) -> Result<()> {
        unreachable!("it takes no portions")
    }

    fn advance(&mut self, _: Watermark) -> Result<()> {
        Ok(())
    }

    fn set_late_rows_aside(&mut self, origin: impl FnOnce() -> Origin) {
        origin();
    }

    fn take_over_watermarks(&mut self) -> Option<TimeSettings> {
        None
    }

    fn take_proposal(&mut self) -> Watermark {
        Watermark::START
    }

    fn set_idle(&mut self, _: bool) -> Result<()> {
        Ok(())
    }
}
