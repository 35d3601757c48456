//! `Uuid` as `STRING`, or as `BINARY(16)`.

use uuid::Uuid;

use super::{FromSql, bridge, parsed};

bridge!(Uuid as String, |id| Ok(id.to_string()), |text| parsed(text, "UUID"));
bridge!(Uuid as Vec<u8>, |id| Ok(id.as_bytes().as_slice()), |bytes| FromSql::<Vec<u8>>::from_sql(
    bytes
)
.map(Uuid::from_bytes));
