//! `serde_json::Value` as a `STRING` of JSON, which is what the JSON functions take and give.

use super::{bridge, parsed};

bridge!(serde_json::Value as String, |json| Ok(json.to_string()), |text| parsed(text, "JSON"));
