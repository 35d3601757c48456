//! Part of the migration from format 1, in which computed plain decimals have fewer places.
//!
//! A decimal is stored without its scale, so old bytes load as today's types. While they do, each
//! tuple says which of its fields is being loaded, and a decimal gains the places of that field.

use std::any::type_name;
use std::cell::Cell;

use crate::Decimal;
use crate::persist::Persist;

/// The places that the decimals in the state of one part gain. `None` means that they are not known.
pub struct Rescaling {
    pub fields: &'static [TupleField],
    /// For a decimal that is in none of those.
    pub elsewhere: Option<u8>,
}

/// A field that holds decimals, which all gain the same number of places.
pub struct TupleField {
    /// The [`type_name`] of the tuple.
    pub tuple: fn() -> &'static str,
    pub index: usize,
    /// In a join, the input whose rows have the field. The rows of both can have one type.
    pub side: Option<usize>,
    pub gain: Option<u8>,
}

#[derive(Debug, Clone, Copy)]
pub enum Failure {
    UnknownScale,
    Overflow { precision: u8, scale: u8 },
}

/// Where the load has come to.
#[derive(Clone, Copy)]
struct Position {
    rescaling: &'static Rescaling,
    side: Option<usize>,
    is_in_field: bool,
    gain: Option<u8>,
}

thread_local! {
    static POSITION: Cell<Option<Position>> = const { Cell::new(None) };
    static FAILURE: Cell<Option<Failure>> = const { Cell::new(None) };
}

/// Goes back to this position when it is dropped.
struct Scope(Option<Position>);

impl Drop for Scope {
    fn drop(&mut self) {
        POSITION.set(self.0);
    }
}

impl Rescaling {
    /// Rescales the decimals that `load` loads. One that cannot be rescaled fails to load.
    pub fn during<T>(&'static self, load: impl FnOnce() -> T) -> (T, Option<Failure>) {
        let start =
            Position { rescaling: self, side: None, is_in_field: false, gain: self.elsewhere };
        let _scope = Scope(POSITION.replace(Some(start)));
        (load(), FAILURE.take())
    }
}

/// `load` loads rows of this input of a join.
pub fn on_side<T>(side: usize, load: impl FnOnce() -> T) -> T {
    let inner = POSITION.get().map(|outer| Position { side: Some(side), ..outer });
    let _scope = Scope(POSITION.replace(inner));
    load()
}

#[inline]
pub(crate) fn load_field<Tuple, T: Persist>(index: usize, saved: &mut &[u8]) -> Option<T> {
    let _scope = POSITION.get().and_then(|outer| enter(outer, type_name::<Tuple>(), index));
    T::load(saved)
}

#[cold]
fn enter(outer: Position, tuple: &str, index: usize) -> Option<Scope> {
    if outer.is_in_field {
        return None;
    }
    let fields = outer.rescaling.fields.iter().filter(|field| {
        let is_on_side = outer.side.is_none() || outer.side == field.side;
        field.index == index && is_on_side && (field.tuple)() == tuple
    });
    // Tuples of one type cannot be told apart, so they must agree.
    let gain = fields.map(|field| field.gain).reduce(|a, b| a.filter(|_| a == b))?;
    Some(Scope(POSITION.replace(Some(Position { is_in_field: true, gain, ..outer }))))
}

#[inline]
pub(crate) fn decimal<const P: u8, const S: u8>(stored: i128) -> Option<Decimal<P, S>> {
    Decimal::from_unscaled(match POSITION.get() {
        Some(position) if stored != 0 => rescale(stored, position.gain, P, S)?,
        _ => stored,
    })
}

#[cold]
fn rescale(stored: i128, gain: Option<u8>, precision: u8, scale: u8) -> Option<i128> {
    let rescaled = gain.ok_or(Failure::UnknownScale).and_then(|gain| {
        let digits = stored.checked_mul(10_i128.pow(gain.into()));
        digits
            .filter(|digits| digits.unsigned_abs() < 10_u128.pow(precision.into()))
            .ok_or(Failure::Overflow { precision, scale })
    });
    rescaled.inspect_err(|failure| FAILURE.set(Some(*failure))).ok()
}
