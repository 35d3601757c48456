//! Generated rows.

use std::fmt::Display;
use std::marker::PhantomData;
use std::ops::RangeInclusive;
use std::time::Duration;

use super::{DatagenSource, descriptor as datagen};
use table_core::InputType;
use table_core::connector::{Objection, Options};
use table_runtime::Result;
use table_runtime::api::source::{IntoSource, Pick};
use table_runtime::io::source::Scan;

use crate::builder::{Bounded, Reads, Unbounded, ViaConnector, setters};
use crate::codec::FromRecord;
use crate::connectors::FromOptions;
use crate::formats::csv::builder::Csv;

/// The `datagen` connector: rows of random values, 10,000 a second and for ever unless it is told otherwise.
#[derive(Debug, Clone)]
#[must_use]
pub struct Datagen<End = Unbounded> {
    options: Options,
    columns: Vec<(String, Options)>,
    end: PhantomData<End>,
}

/// The values of one column of a [`Datagen`] table.
#[derive(Debug, Clone)]
#[must_use]
pub struct Generate {
    options: Options,
}

impl Default for Datagen {
    fn default() -> Self {
        Self { options: Options::default(), columns: Vec::new(), end: PhantomData }
    }
}

impl Datagen {
    /// Every column takes any value of its type, and one of time the current time.
    pub fn new() -> Self {
        Self::default()
    }
}

impl<End> Datagen<End> {
    setters! {
        /// How many rows it gives in a second, at most.
        rows_per_second(rate: u64) => with(datagen::RATE, rate.min(i64::MAX as u64));
    }

    /// Ends the table after this many rows.
    pub fn number_of_rows(self, rows: u64) -> Datagen<Bounded> {
        let options = self.options.with(datagen::ROWS, rows.min(i64::MAX as u64));
        Datagen { options, columns: self.columns, end: PhantomData }
    }

    /// Counts through `range` in this column, and ends the table with it.
    pub fn sequence(
        self,
        column: impl Into<String>,
        range: RangeInclusive<i64>,
    ) -> Datagen<Bounded> {
        let counting = Options::default()
            .with(datagen::KIND, "sequence")
            .with(datagen::START, range.start())
            .with(datagen::END, range.end());
        let Self { options, columns, .. } = self.column(column, Generate { options: counting });
        Datagen { options, columns, end: PhantomData }
    }

    /// Says which random values this column takes.
    pub fn column(mut self, column: impl Into<String>, values: Generate) -> Self {
        self.columns.push((column.into(), values.options));
        self
    }

    /// What the planner checks of a script's options, as far as the query reads the columns.
    fn checked(self, scan: &Scan) -> Result<Options, Objection> {
        self.columns.iter().try_fold(self.options, |all, (name, own)| {
            let refuse = |cause| Err(Objection::new(name, cause));
            if !scan.names.contains(&name.as_str()) {
                return refuse(format!(
                    "`{}` has no column `{name}`; it has `{}`",
                    scan.table,
                    scan.names.join("`, `")
                ));
            }
            if let Some((_, column)) = scan.columns.iter().find(|(_, column)| column.name() == name)
            {
                let kind = &column.data_type().kind;
                let keys: Vec<_> = datagen::keys_of("", kind, own)
                    .into_iter()
                    .filter(|(part, _)| part.is_empty())
                    .map(|(_, key)| key)
                    .collect();
                own.check(&keys)?;
                if let Some((option, _)) =
                    own.iter().find(|(option, _)| keys.iter().all(|key| key.name != *option))
                {
                    return refuse(format!(
                        "the column `{name}` is {kind}, which takes no '{option}'"
                    ));
                }
            }
            Ok(all.with_all(&datagen::prefix(name), own))
        })
    }
}

impl Generate {
    /// Any value of the column's type.
    pub fn any() -> Self {
        Self { options: Options::default() }
    }

    /// Numbers within `range`.
    pub fn between(range: RangeInclusive<impl Display>) -> Self {
        Self {
            options: Options::default()
                .with(datagen::MIN, range.start())
                .with(datagen::MAX, range.end()),
        }
    }

    /// Text, bytes, arrays or maps of this length.
    pub fn of_length(length: usize) -> Self {
        Self { options: Options::default().with(datagen::LENGTH, length) }
    }

    /// Text or bytes of any length from 1 to this.
    pub fn up_to_length(length: usize) -> Self {
        Self { options: Self::of_length(length).options.with(datagen::VARYING_LENGTH, true) }
    }

    /// Timestamps up to this long before the current time.
    pub fn in_the_last(length: Duration) -> Self {
        Self { options: Options::default().with_duration(datagen::MAX_PAST, length) }
    }

    setters! {
        /// The share of the values that are NULL, from 0 to 1.
        null_rate(share: f64) => with(datagen::NULL_RATE, share);
    }
}

#[diagnostic::do_not_recommend]
impl<T: InputType, C: Pick<T::Table, Row: FromRecord>, End> IntoSource<T, C, ViaConnector<End>>
    for Datagen<End>
where
    Csv: Reads<T::Form>,
{
    type Source = Result<DatagenSource<C::Row>>;

    fn into_source(self, scan: Scan) -> Self::Source {
        DatagenSource::new(self.checked(&scan)?, scan)
    }
}
