//! Lengths that depend on parameters, and the checks of those.

use crate::logical::{Length, Requirement, Rule, Unit};
use crate::rust::Setup;
use crate::source::Source;

impl Length {
    /// As an `i64`.
    pub fn setup(&self) -> Setup {
        let (constant, terms) = self.parts();
        terms.iter().fold(Setup::Integer(constant), |sum, term| {
            let value = Setup::Parameter(term.parameter.1.to_string());
            Setup::Call("length::add", vec![value, Setup::Integer(term.factor), sum])
        })
    }

    /// As an unsigned number of rows.
    pub(super) fn rows_setup(&self) -> Setup {
        if self.is_fixed() { self.setup() } else { Setup::Call("length::rows", vec![self.setup()]) }
    }

    /// The runtime's `Stated`.
    fn stated(&self, unit: Unit) -> Setup {
        let (path, written) = match unit {
            Unit::Millis => ("length::Stated::millis", self.as_time().to_string()),
            Unit::Rows => ("length::Stated::rows", self.to_string()),
        };
        let written = if self.is_fixed() { String::new() } else { written };
        Setup::Call(path, vec![self.setup(), Setup::Text(written)])
    }
}

impl Requirement {
    /// A call that gives a `Result<()>`.
    pub fn check(&self, source: &Source) -> Setup {
        let times =
            |lengths: &[Length]| lengths.iter().map(|own| own.stated(Unit::Millis)).collect();
        let (path, arguments): (_, Vec<Setup>) = match &self.rule {
            Rule::AtLeast(length, unit, least) => {
                let [least, most] = [*least, unit.limit()].map(Setup::Integer);
                ("length::require_within", vec![length.stated(*unit), least, most])
            }
            Rule::MultipleOf(lengths, name) => {
                ("length::require_multiple", [times(lengths), vec![Setup::text(*name)]].concat())
            }
            Rule::ShorterThan(lengths) => ("length::require_shorter", times(lengths)),
            Rule::NotNegative(_, name) => {
                let arguments = vec![Setup::Parameter(name.to_string()), Setup::text(&**name)];
                ("length::require_not_negative", arguments)
            }
        };
        let subject = Setup::Text(format!("{} at {}", self.subject, source.location(self.span)));
        Setup::Call(path, [vec![subject], arguments].concat())
    }
}
