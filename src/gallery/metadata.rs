//! What a caller keeps with a subject.

use std::sync::Arc;

use bytesize::ByteSize;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;

use crate::error::{Code, Error, Result};

/// A JSON object on one line, kept as text so that no number in it is rounded.
#[derive(Clone, Debug, Serialize)]
pub struct Metadata(Arc<RawValue>);

impl<'de> Deserialize<'de> for Metadata {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let raw = Box::<RawValue>::deserialize(deserializer)?;
        if !raw.get().starts_with('{') {
            return Err(D::Error::custom("metadata must be a JSON object"));
        }
        // In valid JSON a line break is only ever white space.
        let line = RawValue::from_string(raw.get().replace(['\r', '\n'], ""));
        Ok(Self(line.map_err(D::Error::custom)?.into()))
    }
}

impl Metadata {
    pub(super) fn from_stored(text: Option<String>) -> Result<Option<Self>> {
        let raw = text.map(RawValue::from_string).transpose();
        Ok(raw.map_err(Error::internal)?.map(|raw| Self(raw.into())))
    }

    pub(super) fn to_stored(&self, limit: ByteSize) -> Result<String> {
        if self.size() as u64 > limit.0 {
            return Err(Code::LimitExceeded.because(format!(
                "the metadata is over the limit of {limit} (max_metadata_size)"
            )));
        }
        // It comes back in every answer, so it must not nest deeper than clients can read.
        serde_json::from_str::<serde_json::Value>(self.0.get())
            .map_err(|fault| Code::InvalidRequest.because(format!("metadata: {fault}")))?;
        Ok(self.0.get().into())
    }

    pub(super) fn size(&self) -> usize {
        self.0.get().len()
    }
}
