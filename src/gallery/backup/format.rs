//! The lines of an export: a header, each subject followed by its faces, and an end.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use jiff::Timestamp;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use sha2::{Digest, Sha256};

use crate::gallery::faces::{rect_from_stored, rect_to_stored, timestamp};
use crate::gallery::settings::Settings;
use crate::gallery::{Metadata, Name};
use crate::store::FaceContent;
use crate::vision::Rect;

pub const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Header {
    pub facespan_export: u32,
    pub exported_at: Timestamp,
    pub revision: i64,
    pub settings: Settings,
    pub dimensions: Option<usize>,
}

/// Any line after the header, or any line of a bulk load.
#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Line {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subject: Option<Name>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub created_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub metadata: Option<Metadata>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub face: Option<Face>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub end: Option<End>,
    #[serde(skip_serializing)]
    pub vector: Option<Vec<f32>>,
    #[serde(skip_serializing)]
    pub image: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Face {
    sha256: String,
    #[serde(rename = "box")]
    rect: Option<Rect>,
    created_at: Timestamp,
    sent_at: Timestamp,
    pub version: i64,
    /// Little-endian 32-bit floats.
    features: Base64,
    crop: Option<Base64>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct End {
    pub subjects: u64,
    pub faces: u64,
    pub sha256: String,
}

/// What the end line vouches for. The checksum is of the lines before it, each ended by `\n`,
/// so it survives an editor that changes line ends.
#[derive(Default)]
pub struct Tally {
    subjects: u64,
    faces: u64,
    checksum: Sha256,
}

impl Tally {
    /// `line` is None for the header.
    pub fn add(&mut self, text: &[u8], line: Option<&Line>) {
        self.checksum.update(text);
        self.checksum.update(b"\n");
        match line {
            Some(Line { face: Some(_), .. }) => self.faces += 1,
            Some(_) => self.subjects += 1,
            None => {}
        }
    }

    pub fn end(self) -> End {
        End {
            subjects: self.subjects,
            faces: self.faces,
            sha256: hex::encode(self.checksum.finalize()),
        }
    }
}

impl From<FaceContent> for Face {
    fn from(face: FaceContent) -> Self {
        Self {
            sha256: hex::encode(face.sha256),
            rect: rect_from_stored(&face.rect),
            created_at: timestamp(face.created_at),
            sent_at: timestamp(face.sent_at),
            version: face.version,
            features: Base64(face.features),
            crop: face.crop.map(Base64),
        }
    }
}

impl From<Face> for FaceContent {
    fn from(face: Face) -> Self {
        Self {
            // Import refuses a digest of the wrong length.
            sha256: hex::decode(face.sha256).unwrap_or_default(),
            rect: rect_to_stored(face.rect),
            created_at: face.created_at.as_second(),
            sent_at: face.sent_at.as_second(),
            version: face.version,
            features: face.features.0,
            crop: face.crop.map(|crop| crop.0),
        }
    }
}

struct Base64(Vec<u8>);

impl Serialize for Base64 {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&BASE64_STANDARD.encode(&self.0))
    }
}

impl<'de> Deserialize<'de> for Base64 {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes = BASE64_STANDARD.decode(String::deserialize(deserializer)?);
        bytes.map(Self).map_err(D::Error::custom)
    }
}
