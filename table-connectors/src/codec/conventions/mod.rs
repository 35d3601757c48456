//! What `1.250` and `03/04/2024` mean in each column of a file.
//!
//! An option states it, or the column's other values show it: first those of a [`Sample`] at the
//! file's start, and then each as it is read. Once it is known, it holds to the end of the file.
//! A mark that is only assumed must not differ from one that another file of the table shows.

mod column;
mod sample;
mod state;
mod unclear;

pub use column::ColumnConventions;
pub use sample::Sample;
use table_core::connector::{Key, Options, spelling};
use table_core::{Column, TypeKind};
pub use unclear::Unclear;

use super::spelling::date::DateOrder;
use super::spelling::number::DecimalMark;
use column::{KnownMark, KnownOrder};

/// What a table's options say.
#[derive(Clone, Copy)]
pub struct Stated {
    pub mark: Option<DecimalMark>,
    order: Option<DateOrder>,
    /// A socket's next lines may be long in coming, so its sample is only what is at hand.
    is_file: bool,
    is_in_utc: bool,
}

/// Where `1.250` is not taken for a fraction until its column has shown a decimal point.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PointDoubt {
    Nowhere,
    /// In a column that has fewer than three places, and so would have to round the fraction.
    WhereRounded,
    Everywhere,
}

/// Those of the columns that a query reads.
pub struct Conventions {
    stated: Stated,
    columns: Vec<ColumnConventions>,
    /// It is brought up to date by [`Conventions::review`], and is false until then.
    are_plain: bool,
    learns: bool,
}

impl Stated {
    pub fn new(options: &Options, mark: Key, order: Key) -> Self {
        let marks = [(spelling::POINT, DecimalMark::Point), (spelling::COMMA, DecimalMark::Comma)];
        let orders = [
            (spelling::DAY_FIRST, DateOrder::DayFirst),
            (spelling::MONTH_FIRST, DateOrder::MonthFirst),
        ];
        Self {
            mark: chosen(options, mark, marks),
            order: chosen(options, order, orders),
            is_file: !options.flag(spelling::IS_LIVE),
            is_in_utc: !options.flag(spelling::HAS_LOCAL_ZONE),
        }
    }
}

fn chosen<T>(options: &Options, key: Key, choices: [(&str, T); 2]) -> Option<T> {
    choices.into_iter().find(|(word, _)| options.is(key, word)).map(|(_, choice)| choice)
}

impl Conventions {
    pub fn new(stated: Stated, columns: &[(usize, Column)], doubt: PointDoubt) -> Self {
        let mut conventions = Self { stated, columns: Vec::new(), are_plain: false, learns: true };
        conventions.start_file(columns, doubt);
        conventions
    }

    /// Forgets what the last file has shown, since the next may come from elsewhere. Only the
    /// precedent stays.
    pub fn start_file(&mut self, columns: &[(usize, Column)], doubt: PointDoubt) {
        let column = |(at, (_, column)): (usize, &(usize, Column))| {
            let precedent = self
                .columns
                .get(at)
                .map(ColumnConventions::precedent_after_file)
                .unwrap_or_default();
            let kind = &column.data_type().kind;
            let rounds = |kind: &TypeKind| matches!(kind, TypeKind::Decimal { scale: ..3, .. });
            ColumnConventions {
                mark: self.stated.mark.map_or(KnownMark::Unknown, KnownMark::Stated).into(),
                order: self.stated.order.map_or(KnownOrder::Unknown, KnownOrder::Stated).into(),
                precedent: precedent.into(),
                has_fractions: holds(kind, |kind| kind.is_float() || kind.is_decimal()),
                has_dates: holds(kind, has_date),
                doubts_point: doubt == PointDoubt::Everywhere
                    || precedent.has_comma
                    || (doubt == PointDoubt::WhereRounded && holds(kind, rounds)),
                is_in_utc: self.stated.is_in_utc,
                learns: self.learns,
                keeps_places: column.has_plain_decimal(),
            }
        };
        (self.columns, self.are_plain) = (columns.iter().enumerate().map(column).collect(), false);
    }

    /// For records that come in no fixed order, such as a broker's messages. None says anything of another.
    #[inline]
    pub fn stop_learning(&mut self) {
        if std::mem::take(&mut self.learns) {
            self.columns.iter_mut().for_each(|column| column.learns = false);
        }
    }

    #[inline(always)]
    pub fn of(&self, column: usize) -> &ColumnConventions {
        &self.columns[column]
    }

    /// Whether all values that are spelled as programs do can be read with no look at their columns.
    #[inline(always)]
    pub fn are_plain(&self) -> bool {
        self.are_plain
    }

    /// Takes note of what the records so far have shown.
    #[inline(always)]
    pub fn review(&mut self) {
        if !self.are_plain {
            self.are_plain = self.columns.iter().all(ColumnConventions::takes_points);
        }
    }

    /// Whether some records could change how later ones are read. The tests say whether they may have
    /// a number with a mark or a date that ends with its year, and are run only if that matters.
    pub fn could_learn(
        &self,
        may_show_mark: impl FnOnce() -> bool,
        may_show_order: impl FnOnce() -> bool,
    ) -> bool {
        (self.columns.iter().any(ColumnConventions::awaits_mark) && may_show_mark())
            || (self.columns.iter().any(ColumnConventions::awaits_order) && may_show_order())
    }
}

fn has_date(kind: &TypeKind) -> bool {
    *kind == TypeKind::Date || kind.is_timestamp()
}

/// Whether the type, or any part of it, passes the test.
fn holds(kind: &TypeKind, test: fn(&TypeKind) -> bool) -> bool {
    match kind {
        TypeKind::Array(part) | TypeKind::Map(_, part) => holds(&part.kind, test),
        TypeKind::Row(fields) => fields.iter().any(|field| holds(&field.data_type.kind, test)),
        _ => test(kind),
    }
}
