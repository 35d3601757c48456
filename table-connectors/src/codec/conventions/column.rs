//! Chooses the meaning of a number or a date by what is known of its column.

use std::borrow::Cow;
use std::cell::Cell;

use table_core::{Date, Timestamp, TimestampLtz, parse};

use super::Unclear;
use crate::codec::cell::Misfit;
use crate::codec::spelling::date::{self, DateOrder, Day, Moment};
use crate::codec::spelling::number::{DecimalMark, Number};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum KnownMark {
    Unknown,
    /// Nothing has shown it, and the column is read as one that a program wrote.
    AssumedPoint,
    Shown(DecimalMark),
    Stated(DecimalMark),
    /// The sample has both, so only numbers with one meaning are read.
    Both,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum KnownOrder {
    Unknown,
    /// A date such as `03.04.2024` has been read with its day first, as is usual with points.
    AssumedDayFirst,
    /// The column is read as one that a program wrote, whose dates start with their years.
    YearFirst,
    Shown(DateOrder),
    Stated(DateOrder),
}

/// How a column's numbers have been read in the files of its table so far.
#[derive(Clone, Copy, Default)]
pub struct Precedent {
    /// A file has shown a decimal comma, so `1.250` is no longer taken for a fraction.
    pub has_comma: bool,
    /// A file was read with a point that it had not shown, so `1.250` may have been a fraction.
    pub has_assumed_point: bool,
    /// Such a number has in fact been read as a fraction, so a decimal comma would prove that wrong.
    pub has_guessed: bool,
}

table_core::persist! {
    [] Precedent { has_comma, has_assumed_point, has_guessed }
}

impl Precedent {
    pub fn and(self, other: Self) -> Self {
        Self {
            has_comma: self.has_comma || other.has_comma,
            has_assumed_point: self.has_assumed_point || other.has_assumed_point,
            has_guessed: self.has_guessed || other.has_guessed,
        }
    }

    /// Whether the number, in a file that shows a decimal comma, is at odds with an earlier file.
    fn contradicts(self, number: &Number) -> bool {
        match number {
            Number::Shows(DecimalMark::Comma, _) => self.has_guessed,
            Number::Ambiguous { .. } => self.has_assumed_point,
            Number::Shows(DecimalMark::Point, _) | Number::Unmarked(_) => false,
        }
    }
}

/// The parts of an array, a map or a row share those of their column.
pub struct ColumnConventions {
    pub(super) mark: Cell<KnownMark>,
    pub(super) order: Cell<KnownOrder>,
    pub(super) precedent: Cell<Precedent>,
    pub(super) has_fractions: bool,
    pub(super) has_dates: bool,
    pub(super) doubts_point: bool,
    pub(super) is_in_utc: bool,
    pub(super) learns: bool,
    /// Whether the column has a decimal whose type nobody wrote, and which so must not be rounded.
    pub keeps_places: bool,
}

impl ColumnConventions {
    /// Whether the text, if it is spelled as programs do, means what it does to them and shows nothing new.
    #[inline]
    pub fn is_plain(&self, text: &str) -> bool {
        self.takes_points() || !text.as_bytes().contains(&b'.')
    }

    #[inline]
    pub(super) fn takes_points(&self) -> bool {
        use DecimalMark::Point;
        match self.mark.get() {
            _ if !self.has_fractions => true,
            KnownMark::AssumedPoint | KnownMark::Shown(Point) | KnownMark::Stated(Point) => true,
            KnownMark::Unknown => !self.learns && !self.doubts_point,
            _ => false,
        }
    }

    /// The precedent for the next file, which this one has added to.
    pub(super) fn precedent_after_file(&self) -> Precedent {
        let mark = self.mark.get();
        self.precedent.get().and(Precedent {
            has_comma: matches!(mark, KnownMark::Shown(DecimalMark::Comma) | KnownMark::Both),
            has_assumed_point: mark == KnownMark::AssumedPoint,
            has_guessed: false,
        })
    }

    pub(super) fn note_guess(&self) {
        self.precedent.set(Precedent { has_guessed: true, ..self.precedent.get() });
    }

    pub(super) fn awaits_mark(&self) -> bool {
        self.has_fractions && self.mark.get() == KnownMark::Unknown
    }

    pub(super) fn awaits_order(&self) -> bool {
        self.has_dates
            && matches!(self.order.get(), KnownOrder::Unknown | KnownOrder::AssumedDayFirst)
    }

    /// A number that may have a fraction, spelled as programs do. Other text is returned as it is.
    pub fn fraction<'a>(&self, text: &'a str) -> Result<Cow<'a, str>, Misfit> {
        let Some(number) = Number::parse(text) else { return Ok(text.into()) };
        let known = match (self.mark.get(), &number) {
            (KnownMark::Unknown, Number::Shows(mark, _)) => KnownMark::Shown(*mark),
            (KnownMark::Unknown, Number::Ambiguous { mark: DecimalMark::Point, .. })
                if !self.doubts_point =>
            {
                KnownMark::AssumedPoint
            }
            (known, _) => known,
        };
        if known == KnownMark::Shown(DecimalMark::Comma)
            && self.precedent.get().contradicts(&number)
        {
            return Err(Misfit::Unclear(Unclear::OtherFile));
        }
        if self.learns && self.mark.replace(known) != known && known == KnownMark::AssumedPoint {
            self.note_guess();
        }
        meaning(number, known).map(Cow::Owned)
    }

    /// As [`Self::fraction`], for an integer. Only those of the sample show anything: most integers
    /// never have a mark, and workers could not share a file whose columns were waiting for one.
    pub fn integer<'a>(&self, text: &'a str) -> Result<Cow<'a, str>, Misfit> {
        let Some(number) = Number::parse(text) else { return Ok(text.into()) };
        let known = Some(self.mark.get()).filter(|known| *known != KnownMark::AssumedPoint);
        meaning(number, known.unwrap_or(KnownMark::Unknown)).map(Cow::Owned)
    }

    /// A date with or without a time, and its offset from UTC in seconds if it has one.
    #[inline]
    pub fn timestamp(&self, text: &str) -> Result<(Timestamp, Option<i32>), Misfit> {
        if let Some(exact) = parse::exact_timestamp(text) {
            return Ok(exact);
        }
        let Moment { day, time, offset } = date::moment(text)?;
        let (date, known) = choose_date(day, self.order.get())?;
        // The source finds the dates that show something by this test, before workers get a piece.
        if self.learns && date::may_end_with_year(text.as_bytes()) {
            self.order.set(known);
        }
        Ok((Timestamp::new(date, time), offset))
    }

    /// One with no zone is in UTC, unless the script has a zone that it might be in instead.
    #[inline]
    pub fn instant(&self, text: &str) -> Result<TimestampLtz, Misfit> {
        let (local, offset) = self.timestamp(text)?;
        let offset = offset.or(self.is_in_utc.then_some(0)).ok_or(Misfit::Because(
            "has no time zone, and may be in UTC or in 'table.local-time-zone'; end it with `Z` or \
             an offset, or read it as TIMESTAMP and cast that",
        ))?;
        Ok(local.add_millis(i64::from(offset) * -1000).and_utc())
    }
}

