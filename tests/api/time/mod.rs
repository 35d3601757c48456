//! Windows, joins in time, and the rows that come too late for them.

mod by_hand;
mod copies;
mod counts;
mod future;
mod joins;
mod lengths;
mod lookups;
mod order;
mod processing;
mod reset;
mod silence;
mod ticks;
mod ties;
mod tumble;
mod warnings;
mod watermarks;
mod windows;
mod zones;
