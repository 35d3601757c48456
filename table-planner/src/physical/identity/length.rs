//! The lengths of windows, frames and intervals, as parts of an identity.

use super::digest::Digest;
use crate::logical::Length;

impl Digest {
    /// A fixed length counts as its number does.
    pub fn length(self, length: &Length) -> Self {
        let (constant, terms) = length.parts();
        terms.iter().fold(self.value(constant), |digest, term| {
            digest.parameter(term.parameter.0).value(term.factor)
        })
    }

    /// Fixed lengths count as [`Digest::values`] of their numbers do.
    pub fn lengths<'a>(self, lengths: impl IntoIterator<Item = &'a Length>) -> Self {
        lengths.into_iter().fold(self.value('['), Self::length).value(']')
    }
}
