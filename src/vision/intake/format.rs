//! Tells an image's format from its bytes alone.

use image::ImageFormat;

use crate::vision::Error;

pub const ACCEPTED_FORMATS: &str = "JPEG, PNG, WebP, HEIC, TIFF, BMP, GIF, PNM, ICO or QOI";

/// Files that people mistake for ordinary images, so that a refusal can name them.
const FOREIGN_SIGNATURES: [(&[u8], &str); 9] = [
    (b"8BPS", "Photoshop (PSD)"),
    (b"\0\0\0\x0cjP  ", "JPEG 2000"),
    (b"\xff\x4f\xff\x51", "JPEG 2000"),
    (b"\0\0\0\x0cJXL ", "JPEG XL"),
    (b"\xff\x0a", "JPEG XL"),
    (b"%PDF", "PDF"),
    (b"<svg", "SVG"),
    (b"<?xml", "SVG or other XML"),
    (b"PK\x03\x04", "ZIP"),
];

/// The decoder that reads a file.
#[derive(Debug, Clone, Copy)]
pub enum Format {
    Jpeg,
    Heif,
    Common(ImageFormat),
}

impl Format {
    pub fn of(bytes: &[u8]) -> Result<Self, Error> {
        let unsupported = |name: &str| Err(Error::UnsupportedFormat(name.into()));
        if bytes.is_empty() {
            return Err(Error::undecodable("it is empty"));
        }
        if let Some(brands) = iso_brands(bytes) {
            let lists = |names: &[&[u8; 4]]| brands.iter().any(|brand| names.contains(&brand));
            return if lists(&[b"avif", b"avis"]) {
                unsupported("AVIF")
            } else if lists(&[b"heic", b"heix", b"mif1", b"mif2"]) {
                Ok(Self::Heif)
            } else {
                unsupported("MP4 or QuickTime video")
            };
        }
        if bytes.starts_with(b"II\x2b\0") || bytes.starts_with(b"MM\0\x2b") {
            return Ok(Self::Common(ImageFormat::Tiff)); // BigTIFF
        }
        match image::guess_format(bytes) {
            Ok(ImageFormat::Jpeg) => Ok(Self::Jpeg),
            Ok(format) if format.reading_enabled() => Ok(Self::Common(format)),
            Ok(format) => unsupported(&format!("{format:?}").to_uppercase()),
            Err(_) => unsupported(
                FOREIGN_SIGNATURES
                    .iter()
                    .find(|(signature, _)| bytes.starts_with(signature))
                    .map_or("data in an unknown format", |(_, name)| name),
            ),
        }
    }
}

/// The brands in the `ftyp` box that opens HEIF, AVIF and MP4 files.
fn iso_brands(bytes: &[u8]) -> Option<&[[u8; 4]]> {
    let [size, kind, rest @ ..] = bytes.as_chunks().0 else {
        return None;
    };
    let count = (u32::from_be_bytes(*size) as usize / 4).saturating_sub(2);
    (kind == b"ftyp").then(|| &rest[..count.min(rest.len())])
}
