//! Arrays and maps.