fn meaning(number: Number, known: KnownMark) -> Result<String, Misfit> {
    use KnownMark::{AssumedPoint, Shown, Stated};
    let unclear = match (number, known) {
        (Number::Shows(own, _), Stated(mark)) if own != mark => Unclear::NotTheStatedMark(own),
        (Number::Shows(own, _), Shown(mark)) if own != mark => Unclear::OtherMark(own),
        (Number::Shows(own @ DecimalMark::Comma, _), AssumedPoint) => Unclear::OtherMark(own),
        (Number::Unmarked(plain) | Number::Shows(_, plain), _) => return Ok(plain),
        (Number::Ambiguous { mark: own, fraction, whole }, Shown(mark) | Stated(mark)) => {
            return Ok(if own == mark { fraction } else { whole });
        }
        (Number::Ambiguous { mark: DecimalMark::Point, fraction, .. }, AssumedPoint) => {
            return Ok(fraction);
        }
        (Number::Ambiguous { .. }, _) => Unclear::Mark,
    };
    Err(Misfit::Unclear(unclear))
}

/// Also returns what is known after this date.
fn choose_date(day: Day, known: KnownOrder) -> Result<(Date, KnownOrder), Misfit> {
    use KnownOrder::{AssumedDayFirst, Shown, Stated, Unknown, YearFirst};
    let unclear = match (day, known) {
        (Day::Sure(date), _) => return Ok((date, known)),
        (_, YearFirst) => Unclear::LateOrder,
        (Day::Shows(own, _), Stated(order)) if own != order => Unclear::NotTheStatedOrder(own),
        (Day::Shows(own, _), Shown(order)) if own != order => Unclear::OtherOrder(own),
        (Day::Shows(own @ DateOrder::MonthFirst, _), AssumedDayFirst) => Unclear::OtherOrder(own),
        (Day::Shows(own, date), Unknown | AssumedDayFirst) => return Ok((date, Shown(own))),
        (Day::Shows(_, date), _) => return Ok((date, known)),
        (Day::Ambiguous { day_first, month_first, .. }, Shown(order) | Stated(order)) => {
            return Ok((if order == DateOrder::DayFirst { day_first } else { month_first }, known));
        }
        (Day::Ambiguous { day_first, has_points: true, .. }, _) => {
            return Ok((day_first, AssumedDayFirst));
        }
        (Day::Ambiguous { .. }, _) => Unclear::Order,
    };
    Err(Misfit::Unclear(unclear))
}
