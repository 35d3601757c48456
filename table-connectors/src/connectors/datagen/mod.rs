//! The `datagen` connector: random values and sequences, at a steady rate.

pub mod builder;
pub mod descriptor;
mod pace;
mod values;

use std::ops::Range;
use std::task::{Context, Poll, ready};

use self::descriptor::{self as datagen, Recipe};
use pace::Pace;
use table_core::ChangeKind;
use table_core::connector::Options;
use table_core::persist::Persist;
use table_runtime::flow::late::Origin;
use table_runtime::io::portion::{Helper, Portion};
use table_runtime::io::source::{Feed, Pulled, Scan, Source};
use table_runtime::io::{Rewind, Saved};
use table_runtime::{Error, ErrorKind, Result, Summary};

use crate::codec::{self, FromRecord};

const PORTION_ROWS: u64 = 4096;

pub struct DatagenSource<R> {
    generator: Generator,
    row: R,
}

/// The part that does not depend on the row's type.
struct Generator {
    table: &'static str,
    recipes: Vec<Recipe>,
    random: fastrand::Rng,
    pace: Pace,
    made: u64,
    limit: Option<u64>,
}

impl Generator {
    fn new(options: &Options, scan: &Scan) -> Result<Self> {
        options.check(datagen::KEYS)?;
        let columns = codec::fields(&scan.columns);
        Ok(Self {
            table: scan.table,
            recipes: columns
                .iter()
                .map(|column| Recipe::of_column(column, options))
                .collect::<Result<_, _>>()?,
            random: fastrand::Rng::new(),
            pace: Pace::new(options.number(datagen::RATE).unwrap_or(u64::MAX)),
            made: 0,
            limit: datagen::row_count(options, scan.names),
        })
    }

    fn has_more(&self) -> bool {
        self.limit.is_none_or(|limit| self.made < limit)
    }

    fn make<R: FromRecord>(
        &mut self,
        row: &mut R,
        push: &mut impl FnMut(ChangeKind, R::Ref<'_>) -> Result<()>,
    ) -> Result<()> {
        let Self { table, recipes, random, made, .. } = self;
        let filled = row.assign_data(
            &mut recipes.iter().map(|recipe| Some(values::make(recipe, *made, random))),
        );
        *made += 1;
        let filled = filled.ok_or_else(|| {
            Error::new(ErrorKind::Data, "a generated value does not fit its column")
        });
        filled
            .and_then(|()| push(ChangeKind::Insert, R::lend(row)))
            .map_err(|error| error.in_input(table, *made))
    }

    /// The numbers of the rows that are due. The first has had its turn.
    fn portion(&mut self, cx: &mut Context<'_>) -> Portion {
        let (start, mut portion) = (self.made, Portion::default());
        self.made += 1;
        while self.made - start < PORTION_ROWS
            && self.has_more()
            && self.pace.poll_turn(cx).is_ready()
        {
            self.made += 1;
        }
        (start..self.made).store(&mut portion.heading);
        portion
    }
}

impl<R: FromRecord> DatagenSource<R> {
    pub fn new(options: Options, scan: Scan) -> Result<Self> {
        Ok(Self { generator: Generator::new(&options, &scan)?, row: R::default() })
    }
}

impl<R: FromRecord> Source<R> for DatagenSource<R> {
    fn poll_rows(&mut self, cx: &mut Context<'_>, feed: &mut impl Feed<R>) -> Poll<Result<Pulled>> {
        while self.generator.has_more() {
            ready!(self.generator.pace.poll_turn(cx));
            if feed.takes_portions().is_some() {
                feed.push_portion(self.generator.portion(cx))?;
            } else {
                let pushed =
                    self.generator.make(&mut self.row, &mut |kind, row| feed.push(kind, row));
                feed.set_late_rows_aside(|| Origin::Input {
                    position: self.generator.made,
                    whole: None,
                });
                pushed?;
            }
            if !feed.wants_more() {
                return Poll::Ready(Ok(Pulled::Enough));
            }
        }
        Poll::Ready(Ok(Pulled::End))
    }

    fn helper(&self) -> Option<impl Helper<R> + use<R>> {
        let Generator { table, recipes, .. } = &self.generator;
        let (recipes, random, pace) = (recipes.clone(), fastrand::Rng::new(), Pace::new(u64::MAX));
        Some(Self {
            generator: Generator { table, recipes, random, pace, made: 0, limit: None },
            row: R::default(),
        })
    }

    fn position(&mut self) -> Option<&mut dyn Rewind> {
        Some(&mut self.generator)
    }

    fn is_live(&self) -> bool {
        true
    }
}

impl<R: FromRecord> Helper<R> for DatagenSource<R> {
    fn read(
        &mut self,
        portion: Portion,
        mut push: impl FnMut(ChangeKind, R::Ref<'_>) -> Result<()>,
        _: &mut Summary,
    ) -> Result<()> {
        let rows = Range::<u64>::load(&mut &portion.heading[..]);
        let mut rows = rows.ok_or_else(|| {
            Error::new(ErrorKind::Worker, "a worker cannot read the range that it has been sent")
        })?;
        self.generator.made = rows.start;
        rows.try_for_each(|_| self.generator.make(&mut self.row, &mut push))
    }
}

/// Sequences go on where they were. Random values are new.
impl Rewind for Generator {
    fn save(&mut self, out: &mut Vec<u8>) {
        self.made.store(out);
    }

    fn restore(&mut self, Saved { mut bytes, .. }: Saved<'_>) -> Result<Option<()>> {
        Ok(u64::load(&mut bytes).filter(|_| bytes.is_empty()).map(|made| self.made = made))
    }

    fn news(&mut self) -> Result<Option<String>> {
        Ok(self.has_more().then(|| format!("it now has more than {} rows", self.made)))
    }
}
