//! Checks a table's metadata columns.

use table_core::Field;
use table_core::connector::MetadataKey;

use super::written::unknown;
use super::{Connector, Direction};
use crate::catalog::{MetadataColumn, Table};
use crate::diagnostic::{Diagnostic, Result, all};
use crate::syntax::parse_type;

impl Connector {
    /// The metadata that the table reads or writes, each by its key and in the connector's type.
    pub(super) fn checked_metadata(
        &self,
        table: &Table,
        direction: Direction,
    ) -> Result<Vec<Field>> {
        let offers = self.offers();
        let used = table
            .metadata()
            .filter(|(_, column)| direction == Direction::Read || !column.is_virtual);
        all(used.map(|(name, MetadataColumn { key, .. })| {
            if offers.is_empty() {
                return Err(Diagnostic::new(key.span, format!("'{}' has no metadata", self.name)));
            }
            let Some((_, MetadataKey { data_type, is_writable, .. })) =
                offers.iter().find(|offer| offer.0 == key.value)
            else {
                return Err(unknown(
                    "metadata key",
                    key,
                    offers.iter().map(|offer| offer.0.as_str()),
                    self.descriptor.unsupported_metadata,
                ));
            };
            if direction == Direction::Write && !is_writable {
                return Err(Diagnostic::new(
                    key.span,
                    format!("the metadata '{}' can only be read", key.value),
                )
                .help(format!("end the definition of `{name}` with `VIRTUAL`")));
            }
            let data_type = parse_type(data_type).expect("a descriptor has valid types").data_type;
            // A sink takes NULL for the client's own choice.
            let nullable = data_type.nullable || direction == Direction::Write;
            Ok(Field::new(key.value.clone(), data_type.kind.nullable_if(nullable)))
        }))
    }

    /// The metadata of the connector and of its format, each after its whole key.
    fn offers(&self) -> Vec<(String, &'static MetadataKey)> {
        let of_format = self
            .descriptor
            .format_metadata_prefix
            .zip(self.row_format().map(|format| format.metadata));
        let lists = [("", self.descriptor.metadata)].into_iter().chain(of_format);
        lists
            .flat_map(|(prefix, keys)| {
                keys.iter().map(move |own| (format!("{prefix}{}", own.key), own))
            })
            .collect()
    }
}
