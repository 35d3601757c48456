//! The functions of dates and times.

mod align;
mod epoch;
mod extract;
mod period;
mod text;

pub use align::*;
pub use epoch::*;
pub use extract::*;
pub use period::*;
pub use table_core::temporal::Unit;
pub use text::*;
