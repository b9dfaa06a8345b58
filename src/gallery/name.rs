//! The name of a subject or a gallery.

use std::fmt;
use std::ops::Deref;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use crate::error::{Code, Error};

const MAX_CHARACTERS: usize = 200;

/// Printable, trimmed and in NFC, so that names that look alike are alike.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Name(String);

impl FromStr for Name {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let name: String = text.trim().nfc().take(MAX_CHARACTERS + 1).collect();
        let fault = if name.is_empty() {
            "a name cannot be empty".into()
        } else if name.chars().count() > MAX_CHARACTERS {
            format!("a name has at most {MAX_CHARACTERS} characters")
        } else if let Some(character) = name.chars().find(|&c| !is_printable(c)) {
            format!(
                "a name cannot hold U+{:04X}, which is not printable",
                character as u32
            )
        } else if name == "." || name == ".." {
            "a name cannot be `.` or `..`, which clients remove from URLs".into()
        } else {
            return Ok(Self(name));
        };
        Err(Code::InvalidName.because(fault))
    }
}

/// Not a control, a line break, or one of the marks that reverse the text around a name.
pub fn is_printable(character: char) -> bool {
    !character.is_control()
        && !matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

impl TryFrom<String> for Name {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        text.parse()
    }
}

impl Deref for Name {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;

    use super::*;

    #[test]
    fn names_are_trimmed_and_composed() {
        assert_eq!(&*" Jose\u{301}\t".parse::<Name>().unwrap(), "José");
        assert!("e\u{301}".repeat(200).parse::<Name>().is_ok());
        for bad in [
            "",
            " ",
            ".",
            "..",
            "a\nb",
            "a\0",
            "a\u{202e}b",
            &"x".repeat(201),
        ] {
            assert_eq!(
                bad.parse::<Name>().unwrap_err().code,
                Code::InvalidName,
                "{bad:?}"
            );
        }
    }

    #[test]
    fn a_name_that_was_accepted_parses_to_itself() {
        let mut rng = StdRng::seed_from_u64(1);
        let mut accepted = 0;
        for _ in 0..20_000 {
            let codes = (0..4).map(|_| rng.random_range(0..0x3100));
            let text: String = codes.filter_map(char::from_u32).collect();
            if let Ok(name) = text.parse::<Name>() {
                assert_eq!(name.parse::<Name>().unwrap(), name);
                accepted += 1;
            }
        }
        assert!(accepted > 10_000);
    }
}
