//! Parses an import's lines, and checks that an export is whole.

use serde::Deserialize;

use super::format::{Header, Line, Tally, VERSION};
use crate::error::{Code, Error, Result};
use crate::gallery::{Name, without_bom};

/// A line that has a subject.
pub struct Entry {
    pub number: u64,
    pub subject: Name,
    pub line: Line,
}

#[derive(Default)]
pub struct Reader {
    pub header: Option<Header>,
    stage: Stage,
    /// Lines begun so far, and whether the last one ended in a carriage return.
    number: u64,
    after_return: bool,
}

#[derive(Default)]
enum Stage {
    #[default]
    Start,
    BulkLoad,
    Export(Tally),
    Ended,
}

/// Enough of a first line to tell an export of any version from a bulk load.
#[derive(Deserialize)]
struct Opening {
    facespan_export: Option<u32>,
}

impl Reader {
    /// `batch` holds whole lines.
    pub fn read(&mut self, batch: &[u8]) -> Result<Vec<Entry>> {
        let batch = if self.number == 0 {
            without_bom(batch)?
        } else {
            batch
        };
        let mut entries = Vec::new();
        for piece in batch.split_inclusive(super::lines::is_line_end) {
            let ends_crlf = self.after_return && piece == b"\n";
            self.after_return = piece.ends_with(b"\r");
            self.number += u64::from(!ends_crlf);
            let text = piece.trim_ascii();
            if !text.is_empty() {
                entries.extend(
                    self.read_line(text)
                        .map_err(|error| error.at(format!("line {}", self.number)))?,
                );
            }
        }
        Ok(entries)
    }

    fn read_line(&mut self, text: &[u8]) -> Result<Option<Entry>> {
        if !text.starts_with(b"{") {
            return Err(invalid("each line must be one JSON object"));
        }
        if matches!(self.stage, Stage::Start) && self.read_header(text)? {
            return Ok(None);
        }
        let mut line: Line = parse(text)?;
        let contents = [
            line.face.is_some(),
            line.vector.is_some(),
            line.image.is_some(),
        ];
        match (&mut self.stage, line.end.take()) {
            (Stage::Ended, _) => {
                return Err(invalid(
                    "nothing may follow the end line; import one export at a time",
                ));
            }
            (Stage::Export(tally), Some(end)) => {
                if std::mem::take(tally).end() != end {
                    return Err(invalid(
                        "the counts or the checksum do not match: the export was edited or damaged",
                    ));
                }
                self.stage = Stage::Ended;
                return Ok(None);
            }
            (Stage::Export(tally), None) => tally.add(text, Some(&line)),
            (_, end) if end.is_some() || line.face.is_some() => {
                return Err(invalid(
                    "this is a line of an export whose header line is missing",
                ));
            }
            _ if contents == [false; 3] && line.metadata.is_none() => {
                return Err(invalid(
                    "a line needs `vector` or `image` beside its `subject`",
                ));
            }
            _ => {}
        }
        if contents.into_iter().filter(|&present| present).count() > 1 {
            return Err(invalid(
                "a line holds one face: `vector` or `image`, not both",
            ));
        }
        let subject = line
            .subject
            .take()
            .ok_or_else(|| invalid("`subject` is missing"))?;
        Ok(Some(Entry {
            number: self.number,
            subject,
            line,
        }))
    }

    /// Returns false if the first line is that of a bulk load.
    fn read_header(&mut self, text: &[u8]) -> Result<bool> {
        self.stage = match parse::<Opening>(text)?.facespan_export {
            None => Stage::BulkLoad,
            Some(VERSION) => {
                let mut tally = Tally::default();
                tally.add(text, None);
                self.header = Some(parse(text)?);
                Stage::Export(tally)
            }
            Some(version) => {
                return Err(invalid(format!(
                    "the export has format {version}; import it with the release that made it"
                )));
            }
        };
        Ok(self.header.is_some())
    }

    pub fn finish(&self) -> Result<()> {
        match self.stage {
            Stage::Start => Err(invalid(
                "the import is empty; send an export, or one JSON object a line",
            )),
            Stage::Export(_) => Err(invalid(
                "the export lacks its end line, so it was cut short; export it again",
            )),
            Stage::BulkLoad | Stage::Ended => Ok(()),
        }
    }
}

fn parse<'a, T: Deserialize<'a>>(text: &'a [u8]) -> Result<T> {
    serde_json::from_slice(text).map_err(|fault| {
        // serde_json sees one line at a time, so its own line number would mislead.
        let message = fault.to_string().replace(" at line 1 column", " at column");
        match fault.is_eof() {
            true => invalid(format!(
                "{message}; the file is cut short, or an object is spread over several lines"
            )),
            false => invalid(message),
        }
    })
}

pub fn invalid(fault: impl std::fmt::Display) -> Error {
    Code::InvalidImport.because(fault)
}
