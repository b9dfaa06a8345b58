//! Text as callers really send it.

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD};
use bytes::Bytes;

use crate::error::{Code, Result};

/// UTF-8 without the byte order mark that Windows editors put first.
pub fn without_bom(text: &[u8]) -> Result<&[u8]> {
    match text {
        [0xef, 0xbb, 0xbf, rest @ ..] => Ok(rest),
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => {
            Err(Code::InvalidRequest.because("the text is UTF-16; save it as UTF-8"))
        }
        _ => Ok(text),
    }
}

/// Base64 in either alphabet, with or without a `data:` prefix, padding or line breaks.
pub fn decode_base64(text: &str) -> Result<Bytes> {
    let text = text.trim_start();
    let payload = match text.split_once(',').filter(|_| text.starts_with("data:")) {
        Some((_, payload)) => payload,
        None => text,
    };
    let tidy = |byte: u8| match byte {
        b'-' => Some(b'+'),
        b'_' => Some(b'/'),
        b'=' | b' ' | b'\t' | b'\r' | b'\n' => None,
        other => Some(other),
    };
    let decoded = BASE64_STANDARD.decode(payload).or_else(|_| {
        BASE64_STANDARD_NO_PAD.decode(Vec::from_iter(payload.bytes().filter_map(tidy)))
    });
    decoded.map(Bytes::from).map_err(|_| {
        Code::InvalidRequest.because(
            "an image in JSON must be the file's bytes in base64; URLs and paths are not fetched",
        )
    })
}

#[cfg(test)]
mod tests {
    use base64::prelude::BASE64_URL_SAFE_NO_PAD;
    use rand::prelude::*;

    use super::*;

    #[test]
    fn every_spelling_of_base64_gives_the_same_bytes() {
        let mut rng = StdRng::seed_from_u64(2);
        for length in 0..200 {
            let bytes: Vec<u8> = (0..length).map(|_| rng.random()).collect();
            let plain = BASE64_STANDARD.encode(&bytes);
            let lines: Vec<_> = plain
                .as_bytes()
                .chunks(76)
                .map(String::from_utf8_lossy)
                .collect();
            for text in [
                format!("data:image/jpeg;base64,{plain}"),
                lines.join("\r\n") + "\n",
                plain.trim_end_matches('=').into(),
                BASE64_URL_SAFE_NO_PAD.encode(&bytes),
                plain.clone(),
            ] {
                assert_eq!(decode_base64(&text).unwrap(), bytes, "{text}");
            }
        }
        assert!(decode_base64("https://example.com/a.jpg").is_err());
    }
}
