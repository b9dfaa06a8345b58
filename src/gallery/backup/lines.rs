//! Cuts an upload of any length into batches of whole lines.

use std::time::Duration;

use bytes::{Bytes, BytesMut};
use bytesize::ByteSize;
use futures_util::{Stream, TryStreamExt};
use tokio::time::Instant;

use crate::error::{Code, Result};
use crate::gallery::{Reservation, Service};

const BATCH_BYTES: usize = 8 << 20;

/// A slow upload still stages something this often, or it would be swept as abandoned.
const BATCH_TIME: Duration = Duration::from_secs(30);

pub struct Batch {
    pub text: Bytes,
    pub memory: Reservation,
}

pub struct Batches<'a, S> {
    service: &'a Service,
    upload: S,
    /// The start of a line whose end has not come yet.
    rest: BytesMut,
}

impl<'a, S: Stream<Item = Result<Bytes>> + Unpin> Batches<'a, S> {
    pub fn new(service: &'a Service, upload: S) -> Self {
        Self {
            service,
            upload,
            rest: BytesMut::new(),
        }
    }

    pub async fn next(&mut self) -> Result<Option<Batch>> {
        let (started, limit) = (Instant::now(), self.service.config.max_request_size);
        let target = BATCH_BYTES.min(self.service.request_memory.limit() / 16);
        let mut memory = self.service.body_reservation();
        let mut whole_lines = 0;
        while whole_lines < target && (whole_lines == 0 || started.elapsed() < BATCH_TIME) {
            let Some(chunk) = self.upload.try_next().await? else {
                whole_lines = self.rest.len();
                break;
            };
            memory.receive(chunk.len())?;
            let first_end = chunk.iter().position(is_line_end).unwrap_or(chunk.len());
            if ByteSize((self.rest.len() - whole_lines + first_end) as u64) > limit {
                return Err(Code::RequestTooLarge.because(format!(
                    "a line is over the limit of {limit} (max_request_size); send one JSON object a line"
                )));
            }
            if let Some(last_end) = chunk.iter().rposition(is_line_end) {
                whole_lines = self.rest.len() + last_end + 1;
            }
            self.rest.extend_from_slice(&chunk);
        }
        let text = self.rest.split_to(whole_lines).freeze();
        Ok((!text.is_empty()).then_some(Batch { text, memory }))
    }
}

pub fn is_line_end(byte: &u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}
